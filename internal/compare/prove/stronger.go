package prove

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// This file has the rewrites by which a check of another form shows what the base's did.

// project gives what a check of a whole value says of the part that the base was about.
func (a *attempt) project(old, whole check.Claim) (check.Claim, bool) {
	if whole.Relation != term.Equal || whole.Not || whole.Aspect != check.Whole || len(whole.Options) > 0 {
		return whole, false
	}
	want := whole.Want.Origin()
	if want.Op == term.Zero {
		if _, isPointer := whole.SubjectType().(*types.Pointer); isPointer { // which then has no parts
			return whole, false
		}
	}
	if want.Rank > term.Built {
		want = whole.Want
	}
	if old.Aspect == check.Length && want.Rank > term.Built {
		whole.Aspect, whole.Want = check.Length, term.Len(want)
		return whole, true
	}
	spine := Spine(old.Subject)
	for i := 1; i < len(spine) && spine[i-1].Op != term.Result; i++ {
		if !a.observes(spine[i], whole.Subject) {
			continue
		}
		part := term.Replace(old.Subject, func(t *term.Term) *term.Term {
			if t == spine[i] {
				return want
			}
			if t.Op == term.Key { // the same places, since the two are as long
				return t
			}
			if field := a.generatedField(a.objects.Base, t); field != nil && field.Args[0] == spine[i] {
				if whole.Want.Op == term.Nil {
					return term.New(term.Zero, "")
				}
				return term.Member(want, field.Name)
			}
			return nil
		})
		return check.Claim{Subject: old.Subject, Relation: term.Equal, Want: part}, true
	}
	return whole, false
}

func (a *attempt) reachInto(old, current check.Claim) (check.Claim, bool) {
	spine := Spine(current.Subject)
	for i := 1; i < len(spine) && old.Negated().IsNil() && spine[i-1].Op != term.Result; i++ {
		// A nil map gives a zero for any key, where a nil list or pointer panics.
		isElement := spine[i-1].Op == term.Index && (spine[i-1].Args[1].IsNumber() || i > 1 || current.Implies(isFilled(current.Subject)))
		if (spine[i-1].Op == term.Select || isElement) && a.observes(old.Subject, spine[i]) {
			return old, true
		}
	}
	return current, false
}

func (*attempt) dropZones(old, current check.Claim) (check.Claim, bool) {
	hasZone := current.Subject.Instant() != current.Subject || current.Want.Instant() != current.Want
	current.Subject, current.Want = current.Subject.Instant(), current.Want.Instant()
	return current, hasZone && old.Relation == term.Near && !old.Not && current.Relation == term.Equal && !current.Not
}

// findsKey reads a look-up that must give something as a check that its key is there.
func (a *attempt) findsKey(old, current check.Claim) (check.Claim, bool) {
	found := current.Subject
	if old.Relation != term.HasKey || old.Not || found.Op != term.Index || current.Aspect != check.Whole {
		return current, false
	}
	return check.Claim{Subject: found.Args[0], Relation: term.HasKey, Want: found.Args[1]}, current.Implies(isFilled(found))
}

func isFilled(subject *term.Term) check.Claim {
	return check.Claim{Subject: subject, Not: true, Relation: term.Empty, Want: term.New(term.Nil, "")}
}

// literalTypes are those that Go gives a constant where nothing else asks for one.
var literalTypes = map[token.Token]string{token.INT: "int", token.FLOAT: "float64", token.STRING: "string"}

// pinsType reads equality with a constant that the assertion spells out as a check of the subject's type.
func (a *attempt) pinsType(old, current check.Claim) (check.Claim, bool) {
	literal, isLiteral := current.Want.At.Node.(*ast.BasicLit)
	isEquality := current.Relation == term.Equal && !current.Not && current.Aspect == check.Whole && len(current.Options) == 0
	if old.Relation != term.HasType || !isEquality || !isLiteral || current.Want.TypeChecked || !a.head.At.Encloses(current.Want.At) {
		return current, false
	}
	current.Relation, current.Want = term.HasType, term.NewName("", cmp.Or(current.Want.Name, literalTypes[literal.Kind]))
	return current, true
}

// ofEachElement reads the absence of a value from a list as what it says of each element.
func (*attempt) ofEachElement(old, current check.Claim) (check.Claim, bool) {
	isAbsence := current.Not && (current.Relation == term.HasElement || current.Relation == term.Contains) && current.Aspect == check.Whole
	if !isAbsence || old.Subject.Op != term.Index || !isKey(old.Subject.Args[1]) {
		return current, false
	}
	list := current.Subject
	current.Subject, current.Relation = term.New(term.Index, "", list, term.New(term.Key, "", list)), term.Equal
	return current, true
}

// sortsToo reads a check in any order as one of the list that the base sorted before it looked.
func (a *attempt) sortsToo(old, current check.Claim) (check.Claim, bool) {
	list := unsorted(old.Subject)
	isSorted := list != old.Subject && RefOf(old.Subject.Args[1]).Name != "Reverse"
	if !isSorted || old.Relation != term.Equal || old.Not || current.Relation != term.Permutes || current.Not || len(current.Options) > 0 {
		return current, false
	}
	return old, sameElements(old.Want, current.Want, false) && a.observes(list, current.Subject)
}
