package prove

import (
	"maps"
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// A test often expects back what it gave to the code, or a field of a record that it had the code make.
// An edit to that value is one to the set-up. To expect another of the inputs is not.

// isReadOffSetUp reports whether both expected values are read off one and the same part of the set-up.
func (a *attempt) isReadOffSetUp(old, current *term.Term) bool {
	if a.base == nil || a.strict || old.Rank < term.Observed && a.hasSameInputs() {
		return false
	}
	was, is := a.sourceOf(old, a.base), a.sourceOf(current, a.head)
	if was == nil || is == nil || !a.readsSameFields(old, current) {
		return false
	}
	isFromIt := slices.ContainsFunc(Spine(is), func(t *term.Term) bool { return t.Core == was.Core })
	if isFromIt || was.Var != "" && was.Var == is.Var {
		return true
	}
	return !a.setsUp(a.head.Case, was) && !a.setsUp(a.base.Case, is)
}

// sourceOf returns the input or the record that an expected value is taken from, or nil.
func (a *attempt) sourceOf(t *term.Term, in *check.Check) *term.Term {
	if call := makerOf(t); call != nil {
		isUsed := func(operand *term.Term) bool { return isResult(operand) && a.gives(in.Case, operand) }
		if call != CallOf(in.Subject) && !IsStandard(call) && slices.ContainsFunc(Operands(call), isUsed) {
			return call
		}
		return nil
	}
	if list := measuredValue(t); list != nil {
		t = list
	}
	if isConstantWant := t.Op == term.Literal && t.Wanted; isConstantWant || !a.gives(in.Case, t) {
		return nil
	}
	return t
}

// isInput reports whether a value that a check is about was given to the call that it is held against.
func isInput(value *term.Term, in *check.Check) bool {
	call := CallOf(in.Want)
	return call != nil && call != value && term.FindIn(func(t *term.Term) bool { return t == value }, call.Args[1:]...) != nil
}

// makerOf returns the call whose result t is a field of, or nil. It looks into a list in which the test keeps results.
func makerOf(t *term.Term) *term.Term {
	if t.Op != term.Select {
		return nil
	}
	for _, part := range Spine(t) {
		if part.Op != term.Index {
			continue
		}
		list, place := part.Args[0], part.Args[1]
		for _, effect := range builders(list) {
			if effect.Op == term.Pair && effect.Args[1].Hash == place.Hash {
				return CallOf(effect.Args[0])
			}
		}
		if _, isConstant := place.Integer(); isConstant && list.Origin().Op == term.List && !list.IsGathered() {
			return CallOf(term.Element(list.Origin(), place))
		}
	}
	return CallOf(t)
}

func (a *attempt) readsSameFields(old, current *term.Term) bool {
	if isOtherPlace(old, current) {
		return false
	}
	for ; old.Op == term.Select && current.Op == term.Select; old, current = old.Args[0], current.Args[0] {
		if !a.sameObject(old, current) {
			return false
		}
	}
	return true
}

// setsUp reports whether a case, or one around it, makes a value like that or gives one to the code.
func (p *Prover) setsUp(c *check.Case, value *term.Term) bool {
	for ; c != nil; c = c.Parent {
		in := p.Inputs(c)
		if in.parts == nil {
			in.parts = map[uint64]bool{}
			for _, t := range slices.AppendSeq(slices.Clone(c.Steps), maps.Keys(in.terms)) {
				in.parts[t.Core] = true
			}
		}
		if in.parts[value.Core] {
			return true
		}
	}
	return false
}
