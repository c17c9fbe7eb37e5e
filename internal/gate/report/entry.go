package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/textdiff"
)

// An entry is what a reader judges at once: a finding, with any others that have its cause or its edit.
// Only the presentation is folded. Each finding keeps its fingerprint, and its place in the JSON.
type entry struct {
	finding.Finding
	isNew  bool     // since an approval
	others []string // lines that name the other places
}

// foldFrom is how many places must share an edit before one entry is quicker to read.
const foldFrom = 3

// entries returns the report's findings in the order for reading: what is new since an approval, then by tier.
func (r Report) entries() (entries []entry) {
	type kind struct {
		rule  finding.Rule
		tier  finding.Tier
		isNew bool
		same  string
	}
	findings := r.oneForEachEdit()
	kinds := make([]kind, len(findings))
	groups := map[kind][]finding.Finding{}
	for i, f := range findings {
		kinds[i] = kind{f.Rule, f.Tier, r.isNew(f), cmp.Or(likeness(f), strconv.Itoa(i))}
		groups[kinds[i]] = append(groups[kinds[i]], f)
	}
	for i, f := range findings {
		switch group := groups[kinds[i]]; {
		case len(group) > 0 && isSetUpNote(f):
			entries = append(entries, r.setUpEntry(group))
			delete(groups, kinds[i])
		case len(group) >= foldFrom || len(group) > 1 && f.Cause != "":
			entries = append(entries, fold(group, kinds[i].isNew))
			delete(groups, kinds[i])
		case len(group) > 0:
			entries = append(entries, entry{Finding: f, isNew: kinds[i].isNew})
		}
	}
	rank := func(e entry) int {
		if e.isNew {
			return e.Tier.Rank() - len(finding.Tiers) - 1
		}
		return e.Tier.Rank()
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return rank(a) - rank(b) })
	return entries
}

// oneForEachEdit joins the stops that two rules give for one edit. The first has the higher tier, and names the other's rule.
func (r Report) oneForEachEdit() (findings []finding.Finding) {
	byPlace := map[finding.Place]int{}
	for _, f := range r.Findings {
		at := finding.Place{Path: f.Path, Line: f.Line}
		i, isTaken := byPlace[at]
		switch {
		case !isTaken:
			byPlace[at] = len(findings)
		case repeats(f, findings[i]) && r.isNew(f) == r.isNew(findings[i]):
			findings[i].Message += "; also " + string(f.Rule)
			continue
		}
		findings = append(findings, f)
	}
	return findings
}

// repeats reports whether a stop on the same line as first shows the same edit, and nothing more.
func repeats(f, first finding.Finding) bool {
	overlaps := func(a, b string) bool {
		return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
	}
	addsNothing := f.Severity == finding.Stop && f.Failure == "" && f.Unnoticed == nil && f.Rule != first.Rule
	return addsNothing && overlaps(f.After, first.After) && (f.Before == "" || overlaps(f.Before, first.Before))
}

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
	if len(all) == 0 {
		return ""
	}
	return fmt.Sprintf("edit %q", all)
}

// A substitution is one run of words that gave way to another.
type substitution struct{ Old, New string }

// substitutions returns the distinct ones that make up a finding's edit.
func substitutions(f finding.Finding) (all []substitution) {
	for _, e := range textdiff.Words(f.Before, f.After) {
		if s := (substitution{join(e.Old), join(e.New)}); !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}

// join puts fields together again, with a space only between two words.
func join(fields []string) string {
	var b strings.Builder
	for i, field := range fields {
		if i > 0 && textdiff.IsWord(field) && textdiff.IsWord(fields[i-1]) {
			b.WriteByte(' ')
		}
		b.WriteString(field)
	}
	return b.String()
}

// replacedWord returns the one word of an expected text that gave way, to whatever else. The entry names each replacement.
func replacedWord(f finding.Finding, all []substitution) string {
	isText := len(strings.Fields(f.Before)) > 1 && strings.ContainsAny(f.Before, "\"`/")
	if f.Rule.Tier() != finding.Changed || !isText || len(all) == 0 {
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

// heading introduces the entries of e's kind.
func (e entry) heading() string {
	meaning := map[finding.Tier]string{
		finding.Lost:    "the code is still there, and is checked less",
		finding.Changed: "other results are expected",
		finding.Routine: "the rest of the change explains it",
	}[e.Tier]
	switch {
	case e.Severity != finding.Stop:
		return "NOTES: these stop nothing"
	case e.Tier == "":
		return ""
	case e.isNew:
		return strings.ToUpper(string(e.Tier)) + " (new): " + meaning
	}
	return strings.ToUpper(string(e.Tier)) + ": " + meaning
}

// A section is the entries under one heading, which may be empty.
type section struct {
	heading string
	entries []entry
}

// sections lays the entries out for a reader who goes from top to bottom, and so needs nothing twice.
func (r Report) sections() (sections []section) {
	entries := r.entries()
	shown := map[finding.Place]bool{}
	for _, e := range entries {
		if len(e.Production) > 0 {
			first := e.Production[0]
			if e.Production = e.Production[:min(len(e.Production), maxHunks)]; shown[first.Place] {
				e.Production = []finding.Hunk{{Place: first.Place}}
			}
			for _, hunk := range e.Production {
				shown[hunk.Place] = true
			}
		}
		e.Reasons = slices.DeleteFunc(slices.Clone(e.Reasons), func(reason string) bool { return !isOfOne(reason, entries) })
		heading := e.heading()
		if entries[0].Severity != finding.Stop { // There are only notes.
			heading = ""
		}
		if len(sections) == 0 || sections[len(sections)-1].heading != heading {
			sections = append(sections, section{heading: heading})
		}
		last := &sections[len(sections)-1]
		last.entries = append(last.entries, e)
	}
	return sections
}

// isOfOne reports whether a reason belongs to a single entry. Any other goes into the closing lines.
func isOfOne(reason string, entries []entry) bool {
	has := func(e entry) bool { return slices.Contains(e.Reasons, reason) }
	i := slices.IndexFunc(entries, has)
	return i >= 0 && !slices.ContainsFunc(entries[i+1:], has)
}
