package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/sets"
)

// fold makes one entry of a group. The first finding stands for the rest.
func fold(group []finding.Finding, isNew bool) entry {
	e := entry{Finding: group[0], isNew: isNew}
	for _, f := range group {
		e.Reasons = slices.Concat(e.Reasons, sets.Without(f.Reasons, e.Reasons))
	}
	apart := oneForEachPlace(group)
	extent := "at least " + Plural(len(apart), "place") // One finding may hold several, and another rule may have more.
	all := substitutions(e.Finding)
	isOneReplacement := len(all) == 1 && all[0].Old != "" && all[0].New != ""
	isFragment := isOneReplacement && len(all[0].Old) == 1 && all[0].Old != e.Before // such as the last digit of a version
	switch {
	case e.Cause != "":
		e.Message = Number(len(group)) + " " + e.Cause
		e.others = places("in ", group)
	case replacedWord(e.Finding, all) != "":
		e.Message, e.others = replacements(all[0].Old, group)
		e.Message += " in " + extent
	case e.Rule.Tier() == finding.Changed && isOneReplacement && !isFragment:
		e.Message = fmt.Sprintf("%s became %s in %s", quoted(all[0].Old), quoted(all[0].New), extent)
		e.others = places("in ", group)
	case len(apart) == 1:
		e.Message += "; these lines give " + Plural(len(group)-1, "more finding")
	default:
		e.Message += "; the same edit is in " + extent
		e.others = places("also in ", apart[1:])
	}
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
	group = oneForEachPlace(group)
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

// oneForEachPlace leaves out the findings that a list would name just like an earlier one.
func oneForEachPlace(group []finding.Finding) (apart []finding.Finding) {
	named := map[string]bool{}
	for _, f := range group {
		if !named[place(f)] {
			apart, named[place(f)] = append(apart, f), true
		}
	}
	return apart
}

func place(f finding.Finding) string {
	if f.Test == "" {
		return position(f)
	}
	return f.Test + " (" + position(f) + ")"
}

func quoted(text string) string { return `"` + shorten(text, maxWidth/4) + `"` }

// isSetUpNote reports whether f says no more than that a test's set-up was edited.
func isSetUpNote(f finding.Finding) bool {
	return f.Rule == finding.SetUpChanged && f.Severity == finding.Note && !hasEvidence(f)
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
