package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/verify/carry"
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
	// runnable are the tests that this build holds and the flags allow.
	runnable []*plan.Test
	flags    []string
	first    outcome // of the old tests on the new code
	// rebuilt is set when the old tests did not compile as they were.
	rebuilt  bool
	restored bool // see restoreModules
	// together is set when failures are confirmed with all the tests, and not alone.
	together bool
	failures []*failure

	home    string // the folder to which the change moves the tests, or ""
	studied bool   // see carry
	port    *carry.Package
	carried bool // the tests run as port has them
	hiders  map[*plan.Test]*hider
}

func newPkg(planned plan.Package) *pkg {
	process := &plan.Test{Source: planned.Tests[0].Source, Name: "TestMain"}
	for _, t := range planned.Tests {
		process.Causes = append(process.Causes, t.Causes...)
	}
	return &pkg{Package: planned, process: process, notRun: map[*plan.Test]string{}}
}

// dirOn returns the folder in which the tests lie on a side.
func (p *pkg) dirOn(s side) string {
	if s == base {
		return p.Dir
	}
	return cmp.Or(p.home, p.Dir)
}

// tried returns the tests that are to be run.
func (p *pkg) tried() []*plan.Test {
	return sets.Where(p.Tests, func(t *plan.Test) bool { return p.notRun[t] == "" })
}

func (p *pkg) giveUp(why string) {
	for _, t := range p.tried() {
		p.notRun[t] = why
	}
}

// try runs the old tests on the new code. What does not compile is carried across, or else left out.
func (v *verification) try(ctx context.Context) error {
	v.packages, v.pruned, v.modules = nil, map[string]*prunedFile{}, map[string][]byte{}
	v.port, v.carried = nil, map[string][]byte{}
	for _, planned := range v.plan.Packages {
		v.packages = append(v.packages, newPkg(planned))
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
		before := v.edits()
		var again, troubled []*pkg
		for _, p := range pending {
			p.first = outcomes[p]
			p.rebuilt = p.rebuilt || p.first.notBuilt != ""
			switch {
			case p.first.notBuilt != "" && v.restoreModules(p):
				again = append(again, p)
			case !p.studied && (p.first.notBuilt != "" || p.first.hasFailure()):
				troubled = append(troubled, p)
			}
		}
		carried, err := v.carry(ctx, troubled)
		if err != nil {
			return err
		}
		again = append(again, carried...)
		for _, p := range pending {
			switch {
			case p.first.notBuilt == "" || slices.Contains(again, p):
			case v.prune(p):
				again = append(again, p)
			default:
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
	for _, p := range v.packages {
		p.dropMismatches()
	}
	// What does not build on its own side either says nothing about the change.
	if err := v.builds(ctx, base, sets.Where(v.packages, func(p *pkg) bool { return p.rebuilt })); err != nil {
		return err
	}
	return v.builds(ctx, head, stuck)
}
