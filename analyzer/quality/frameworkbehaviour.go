package quality

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// frameworkBehaviour reports a test that checks results, yet names nothing but
// its own variables, the standard library and test libraries:
//
//	func TestEnv(t *testing.T) {
//		t.Setenv("A", "1")
//		assert.Equal(t, "1", os.Getenv("A"))
//	}
var frameworkBehaviour = &Rule{
	Name:     "framework-behaviour",
	Summary:  "a test checks only the standard library or a test library",
	Rubric:   6,
	Advisory: true,
	find: func(u *unit) {
		if !u.isTest() || u.Recv != "" || u.namesOtherCode() {
			return
		}
		observes := func(c *check.Check) bool {
			return isPurpose(c) && c.Subject.Find(func(t *term.Term) bool { return t.Op == term.Call }) != nil
		}
		if slices.ContainsFunc(checksOf(u.tests()...), observes) {
			u.report(u.at(u.Func().Name), nil, "%s reaches none of the project's code, so it tests Go or a test library: check the project's own behaviour, or delete it", u.Key())
		}
	},
}

// outward lists the standard packages and functions through which a test can
// reach the project without naming it: its files, programs, servers and registrations.
var outward = strings.Fields(`os/exec io/fs io/ioutil embed go/ net database/ runtime flag expvar plugin syscall image mime text/template html/template
	os.Open os.ReadFile os.ReadDir os.Stat os.Lstat os.DirFS os.Args path/filepath.Walk path/filepath.Glob`)

func (u *unit) namesOtherCode() bool {
	locals := localsOf(u.Decl)
	for name := range locals { // out of its scope, or where it is a field's, the name means the other
		isImport := u.File.Imports[name] != "" && !isStandard(u.File.Imports[name])
		if isImport || u.folder.Library(u.File, "", name) != nil || u.folder.TestCode(u.File, name) != nil {
			return true
		}
	}
	members := map[*ast.Ident]bool{} // which are not names in any scope
	for n := range ast.Preorder(u.Func().Body) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			members[n.Sel] = true
			if owner, ok := n.X.(*ast.Ident); ok && !locals[owner.Name] {
				path := u.File.Imports[owner.Name]
				isOutward := slices.ContainsFunc(outward, func(prefix string) bool { return strings.HasPrefix(path+"."+n.Sel.Name, prefix) })
				members[owner] = !u.isOwn(path) && !isOutward && (isStandard(path) || check.IsTestLibrary(path))
			}
		case *ast.Ident:
			if !members[n] && !locals[n.Name] && types.Universe.Lookup(n.Name) == nil {
				return true
			}
		}
	}
	return false
}
