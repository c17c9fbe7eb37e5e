package quality

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/testguard/testguard/analyzer"
)

// orderCoupling reports state that outlives a test:
//
//	func TestRetry(t *testing.T) { retryDelay = 0; … }   // a production variable, never saved or restored
//
//	var id string
//	func TestCreate(t *testing.T) { id = … }
//	func TestDelete(t *testing.T) { Delete(id) }         // only other tests set id
var orderCoupling = &Rule{
	Name:     "order-coupling",
	Summary:  "a test leaves a package variable changed, or relies on another test to set one",
	Rubric:   4,
	Advisory: true,
	find: func(u *unit) {
		if u.isTest() {
			locals := localsOf(u.Decl)
			u.findUnrestored(locals)
			u.findReliance(locals)
		}
	},
}

func localsOf(d *analyzer.Decl) map[string]bool {
	locals := map[string]bool{"_": true}
	for id := range definitions(d.Node) {
		locals[id.Name] = true
	}
	return locals
}

// sink matches a variable that only keeps the compiler from dropping a result.
var sink = pattern(`(?i)sink`)

func (u *unit) findUnrestored(locals map[string]bool) {
	for assign := range nodes[*ast.AssignStmt](u.Node) {
		if assign.Tok != token.ASSIGN || len(assign.Lhs) != 1 {
			continue
		}
		place, root := assign.Lhs[0], variableIn(assign.Lhs[0])
		if root == nil || locals[root.Name] || sink().MatchString(root.Name) || u.folder.TestCode(u.File, root.Name) != nil {
			continue
		}
		selector, qualified := place.(*ast.SelectorExpr)
		if imported := qualified && selector.X == root && u.File.Imports[root.Name] != ""; !imported && !u.changesVariable(place, assign.Rhs[0]) {
			continue
		}
		if !u.mayRestore(place) {
			u.report(u.at(assign), nil, "%s sets %s and leaves it so for later tests: restore it in t.Cleanup", u.Key(), types.ExprString(place))
		}
	}
}

// changesVariable reports whether place is a production variable that was declared with another value.
func (u *unit) changesVariable(place, value ast.Expr) bool {
	id, ok := place.(*ast.Ident)
	if !ok {
		return false
	}
	d := u.folder.Library(u.File, "", id.Name)
	if d == nil {
		return false
	}
	spec, ok := d.Node.(*ast.ValueSpec)
	initial := []string{"nil", "false", "0", `""`}
	if ok && len(spec.Values) > 0 {
		initial = []string{types.ExprString(spec.Values[0])}
	}
	return ok && !slices.Contains(initial, types.ExprString(value))
}

// mayRestore reports whether the test saves or sets a variable a second time,
// itself or in a helper, or is a subprocess that ends with it.
func (u *unit) mayRestore(place ast.Expr) bool {
	bodies := []ast.Node{u.Node}
	for id := range nodes[*ast.Ident](u.Node) {
		if d := u.folder.TestCode(u.File, id.Name); d != nil && d != u.Decl && !slices.Contains(bodies, d.Node) {
			bodies = append(bodies, d.Node)
		}
	}
	for _, hook := range []string{"TearDownTest", "SetupTest", "SetUpTest"} {
		if d := u.folder.TestCode(u.File, u.Recv+"."+hook); d != nil {
			bodies = append(bodies, d.Node)
		}
	}
	name := types.ExprString(place)
	is := func(x ast.Expr) bool { return x != place && types.ExprString(x) == name }
	copies := func(x ast.Expr) bool {
		return slices.Contains([]string{name + ".Copy()", name + ".Clone()", "maps.Clone(" + name + ")", "slices.Clone(" + name + ")"}, types.ExprString(x))
	}
	for _, body := range bodies {
		for n := range ast.Preorder(body) {
			switch n := n.(type) {
			case *ast.AssignStmt:
				if slices.ContainsFunc(n.Lhs, is) || slices.ContainsFunc(n.Rhs, is) || slices.ContainsFunc(n.Rhs, copies) {
					return true
				}
			case *ast.UnaryExpr:
				if n.Op == token.AND && is(n.X) {
					return true
				}
			}
		}
	}
	return mentions(u.Node, "Exit", "Getenv")
}

func (u *unit) findReliance(locals map[string]bool) {
	members := map[*ast.Ident]bool{}
	for selector := range nodes[*ast.SelectorExpr](u.Node) {
		members[selector.Sel] = true
	}
	for use := range nodes[*ast.Ident](u.Func().Body) {
		if locals[use.Name] || members[use] {
			continue
		}
		locals[use.Name] = true // once is enough
		d := u.folder.TestCode(u.File, use.Name)
		if d == nil {
			continue
		}
		if spec, ok := d.Node.(*ast.ValueSpec); !ok || spec.Values != nil {
			continue
		}
		setters := u.settersOf(use.Name)
		if len(setters) > 0 && !slices.ContainsFunc(setters, func(s *analyzer.Decl) bool { return s == u.Decl || !u.unit(s).isTest() }) {
			u.report(u.at(use), nil, "%s uses %s, which %s sets, so it cannot run alone or shuffled: set it up in a helper that both call", u.Key(), use.Name, setters[0].Key())
		}
	}
}

// settersOf returns the declarations that assign to a test-level variable, or take its address.
func (u *unit) settersOf(name string) []*analyzer.Decl {
	is := func(x ast.Expr) bool { return variableIn(x) != nil && variableIn(x).Name == name }
	return slices.DeleteFunc(u.users(u.File, name), func(d *analyzer.Decl) bool {
		for n := range ast.Preorder(d.Node) {
			assign, assigns := n.(*ast.AssignStmt)
			address, unary := n.(*ast.UnaryExpr)
			takesAddress := unary && address.Op == token.AND && is(address.X)
			if takesAddress || assigns && slices.ContainsFunc(assign.Lhs, is) {
				return localsOf(d)[name]
			}
		}
		return true
	})
}
