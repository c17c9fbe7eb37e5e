package lint

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/analyzer/quality"
	"github.com/testguard/testguard/internal/gate/report"
)

// WriteText prints a line for each finding.
func (r Result) WriteText(w io.Writer) error {
	var text strings.Builder
	for _, f := range r.Findings {
		if f.Advisory {
			f.Rule += " (advisory)"
		}
		text.WriteString(report.Plain(fmt.Sprintf("%s:%d: %s: %s", f.Path, f.Line, f.Rule, f.Message)) + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// backlogSize keeps a backlog short enough to be worked off.
const backlogSize = 5

// Backlog returns the most important findings. A test that has several of one rule is one piece of work.
func (r Result) Backlog() Result {
	rank := func(f Finding) int {
		return slices.IndexFunc(quality.Rules, func(rule *quality.Rule) bool { return rule.Name == f.Rule })
	}
	found := slices.Clone(r.Findings)
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Compare(rank(a), rank(b)) })
	found = slices.CompactFunc(found, func(a, b Finding) bool { return a.Rule == b.Rule && a.Path == b.Path && a.Test == b.Test })
	return Result{Findings: found[:min(len(found), backlogSize)]}
}

// WriteRows prints the findings as backlog rows, tagged with their rubric item or else their rule.
func (r Result) WriteRows(w io.Writer) error {
	var text strings.Builder
	for i, f := range r.Findings {
		tag := f.Rule
		if f.Rubric != 0 {
			tag = strconv.Itoa(f.Rubric)
		}
		text.WriteString(report.Plain(fmt.Sprintf("REFACTOR-%03d [test-quality:%s] %s:%d: %s", i+1, tag, f.Path, f.Line, f.Message)) + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
