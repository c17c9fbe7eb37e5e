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
	for _, e := range textdiff.Words(f.Before, f.After) {
		if s := (substitution{spelled(f.Before, e.OldAt, len(e.Old)), spelled(f.After, e.NewAt, len(e.New))}); !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}

// spelled returns n fields of a text, from the one with that index, with one space wherever the text has any.
func spelled(text string, first, n int) string {
	start, end := 0, 0
	for i, field := range textdiff.Fields(text)[:first+n] {
		at := end + strings.Index(text[end:], field)
		if end = at + len(field); i == first {
			start = at
		}
	}
	if n == 0 {
		return ""
	}
	return strings.Join(strings.Fields(text[start:end]), " ")
}

// replacedWord returns the one word of an expected text that gave way, to whatever else. The entry names each replacement.
func replacedWord(f finding.Finding, all []substitution) string {
	isText := len(strings.Fields(f.Before)) > 1 && strings.ContainsAny(f.Before, "\"`/")
	if f.Rule.Tier() != finding.Changed || !isText || len(all) == 0 || strings.Contains(f.Before, `"`+all[0].Old+`"`) { // The last is the whole text.
		return ""
	}
	word := all[0].Old
	isOther := func(s substitution) bool { return s.Old != word || s.New == "" }
	if len(textdiff.Fields(word)) != 1 || !textdiff.IsWord(word) || strings.ContainsAny(word, "0123456789") || slices.ContainsFunc(all, isOther) {
		return ""
	}
	return word
}

// fold makes one entry of a group. The first finding stands for the rest.
func fold(group []finding.Finding, isNew bool) entry {
	e := entry{Finding: group[0], isNew: isNew}
	var files []string
	for _, f := range group {
		files = append(files, f.Path)
		e.Reasons = slices.Concat(e.Reasons, slices.DeleteFunc(slices.Clone(f.Reasons), func(reason string) bool { return slices.Contains(e.Reasons, reason) }))
	}
	extent := Plural(len(group), "place") + " of " + Plural(len(slices.Compact(slices.Sorted(slices.Values(files)))), "file")
	all := substitutions(e.Finding)
	switch {
	case e.Cause != "":
		e.Message = Number(len(group)) + " " + e.Cause
		e.others = places("in ", group)
		return e
	case replacedWord(e.Finding, all) != "":
		e.Message, e.others = replacements(all[0].Old, group)
		e.Message += " in " + extent
		return e
	case e.Rule.Tier() == finding.Changed && len(all) == 1 && all[0].Old != "" && all[0].New != "":
		e.Message = fmt.Sprintf("%s became %s in %s", quoted(all[0].Old), quoted(all[0].New), extent)
		e.others = places("in ", group)
		return e
	}
	e.Message += "; the same edit is in " + extent
	e.others = places("also in ", group[1:])
	return e
}

// replacements says what a word became, and where. The rarest comes first, since it is the one that may not belong.
func replacements(word string, group []finding.Finding) (message string, lines []string) {
	var words []string
	where := map[string][]finding.Finding{}
	for _, f := range group {
		for _, s := range substitutions(f) {
			if where[s.New] == nil {
				words = append(words, s.New)
			}
			where[s.New] = append(where[s.New], f)
		}
	}
	if len(words) == 1 {
		return quoted(word) + " became " + quoted(words[0]), places("in ", group)
	}
	slices.SortStableFunc(words, func(a, b string) int { return len(where[a]) - len(where[b]) })
	for _, replacement := range words {
		line := quoted(replacement) + " in " + place(where[replacement][0])
		if more := len(where[replacement]) - 1; more > 0 {
			line += " and " + Number(more) + " more"
		}
		lines = append(lines, line)
	}
	return quoted(word) + " became other words", lines
}

// places names findings on a few lines. Those that lose a check get more room.
func places(lead string, group []finding.Finding) (lines []string) {
	room := 2
	if group[0].Tier == finding.Lost {
		room = maxLines
	}
	line := lead + place(group[0])
	for i, f := range group[1:] {
		switch next := place(f); {
		case len(line)+len(next) < maxWidth*3/4:
			line += ", " + next
		case len(lines)+1 < room:
			lines, line = append(lines, line+","), "  "+next
		default:
			return append(lines, line+" and "+Number(len(group)-1-i)+" more, which --format json lists")
		}
	}
	return append(lines, line)
}

func place(f finding.Finding) string {
	if f.Test == "" {
		return position(f)
	}
	return f.Test + " (" + position(f) + ")"
}

func quoted(text string) string { return `"` + shorten(text, maxWidth/4) + `"` }
