package analyzer

import (
	"go/ast"
	"go/token"
)

// Defines returns the variables, constants, fields and parameters that a node itself declares.
func Defines(n ast.Node) (names []*ast.Ident) {
	var places []ast.Expr
	switch n := n.(type) {
	case *ast.Field:
		return n.Names
	case *ast.ValueSpec:
		return n.Names
	case *ast.AssignStmt:
		if n.Tok == token.DEFINE {
			places = n.Lhs
		}
	case *ast.RangeStmt:
		if n.Tok == token.DEFINE {
			places = []ast.Expr{n.Key, n.Value}
		}
	}
	for _, place := range places {
		if id, ok := place.(*ast.Ident); ok {
			names = append(names, id)
		}
	}
	return names
}
