package verify

import (
	"cmp"

	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plan"
)

// count sums up the first run.
func (v *verification) count() *report.OldTests {
	counts := &report.OldTests{NotRun: []report.NotRun{}}
	for _, p := range v.packages {
		for _, t := range p.Tests {
			status := p.first.status(t)
			switch {
			case t.Group && status != gotool.Passed && status != gotool.Failed:
				continue
			case status == gotool.Passed:
				counts.Passed++
			case status == gotool.Failed:
				counts.Failed++
			default:
				counts.NotRun = append(counts.NotRun, report.NotRun{Path: t.File.Path, Line: t.Line(), Test: t.Name, Why: p.whyNotRun(t)})
			}
			if counts.Selected++; p.isCarried(t) && p.notRun[t] == "" {
				counts.Carried++
			}
		}
	}
	return counts
}

func (p *pkg) whyNotRun(t *plan.Test) string {
	if p.first.status(t) == gotool.Skipped {
		return cmp.Or(p.notRun[t], "it skips itself")
	}
	return cmp.Or(p.notRun[t], "it never started")
}
