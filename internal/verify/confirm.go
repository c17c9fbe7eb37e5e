package verify

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/verify/plan"
)

const (
	// A failure must show in every one of this many runs on the new code, and in
	// none of as many on the old. A test that fails by the toss of a coin gets
	// through once in a thousand times.
	runs = 5
	// Two runs on each side must do for tests that take longer than this.
	patience = 30 * time.Second
	// Of one test's failures, so many are reported.
	maxFailures = 50
)

// A doubt is a reason not to hold a failure against the change. Of two, the lower is reported.
type doubt uint8

const (
	confirmed doubt = iota
	shown           // the head's own test fails too
	flaky
	unproven // it does not run on the base
	untraced // it was carried, and none of the change's edits makes it pass
	alreadyRed
)

// A failure is a result of the first run that failed.
type failure struct {
	result
	name  string
	doubt doubt
}

// confirm runs what failed again on each side, and records what speaks against it.
func (v *verification) confirm(ctx context.Context) error {
	for _, p := range v.packages {
		// A runner in which one of its tests failed is no failure of its own.
		failsForOthers := p.first.failingBelow(func(outer, inner result) bool { return inner.owner != nil && inner.owner != outer.owner })
		for _, name := range slices.Sorted(maps.Keys(p.first.results)) {
			if r := p.first.results[name]; r.status == gotool.Failed && r.owner != nil && !failsForOthers[name] {
				p.failures = append(p.failures, &failure{result: r, name: name})
			}
		}
	}
	for _, s := range []side{base, mixed, head} {
		started := time.Now()
		first := map[side]int{mixed: 1, head: runs - 1}[s] // The new code has had one run, and the head needs only one.
		for n := first; n == first || v.repeats(n, time.Since(started)); n++ {
			if err := v.rerun(ctx, s, n); err != nil {
				return err
			}
		}
	}
	return nil
}

// repeats reports whether run number n is made on a side whose runs have taken this long.
func (o Options) repeats(n int, spent time.Duration) bool {
	hasTime := !o.Hasty && spent < patience
	return n < 2 || n < runs && hasTime
}

// suspects returns the tests with a failure that still stands.
func (p *pkg) suspects() (tests []*plan.Test) {
	for _, f := range p.failures {
		switch {
		case f.doubt != confirmed:
		case f.owner == p.process || p.together:
			return p.tried()
		case !slices.Contains(tests, f.owner):
			tests = append(tests, f.owner)
		}
	}
	return tests
}

// rerun makes run number n on one side, from a fresh tree, since a test may rewrite its golden.
func (v *verification) rerun(ctx context.Context, s side, n int) error {
	outcomes := map[*pkg]outcome{}
	for _, prune := range []bool{true, false} {
		packages := slices.DeleteFunc(slices.Clone(v.packages), func(p *pkg) bool {
			// The base's code may need a declaration that the head's code has no room for.
			needsWhole := s == base && outcomes[p].notBuilt != ""
			return len(p.suspects()) == 0 || !prune && !needsWhole
		})
		if len(packages) == 0 {
			continue
		}
		if err := v.lay(ctx, s, prune); err != nil {
			return err
		}
		more, err := v.runAll(ctx, s, packages, (*pkg).suspects)
		if err != nil {
			return err
		}
		maps.Copy(outcomes, more)
	}
	retry := false
	for p, o := range outcomes {
		if s == base && o.notBuilt != "" {
			return unbuildable("the base's own tests", o.notBuilt)
		}
		objects := func(f *failure) bool { return f.doubt == confirmed && f.weigh(s, n, o) != confirmed }
		// A test may need one that runs before it, or fail only after one.
		ranApart := !p.together && len(p.suspects()) < len(p.tried())
		if s != head && ranApart && slices.ContainsFunc(p.failures, objects) {
			p.together, retry = true, true
			continue
		}
		for _, f := range p.failures {
			if f.doubt == confirmed {
				f.doubt = f.weigh(s, n, o)
			}
		}
	}
	if retry {
		return v.rerun(ctx, s, n)
	}
	return nil
}

// weigh returns what run number n on one side says against f.
func (f *failure) weigh(s side, n int, o outcome) doubt {
	r, found := o.results[f.name]
	if !found && s == base { // The names of subtests can come from the code under test.
		r.status = o.status(f.owner)
	}
	switch failed := r.status == gotool.Failed; {
	case s == head && failed:
		return shown
	case s == mixed && !failed, s == base && failed && n > 0:
		return flaky
	case s == base && failed:
		return alreadyRed
	case s == base && r.status != gotool.Passed:
		return unproven
	}
	return confirmed
}

// worst returns a test's innermost failures of the least doubt.
func (p *pkg) worst(t *plan.Test) []*failure {
	own := sets.Where(p.failures, func(f *failure) bool { return f.owner == t })
	if len(own) == 0 {
		return nil
	}
	leastBelow := map[string]doubt{}
	for _, f := range p.failures {
		for parent := range parents(f.name) {
			if known, ok := leastBelow[parent]; !ok || f.doubt < known {
				leastBelow[parent] = f.doubt
			}
		}
	}
	// A parent speaks for itself only where its subtests cannot, as when their names differ in each run.
	own = slices.DeleteFunc(own, func(f *failure) bool {
		inner, isParent := leastBelow[f.name]
		return isParent && inner <= f.doubt
	})
	if len(own) == 0 {
		return nil
	}
	least := slices.MinFunc(own, func(a, b *failure) int { return int(a.doubt) - int(b.doubt) }).doubt
	own = slices.DeleteFunc(own, func(f *failure) bool { return f.doubt != least })
	return own[:min(len(own), maxFailures)]
}
