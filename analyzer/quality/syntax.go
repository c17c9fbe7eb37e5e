package quality

import (
	"go/ast"
	"iter"
	"regexp"
	"slices"
	"sync"

	"github.com/testguard/testguard/analyzer"
)

// nodes yields the nodes of type N below root.
func nodes[N ast.Node](root ast.Node) iter.Seq[N] {
	return func(yield func(N) bool) {
		for n := range ast.Preorder(root) {
			if n, ok := n.(N); ok && !yield(n) {
				return
			}
		}
	}
}

func mentions(root ast.Node, names ...string) bool {
	for id := range nodes[*ast.Ident](root) {
		if slices.Contains(names, id.Name) {
			return true
		}
	}
	return false
}

// callee splits x.Name(…) into x, if that is a plain name, and Name.
func callee(call *ast.CallExpr) (owner string, name *ast.Ident) {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		name, _ = call.Fun.(*ast.Ident)
		return "", name
	}
	if id, ok := selector.X.(*ast.Ident); ok {
		owner = id.Name
	}
	return owner, selector.Sel
}

// callIn returns the call that is the whole of a statement, or nil.
func callIn(s ast.Stmt) *ast.CallExpr {
	if s, ok := s.(*ast.ExprStmt); ok {
		if call, ok := s.X.(*ast.CallExpr); ok {
			if _, name := callee(call); name != nil {
				return call
			}
		}
	}
	return nil
}

// definitions yields the names that code declares within itself, each with the node that does.
func definitions(root ast.Node) iter.Seq2[*ast.Ident, ast.Node] {
	return func(yield func(*ast.Ident, ast.Node) bool) {
		for n := range ast.Preorder(root) {
			for _, id := range analyzer.Defines(n) {
				if !yield(id, n) {
					return
				}
			}
		}
	}
}

// variableIn returns x for x, x.f or x[0], and otherwise nil.
func variableIn(x ast.Expr) *ast.Ident {
	switch x := ast.Unparen(x).(type) {
	case *ast.Ident:
		return x
	case *ast.SelectorExpr:
		return variableIn(x.X)
	case *ast.IndexExpr:
		return variableIn(x.X)
	}
	return nil
}

// declarationOf returns the last declaration of a name in the unit before its use, or nil.
func (u *unit) declarationOf(use *ast.Ident) (declaration ast.Node) {
	for id, node := range definitions(u.Node) {
		if id.Name == use.Name && id.Pos() < use.Pos() {
			declaration = node
		}
	}
	return declaration
}

// pattern compiles on first use, so that guard does not pay for it at start-up.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
