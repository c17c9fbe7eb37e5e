package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file writes a hunk out.

// String returns the hunk as a diff. It names each passage that is outside the test.
func (h *hunk) String() string {
	var lines []string
	var last *analyzer.Decl
	if h.unit != nil {
		last = cmp.Or(h.unit.Root().Heir(), h.unit).Decl
	}
	isEdited := func(p *part) bool { return len(p.edited(p.indexes())) > 0 && !p.isProduct }
	isContext := func(p *part) bool { return len(p.shown) > 0 && !isEdited(p) && !h.fillsGaps(p) }
	for _, p := range slices.Concat(sets.Where(h.parts, isEdited), sets.Where(h.parts, isContext)) {
		at := cmp.Or(p.current, p.old)
		switch d := at.NearestDecl(); {
		case last != nil && (d.Key() != last.Key() || len(lines) > 0 && d.File.Path != last.File.Path),
			len(lines) == 0 && h.path != "" && d.File.Path != h.path:
			lines = append(lines, headingOf(d))
		case len(lines) > 0 && !strings.HasPrefix(lines[len(lines)-1], textdiff.Gap):
			lines = append(lines, textdiff.Gap)
		}
		last = at.NearestDecl()
		lines = slices.Concat(lines, p.excerpt(), h.rest(p), h.whereElse(p))
	}
	return strings.Join(lines, "\n")
}

// fillsGaps reports whether all that a part shows is written out with another, between two of that one's lines.
func (h *hunk) fillsGaps(p *part) bool {
	filled := map[fileLine]bool{}
	for _, other := range h.parts {
		for _, i := range other.indexes() {
			if other != p && !other.shown[i+1] && other.shown[i+2] {
				filled[other.place(i+1)] = true
			}
		}
	}
	return !slices.ContainsFunc(p.indexes(), func(i int) bool { return !filled[p.place(i)] })
}

// excerpt returns the rows of a part that are shown, with their marks.
func (p *part) excerpt() []string {
	rows := slices.Clone(p.rows)
	for i := range rows {
		rows[i].Mark = p.mark(i)
	}
	if p.isReused() { // With some lines marked, it would seem to stay and only lose those.
		for i := range rows {
			rows[i].Mark = textdiff.Kept
		}
		return append([]string{"as it was, without marks, since the diff reuses some of its lines:"}, textdiff.Excerpt(rows, p.indexes())...)
	}
	return textdiff.Excerpt(rows, p.indexes())
}

// side returns the lines with one mark that are shown.
func (h *hunk) side(mark textdiff.Mark) string {
	var lines []string
	for _, p := range h.parts {
		for _, i := range p.indexes() {
			if p.mark(i) == mark && !p.isProduct {
				lines = append(lines, strings.TrimSpace(p.rows[i].Text))
			}
		}
	}
	return strings.Join(lines, "\n")
}

// headingOf introduces lines of a declaration. A block of constants, or of specs, has no name of its own.
func headingOf(d *analyzer.Decl) string {
	if len(d.Names) != 1 || d.Key() == "_" {
		return fmt.Sprintf("in %s:", d.File.Path)
	}
	return fmt.Sprintf("in %s (%s):", d.Key(), d.File.Path)
}

// rest says how many of the edited lines that may matter a part leaves out.
func (h *hunk) rest(p *part) []string {
	if p.isProduct {
		return nil
	}
	count, shown := map[textdiff.Mark]int{}, p.indexes()
	for _, i := range p.saying(h.mayMatter(p)) {
		if !h.taken[p.place(i)] && !textdiff.FillsGap(shown, i) {
			count[p.rows[i].Mark]++
		}
	}
	return textdiff.NotShown(count)
}
