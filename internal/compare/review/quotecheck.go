package review

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file shows a check, and the values that it rests on.

// showCheck shows a check, and the test's call to the helper that holds it.
func (h *hunk) showCheck(i *pair.Item) {
	h.show(i.Via, maxPieceLines/2)
	h.show(i.At, maxPieceLines)
	if p, indexes := h.rowsOf(pair.InTest(i)); len(indexes) > 0 {
		h.showEditedOpenings(p, indexes[0])
	}
	// Only the failure below it tells that a condition is a check.
	if p, indexes := h.rowsOf(i.At); len(indexes) > 0 && !isCall(i.At) {
		last := indexes[len(indexes)-1]
		isOfItsSide := func(r textdiff.Row) bool {
			return r.Mark == textdiff.Kept || r.Mark == p.rows[last].Mark || !p.isEdited(last)
		}
		if next := slices.IndexFunc(p.rows[last+1:], isOfItsSide); next >= 0 && strings.HasSuffix(p.rows[last].Text, "{") {
			h.take(p, last+1+next)
		}
	}
}

func isCall(s analyzer.Source) bool {
	_, ok := s.Node.(*ast.CallExpr)
	return ok
}

// showOrigin shows where a check's subject and expected value come from.
func (h *hunk) showOrigin(i *pair.Item) {
	for _, t := range []*term.Term{prove.CallOf(i.Subject), i.Subject, i.Want} {
		if t != nil && t.At.Node != nil && (i.Unit.Decl.Encloses(t.At) || t.At.Decl() == i.At.Decl()) {
			if p, indexes := h.rowsOf(t.At); len(indexes) > 0 && !h.takeAll(p, indexes, maxPieceLines/2) && t != i.Want { // A literal's first line says nothing.
				h.take(p, indexes[0])
			}
		}
	}
}

// showNewVariables shows where the variables that a check newly names get their values, if that is in a few places.
func (h *hunk) showNewVariables(was, is *pair.Item) {
	if is.At.Decl() == nil || !h.isEdited(is.At) {
		return
	}
	all := assignmentsFor(is.At, func(name string) bool { return name != "_" && !load.Mentions(was.At.Bytes(), name) })
	if len(all) > maxPieceLines/2 {
		return
	}
	h.room = max(h.room, maxPieceLines)
	for n, s := range all {
		if p, indexes := h.rowsOf(s); len(indexes) > 0 {
			if h.take(p, indexes[0]); n > 0 { // What decides between the values matters too.
				h.showOpenings(p, indexes[0], 1)
			}
		}
	}
}

// maxNewChecks is how many are shown beside a lost one.
const maxNewChecks = 2

// newChecksLike returns the checks that a case gains and that answer for no other, those most like b first.
func newChecksLike(b *pair.Item) []*pair.Item {
	if b.Unit.Twin == nil {
		return nil
	}
	scores := map[*pair.Item]float64{}
	var gained []*pair.Item
	for _, h := range pair.Unmatched(pair.PoolOf(b.Unit)) {
		isShown := func(other *pair.Item) bool { return other.At == h.At }
		if len(gained) < pair.MaxCandidates && h.IsProtected() && !slices.ContainsFunc(gained, isShown) {
			scores[h] = textdiff.Likeness(b.At.Text()+" "+SubjectOf(b), h.At.Text()+" "+SubjectOf(h))
			if h.IsNoError() == b.IsNoError() {
				gained = append(gained, h)
			}
		}
	}
	slices.SortStableFunc(gained, func(x, y *pair.Item) int { return cmp.Compare(scores[y], scores[x]) })
	return gained[:min(len(gained), maxNewChecks)]
}

// maxCauses bounds how many of the values behind a check are looked at.
const maxCauses = 60

// showCauses shows the edited lines on which one side makes a value that the other lacks, the nearest to the check first.
func (h *hunk) showCauses(l Loss) {
	old, current := termsOf(l.was), termsOf(l.is)
	if l.Condition != nil {
		old, current = nil, termsOfConditions(l.Condition)
	} else if l.was != nil && l.Rule == finding.TestDisabled {
		old = termsOfConditions(l.was.Conditions...)
	}
	var sources []analyzer.Source
	for _, d := range l.differences {
		for _, t := range []*term.Term{d.Old, d.New} {
			if t != nil {
				h.showEdits(t.At, maxPieceLines)
			}
		}
	}
	for n := range max(len(old), len(current)) {
		for _, sides := range [][2][]*term.Term{{old, current}, {current, old}} {
			if n < len(sides[0]) && !slices.ContainsFunc(sides[1], func(t *term.Term) bool { return t.Hash == sides[0][n].Hash }) {
				sources = append(sources, sides[0][n].At)
			}
		}
	}
	room := h.room
	for _, s := range sources {
		p, indexes := h.rowsOf(s)
		edited, _ := h.firstEdit()
		isBeside := len(p.shown) > 0 && room-h.room < maxPieceLines/2 // Once there is an edit to show, those of other helpers would only distract.
		if len(indexes) > 0 && p.isEdited(indexes[0]) && (edited == nil || isBeside) {
			h.take(p, indexes[0])
		}
	}
}

// termsOf returns the values that a check rests on, the nearest first.
func termsOf(i *pair.Item) []*term.Term {
	if i == nil {
		return nil
	}
	roots := slices.Concat([]*term.Term{i.Subject, i.Want}, i.Options)
	for _, claim := range i.Or {
		roots = append(roots, claim.Subject, claim.Want)
	}
	return breadthFirst(roots)
}

func termsOfConditions(conditions ...*check.Condition) []*term.Term {
	var roots []*term.Term
	for _, condition := range conditions {
		for _, claim := range condition.AnyOf {
			roots = append(roots, claim.Subject, claim.Want)
		}
	}
	return breadthFirst(roots)
}

func breadthFirst(queue []*term.Term) (terms []*term.Term) {
	for ; len(queue) > 0 && len(terms) < maxCauses; queue = queue[1:] {
		if t := queue[0]; t != nil && !slices.Contains(terms, t) {
			terms, queue = append(terms, t), append(queue, t.Args[:min(len(t.Args), maxCauses)]...)
		}
	}
	return terms
}
