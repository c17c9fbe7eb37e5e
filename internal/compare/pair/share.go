package pair

import (
	"slices"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
)

// One check of the head answers for one of the base. This file has the exceptions.

// SharedMatch returns a head check that answers for b although it answers for another too, or nil.
func (c *Change) SharedMatch(b *Item) *Item {
	for around := b.Unit.Twin; around != nil; around = around.Parent {
		for _, h := range around.Items[:min(len(around.Items), MaxCandidates)] {
			if h.IsProtected() && c.isAboutSameValue(b, h) && c.mayShare(b, h) && c.Proves(b, h) {
				return h
			}
		}
	}
	return nil
}

// mayShare reports whether one check can stand for two: if those are one check after
// the same steps, or if it is newly written and nothing happened between the two.
func (c *Change) mayShare(b, h *Item) bool {
	other := h.Match
	switch {
	case other == nil:
		return true
	case other.Unit != b.Unit: // cases were merged, or the check moved out of a loop
		return !b.IsNoError()
	case h.Repeated && !b.Repeated && !other.Repeated: // a loop took the place of both
		return true
	}
	isRewritten := !other.At.ReadsAs(h.At) || other.Demand() != h.Demand()
	isDuplicate := b.Subject.Core == other.Subject.Core && b.Demand() == other.Demand() && ByText(b) == ByText(other) && b.Subject.At.Text() == other.Subject.At.Text()
	isGuard := b.Negated().IsNil() && b.Subject == other.Subject // as Error is before ErrorContains
	return isGuard || (isRewritten || isDuplicate) && !c.actsBetween(b, other)
}

// actsBetween reports whether a step that may change something lies between two checks of a case.
func (c *Change) actsBetween(a, b *Item) bool {
	steps := a.Unit.Steps[min(a.Step, b.Step):max(a.Step, b.Step)]
	return slices.ContainsFunc(steps, func(step *term.Term) bool { return !c.Prover.OnlyComputes(step) })
}

// isAboutSameValue reports whether b is about the value, or a part of the value, that h answers for already.
func (c *Change) isAboutSameValue(b, h *Item) bool {
	if h.Match == nil {
		return true
	}
	if h.Subject.Core == b.Subject.Core || h.Match.Subject.Core == b.Subject.Core {
		return h.Match.Unit != b.Unit || h.Repeated || byVariable(b) == byVariable(h.Match)
	}
	call, other := prove.CallOf(b.Subject), prove.CallOf(h.Match.Subject)
	isSameCall := call == other || call != nil && other != nil && call.Core == other.Core
	isOneHolder := prove.VariableOf(b.Subject) == "" || byVariable(b) == byVariable(h.Match)
	return isSameCall && isOneHolder
}
