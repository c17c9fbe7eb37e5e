package judge

import (
	"fmt"
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/compare/review"
	"github.com/testguard/testguard/internal/finding"
)

// A stub that fails the test on any request which it has no answer for says which requests the code may make.
// It may learn more of them, or lose some. To have one in the place of another is to expect another request.

// judgeRefusal reports a stub that still refuses what it does not know, and now knows another request.
func (c *comparison) judgeRefusal(b *pair.Item) {
	h := b.Match
	if h == nil || !b.Incidental || !b.Callback || pair.BySubject(b) != pair.BySubject(h) {
		return
	}
	had, has := knownRequests(b), knownRequests(h)
	isIn := func(list []*term.Term) func(*term.Term) bool {
		return func(t *term.Term) bool { return slices.ContainsFunc(list, pair.SameAs(t)) }
	}
	gone, came := slices.DeleteFunc(slices.Clone(had), isIn(has)), slices.DeleteFunc(slices.Clone(has), isIn(had))
	if len(gone) == 0 || len(came) == 0 || c.Prover.Feeds(h.Case, came[0]) {
		return
	}
	c.review.Lose(review.Loss{Rule: finding.ExpectationChanged, Unit: b.Unit, At: came[0].At, Old: gone[0].At, Before: gone[0].At.Text(), After: came[0].At.Text(),
		Content: fmt.Sprint(gone, came), Message: b.Unit.Name + " has a stub that now expects another request"})
}

// knownRequests returns the constants that a refusal holds its subject against.
func knownRequests(i *pair.Item) (known []*term.Term) {
	claims := i.Claims()
	for _, condition := range i.Conditions {
		claims = append(claims, condition.AnyOf...)
	}
	for _, claim := range claims {
		isConstant := claim.Want.Op == term.Literal && claim.Want.At.Node != nil && claim.Aspect == check.Whole
		if claim.Relation == term.Equal && isConstant && claim.Subject.Core == i.Subject.Core {
			known = append(known, claim.Want)
		}
	}
	return known
}

// extraAllowance returns a new expectation of a mock that takes the same calls as an old one, in a case that gives the code no more to do.
// The old one may have bounded those calls, and then no longer does.
func extraAllowance(b, h *pair.Item) *pair.Item {
	if b.Relation != term.Called || b.Not || !isBounded(b) {
		return nil
	}
	for _, more := range pair.Unmatched(h.Unit.Items) {
		isSameMethod := more.Relation == term.Called && more.Subject.Hash == h.Subject.Hash && more.Subject.Var == h.Subject.Var
		if isSameMethod && h.Implies(more.Claim) && countWork(h.Unit) <= countWork(b.Unit) {
			return more
		}
	}
	return nil
}

// isBounded reports whether an expectation says how many calls there may be at most.
func isBounded(expectation *pair.Item) bool {
	return slices.ContainsFunc(expectation.Unit.Items, func(count *pair.Item) bool {
		return count.Aspect == check.Calls && count.At == expectation.At && (count.Relation == term.Equal || count.Relation == term.Greater)
	})
}

// isWork tells a step that is written in the test from a mock's answer, which the model makes up.
func isWork(step *term.Term) bool {
	return step.Op == term.Call && step.At.Node != nil && prove.RefOf(step).Name != "EXPECT"
}

func countWork(u *pair.Unit) int {
	return len(slices.DeleteFunc(slices.Clone(u.Steps), func(step *term.Term) bool { return !isWork(step) }))
}
