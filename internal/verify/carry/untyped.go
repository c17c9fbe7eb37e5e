package carry

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"

	"github.com/testguard/testguard/internal/sets"
)

// An operand is a value that goes to a parameter of type any, where the compiler cannot see that its type changed.
type operand struct {
	text string
	typ  string // "" unless it is concrete
}

// An untypedCall holds the operands of a call such as assert.Equal(t, x, y) or Expect(x).To(Equal(y)).
type untypedCall []operand

func (c untypedCall) isPair() bool { return len(c) >= 2 && c[0].typ != "" && c[1].typ != "" }

// untypedCalls finds each call that has operands, but for those in which all are variadic, as a message's are.
func (c *check) untypedCalls(found func(fileLine, untypedCall)) {
	c.visit(func(name string, f *ast.File, info *types.Info) {
		inner := map[*ast.CallExpr]bool{}
		for n := range ast.Preorder(f) {
			if call, ok := n.(*ast.CallExpr); ok && !inner[call] {
				if operands, anyFixed := operandsOf(info, call, inner); anyFixed {
					found(fileLine{name, c.fset.PositionFor(call.Pos(), false).Line}, operands)
				}
			}
		}
	})
}

// operandsOf also takes those of the calls that a call is made of, and marks these as inner.
func operandsOf(info *types.Info, call *ast.CallExpr, inner map[*ast.CallExpr]bool) (operands untypedCall, anyFixed bool) {
	follow := func(x ast.Expr) {
		if part, ok := x.(*ast.CallExpr); ok {
			more, fixed := operandsOf(info, part, inner)
			operands, anyFixed, inner[part] = append(operands, more...), anyFixed || fixed, true
		}
	}
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		follow(method.X)
	}
	for i, arg := range call.Args {
		param, isVariadic := parameter(info, call, i)
		if param == nil {
			break
		}
		wanted := param.Type()
		if list, ok := wanted.(*types.Slice); ok && isVariadic {
			wanted = list.Elem()
		}
		if methods, ok := wanted.Underlying().(*types.Interface); ok && methods.Empty() {
			operands, anyFixed = append(operands, operand{types.ExprString(arg), concrete(info.TypeOf(arg))}), anyFixed || !isVariadic
		} else {
			follow(arg)
		}
	}
	return operands, anyFixed
}

// concrete spells a type without its packages, which may have moved. It returns "" for an interface or nil.
func concrete(t types.Type) string {
	if t == nil || types.IsInterface(t) || t == types.Typ[types.UntypedNil] || t == types.Typ[types.Invalid] {
		return ""
	}
	spelling := types.TypeString(types.Unalias(t), func(*types.Package) string { return "" })
	return synonyms.ReplaceAllStringFunc(spelling, func(name string) string {
		return map[string]string{"byte": "uint8", "rune": "int32", "any": "interface{}"}[name]
	})
}

var synonyms = regexp.MustCompile(`\b(byte|rune|any)\b`)

// mismatch returns what the compiler would say of a call if it could, given the base's calls on its line, or "".
// Two values of one type must still have one. Any other value must keep its own.
func (c untypedCall) mismatch(onBase []untypedCall) string {
	pairs := sets.Where(onBase, untypedCall.isPair)
	wereAlike := len(pairs) > 0 && !slices.ContainsFunc(pairs, func(old untypedCall) bool { return old[0].typ != old[1].typ })
	if wereAlike && c.isPair() {
		if c[0].typ == c[1].typ {
			return ""
		}
		return fmt.Sprintf("mismatched types %s and %s", c[0].typ, c[1].typ)
	}
	if was, is := c.retyped(onBase); is != (operand{}) {
		return fmt.Sprintf("%s is of type %s, not %s", is.text, is.typ, was.typ)
	}
	return ""
}

// retyped returns an operand that is written as on the base, and has another type.
func (c untypedCall) retyped(onBase []untypedCall) (was, is operand) {
	for _, now := range c[:min(len(c), 2)] { // The rest are for a message.
		for _, old := range slices.Concat(onBase...) {
			if old.text == now.text && old.typ != now.typ && old.typ != "" && now.typ != "" {
				return old, now
			}
		}
	}
	return was, is
}
