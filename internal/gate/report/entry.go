package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/sets"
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

// oneForEachEdit joins the stops on one line that show one edit. The first has the highest tier, and tells of the others.
func (r Report) oneForEachEdit() (findings []finding.Finding) {
	byPlace := map[finding.Place][]int{}
	joined := map[int][]finding.Finding{}
	for _, f := range r.Findings {
		at := finding.Place{Path: f.Path, Line: f.Line}
		isRepeated := func(i int) bool { return repeats(f, findings[i]) && r.isNew(f) == r.isNew(findings[i]) }
		if n := slices.IndexFunc(byPlace[at][:min(len(byPlace[at]), maxLines)], isRepeated); n >= 0 {
			joined[byPlace[at][n]] = append(joined[byPlace[at][n]], f)
			continue
		}
		byPlace[at], findings = append(byPlace[at], len(findings)), append(findings, f)
	}
	for i, others := range joined {
		if len(others) == 1 && others[0].Rule != findings[i].Rule {
			findings[i].Message += "; also " + string(others[0].Rule)
		} else {
			findings[i].Message += "; these lines give " + Plural(len(others), "more finding")
		}
	}
	return findings
}

// repeats reports whether a stop on the same line as first shows the same edit, and nothing more.
func repeats(f, first finding.Finding) bool {
	overlaps := func(a, b string) bool {
		areGiven := a != "" && b != ""
		return areGiven && (strings.Contains(a, b) || strings.Contains(b, a))
	}
	switch {
	case f.Severity != finding.Stop || hasEvidence(f) || f.Cause+first.Cause != "":
		return false
	case f.Diff != "" && first.Diff != "":
		return len(sets.Without(editedLines(f.Diff), editedLines(first.Diff))) == 0
	}
	sharesBefore := f.Before == "" || overlaps(f.Before, first.Before)
	return f.Rule != first.Rule && sharesBefore && overlaps(f.After, first.After)
}

func editedLines(diff string) (lines []string) {
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, string(textdiff.Removed)) || strings.HasPrefix(line, string(textdiff.Added)) {
			lines = append(lines, textdiff.Squash(line))
		}
	}
	return lines
}

// heading introduces the entries of e's kind.
func (e entry) heading() string {
	meaning := map[finding.Tier]string{
		finding.Lost:    "a check is gone, or may be weaker",
		finding.Changed: "an expected value or test data is edited",
		finding.Routine: "the rest of the change seems to explain it",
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

// sectionsOf lays the entries out for a reader who goes from top to bottom, and so needs nothing twice.
func sectionsOf(entries []entry) (sections []section) {
	shown := map[finding.Hunk]bool{}
	var above entry // the last whose lines are shown
	for _, e := range entries {
		if e.isShownBy(above) {
			e.Diff = e.ownLines() + "the lines around this are shown above, under " + position(above.Finding)
		} else {
			above = e
		}
		if len(e.Production) > 0 && shown[e.Production[0]] {
			e.Production = []finding.Hunk{{Place: e.Production[0].Place}}
		}
		for _, hunk := range e.Production {
			shown[hunk] = true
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

// minRepeated is how many lines an entry must have before it is quicker to look above than to read them again.
const minRepeated = 8

// isShownBy reports whether an earlier stop in the same test has all the code that e would show.
func (e entry) isShownBy(above entry) bool {
	code := func(diff string) (lines []string) {
		for line := range strings.Lines(diff) {
			if !strings.HasPrefix(line, textdiff.Gap) && slices.ContainsFunc(textdiff.Fields(line), textdiff.IsWord) {
				lines = append(lines, textdiff.Squash(line))
			}
		}
		return lines
	}
	isBeside := e.Severity == finding.Stop && e.Path == above.Path && e.Test == above.Test && above.Diff != ""
	return isBeside && len(code(e.Diff)) >= minRepeated && len(sets.Without(code(e.Diff), code(above.Diff))) == 0
}

// ownLines returns the first lines of an entry's diff that hold the text which it is about.
func (e entry) ownLines() (own string) {
	texts := map[textdiff.Mark]string{textdiff.Removed: textdiff.Squash(e.Before), textdiff.Added: textdiff.Squash(e.After)}
	count := map[textdiff.Mark]int{}
	for _, line := range textdiff.Split(e.Diff) {
		mark := textdiff.Mark(line[:min(len(line), len(textdiff.Added))])
		text, whole := textdiff.Squash(line[len(mark):]), texts[mark]
		isOwn := whole != "" && slices.ContainsFunc(textdiff.Fields(text), textdiff.IsWord) && (strings.Contains(text, whole) || strings.Contains(whole, text))
		if isOwn && count[mark] < minRepeated/4 {
			own += string(mark) + strings.TrimSpace(line[len(mark):]) + "\n"
			count[mark]++
		}
	}
	return own
}

// isOfOne reports whether a reason belongs to a single entry. Any other goes into the closing lines.
func isOfOne(reason string, entries []entry) bool {
	has := func(e entry) bool { return slices.Contains(e.Reasons, reason) }
	i := slices.IndexFunc(entries, has)
	return i >= 0 && !slices.ContainsFunc(entries[i+1:], has)
}
