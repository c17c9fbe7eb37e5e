package quality

import (
	"go/ast"
	"go/token"
	"strings"
)

// privateAPI reports the test of an unexported function that the package itself never uses:
//
//	func round(n int) int { … }                      // no other code names it
//	func TestRound(t *testing.T) { … round(1) … }
//
// The test must be named after the function, since a package may also keep one
// for its tests to use. An in-package test of a function in use is ordinary Go.
var privateAPI = &Rule{
	Name:     "private-api",
	Summary:  "a test keeps alive an unexported function that no caller can reach",
	Rubric:   5,
	Advisory: true,
	find: func(u *unit) {
		code, ok := u.folder.(WholeFolder)
		if !ok || !u.isTest() {
			return
		}
		subject, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(u.Func().Name.Name, "Test"), "_"), "_")
		for call := range nodes[*ast.CallExpr](u.Node) {
			id, ok := call.Fun.(*ast.Ident)
			isSubject := ok && !token.IsExported(id.Name) && strings.EqualFold(id.Name, subject)
			if !isSubject || id.Name == "main" || localsOf(u.Decl)[id.Name] { // The runtime uses main.
				continue
			}
			if d := u.folder.Library(u.File, "", id.Name); d != nil && d.Func() != nil && !code.Uses(id.Name) {
				u.report(u.at(u.Func().Name), nil, "%s tests %s, which only tests use, so it says nothing of what callers see: test through the exported API, or delete both", u.Key(), id.Name)
			}
			return
		}
	},
}

// A WholeFolder can also search all of its production code, which private-api needs.
type WholeFolder interface {
	// Uses reports whether a file other than a test, for any platform, may refer to the function with this name.
	Uses(name string) bool
}
