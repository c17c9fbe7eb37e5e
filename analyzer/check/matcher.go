package check

import (
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// callMatcher evaluates the call that makes a matcher of the table, which is read once it meets its value.
func (e *evaluator) callMatcher(s site, t template, fun *term.Term) *term.Term {
	e.discardSpelling(s)
	if own := t.arity - 1; t.explained && own < len(s.Args) {
		e.discard(DiscardMessage, s.Args[own:]...)
		call := *s.CallExpr
		call.Args, call.Ellipsis = call.Args[:own], 0
		s.CallExpr = &call
	}
	parts := append([]*term.Term{fun}, e.args(s)...)
	for i, part := range parts {
		parts[i] = e.escape(part)
	}
	return term.New(term.Call, "", parts...)
}

func isMatcher(t *term.Term) bool {
	pkg, _ := t.Callee()
	return matchers[libraryOf(pkg)] != nil
}

// match returns whether a matcher accepts a value. The matcher's arguments are those of
// its call, if it is one, and then the given ones. One that is not understood stays whole.
func match(value, matcher *term.Term, args []*term.Term) *term.Term {
	if value.Op == term.Tuple && value.Name == "" {
		value = value.Args[0]
	}
	fun, own := matcher, []*term.Term(nil)
	if matcher.Op == term.Call {
		fun, own = matcher.Args[0], matcher.Args[1:]
	}
	l := libraryOf(fun.Pkg)
	if l != "" && fun.Name == "Not" && len(own) == 1 {
		return term.Not(match(value, own[0], args))
	}
	operands := slices.Concat([]*term.Term{value}, own, args)
	if l == quicktest && len(args) > 0 {
		operands = slices.Concat([]*term.Term{value}, args, own) // CmpEquals(options), want
	}
	if t, ok := matcherTable.find(l, fun.Name); ok {
		if holds := t.of(operands); holds != nil {
			return holds
		}
	}
	return term.Relate(term.Satisfies, value, term.New(term.Call, "", slices.Concat([]*term.Term{fun}, own, args)...))
}

// matchInside reads a matcher whose first argument is its value, as in Equals(got, want).
func matchInside(call *term.Term) *term.Term {
	switch _, name := call.Callee(); {
	case len(call.Args) < 2 || call.Op != term.Call:
		return call
	case name == "Not":
		return term.Not(matchInside(call.Args[1]))
	case name == "Regexp" && len(call.Args) == 3: // the one that has its value last
		return match(call.Args[2], call.Args[0], call.Args[1:2])
	}
	return match(call.Args[1], call.Args[0], call.Args[2:])
}

// checker evaluates Assert(value, Checker, arguments...), or Assert(Checker(value, arguments...)).
func (e *evaluator) checker(s site, args []ast.Expr) {
	e.discardSpelling(s)
	var operands []*term.Term
	for i, x := range args {
		if call, ok := x.(*ast.CallExpr); ok && i > 0 && analyzer.TypeName(call.Fun) == "Commentf" {
			e.discard(DiscardMessage, x)
			continue
		}
		operand := e.expr(x)
		if _, name := operand.Callee(); i > 0 && name == "Commentf" {
			continue
		}
		if _, inTable := matcherTable.find(libraryOf(operand.Pkg), operand.Name); inTable && isPath(x) {
			e.discard(DiscardSpelling, x)
		}
		if operand.Op == term.Operator && operand.Name == spread {
			operand = operand.Args[0]
		}
		operands = append(operands, e.escape(operand))
	}
	switch len(operands) {
	case 0:
	case 1:
		e.assert(matchInside(operands[0]), s.at)
	default:
		e.assert(match(operands[0], operands[1], operands[2:]), s.at)
	}
}

// isChecker reports whether x is written as a checker of gocheck or quicktest.
func (e *evaluator) isChecker(x ast.Expr) bool {
	if call, ok := x.(*ast.CallExpr); ok {
		x = call.Fun
	}
	if !isPath(x) || e.root(x) != nil {
		return false
	}
	l := libraryOf(e.expr(x).Pkg)
	return l == gocheck || l == quicktest
}
