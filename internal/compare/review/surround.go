package review

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file adds the lines without which those that a hunk shows would be misread.

// showOpenings shows the lines that open up to n of the blocks around a row. For a bare bracket it shows the line below.
func (h *hunk) showOpenings(p *part, row, n int) {
	depth := p.rows[row].Indent()
	for i := row - 1; i > max(row-maxSearched, 0) && n > 0; i-- {
		if r := p.rows[i]; r.Indent() < depth && r.Indent() > 0 {
			if depth, n = r.Indent(), n-1; r.Says() {
				h.take(p, i)
			} else {
				h.take(p, i+1)
			}
		}
	}
}

// showEditedOpenings shows the edited lines that open the blocks and the arms of a switch around a row.
func (h *hunk) showEditedOpenings(p *part, row int) {
	own := p.rows[row]
	depth := own.Indent()
	for i := row - 1; i > max(row-maxSearched, 0); i-- {
		r := p.rows[i]
		if isOfItsSide := r.Mark == own.Mark || r.Mark == textdiff.Kept || r.Mark == textdiff.Added && own.Mark == textdiff.Kept; !isOfItsSide || r.Indent() >= depth {
			continue
		}
		if depth = r.Indent(); p.isEdited(i) && (strings.HasSuffix(r.Text, "{") || strings.HasSuffix(r.Text, ":")) {
			h.take(p, i)
		}
	}
}

// minAlike is the share of their words that two lines have in common if one is the other, edited.
const minAlike = 0.45

// pairLines shows, for each edited line, the line of the other side that is most like it.
func (h *hunk) pairLines() {
	for _, p := range h.parts {
		for _, i := range p.saying(p.edited(p.indexes())) {
			start, end := textdiff.Block(p.rows, i)
			best, bestScore := -1, minAlike
			for _, j := range p.edited(span(max(start, i-maxSearched), min(end, i+maxSearched))) {
				if p.rows[j].Mark == p.rows[i].Mark {
					continue
				}
				if score := textdiff.Likeness(p.rows[i].Text, p.rows[j].Text); score > bestScore || score == bestScore && p.shown[j] {
					best, bestScore = j, score
				}
			}
			h.take(p, best)
		}
	}
}

// block returns the bounds of the edited rows around one. Where the stop is about a named row that stays, they end at any other row.
func (h *hunk) block(p *part, row int) (start, end int) {
	start, end = textdiff.Block(p.rows, row)
	u := h.unit
	if u == nil || u.Row == nil || u.Parent == nil || !isNamedRow(u) || u.Twin == nil || u.Twin.Parent == nil || u.Twin.Row == nil {
		return start, end
	}
	old, current := h.casesByLine(u.Parent), h.casesByLine(u.Twin.Parent)
	isApart := func(i int) bool {
		at := cmp.Or(old[p.place(i)], current[p.place(i)])
		return at.Node != nil && at != u.At && at != u.Twin.At && at != cmp.Or(old[p.place(row)], current[p.place(row)])
	}
	first, last := row, row+1
	for first > start && !isApart(first-1) {
		first--
	}
	for last < end && !isApart(last) {
		last++
	}
	return first, last
}

// completeBlocks shows the rest of each block of edits that has up to n more lines.
func (h *hunk) completeBlocks(n int) {
	for _, p := range h.parts {
		for _, i := range p.edited(p.indexes()) {
			h.takeAll(p, span(h.block(p, i)), n)
		}
	}
}

// widen shows up to n more lines of the blocks that are shown in part: the new lines first, and the nearest.
func (h *hunk) widen(n int) {
	for _, p := range h.parts {
		cost := map[int]int{}
		for _, i := range p.edited(p.indexes()) {
			start, end := h.block(p, i)
			for _, j := range p.saying(p.edited(span(max(start, i-maxSearched), min(end, i+maxSearched)))) {
				distance := max(j-i, 2*(i-j))
				if p.rows[j].Mark == textdiff.Removed {
					if distance *= 4; distance > 2*n {
						continue
					}
				}
				if known, isKnown := cost[j]; !p.shown[j] && (!isKnown || distance < known) {
					cost[j] = distance
				}
			}
		}
		nearest := slices.SortedFunc(maps.Keys(cost), func(a, b int) int { return cmp.Or(cost[a]-cost[b], a-b) })
		h.take(p, nearest[:min(len(nearest), n)]...)
		n -= min(len(nearest), n)
	}
}

// showSurroundings shows the lines above an edit that stands alone, if the hunk is short.
func (h *hunk) showSurroundings() {
	p, i := h.firstEdit()
	if p != nil && h.room > maxHunkLines/2 && !p.shown[i-1] && !p.shown[i+1] {
		h.showOpenings(p, i, 1)
		h.take(p, i-1, i+1)
	}
}

// closeGaps shows the few lines between two that are shown, or at the end of a block, which read better than a gap.
func (h *hunk) closeGaps() {
	h.room = max(h.room, maxPieceLines)
	h.pairLines() // Without its new version, an edited line reads as a deleted one.
	h.room += maxPieceLines / 2
	for _, p := range h.parts {
		for _, i := range p.edited(p.indexes()) {
			h.showEditedOpenings(p, i)
		}
	}
	h.showBodies()
	h.completeBlocks(maxPieceLines / 2)
	for _, p := range h.parts {
		shown := p.indexes()
		for n := 1; n < len(shown); n++ {
			h.takeAll(p, span(shown[n-1]+1, shown[n]), maxPieceLines/2)
		}
	}
}

// mayMatter returns the edited rows of a part that a reader may need: those of the blocks that it shows in part.
// Where guard is in doubt, they are all that belong to the case.
func (h *hunk) mayMatter(p *part) (indexes []int) {
	done := 0
	for _, i := range p.edited(p.indexes()) {
		if i >= done {
			start, end := h.block(p, i)
			indexes, done = append(indexes, p.edited(span(start, end))...), end
		}
	}
	if h.isDoubt && len(p.shown) > 0 {
		indexes = append(indexes, h.ownEdits(p, h.unit)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(indexes)))
}

// showRest shows all the edits that may matter if they are few, or else whole blocks: a reader must assume that a line left out decides.
func (h *hunk) showRest() {
	h.room += maxRestLines
	for _, p := range h.parts {
		if h.unit != nil && h.unit.HasEditedRow() && p.old != h.unit.At { // The table's other rows would bury this one.
			continue
		}
		for _, i := range p.edited(p.indexes()) {
			if block := span(h.block(p, i)); !h.takeAll(p, block, maxRestLines) {
				h.takeAll(p, p.saying(p.edited(block)), maxRestLines)
			}
		}
	}
	for _, p := range h.parts {
		isOfItsTest := h.unit != nil && h.unit.HasEditedRow() && p.old.Decl() == h.unit.Decl
		if rest := h.mayMatter(p); h.isDoubt && (isOfItsTest || len(p.edited(p.indexes())) > 0) && !h.takeAll(p, rest, maxBlockLines) {
			if !h.takeAll(p, p.saying(rest), maxRestLines) {
				h.showOtherChecks(p)
			}
		}
	}
}

// showOtherChecks is for a case with too many edits to show. Of those, the checks that it gains tell most about one that it may have lost.
func (h *hunk) showOtherChecks(p *part) {
	if h.unit == nil || h.unit.Twin == nil {
		return
	}
	h.room = maxBlockLines
	for _, i := range h.unit.Twin.SpareItems() {
		if at := pair.InTest(i); i.IsProtected() && !i.IsNoError() && p.current.Encloses(at) {
			if rows := p.rowsOf(at); len(p.edited(rows)) > 0 {
				h.takeAll(p, rows, maxPieceLines/2)
			}
		}
	}
}

// showBodies shows what an edited line now governs, where it opens a short block whose lines stay.
func (h *hunk) showBodies() {
	for _, p := range h.parts {
		for _, i := range p.indexes() {
			opening := p.rows[i]
			if isArm := strings.HasSuffix(opening.Text, ":") && p.isEdited(i); isArm && i+1 < len(p.rows) && p.rows[i+1].Indent() > opening.Indent() {
				h.take(p, i+1)
			}
			if p.mark(i) != textdiff.Added || !strings.HasSuffix(opening.Text, "{") || p.shown[i+1] {
				continue
			}
			isAfter := func(r textdiff.Row) bool { return r.Mark != textdiff.Removed && r.Indent() <= opening.Indent() }
			if n := slices.IndexFunc(p.rows[i+1:], isAfter); n >= 0 && p.isEdited(i+1+n) {
				h.takeAll(p, span(i+1, i+n+2), maxPieceLines)
			}
		}
	}
}
