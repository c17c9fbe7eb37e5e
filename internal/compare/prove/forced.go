package prove

import (
	"go/ast"
	"slices"
	"strconv"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/correspond"
)

// This file has the rewrites that a changed declaration forces. Each needs that declaration as its evidence.

// sameResult follows a call's error, or its first result, when the number of results changes.
func (a *attempt) sameResult(old, current *term.Term) (was, is *term.Term) {
	was, is = callIn(old), callIn(current)
	if was.Op != term.Call || is.Op != term.Call || was == old && is == current {
		return nil, nil
	}
	if old.IsError != current.IsError && a.claim.Want != nil && a.claim.Want.Op != term.Nil || was.Results == is.Results {
		return nil, nil
	}
	keepsPlace := old.Name == "last" && current.Name == strconv.Itoa(int(was.Results)-1) || current.Name == "last" && old.Name == strconv.Itoa(int(is.Results)-1)
	if keepsPlace || IsLastResult(old) && IsLastResult(current) || a.objects.Retyped(RefOf(was)) && old.IsError == current.IsError {
		return was, is
	}
	return nil, nil
}

// A hop is one named step of a spine: a field, a method or a function.
type hop = *term.Term

// hopsOf returns the hops of a subject, down to the first call that is given anything.
// It also reports whether the test does nothing else on the way, such as cutting or computing.
func hopsOf(subject *term.Term) (hops []hop, plain bool) {
	plain = true
	var callee *term.Term
	for _, t := range Spine(subject) {
		switch {
		case t == callee:
		case t.Op == term.Call && onlyReads(t):
			plain = plain && (check.IsConversion(t) || RefOf(t).Name == "Collect")
		case t.Op == term.Call && len(t.Args) > 1:
			return append(hops, t), plain
		case t.Op == term.Call:
			hops, callee = append(hops, t), t.Args[0]
		case t.Op == term.Select, t.Op == term.Name:
			hops = append(hops, t)
		case t.Op == term.After && len(t.Args) > 1 && t.Args[1].Op == term.Call && t.Origin().IsBlank(): // filled in by a call
			return append(hops, t.Args[1]), plain
		case t.Op == term.Slice, t.Op == term.Operator && t.Name != "<-", t.Op == term.Holds:
			plain = false
		}
	}
	return hops, plain
}

// reshape follows a value to where the changed code now keeps it.
func (a *attempt) reshape(old, current *term.Term) (was, is *term.Term) {
	had, wasPlain := hopsOf(old)
	has, isPlain := hopsOf(current)
	if len(had) == 0 || len(has) == 0 || !wasPlain || !isPlain || old.IsError != current.IsError || a.isSibling(had[0], has[0]) || isOtherPlace(old, current) {
		return nil, nil
	}
	a.SetUpDiffers = true
	isKept := func(t hop) bool {
		return slices.ContainsFunc(has, func(other hop) bool { return RefOf(other).Name == RefOf(t).Name })
	}
	isNew := func(t hop) bool { return a.objects.Came(RefOf(t)) }
	// A function that takes over the work of another needs other parameters for it.
	takesOver := !RefOf(has[0]).Member && !RefOf(had[0]).Member && a.objects.Resigned(RefOf(has[0]))
	givesItsPart := func(t hop) bool { return RefOf(t).Name == RefOf(has[0]).Name && a.objects.Retyped(RefOf(t)) }
	top := RefOf(had[0])
	switch {
	case a.objects.Left(top): // Count() became Stats().Count
		return settled(slices.ContainsFunc(has, isNew) || takesOver || isKept(had[0]) || a.isForeign(has[0]) || isState(current), old)
	case a.objects.Retyped(top) && isKept(had[0]): // count became count.Load()
		return settled(RefOf(has[0]).Name != top.Name || old.Op != current.Op, old)
	case len(had) > 1 && (a.objects.Retyped(RefOf(had[1])) && isKept(had[1]) || a.objects.Left(RefOf(had[1])) && slices.ContainsFunc(has, isNew)):
		return settled(RefOf(has[0]).Name != top.Name, old) // count.Load() became count
	case slices.ContainsFunc(had[1:], givesItsPart): // Last().Kv.Revision became Last()
		return old, old
	}
	return nil, nil
}

// isSibling reports whether two hops are fields or methods that one type has in both versions.
func (a *attempt) isSibling(old, current hop) bool {
	was, is := RefOf(old), RefOf(current)
	if was.Name == is.Name || a.objects.Left(was) || a.objects.Came(is) {
		return false
	}
	had, has := correspond.Member(a.objects.Base, was), correspond.Member(a.objects.Head, is)
	return had != nil && has != nil && had.Owner == has.Owner && had.Dir == has.Dir
}

// isOtherPlace reports whether two subjects each take one constant place of a list, and not the same.
func isOtherPlace(old, current *term.Term) bool {
	places := func(subject *term.Term) []*term.Term {
		return slices.DeleteFunc(Spine(subject), func(t *term.Term) bool { return t.Op != term.Index || !t.Args[1].IsNumber() })
	}
	had, has := places(old), places(current)
	return len(had) == 1 && len(has) == 1 && had[0].Args[1].Hash != has[0].Args[1].Hash
}

// isForeign reports whether a hop of the head is a function from outside the repository.
func (a *attempt) isForeign(t hop) bool {
	r := RefOf(t)
	return !r.Member && !a.objects.Owns(r)
}

// asBuiltIn reads m.Size() as len(m), and m.Load(k) as m[k], where m was a map or a slice until this change.
func (a *attempt) asBuiltIn(old, current check.Claim) (check.Claim, bool) {
	if current.Aspect != check.Whole || CallOf(current.Subject) == nil || receiverOf(CallOf(current.Subject)) == nil {
		return current, false
	}
	container := a.retypedContainer(old.Subject)
	if container == nil {
		return current, false
	}
	builtIn := term.Replace(current.Subject, func(t *term.Term) *term.Term {
		call := callIn(t)
		switch {
		case receiverOf(call) == nil || len(call.Args) > 2:
			return nil
		case len(call.Args) == 1:
			return term.New(term.Call, "", term.NewName("builtin", "len"), container)
		case t.Op == term.Result, call.Results <= 1 && old.Relation == term.HasKey:
			return term.New(term.Holds, string(term.HasKey), container, call.Args[1])
		}
		return term.New(term.Index, "", container, call.Args[1])
	})
	a.SetUpDiffers = true
	if builtIn == current.Subject {
		return current, false
	}
	return current.About(builtIn)
}

// retypedContainer returns the map or slice that a subject is read from, if that is a field whose type changed.
func (a *attempt) retypedContainer(subject *term.Term) *term.Term {
	for _, t := range Spine(subject) {
		if t.Op == term.Select && a.objects.Retyped(RefOf(t)) {
			return t
		}
		if made := t.Origin(); t.Op == term.After && (made.Op == term.Map || made.Op == term.List) && a.namesRetypedField() {
			return t
		}
	}
	return nil
}

// namesRetypedField looks at the test's text, since the model reads a field that the test filled in as what it put there.
func (a *attempt) namesRetypedField() bool {
	for n := range ast.Preorder(a.base.Case.Decl.Node) {
		if field, ok := n.(*ast.SelectorExpr); ok && a.objects.Retyped(correspond.Ref{Name: field.Sel.Name, Member: true}) {
			return true
		}
	}
	return false
}

// keepConstants lets an expected value be built in another way, if its old type or the
// functions that made it are gone or changed, and it still holds the same constants.
func (a *attempt) keepConstants(old, current *term.Term) (was, is *term.Term) {
	if old.Rank == term.Observed && (old.Op == term.Select || receiverOf(old) != nil && len(old.Args) == 1) {
		return a.reshape(old, current)
	}
	isFormOnly := old.Op != term.Literal && old.Op != term.Name || current.Op != term.Literal && current.Op != term.Name
	if !isFormOnly || !a.isForced(old, current) {
		return nil, nil
	}
	had, has := slices.DeleteFunc(Leaves(old), (*term.Term).IsZero), slices.DeleteFunc(Leaves(current), (*term.Term).IsZero)
	if len(had) != len(has) || len(had) == 0 && old.IsZero() != current.IsZero() {
		return nil, nil
	}
	return term.New(term.List, "", had...), term.New(term.List, "", has...)
}

func (a *attempt) isForced(old, current *term.Term) bool {
	if old.Op == term.Struct && current.Op == term.Struct && old.Name == current.Name {
		isKept := func(field *term.Term) bool {
			return len(a.differences(field.Args[0], term.Member(current, field.Name))) == 0
		}
		altered := slices.DeleteFunc(slices.Clone(old.Args), isKept)
		return len(altered) > 0 && !slices.ContainsFunc(altered, func(field *term.Term) bool { return !a.hasChanged(RefOf(field)) })
	}
	r := RefOf(old)
	if converted(a.objects.Base, old) != nil && a.objects.Retyped(r) { // a conversion to a type that is now made in another way
		return a.objects.Came(RefOf(current))
	}
	return a.retyped && (old.Op != current.Op || old.Op != term.List && old.Op != term.Map) || a.objects.Left(r) || old.Op == term.Call && a.objects.Resigned(r) && RefOf(current).Name == r.Name
}

func (a *attempt) hasChanged(r correspond.Ref) bool { return a.objects.Left(r) || a.objects.Retyped(r) }

// packsArguments reports whether a call is given what it was, with some arguments now in a struct of a new type.
func (a *attempt) packsArguments(old, current []*term.Term) bool {
	i := slices.IndexFunc(current, func(arg *term.Term) bool {
		return arg.Origin().Op == term.Struct && a.objects.Came(RefOf(arg.Origin()))
	})
	if i < 0 {
		return false
	}
	loose, fields := slices.Delete(slices.Clone(current), i, i+1), setValues(current[i].Origin())
	for _, arg := range old {
		isIt := func(t *term.Term) bool { return len(a.differences(arg, t)) == 0 }
		if len(loose) > 0 && isIt(loose[0]) {
			loose = loose[1:]
		} else if j := slices.IndexFunc(fields, isIt); j >= 0 {
			fields = slices.Delete(fields, j, j+1)
		} else if !arg.IsZero() {
			return false
		}
	}
	return len(loose)+len(fields) == 0 && a.use(packed)
}
