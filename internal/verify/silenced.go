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
	severity := cmp.Or(v.check.Settings.Rules[finding.TestDisabled], finding.Stop)
	if _, err := exec.LookPath("go"); err != nil || severity == finding.Off {
		return nil // Without go, there was no old test to run either.
	}
	kept, err := v.plan.Kept(v.check.Change, v.check.Settings)
	if err != nil {
		return err
	}
	for _, k := range kept {
		old := &pkg{Package: k.Base}
		k.Base.Tests = slices.DeleteFunc(slices.Clone(k.Base.Tests), func(t *plan.Test) bool { return v.isKnownToBeGone(old, t, "") })
		found, err := v.silences(ctx, k)
		if err != nil {
			return err
		}
		for _, s := range found {
			if !v.isKnownToBeGone(old, s.test, s.sub) {
				v.check.Result.Findings = append(v.check.Result.Findings, s.finding(severity))
			}
		}
	}
	finding.Sort(v.check.Result.Findings)
	return nil
}

// isKnownToBeGone reports whether a finding already says that a test, or with sub some case of it, does not run.
func (v *verification) isKnownToBeGone(p *pkg, t *plan.Test, sub string) bool {
	return slices.ContainsFunc(v.check.Result.Findings, func(f finding.Finding) bool {
		saysSo := slices.Contains([]finding.Rule{finding.TestFileDeleted, finding.TestRemoved, finding.TestRetired, finding.TestDisabled}, f.Rule)
		isFinal := f.Severity == cmp.Or(v.check.Settings.Rules[f.Rule], finding.Stop)
		isOnCase := strings.HasPrefix(f.Test, t.Name+"/")
		isOnRunner := path.Dir(f.Path) == p.Dir && (f.Test == "TestMain" || slices.Contains(t.Runners, f.Test))
		return saysSo && isFinal && (sub != "" || !isOnCase) && (isOnRunner || p.isAbout(f, t))
	})
}

// silences runs a folder's kept tests on the head, and any that is quiet there on the base. Both are run twice, since a skip may be by chance.
func (v *verification) silences(ctx context.Context, k plan.Kept) (found []silence, _ error) {
	for round := 0; round < 2 && len(k.Base.Tests) > 0; round++ {
		var successors []*plan.Test
		for _, t := range k.Base.Tests {
			successors = append(successors, k.Successors[t]...)
		}
		now, err := v.runApart(ctx, head, k.Head.Dir, slices.DeleteFunc(slices.Clone(k.Head.Tests), func(t *plan.Test) bool { return !slices.Contains(successors, t) }))
		if err != nil || now.results == nil || now.results["TestMain"].status == gotool.Failed { // CI shows that.
			return nil, err
		}
		var again []silence
		for _, t := range k.Base.Tests {
			again = append(again, now.silences(t, k.Successors[t])...)
		}
		again = slices.DeleteFunc(again, func(s silence) bool { return round > 0 && !slices.Contains(found, s) })
		before, err := v.runApart(ctx, base, k.Base.Dir, testsOf(again))
		if err != nil {
			return nil, err
		}
		found = slices.DeleteFunc(again, func(s silence) bool { return !before.ran(s) })
		k.Base.Tests = testsOf(found)
	}
	return found, nil
}

func testsOf(silences []silence) (tests []*plan.Test) {
	for _, s := range silences {
		tests = append(tests, s.test)
	}
	return slices.Compact(tests)
}

// runApart runs tests as one side wrote them, in a fresh tree.
func (v *verification) runApart(ctx context.Context, s side, dir string, tests []*plan.Test) (outcome, error) {
	if len(tests) == 0 {
		return outcome{}, nil
	}
	if err := v.open(); err != nil {
		return outcome{}, err
	}
	p, apart := &pkg{Package: plan.Package{Dir: dir, Tests: tests}, process: &plan.Test{}, notRun: map[*plan.Test]string{}}, *v
	apart.packages = []*pkg{p}
	if err := cmp.Or(apart.filter(), apart.lay(ctx, s, false)); err != nil {
		return outcome{}, err
	}
	for module, patterns := range apart.byModule(apart.packages) {
		// Only the tool may download, and only a package in this build can be run.
		listed, _ := v.tool.List(ctx, module, append([]string{"-deps", "-test"}, patterns...)...)
		if !slices.ContainsFunc(listed, func(l gotool.Package) bool { return l.Dir == dir && l.HasTests() }) {
			return outcome{}, context.Cause(ctx)
		}
	}
	outcomes, err := apart.runAll(ctx, s, apart.packages, (*pkg).tried)
	return outcomes[p], err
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

func (s silence) finding(severity finding.Severity) finding.Finding {
	name, now := strings.TrimSuffix(s.test.Name+"/"+s.sub, "/"), s.successor
	f := finding.Finding{
		Rule: finding.TestDisabled, Severity: severity, Tier: finding.Lost, Path: now.File.Path, Line: now.Line(), Test: name,
		Message:     name + " runs on the base, but " + string(s.how) + " on this code",
		Fingerprint: finding.Fingerprint(finding.TestDisabled, "when run", path.Dir(s.test.File.Path), name, s.test.Text(), now.Text()),
	}
	if now.Text() != s.test.Text() {
		f.Before, f.After = s.test.Text(), now.Text()
	}
	return f
}
