package check

import (
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A function with more statements than this is no mere wrapper, and is not worth a look.
const maxWrapper = 6

var lockMethods = wordSet("Lock Unlock RLock RUnlock")

// Unfold returns what a call to d gives, in terms of its receiver, its arguments and the
// names that d uses. It returns nil if d does anything else, other than holding a lock.
func Unfold(d *analyzer.Decl, receiver *term.Term, args []*term.Term, linker Linker) *term.Term {
	fn := d.Func()
	if fn == nil || fn.Body == nil || len(fn.Body.List) > maxWrapper || fn.Type.Results.NumFields() == 0 {
		return nil
	}
	e := newEvaluator(d, linker)
	e.shallow, e.current, e.test = true, &Case{Decl: d}, e.newTarget()
	body := declClosure(d)
	if receiver != nil {
		body.self = &variable{value: receiver}
	}
	result := e.invoke(body, append([]*term.Term{}, args...))
	isSideEffect := func(step *term.Term) bool {
		_, name := step.Callee()
		isCopying := isMaking(step) || fillsWhole(step)
		return !lockMethods[name] && !isCopying && result.Find(func(t *term.Term) bool { return t == step }) == nil
	}
	if len(e.checks) > 0 || slices.ContainsFunc(e.current.Steps, isSideEffect) {
		return nil
	}
	return result
}

// Evaluate returns the value of an expression by itself. The local variables that it uses stay names.
func Evaluate(x analyzer.Source, linker Linker) *term.Term {
	expr, isExpr := x.Node.(ast.Expr)
	if !isExpr {
		return term.New(term.Unknown, "")
	}
	e := newEvaluator(&analyzer.Decl{Source: x}, linker)
	e.current, e.test = &Case{}, e.newTarget()
	return e.expr(expr)
}

// IsAssertion reports whether a call is, by its spelling alone, to an assertion of a known library.
func IsAssertion(file *analyzer.File, call *ast.CallExpr) bool {
	selector, isQualified := call.Fun.(*ast.SelectorExpr)
	if !isQualified {
		return false
	}
	_, asserts := assertionNamed(libraryOf(file.Imports[rootName(selector.X)]), selector.Sel.Name)
	return asserts
}

func isMaking(step *term.Term) bool {
	pkg, name := step.Callee()
	return pkg == "builtin" && name == "make"
}
