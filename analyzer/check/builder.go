package check

import (
	"bytes"
	"go/ast"
	"go/token"

	"github.com/testguard/testguard/analyzer/term"
)

// A strings.Builder that the test keeps to itself is read as the text that it holds, so that it is one with s += part.

var builderWrites = wordSet("WriteString Write")

func (e *evaluator) isBuilder(typ ast.Expr) bool {
	name, ok := typ.(*ast.SelectorExpr)
	return ok && name.Sel.Name == "Builder" && e.importPath(name.X) == "strings"
}

// ownBuilder returns the variable that x names, if that is such a builder, or nil.
func (e *evaluator) ownBuilder(x ast.Expr) *variable {
	if name, ok := x.(*ast.Ident); ok {
		if b := e.local(name.Name); b != nil && b.variable != nil && b.variable.isBuilder && !b.variable.shared {
			return b.variable
		}
	}
	return nil
}

func (e *evaluator) write(builder ast.Expr, v *variable, part *term.Term) {
	text := v.value
	if text.Op == term.Zero {
		text = term.String("")
	} else if text.Origin().Op == term.Zero { // in a loop
		text = term.Touch(term.String(""))
	}
	e.store(builder, term.Binary(token.ADD, text, part))
}

// printsToBuilder evaluates fmt.Fprintf(&builder, …), and reports whether the call is one.
func (e *evaluator) printsToBuilder(s site, fun *term.Term) bool {
	if fun.Pkg != "fmt" || fun.Name != "Fprintf" || len(s.Args) < 2 || !s.statement || s.Ellipsis.IsValid() {
		return false
	}
	address, ok := s.Args[0].(*ast.UnaryExpr)
	if !ok || e.ownBuilder(address.X) == nil {
		return false
	}
	e.write(address.X, e.ownBuilder(address.X), sprintf(e.exprs(s.Args[1:])))
	return true
}

// callBuilder evaluates a method of such a builder, or returns nil.
func (e *evaluator) callBuilder(s site, receiver ast.Expr) *term.Term {
	v := e.ownBuilder(receiver)
	switch {
	case v == nil:
	case s.name == "String" && v.value.Origin().Op != term.Zero:
		return v.value
	case s.name == "Reset":
		e.store(receiver, term.String(""))
		return e.passed(s)
	case builderWrites[s.name] && s.statement && len(s.Args) == 1:
		e.write(receiver, v, e.expr(s.Args[0]))
		return e.passed(s)
	}
	return nil
}

// buildersIn returns the builders in scope that some code mentions.
func (e *evaluator) buildersIn(code ast.Node) (builders []*variable) {
	for b := e.env; b != nil; b = b.outer {
		if b.variable != nil && b.variable.isBuilder && bytes.Contains(e.at(code).Bytes(), []byte(b.name)) {
			builders = append(builders, b.variable)
		}
	}
	return builders
}
