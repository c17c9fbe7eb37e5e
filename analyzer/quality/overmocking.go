package quality

import (
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// overMocking reports a test that sets an expectation on a mock, then calls the
// mock itself, and calls nothing else of the project:
//
//	store := mocks.NewStore(t)
//	store.EXPECT().Get("a").Return(1)
//	assert.Equal(t, 1, store.Get("a"))
//
// Hand-written fakes have no expectations, and do not count.
var overMocking = &Rule{
	Name:     "over-mocking",
	Summary:  "a test calls only its mocks",
	Rubric:   2,
	Advisory: true,
	find: func(u *unit) {
		if !u.isTest() || mock().MatchString(u.File.Package) {
			return
		}
		var expected []string
		for _, c := range checksOf(u.tests()...) {
			if c.Relation == term.Called {
				expected = append(expected, c.Subject.Name)
			}
		}
		if len(expected) > 0 && u.callsOnlyMocks(expected) {
			u.report(u.at(u.Func().Name), nil, "%s calls only its mocks, so it tests none of the project's code: give the mock to the real code and call that", u.Key())
		}
	},
}

var mock = pattern(`(?i)mock`)

// callsOnlyMocks follows each call to the name that it starts from.
func (u *unit) callsOnlyMocks(expected []string) (callsOne bool) {
	for call := range nodes[*ast.CallExpr](u.Node) {
		owner, name := callee(call)
		if name == nil {
			return false
		}
		start := startOf(call)
		if start == nil {
			return false
		}
		path, declaration := u.File.Imports[start.Name], u.declarationOf(start)
		switch _, parameter := declaration.(*ast.Field); {
		case declaration != nil && !parameter:
			if !u.makesMock(declaration) {
				return false
			}
			callsOne = callsOne || owner != "" && slices.Contains(expected, name.Name)
		case parameter && u.Recv == "", isStandard(path), check.IsTestLibrary(path), mock().MatchString(path + start.Name), start.Name == "new":
		default:
			return false
		}
	}
	return callsOne
}

// startOf returns a for a.B().C().
func startOf(x ast.Expr) *ast.Ident {
	switch x := x.(type) {
	case *ast.CallExpr:
		return startOf(x.Fun)
	case *ast.SelectorExpr:
		return startOf(x.X)
	}
	return variableIn(x)
}

// makesMock looks at the function or type that a declaration names, not at its arguments.
func (u *unit) makesMock(declaration ast.Node) bool {
	var maker ast.Node
	switch d := declaration.(type) {
	case *ast.AssignStmt:
		maker = d.Rhs[0]
	case *ast.ValueSpec:
		maker = d.Type
	}
	if address, ok := maker.(*ast.UnaryExpr); ok {
		maker = address.X
	}
	switch m := maker.(type) {
	case *ast.CompositeLit:
		maker = m.Type
	case *ast.CallExpr:
		if _, name := callee(m); name == nil || name.Name != "new" {
			maker = m.Fun
		}
	}
	return mock().MatchString(u.at(maker).Text())
}
