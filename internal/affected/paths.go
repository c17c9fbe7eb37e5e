package affected

import "go/ast"

// Paths returns the strings in a piece of code that may be paths, as patterns:
// a part that is computed is "*". It passes over the nodes for which skip holds.
func Paths(root ast.Node, skip func(ast.Node) bool) []string {
	var s source
	ast.Inspect(root, func(n ast.Node) bool { return !skip(n) && s.visit(n) })
	return s.paths
}
