package verify

import (
	"cmp"

	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/gotool"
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
				why := "it never started"
				if status == gotool.Skipped {
					why = "it skips itself"
				}
				counts.NotRun = append(counts.NotRun, report.NotRun{Path: t.File.Path, Line: t.Line(), Test: t.Name, Why: cmp.Or(p.notRun[t], why)})
			}
			counts.Selected++
		}
	}
	return counts
}
