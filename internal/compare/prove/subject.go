package prove

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// observes reports whether two subjects come from the same function, and have the same done to its result.
func (a *attempt) observes(old, current *term.Term) bool {
	if old.Hash == current.Hash {
		return true
	}
	pair := [2]*term.Term{old, current}
	if same, known := a.observed[pair]; known {
		return same
	}
	same := a.try(func() bool { return a.observesAlike(old, current) }) || a.rewritten(old, current, subjectRewrites, a.observes)
	if !same && a.Cause == nil && (isMadeFrom(current, old) || a.isTidied(old, current)) {
		a.Cause = current
	}
	if a.observed == nil {
		a.observed = map[[2]*term.Term]bool{}
	}
	if a.observed[pair] = same; same {
		a.matched = append(a.matched, pair)
	}
	return same
}

// isTidied reports whether the head trims or the like what the base looked at, whatever else happened to the set-up.
func (a *attempt) isTidied(old, current *term.Term) bool {
	return current.IsPure() && slices.Contains(tidiers, RefOf(current).Name) && a.observes(old, current.Args[1])
}

// isMadeFrom reports whether the test does something more to a result.
func isMadeFrom(t, result *term.Term) bool {
	isResult := func(part *term.Term) bool { return part.Core == result.Core }
	return t.Core != result.Core && t.Op != term.Result && (slices.ContainsFunc(Spine(t), isResult) || slices.ContainsFunc(t.Args, isResult) || t.Op == term.Choice && t.Find(isResult) != nil)
}

// observesAlike is observes for two subjects of one form.
func (a *attempt) observesAlike(old, current *term.Term) bool {
	if old.Op == term.After || current.Op == term.After || isState(old) && isState(current) {
		return a.observesAfter(old, current)
	}
	if old.Op != current.Op {
		return false
	}
	switch old.Op {
	case term.Name:
		return a.sameObject(old, current)
	case term.Select:
		return a.sameObject(old, current) && a.sameContainer(old.Args[0], current.Args[0])
	case term.Index, term.Slice, term.Key:
		return a.sameContainer(old.Args[0], current.Args[0]) && (a.coversPlace(old, current) || a.sameOperands(old.Args[1:], current.Args[1:]))
	case term.Call:
		return a.observesCall(old, current)
	case term.Result:
		return old.Name == current.Name && a.observes(old.Args[0], current.Args[0])
	case term.Tuple:
		return a.printsAll(old, current)
	case term.Unknown: // a parameter, perhaps in another place
		return old.Var == current.Var
	case term.Handle:
		return true
	case term.Func:
		return a.sameOperands(old.Args, current.Args)
	case term.Operator, term.Holds, term.Choice, term.Span:
		return old.Name == current.Name && a.sameOperands(old.Args, current.Args)
	}
	// What is left is written out by the test, and so is held against something else.
	a.expectSame(old, current)
	return true
}

// observesAfter compares values that other code may have changed.
func (a *attempt) observesAfter(old, current *term.Term) bool {
	a.SetUpDiffers = true
	had := effectKeys(tampering(old)...)
	isNew := func(key string) bool { // The base cannot have checked a field that its type did not have.
		return !slices.Contains(had, key) && !a.objects.IsNewInProduction(key[strings.LastIndexByte(key, '.')+1:])
	}
	for _, effect := range tampering(current) {
		if slices.ContainsFunc(effectKeys(effect), isNew) {
			a.Cause = effect
			return false
		}
	}
	if a.decodesTidied(old, current) {
		return false
	}
	if areTallies := isTally(old) && isTally(current); isState(old) && isState(current) && !areTallies {
		was, is := contentOf(old), contentOf(current)
		return was == nil || is == nil || !a.isOtherField(was, is)
	}
	return a.observes(old.Origin(), current.Origin())
}

// sameContainer compares what a part is taken from. Where the base set that up, and the code did not give it, the head may set it up in another way.
func (a *attempt) sameContainer(old, current *term.Term) bool {
	if old.Hash == current.Hash {
		return true
	}
	if a.inCondition && gainsKey(old, current) { // it lists what is passed over
		return false
	}
	if a.isOtherHolder(old, current) || a.searchesWider(old, current) || a.decodesTidied(old, current) {
		return false
	}
	isRebuilt := a.isSetUp(old, a.base.Case) && (a.isSetUp(current, a.head.Case) || isState(old) && !isMadeFrom(current, old))
	if isRebuilt && !isReordered(old, current) || a.isUnwrappedBy(current, old) {
		a.SetUpDiffers = true
		return true
	}
	// An assignment to one field does not touch another, and one to this field is seen by itself.
	return a.observes(nonNil(withoutAssignments(old)), nonNil(withoutAssignments(current))) || a.observes(old, current)
}

// decodesTidied reports whether the head trims or the like a result before it decodes that into a variable.
func (a *attempt) decodesTidied(old, current *term.Term) bool {
	was, is := decodedResult(old), decodedResult(current)
	if was == nil || is == nil || was.Core == is.Core || a.isTidied(is, was) || !a.isTidied(was, is) {
		return false
	}
	a.Cause = is
	return true
}

// searchesWider reports whether both values are what a search of a result finds, and the head's asks less of it.
func (a *attempt) searchesWider(old, current *term.Term) bool {
	had, has := filterOf(old), filterOf(current)
	isDropped := func(clause *term.Term) bool {
		return !slices.ContainsFunc(has, func(other *term.Term) bool {
			isAsStrict := other.Op == clause.Op && (other.Name == clause.Name || other.Name == string(term.Equal))
			return isAsStrict && a.attempt(a.base, a.head).observes(askedIn(clause), askedIn(other))
		})
	}
	if len(has) == 0 || !slices.ContainsFunc(had, isDropped) {
		return false
	}
	a.Cause = current
	return true
}

// filterOf returns the things that a search, which gives nothing unless it finds, requires of an element.
func filterOf(found *term.Term) (clauses []*term.Term) {
	if found = found.Origin(); found.Op != term.Choice || !found.Args[1].Origin().IsBlank() || !isResult(found.Args[0]) {
		return nil
	}
	term.Walk(func(t *term.Term) bool {
		isBoth := t.Op == term.Operator && t.Name == "&&"
		if !isBoth && t.Find(isKey) != nil {
			clauses = append(clauses, t)
		}
		return isBoth
	}, found.Args[2])
	return clauses
}

// askedIn returns the part of an element that a clause of a filter is about.
func askedIn(clause *term.Term) *term.Term {
	for clause.Op == term.Holds || clause.Op == term.Operator {
		clause = clause.Args[max(0, slices.IndexFunc(clause.Args, func(t *term.Term) bool { return t.Find(isKey) != nil }))]
	}
	return clause
}

// gainsKey reports whether the test writes a constant key into a map that the base's did not have.
func gainsKey(old, current *term.Term) bool {
	keysOf := func(t *term.Term) (keys []uint64) {
		for _, pair := range slices.Concat(t.Origin().Args, builders(t)) {
			if pair.Op == term.Pair && pair.Args[1].Rank <= term.Named {
				keys = append(keys, pair.Args[1].Hash)
			}
		}
		return keys
	}
	had := keysOf(old)
	return current.Origin().Op == term.Map && slices.ContainsFunc(keysOf(current), func(key uint64) bool { return !slices.Contains(had, key) })
}

// coversPlace reports whether the head checks x[i] for each i of a constant range, which holds the place that the base looked at.
func (a *attempt) coversPlace(old, current *term.Term) bool {
	if old.Op != term.Index || current.Args[1].Op != term.Span || !a.head.Repeated {
		return false
	}
	place, low, high := old.Args[1], current.Args[1].Args[0], current.Args[1].Args[1]
	return term.Relate(term.Less, place, low).Is(false) && term.Relate(term.Less, place, high).Is(true) && a.use(inRange)
}

// isUnwrappedBy reports whether the head has errors.As fill a variable from the error whose type the base asserted.
func (a *attempt) isUnwrappedBy(variable, err *term.Term) bool {
	return isState(variable) && slices.ContainsFunc(a.head.Case.Checks, func(c *check.Check) bool {
		return c.Relation == term.As && !c.Not && c.Step <= a.head.Step && a.observes(err, c.Subject)
	}) && a.use(unwrapped)
}

// nonNil drops the arms of a choice that are nil, since a run that takes a part of one of those panics.
func nonNil(t *term.Term) *term.Term {
	return term.OverArms(t, func(arm *term.Term) *term.Term { return arm }, func(choice, then, otherwise *term.Term) *term.Term {
		switch {
		case then.Op == term.Nil || then.Op == term.Zero || then.Hash == otherwise.Hash:
			return otherwise
		case otherwise.Op == term.Nil || otherwise.Op == term.Zero:
			return then
		}
		return choice
	})
}

func (a *attempt) sameOperands(old, current []*term.Term) bool {
	return slices.EqualFunc(old, current, func(x, y *term.Term) bool {
		if x.Op == term.After && isState(x) || x.Rank == term.Observed || x.Op == term.Call && !x.IsPure() {
			return a.observes(x, y)
		}
		a.expectSame(x, y)
		return true
	})
}

// expectSame records how two constants that say what to look at differ.
func (a *attempt) expectSame(old, current *term.Term) {
	a.Differences = append(a.Differences, a.differences(old, current)...)
}

// printsAll reports whether an example still prints each result that it did.
func (a *attempt) printsAll(old, current *term.Term) bool {
	rest := current.Args
	for _, printed := range old.Args {
		if printed.Rank < term.Built {
			continue
		}
		i := slices.IndexFunc(rest, func(t *term.Term) bool { return a.observes(printed, t) })
		if i < 0 {
			a.Cause = current
			return false
		}
		rest = rest[i+1:]
	}
	a.SetUpDiffers = true
	return true
}
