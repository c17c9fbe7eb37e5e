package testdiff

import (
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/load"
)

// A tier matches checks that have equal keys and that it accepts, in order.
type tier struct {
	key     func(*item) uint64 // 0 for a check that the tier says nothing of
	accepts func(b, h *item) bool
}

// A tier gives up on a check after this many candidates, which keeps it linear.
const maxCandidates = 200

func unmatched(items []*item) []*item {
	return slices.DeleteFunc(slices.Clone(items), func(i *item) bool { return i.match != nil })
}

func matchBy(base, head []*item, tiers ...tier) {
	for _, t := range tiers {
		if base, head = unmatched(base), unmatched(head); len(base) == 0 || len(head) == 0 {
			return
		}
		waiting := map[uint64][]*item{}
		for _, h := range head {
			if k := t.key(h); k != 0 {
				waiting[k] = append(waiting[k], h)
			}
		}
		// The checks that matter choose first.
		for _, protected := range []bool{true, false} {
			for _, b := range base {
				if b.isProtected() != protected {
					continue
				}
				k := t.key(b)
				candidates := waiting[k][:min(len(waiting[k]), maxCandidates)]
				if i := slices.IndexFunc(candidates, func(h *item) bool { return t.accepts == nil || t.accepts(b, h) }); i >= 0 {
					b.match, candidates[i].match = candidates[i], b
					copy(candidates[1:], candidates[:i])
					waiting[k] = waiting[k][1:]
				}
			}
		}
	}
}

func bySubject(i *item) uint64 { return i.Subject.Core }
func byShape(i *item) uint64   { return i.outline().hash }
func anywhere(*item) uint64    { return 1 }

// byText gives the same key to checks that are written alike. That says nothing of a no-error check.
func byText(i *item) uint64 {
	if i.isNoError() {
		return 0
	}
	return term.Mix(squashed(i.At), squashed(i.Via))
}

func byDemand(i *item) uint64   { return i.Demand() }
func byVariable(i *item) uint64 { return text(variableOf(i.Subject)) }
func byPrior(i *item) uint64    { return i.prior + 1 }
func bySetUp(i *item) uint64    { return i.setUp + 1 }

func implied(b, h *item) bool {
	// A branch around the check counts only where it tests the very value that the head checks.
	ways := b.Claims()
	for _, escape := range b.Escapes()[len(ways):] {
		if slices.ContainsFunc(h.Claims(), func(c check.Claim) bool { return c.Subject.Hash == escape.Subject.Hash || c.Subject.IsError }) {
			ways = append(ways, escape)
		}
	}
	return covers(h.Claims(), ways) && !turnsToAnother(b, h) && !becameStub(b, h)
}

// becameStub reports whether a call that a mock had to receive is now only allowed.
func becameStub(b, h *item) bool { return b.Relation == term.Called && h.Incidental && !b.Incidental }

// turnsToAnother reports whether two checks are about two variables that both
// versions have, such as stdout and stderr, however alike those are made.
func turnsToAnother(b, h *item) bool {
	old, current := variableOf(b.Subject), variableOf(h.Subject)
	declares := func(i *item, name string) bool {
		u := i.unit
		for u.Row != nil {
			u = u.parent
		}
		return load.Mentions(u.At.Bytes(), name)
	}
	// Variables that start blank and are filled in out of sight differ in nothing but their names.
	if old != current && old != "" && b.Subject.Op == term.After && b.Subject.Origin().IsBlank() && b.Subject.Core == h.Subject.Core && b.Via.Node == nil && h.Via.Node == nil &&
		slices.ContainsFunc(h.unit.items, func(other *item) bool {
			return variableOf(other.Subject) == old && other.match == nil && other.Subject.Core == b.Subject.Core
		}) {
		return true
	}
	return old != current && b.unit.twin == h.unit && byText(b) != byText(h) && b.Via.Node == nil && h.Via.Node == nil &&
		declares(h, old) && declares(b, current) && len(b.outline().names) == len(h.outline().names) && b.outline().focus() == h.outline().focus() && !isResult(b)
}

// isResult reports whether the subject comes straight from a function, whatever variable then holds it.
func isResult(i *item) bool {
	return i.Subject.Op == term.Call && i.Subject.Var != ""
}

// compareChecks finds each base check's own check in the head, and judges the two.
func (c *comparison) compareChecks() {
	c.pairCases()
	var base, head []*unit
	for b := range all(c.base.roots) {
		if !b.settled {
			base = append(base, b)
		}
	}
	for h := range all(c.head.roots) {
		if !h.settled {
			head = append(head, h)
		}
	}
	for _, b := range base {
		if b.twin != nil {
			orient(b.items, b.twin.items)
			matchStrictly(b.items, b.twin.items)
		}
	}
	matchElsewhere(base, head)
	for _, b := range base {
		if b.twin == nil {
			b.twin = adopted(b)
		}
	}
	for _, b := range base {
		if b.twin != nil {
			c.matchLeniently(b)
		}
	}
	for _, b := range c.base.roots {
		c.account(b)
	}
}

// orient turns the head's equalities the way that the base has them, where
// neither operand is constant enough to be plainly the expected one.
func orient(base, head []*item) {
	isTossUp := func(i *item) bool {
		return (i.Relation == term.Equal || i.Relation == term.Is) && i.Want.Rank >= term.Built && i.Aspect == check.Whole
	}
	operand := func(t *term.Term) uint64 { return term.Mix(shapeOf(t).hash, text(variableOf(t))) }
	had := map[[2]uint64]bool{}
	for _, b := range base {
		if isTossUp(b) {
			had[[2]uint64{b.Subject.Core, b.Want.Core}], had[[2]uint64{operand(b.Subject), operand(b.Want)}] = true, true
		}
	}
	for _, h := range head {
		if len(had) == 0 || !isTossUp(h) || h.match != nil {
			continue
		}
		subject, want := operand(h.Subject), operand(h.Want)
		if !had[[2]uint64{subject, want}] && (had[[2]uint64{want, subject}] || had[[2]uint64{h.Want.Core, h.Subject.Core}] && h.Want.Core != h.Subject.Core) {
			h.Subject, h.Want = h.Want, h.Subject
		}
	}
}

// matchStrictly matches the checks whose subject is the same, where the head's is at least as strong.
func matchStrictly(base, head []*item) {
	matchBy(base, head,
		tier{key: mixed((*item).hash, bySetUp, byVariable)},
		// After the very same steps a value is the same value, so two that swapped their expectations are not reordered.
		tier{mixed(bySubject, bySetUp, byVariable, pinsValue), func(b, h *item) bool { return b.Subject.Hash == h.Subject.Hash && b.Aspect == h.Aspect }},
		tier{key: mixed((*item).hash, byPrior, byVariable)},
		tier{mixed(bySubject, byDemand, byText, byPrior), implied},
		tier{mixed(bySubject, byDemand, byText), implied},
		tier{mixed(bySubject, byPrior, byVariable), implied},
		tier{mixed(bySubject, byVariable, byDemand), implied},
		tier{mixed(bySubject, byVariable), implied},
		tier{mixed(bySubject, byDemand), implied},
		tier{bySubject, implied},
	)
}

func pinsValue(i *item) uint64 {
	if i.Relation == term.Equal && !i.Not && len(i.Or) == 0 && len(i.Conditions) == 0 && i.Subject.Rank >= term.Built && i.Want.Rank <= term.Named && !i.Callback {
		return 1
	}
	return 0
}

// matchElsewhere looks in the whole change for the checks that moved to another case.
func matchElsewhere(base, head []*unit) {
	var lost, found []*item
	for _, b := range base {
		lost = append(lost, unmatched(b.items)...)
	}
	for _, h := range head {
		if h.Kind != "" {
			found = append(found, unmatched(h.items)...)
		}
	}
	moved := func(b, h *item) bool {
		// A subject such as out.String() is the same in any test, so the inputs must have come along.
		return implied(b, h) && !slices.ContainsFunc(b.inputs(), func(value *term.Term) bool { return !h.unit.feeds(value) })
	}
	inTest := func(i *item) uint64 { return text(i.unit.dir, i.unit.root().Name) }
	matchBy(lost, found, tier{mixed(bySubject, byDemand, inTest), moved}, tier{mixed(bySubject, byDemand), moved}, tier{bySubject, moved})
}

// inputs returns the values that the check's outcome plainly depends on: its row's, and those of the step before it.
func (i *item) inputs() []*term.Term {
	values := i.unit.rowInputs()
	if i.Step > 0 {
		values = append(values, leaves(i.unit.Steps[i.Step-1])...)
	}
	return slices.DeleteFunc(values, func(t *term.Term) bool { return t.IsZero() || i.unit.own().values[t.Hash] == nil })
}

// adopted returns the head case that took most of the checks of a base case which has no twin, or nil.
func adopted(b *unit) (best *unit) {
	votes := map[*unit]int{}
	for _, i := range b.items {
		if i.match != nil && !i.isNoError() {
			if votes[i.match.unit]++; votes[i.match.unit] > votes[best] {
				best = i.match.unit
			}
		}
	}
	return best
}
