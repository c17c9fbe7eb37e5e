package judge

import (
	"fmt"
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/account"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
)

// compareChecks asks of each case and check of the base whether the head still makes it.
func (c *comparison) compareChecks() {
	c.pairCases()
	c.matchChecks()
	for _, b := range c.base.roots {
		c.judgeCase(b)
	}
}

// judgeCase names what became of a base case, of its checks and of the cases within it.
func (c *comparison) judgeCase(u *unit) {
	if u.parent == nil && u.twin != nil {
		c.compareReach(u, u.twin)
	}
	isDeletedHelper := u.Kind == "" && u.twin == nil && u.parent == nil // whose callers are edited, and compared
	switch {
	case u.settled || isDeletedHelper:
		return
	case u.Truncated:
		c.lose(loss{rule: finding.Unreadable, unit: u, at: u.At, content: u.At.Text() + u.twinSource().Text(),
			message: u.Name + " is too large to follow to its end, so it cannot be compared"})
		return
	case c.isLost(u) && !c.outlivesItsChecks(u):
		c.loseCase(u)
		return
	case u.twin != nil:
		if c.isReplaced(u) {
			return
		}
		c.judgeBareCase(u)
	}
	for _, b := range u.items {
		c.judgeCheck(b)
	}
	for _, child := range u.children {
		c.judgeCase(child)
	}
}

// judgeCheck keeps a check only on a proof. The one exception is a no-error check, which may leave with its call.
func (c *comparison) judgeCheck(b *item) {
	isEditedStub := b.match != nil && b.Relation == term.Called && bySubject(b) == bySubject(b.match)
	if !b.isProtected() && !isEditedStub {
		return
	}
	h := b.match
	switch {
	case h != nil && c.proves(b, h):
		c.keep(b, h)
	case c.isRuledOut(b), (h == nil || c.verdict(b, h).Gap == prove.OtherSubject) && c.leftWithItsCall(b):
		c.base.marks.Add(b.At, account.OtherSetUp, "")
		c.base.marks.Add(b.Via, account.OtherSetUp, "")
	case h != nil:
		c.loseStrength(b, h)
	case c.looserVersion(b) != nil:
		c.loseStrength(b, c.looserVersion(b))
	default:
		c.loseCheck(b)
	}
}

// keep records a proof, and looks at what it does not cover: where the check now is, and how many rounds it gets.
func (c *comparison) keep(b, h *item) {
	u, v := b.unit, c.verdict(b, h)
	c.markProof(b, h, v)
	if h.unit.root() != u.root().twin {
		c.compareReach(u, h.unit.root())
	}
	if old, current := c.narrowedLoop(b, h); old != nil {
		c.lose(loss{rule: finding.CaseRemoved, unit: u, at: current.At, old: old.At, before: old.At.Text(), after: current.At.Text(),
			content: fmt.Sprint(old.AnyOf, current.AnyOf), message: u.Name + " loops over less than before"})
	}
	if old, current := narrowedSpan(b, h); old != nil {
		c.lose(loss{rule: finding.CaseRemoved, unit: u, at: current.Args[1].At, old: old.Args[1].At, before: lineAt(old.Args[1].At), after: lineAt(current.Args[1].At),
			content: fmt.Sprint(old.Args, current.Args), message: u.Name + " tries fewer numbers than before"})
	}
	if len(v.Differences) > 0 {
		l := c.altered(b, h, v)
		l.rule, l.note, l.message = finding.ExpectationChanged, true, fmt.Sprintf("%s expects another value from %s, in step with its inputs", u.Name, subjectOf(b))
		if c.editsOnlyWhatItFeedsBack(u) {
			l.note, l.message = false, fmt.Sprintf("%s expects another value from %s, and feeds that to the code too", u.title(), subjectOf(b))
		}
		c.lose(l)
	}
}

// editsOnlyWhatItFeedsBack reports whether a row changed in no column but those that are named like want and serve as inputs too.
func (c *comparison) editsOnlyWhatItFeedsBack(u *unit) bool {
	if !u.hasEditedRow() || len(columnsOf(u)) != len(columnsOf(u.twin)) {
		return false
	}
	had, inputs := columnsOf(u), c.rowInputs(u.twin)
	return !slices.ContainsFunc(columnsOf(u.twin), func(column *term.Term) bool {
		isKept := slices.ContainsFunc(had, func(old *term.Term) bool { return old.Hash == column.Hash })
		isWant := column.Op == term.Field && check.SoundsExpected(column.Name)
		isFedBack := isWant && (slices.ContainsFunc(inputs, sameAs(column)) || slices.ContainsFunc(inputs, sameAs(column.Args[0])))
		return !isKept && !isFedBack
	})
}

// looserVersion returns what a check has become, where that was matched with a lesser check of the same subject, or nil.
func (c *comparison) looserVersion(b *item) *item {
	if b.unit.twin == nil || b.Aspect == check.Whole {
		return nil
	}
	for _, h := range b.unit.twin.items {
		isTaken := h.match != nil && h.match.Aspect != b.Aspect
		if isTaken && h.Subject.Core == b.Subject.Core && h.Aspect == b.Aspect && !c.proves(b, h) {
			return h
		}
	}
	return nil
}

// isRuledOut reports whether the head newly demands that b's branch is never taken. A demand that the base
// made too does not count: b stood beside it, so it is more likely about another moment than b is dead.
func (c *comparison) isRuledOut(b *item) bool {
	twin := b.unit.twin
	if twin == nil || len(b.Or)+len(b.Conditions) == 0 {
		return false
	}
	if twin.demands == nil {
		twin.demands = []*check.Check{}
		for _, h := range twin.items {
			isOld := h.match != nil && squashed(h.match.At) == squashed(h.At) && len(h.Conditions) >= len(h.match.Conditions)
			if !isOld && h.isProtected() && len(twin.demands) < maxCandidates {
				twin.demands = append(twin.demands, h.Check)
			}
		}
	}
	return c.prover.RulesOut(b.Check, twin.demands)
}

// judgeBareCase holds a case that checks nothing, and a helper, to running as often as it did.
func (c *comparison) judgeBareCase(u *unit) {
	h := u.twin
	hasChecks := len(u.children) > 0 || slices.ContainsFunc(u.items, (*item).isProtected)
	if u.Kind != "" && hasChecks || check.Never(u.Conditions) != nil || len(u.runs) > 0 {
		return
	}
	isBranch := func(c *check.Condition) bool { return c.Kind != check.Skip && c.Kind != check.Swallow }
	doesNothing := len(h.Steps)+len(h.items)+len(h.children)+len(h.runs) == 0
	if condition := c.prover.NewCondition(u.Case, h.Case, u.Conditions, slices.DeleteFunc(slices.Clone(h.Conditions), isBranch)); condition != nil {
		c.disable(u, h, condition)
	} else if u.Kind != "" && len(u.Steps) > 0 && doesNothing {
		c.lose(loss{rule: finding.AssertionRemoved, unit: u, at: h.At, before: u.At.Text(), after: h.At.Text(), message: u.Name + " no longer does anything"})
	}
}

// narrowedLoop returns the loop around a check, before and after, if the list that it goes through lost an element.
func (c *comparison) narrowedLoop(b, h *item) (old, current *check.Condition) {
	loops := func(i *item) []*check.Condition {
		return slices.DeleteFunc(slices.Clone(i.Conditions), func(c *check.Condition) bool { return c.Kind != check.Loop || len(c.AnyOf) != 1 })
	}
	was, is := loops(b), loops(h)
	if len(was) != len(is) || b.Via.Node != nil || b.IsNoError() {
		return nil, nil
	}
	isLostRow := func(d prove.Difference) bool {
		return d.New == nil && d.Old.Op != term.Field && d.Old.Rank <= term.Built
	}
	for i := range was {
		over, now := was[i].AnyOf[0].Subject, is[i].AnyOf[0].Subject
		if over.Rank < term.Observed && slices.ContainsFunc(c.prover.Compare(over, now), isLostRow) {
			return was[i], is[i]
		}
	}
	return nil, nil
}

// narrowedSpan returns the range of numbers that a subject is tried with, before and after, if it shrank.
func narrowedSpan(b, h *item) (old, current *term.Term) {
	if b.IsNoError() && len(b.unit.items) > 1 {
		return nil, nil
	}
	if old, current = spanIn(b), spanIn(h); old == nil || current == nil {
		return nil, nil
	}
	less := func(a, b *term.Term) bool { return term.Relate(term.Less, a, b).Is(true) }
	if less(old.Args[0], current.Args[0]) || less(current.Args[1], old.Args[1]) {
		return old, current
	}
	return nil, nil
}

// spanIn returns the loop counter that the code under test is called with, or nil.
func spanIn(i *item) (span *term.Term) {
	if call := prove.CallOf(i.Subject); call != nil && i.Via.Node == nil {
		term.Walk(func(t *term.Term) bool {
			if t.Op == term.Span {
				span = t
			}
			return t.Op == term.Operator || t.Op == term.Call
		}, call.Args[1:]...)
	}
	return span
}
