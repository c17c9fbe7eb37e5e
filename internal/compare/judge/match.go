package judge

import (
	"slices"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
)

// Matching only chooses which two checks to compare. Whatever it chooses, the
// base's is kept only if the prover says so.

// A round matches checks that have equal keys and that it accepts, in order.
type round struct {
	key     func(*item) uint64 // 0 for a check that the round says nothing of
	accepts func(b, h *item) bool
}

// A round gives up on a check after this many candidates, which keeps it linear.
const maxCandidates = 60

func unmatched(items []*item) []*item {
	return slices.DeleteFunc(slices.Clone(items), func(i *item) bool { return i.match != nil })
}

func matchBy(base, head []*item, rounds ...round) {
	for _, r := range rounds {
		if base, head = unmatched(base), unmatched(head); len(base) == 0 || len(head) == 0 {
			return
		}
		waiting := map[uint64][]*item{}
		for _, h := range head {
			if k := r.key(h); k != 0 {
				waiting[k] = append(waiting[k], h)
			}
		}
		// The checks that matter choose first.
		for _, protected := range []bool{true, false} {
			for _, b := range base {
				if b.isProtected() != protected {
					continue
				}
				k := r.key(b)
				candidates := waiting[k][:min(len(waiting[k]), maxCandidates)]
				if i := slices.IndexFunc(candidates, func(h *item) bool { return r.accepts == nil || r.accepts(b, h) }); i >= 0 {
					b.match, candidates[i].match = candidates[i], b
					copy(candidates[1:], candidates[:i])
					waiting[k] = waiting[k][1:]
				}
			}
		}
	}
}

func (c *comparison) verdict(b, h *item) prove.Verdict {
	if b.judged != h {
		b.judged, b.verdict = h, c.prover.Check(b.Check, h.Check)
	}
	return b.verdict
}

// gap is verdict for the rounds, which ask again and again about the same candidates.
func (c *comparison) gap(b, h *item) prove.Gap {
	gap, known := b.gaps[h]
	if !known {
		if gap = c.verdict(b, h).Gap; b.gaps == nil {
			b.gaps = map[*item]prove.Gap{}
		}
		b.gaps[h] = gap
	}
	return gap
}

func (c *comparison) proves(b, h *item) bool { return c.gap(b, h) == 0 }

// provesClaim is proves, but for how often the check runs.
func (c *comparison) provesClaim(b, h *item) bool { return c.gap(b, h) <= prove.Conditional }

// matchChecks finds each base check's own check in the head.
func (c *comparison) matchChecks() {
	isSettled := func(u *unit) bool { return u.settled }
	base := slices.DeleteFunc(slices.Collect(all(c.base.roots)), isSettled)
	head := slices.DeleteFunc(slices.Collect(all(c.head.roots)), isSettled)
	for _, b := range base {
		if b.twin != nil {
			c.matchSameSubjects(b.items, b.twin.items)
		}
	}
	c.matchElsewhere(base, head)
	for _, b := range base {
		if b.twin == nil {
			b.twin = adopted(b)
		}
	}
	for _, b := range base {
		if b.twin != nil {
			c.matchEditedSubjects(b)
		}
	}
}

func (c *comparison) matchSameSubjects(base, head []*item) {
	matchBy(base, head,
		round{key: mixed((*item).WholeHash, bySetUp, byVariable)},
		// After the very same steps a value is the same value, so two that swapped their expectations are not reordered.
		round{key: mixed(pinsValue, bySetUp, byVariable)},
		round{key: mixed((*item).WholeHash, byPrior, byVariable)},
		round{mixed(bySubject, byDemand, byText, byPrior), c.proves},
		round{mixed(bySubject, byDemand, byText), c.proves},
		round{mixed(bySubject, byPrior, byVariable), c.proves},
		round{mixed(bySubject, byVariable, byDemand), c.proves},
		round{mixed(bySubject, byVariable), c.proves},
		round{mixed(bySubject, byDemand), c.proves},
		round{bySubject, c.proves},
	)
}

// matchElsewhere looks in the whole change for the checks that moved to another case.
func (c *comparison) matchElsewhere(base, head []*unit) {
	var lost, found []*item
	for _, b := range base {
		for _, i := range unmatched(b.items) {
			if isSetUp := i.IsNoError() && i.Via.Node != nil; b.twin == nil || !isSetUp { // which may leave with its call in any case
				lost = append(lost, i)
			}
		}
	}
	for _, h := range head {
		if h.Kind != "" {
			found = append(found, unmatched(h.items)...)
		}
	}
	// A subject such as out.String() is the same in any test, so the inputs must have come along.
	moved := func(b, h *item) bool {
		isLeftBehind := func(value *term.Term) bool { return !c.prover.Feeds(h.Case, value) }
		return !slices.ContainsFunc(c.inputsOf(b), isLeftBehind) && (c.proves(b, h) || b.unit.twin == nil && c.provesClaim(b, h))
	}
	inTest := func(i *item) uint64 { return text(i.unit.dir, i.unit.root().Name) }
	matchBy(lost, found, round{mixed(bySubject, byDemand, inTest), moved}, round{mixed(bySubject, byDemand), moved}, round{bySubject, moved},
		round{mixed(byConstants, byDemand), func(b, h *item) bool { return b.unit.twin == nil && moved(b, h) }})
}

// inputsOf returns the values that a check's outcome plainly depends on: its row's, and those of the step before it.
func (c *comparison) inputsOf(i *item) []*term.Term {
	values := slices.Clone(c.rowInputs(i.unit))
	if i.Step > 0 {
		values = append(values, prove.Leaves(i.unit.Steps[i.Step-1])...)
	}
	return slices.DeleteFunc(values, func(t *term.Term) bool { return t.IsZero() || !c.prover.Feeds(i.Case, t) })
}

// adopted returns the head case that took most of the checks of a base case which has no twin, or nil.
func adopted(b *unit) (best *unit) {
	votes := map[*unit]int{}
	for _, i := range b.items {
		if i.match != nil && !i.IsNoError() {
			if votes[i.match.unit]++; votes[i.match.unit] > votes[best] {
				best = i.match.unit
			}
		}
	}
	return best
}

// matchEditedSubjects matches what is left of a case, within its twin and the new cases around that.
func (c *comparison) matchEditedSubjects(u *unit) {
	base := unmatched(u.items)
	if len(base) == 0 {
		return
	}
	pool := poolOf(u)
	isClaim := func(b, _ *item) bool { return !b.IsNoError() }
	matchBy(base, pool,
		round{mixed(bySubject, byDemand), c.provesClaim},
		round{mixed(byText, byVariable, byDemand), c.provesClaim},
		// A check of the very same thing is not passed over for one of other inputs that happens to agree.
		round{key: mixed(bySubject, byText)},
		round{mixed(pinsValue, byVariable), func(b, h *item) bool { return isClaim(b, h) && b.prior == h.prior }},
		round{bySubject, asksForPartOf},
		round{bySubject, func(b, h *item) bool { return len(argumentsOf(b)) > 0 && c.gap(b, h) == prove.Changed }},
		round{mixed(byShape, byText), c.provesClaim},
		round{mixed(byShape, byDemand, byVariable), c.proves},
		round{mixed(byShape, byDemand), c.proves},
		round{byShape, c.proves},
		round{byText, c.proves},
		round{byDemand, c.proves},
		round{anywhere, c.proves},
	)
	for _, b := range unmatched(base) {
		b.match = c.sharedMatch(b)
	}
	// What is left is lost. These rounds only find what to show beside it.
	isAboutIt := func(b, h *item) bool { return c.gap(b, h) < prove.OtherSubject }
	matchBy(base, pool,
		round{byShape, c.provesClaim},
		round{bySubject, sameKind},
		round{bySubject, nil},
		round{byText, nil},
		round{mixed(byShape, byVariable), isAboutIt},
		round{byShape, isAboutIt},
		round{anywhere, func(b, h *item) bool { return !h.IsNoError() && isAboutIt(b, h) }},
		round{byVariable, func(b, h *item) bool {
			return isClaim(b, h) && b.Subject.Var != "" && b.Subject.Var == h.Subject.Var && sameKind(b, h)
		}},
		round{mixed(byFocus, byDemand), isClaim},
	)
}

// poolOf returns the head's checks that may answer for those of a case.
func poolOf(u *unit) []*item {
	pool := slices.Clone(u.twin.items)
	for _, child := range unpaired(u.twin.children) {
		for h := range child.all() {
			if h.twin == nil {
				pool = append(pool, h.items...)
			}
		}
	}
	for around := u.twin.parent; around != nil; around = around.parent {
		isSpokenFor := func(h *item) bool {
			return around.twin != nil && slices.ContainsFunc(unmatched(around.twin.items), func(b *item) bool { return byShape(b) == byShape(h) })
		}
		pool = append(pool, slices.DeleteFunc(unmatched(around.items), isSpokenFor)...)
	}
	return pool
}
