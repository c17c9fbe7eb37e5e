package prove

import (
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/load"
)

// This file compares two calls, and the names in them.

func (a *attempt) observesCall(old, current *term.Term) bool {
	if !a.sameCallee(old, current) {
		return false
	}
	if onlyReads(old) {
		return a.sameOperands(Operands(old), Operands(current))
	}
	was, is := receiverOf(old), receiverOf(current)
	if a.SetUpDiffers = true; was != nil && is != nil && a.isOtherField(was.Origin(), is.Origin()) {
		return false
	}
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

// isOtherField reports whether two receivers are two fields of one result, which both stay.
func (a *attempt) isOtherField(old, current *term.Term) bool {
	areFields := old.Op == term.Select && current.Op == term.Select && old.Name != current.Name && old.Args[0].Core == current.Args[0].Core
	return areFields && CallOf(old) != nil && !a.isSetUp(old.Args[0], a.base.Case) && !a.objects.Left(RefOf(old)) && !a.objects.Came(RefOf(current))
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
