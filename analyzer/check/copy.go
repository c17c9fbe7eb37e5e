package check

import (
	"go/ast"
	"slices"
	"strconv"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// This file reads a copy of testify that lives in the repository as testify. A copy is trusted as
// far as the dependency would be, and its functions remain helpers, whose own edits are compared.

// callCopy evaluates a call to a function of such a copy, or returns nil.
func (e *evaluator) callCopy(s site, fun *term.Term) *term.Term {
	t, hasRow := assertionNamed(testify, fun.Name)
	if !hasRow || fun.Pkg == "" || len(s.Args) == 0 || !e.mayBeHandle(s.Args[0]) {
		return nil
	}
	d := e.linker.Library(e.file, fun.Pkg, fun.Name)
	if d == nil || d.Func() == nil {
		return nil
	}
	if _, known := e.copies[d]; !known {
		e.copies[d] = takesOperands(d, t) && e.comparesAsTestify(d.File) && e.failsByOperands(d, t)
	}
	if !e.copies[d] {
		return nil
	}
	return e.callLibrary(s, testify, fun)
}

// mayBeHandle reports whether x is a handle or a call such as s.T(), without evaluating it.
func (e *evaluator) mayBeHandle(x ast.Expr) bool {
	if call, isCall := x.(*ast.CallExpr); isCall {
		return len(call.Args) == 0
	}
	return isPath(x) && isHandle(e.expr(x))
}

// takesOperands reports whether a function has testify's signature: a handle, the row's operands, and a message.
func takesOperands(d *analyzer.Decl, t template) bool {
	params := d.Func().Type.Params
	return params.NumFields() >= t.arity+2 && handleLibrary(d.File, params.List[0].Type) != "" && isVariadic(d.Func().Type)
}

// comparesAsTestify reports whether a file's package, or one that it imports, has the function on which testify's assertions rest.
func (e *evaluator) comparesAsTestify(file *analyzer.File) bool {
	declares := func(importPath string) bool { return e.linker.Library(file, importPath, "ObjectsAreEqual") != nil }
	return declares("") || file.Uses(declares)
}

// IsComparisonOfCopy reports whether d answers a question for the assertions of such a copy, which the model does not look into.
func IsComparisonOfCopy(d *analyzer.Decl) bool {
	fn := d.Func()
	return fn != nil && !d.File.IsTest() && !IsHelper(d) && fn.Type.Results.NumFields() > 0 && d.File.Lookup("ObjectsAreEqual") != nil
}

// failsByOperands reports whether each operand has a say in whether a function fails the test.
// One that has been hollowed out is read as the code that it is.
func (e *evaluator) failsByOperands(d *analyzer.Decl, t template) bool {
	var asked []*term.Term
	for _, check := range e.aside(declClosure(d)) {
		if Never(check.Conditions) == nil && check.Relation != term.Anything {
			for _, claim := range check.Escapes() {
				asked = append(asked, claim.Subject, claim.Want)
			}
		}
	}
	for i := range t.arity {
		isOperand := func(t *term.Term) bool { return t.Op == term.Unknown && t.Name == strconv.Itoa(i) }
		if term.FindIn(isOperand, asked...) == nil && !slices.Contains(t.called, i) {
			return false
		}
	}
	return len(asked) > 0
}
