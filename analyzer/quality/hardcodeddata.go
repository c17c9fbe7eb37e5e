package quality

import (
	"go/ast"
	"go/constant"
	"go/token"

	"github.com/testguard/testguard/analyzer/term"
)

// hardCodedData reports a check that repeats a production constant's value, and
// so fails on each decision to change it, but on no bug:
//
//	const FreeShippingFrom = 50               // cart.go
//	assert.Equal(t, 50, FreeShippingFrom)     // cart_test.go
//
// A constant with a type is mostly one of an enumeration, and those, like sizes
// and wire values, are pinned on purpose. So are texts, which are mostly names that others rely on.
var hardCodedData = &Rule{
	Name:     "hard-coded-data",
	Summary:  "a check repeats the value of a production constant",
	Rubric:   1,
	Advisory: true,
	find: func(u *unit) {
		for _, c := range checksOf(u.tests()...) {
			name := c.Subject
			equalsLiteral := c.Relation == term.Equal && !c.Not && c.Aspect == "" && c.Want.Op == term.Literal
			repeatsOwnName := equalsLiteral && name.Op == term.Name && u.isOwn(name.Pkg)
			if !repeatsOwnName || pinned().MatchString(name.Name) {
				continue
			}
			if value := u.untypedConstant(name); value != nil && value.Kind() == c.Want.Value.Kind() && constant.Compare(value, token.EQL, c.Want.Value) {
				u.report(c.At, nil, "this repeats the value of the constant %s, so it finds no bug: check the behaviour that depends on it", name.Name)
			}
		}
	},
}

var pinned = pattern(`(?i:size|len|length|bits|magic|version|header|opcode|code|key|type)([A-Z0-9_]|$)`)

// untypedConstant returns the number that production code declares a name with, or nil.
func (u *unit) untypedConstant(name *term.Term) constant.Value {
	d := u.folder.Library(u.File, name.Pkg, name.Name)
	if d == nil {
		return nil
	}
	if _, constants := d.Node.(*ast.GenDecl); !constants {
		return nil
	}
	for spec := range nodes[*ast.ValueSpec](d.Node) {
		if spec.Names[0].Name == name.Name && spec.Type == nil && len(spec.Values) > 0 {
			if literal, ok := spec.Values[0].(*ast.BasicLit); ok && (literal.Kind == token.INT || literal.Kind == token.FLOAT) {
				return constant.MakeFromLiteral(literal.Value, literal.Kind, 0)
			}
		}
	}
	return nil
}
