package prove

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// Inputs is what one case, without the cases within it or around it, gives to the code under test.
type Inputs struct {
	// Values are the literals and names in its steps and subjects, once for each use.
	Values []*term.Term

	terms     map[*term.Term]bool // every part of those steps and subjects
	cores     map[uint64]bool     // of the values
	parts     map[uint64]bool     // the cores of those terms and of all the steps, once setsUp needs them
	tally     *tally              // see tallyOf
	fields    []string            // that it sets
	whole     []*term.Term        // the values, without those that others were folded from
	workedOn  map[uint64]bool     // the cores of the receivers and arguments of its steps
	variables map[string]bool
	untaken   []*term.Term // see begunInputs
}

// Inputs returns a case's own inputs.
func (p *Prover) Inputs(c *check.Case) *Inputs {
	in := p.begunInputs(c)
	if roots := in.untaken; roots != nil {
		in.untaken = nil
		in.take(roots)
	}
	return in
}

// begunInputs knows what the steps work on. It has not yet gone through their parts, which costs far more.
func (p *Prover) begunInputs(c *check.Case) *Inputs {
	if p.inputs[c] == nil {
		p.inputs[c] = &Inputs{terms: map[*term.Term]bool{}, cores: map[uint64]bool{}, workedOn: map[uint64]bool{}, variables: map[string]bool{}}
		p.inputs[c].untaken = p.rootsOf(c)
	}
	return p.inputs[c]
}

// rootsOf returns a case's steps and the set-up of its subjects, without what only says what is expected.
func (p *Prover) rootsOf(c *check.Case) (roots []*term.Term) {
	in := p.inputs[c]
	var wants []*term.Term
	var claims []check.Claim
	looks := map[*term.Term]bool{} // the calls whose results are checked
	for _, ch := range c.Checks {
		for _, claim := range ch.Escapes() {
			if wants = append(append(wants, claim.Want), claim.Options...); claim.Subject.Wanted || claim.Subject.Rank == term.Constant {
				wants = append(wants, claim.Subject)
			} else if !claim.Subject.IsError || !claim.IsNil() && !claim.Negated().IsNil() {
				claims, looks[CallOf(claim.Subject)] = append(claims, claim), true
			} else if call := CallOf(claim.Subject); call != nil && fileNameIn(call) != nil { // The file's name is what is expected.
				looks[call], looks[call.Args[1]] = true, true
			}
		}
	}
	expected := map[*term.Term]bool{}
	term.Walk(func(t *term.Term) bool {
		expected[t], in.variables[t.Var] = true, true
		return true
	}, wants...)
	if len(c.Steps) > 0 { // one of which may make what the cases within it expect
		term.Walk(func(t *term.Term) bool { expected[t] = true; return true }, wantsWithin(c)...)
	}
	for _, step := range c.Steps {
		if !looks[step] && !onlyBuilds(step, expected) {
			roots = append(roots, step)
			in.noteOperands(step)
		}
	}
	for _, claim := range claims {
		for t := claim.Subject; t != nil; t = inner(t) {
			isCall := t.Op == term.Call && !onlyReads(t)
			switch {
			case isTally(t):
			case isState(t):
				roots = append(roots, t)
			case isCall && !in.terms[t]:
				roots = append(roots, slices.DeleteFunc(slices.Clone(Operands(t)), func(arg *term.Term) bool {
					return fileNameIn(t) != nil || p.isAsked(arg, t, claim, c)
				})...)
			case t.IsPure() && t.Results > 1: // a standard parser, as the function under test
				roots = append(roots, t)
			}
			if in.terms[t], in.variables[t.Var] = true, true; isCall || isState(t) {
				break
			}
		}
	}
	return roots
}

func wantsWithin(c *check.Case) (wants []*term.Term) {
	for _, child := range c.Children {
		for part := range child.All() {
			for _, ch := range part.Checks {
				wants = append(append(wants, ch.Want), ch.Options...)
			}
		}
	}
	return wants
}

func (in *Inputs) take(roots []*term.Term) {
	isPart := map[*term.Term]bool{} // of a call, as what it calls, or of a constant that was folded
	term.Walk(func(t *term.Term) bool {
		// The code cannot read a row whose type is the test's own, and what is named as expected is kept for later.
		if t.IsRow && t.Layout != nil || t.Op == term.Field && check.SoundsExpected(t.Name) || isKeyOfExpected(t) {
			return false
		}
		in.terms[t], in.variables[t.Var] = true, true
		switch {
		case t.Op == term.Call:
			isPart[t.Args[0]] = true
		case t.Op == term.Struct && t.Pointer && len(t.Args) == 0: // new(x) takes a type or a value
			in.cores[term.NewName("", t.Name).Core] = true
		case t.Op == term.Field && !t.Args[0].IsZero():
			in.fields = append(in.fields, t.Name)
		case t.Op == term.Literal, t.Op == term.Name && !isPart[t]:
			if in.Values, in.cores[t.Core] = append(in.Values, t), true; !isPart[t] {
				in.whole = append(in.whole, t)
			}
			for _, from := range t.Args {
				isPart[from] = true
			}
		}
		return isOpen(t)
	}, roots...)
}

// isKeyOfExpected reports whether t reads a name or the like off a value that is named as expected.
// To look the result up by that does not give the code the rest of the value.
func isKeyOfExpected(t *term.Term) bool {
	_, name := t.Callee()
	isGetter := strings.HasPrefix(name, "Get") && len(t.Args) == 1 && receiverOf(t) != nil
	return (isGetter || name == "ObjectKeyFromObject") && slices.ContainsFunc(Operands(t), func(value *term.Term) bool { return value.Wanted })
}

// onlyBuilds reports whether a step makes an expected value, or works on such values and on nothing else, as sorting one does.
func onlyBuilds(step *term.Term, expected map[*term.Term]bool) bool {
	if expected[step] {
		return true
	}
	if step.Op != term.Call {
		return step.Op == term.Field && step.Args[0].Wanted
	}
	operands := Operands(step)
	isOther := func(t *term.Term) bool { return !t.Wanted && (!IsStandard(step) || !expected[t.Origin()]) }
	return len(operands) > 0 && !slices.ContainsFunc(operands, isOther)
}

func (in *Inputs) noteOperands(step *term.Term) {
	if step.Op != term.Call || step.IsPure() {
		return
	}
	for _, operand := range Operands(step) {
		for operand = operand.Origin(); operand.Op == term.Select; operand = operand.Args[0].Origin() {
			in.workedOn[operand.Core] = true
		}
		in.workedOn[operand.Core] = true
	}
}

// isOpen reports whether the parts of t are worth a look. A length or a
// comparison that was folded says little of what it was folded from.
func isOpen(t *term.Term) bool {
	_, isText := t.Text()
	return t.Op != term.Literal || isText || !slices.ContainsFunc(t.Args, func(from *term.Term) bool { return !from.IsNumber() })
}

// around reports whether the inputs of a case, or of one around it, pass a test.
func (p *Prover) around(c *check.Case, test func(*Inputs) bool) bool {
	for ; c != nil; c = c.Parent {
		if test(p.Inputs(c)) {
			return true
		}
	}
	return false
}

// gives reports whether a case hands that very term to the code.
func (p *Prover) gives(c *check.Case, t *term.Term) bool {
	return p.around(c, func(in *Inputs) bool { return in.terms[t] || in.terms[t.Origin()] })
}

func (p *Prover) isWorkedOn(t *term.Term, c *check.Case) bool {
	return c != nil && (p.begunInputs(c).workedOn[t.Core] || p.isWorkedOn(t, c.Parent))
}

func (p *Prover) hasVariable(c *check.Case, name string) bool {
	return p.around(c, func(in *Inputs) bool { return in.variables[name] })
}

// Has reports whether a literal or a name is among the values.
func (in *Inputs) Has(value *term.Term) bool { return in.cores[value.Core] }

// Feeds reports whether a case, one around it or one within it gives the code a value like that.
func (p *Prover) Feeds(c *check.Case, value *term.Term) bool {
	for part := range c.All() {
		if p.Inputs(part).Has(value) {
			return true
		}
	}
	return p.around(c.Parent, func(in *Inputs) bool { return in.Has(value) })
}

// FeedsItself is Feeds for a value so common that one like it says nothing: it must be that very term.
func (p *Prover) FeedsItself(c *check.Case, value *term.Term) bool {
	for part := range c.All() {
		if p.Inputs(part).terms[value] {
			return true
		}
	}
	return p.gives(c.Parent, value)
}

// Leaves returns the literals and names that the terms are made of.
func Leaves(roots ...*term.Term) (found []*term.Term) {
	callees := map[*term.Term]bool{}
	term.Walk(func(t *term.Term) bool {
		if t.Op == term.Call {
			callees[t.Args[0]] = true
		}
		if t.Op == term.Literal || t.Op == term.Name && !callees[t] {
			found = append(found, t)
		}
		return t.Op != term.Literal
	}, roots...)
	return found
}

// Sets reports whether the case gives a value to a field with that name.
func (in *Inputs) Sets(field string) bool { return slices.Contains(in.fields, field) }
