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
	maps.DeleteFunc(kept, func(t *plan.Test, _ []*plan.Test) bool { return v.isKnownToBeGone(t, "") })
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

// silences runs kept tests on the head, and any that is quiet there on the base. Both are run twice, since a skip may be by chance.
func (v *verification) silences(ctx context.Context, kept map[*plan.Test][]*plan.Test) (found []silence, _ error) {
	for round := range 2 {
		now, err := v.runApart(ctx, head, slices.Concat(slices.Collect(maps.Values(kept))...))
		if err != nil {
			return nil, err
		}
		var again []silence
		for _, t := range slices.SortedFunc(maps.Keys(kept), bySource) {
			// CI shows a package that does not build, or that fails outside its tests.
			if o := now[t.Dir()]; o.results != nil && o.results["TestMain"].status != gotool.Failed {
				again = append(again, o.silences(t, kept[t])...)
			}
		}
		again = slices.DeleteFunc(again, func(s silence) bool { return round > 0 && !slices.Contains(found, s) })
		before, err := v.runApart(ctx, base, testsOf(again))
		if err != nil {
			return nil, err
		}
		found = slices.DeleteFunc(again, func(s silence) bool { return !before[s.test.Dir()].ran(s) })
		left := testsOf(found)
		maps.DeleteFunc(kept, func(t *plan.Test, _ []*plan.Test) bool { return !slices.Contains(left, t) })
	}
	return found, nil
}

func testsOf(silences []silence) (tests []*plan.Test) {
	for _, s := range silences {
		tests = append(tests, s.test)
	}
	return tests
}

func bySource(a, b *plan.Test) int {
	return cmp.Or(cmp.Compare(a.Dir(), b.Dir()), cmp.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Node.Pos(), b.Node.Pos()))
}

// runApart runs tests as one side wrote them, in a fresh tree, and returns the outcomes by folder.
func (v *verification) runApart(ctx context.Context, s side, tests []*plan.Test) (map[string]outcome, error) {
	if len(tests) == 0 {
		return nil, nil
	}
	if err := v.open(); err != nil {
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
	outcomes, err := apart.runAll(ctx, s, slices.DeleteFunc(slices.Clone(apart.packages), func(p *pkg) bool { return !built[p.Dir] }), (*pkg).tried)
	byFolder := map[string]outcome{}
	for p, o := range outcomes {
		byFolder[p.Dir] = o
	}
	return byFolder, cmp.Or(err, context.Cause(ctx))
}

// silences returns what of a test does not run in the head's outcome o.
func (o outcome) silences(t *plan.Test, successors []*plan.Test) (found []silence) {
	now := successors[0]
	if !slices.ContainsFunc(successors, func(t *plan.Test) bool { return o.status(t) == gotool.Passed || o.status(t) == gotool.Failed }) {
		if o.status(now) == gotool.Skipped {
			return []silence{{t, now, "", skipped}}
		}
		return []silence{{t, now, "", unstarted}}
	}
	if len(successors) > 1 {
		return nil
	}
	subs := o.subtests(now)
	if len(subs) == 0 && o.status(now) == gotool.Passed && strings.Contains(now.Text(), ".Run(") && now.Text() == t.Text() {
		return []silence{{t, now, "", noSubtests}}
	}
	for _, sub := range slices.Sorted(maps.Keys(subs)) {
		if subs[sub] == gotool.Skipped && subs[path.Dir(sub)] != gotool.Skipped {
			found = append(found, silence{t, now, sub, skipped})
		}
	}
	return found
}

func (o outcome) subtests(t *plan.Test) map[string]gotool.Status {
	subs := map[string]gotool.Status{}
	for _, r := range o.results {
		if r.owner == t && r.sub != "" {
			subs[r.sub] = r.status
		}
	}
	return subs
}

// ran reports whether what is silent on the head has run in the base's outcome o.
func (o outcome) ran(s silence) bool {
	status := o.status(s.test)
	if s.sub != "" {
		status = o.subtests(s.test)[s.sub]
	}
	return (status == gotool.Passed || status == gotool.Failed) && (s.how != noSubtests || len(o.subtests(s.test)) > 0)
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
