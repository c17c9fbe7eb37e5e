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

// This file compares two calls, and the names in them.

func (a *attempt) observesCall(old, current *term.Term) bool {
	if !a.sameCallee(old, current) {
		return false
	}
	if onlyReads(old) {
		return a.sameOperands(Operands(old), Operands(current))
	}
	was, is := receiverOf(old), receiverOf(current)
	if a.SetUpDiffers = true; a.areBothSetUp(old, current) || was != nil && is != nil && a.isOtherHolder(was, is) {
		return false
	}
	if len(Operands(old)) == len(Operands(current)) && !a.objects.Resigned(RefOf(old)) {
		for i, operand := range Operands(old) {
			now, isWhatItReads := Operands(current)[i], operand == was || len(Operands(old)) == 1
			if isWhatItReads && a.isRepaired(operand, now) || a.unfolded > 0 && a.differsInWrapper(operand, now) {
				a.Cause = now
				return false
			}
		}
	}
	if name, other := fileNameIn(old), fileNameIn(current); name != nil && other != nil {
		a.expectSame(name, other)
	}
	if isAccessor := was != nil && len(old.Args) == 1 && len(current.Args) == 1; isAccessor {
		return isFixture(was, a.base) && !isMadeFrom(is, was) || a.sameContainer(was, is)
	}
	if len(old.Args) == len(current.Args) {
		for i, arg := range old.Args[1:] {
			isAsked := a.isAsked(arg, old, a.claim, a.base.Case) && !isSameHeader(old, current)
			if a.strict && arg.Rank < term.Observed || isAsked {
				a.expectSame(arg, current.Args[1+i])
			}
		}
	}
	return true
}

// differsInWrapper reports whether an argument differs that no test gave: it is part of what a function that was looked through does.
func (a *attempt) differsInWrapper(old, current *term.Term) bool {
	isSupplied := func(t *term.Term) bool {
		isOwnWork := t.Op == term.Literal || t.Op == term.Call && !IsStandard(t)
		return isOwnWork && t.At.File != nil && !t.At.File.IsTest() && !check.IsSupportPackage(t.At.File.Dir())
	}
	return (isSupplied(old) || isSupplied(current)) && !a.Same(old, current) && (old.Op != term.Call || !a.observes(old, current))
}

// fileNameIn returns the constant that ends the path of a file which a call looks for in a folder that is made at run time, or nil.
func fileNameIn(call *term.Term) *term.Term {
	pkg, name := call.Callee()
	if pkg != "os" || !slices.Contains(fileLookUps, name) || len(call.Args) != 2 || call.Args[1].Rank != term.Observed {
		return nil
	}
	if parts := call.Args[1].Args; len(parts) > 1 && parts[len(parts)-1].Op == term.Literal {
		return parts[len(parts)-1]
	}
	return nil
}

var (
	fileLookUps = strings.Fields("ReadFile Open Stat Lstat")
	keyLookUps  = strings.Fields("Get Values At")
)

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
	case len(call.Args) == 2 && arg.Op == term.Literal && p.looksUpInResult(call, in):
		return true
	case IsStandard(call): // a look-up, such as header.Get("Age")
		return arg.Op == term.Literal && (call.Results <= 1 && claim.Want.Op != term.Nil || RefOf(call).Name == "LookupEnv")
	}
	// A yes or no on something that the code gave is a comparison of the project's own.
	return isYesOrNo && !isFlag(arg) && slices.ContainsFunc(Operands(call), func(t *term.Term) bool {
		return isResult(t) && !p.isSetUp(t, in) && CallOf(t) != nil && !IsStandard(CallOf(t))
	})
}

// looksUpInResult reports whether a call asks a result for one of its entries, as resp.Header.Get does.
func (p *Prover) looksUpInResult(call *term.Term, in *check.Case) bool {
	holder := receiverOf(call)
	if holder == nil || call.Results > 1 || !slices.Contains(keyLookUps, RefOf(call).Name) || !isResult(holder) {
		return false
	}
	return holder.Op == term.Select && !p.isWorkedOn(holder, in)
}

// isSameHeader reports whether two look-ups in a Header differ at most in the case of their keys, which HTTP ignores. Running can tell.
func isSameHeader(old, current *term.Term) bool {
	holder := receiverOf(old)
	if holder == nil || RefOf(holder).Name != "Header" || len(old.Args) != 2 {
		return false
	}
	was, _ := old.Args[1].Text()
	is, isText := current.Args[1].Text()
	return isText && strings.EqualFold(was, is)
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
