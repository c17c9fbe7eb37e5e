package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
)

// loseStrength reports how a check's match in the head falls short of it.
func (c *comparison) loseStrength(b, h *item) {
	u, v := b.unit, c.verdict(b, h)
	if v.Gap == prove.Conditional {
		l := c.disabled(u, h.unit, v.Condition)
		l.was, l.is = b, h
		c.lose(l)
		return
	}
	l := c.altered(b, h, v)
	l.tier = c.tierOf(b, h, v)
	var verb string
	switch isPlain := isPlainEdit(b, h); {
	case v.Gap == prove.Changed && subjectOf(b) != subjectOf(h):
		l.rule, verb = finding.ExpectationChanged, "may expect something else in its check of"
	case v.Gap == prove.Changed && isPlain && surelyDiffer(b, h, v):
		l.rule, verb = finding.ExpectationChanged, "expects another value from"
	case v.Gap == prove.Changed:
		l.rule, verb = finding.ExpectationChanged, "may expect another value from"
	case v.Gap == prove.OtherSubject:
		l.rule, verb = finding.ExpectationChanged, "may check something else in place of"
	case isPlain && v.Cause == nil && b.Subject.Core == h.Subject.Core && b.Implies(h.Claim):
		l.rule, verb = finding.AssertionWeakened, "accepts more from"
	default:
		l.rule, verb = finding.AssertionWeakened, "may accept more from"
	}
	l.message = fmt.Sprintf("%s %s %s", u.title(), verb, subjectOf(b))
	l.message = strings.NewReplacer("value from the error from", "error from", "more from the error from", "more in the error from").Replace(l.message)
	c.lose(l)
}

// isPlainEdit reports whether two checks are single claims, and the head's needs no more conditions.
// A missing proof shows no loss, so a message states one as a fact only of such a pair.
func isPlainEdit(b, h *item) bool {
	return len(b.Or)+len(h.Or) == 0 && len(h.Conditions) <= len(b.Conditions)
}

// surelyDiffer reports whether two expected values differ in a constant or in an entry, and are asked for in the same
// way after the same step. Two names or calls may give the same, and two moments need not.
func surelyDiffer(b, h *item, v prove.Verdict) bool {
	if !sameKind(b, h) || b.prior != h.prior || b.Want.Hash == h.Want.Hash {
		return false
	}
	isConstant := func(t *term.Term) bool {
		return t == nil || t.Origin().Rank == term.Constant && (t.Origin().Op != term.Literal || len(t.Origin().Args) == 0) // not one that the model worked out
	}
	return isConstant(b.Want) && isConstant(h.Want) || slices.ContainsFunc(v.Differences, func(d prove.Difference) bool { return isConstant(d.Old) && isConstant(d.New) })
}

// altered returns a loss that shows the text which changed. That may be far from the assertion.
func (c *comparison) altered(b, h *item, v prove.Verdict) loss {
	u := b.unit
	l := loss{unit: u, at: h.At, old: b.At, before: b.At.Text(), after: h.At.Text(), content: fmt.Sprint(b.Claims(), h.Claims())}
	l.was, l.is, l.differences = b, h, v.Differences
	l.covers = []analyzer.Source{b.At, h.At, b.Want.At, h.Want.At}
	for _, d := range v.Differences {
		for _, t := range []*term.Term{d.Old, d.New} {
			if t != nil {
				l.covers = append(l.covers, t.At)
			}
		}
	}
	old, current := editedSource(v.Differences, b, h)
	isElsewhere := old.Node != nil && current.Node != nil && (!b.At.Encloses(old) || !h.At.Encloses(current))
	switch {
	case v.Cause != nil && v.Cause.At.Node != nil && !h.At.Encloses(v.Cause.At):
		l.at, l.after = v.Cause.At, v.Cause.At.Text()+"\n"+l.after
	case isElsewhere && (l.before == l.after || len(v.Differences) == 1 && sameKind(b, h)):
		l.at, l.old, l.before, l.after = current, old, old.Text(), current.Text()
	case u.hasEditedRow():
		l.at, l.old, l.before, l.after = u.twin.At, u.At, u.At.Text(), u.twin.At.Text()
	case l.before == l.after && b.Via.Node != nil && h.Via.Node != nil && squashed(b.Via) != squashed(h.Via):
		l.at, l.old, l.before, l.after = h.Via, b.Via, b.Via.Text(), h.Via.Text()
	case l.before == l.after:
		c.showEdit(&l)
	}
	return l
}

func (u *unit) hasEditedRow() bool {
	hasRows := u.Row != nil && u.twin != nil && u.twin.Row != nil
	return hasRows && squashed(u.At) != squashed(u.twin.At) && u.RowHash() != u.twin.RowHash()
}

// editedSource returns the smallest pieces of source that hold all the edits to an expected value.
func editedSource(edits []prove.Difference, b, h *item) (old, current analyzer.Source) {
	candidates := [][2]*term.Term{{b.Want, h.Want}}
	if len(edits) == 1 && edits[0].Old != nil && edits[0].New != nil {
		candidates = [][2]*term.Term{{edits[0].Old, edits[0].New}, {b.Want, h.Want}}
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
	c.lose(c.disabled(u, h, condition))
}

// maySkip reports whether a case has a skip on the way to its end, or to a check.
func (u *unit) maySkip() bool {
	isSkip := func(c *check.Condition) bool { return c.Kind == check.Skip }
	return slices.ContainsFunc(u.Conditions, isSkip) || slices.ContainsFunc(u.items, func(i *item) bool { return slices.ContainsFunc(i.Conditions, isSkip) })
}

func (c *comparison) disabled(u, h *unit, condition *check.Condition) loss {
	l := loss{rule: finding.TestDisabled, unit: u, condition: condition, at: condition.At, after: condition.Text(), content: fmt.Sprint(condition.AnyOf)}
	switch {
	case condition.Kind == check.Swallow:
		l.message = u.title() + " now has its failures hidden"
	case h.Kind == analyzer.Example && h.Decl.Test == nil:
		l.message = u.title() + " no longer runs, as it has no Output comment"
	case len(condition.AnyOf) == 0 && c.isInBase(condition.At) && !u.hasEditedRow():
		l.message = u.title() + " may no longer run"
	case len(condition.AnyOf) == 0:
		l.message = u.title() + " no longer runs"
	case condition.Kind == check.Skip && (u.maySkip() || c.isInBase(condition.At)):
		l.message = u.title() + " may now be skipped more often"
	case condition.Kind == check.Skip:
		l.message = u.title() + " can now be skipped"
	default:
		l.message = u.title() + " may now reach a check less often"
	}
	if c.isInBase(condition.At) {
		c.showEdit(&l)
	}
	if u.Row != nil && h.Row != nil && u.RowHash() != h.RowHash() && len(condition.AnyOf) == 0 {
		l.at, l.before, l.after = h.At, u.At.Text(), h.At.Text()
	}
	return l
}
