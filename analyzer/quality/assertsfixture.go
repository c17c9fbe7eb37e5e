package quality

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// assertsFixture reports a check on nothing but what the test itself wrote:
//
//	user := User{Name: "ann"}
//	assert.Equal(t, "ann", user.Name)   // holds in every case, and no other code ever sees user
//
//	if !reflect.DeepEqual(want, want) { … }
//
// A check that guards a fixture before the code under test gets it is fair, and
// so is one that computes, such as len(tt.in) == len(tt.out).
var assertsFixture = &Rule{
	Name:    "asserts-fixture",
	Summary: "a check compares what the test wrote with itself",
	find: func(u *unit) {
		if u.expansion == nil && !u.mayEcho() {
			return
		}
		echoes := u.echoes()
		fixtures := u.fixtures(echoes)
		for _, at := range echoes {
			if call := u.selfComparison(at); call != nil {
				u.report(u.at(at), nil, "%s compares %s with itself, so it always holds: compare the result with the expected value",
					u.at(call.Fun).Text(), u.at(call.Args[0]).Text())
			} else if name := u.fixtureIn(at, fixtures); name != "" {
				u.report(u.at(at), nil, "this checks only what the test itself put in %s, so it always holds: check what the code under test makes of it", name)
			}
		}
	},
}

// mayEcho spares most tests the expansion: it asks of the syntax alone, as if every check always held.
func (u *unit) mayEcho() bool {
	if !check.IsRoot(u.Decl) {
		return false
	}
	asserts := u.Recv != "" || u.File.Uses(func(path string) bool { return path != "testing" && check.IsTestLibrary(path) })
	var candidates []ast.Node
	for n := range ast.Preorder(u.Node) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if u.isSelfComparison(n) {
				return true
			}
		case *ast.IfStmt:
			if u.operands(n) != nil {
				candidates = append(candidates, n)
			}
		case *ast.ExprStmt:
			if call := callIn(n); asserts && call != nil && u.mayAssert(call) && u.operands(call) != nil {
				candidates = append(candidates, n.X)
			}
		}
	}
	if len(candidates) == 0 {
		return false
	}
	fixtures := u.fixtures(candidates)
	return slices.ContainsFunc(candidates, func(at ast.Node) bool { return u.fixtureIn(at, fixtures) != "" })
}

// mayAssert leaves out the calls of plain functions, and of packages other than test libraries.
func (u *unit) mayAssert(call *ast.CallExpr) bool {
	_, isMethod := call.Fun.(*ast.SelectorExpr)
	owner, _ := callee(call)
	return isMethod && (u.File.Imports[owner] == "" || check.IsTestLibrary(u.File.Imports[owner]))
}

// echoes returns the checks in the unit's own text that hold in every case, whatever the code does.
func (u *unit) echoes() (echoes []ast.Node) {
	always := map[token.Pos]bool{}
	see := func(at analyzer.Source, holds bool) {
		if !u.Encloses(at) {
			return
		}
		before, seen := always[at.Node.Pos()]
		if always[at.Node.Pos()] = holds && (before || !seen); !seen {
			echoes = append(echoes, at.Node)
		}
	}
	for _, test := range u.tests() {
		for c := range test.All() {
			for _, one := range c.Checks {
				see(one.At, isEcho(one))
			}
			// A condition that folds to a constant leaves no check, only a failure that is never reached.
			for _, bypass := range c.Bypassed {
				if bypass.Cause.Node != nil && u.Encloses(bypass.Cause) && u.failsAtOnce(bypass) {
					see(bypass.Cause, true)
				}
			}
		}
	}
	return slices.DeleteFunc(echoes, func(at ast.Node) bool { return !always[at.Pos()] })
}

func isEcho(c *check.Check) bool {
	if c.Relation == term.Anything {
		return c.Aspect == check.Whole
	}
	// What lies behind a pointer is not folded, since other code might change it.
	written := c.Subject.Origin()
	if written.Op == term.Select && written.Args[0].Origin().Op == term.Struct {
		written = term.Member(written.Args[0].Origin(), written.Name)
	}
	isEquality := c.Relation == term.Equal && !c.Not && len(c.Or) == 0
	isWrittenOut := written != c.Subject && written.Rank <= term.Named
	return isEquality && isWrittenOut && written.Hash == c.Want.Hash
}

func (u *unit) failsAtOnce(bypass check.Bypass) bool {
	branch, ok := u.statementAt(bypass.Cause.Node).(*ast.IfStmt)
	if !ok || len(branch.Body.List) == 0 || branch.Body.List[0].Pos() != bypass.Code.Node.Pos() || callIn(branch.Body.List[0]) == nil {
		return false
	}
	call := callIn(branch.Body.List[0])
	_, name := callee(call)
	// Elsewhere than on the handle, as in require.Error, the name is an assertion's.
	return check.IsFailure(name.Name) && (!strings.HasPrefix(name.Name, "Error") || u.isOnHandle(call))
}

// statementAt returns the if statement or the call that a check stands for, or nil.
func (u *unit) statementAt(at ast.Node) ast.Node {
	switch at.(type) {
	case *ast.CallExpr, *ast.IfStmt:
		return at
	}
	if u.branches == nil {
		u.branches = map[token.Pos]ast.Node{}
		for branch := range nodes[*ast.IfStmt](u.Node) {
			u.branches[branch.Pos()] = branch
		}
	}
	return u.branches[at.Pos()]
}

// selfComparison returns the call in a check that gives a comparer one variable twice.
func (u *unit) selfComparison(at ast.Node) *ast.CallExpr {
	statement := u.statementAt(at)
	if statement == nil {
		return nil
	}
	for call := range nodes[*ast.CallExpr](statement) {
		if call.End() <= at.End() && u.isSelfComparison(call) {
			return call
		}
	}
	return nil
}

// isSelfComparison leaves out errors.Is, with which a test tries an error's own Is method.
func (u *unit) isSelfComparison(call *ast.CallExpr) bool {
	comparesVariable := len(call.Args) == 2 && variableIn(call.Args[0]) != nil && u.isComparison(call)
	return comparesVariable && !mentions(call.Fun, "Is") && types.ExprString(call.Args[0]) == types.ExprString(call.Args[1])
}

// operands returns what a check compares, or nothing if it also computes.
func (u *unit) operands(at ast.Node) (operands []ast.Expr) {
	switch statement := u.statementAt(at).(type) {
	case *ast.IfStmt:
		if statement.Else != nil {
			return nil
		}
		condition := ast.Unparen(statement.Cond)
		if not, ok := condition.(*ast.UnaryExpr); ok && not.Op == token.NOT {
			condition = not.X
		}
		if call, ok := condition.(*ast.CallExpr); ok && u.isComparison(call) {
			operands = call.Args
		} else if binary, ok := condition.(*ast.BinaryExpr); ok && binary.Op == token.NEQ {
			operands = []ast.Expr{binary.X, binary.Y}
		} else {
			operands = []ast.Expr{condition}
		}
	case *ast.CallExpr:
		operands = statement.Args
		// Gomega splits them: Expect(x).To(Equal(y)).
		if verdict, ok := statement.Fun.(*ast.SelectorExpr); ok && len(operands) > 0 {
			actual, chained := verdict.X.(*ast.CallExpr)
			if matcher, ok := operands[0].(*ast.CallExpr); ok && chained {
				operands = slices.Concat(actual.Args, matcher.Args)
			}
		}
		operands = slices.DeleteFunc(slices.Clone(operands), func(x ast.Expr) bool { // s.T()
			call, ok := x.(*ast.CallExpr)
			return ok && len(call.Args) == 0 && mentions(call.Fun, "T", "GinkgoT")
		})
	}
	seen := map[string]bool{}
	for _, x := range operands {
		_, literal := x.(*ast.BasicLit)
		if text := types.ExprString(x); seen[text] || !literal && variableIn(x) == nil { // x != x is staticcheck's, and tests for NaN
			return nil
		}
		seen[types.ExprString(x)] = true
	}
	return operands
}

// fixtureIn returns a fixture that a check looks at, or "" if it looks at any other variable.
func (u *unit) fixtureIn(at ast.Node, fixtures map[string]bool) (fixture string) {
	var others []*ast.Ident
	for _, operand := range u.operands(at) {
		if id := variableIn(operand); id != nil && fixtures[id.Name] {
			fixture = id.Name
		} else if id != nil {
			others = append(others, id)
		}
	}
	isVariable := func(id *ast.Ident) bool {
		declaration := u.declarationOf(id)
		_, parameter := declaration.(*ast.Field) // such as t
		return declaration != nil && !parameter
	}
	if fixture != "" && slices.ContainsFunc(others, isVariable) {
		return ""
	}
	return fixture
}
