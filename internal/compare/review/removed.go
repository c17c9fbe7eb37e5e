package review

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file keeps a removed line that was moved from reading as a plain deletion.

// showsRemoval reports whether the reader sees a row as a removed line with some code on it.
func (p *part) showsRemoval(i int) bool {
	isSeen := p.shown[i] || p.shown[i-1] && p.shown[i+1]
	return isSeen && p.mark(i) == textdiff.Removed && p.rows[i].Says()
}

// showMoves shows the other end of each line that only moves within its passage, and the line that governs it there.
func (h *hunk) showMoves() {
	for _, p := range h.parts {
		places := map[string][]int{}
		for _, i := range p.saying(p.edited(span(0, len(p.rows)))) {
			text := textdiff.Squash(p.rows[i].Text)
			places[text] = append(places[text], i)
		}
		for _, i := range p.indexes() {
			others := sets.Where(places[textdiff.Squash(p.rows[i].Text)], func(j int) bool { return p.rows[j].Mark != p.rows[i].Mark })
			if p.isEdited(i) && len(others) == 1 && !p.shown[others[0]] { // Of several, any may be the one.
				h.take(p, others[0])
				h.showEditedOpenings(p, others[0])
			}
		}
	}
}

// showMovedCheck shows the line that is most like a lost check among those that a helper or a method gains, if the test names that.
func (h *hunk) showMovedCheck(b *pair.Item) {
	heir := b.Unit.Root().Heir()
	if heir == nil {
		return
	}
	var best *part
	row, bestScore := 0, minAlike
	for _, d := range h.namedBy(heir.Decl) {
		p := h.partFor(h.versionsOf(d, false))
		for _, i := range p.saying(p.edited(span(0, min(len(p.rows), maxSearched)))) {
			if score := textdiff.Likeness(LineAt(b.At), p.rows[i].Text); p.rows[i].Mark == textdiff.Added && score > bestScore {
				best, row, bestScore = p, i, score
			}
		}
	}
	if best != nil && len(best.shown) == 0 {
		start, end := textdiff.Block(best.rows, row)
		h.showBody(best, span(max(start, row-maxPieceLines/2), min(end, row+maxPieceLines/2+1)), nil)
	}
}

// namedBy returns the new or edited test code that a declaration names, itself or through other such code.
// A type's name stands for its methods, since the code under test may call those through an interface.
func (w *Writer) namedBy(d *analyzer.Decl) []*analyzer.Decl {
	queue := []*analyzer.Decl{d}
	for i := 0; i < min(len(queue), maxPieceLines); i++ {
		queue = append(queue, sets.Where(w.editedSupports(), func(other *analyzer.Decl) bool {
			isHelper := other.Func() != nil && !check.IsRoot(other) && !slices.Equal(other.Names, d.Names)
			isOfItsType := other.Recv != "" && other.Recv != d.Recv && load.Mentions(queue[i].Bytes(), other.Recv)
			return isHelper && !slices.Contains(queue, other) && (isOfItsType || load.Mentions(queue[i].Bytes(), other.Names...))
		})...)
	}
	return queue[1:min(len(queue), maxFollowed)]
}

// whereElse names another declaration that gains all the removed lines which a part shows, or most of them.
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
		if mayHaveThem := isOther && (len(removed) > 1 && d.File.Path == p.old.File.Path || h.uses(p.current, d)); !mayHaveThem {
			continue
		}
		where := strings.TrimSuffix(headingOf(d), ":")
		switch has := countLines(d.Source, removed); {
		case has == len(removed) && countLines(h.Base.VersionOf(d), removed) < has:
			return []string{"lines like the removed ones above are new " + where}
		case has > maxPieceLines && d.Test == nil && 3*(has-countLines(h.Base.VersionOf(d), removed)) >= 2*len(removed):
			return []string{"lines like most of the removed ones above are new " + where}
		}
	}
	return nil
}

// countLines counts the squashed lines that a piece of source has, in their order.
func countLines(s analyzer.Source, lines []string) (n int) {
	var own []string
	for line := range strings.Lines(wholeLines(s)) {
		own = append(own, textdiff.Squash(line))
	}
	for _, line := range lines {
		if i := slices.Index(own, line); i >= 0 {
			n, own = n+1, own[i+1:]
		}
	}
	return n
}
