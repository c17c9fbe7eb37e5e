package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/textdiff"
)

// likeness is the same for findings that can be read as one, and empty for one that must stand alone.
func likeness(f finding.Finding) string {
	isAbridged := strings.Contains(f.Before+f.After, "…")
	switch {
	case isSetUpNote(f):
		return "set-up"
	case f.Unnoticed != nil:
		return ""
	case f.Cause != "":
		return "cause " + f.Cause
	case isAbridged, len(f.Also) > 0, f.Rule == finding.TestRemoved, f.Rule == finding.TestRetired, f.Rule == finding.RegressionHidden:
		return ""
	}
	all := substitutions(f)
	if word := replacedWord(f, all); word != "" {
		return "word " + word
	}
	if len(all) == 0 { // Only the spacing differs.
		return spacingEdit(f.Before, f.After)
	}
	var parts []string
	for _, s := range all {
		// A diff may take an entry of a list with the comma before it or the one after.
		if s.Old == "" || s.New == "" {
			s = substitution{strings.Trim(s.Old, `",`), strings.Trim(s.New, `",`)}
		}
		parts = append(parts, fmt.Sprintf("%q", s))
	}
	return "edit " + strings.Join(slices.Compact(slices.Sorted(slices.Values(parts))), "")
}

// spacingEdit returns what lies between the equal ends of two texts.
func spacingEdit(before, after string) string {
	if before == after {
		return ""
	}
	for before != "" && after != "" && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for before != "" && after != "" && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	return fmt.Sprintf("spacing %q %q", before, after)
}

// A substitution is one run of words that gave way to another.
type substitution struct{ Old, New string }

// substitutions returns the distinct ones that make up a finding's edit.
func substitutions(f finding.Finding) (all []substitution) {
	before, after := spacedFields(f.Before), spacedFields(f.After)
	spelled := func(fields []string) string { return strings.Join(strings.Fields(strings.Join(fields, "")), " ") }
	for _, e := range textdiff.Words(f.Before, f.After) {
		s := substitution{spelled(before[e.OldAt:][:len(e.Old)]), spelled(after[e.NewAt:][:len(e.New)])}
		if !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}

// spacedFields returns a text's fields, each after one space if the text has any before it.
func spacedFields(text string) []string {
	fields := textdiff.Fields(text)
	for i, field := range fields {
		gap, rest, _ := strings.Cut(text, field)
		if text = rest; gap != "" {
			fields[i] = " " + field
		}
	}
	return fields
}

// replacedWord returns the one word of an expected text that gave way, to whatever else. The entry names each replacement.
func replacedWord(f finding.Finding, all []substitution) string {
	isText := len(strings.Fields(f.Before)) > 1 && strings.ContainsAny(f.Before, "\"`/")
	if f.Rule.Tier() != finding.Changed || !isText || len(all) == 0 {
		return ""
	}
	word := all[0].Old
	isOther := func(s substitution) bool { return s.Old != word || s.New == "" }
	isOneWord := len(word) > 1 && len(textdiff.Fields(word)) == 1 && textdiff.IsWord(word) && !strings.ContainsAny(word, "0123456789")
	isWholeText := strings.Contains(f.Before, `"`+word+`"`)
	if !isOneWord || isWholeText || slices.ContainsFunc(all, isOther) {
		return ""
	}
	return word
}
