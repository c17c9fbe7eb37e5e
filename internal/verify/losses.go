package verify

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plan"
	"github.com/testguard/testguard/internal/verify/plant"
)

// lossRules are those whose findings are about a check that an old test still has.
var lossRules = []finding.Rule{
	finding.TestFileDeleted, finding.TestRemoved, finding.TestRetired, finding.TestDisabled, finding.CaseRemoved,
	finding.AssertionRemoved, finding.AssertionWeakened, finding.ExpectationChanged, finding.SuiteRemoved, finding.GoldenChanged,
}

// losses returns the old tests that pass behind each finding on a lost check, and the indexes of those findings.
func (v *verification) losses() (losses []plant.Loss, owners []int) {
	found := v.check.Result.Findings
	isLoss := func(f finding.Finding) bool { return slices.Contains(lossRules, f.Rule) && f.Failure == "" }
	for i, f := range found {
		for _, p := range v.packages {
			tests := slices.DeleteFunc(p.tried(), func(t *plan.Test) bool { return !isLoss(f) || !p.isAbout(f, t) || p.first.status(t) != gotool.Passed })
			if len(tests) == 0 {
				continue
			}
			loss := plant.Loss{Dir: p.dirOn(mixed), Text: f.Message + " " + f.Before}
			run := &process{pkg: p, side: mixed, tests: tests[:min(len(tests), maxTests)], printed: map[string]*strings.Builder{}}
			run.specReport = filepath.Join(v.box.Temp, "planted.json")
			loss.Flags = slices.Concat(p.flags, run.selection(v.runner.Flags))
			if name := strings.ReplaceAll(f.Test, " ", "_"); strings.Contains(name, "/") && p.first.results[name].status == gotool.Passed {
				loss.Flags = append(loss.Flags, "-run="+gotool.Pattern(name))
			}
			// A bug that fails only another lost check of the test is evidence for that one.
			own, others := placesOf(f, tests[0]), []string(nil)
			for _, other := range found {
				if isLoss(other) && other.Test == f.Test && len(own) > 0 && p.isAbout(other, tests[0]) {
					others = append(others, placesOf(other, tests[0])...)
				}
			}
			loss.Fits = func(failures []string) bool {
				fails := func(place string) bool { return slices.Contains(failures, place) }
				return slices.ContainsFunc(own, fails) || !slices.ContainsFunc(others, fails)
			}
			losses, owners = append(losses, loss), append(owners, i)
		}
	}
	return losses, owners
}

// isAbout reports whether a finding is on a test, or on a file or helper through which the change reaches it.
func (p *pkg) isAbout(f finding.Finding, t *plan.Test) bool {
	f.Severity = finding.Stop
	return len(p.explaining([]finding.Finding{f}, &failure{result: result{owner: t}})) > 0
}

// placesOf returns the lines of an old test that a finding quotes, as a failure would name them.
func placesOf(f finding.Finding, t *plan.Test) (places []string) {
	first, _, _ := strings.Cut(strings.TrimSpace(f.Before), "\n")
	above, _, found := strings.Cut(t.Text(), first)
	if !found || first == "" {
		return nil
	}
	lines := strings.Count(f.Before, "\n") + 1
	if strings.HasSuffix(first, "{") { // The call that fails is below its condition.
		lines = max(lines, 2)
	}
	for n := range lines {
		places = append(places, fmt.Sprint(path.Base(t.File.Path), ":", t.Line()+strings.Count(above, "\n")+n))
	}
	return places
}
