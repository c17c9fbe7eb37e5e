package cancel

import (
	"go/ast"
	"go/token"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/load"
)

// One declaration holds a whole tree of Ginkgo's specs. Each is a test of its
// own, and cancels like one when neither it nor what surrounds it has changed.

// cancelSpecs finds the containers and specs that are equal in both versions of a file.
func (s *selection) cancelSpecs() {
	waiting := map[uint64][]*ast.CallExpr{}
	s.eachSpec(s.head, func(id uint64, node *ast.CallExpr) bool {
		waiting[id] = append(waiting[id], node)
		return true
	})
	s.eachSpec(s.base, func(id uint64, node *ast.CallExpr) bool {
		same := waiting[id]
		if len(same) > 0 {
			s.specs, waiting[id] = append(s.specs, node, same[0]), same[1:]
		}
		return len(same) == 0
	})
}

// eachSpec visits the containers and specs that refer to nothing changed, each with a hash
// of its text and its surroundings. It enters a container if visit returns true.
func (s *selection) eachSpec(decls []*analyzer.Decl, visit func(id uint64, node *ast.CallExpr) bool) {
	for _, d := range decls {
		spec, ok := d.Node.(*ast.ValueSpec)
		if !ok || len(spec.Values) != 1 || !d.File.Uses(analyzer.IsGinkgo) {
			continue
		}
		identity := identifier(d.File, s.contested)
		textOf := func(n ast.Node) []byte { return analyzer.Source{File: d.File, Node: n}.Bytes() }
		var enter func(container *ast.CallExpr, around uint64)
		enter = func(container *ast.CallExpr, around uint64) {
			children, setUp := partsOfContainer(d.File, container)
			for _, n := range setUp {
				if around = term.Mix(around, identity(textOf(n))); load.Mentions(textOf(n), s.changedNames...) {
					return
				}
			}
			for _, child := range children {
				if load.Mentions(textOf(child), s.changedNames...) || visit(term.Mix(around, identity(textOf(child))), child) {
					enter(child, around)
				}
			}
		}
		if root, ok := spec.Values[0].(*ast.CallExpr); ok {
			// A container may assign to what the specs of another read.
			around := term.HashString(d.File.Path)
			for _, n := range assignmentsIn(d.File, root) {
				around = term.Mix(around, identity(textOf(n)))
			}
			enter(root, around)
		}
	}
}

// partsOfContainer returns the containers and specs directly in a container, and all else in it. Any other call has none.
func partsOfContainer(file *analyzer.File, call *ast.CallExpr) (children []*ast.CallExpr, setUp []ast.Node) {
	if file.GinkgoCall(call).Role != analyzer.Container {
		return nil, nil
	}
	setUp = []ast.Node{call.Fun}
	for _, arg := range call.Args {
		body, ok := arg.(*ast.FuncLit)
		if !ok {
			setUp = append(setUp, arg)
			continue
		}
		for _, statement := range body.Body.List {
			child, ok := statement.(*ast.ExprStmt)
			switch {
			case ok && file.GinkgoCall(child.X).Role != 0:
				children = append(children, child.X.(*ast.CallExpr))
			case mayLeave(statement):
				return nil, nil
			default:
				setUp = append(setUp, statement)
			}
		}
	}
	return children, setUp
}

// mayLeave reports whether a statement can end its container's body, so that its place among the specs matters.
func mayLeave(statement ast.Stmt) (found bool) {
	ast.Inspect(statement, func(n ast.Node) bool {
		_, isReturn := n.(*ast.ReturnStmt)
		_, isFunc := n.(*ast.FuncLit)
		found = found || isReturn
		return !isFunc
	})
	return found
}

// assignmentsIn returns what the containers assign while the tree is built.
func assignmentsIn(file *analyzer.File, container *ast.CallExpr) (found []ast.Node) {
	children, setUp := partsOfContainer(file, container)
	for _, n := range setUp {
		if assignment, ok := n.(*ast.AssignStmt); ok && assignment.Tok != token.DEFINE {
			found = append(found, n)
		}
	}
	for _, child := range children {
		found = append(found, assignmentsIn(file, child)...)
	}
	return found
}
