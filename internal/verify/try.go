package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/testguard/testguard/internal/verify/plan"
)

// errUnbuildable means that there can be no verdict.
var errUnbuildable = errors.New("cannot be built here")

func unbuildable(what, output string) error {
	return fmt.Errorf("%s %w: %s", what, errUnbuildable, gist(output))
}

// A pkg is a package's selected tests, and what became of them.
type pkg struct {
	plan.Package
	// process stands for the test program itself, which can fail outside any test.
	process *plan.Test
	notRun  map[*plan.Test]string // why, for the tests that are not tried
	flags   []string
	first   outcome // of the old tests on the new code
	// rebuilt is set when the old tests did not compile as they were.
	rebuilt  bool
	restored bool // see restoreModules
	// together is set when failures are confirmed with all the tests, and not alone.
	together bool
	failures []*failure
}

// tried returns the tests that are to be run.
func (p *pkg) tried() []*plan.Test {
	return slices.DeleteFunc(slices.Clone(p.Tests), func(t *plan.Test) bool { return p.notRun[t] != "" })
}

func (p *pkg) giveUp(why string) {
	for _, t := range p.tried() {
		p.notRun[t] = why
	}
}

// try runs the old tests on the new code, leaving out what does not compile.
func (v *verification) try(ctx context.Context) error {
	v.packages, v.pruned, v.modules = nil, map[string]*prunedFile{}, map[string][]byte{}
	for _, planned := range v.plan.Packages {
		process := &plan.Test{Source: planned.Tests[0].Source, Name: "TestMain"}
		for _, t := range planned.Tests {
			process.Causes = append(process.Causes, t.Causes...)
		}
		v.packages = append(v.packages, &pkg{Package: planned, process: process, notRun: map[*plan.Test]string{}})
	}
	if err := cmp.Or(v.filter(), v.lay(ctx, mixed, true)); err != nil {
		return err
	}
	if err := v.survey(ctx); err != nil {
		return err
	}
	var stuck []*pkg
	for pending := v.packages; len(pending) > 0; {
		outcomes, err := v.runAll(ctx, mixed, pending, (*pkg).tried)
		if err != nil {
			return err
		}
		var again []*pkg
		before := v.edits()
		for _, p := range pending {
			if p.first = outcomes[p]; p.first.notBuilt == "" {
				continue
			}
			p.rebuilt = true
			if v.restoreModules(p) || v.prune(p) {
				again = append(again, p)
			} else {
				stuck = append(stuck, p)
			}
		}
		if pending = again; before == v.edits() {
			stuck, pending = append(stuck, again...), nil
		} else if err := v.lay(ctx, mixed, true); err != nil {
			return err
		}
	}
	for _, p := range stuck {
		p.giveUp("it does not build against the new code: " + gist(v.plain(p.first.notBuilt)))
	}
	// What does not build on its own side either says nothing about the change.
	if err := v.builds(ctx, base, slices.DeleteFunc(slices.Clone(v.packages), func(p *pkg) bool { return !p.rebuilt })); err != nil {
		return err
	}
	return v.builds(ctx, head, stuck)
}
