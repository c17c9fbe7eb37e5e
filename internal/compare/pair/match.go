package pair

import (
	"slices"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
)

// Matching only chooses which two checks to compare. Whatever it chooses, the
// base's is kept only if the prover says so.

// A round matches checks that have equal keys and that it accepts, in order.
type round struct {
	key     func(*Item) uint64 // 0 for a check that the round says nothing of
	accepts func(b, h *Item) bool
}

// A round gives up on a check after this many candidates, which keeps it linear.
const MaxCandidates = 60

// Unmatched returns the items that have no match.
func Unmatched(items []*Item) []*Item {
	return slices.DeleteFunc(slices.Clone(items), func(i *Item) bool { return i.Match != nil })
}

func matchBy(base, head []*Item, rounds ...round) {
	for _, r := range rounds {
		if base, head = Unmatched(base), Unmatched(head); len(base) == 0 || len(head) == 0 {
			return
		}
		waiting := map[uint64][]*Item{}
		for _, h := range head {
			if k := r.key(h); k != 0 {
				waiting[k] = append(waiting[k], h)
			}
		}
		// The checks that matter choose first.
		for _, protected := range []bool{true, false} {
			for _, b := range base {
				if b.IsProtected() != protected {
					continue
				}
				k := r.key(b)
				candidates := waiting[k][:min(len(waiting[k]), MaxCandidates)]
				if i := slices.IndexFunc(candidates, func(h *Item) bool { return r.accepts == nil || r.accepts(b, h) }); i >= 0 {
					b.Match, candidates[i].Match = candidates[i], b
					copy(candidates[1:], candidates[:i])
					waiting[k] = waiting[k][1:]
				}
			}
		}
	}
}

// Verdict holds a check of the base against one of the head.
func (c *Change) Verdict(b, h *Item) prove.Verdict {
	if b.judged != h {
		b.judged, b.verdict = h, c.Prover.Check(b.Check, h.Check)
	}
	return b.verdict
}

// gap is Verdict for the rounds, which ask again and again about the same candidates.
func (c *Change) gap(b, h *Item) prove.Gap {
	gap, known := b.gaps[h]
	if !known {
		if gap = c.Verdict(b, h).Gap; b.gaps == nil {
			b.gaps = map[*Item]prove.Gap{}
		}
		b.gaps[h] = gap
	}
	return gap
}

// Proves reports whether the head's check answers for the base's.
func (c *Change) Proves(b, h *Item) bool { return c.gap(b, h) == 0 }

// ProvesClaim is Proves, but for how often the check runs.
func (c *Change) ProvesClaim(b, h *Item) bool { return c.gap(b, h) <= prove.Conditional }

// matchChecks finds each base check's own check in the head.
func (c *Change) matchChecks() {
	isSettled := func(u *Unit) bool { return u.Settled }
	base := slices.DeleteFunc(slices.Collect(All(c.Base.Roots)), isSettled)
	head := slices.DeleteFunc(slices.Collect(All(c.Head.Roots)), isSettled)
	for _, b := range base {
		if b.Twin != nil {
			c.matchSameSubjects(b.Items, b.Twin.Items)
		}
	}
	c.matchElsewhere(base, head)
	for _, b := range base {
		if b.Twin == nil {
			b.Twin = adopted(b)
		}
	}
	for _, b := range base {
		if b.Twin != nil {
			c.matchEditedSubjects(b)
		}
	}
}

func (c *Change) matchSameSubjects(base, head []*Item) {
	matchBy(base, head,
		round{key: mixed((*Item).WholeHash, bySetUp, byVariable)},
		// After the very same steps a value is the same value, so two that swapped their expectations are not reordered.
		round{key: mixed(pinsValue, bySetUp, byVariable)},
		round{mixed(asksIfNil, bySetUp, byVariable), func(b, h *Item) bool { return b.Not != h.Not }},
		round{key: mixed((*Item).WholeHash, byPrior, byVariable)},
		round{mixed(BySubject, byDemand, ByText, byPrior), c.Proves},
		round{mixed(BySubject, byDemand, ByText), c.Proves},
		round{mixed(BySubject, byPrior, byVariable), c.Proves},
		round{mixed(BySubject, byVariable, byDemand), c.Proves},
		round{mixed(BySubject, byVariable), c.Proves},
		round{mixed(BySubject, byDemand), c.Proves},
		round{BySubject, c.Proves},
	)
}

// matchElsewhere looks in the whole change for the checks that moved to another case.
func (c *Change) matchElsewhere(base, head []*Unit) {
	var lost, found []*Item
	for _, b := range base {
		inPlace := editedInPlace(b)
		for _, i := range Unmatched(b.Items) {
			isSetUp := i.IsNoError() && i.Via.Node != nil // which may leave with its call in any case
			if b.Twin == nil || !isSetUp && !inPlace[byQuestion(i)] {
				lost = append(lost, i)
			}
		}
	}
	for _, h := range head {
		if h.Kind != "" {
			found = append(found, Unmatched(h.Items)...)
		}
	}
	// A subject such as out.String() is the same in any test, so the inputs must have come along.
	var asked *Item // A round holds one check against all its candidates in turn.
	var inputs []*term.Term
	moved := func(b, h *Item) bool {
		if b != asked {
			asked, inputs = b, c.inputsOf(b)
		}
		isLeftBehind := func(value *term.Term) bool { return !c.Prover.Feeds(h.Case, value) }
		return !slices.ContainsFunc(inputs, isLeftBehind) && (c.Proves(b, h) || b.Unit.Twin == nil && c.ProvesClaim(b, h))
	}
	inTest := func(i *Item) uint64 { return text(i.Unit.Dir, i.Unit.Root().Name) }
	matchBy(lost, found, round{mixed(BySubject, byDemand, inTest), moved}, round{mixed(BySubject, byDemand), moved}, round{BySubject, moved},
		round{mixed(byConstants, byDemand), func(b, h *Item) bool { return b.Unit.Twin == nil && moved(b, h) }})
}

// editedInPlace returns the questions that a case's twin still puts, though not for the old answer.
// Another case that gives that answer must then differ in something that the model does not see.
func editedInPlace(b *Unit) map[uint64]bool {
	if b.Twin == nil {
		return nil
	}
	questions := map[uint64]bool{}
	for _, h := range Unmatched(b.Twin.Items) {
		questions[byQuestion(h)] = byQuestion(h) != 0
	}
	return questions
}

// inputsOf returns the values that a check's outcome plainly depends on: its row's, and those of the step before it.
func (c *Change) inputsOf(i *Item) []*term.Term {
	values := slices.Clone(c.RowInputs(i.Unit))
	if i.Step > 0 {
		values = append(values, prove.Leaves(i.Unit.Steps[i.Step-1])...)
	}
	return slices.DeleteFunc(values, func(t *term.Term) bool { return t.IsZero() || !c.Prover.Feeds(i.Case, t) })
}

// adopted returns the head case that took most of the checks of a base case which has no twin, or nil.
func adopted(b *Unit) (best *Unit) {
	votes := map[*Unit]int{}
	for _, i := range b.Items {
		if i.Match != nil && !i.IsNoError() {
			if votes[i.Match.Unit]++; votes[i.Match.Unit] > votes[best] {
				best = i.Match.Unit
			}
		}
	}
	return best
}

// matchEditedSubjects matches what is left of a case, within its twin and the new cases around that.
func (c *Change) matchEditedSubjects(u *Unit) {
	base := Unmatched(u.Items)
	if len(base) == 0 {
		return
	}
	pool := PoolOf(u)
	isClaim := func(b, _ *Item) bool { return !b.IsNoError() }
	matchBy(base, pool,
		round{mixed(BySubject, byDemand), c.ProvesClaim},
		round{mixed(ByText, byVariable, byDemand), c.ProvesClaim},
		// A check of the very same thing is not passed over for one of other inputs that happens to agree.
		round{key: mixed(BySubject, ByText)},
		round{mixed(pinsValue, byVariable), func(b, h *Item) bool { return isClaim(b, h) && b.Prior == h.Prior }},
		round{BySubject, asksForPartOf},
		round{BySubject, func(b, h *Item) bool {
			return len(ArgumentsOf(b)) > 0 && b.Subject.IsError == h.Subject.IsError && c.gap(b, h) == prove.Changed
		}},
		round{mixed(byShape, ByText), c.ProvesClaim},
		round{mixed(byShape, byDemand, byVariable), c.Proves},
		round{mixed(byShape, byDemand), c.Proves},
		round{byShape, c.Proves},
		round{ByText, c.Proves},
		round{byDemand, c.Proves},
		round{anywhere, c.Proves},
	)
	for _, b := range Unmatched(base) {
		b.Match = c.SharedMatch(b)
	}
	// What is left is lost. These rounds only find what to show beside it.
	isAboutIt := func(b, h *Item) bool { return c.gap(b, h) < prove.OtherSubject }
	matchBy(base, pool,
		round{byShape, c.ProvesClaim},
		round{BySubject, SameKind},
		round{BySubject, nil},
		round{ByText, nil},
		round{mixed(byShape, byVariable), isAboutIt},
		round{byShape, isAboutIt},
		round{anywhere, func(b, h *Item) bool { return !h.IsNoError() && isAboutIt(b, h) }},
		round{byVariable, func(b, h *Item) bool {
			return isClaim(b, h) && b.Subject.Var != "" && b.Subject.Var == h.Subject.Var && SameKind(b, h)
		}},
		round{mixed(byFocus, byDemand), isClaim},
	)
}

// PoolOf returns the head's checks that may answer for those of a case.
func PoolOf(u *Unit) []*Item {
	pool := slices.Clone(u.Twin.Items)
	for _, child := range Unpaired(u.Twin.Children) {
		for h := range child.All() {
			if h.Twin == nil {
				pool = append(pool, h.Items...)
			}
		}
	}
	for around := u.Twin.Parent; around != nil; around = around.Parent {
		isSpokenFor := func(h *Item) bool {
			return around.Twin != nil && slices.ContainsFunc(Unmatched(around.Twin.Items), func(b *Item) bool { return byShape(b) == byShape(h) })
		}
		pool = append(pool, slices.DeleteFunc(Unmatched(around.Items), isSpokenFor)...)
	}
	return pool
}
