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

// callBuilder evaluates a method of such a builder, or returns nil.
func (e *evaluator) callBuilder(s site, receiver ast.Expr) *term.Term {
	name, isName := receiver.(*ast.Ident)
	if !isName {
		return nil
	}
	v := e.variable(name.Name)
	switch {
	case v == nil || !v.isBuilder || v.shared:
	case s.name == "String" && v.value.Origin().Op != term.Zero:
		return v.value
	case s.name == "Reset":
		e.store(name, term.String(""))
		return e.passed(s)
	case builderWrites[s.name] && s.statement && len(s.Args) == 1:
		text := v.value
		if text.Op == term.Zero {
			text = term.String("")
		} else if text.Origin().Op == term.Zero { // in a loop
			text = term.Touch(term.String(""))
		}
		e.store(name, term.Binary(token.ADD, text, e.expr(s.Args[0])))
		return e.passed(s)
	}
	return nil
}

// buildersIn returns the builders in scope that some code mentions.
func (e *evaluator) buildersIn(code ast.Node) (builders []*variable) {
	for b := e.env; b != nil; b = b.outer {
		if b.variable != nil && b.variable.isBuilder && bytes.Contains(e.at(code).Bytes(), []byte(b.name+".")) {
			builders = append(builders, b.variable)
		}
	}
	return builders
}
