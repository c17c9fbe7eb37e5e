package review

import (
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/load"
)

// showInHelper shows a lost check that stands in a helper, with the statement that gives it its value.
func (h *hunk) showInHelper(b *pair.Item) {
	checks := []analyzer.Source{b.At}
	if b.Relation == term.Satisfies && isPlainCall(b.At) { // The helper was not followed.
		if o := h.Base.ObjectOf(analyzer.Source{File: b.At.File, Node: b.At.Node.(*ast.CallExpr).Fun}); o != nil {
			checks = usesOfHandle(o.Decl)
		}
	}
	for _, at := range checks[:min(len(checks), maxNewChecks)] {
		if at.Decl() != nil && at.Decl() != b.Unit.Decl {
			h.show(assignmentFor(at), 1)
			h.show(at, maxPieceLines/2)
		}
	}
}

// usesOfHandle returns the statements of a function that hand the test to a call, or call one of its methods.
func usesOfHandle(d *analyzer.Decl) (uses []analyzer.Source) {
	if d.Func() == nil || d.Open() != nil || d.Func().Body == nil {
		return nil
	}
	var handles []string
	for _, param := range d.Func().Type.Params.List {
		if len(param.Names) > 0 && load.Mentions(analyzer.Source{File: d.File, Node: param.Type}.Bytes(), "testing") {
			handles = append(handles, param.Names[0].Name)
		}
	}
	for n := range ast.Preorder(d.Func().Body) {
		s := analyzer.Source{File: d.File, Node: n}
		if _, isStatement := n.(*ast.ExprStmt); isStatement && load.Mentions(s.Bytes(), handles...) && !chatter().MatchString("\t"+s.Text()) {
			uses = append(uses, s)
		}
	}
	return uses
}

// assignmentFor returns the last assignment above a check to a variable that it names, or the zero Source.
func assignmentFor(check analyzer.Source) analyzer.Source {
	all := assignmentsFor(check, func(string) bool { return true })
	if len(all) == 0 {
		return analyzer.Source{}
	}
	return all[len(all)-1]
}

// assignmentsFor returns the assignments above a check to the wanted variables that it names.
func assignmentsFor(check analyzer.Source, isWanted func(name string) bool) (all []analyzer.Source) {
	isNamed := func(x ast.Expr) bool {
		name, isName := x.(*ast.Ident)
		return isName && load.Mentions(check.Bytes(), name.Name) && isWanted(name.Name)
	}
	for n := range ast.Preorder(check.Decl().Node) {
		if assign, ok := n.(*ast.AssignStmt); ok && n.End() <= check.Node.Pos() && slices.ContainsFunc(assign.Lhs, isNamed) {
			all = append(all, analyzer.Source{File: check.File, Node: n})
		}
	}
	return all
}
