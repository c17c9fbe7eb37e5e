package ci_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/git/change"
)

// jobTests describes each test command that a job of the tree runs: its arguments, and whatever is unusual.
func jobTests(t *testing.T, tree change.Memory) string {
	t.Helper()
	runners, err := ci.Read(tree)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, c := range runners.Of(ci.GoTest) {
		text := ci.Readable(strings.Join(c.Args, " "))
		if c.Dir != "." {
			text += " in " + c.Dir
		}
		if c.When != ci.Always {
			text += " " + c.When.String()
		}
		if c.Ignored != "" {
			text += " ignored"
		}
		if c.Retries > 0 {
			text += fmt.Sprint(" retried ", c.Retries)
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}

func running(script string) change.Memory {
	return change.Memory{".github/workflows/ci.yml": fmt.Sprintf("on: pull_request\njobs: {a: {steps: [{run: %q}]}}", script)}
}

func TestShell(t *testing.T) {
	for script, want := range map[string]string{
		`A="-race -v"; go test $A "${B:-./...}" $C`:          "-race -v ./... ${C}",
		`A=(-run 'a b'); A+=(./x); go test "${A[@]}"`:        "-run a b ./x",
		`f() { go test "$@"; }; f ./a; f ./b`:                "./a; ./b",
		`for p in a b; do go test ./$p; done`:                "./a; ./b",
		`(cd a; go test .); go test -C b .`:                  ". in a; -C b . in b",
		`env A=1 timeout 5m bash -c 'go test ./a'`:           "./a",
		`gotestsum --format dots -- -race ./a`:               "-race ./a",
		`echo go test ./a`:                                   "",
		`go test ./a || true`:                                "./a ignored",
		`go test ./a || exit 1`:                              "./a",
		`go test ./a | tee log`:                              "./a ignored",
		`set -o pipefail; go test ./a | tee log`:             "./a",
		`set +e; go test ./a; go test ./b`:                   "./a ignored; ./b",
		`go test ./a & echo started`:                         "./a ignored",
		`exit 0; go test ./a`:                                "./a never",
		`if [ "$X" = y ]; then go test ./a; fi`:              "./a only on a condition",
		`X=n; if [ "$X" = y ]; then go test ./a; fi`:         "./a never",
		`gotestsum --rerun-fails=3 --packages ./a -- -short`: "./a -short retried 3",
	} {
		if got := jobTests(t, running(script)); got != want {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestMake(t *testing.T) {
	for _, tt := range []struct{ call, makefile, want string }{
		{"make", "test: a\n\tgo test ./b\na:\n\tgo test ./a\n", "./a; ./b"},
		{"make test A=-short", "A := -race\ntest:\n\tgo test $(A)\n", "-short"},
		{"A=-short make test", "A := -race\ntest:\n\tgo test $(A)\n", "-race"},
		{"A=-short make test", "A ?= -race\nA += -v\ntest:\n\tgo test $(A)\n", "-short -v"},
		{"make test", "ifdef CI\nA = -race\nelse\nA = -short\nendif\ntest:\n\tgo test $(A)\n", "-race"},
		{"make test-a", "test-%:\n\tgo test ./$*\n", "./a"},
		{"make test", "test: A = -race\ntest: a\na:\n\tgo test $(A)\n", "-race"},
		{"make test", "run = go test ./$(1)\ntest:\n\t$(foreach p,a b,$(call run,$(p)) &&) true\n", "./a; ./b"},
		{"make test", "test:\n\t-go test ./a\n", "./a ignored"},
		{"make -n test", "test:\n\tgo test ./a\n", "./a never"},
	} {
		tree := running(tt.call)
		tree["Makefile"] = tt.makefile
		if got := jobTests(t, tree); got != tt.want {
			t.Errorf("%s with\n%s got %s\nwant %s", tt.call, tt.makefile, got, tt.want)
		}
	}
}

func TestGitHubJobs(t *testing.T) {
	const step = `steps: [{run: "go test ./${{ matrix.p }}"}]`
	for jobs, want := range map[string]string{
		`a: {strategy: {matrix: {p: [a, b, c], exclude: [{p: b}], include: [{p: d}]}}, ` + step + `}`:     "./a; ./c; ./d",
		`a: {strategy: {matrix: {p: [a], go: [1, 2]}}, ` + step + `}`:                                     "./a",
		`a: {strategy: {matrix: {p: [a, b]}}, continue-on-error: "${{ matrix.p == 'b' }}", ` + step + `}`: "./a; ./b ignored",
		`a: {if: "github.event_name == 'push'", ` + step + `}`:                                            "./ never",
		`a: {if: "!github.event.pull_request.draft", ` + step + `}`:                                       "./",
		`a: {if: "vars.RUN == 'yes'", ` + step + `}`:                                                      "./ only on a condition",
		`a: {needs: b, ` + step + `}, b: {if: false}`:                                                     "./ never",
		`a: {needs: b, if: always(), ` + step + `}, b: {if: false}`:                                       "./",
		`a: {defaults: {run: {working-directory: svc}}, ` + step + `}`:                                    "./ in svc",
	} {
		if got := jobTests(t, change.Memory{".github/workflows/ci.yml": "on: pull_request\njobs: {" + jobs + "}"}); got != want {
			t.Errorf("%s\n got %s\nwant %s", jobs, got, want)
		}
	}
}
