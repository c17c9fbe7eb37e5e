package ci_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/templates"
)

// What is read, and what counts as weaker, is tested change by change in package runner.

var project = change.Memory{
	".github/workflows/ci.yml": `on: pull_request
jobs:
  test:
    steps:
      - run: |
          echo start
          make test TAGS=db
  guard:
    if: github.event_name == 'push'
    steps:
      - run: guard verify
`,
	"Makefile":        "TAGS ?= none\n\ntest:\n\t./scripts/test.sh $(TAGS)\n",
	"scripts/test.sh": "#!/bin/sh\ncd \"$(dirname \"$0\")/../svc\"\ngo test -tags \"$1\" ./...\n",
}

func TestRead(t *testing.T) {
	runners, err := ci.Read(project, ".")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range runners.Commands {
		got = append(got, fmt.Sprintf("%s %s: %s:%d %v in %s, %s", c.Entry.Path, c.Entry.Name, c.Path, c.Line, c.Args, c.Dir, c.When))
	}
	want := []string{
		"Makefile test: scripts/test.sh:3 [-tags none ./...] in svc, on every change",
		".github/workflows/ci.yml guard: .github/workflows/ci.yml:11 [verify] in ., never",
		".github/workflows/ci.yml test: scripts/test.sh:3 [-tags db ./...] in svc, on every change",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTemplatesRunGuardOnEveryChange(t *testing.T) {
	for _, source := range []templates.Source{templates.DefaultSource, {URL: "https://git.example.org/tools.git", Rev: "v1"}, {URL: "https://github.com/team/gate", Rev: "v1"}, {URL: "./tools/guard"}} {
		runners, err := ci.Read(change.Memory{
			".github/workflows/guard.yml": templates.Jobs{Source: source}.GitHub(),
			".gitlab-ci.yml":              templates.Jobs{Source: source}.GitLab(),
		})
		if err != nil || len(runners.Commands) != 4 {
			t.Fatalf("got %+v, %v; want two jobs on each forge", runners.Commands, err)
		}
		for _, c := range runners.Commands {
			if c.Tool != ci.Guard || c.When != ci.Always || c.Ignored != "" {
				t.Errorf("got %+v", c)
			}
		}
	}
}

func TestFilesThatExpandThemselvesEnd(t *testing.T) {
	aliases := "a0: &a0 [x, x]\n"
	for i := 1; i < 30; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for _, tt := range []struct {
		name, text string
		want       error
	}{
		{".gitlab-ci.yml", aliases, ci.ErrTooComplex},
		{".gitlab-ci.yml", "include: .gitlab-ci.yml\na: {extends: a, script: !reference [a, script]}\n", nil},
		{"Makefile", "include Makefile\nA = $(A)\ntest: test\n\t$(MAKE) $(A) test\n", nil},
		{"test.sh", "f() { f; f; f; }; f; go test", ci.ErrTooComplex},
		{"test.sh", "a=test\n" + strings.Repeat("a=$a$a\n", 60) + ". ./test.sh", nil},
	} {
		if _, err := ci.Read(change.Memory{tt.name: tt.text}, "."); !errors.Is(err, tt.want) {
			t.Errorf("%.40q: got %v, want %v", tt.text, err, tt.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range project {
		f.Add(text)
	}
	f.Add("t: {extends: .a, rules: [{if: $A =~ /b/}], parallel: {matrix: [{A: [b]}]}, script: [ginkgo -r, gotestsum -- -run x]}")
	f.Add("ifeq ($(A),b)\ndefine f\ngo test $(1)\nendef\nendif\nt%: A += $(foreach a,b,$(if $a,c))\nt:\n\t-$(call f,$(shell go list ./... | grep -v a))")
	f.Add("for a in b; do case $a in b) [[ -n ${c:-d} ]] && env A=b bash -c 'go test' || exit;; esac; done")
	f.Fuzz(func(t *testing.T, text string) {
		tree := change.Memory{}
		for _, name := range []string{".github/workflows/ci.yml", ".gitlab-ci.yml", "Makefile", "test.sh", "Taskfile.yml"} {
			tree[name] = text
		}
		first, err := ci.Read(tree, ".")
		second, _ := ci.Read(tree, ".")
		if err != nil && !errors.Is(err, ci.ErrTooComplex) || fmt.Sprint(first) != fmt.Sprint(second) {
			t.Errorf("error %v, or two readings differ:\n%v\n%v", err, first, second)
		}
	})
}

func TestDeepOrHugeScriptsAreRefused(t *testing.T) {
	for name, script := range map[string]string{
		"nested": strings.Repeat("( ", 1000) + "go test" + strings.Repeat(" )", 1000),
		"elif":   "if a; then b; " + strings.Repeat("elif a; then b; ", 1000) + "else go test; fi",
		"huge":   strings.Repeat("( ", 2_000_000) + "go test",
	} {
		if _, err := ci.Read(change.Memory{"test.sh": script}, "."); !errors.Is(err, ci.ErrTooComplex) {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}

func TestOnlyScriptsThatMayMatterAreWalked(t *testing.T) {
	runners, err := ci.Read(change.Memory{
		".github/workflows/ci.yml": "on: pull_request\njobs: {a: {steps: [{run: ./endless.sh}, {run: ./job.sh}, {run: '. ./vars.sh; ./any.sh go test $A $B'}]}}",
		"endless.sh":               "f() { f; f; f; }; f",
		"job.sh":                   "echo A=-race >> $GITHUB_ENV",
		"vars.sh":                  "B=./...",
		"any.sh":                   `"$@"`,
	})
	if err != nil || len(runners.Commands) != 1 || fmt.Sprint(runners.Commands[0].Args) != "[-race ./...]" {
		t.Errorf("got %+v, %v; want go test -race ./...", runners.Commands, err)
	}
}
