package verify

import (
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plant"
)

// plantBugs adds evidence to the findings on lost checks, and notes on the change's own lines.
// It changes no verdict, so what keeps it from working is only reported. It returns nil if it had nothing to do.
func (v *verification) plantBugs(ctx context.Context) (*report.Planting, error) {
	job := plant.Job{Budget: time.Duration(v.check.Settings.Verify.PlantTime), Say: v.say, Spares: v.spares, Edited: v.editedTests()}
	if v.PlantTime != nil {
		job.Budget = *v.PlantTime
	}
	if job.Budget == 0 {
		return nil, nil
	}
	if deadline, ok := ctx.Deadline(); ok { // Reaching the limit on the whole run would be an error.
		job.Budget = min(job.Budget, time.Until(deadline)*3/4)
	}
	losses, owners := v.losses()
	changed, err := plant.ChangedLines(v.check.Change, func(name string) bool {
		return v.spares(name) || v.check.Settings.Severity(finding.TestQuality, name) == finding.Off
	})
	if err != nil || len(losses)+len(changed) == 0 {
		return nil, err
	}
	job.Losses, job.Changed = losses, changed
	result, err := v.runJob(ctx, job)
	if err != nil {
		result.Troubles = append(result.Troubles, err.Error())
	}
	summary := &report.Planting{
		Run: result.Run, Withdrawn: result.Withdrawn, OutOfTime: result.OutOfTime,
		Caught: result.Caught, Missed: result.Missed, Undecided: result.Undecided, BugsLeft: result.Left,
		FindingsLeft: v.addEvidence(result.Evidence, owners),
	}
	for _, trouble := range result.Troubles {
		summary.Troubles = append(summary.Troubles, gist(trouble))
	}
	for _, gap := range result.Gaps {
		v.check.Result.Findings = append(v.check.Result.Findings, gapNote(gap))
	}
	finding.Sort(v.check.Result.Findings)
	return summary, nil
}

func (v *verification) runJob(ctx context.Context, job plant.Job) (plant.Result, error) {
	if err := v.open(ctx); err != nil {
		return plant.Result{}, err
	}
	first := head
	if len(job.Losses) > 0 {
		first = mixed
	}
	if err := v.lay(ctx, first, true); err != nil {
		return plant.Result{}, err
	}
	job.Tool, job.Runner, job.Temp = v.tool, v.runner, v.box.Temp
	job.ToHead = func(ctx context.Context) (string, error) {
		oldRoot, err := v.box.SetAside()
		return oldRoot, errors.Join(err, v.lay(ctx, head, false))
	}
	return plant.Run(ctx, job)
}

// spares reports whether a file is no production code of the project's.
func (v *verification) spares(name string) bool {
	isCode := gotool.IsCode(name) && !analyzer.IsTestFile(name)
	return !isCode || v.plan.Old[name] || v.check.Settings.Excludes(name) || v.plan.Helpers(name)
}

func (v *verification) editedTests() map[string][]string {
	edited := map[string][]string{}
	for _, f := range v.check.Change.Files {
		if analyzer.IsTestFile(f.Path) {
			edited[path.Dir(f.Path)] = nil
		}
	}
	for _, p := range v.plan.Packages {
		for _, t := range p.Tests {
			edited[p.Dir] = append(edited[p.Dir], t.Runners...)
		}
	}
	return edited
}

// addEvidence gives each result to the finding that owns it, and returns how many findings were not got to.
func (v *verification) addEvidence(evidence []plant.Evidence, owners []int) int {
	found := v.check.Result.Findings
	var left []int
	for i, e := range evidence {
		f := &found[owners[i]]
		if f.BugsTried += e.Tried; f.Unnoticed == nil || e.Unnoticed != nil && len(f.Unnoticed.Lines) > 0 {
			f.Unnoticed = e.Unnoticed
		}
		if e.Unfinished {
			left = append(left, owners[i])
		}
	}
	return len(slices.DeleteFunc(slices.Compact(left), func(i int) bool { return found[i].Unnoticed != nil }))
}

func gapNote(gap plant.Gap) finding.Finding {
	tests := "no test"
	if gap.PackagesNotRun > 0 {
		tests += " that was tried"
	}
	return finding.Finding{
		Rule: finding.TestQuality, Severity: finding.Note, Path: gap.Path, Line: gap.Line, Unnoticed: &gap.Unnoticed,
		Message:     tests + " catches a bug planted in a changed line of " + gap.Function,
		Fingerprint: finding.Fingerprint(finding.TestQuality, "planted", gap.Path, gap.Function, gap.Before, gap.After),
	}
}
