package judge

import (
	"slices"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
)

// One check of the head answers for one of the base. This file has the exceptions.

// sharedMatch returns a head check that answers for b although it answers for another too, or nil.
func (c *comparison) sharedMatch(b *item) *item {
	for around := b.unit.twin; around != nil; around = around.parent {
		for _, h := range around.items[:min(len(around.items), maxCandidates)] {
			if h.isProtected() && c.mayShare(b, h) && c.proves(b, h) && c.isAboutSameValue(b, h) {
				return h
			}
		}
	}
	return nil
}

// mayShare reports whether one check can stand for two: if those are one check after
// the same steps, or if it is newly written and nothing happened between the two.
func (c *comparison) mayShare(b, h *item) bool {
	other := h.match
	switch {
	case other == nil:
		return true
	case other.unit != b.unit: // cases were merged, or the check moved out of a loop
		return !b.IsNoError()
	case h.Repeated && !b.Repeated && !other.Repeated: // a loop took the place of both
		return true
	}
	isRewritten := squashed(other.At) != squashed(h.At) || other.Demand() != h.Demand()
	isDuplicate := b.Subject.Core == other.Subject.Core && b.Demand() == other.Demand() && byText(b) == byText(other) && b.Subject.At.Text() == other.Subject.At.Text()
	isGuard := b.Negated().IsNil() && b.Subject == other.Subject // as Error is before ErrorContains
	return isGuard || (isRewritten || isDuplicate) && !c.actsBetween(b, other)
}

// actsBetween reports whether a step that may change something lies between two checks of a case.
func (c *comparison) actsBetween(a, b *item) bool {
	steps := a.unit.Steps[min(a.Step, b.Step):max(a.Step, b.Step)]
	return slices.ContainsFunc(steps, func(step *term.Term) bool { return !c.prover.OnlyComputes(step) })
}

// isAboutSameValue reports whether b is about the value, or a part of the value, that h answers for already.
func (c *comparison) isAboutSameValue(b, h *item) bool {
	if h.match == nil {
		return true
	}
	if h.Subject.Core == b.Subject.Core || h.match.Subject.Core == b.Subject.Core {
		return h.match.unit != b.unit || h.Repeated || byVariable(b) == byVariable(h.match)
	}
	call, other := prove.CallOf(b.Subject), prove.CallOf(h.match.Subject)
	isSameCall := call == other || call != nil && other != nil && call.Core == other.Core
	isOneHolder := prove.VariableOf(b.Subject) == "" || byVariable(b) == byVariable(h.match)
	return isSameCall && isOneHolder
}
