package quality

import (
	"go/ast"
	"go/token"
	"slices"
)

// fixtures returns the unit's variables that are written out where they are
// declared, and used only in echoes, in a subtest's name, or to declare other fixtures.
func (u *unit) fixtures(echoes []ast.Node) map[string]bool {
	sources, declared := map[string][]ast.Expr{}, map[*ast.Ident]bool{}
	for id, node := range definitions(u.Node) {
		sources[id.Name], declared[id] = append(sources[id.Name], sourceOf(id, node)), true
	}
	fixtures := map[string]bool{}
	for name := range sources {
		fixtures[name] = true
	}
	for settled := false; !settled; {
		before := len(fixtures)
		harmless := map[ast.Node]bool{}
		for name := range fixtures {
			if slices.ContainsFunc(sources[name], func(x ast.Expr) bool { return !isWrittenOut(x, fixtures) }) {
				delete(fixtures, name)
				continue
			}
			for _, source := range sources[name] {
				harmless[source] = true
			}
		}
		for _, at := range echoes {
			harmless[u.statementAt(at)] = u.operands(at) != nil
		}
		ast.Inspect(u.Node, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.Ident:
				if !declared[n] && !harmless[n] {
					delete(fixtures, n.Name)
				}
			case *ast.SelectorExpr:
				harmless[n.Sel] = true
			case *ast.CallExpr:
				if _, name := callee(n); name != nil && name.Name == "Run" && len(n.Args) == 2 {
					_, harmless[n.Args[0]] = n.Args[1].(*ast.FuncLit)
				}
			}
			return !harmless[n]
		})
		settled = len(fixtures) == before
	}
	return fixtures
}

// sourceOf returns what a declaration gives to one of its names, or nil.
func sourceOf(id *ast.Ident, declaration ast.Node) ast.Expr {
	switch d := declaration.(type) {
	case *ast.RangeStmt:
		return d.X
	case *ast.ValueSpec:
		if len(d.Values) == len(d.Names) {
			return d.Values[slices.Index(d.Names, id)]
		}
	case *ast.AssignStmt:
		if len(d.Rhs) == len(d.Lhs) {
			return d.Rhs[slices.Index(d.Lhs, ast.Expr(id))]
		}
	}
	return nil
}

// isWrittenOut reports whether x is a literal, or part of a fixture, with no code that could run.
func isWrittenOut(x ast.Expr, fixtures map[string]bool) bool {
	if address, ok := x.(*ast.UnaryExpr); ok && address.Op != token.ARROW {
		x = address.X
	}
	switch x := x.(type) {
	case *ast.BasicLit:
		return true
	case *ast.CompositeLit:
		for range nodes[*ast.FuncLit](x) {
			return false
		}
		for pair := range nodes[*ast.KeyValueExpr](x) {
			if _, isMap := x.Type.(*ast.MapType); isMap && !isWrittenOut(pair.Key, fixtures) { // equal keys would collapse
				return false
			}
		}
		return true
	}
	id := variableIn(x)
	return id != nil && (fixtures[id.Name] || id.Name == "true" || id.Name == "false")
}
