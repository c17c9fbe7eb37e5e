package prove

import (
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// This file tells the values that a test sets up from those that the code gives, and what the test does to either.

// isTally reports whether t counts the results that pass a test, which then says what is looked at.
func isTally(t *term.Term) bool {
	choice := t.Origin()
	return choice.Op == term.Choice && choice.Args[0].Op == term.Operator && choice.Args[2].Find(isKey) != nil
}

// isState reports whether t is a variable that the test set up and left to the code to fill in or change.
func isState(t *term.Term) bool {
	if receiver := receiverOf(t); receiver != nil && RefOf(t).Name == "Load" && len(t.Args) == 1 {
		return check.IsAtomic(receiver)
	}
	if t.Op == term.Operator && t.Name == "+" && len(t.Args) == 2 && t.Args[1].Op == term.Literal && t.Var != "" { // a counter
		return isState(t.Args[0])
	}
	origin, isGathering := t.Origin(), t.Op == term.Choice && t.Args[0].Origin().IsGrown()
	if t.Op != term.After && !isGathering || origin.Op == term.Name {
		return false
	}
	call := CallOf(origin)
	isDerived := slices.ContainsFunc(Spine(origin), func(t *term.Term) bool { return t.Op == term.Key || t.Op == term.Operator && t.Name == "<-" })
	return isMade(origin) || call == nil && !isDerived && origin.Op != term.Unknown && origin.Op != term.Handle && origin.Op != term.Select
}

// isRecordedOnce reports whether a stub fills in a variable only while a flag of the test's says that it has not yet.
func isRecordedOnce(t *term.Term) bool {
	if t.Op != term.Choice {
		return false
	}
	notYet := t.Args[2]
	return isState(t.Args[1]) && notYet.Name == "!" && isState(notYet.Args[0]) && notYet.Args[0].Origin().Is(false)
}

func isMade(t *term.Term) bool {
	pkg, name := t.Callee()
	return pkg == "builtin" && (name == "make" || name == "new")
}

// tampering lists what the test itself does to a result before it looks: sorting it, deleting from it or assigning to a part of it.
func tampering(t *term.Term) (effects []*term.Term) {
	for ; t.Op == term.After; t = t.Args[0] {
		if len(t.Args) < 2 {
			continue
		}
		effect := t.Args[1]
		pkg, name := effect.Callee()
		assigns := effect.Op != term.Call && (isFilledIn(t.Args[0]) || t.Args[0].Rank == term.Observed && !isState(t))
		if assigns || sorts(effect) || pkg == "builtin" && name == "delete" {
			effects = append(effects, effect)
		}
	}
	return effects
}

// effectKey tells what a piece of tampering does, and to which part.
func effectKey(effect *term.Term) string {
	switch name := RefOf(effect).Name; {
	case sorts(effect):
		return "sort"
	case effect.Op == term.Field && effect.Args[0].Op == term.After && len(effect.Args[0].Args) > 1 && effect.Args[0].Args[1].Op == term.Field:
		return name + "." + effectKey(effect.Args[0].Args[1])
	case effect.Op == term.Call && len(effect.Args) == 3 && effect.Args[2].Op == term.Literal: // the key that is deleted
		return name + " " + effect.Args[2].String()
	default:
		return name
	}
}

// contentOf returns the one result that the test gathers in a map of its own, or nil.
func contentOf(state *term.Term) *term.Term {
	effects := builders(state)
	if len(effects) == 1 && effects[0].Op == term.Pair && effects[0].Args[0].Op == term.Select && isResult(effects[0].Args[0]) {
		return effects[0].Args[0]
	}
	return nil
}

// isFilledIn reports whether a call was given the value's address, as a decoder is.
func isFilledIn(t *term.Term) bool {
	for ; t.Op == term.After; t = t.Args[0] {
		if len(t.Args) > 1 && t.Args[1].Op == term.Call && t.Origin().IsBlank() {
			return true
		}
	}
	return false
}

func isReordered(old, current *term.Term) bool {
	return slices.ContainsFunc(tampering(current), sorts) && !slices.ContainsFunc(tampering(old), sorts)
}

func withoutAssignments(t *term.Term) *term.Term {
	for t.Op == term.After && len(t.Args) > 1 && t.Args[1].Op == term.Field && !isState(t) {
		t = t.Args[0]
	}
	return t
}

// isSetUp reports whether a value is there for the code to work on, and is not what it gave back.
func (p *Prover) isSetUp(t *term.Term, in *check.Case) bool {
	origin := t.Origin()
	switch {
	case isState(t), origin.Op == term.Handle, origin.Op == term.Unknown:
		return true
	case origin.Op == term.Select && origin.Args[0].Origin().Op == term.Handle: // a field of the suite
		return true
	case origin.Op == term.Name:
		return t.Op == term.After // a variable of the tests
	case origin.Op == term.Call && IsStandard(origin): // a response, a command or a file's details
		return !onlyReads(origin)
	}
	return origin.Rank < term.Observed || p.isWorkedOn(origin, in)
}

// isFixture reports whether a helper made a value for the test to call methods on.
func isFixture(t *term.Term, in *check.Check) bool {
	made := t.Origin()
	return made.Op == term.Call && made.At.Node != nil && in.Via.Node == nil && in.Case.Decl != nil && !in.Case.Decl.Encloses(made.At)
}
