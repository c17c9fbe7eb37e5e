package prove

import (
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// A shortfall is why a claim could not be proved.
type shortfall struct {
	gap         Gap
	differences []Difference
	cause       *term.Term
}

// implies shows that the head's claim implies the base's, and then returns the zero shortfall.
func (a *attempt) implies(old, current check.Claim) shortfall {
	if old.Subject.Core == current.Subject.Core && current.MistakesZeroFor(old) {
		return shortfall{gap: Weakened}
	}
	isAnother := a.turnsToAnother(old.Subject, current.Subject)
	if old.Subject.Hash == current.Subject.Hash && current.Implies(old) && !isAnother {
		return shortfall{}
	}
	nearest := shortfall{gap: OtherSubject}
	proves := func(current check.Claim) bool {
		return a.try(func() bool {
			from := len(a.Differences)
			gap := a.impliesDirectly(old, current)
			if gap < nearest.gap {
				nearest = shortfall{gap, slices.Clone(a.Differences[from:]), a.Cause}
			}
			return gap == 0
		})
	}
	if proves(current) {
		return shortfall{}
	}
	// Which side is the expected one can be a toss-up.
	if converse, ok := current.Converse(); ok && current.Want.Rank >= term.Named && proves(converse) {
		return shortfall{}
	}
	if converse, ok := old.Converse(); ok && old.Want.Rank == term.Observed && isInput(old.Subject, a.base) && a.try(func() bool { return a.impliesDirectly(converse, current) == 0 }) {
		return shortfall{}
	}
	if isAnother {
		return nearest
	}
	for _, r := range claimRewrites {
		if restated, ok := r.apply(a, old, current); ok && proves(restated) {
			a.use(r.Rewrite)
			return shortfall{}
		}
	}
	return nearest
}

func (a *attempt) impliesDirectly(old, current check.Claim) Gap {
	a.claim = old
	from := len(a.Differences)
	if !a.sameSubject(old, current) {
		if a.Cause != nil || current.Relation == term.Anything {
			return Weakened
		}
		return OtherSubject
	}
	if old.Subject.Hash != current.Subject.Hash && current.Subject.Core == current.Want.Core && old.Subject.Core != old.Want.Core {
		return Weakened // it is now held against itself
	}
	aligned := current
	if !a.entails(current, old) {
		a.retyped = a.isRetyped(old.Subject)
		aligned.Want, aligned.Options = old.Want, a.alignOptions(old.Options, current.Options)
		a.Differences = append(a.Differences, a.expectedDifferences(old, current)...)
	}
	moved := len(a.Differences) > from && !a.followsInputs(a.Differences[from:])
	if !moved && a.entails(aligned, old) {
		return 0
	}
	if current.Implies(old) { // it looks elsewhere in the result
		return Changed
	}
	return gapBetween(old, current, aligned, moved)
}

// entails is Entails, and lets the compiler see to a type.
func (a *attempt) entails(current, old check.Claim) bool {
	if current.Entails(old) {
		return true
	}
	isOwnCount := old.Want.IsNumber() && current.Subject.Op == term.Call && isState(current.Subject) // whose type is the test's own affair
	isForced := current.Relation == term.Equivalent && old.Want.IsNumber() && a.isRetyped(old.Subject)
	if old.Relation != term.Equal || current.Relation != term.Equivalent || !old.Want.TypeChecked && !isOwnCount && !isForced {
		return false
	}
	current.Relation = term.Equal
	return current.Implies(old) && a.use(typeChecked)
}

func (a *attempt) sameSubject(old, current check.Claim) bool {
	if a.Cause = nil; a.turnsToAnother(old.Subject, current.Subject) {
		return false
	}
	// That a constructor gave something says nothing of which one it was.
	if old.Negated().IsNil() && a.isSetUp(old.Subject, a.base.Case) && a.isSetUp(current.Subject, a.head.Case) && VariableOf(old.Subject) == VariableOf(current.Subject) {
		a.SetUpDiffers = true
		return true
	}
	if isBlindToOrder(old) && isBlindToOrder(current) {
		return a.observes(unsorted(old.Subject), unsorted(current.Subject))
	}
	return a.observes(old.Subject, current.Subject)
}

func (a *attempt) expectedDifferences(old, current check.Claim) []Difference {
	differences := a.differences(old.Want, current.Want)
	if len(differences) > 0 && ignoresOrder(old) && ignoresOrder(current) && sameElements(old.Want, current.Want, len(old.Options) > 0) {
		a.use(anyOrder)
		return nil
	}
	return differences
}

// gapBetween names how a claim on the same subject falls short. It chooses the wording only.
func gapBetween(old, current, aligned check.Claim, moved bool) Gap {
	flipped := old.Relation == current.Relation && old.Not != current.Not || old.IsNil() || current.IsNil()
	sameKind := old.Relation == current.Relation && old.Aspect == current.Aspect
	pinsValue := current.Relation == term.Equal && current.Aspect == old.Aspect
	switch {
	case len(current.Options) > len(old.Options), isComputedAlike(current) && !isComputedAlike(old):
		return Weakened
	case old.Implies(current), !moved && !flipped && old.Implies(aligned):
		return Weakened
	case flipped, current.Implies(old.Negated()), old.Implies(current.Negated()), sameKind && moved, pinsValue && (moved || len(current.Options) == 0):
		return Changed
	}
	return Weakened
}

// isComputedAlike reports whether a claim's expected value comes from where its subject does.
func isComputedAlike(c check.Claim) bool {
	call := CallOf(c.Subject)
	return c.Want.Core == c.Subject.Core || call != nil && c.Want.Find(func(t *term.Term) bool { return t.Core == call.Core }) != nil
}

func isBlindToOrder(c check.Claim) bool {
	return c.Aspect == check.Length || c.Relation == term.Permutes || c.Relation == term.Empty || c.Relation == term.Equal && c.Want.Op == term.Nil
}

// unsorted returns a value as it was before the test last sorted it.
func unsorted(t *term.Term) *term.Term {
	for t.Op == term.After && len(t.Args) > 1 && sorts(t.Args[1]) {
		t = t.Args[0]
	}
	return t
}

func ignoresOrder(c check.Claim) bool {
	sortsSlices := func(option *term.Term) bool { return RefOf(option).Name == "SortSlices" }
	return c.Relation == term.Permutes || c.Relation == term.Includes || c.Relation == term.Within || slices.ContainsFunc(c.Options, sortsSlices)
}

// sameElements reports whether two values are equal but for their order, and if deep, for that of the lists within them.
func sameElements(a, b *term.Term, deep bool) bool {
	var unordered func(t *term.Term) *term.Term
	unordered = func(t *term.Term) *term.Term {
		if t.Op == term.Index || t.Op == term.Slice { // which pick by place
			return t
		}
		if t.Op != term.List {
			return nil
		}
		elements := slices.Clone(t.Args)
		for i := 0; deep && i < len(elements); i++ {
			elements[i] = term.Replace(elements[i], unordered)
		}
		return term.Unordered(elements...)
	}
	return term.Replace(a.Origin(), unordered).Hash == term.Replace(b.Origin(), unordered).Hash
}
