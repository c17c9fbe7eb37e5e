package check

import (
	"go/types"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A Typer is a Linker that can also tell the type of an expression, or give nil.
// It is asked only when two claims differ in a way that their subject's type decides.
type Typer interface {
	TypeOf(analyzer.Source) types.Type
}

// subjectType returns the underlying type of a claim's subject, or nil if that is not known.
func (c Claim) subjectType() types.Type {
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
	switch typ := c.subjectType().(type) {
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
		typ := c.subjectType()
		if typ == nil || types.IsInterface(typ) {
			return c
		}
		if otherType := other.subjectType(); otherType != nil && otherType.String() == typ.String() {
			c.Relation = term.Equal
		}
	case c.Relation == term.Empty && other.Want.Op == term.Zero: // only these are empty just when they are zero
		switch c.subjectType().(type) {
		case *types.Basic, *types.Struct:
			c.Relation, c.Want = term.Equal, other.Want
		}
	}
	return c
}
