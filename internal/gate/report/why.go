package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
)

// isSetUpNote reports whether f says no more than that a test's set-up was edited.
func isSetUpNote(f finding.Finding) bool {
	return f.Rule == finding.SetUpChanged && f.Severity == finding.Note && f.Failure == "" && f.Unnoticed == nil
}

// setUpEntry folds the notes on set-up. Reading them settles nothing, so they get two lines in all.
func (r Report) setUpEntry(notes []finding.Finding) entry {
	e := entry{Finding: notes[0], others: []string{"guard verify runs the old tests to tell whether that matters; guard --why shows each edit"}}
	if r.OldTests != nil {
		e.others = []string{"guard verify could not tell whether that matters; guard --why shows each edit"}
	}
	e.Before, e.After = "", ""
	if len(notes) == 1 {
		return e
	}
	var names []string
	for _, f := range notes {
		if name := cmp.Or(f.Test, f.Path); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	e.Message = fmt.Sprintf("%s to inputs or set-up, in %s", Plural(len(notes), "edit"), strings.Join(names[:min(len(names), foldFrom)], ", "))
	if more := len(names) - foldFrom; more > 0 {
		e.Message += " and " + Number(more) + " more"
	}
	return e
}

// why returns the lines that follow the report when the edits were asked for.
func (r Report) why() (lines []string) {
	switch {
	case r.Edits == nil:
		return nil
	case len(r.Edits) == 0:
		return []string{"The change makes no edit to an old test."}
	}
	lines = []string{"EDITS to the old tests, and what guard made of each", ""}
	for _, e := range r.Edits {
		lines = append(lines, fmt.Sprintf("%s:%d: %s: %s: %s", e.Path, max(e.Line, 1), cmp.Or(e.Severity, "silent"), e.In, e.Reason))
		for _, line := range excerpt(e.Before, e.After) {
			lines = append(lines, tab+line)
		}
	}
	return lines
}
