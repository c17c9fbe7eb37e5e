package prove

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/load"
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
	if !same && a.Cause == nil && isMadeFrom(current, old) {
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
		return a.sameContainer(old.Args[0], current.Args[0]) && a.sameOperands(old.Args[1:], current.Args[1:])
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
	had := tampering(old)
	for _, effect := range tampering(current) {
		if !slices.ContainsFunc(had, func(other *term.Term) bool { return effectName(other) == effectName(effect) }) {
			a.Cause = effect
			return false
		}
	}
	if isState(old) && isState(current) {
		return true
	}
	return a.observes(old.Origin(), current.Origin())
}

// isState reports whether t is a variable that the test set up and left to the code to fill in or change.
func isState(t *term.Term) bool {
	if receiver := receiverOf(t); receiver != nil && RefOf(t).Name == "Load" && len(t.Args) == 1 {
		return isAtomic(receiver)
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

var atomicTypes = strings.Fields("Bool Int32 Int64 Uint32 Uint64 Uintptr Pointer Value")

// isAtomic reports whether t is a variable of the test that is declared with a type of sync/atomic.
func isAtomic(t *term.Term) bool {
	return t.Origin().IsBlank() && slices.Contains(atomicTypes, t.Origin().Name)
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

func effectName(effect *term.Term) string {
	if sorts(effect) {
		return "sort"
	}
	return RefOf(effect).Name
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

// sameContainer compares what a part is taken from. Where the base set that up, and the code did not give it, the head may set it up in another way.
func (a *attempt) sameContainer(old, current *term.Term) bool {
	if old.Hash == current.Hash {
		return true
	}
	isWrittenOut := current.Origin().IsComposite() && (!current.Origin().IsBlank() || len(builders(current)) > 0)
	if a.strict && isWrittenOut || a.inCondition && isWrittenOut && current.Origin().Op == term.Map { // it lists what is passed over
		return a.Same(old, current)
	}
	isRebuilt := a.isSetUp(old, a.base.Case) && (a.isSetUp(current, a.head.Case) || isState(old) && !isMadeFrom(current, old))
	if isRebuilt && !isReordered(old, current) || a.isUnwrappedBy(current, old) {
		a.SetUpDiffers = true
		return true
	}
	// An assignment to one field does not touch another, and one to this field is seen by itself.
	return a.observes(nonNil(withoutAssignments(old)), nonNil(withoutAssignments(current)))
}

// isUnwrappedBy reports whether the head has errors.As fill a variable from the error whose type the base asserted.
func (a *attempt) isUnwrappedBy(variable, err *term.Term) bool {
	return isState(variable) && slices.ContainsFunc(a.head.Case.Checks, func(c *check.Check) bool {
		return c.Relation == term.As && !c.Not && c.Step <= a.head.Step && a.observes(err, c.Subject)
	}) && a.use(unwrapped)
}

// isFixture reports whether a helper made a value for the test to call methods on.
func isFixture(t *term.Term, in *check.Check) bool {
	made := t.Origin()
	return made.Op == term.Call && made.At.Node != nil && in.Via.Node == nil && in.Case.Decl != nil && !in.Case.Decl.Encloses(made.At)
}

// nonNil drops the arms of a choice that are nil, since a run that takes a part of one of those panics.
func nonNil(t *term.Term) *term.Term {
	if t.Op != term.Choice {
		return t
	}
	then, otherwise := nonNil(t.Args[0]), nonNil(t.Args[1])
	switch {
	case then.Op == term.Nil || then.Op == term.Zero || then.Hash == otherwise.Hash:
		return otherwise
	case otherwise.Op == term.Nil || otherwise.Op == term.Zero:
		return then
	}
	return t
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

func (a *attempt) observesCall(old, current *term.Term) bool {
	if !a.sameCallee(old, current) {
		return false
	}
	if onlyReads(old) {
		return a.sameOperands(old.Args[1:], current.Args[1:])
	}
	a.SetUpDiffers = true
	was, is := receiverOf(old), receiverOf(current)
	if isAccessor := was != nil && len(old.Args) == 1 && len(current.Args) == 1; isAccessor {
		return isFixture(was, a.base) && !isMadeFrom(is, was) || a.sameContainer(was, is)
	}
	if len(old.Args) == len(current.Args) {
		for i, arg := range old.Args[1:] {
			if a.strict && arg.Rank < term.Observed || a.isAsked(arg, old, a.claim, a.base.Case) {
				a.expectSame(arg, current.Args[1+i])
			}
		}
	}
	return true
}

func (a *attempt) sameCallee(old, current *term.Term) bool {
	was, is := old.Args[0], current.Args[0]
	if was.Op == is.Op && (was.Op == term.Select || was.Op == term.Name) {
		return a.sameObject(old, current)
	}
	// A function value is a part of the set-up, unless one side names what it calls.
	return was.Op != term.Name && is.Op != term.Name && was.Op != term.Select && is.Op != term.Select
}

// isAsked reports whether an argument of a claim's call says what a result must be like, and is no input.
func (p *Prover) isAsked(arg, call *term.Term, claim check.Claim, in *check.Case) bool {
	_, isYesOrNo := claim.Want.Truth()
	switch {
	case arg.Op == term.Tuple && arg.Name == check.TypeArguments:
		return true
	case arg.Rank == term.Observed && !arg.Wanted, arg == receiverOf(call), isState(arg) && !arg.Wanted:
		return false
	case isYesOrNo && arg.Find(func(t *term.Term) bool { return t.Wanted && t.Op != term.Func }) != nil:
		return true
	case IsStandard(call): // a look-up, such as header.Get("Age")
		return arg.Op == term.Literal && (call.Results <= 1 && claim.Want.Op != term.Nil || RefOf(call).Name == "LookupEnv")
	}
	// A yes or no on something that the code gave is a comparison of the project's own.
	return isYesOrNo && !isFlag(arg) && slices.ContainsFunc(Operands(call), func(t *term.Term) bool {
		return isResult(t) && !p.isSetUp(t, in) && CallOf(t) != nil && !IsStandard(CallOf(t))
	})
}

// sameObject reports whether two names, fields or callees stand for one object.
func (a *attempt) sameObject(old, current *term.Term) bool {
	was, is := a.refOf(old), a.refOf(current)
	switch {
	case was.Name == is.Name && was.Pkg == is.Pkg:
		return true
	case a.objects.Same(was, is):
		return a.use(moved)
	}
	return (a.objects.Renamed(was, is) || was.Member && is.Member && a.isRenamedInTest(was.Name, is.Name)) && a.use(renamed)
}

// isRenamedInTest reports whether a field of a type that a test declares for itself left, and another came.
func (a *attempt) isRenamedInTest(was, is string) bool {
	if a.base == nil || a.base.Case == nil || a.head.Case == nil {
		return false
	}
	old, current := a.base.Case.Decl, a.head.Case.Decl
	return !load.Mentions(current.Bytes(), was) && !load.Mentions(old.Bytes(), is) && declaresField(old, was) && declaresField(current, is)
}

func declaresField(d *analyzer.Decl, name string) bool {
	for n := range ast.Preorder(d.Node) {
		if layout, ok := n.(*ast.StructType); ok && term.Member(term.NewStruct(layout), name).Op != term.Select {
			return true
		}
	}
	return false
}

// refOf is RefOf, but for the method that a mock expects, which the model holds as a plain name.
func (a *attempt) refOf(t *term.Term) correspond.Ref {
	r := RefOf(t)
	for _, c := range []*check.Check{a.base, a.head} {
		if c != nil && (c.Relation == term.Called || c.Aspect == check.Calls) && r.Name == c.Subject.Name && r.Pkg == "" {
			return correspond.Ref{Name: r.Name, Member: true}
		}
	}
	return r
}

// isRetyped reports whether what gives a subject its value has left, or gives another type in the head.
func (a *attempt) isRetyped(subject *term.Term) bool {
	for _, t := range Spine(subject) {
		if r := RefOf(t); r.Name != "" && !onlyReads(t) {
			return a.hasChanged(r)
		}
	}
	return false
}
