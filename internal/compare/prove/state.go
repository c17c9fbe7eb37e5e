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

// effectKeys tells what some tampering does, and to which parts.
func effectKeys(effects ...*term.Term) (keys []string) {
	for _, effect := range effects {
		var within []*term.Term // the assignments to parts of the part that it assigns to
		for t := effect.Args[0]; effect.Op != term.Call && t.Op == term.After && len(t.Args) > 1 && t.Args[1].Op == term.Field; t = t.Args[0] {
			within = append(within, t.Args[1])
		}
		switch name := RefOf(effect).Name; {
		case sorts(effect):
			keys = append(keys, "sort"+directionOf(effect))
		case len(within) > 0:
			for _, key := range effectKeys(within...) {
				keys = append(keys, name+"."+key)
			}
		case effect.Op == term.Call && len(effect.Args) == 3 && effect.Args[2].Op == term.Literal: // the key that is deleted
			keys = append(keys, name+" "+effect.Args[2].String())
		default:
			keys = append(keys, name)
		}
	}
	return keys
}

// directionOf returns " down" for a sort whose function plainly puts the greater element first.
func directionOf(sort *term.Term) string {
	less := sort.Args[len(sort.Args)-1]
	if less.Op != term.Func || len(less.Args) != 1 || less.Args[0].Op != term.Holds || len(less.Args[0].Args) != 2 {
		return ""
	}
	usesParameter := func(t *term.Term, place string) bool {
		return t.Find(func(part *term.Term) bool { return part.Op == term.Unknown && part.Name == place }) != nil
	}
	if first, second := less.Args[0].Args[0], less.Args[0].Args[1]; !usesParameter(first, "0") && !usesParameter(second, "1") {
		return " down"
	}
	return ""
}

// decodedResult returns the result that was last decoded into a variable of the test, or nil.
func decodedResult(t *term.Term) *term.Term {
	for ; t.Op == term.After; t = t.Args[0] {
		if call := t.Args[len(t.Args)-1]; len(t.Args) > 1 && RefOf(call).Name == "Unmarshal" && len(call.Args) == 3 && isResult(call.Args[1]) {
			return call.Args[1]
		}
	}
	return nil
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
	return slices.ContainsFunc(tampering(current), func(effect *term.Term) bool {
		return sorts(effect) && !slices.Contains(effectKeys(tampering(old)...), effectKeys(effect)[0])
	})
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
