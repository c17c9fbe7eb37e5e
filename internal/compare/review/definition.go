package review

import (
	"bytes"
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file shows what the names in a hunk stand for.

// showHelper shows the edits to a helper that the lines with one mark call, if they are few.
func (h *hunk) showHelper(mark textdiff.Mark) {
	lines := []byte(h.side(mark))
	isCalled := func(name string) bool { return bytes.Contains(lines, []byte(name+"(")) && load.Mentions(lines, name) }
	if h.unit != nil && h.unit.Root().Heir() != nil { // It may be a closure of the test.
		for n := range ast.Preorder(h.unit.Root().Heir().Decl.Node) {
			if name, closure := namedClosure(n); closure != nil && isCalled(name) {
				p, indexes := h.rowsOf(analyzer.Source{File: h.unit.Root().Heir().Decl.File, Node: closure})
				if edited := p.edited(indexes); len(edited) > 0 {
					h.takeSome(p, edited, maxRowLines)
					return
				}
			}
		}
	}
	for _, d := range h.Head.Decls {
		if d.Func() == nil || check.IsRoot(d) || !isCalled(d.Names[0]) || !h.IsNewOrEdited(d) || !h.isUsed(d) {
			continue
		}
		if p, indexes := h.rowsOf(d.Source); len(p.shown) == 0 && len(p.edited(indexes)) <= 2*maxRowLines {
			h.takeSome(p, p.edited(indexes), maxRowLines)
			return
		}
	}
}

// showCalls shows the line that calls a new helper, without which the helper's lines explain nothing.
func (h *hunk) showCalls() {
	for _, helper := range h.parts {
		d := helper.current.Decl()
		if isNewHelper := helper.old.Node == nil && d != nil && d.Func() != nil && len(helper.shown) > 0; !isNewHelper {
			continue
		}
		for _, p := range h.parts {
			calls := sets.Where(p.edited(span(0, len(p.rows))), func(i int) bool {
				return p.rows[i].Mark == textdiff.Added && load.Mentions([]byte(p.rows[i].Text), d.Names[0])
			})
			if p != helper && len(calls) > 0 && !slices.ContainsFunc(calls, func(i int) bool { return p.shown[i] }) {
				h.room++
				h.take(p, calls[0])
			}
		}
	}
}

// isUsed reports whether one of the hunk's passages refers to a declaration of the head.
func (h *hunk) isUsed(d *analyzer.Decl) bool {
	return slices.ContainsFunc(h.parts, func(p *part) bool { return h.uses(p.current, d) })
}

// showValues shows the edits to the package's variables and constants that the unedited lines name.
func (h *hunk) showValues() {
	lines := []byte(h.side(textdiff.Kept))
	for _, d := range h.Head.Decls {
		_, isValue := d.Node.(*ast.ValueSpec)
		if isValue && d.Key() != "_" && load.Mentions(lines, d.Names...) && h.Base.VersionOf(d).Text() != d.Text() && h.isUsed(d) {
			h.showEdits(d.Source, maxPieceLines)
		}
	}
}

// namedClosure returns the variable and the function of a statement such as f := func() {}.
func namedClosure(n ast.Node) (string, *ast.FuncLit) {
	if assign, ok := n.(*ast.AssignStmt); ok {
		name, isName := assign.Lhs[0].(*ast.Ident)
		if closure, isClosure := assign.Rhs[0].(*ast.FuncLit); isName && isClosure {
			return name.Name, closure
		}
	}
	return "", nil
}
