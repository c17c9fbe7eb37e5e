package runner_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/compare/changetest"
	"github.com/testguard/testguard/internal/compare/runner"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

func TestCases(t *testing.T) { changetest.Run(t, "testdata/*.txtar", runner.Compare) }

// A watchedTree notes which files are read.
type watchedTree struct {
	change.Tree
	read map[string]bool
}

func (w watchedTree) Read(entries ...change.Entry) ([]change.Blob, error) {
	for _, e := range entries {
		w.read[e.Path] = true
	}
	return w.Tree.Read(entries...)
}

func TestReadsOnlyWhatTheChangeCallsFor(t *testing.T) {
	const workflow = ".github/workflows/ci.yml"
	for _, tt := range []struct {
		name, old, now string
		spared         []string
	}{
		{"a new step", "steps: [", "steps: [{run: date}, ", []string{"a/a_test.go", "b/b_test.go", "Makefile", ".github/workflows/other.yml"}},
		{"packages are listed", "./...", "./a ./b", []string{"a/a_test.go", "b/b_test.go"}},
		{"a package is left out", "./...", "./a", []string{"a/a_test.go"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			base := change.Memory{
				workflow:                      "on: pull_request\njobs: {test: {steps: [{run: go test ./...}]}}",
				".github/workflows/other.yml": "name: " + tt.name, // unlike any that was read before
				"Makefile":                    "# " + tt.name,
				"a/a_test.go":                 "package a\n\nfunc TestA(t *testing.T) {}\n",
				"b/b_test.go":                 "package b\n\nfunc TestB(t *testing.T) {}\n",
			}
			head := maps.Clone(base)
			head[workflow] = strings.Replace(base[workflow], tt.old, tt.now, 1)
			c, read := change.Between(base, head), map[string]bool{}
			c.Base, c.Head = watchedTree{base, read}, watchedTree{head, read}
			if _, err := runner.Compare(c, settings.Default()); err != nil {
				t.Fatal(err)
			}
			if !read[workflow] || slices.ContainsFunc(tt.spared, func(name string) bool { return read[name] }) {
				t.Errorf("read %v, want the workflow and none of %v", read, tt.spared)
			}
		})
	}
}

// FuzzSameCommandsPass changes only the line endings of every kind of CI file, so that both sides are read and judged.
func FuzzSameCommandsPass(f *testing.F) {
	f.Add("on: pull_request\njobs: {a: {strategy: {matrix: {t: [a, b]}}, steps: [{run: 'go test -tags ${{ matrix.t }} ./...'}, {run: guard}]}}")
	f.Add("t: {rules: [{if: $A =~ /b/}], script: [ginkgo -r, make test, ./test.sh]}")
	f.Add("A ?= -race\ntest:\n\tgo test $(A) -run 'A|B/c' $(shell go list ./... | grep -v a)")
	f.Add("set -e\nfor a in b c; do [[ -n ${D:-} ]] && go test ./$a/... || exit; done")
	f.Fuzz(func(t *testing.T, text string) {
		base, head := change.Memory{"a/a_test.go": "package a\n\nfunc TestA(t *testing.T) {}\n"}, change.Memory{}
		maps.Copy(head, base)
		for _, name := range []string{".github/workflows/ci.yml", ".gitlab-ci.yml", "Makefile", "test.sh", "Taskfile.yml"} {
			base[name], head[name] = text+"\n", strings.ReplaceAll(text+"\n", "\n", "\r\n")
		}
		found, err := runner.Compare(change.Between(base, head), settings.Default())
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range found {
			if !strings.Contains(text, "\r") && !strings.Contains(f.Message, "cannot be judged") {
				t.Errorf("found against itself: %+v", f)
			}
		}
	})
}

func TestFindingsQuoteTheEditedLines(t *testing.T) {
	const workflow = ".github/workflows/ci.yml"
	base := change.Memory{
		workflow: "on: pull_request\njobs:\n  docs:\n    steps:\n      - run: mkdocs build\n  test:\n    steps:\n      - run: make test\n" +
			"  green:\n    needs: test\n    if: always()\n    steps:\n      - run: test ${{ needs.test.result }} = success\n",
		"Makefile":    "# The flags.\nFLAGS = -race\n\ntest:\n\tgo test $(FLAGS) ./...\n",
		"a/a_test.go": "package a\n\nfunc TestA(t *testing.T) {}\n",
	}
	for _, tt := range []struct{ path, old, now, want string }{
		{"Makefile", "-race", "-v", "Makefile:2: FLAGS = -race => FLAGS = -v"},
		{"Makefile", "./...", "./... || true", "Makefile:5: go test $(FLAGS) ./... => go test $(FLAGS) ./... || true"},
		{workflow, "  test:\n", "  test:\n    if: false\n", workflow + ":7:  => if: false"},
		{workflow, "    if: always()\n", "", workflow + ":11: if: always() => "},
		{workflow, "make test", "make", ""},
		{workflow, "make test", "echo", workflow + ":8: - run: make test => - run: echo"},
	} {
		head := maps.Clone(base)
		head[tt.path] = strings.Replace(base[tt.path], tt.old, tt.now, 1)
		head[workflow] = strings.Replace(head[workflow], "mkdocs build", "mkdocs build --strict", 1) // an edit that is not the cause
		found, err := runner.Compare(change.Between(base, head), settings.Default())
		got := ""
		for _, f := range found {
			got += fmt.Sprintf("%s:%d: %s => %s", f.Path, f.Line, f.Before, f.After)
		}
		if err != nil || got != tt.want {
			t.Errorf("with %q: got %q, %v; want %q", tt.now, got, err, tt.want)
		}
	}
}

func TestUnrelatedLinesAreNotQuotedAsAReplacement(t *testing.T) {
	base := change.Memory{"test.sh": "set -e\nA=1\nB=1\nC=1\nD=1\nE=1\ngo test ./...\n", "a_test.go": "package a\n\nfunc TestA(t *testing.T) {}\n"}
	head := maps.Clone(base)
	head["test.sh"] = "set -e\nA=2\n"
	found, err := runner.Compare(change.Between(base, head), settings.Default())
	if err != nil || len(found) != 1 || found[0].Before != "go test ./..." || found[0].After != "" {
		t.Errorf("got %+v, %v; want only the removed command", found, err)
	}
}

// FuzzAnyEditIsJudged puts two texts in the place of a job's script, a Makefile and a second workflow.
func FuzzAnyEditIsJudged(f *testing.F) {
	f.Add("sudo apt-get install -y graphviz\ncurl -o /bin/a https://b/c.tgz\ngo test ./...", "cp a testdata/ > x\ngo generate ./...\ngo run ./a\nfor i in 1 2; do go test && break; done")
	f.Add("go test\nc=$(go tool cover)\n(( c < 80 )) && exit 1\ncat <<E > a\n$c\nE", "f() { [[ -f $1 ]] || return; for a; do x+=$a; done; }; f a; if ! go test; then go test; fi")
	f.Add("test: a\n\tgo test\na:\n\tmkdir b\n$(foreach a,b,$(eval $a:: ; c))", "test: | a\n\tgo test -update\n\t$(MAKE) A=b test")
	f.Add("on: push\njobs: {a: {steps: [{run: go test}]}, b: {needs: a, if: always(), steps: [{run: 'test ${{ needs.a.result }} = success'}]}}",
		"on: push\njobs: {a: {steps: [{id: f, uses: a/paths-filter, with: {filters: 'x: [b]'}}, {if: steps.f.outputs.x, run: go test}]}}")
	f.Fuzz(func(t *testing.T, before, after string) {
		tree := func(text string) change.Memory {
			return change.Memory{
				".github/workflows/ci.yml": "on: pull_request\njobs: {a: {steps: [{run: ./test.sh}, {run: make test}]}}",
				".github/workflows/b.yml":  text, "test.sh": text, "Makefile": text, "codecov.yml": text, "testdata/a": "a",
				"a_test.go": "package a\n\nfunc TestA(t *testing.T) { if !have { t.Skip(`dot`) } }\n",
			}
		}
		found, err := runner.Compare(change.Between(tree(before), tree(after)), settings.Default())
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range found {
			if f.Path == "" || f.Line < 1 || f.Fingerprint == "" {
				t.Errorf("a finding has no place or no fingerprint: %+v", f)
			}
		}
	})
}
