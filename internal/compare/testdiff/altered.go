package testdiff

import (
	"fmt"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/finding"
)

// compareMatch reports how a check's match in the head falls short of it.
func (c *comparison) compareMatch(b, h *item) {
	u := b.unit
	if condition := c.newCondition(conditionsOn(b), h.Conditions, c.mattersTo(b, h)); condition != nil {
		c.disable(u, h.unit, condition)
	}
	if h.unit.root() != u.root().twin {
		c.compareReach(u, h.unit.root())
	}
	if old, current := c.narrowedLoop(b, h); old != nil {
		c.lose(loss{rule: finding.CaseRemoved, unit: u, at: current.At, old: old.At, before: old.At.Text(), after: current.At.Text(),
			content: fmt.Sprint(old.AnyOf, current.AnyOf), message: u.Name + " loops over less than before"})
	}
	if old, current := narrowedSpan(b, h); old != nil {
		span := func(t *term.Term) string { return fmt.Sprintf("from %s up to %s", t.Args[0], t.Args[1]) }
		c.lose(loss{rule: finding.CaseRemoved, unit: u, at: h.At, old: old.Args[1].At, before: span(old), after: span(current),
			message: u.Name + " tries fewer numbers than before"})
	}
	v := c.judge(b, h)
	if v.rule == "" {
		c.noteArguments(b, h)
		return
	}
	l := loss{rule: v.rule, note: v.note, unit: u, at: h.At, old: b.At, before: b.At.Text(), after: h.At.Text(), content: fmt.Sprint(b.Claims(), h.Claims())}
	switch {
	case v.note:
		l.message = fmt.Sprintf("%s expects another value from %s, in step with its inputs", u.Name, subjectOf(b))
	case v.rule == finding.ExpectationChanged:
		l.message = fmt.Sprintf("%s expects another value from %s", u.Name, subjectOf(b))
	default:
		l.message = fmt.Sprintf("%s accepts more from %s", u.Name, subjectOf(b))
	}
	// Show the text that changed, which may be far from the assertion.
	old, current := editedSource(v.edits, b, h)
	switch {
	case v.cause != nil && v.cause.At.Node != nil && !h.At.Encloses(v.cause.At):
		l.at, l.after = v.cause.At, v.cause.At.Text()+"\n"+l.after
	case old.Node != nil && current.Node != nil && (!b.At.Encloses(old) || !h.At.Encloses(current)) && (l.before == l.after || len(v.edits) == 1 && sameKind(b, h)):
		l.at, l.old, l.before, l.after = current, old, old.Text(), current.Text()
	case u.Row != nil && u.twin != nil && u.twin.Row != nil && squashed(u.At) != squashed(u.twin.At) && rowValues(u.Case) != rowValues(u.twin.Case):
		l.at, l.old, l.before, l.after = u.twin.At, u.At, u.At.Text(), u.twin.At.Text()
	case l.before == l.after && b.Via.Node != nil && h.Via.Node != nil && squashed(b.Via) != squashed(h.Via):
		l.at, l.old, l.before, l.after = h.Via, b.Via, b.Via.Text(), h.Via.Text()
	case l.before == l.after:
		c.showEdit(&l)
	}
	c.lose(l)
}

func sameKind(b, h *item) bool {
	return b.Relation == h.Relation && b.Aspect == h.Aspect && b.Not == h.Not
}

// editedSource returns the smallest pieces of source that hold all the edits to an expected value.
func editedSource(edits []edit, b, h *item) (old, current analyzer.Source) {
	candidates := [][2]*term.Term{{b.Want, h.Want}}
	if len(edits) == 1 && edits[0].old != nil && edits[0].new != nil {
		candidates = [][2]*term.Term{{edits[0].old, edits[0].new}, {b.Want, h.Want}}
		if b.Want.Op != h.Want.Op { // a part of one would be held against the whole of the other
			slices.Reverse(candidates)
		}
	}
	if len(edits) == 0 && len(b.Options) == 1 && len(h.Options) == 1 {
		candidates = [][2]*term.Term{{b.Options[0], h.Options[0]}}
	}
	for _, pair := range candidates {
		old, current := pair[0].Origin(), pair[1].Origin()
		// A value that was folded stands where its parts do.
		for old.Op == term.Literal && current.Op == term.Literal && len(old.Args) == len(current.Args) && old.At.Text() == current.At.Text() {
			i := 0
			for i < len(old.Args) && old.Args[i].Hash == current.Args[i].Hash {
				i++
			}
			if i == len(old.Args) {
				break
			}
			old, current = old.Args[i], current.Args[i]
		}
		if old.At.Node != nil && current.At.Node != nil && old.At.Text() != current.At.Text() && !old.IsZero() && !current.IsZero() {
			return old.At, current.At
		}
	}
	return analyzer.Source{}, analyzer.Source{}
}

func (c *comparison) disable(u, h *unit, condition *check.Condition) {
	l := loss{rule: finding.TestDisabled, unit: u, at: condition.At, after: condition.Text(), content: fmt.Sprint(condition.AnyOf)}
	switch {
	case condition.Kind == check.Swallow:
		l.message = u.Name + " now has its failures hidden"
	case len(condition.AnyOf) == 0:
		l.message = u.Name + " no longer runs"
	case condition.Kind == check.Skip:
		l.message = u.Name + " can now be skipped"
	default:
		l.message = u.Name + " now reaches a check only under a condition"
	}
	if c.isInBase(condition.At) {
		c.showEdit(&l)
	}
	if u.Row != nil && h.Row != nil && rowValues(u.Case) != rowValues(h.Case) && len(condition.AnyOf) == 0 {
		l.at, l.before, l.after = h.At, u.At.Text(), h.At.Text()
	}
	c.lose(l)
}

// compareCase holds a case that checks nothing, and a helper, to running as often as it did.
func (c *comparison) compareCase(u *unit) {
	h := u.twin
	for part := range u.all() {
		if u.Kind != "" && (part != u || slices.ContainsFunc(part.items, (*item).isProtected)) {
			return
		}
	}
	if check.Never(u.Conditions) != nil {
		return
	}
	if condition := c.newCondition(u.Conditions, h.Conditions, skipsOrSwallows); condition != nil && len(u.runs) == 0 {
		c.disable(u, h, condition)
	} else if u.Kind != "" && len(u.Steps) > 0 && len(h.Steps)+len(h.items)+len(h.children)+len(h.runs) == 0 && len(u.runs) == 0 {
		c.lose(loss{rule: finding.AssertionRemoved, unit: u, at: h.At, before: u.At.Text(), after: h.At.Text(), message: u.Name + " no longer does anything"})
	}
}
