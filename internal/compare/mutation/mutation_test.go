// Package mutation tests the comparison by its properties: a mechanical loss
// stops, a mechanical refactor passes, and no edit to one token is silent. The mutators choose their sites from
// go/ast alone, so that they share no mistake with the analyzer.
//
// With no flags it runs on the fixtures and a few standard packages. For a long run:
//
//	go test ./internal/compare/mutation -v -timeout 1h -trees DIR,DIR -mutants 400 -seed 1 -wrong DIR
package mutation

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/testguard/testguard/internal/compare"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

var (
	trees    = flag.String("trees", "", "comma-separated `folders` of Go modules to mutate")
	mutants  = flag.Int("mutants", 40, "mutants for each mutator")
	seed     = flag.Uint64("seed", 1, "seed for the choice of mutants")
	wrongDir = flag.String("wrong", "", "`folder` that gets the misjudged mutants, in place of the log")
)

// A mutator lists every way in which it can mutate a file.
type mutator struct {
	name  string
	sites func(*file) []mutant
}

func TestLossesStop(t *testing.T)    { checkVerdicts(t, losses, true) }
func TestRefactorsPass(t *testing.T) { checkVerdicts(t, refactors, false) }

// A folder is listed as changed in full, or there would be nothing to compare.
func TestFolderAgainstItself(t *testing.T) {
	for _, dir := range corpus(t) {
		c := change.Between(nil, dir.tree)
		c.Base = dir.tree
		for i := range c.Files {
			c.Files[i].Base = c.Files[i].Head
		}
		if found, err := run(c); err != nil || len(found) > 0 {
			t.Errorf("%s: findings %v, error %v", dir.name, found, err)
		}
	}
}

func checkVerdicts(t *testing.T, mutators []mutator, wantStop bool) {
	var files []*file
	for _, dir := range corpus(t) {
		files = append(files, dir.tests...)
	}
	for _, m := range mutators {
		t.Run(m.name, func(t *testing.T) {
			chosen, right := choose(m, files), 0
			for i, mu := range chosen {
				dir := mu[0].file.folder
				head, err := mu.apply()
				if err != nil {
					t.Fatalf("%s: the mutator broke the syntax: %v", dir.name, err)
				}
				c := change.Between(dir.tree, head)
				found, err := run(c)
				if stopped := len(finding.Stops(found)) > 0; err == nil && stopped == wantStop {
					right++
					continue
				}
				record(t, fmt.Sprintf("%s-%03d.diff", m.name, i), describe(dir, head, found, err))
			}
			t.Logf("%d/%d right", right, len(chosen))
			if right == 0 || right < len(chosen) {
				t.Fail()
			}
		})
	}
}

// choose takes one site from each file in turn, so that no large file dominates.
func choose(m mutator, files []*file) []mutant {
	random := rand.New(rand.NewPCG(*seed, 0))
	var chosen []mutant
	var rest [][]mutant
	for _, i := range random.Perm(len(files)) {
		if len(rest) == *mutants {
			break
		}
		sites := slices.DeleteFunc(m.sites(files[i]), func(mu mutant) bool { return len(mu) == 0 })
		random.Shuffle(len(sites), func(i, j int) { sites[i], sites[j] = sites[j], sites[i] })
		if len(sites) > 0 {
			rest = append(rest, sites)
		}
	}
	for len(rest) > 0 && len(chosen) < *mutants {
		sites := rest[0]
		chosen, rest = append(chosen, sites[0]), rest[1:]
		if len(sites) > 1 {
			rest = append(rest, sites[1:])
		}
	}
	return chosen
}

func run(c change.Change) (found []finding.Finding, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	result, err := compare.Run(c, settings.Default())
	return result.Findings, err
}

func describe(dir *folder, head change.Memory, found []finding.Finding, err error) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s: %d findings\n", dir.name, len(found))
	if err != nil {
		fmt.Fprintf(&b, "# %v\n", err)
	}
	for _, f := range found {
		fmt.Fprintf(&b, "# %s:%d: %s %s: %s\n#   before %.200q\n#   after  %.200q\n", f.Path, f.Line, f.Severity, f.Rule, f.Message, f.Before, f.After)
	}
	for _, name := range slices.Sorted(maps.Keys(head)) {
		b.Write(diff.Diff("a/"+name, []byte(dir.tree[name]), "b/"+name, []byte(head[name])))
	}
	return b.String()
}

func record(t *testing.T, name, text string) {
	if *wrongDir == "" {
		t.Log(text)
		return
	}
	must(t, os.MkdirAll(*wrongDir, 0o755))
	must(t, os.WriteFile(filepath.Join(*wrongDir, name), []byte(text), 0o644))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
