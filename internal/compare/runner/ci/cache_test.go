package ci_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/git/change"
)

func TestCacheAgreesWithFreshReading(t *testing.T) {
	// Each file may be absent, or have any of these texts.
	versions := map[string][]string{
		".github/workflows/ci.yml":        {project[".github/workflows/ci.yml"], "on: push\njobs: {a: {steps: [{uses: ./.github/actions/test}]}}"},
		".github/actions/test/action.yml": {"runs: {steps: [{run: make test}]}", "runs: {steps: [{run: go test -race}]}"},
		"Makefile":                        {project["Makefile"], "include mk/*.mk\ntest:\n\tgo test $(FLAGS)\n"},
		"mk/a.mk":                         {"FLAGS += -short", "FLAGS += -v"},
		"mk/b.mk":                         {"FLAGS += -run A"},
		"scripts/test.sh":                 {project["scripts/test.sh"], ". ./flags.env\ngo test $FLAGS"},
		"flags.env":                       {"FLAGS=-race", "FLAGS=-short"},
	}
	names, random := slices.Sorted(maps.Keys(versions)), rand.New(rand.NewPCG(1, 0))
	var cache ci.Cache
	tree := change.Memory{}
	for range 1000 {
		name := names[random.IntN(len(names))]
		if i := random.IntN(len(versions[name]) + 1); i == 0 {
			delete(tree, name)
		} else {
			tree[name] = versions[name][i-1]
		}
		got, gotErr := cache.Read(tree, ".", "scripts")
		want, wantErr := ci.Read(tree, ".", "scripts")
		if gotErr != nil || wantErr != nil || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("after an edit to %s in %q:\ngot  %v, %v\nwant %v, %v", name, tree, got, gotErr, want, wantErr)
		}
	}
}

func TestCallersAtOneTimeShareReadings(t *testing.T) {
	var cache ci.Cache
	var callers sync.WaitGroup
	found := make([]ci.Runners, 8)
	for i := range found {
		callers.Go(func() {
			tree := maps.Clone(project)
			tree["test.sh"] = fmt.Sprint("go test ./", i%2)
			var err error
			if found[i], err = cache.Read(tree, "."); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	for i, runners := range found {
		for j, c := range runners.Commands {
			if c.Path == "test.sh" && c.Args[0] != fmt.Sprint("./", i%2) {
				t.Errorf("caller %d got another tree's %v", i, c.Args)
			} else if c.Path != "test.sh" && c != found[0].Commands[j] {
				t.Errorf("caller %d read %s again", i, c.Entry.Path)
			}
		}
		if len(runners.Commands) != 4 {
			t.Errorf("caller %d got %d commands", i, len(runners.Commands))
		}
	}
}
