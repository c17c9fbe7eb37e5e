package runner_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/compare/runner"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

// chain returns n make targets, each with a package of its own. In rule, # is a target's number and @ that of the next.
func chain(n int, rule string) change.Memory {
	files := change.Memory{
		"go.mod":                   "module example.com/m\n",
		".github/workflows/ci.yml": "on: pull_request\njobs: {test: {steps: [{run: make t0}]}}\n",
	}
	var makefile strings.Builder
	for i := range n {
		makefile.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i+1)).Replace(rule))
		files[fmt.Sprintf("p%d/p_test.go", i)] = "package p\n\nfunc TestP(t *testing.T) {}\n"
	}
	files["Makefile"] = fmt.Sprintf("FLAGS = -race\n%st%d:\n\tgo test -tags last ./p0\n", &makefile, n)
	return files
}

var chainEdits = []struct {
	name, rule, old, now string
	stops                bool
}{
	{"every target is weakened", "t#: t@\n\tgo test $(FLAGS) ./p#\n", "= -race", "= -short", true},
	{"every target runs the same", "t#: t@\n\tgo test $(FLAGS) ./p0\n", "= -race", "= -short", true},
	{"only the last runs tests", "t#: t@\n\t./step #\n", "-tags last", "-short", true},
	{"every target is edited", "t#: t@\n\tgo test $(FLAGS) ./p#\n", "= -race", "= -race -v", false},
	{"one target is weakened", "t#: t@\n\tgo test $(FLAGS) ./p#\n", "$(FLAGS) ./p7\n", "./p7\n", true},
	{"a step comes first", "t#: t@\n\t./step #\n\tgo test $(FLAGS) ./p#\n", "\tgo test -tags last", "\t./prepare\n\tgo test -tags last", false},
	{"each calls make", "t#:\n\tgo test $(FLAGS) ./p#\n\t$(MAKE) t@\n", "= -race", "= -short", true},
}

func compareChain(t testing.TB, n int, rule, old, now string) []finding.Finding {
	base := chain(n, rule)
	base["Makefile"] += "# " + t.Name() + fmt.Sprint(rand.Int()) // unlike any that was read before
	head := maps.Clone(base)
	head["Makefile"] = strings.Replace(base["Makefile"], old, now, 1)
	c := change.Between(base, head)
	c.Base, c.Head = listed(base), listed(head)
	found, err := runner.Compare(c, settings.Default())
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// A listedTree remembers its folders, so that its own cost is not counted.
type listedTree struct {
	change.Memory
	folders map[string][]change.Entry
}

func listed(files change.Memory) listedTree {
	tree := listedTree{files, map[string][]change.Entry{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for one := (change.Memory{name: files[name]}); name != "."; name = path.Dir(name) {
			entries, _ := one.List(path.Dir(name)) // memory has no errors
			tree.folders[path.Dir(name)] = slices.Compact(append(tree.folders[path.Dir(name)], entries...))
		}
	}
	return tree
}

func (l listedTree) List(dir string) ([]change.Entry, error) { return l.folders[dir], nil }

// Memory stands for time here, since it is the same on a busy machine.
func TestCostFollowsTheLengthOfAChainOfTargets(t *testing.T) {
	for _, tt := range chainEdits {
		t.Run(tt.name, func(t *testing.T) {
			cost := func(n int) uint64 {
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				found := compareChain(t, n, tt.rule, tt.old, tt.now)
				runtime.ReadMemStats(&after)
				if stops := finding.Stops(found); len(stops) > 0 != tt.stops || len(stops) > 0 && strings.Contains(stops[0].Message, "cannot be judged") {
					t.Fatalf("with %d targets, got the stops %.300v", n, fmt.Sprint(stops))
				}
				return after.TotalAlloc - before.TotalAlloc
			}
			if small, large := cost(50), cost(500); large > 15*small {
				t.Errorf("50 targets take %d bytes, and 500 take %d", small, large)
			}
		})
	}
}

func BenchmarkChainOfTargets(b *testing.B) {
	for _, tt := range chainEdits {
		for _, n := range []int{100, 1000} {
			b.Run(fmt.Sprint(tt.name, "/", n), func(b *testing.B) {
				for b.Loop() {
					compareChain(b, n, tt.rule, tt.old, tt.now)
				}
			})
		}
	}
}
