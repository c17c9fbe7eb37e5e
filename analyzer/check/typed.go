package check

import (
	"go/types"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A Typer is a Linker that can also tell the type of an expression, or give nil.
// It is asked only when two claims differ in a way that their subject's type decides.
type Typer interface {
	TypeOf(analyzer.Source) types.Type
}

// SubjectType returns the underlying type of a claim's subject, or nil if that is not known.
func (c Claim) SubjectType() types.Type {
	subject := c.Subject.Origin()
	if c.typer == nil || c.Aspect != Whole || subject.At.Node == nil {
		return nil
	}
	typ := c.typer.TypeOf(subject.At)
	if results, isCall := typ.(*types.Tuple); isCall {
		switch {
		case results.Len() > 0 && subject.Op == term.Call:
			typ = results.At(0).Type()
		case results.Len() > 0 && subject.Name == "last":
			typ = results.At(results.Len() - 1).Type()
		default:
			return nil
		}
	}
	if typ == nil || typ.Underlying() == types.Typ[types.Invalid] {
		return nil
	}
	return typ.Underlying()
}

// byType restates two claims on one subject with what its type tells of their relations.
func byType(a, b Claim) (Claim, Claim) {
	if a.isMembership() && b.isMembership() {
		return a.membershipByType(), b.membershipByType()
	}
	if b.Relation == term.Equal {
		a = a.equalityByType(b)
	} else if a.Relation == term.Equal {
		b = b.equalityByType(a)
	}
	return a, b
}

func (c Claim) isMembership() bool {
	return c.Relation == term.Contains || c.Relation == term.HasKey || c.Relation == term.HasElement
}

func (c Claim) membershipByType() Claim {
	if c.Relation != term.Contains {
		return c
	}
	switch typ := c.SubjectType().(type) {
	case *types.Map:
		c.Relation = term.HasKey
	case *types.Slice:
		if element, isBasic := typ.Elem().Underlying().(*types.Basic); !isBasic || element.Kind() != types.Byte { // bytes are text
			c.Relation = term.HasElement
		}
	}
	return c
}

// equalityByType makes c a plain equality like other, where the subject's type leaves no difference.
func (c Claim) equalityByType(other Claim) Claim {
	switch {
	case c.Relation == term.Equivalent: // the compiler vouches for a type that is no interface, and has not changed
		typ := c.SubjectType()
		if typ == nil || types.IsInterface(typ) {
			return c
		}
		if otherType := other.SubjectType(); otherType != nil && otherType.String() == typ.String() {
			c.Relation = term.Equal
		}
	case c.Relation == term.Empty && other.Want.Op == term.Zero: // only these are empty just when they are zero
		switch c.SubjectType().(type) {
		case *types.Basic, *types.Struct:
			c.Relation, c.Want = term.Equal, other.Want
		}
	}
	return c
}

// mayAskForMember reports whether c looks for one word in a field whose type is out of sight. That may be a map or a list,
// in which a longer word is simply another.
func (c Claim) mayAskForMember() bool {
	word, _ := c.Want.Text()
	isField := c.Aspect == Whole && c.Subject.Origin().Op == term.Select
	return c.Relation == term.Contains && isField && !strings.ContainsAny(word, " \n") && c.SubjectType() == nil
}

func (c Claim) isAboutInterface() bool {
	typ := c.SubjectType()
	return typ != nil && types.IsInterface(typ)
}

// MistakesZeroFor reports whether one of two claims asks for nil or a constant and the other for the zero value, while
// the subject's type makes those two things: a number is never nil, and an interface can hold the zero of any type.
func (c Claim) MistakesZeroFor(other Claim) bool {
	if (c.Want.Op == term.Zero) == (other.Want.Op == term.Zero) || !c.Want.IsZero() || !other.Want.IsZero() || c.Relation != other.Relation {
		return false
	}
	switch c.SubjectType().(type) {
	case *types.Basic, *types.Struct:
		return c.Want.Op == term.Nil
	case *types.Interface:
		return !c.Subject.IsError && (c.Want.Op == term.Zero) != c.Not && !types.Identical(c.SubjectType(), errorType)
	}
	return false
}

var errorType = types.Universe.Lookup("error").Type().Underlying()
