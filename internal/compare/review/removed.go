package review

import (
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file keeps a removed line that was moved from reading as a plain deletion.

// showsRemoval reports whether the reader sees a row as a removed line with some code on it.
func (p *part) showsRemoval(i int) bool {
	isSeen := p.shown[i] || p.shown[i-1] && p.shown[i+1]
	leavesItsCase := p.among != nil && p.rows[i].Mark == textdiff.Removed // though the diff may keep it, for another
	return isSeen && (p.mark(i) == textdiff.Removed || leavesItsCase) && p.rows[i].Says()
}

// showMoves shows where a passage puts back a line that is shown as removed, and the line that now governs it.
func (h *hunk) showMoves() {
	for _, p := range h.parts {
		added := map[string][]int{}
		for _, i := range p.edited(span(0, len(p.rows))) {
			if text := textdiff.Squash(p.rows[i].Text); p.rows[i].Mark == textdiff.Added {
				added[text] = append(added[text], i)
			}
		}
		for _, i := range sets.Where(p.indexes(), p.showsRemoval) {
			if places := added[textdiff.Squash(p.rows[i].Text)]; len(places) == 1 && !p.shown[places[0]] { // Of several, any may be the one.
				h.take(p, places[0])
				h.showEditedOpenings(p, places[0])
			}
		}
	}
}

// whereElse names another declaration that gains all the removed lines which a part shows.
func (h *hunk) whereElse(p *part) []string {
	var removed []string
	for _, i := range p.indexes() {
		if p.showsRemoval(i) {
			removed = append(removed, textdiff.Squash(p.rows[i].Text))
		}
	}
	if len(removed) == 0 {
		return nil
	}
	for _, d := range h.Head.Decls {
		isOther := d != p.current.Decl() && d.Func() != nil
		// One line is in two functions by chance, unless the one calls the other.
		mayHaveThem := isOther && (len(removed) > 1 && d.File.Path == p.old.File.Path || h.uses(p.current, d))
		if mayHaveThem && hasLines(d.Source, removed) && !hasLines(h.Base.VersionOf(d), removed) {
			return []string{"lines like the removed ones above are new " + strings.TrimSuffix(headingOf(d), ":")}
		}
	}
	return nil
}

// hasLines reports whether a piece of source has all the squashed lines, in their order.
func hasLines(s analyzer.Source, lines []string) bool {
	for line := range strings.Lines(wholeLines(s)) {
		if len(lines) > 0 && textdiff.Squash(line) == lines[0] {
			lines = lines[1:]
		}
	}
	return len(lines) == 0
}
