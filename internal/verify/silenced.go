package verify

import (
	"cmp"
	"context"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/verify/plan"
)

// A silence is a kept test, or a subtest of it, that does not run on the head.
type silence struct {
	test      *plan.Test // the base's
	successor *plan.Test
	sub       string
	how       quiet
}

type quiet string

const (
	skipped    quiet = "is skipped"
	unstarted  quiet = "never starts"
	noSubtests quiet = "starts none of its subtests"
)

// stopSilenced adds a stop for each test that syntax shows as kept, and that runs on the base but not on the head.
func (v *verification) stopSilenced(ctx context.Context) error {
	if _, err := exec.LookPath("go"); err != nil || v.check.Settings.IsOff(finding.TestDisabled) {
		return nil // Without go, there was no old test to run either.
	}
	kept, err := v.plan.Kept(v.check.Change, v.check.Settings)
	if err != nil {
		return err
	}
	maps.DeleteFunc(kept, func(t *plan.Test, _ plan.Kept) bool { return v.isKnownToBeGone(t, "") })
	found, err := v.silences(ctx, kept)
	for _, s := range found {
		if !v.isKnownToBeGone(s.test, s.sub) {
			v.check.Result.Findings = append(v.check.Result.Findings, v.check.Settings.Apply([]finding.Finding{s.finding()})...)
		}
	}
	finding.Sort(v.check.Result.Findings)
	return err
}

// isKnownToBeGone reports whether a finding already says that a test, or with sub some case of it, does not run.
func (v *verification) isKnownToBeGone(t *plan.Test, sub string) bool {
	p := &pkg{Package: plan.Package{Dir: t.Dir()}}
	return slices.ContainsFunc(v.check.Result.Findings, func(f finding.Finding) bool {
		saysSo := slices.Contains([]finding.Rule{finding.TestFileDeleted, finding.TestRemoved, finding.TestRetired, finding.TestDisabled}, f.Rule)
		isFinal := f.Severity == v.check.Settings.Severity(f.Rule, f.Path)
		isOnCase := strings.HasPrefix(f.Test, t.Name+"/")
		isOnRunner := path.Dir(f.Path) == p.Dir && (f.Test == "TestMain" || slices.Contains(t.Runners, f.Test))
		return saysSo && isFinal && (sub != "" || !isOnCase) && (isOnRunner || p.isAbout(f, t))
	})
}

// silences runs kept tests on the head, and any that may be quiet there on the base. Both are run twice, since a skip may be by chance.
func (v *verification) silences(ctx context.Context, kept map[*plan.Test]plan.Kept) (found []silence, _ error) {
	tests := slices.SortedFunc(maps.Keys(kept), bySource)
	for round := range 2 {
		var successors []*plan.Test
		for _, t := range tests {
			successors = append(successors, kept[t].Successors...)
		}
		now, err := v.runApart(ctx, head, successors)
		if err != nil {
			return nil, err
		}
		tests = slices.DeleteFunc(tests, func(t *plan.Test) bool { return !now[t.Dir()].mayBeQuiet(t, kept[t]) })
		before, err := v.runApart(ctx, base, tests)
		if err != nil {
			return nil, err
		}
		var again []silence
		for _, t := range tests {
			again = append(again, silencesOf(t, kept[t], before[t.Dir()], now[t.Dir()])...)
		}
		found = slices.DeleteFunc(again, func(s silence) bool { return round > 0 && !slices.Contains(found, s) })
		tests = slices.DeleteFunc(tests, func(t *plan.Test) bool {
			return !slices.ContainsFunc(found, func(s silence) bool { return s.test == t })
		})
	}
	return found, nil
}

func bySource(a, b *plan.Test) int {
	return cmp.Or(cmp.Compare(a.Dir(), b.Dir()), cmp.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Node.Pos(), b.Node.Pos()))
}

// runApart runs tests as one side wrote them, in a fresh tree, and returns the outcomes by folder.
func (v *verification) runApart(ctx context.Context, s side, tests []*plan.Test) (map[string]outcome, error) {
	if len(tests) == 0 {
		return nil, nil
	}
	if err := v.open(ctx); err != nil {
		return nil, err
	}
	apart, byDir := *v, map[string][]*plan.Test{}
	for _, t := range slices.Compact(slices.SortedFunc(slices.Values(tests), bySource)) {
		byDir[t.Dir()] = append(byDir[t.Dir()], t)
	}
	apart.packages = nil
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		apart.packages = append(apart.packages, newPkg(plan.Package{Dir: dir, Tests: byDir[dir]}))
	}
	if err := cmp.Or(apart.filter(), apart.lay(ctx, s, false)); err != nil {
		return nil, err
	}
	// Only the tool may download, and only a package in this build can be run.
	built := map[string]bool{}
	for module, patterns := range apart.byModule(apart.packages) {
		listed, _ := v.tool.List(ctx, module, append([]string{"-deps", "-test"}, patterns...)...)
		for _, l := range listed {
			built[l.Dir] = built[l.Dir] || l.HasTests()
		}
	}
	outcomes, err := apart.runAll(ctx, s, sets.Where(apart.packages, func(p *pkg) bool { return built[p.Dir] }), (*pkg).tried)
	byFolder := map[string]outcome{}
	for p, o := range outcomes {
		byFolder[p.Dir] = o
	}
	return byFolder, cmp.Or(err, context.Cause(ctx))
}

func hasRun(status gotool.Status) bool { return status == gotool.Passed || status == gotool.Failed }

func (o outcome) ranAny(tests []*plan.Test) bool {
	return slices.ContainsFunc(tests, func(t *plan.Test) bool { return hasRun(o.status(t)) })
}

// mayBeQuiet reports whether the head's outcome o leaves it open that the base runs more of a test.
func (o outcome) mayBeQuiet(t *plan.Test, k plan.Kept) bool {
	// CI shows a package that does not build, or that fails outside its tests.
	if o.results == nil || o.results["TestMain"].status == gotool.Failed {
		return false
	}
	subs := slices.Collect(maps.Values(o.subtests(k.Successors[0])))
	lostAll := len(subs) == 0 && strings.Contains(t.Text(), ".Run(") && k.Successors[0].Text() == t.Text()
	return !o.ranAny(k.Successors) || k.PicksSubtests || lostAll || slices.Contains(subs, gotool.Skipped)
}

// silencesOf returns what of a test runs in the base's outcome, and not in the head's.
func silencesOf(t *plan.Test, k plan.Kept, before, after outcome) (found []silence) {
	now := k.Successors[0]
	switch ran := after.ranAny(k.Successors); {
	case !hasRun(before.status(t)), ran && len(k.Successors) > 1:
		return nil
	case !ran && after.status(now) == gotool.Skipped:
		return []silence{{t, now, "", skipped}}
	case !ran:
		return []silence{{t, now, "", unstarted}}
	}
	was, is := before.subtests(t), after.subtests(now)
	was[""], is[""] = before.status(t), after.status(now)
	had, has := countBelow(was), countBelow(is)
	startsNone := func(sub string) bool {
		return is[sub] == gotool.Passed && had[sub] > 0 && has[sub] == 0 && now.Text() == t.Text()
	}
	// A subtest that the code names goes with that code, and one that is renamed leaves as many as there were.
	isWithheld := func(sub string) bool {
		return slices.ContainsFunc(k.Spelled, func(name string) bool {
			parent, ok := strings.CutSuffix("/"+sub, "/"+name)
			parent = strings.TrimPrefix(parent, "/")
			return ok && is[parent] == gotool.Passed && has[parent] < had[parent] && !startsNone(parent)
		})
	}
	for _, sub := range slices.Sorted(maps.Keys(was)) {
		switch {
		case !hasRun(was[sub]):
		case is[sub] == gotool.Skipped && is[path.Dir(sub)] != gotool.Skipped:
			found = append(found, silence{t, now, sub, skipped})
		case startsNone(sub):
			found = append(found, silence{t, now, sub, noSubtests})
		case is[sub] == "" && isWithheld(sub):
			found = append(found, silence{t, now, sub, unstarted})
		}
	}
	return found
}

// countBelow returns how many subtests each one holds, at any depth. The test itself is called "".
func countBelow(subs map[string]gotool.Status) map[string]int {
	counts := map[string]int{"": len(subs) - 1}
	for sub := range subs {
		for parent := range parents(sub) {
			counts[parent]++
		}
	}
	return counts
}

func (s silence) finding() finding.Finding {
	name, now := strings.TrimSuffix(s.test.Name+"/"+s.sub, "/"), s.successor
	f := finding.Finding{
		Rule: finding.TestDisabled, Severity: finding.Stop, Path: now.File.Path, Line: now.Line(), Test: name,
		Message:     name + " runs on the base, but " + string(s.how) + " on this code",
		Fingerprint: finding.Fingerprint(finding.TestDisabled, "when run", s.test.Dir(), name, s.test.Text(), now.Text()),
	}
	if now.Text() != s.test.Text() {
		f.Before, f.After = s.test.Text(), now.Text()
	}
	return f
}
