package judge

import (
	"fmt"
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/account"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/compare/review"
	"github.com/testguard/testguard/internal/finding"
)

// compareChecks asks of each case and check of the base whether the head still makes it.
func (c *comparison) compareChecks() {
	for _, b := range c.Base.Roots {
		c.judgeCase(b)
	}
}

// judgeCase names what became of a base case, of its checks and of the cases within it.
func (c *comparison) judgeCase(u *pair.Unit) {
	if u.Parent == nil && u.Twin != nil {
		c.compareReach(u, u.Twin)
	}
	isDeletedHelper := u.Kind == "" && u.Twin == nil && u.Parent == nil // whose callers are edited, and compared
	switch {
	case u.Settled || isDeletedHelper:
		return
	case u.Truncated:
		c.review.Lose(review.Loss{Rule: finding.Unreadable, Unit: u, At: u.At, Content: u.At.Text() + u.TwinSource().Text(),
			Message: u.Name + " is too large to follow to its end, so it cannot be compared"})
		return
	case c.isLost(u) && !c.outlivesItsChecks(u):
		c.review.LoseCase(u)
		return
	case u.Twin != nil:
		if c.isReplaced(u) {
			return
		}
		c.judgeBareCase(u)
	}
	for _, b := range u.Items {
		c.judgeCheck(b)
	}
	for _, child := range u.Children {
		c.judgeCase(child)
	}
}

// judgeCheck keeps a check only on a proof. The one exception is a no-error check, which may leave with its call.
func (c *comparison) judgeCheck(b *pair.Item) {
	isEditedStub := b.Match != nil && b.Relation == term.Called && pair.BySubject(b) == pair.BySubject(b.Match)
	if !b.IsProtected() && !isEditedStub {
		c.judgeRefusal(b)
		return
	}
	h := b.Match
	switch {
	case h != nil && c.Proves(b, h):
		c.keep(b, h)
	case c.isRuledOut(b), c.isLeftToCompiler(b), (h == nil || c.Verdict(b, h).Gap == prove.OtherSubject) && c.leftWithItsCall(b):
		c.Base.Marks.Add(b.At, account.OtherSetUp, "")
		c.Base.Marks.Add(b.Via, account.OtherSetUp, "")
	case h != nil:
		c.review.LoseStrength(b, h)
	case c.looserVersion(b) != nil:
		c.review.LoseStrength(b, c.looserVersion(b))
	default:
		c.review.LoseCheck(b)
	}
}

// keep records a proof, and looks at what it does not cover: where the check now is, and how many rounds it gets.
func (c *comparison) keep(b, h *pair.Item) {
	u, v := b.Unit, c.Verdict(b, h)
	c.markProof(b, h, v)
	if h.Unit.Root() != u.Root().Twin {
		c.compareReach(u, h.Unit.Root())
	}
	if old, current := c.narrowedLoop(b, h); old != nil {
		c.review.Lose(review.Loss{Rule: finding.CaseRemoved, Unit: u, At: current.At, Old: old.At, Before: old.At.Text(), After: current.At.Text(),
			Content: fmt.Sprint(old.AnyOf, current.AnyOf), Message: u.Name + " has a loop over less than before"})
	}
	if old, current := narrowedSpan(b, h); old != nil {
		c.review.Lose(review.Loss{Rule: finding.CaseRemoved, Unit: u, At: current.Args[1].At, Old: old.Args[1].At, Before: review.LineAt(old.Args[1].At), After: review.LineAt(current.Args[1].At),
			Content: fmt.Sprint(old.Args, current.Args), Message: u.Name + " has a loop over fewer numbers than before"})
	}
	if more := extraAllowance(b, h); more != nil {
		c.review.Lose(review.Loss{Rule: finding.AssertionWeakened, Unit: u, At: more.At, After: more.At.Text(), Content: more.At.Text(),
			Message: fmt.Sprintf("%s may allow more calls to %s, though it does nothing new", u.Name, b.Subject.Name)})
	}
	if turnsAtAnotherRound(b, h) {
		c.review.Lose(review.Loss{Rule: finding.ExpectationChanged, Unit: u, At: h.At, Old: b.At, Before: b.At.Text(), After: h.At.Text(), Content: fmt.Sprint(b.Rounds, h.Rounds),
			Message: fmt.Sprintf("%s expects this answer %d times before another, not %d", u.Name, h.Rounds, b.Rounds)})
	}
	if len(v.Differences) > 0 || v.IsReadOffSetUp() && editsOnlyExpectedColumns(u) && !c.onlyFollowsSetUp(u) {
		l := c.review.Altered(b, h, v)
		l.Rule, l.Note, l.Message = finding.ExpectationChanged, true, fmt.Sprintf("%s has a check that expects another value from %s, in step with its inputs", u.Name, review.SubjectOf(b))
		if len(v.Differences) == 0 || c.editsOnlyWhatItFeedsBack(u) {
			l.Note = false
		}
		c.review.Lose(l)
	}
}

// editsOnlyExpectedColumns reports whether a row keeps all its inputs, and differs in a column that is named like want.
func editsOnlyExpectedColumns(u *pair.Unit) bool {
	if !u.HasEditedRow() {
		return false
	}
	inputs := func(row *pair.Unit) (hashes []uint64) {
		for _, column := range pair.ColumnsOf(row) {
			if column.Op != term.Field || !check.SoundsExpected(column.Name) {
				hashes = append(hashes, column.Hash)
			}
		}
		return hashes
	}
	hasInput := len(inputs(u)) > 1 || len(inputs(u)) == 1 && u.Label == ""
	return hasInput && slices.Equal(inputs(u), inputs(u.Twin))
}

// onlyFollowsSetUp reports whether a row differs only in results that it takes from the set-up around it, such as a temporary folder.
func (c *comparison) onlyFollowsSetUp(u *pair.Unit) bool {
	isFromAround := func(t *term.Term, row *pair.Unit) bool {
		return t != nil && t.Op == term.Call && t.Rank == term.Observed && t.At.Node != nil && !row.At.Encloses(t.At)
	}
	return !slices.ContainsFunc(c.Prover.Compare(u.Row, u.Twin.Row), func(d prove.Difference) bool {
		return !isFromAround(d.Old, u) || !isFromAround(d.New, u.Twin)
	})
}

// editsOnlyWhatItFeedsBack reports whether a row changed in no column but those that are named like want and serve as inputs too.
func (c *comparison) editsOnlyWhatItFeedsBack(u *pair.Unit) bool {
	if !u.HasEditedRow() || len(pair.ColumnsOf(u)) != len(pair.ColumnsOf(u.Twin)) {
		return false
	}
	had, inputs := pair.ColumnsOf(u), c.RowInputs(u.Twin)
	return !slices.ContainsFunc(pair.ColumnsOf(u.Twin), func(column *term.Term) bool {
		isKept := slices.ContainsFunc(had, func(old *term.Term) bool { return old.Hash == column.Hash })
		isWant := column.Op == term.Field && check.SoundsExpected(column.Name)
		isFedBack := isWant && (slices.ContainsFunc(inputs, pair.SameAs(column)) || slices.ContainsFunc(inputs, pair.SameAs(column.Args[0])))
		return !isKept && !isFedBack
	})
}

// looserVersion returns what a check has become, where that was matched with a lesser check of the same subject, or nil.
func (c *comparison) looserVersion(b *pair.Item) *pair.Item {
	if b.Unit.Twin == nil || b.Aspect == check.Whole {
		return nil
	}
	for _, h := range b.Unit.Twin.Items {
		isTaken := h.Match != nil && h.Match.Aspect != b.Aspect
		if isTaken && h.Subject.Core == b.Subject.Core && h.Aspect == b.Aspect && !c.Proves(b, h) {
			return h
		}
	}
	return nil
}

// isRuledOut reports whether the head newly demands that b's branch is never taken. A demand that the base
// made too does not count: b stood beside it, so it is more likely about another moment than b is dead.
func (c *comparison) isRuledOut(b *pair.Item) bool {
	twin := b.Unit.Twin
	if twin == nil || len(b.Or)+len(b.Conditions) == 0 {
		return false
	}
	if c.demands[twin] == nil {
		c.demands[twin] = []*check.Check{}
		for _, h := range twin.Items {
			isOld := h.Match != nil && h.Match.At.ReadsAs(h.At) && len(h.Conditions) >= len(h.Match.Conditions)
			if !isOld && h.IsProtected() && len(c.demands[twin]) < pair.MaxCandidates {
				c.demands[twin] = append(c.demands[twin], h.Check)
			}
		}
	}
	return c.Prover.RulesOut(b.Check, c.demands[twin])
}

// isLeftToCompiler reports whether a check asks for the very type that its subject is now declared with, in a case that still gets that value.
func (c *comparison) isLeftToCompiler(b *pair.Item) bool {
	if b.Relation != term.HasType || b.Not || b.Unit.Twin == nil || !c.Objects.NowGives(prove.RefOf(b.Subject.Origin()), b.Want.Name) {
		return false
	}
	call := prove.CallOf(b.Subject)
	return call != nil && slices.ContainsFunc(b.Unit.Twin.Steps, func(step *term.Term) bool { return calleeOf(step) == calleeOf(call) })
}

// judgeBareCase holds a case that checks nothing, and a helper, to running as often as it did.
func (c *comparison) judgeBareCase(u *pair.Unit) {
	h := u.Twin
	hasChecks := len(u.Children) > 0 || slices.ContainsFunc(u.Items, (*pair.Item).IsProtected)
	if u.Kind != "" && hasChecks || check.Never(u.Conditions) != nil || len(u.Runs) > 0 {
		return
	}
	isBranch := func(c *check.Condition) bool { return c.Kind != check.Skip && c.Kind != check.Swallow }
	doesNothing := len(h.Steps)+len(h.Items)+len(h.Children)+len(h.Runs) == 0
	if condition := c.Prover.NewCondition(u.Case, h.Case, u.Conditions, slices.DeleteFunc(slices.Clone(h.Conditions), isBranch)); condition != nil {
		c.review.Disable(u, h, condition)
	} else if u.Kind != "" && len(u.Steps) > 0 && doesNothing {
		c.review.Lose(review.Loss{Rule: finding.AssertionRemoved, Unit: u, At: h.At, Before: u.At.Text(), After: h.At.Text(), Message: u.Name + " may no longer do anything"})
	}
}

// narrowedLoop returns the loop around a check, before and after, if the list that it goes through lost an element.
func (c *comparison) narrowedLoop(b, h *pair.Item) (old, current *check.Condition) {
	loops := func(i *pair.Item) []*check.Condition {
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
		if over.Rank < term.Observed && slices.ContainsFunc(c.Prover.Compare(over, now), isLostRow) {
			return was[i], is[i]
		}
	}
	return nil, nil
}

// turnsAtAnotherRound reports whether a loop has another number of rounds, after which the same call must give another answer.
func turnsAtAnotherRound(b, h *pair.Item) bool {
	if b.Rounds == h.Rounds || b.Rounds == 0 || h.Rounds == 0 || b.Subject.Core != h.Subject.Core {
		return false
	}
	return slices.ContainsFunc(h.Unit.Items, func(later *pair.Item) bool {
		return later.Step > h.Step && !later.Repeated && later.Subject.Core == h.Subject.Core && later.Entails(h.Negated())
	})
}

// narrowedSpan returns the range of numbers that a subject is tried with, before and after, if it shrank.
func narrowedSpan(b, h *pair.Item) (old, current *term.Term) {
	if b.IsNoError() && len(b.Unit.Items) > 1 {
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
func spanIn(i *pair.Item) (span *term.Term) {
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
