package report

import (
	"cmp"

	"github.com/testguard/testguard/internal/finding"
)

// A qualityIssue is one item of GitLab's Code Quality report.
type qualityIssue struct {
	Description string       `json:"description"`
	CheckName   finding.Rule `json:"check_name"`
	Fingerprint string       `json:"fingerprint"`
	Severity    string       `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

func (r Report) codeQuality() []qualityIssue {
	issues := []qualityIssue{}
	// GitLab takes the default branch's report for the baseline, and would show its items as fixed by the next change.
	if r.ReportOnly {
		return issues
	}
	entries := r.entries()
	fingerprints := distinctFingerprints(entries)
	for i, f := range entries {
		issue := qualityIssue{
			Description: f.title() + ": " + f.details(),
			CheckName:   f.Rule,
			Fingerprint: fingerprints[i],
			Severity:    [...]string{"blocker", "minor", "info"}[r.urgency(f)],
		}
		if r.urgency(f) == blocking { // GitLab orders its list by severity.
			issue.Severity = cmp.Or(map[finding.Tier]string{finding.Changed: "critical", finding.Routine: "major"}[f.Tier], issue.Severity)
		}
		issue.Location.Path, issue.Location.Lines.Begin = f.Path, max(f.Line, 1)
		issues = append(issues, issue)
	}
	return issues
}
