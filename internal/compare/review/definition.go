package review

import (
	"bytes"
	"go/ast"
	"maps"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file shows what the names in a hunk stand for. A line that says only "want" or "verify(t, got)" decides nothing.

const (
	maxDefinitions = 3  // under one stop
	maxLookedUp    = 30 // names, each of which may cost a file's types
)

// A mention is a name on a line that a hunk shows.
type mention struct {
	analyzer.Source
	isEdited bool // its line is
	isNew    bool // to its passage: the other side does not have it
	isOfBase bool
}

// showDefinitions shows what stands behind the wanted names, where that is edited, or is new to the test and short.
func (h *hunk) showDefinitions(isWanted func(mention) bool) {
	for _, p := range slices.Clone(h.parts) {
		for _, m := range slices.Concat(h.mentions(p, false), h.mentions(p, true)) {
			if h.defined < maxDefinitions && len(h.lookedUp) < maxLookedUp && isWanted(m) && h.showDefinition(p, m) {
				h.defined++
			}
		}
	}
}

// mentions returns the first use of each name on the lines that a part shows of one side. Of the base, only the removed ones count.
func (w *Writer) mentions(p *part, isOfBase bool) (all []mention) {
	side, other := p.current, p.old
	if isOfBase {
		side, other = other, side
	}
	isEdited := map[int]bool{} // by line, for those that are shown
	for _, i := range p.indexes() {
		if (p.rows[i].Mark == textdiff.Removed) == isOfBase {
			isEdited[p.place(i).line] = p.isEdited(i)
		}
	}
	if len(isEdited) == 0 {
		return nil
	}
	shown, seen := []byte(strings.Join(p.excerpt(), "\n")), map[string]bool{}
	for _, line := range slices.Sorted(maps.Keys(isEdited)) {
		for _, name := range w.namesByLine(side)[line] {
			if edited := isEdited[line]; !seen[name.Name] && load.Mentions(shown, name.Name) { // A long line is cut.
				isNew := edited && other.Node != nil && !load.Mentions(other.Bytes(), name.Name)
				all, seen[name.Name] = append(all, mention{analyzer.Source{File: side.File, Node: name}, edited, isNew, isOfBase}), edited
			}
		}
	}
	return all
}

// namesByLine keeps its answers, since one test can have thousands of stops.
func (w *Writer) namesByLine(s analyzer.Source) map[int][]*ast.Ident {
	if w.names[s] == nil {
		w.names[s] = map[int][]*ast.Ident{}
		for n := range ast.Preorder(s.Node) {
			if name, isName := n.(*ast.Ident); isName {
				line := analyzer.Source{File: s.File, Node: n}.Line()
				w.names[s][line] = append(w.names[s][line], name)
			}
		}
	}
	return w.names[s]
}

// showDefinition reports whether it found more lines to show for a name.
func (h *hunk) showDefinition(in *part, m mention) bool {
	if closure := closureNamed(m.Source); closure.Node != nil {
		p, indexes := h.rowsOf(closure)
		return !m.isOfBase && h.showBody(p, p.edited(indexes), nil)
	}
	side, mayBeEdited := h.Head, !m.isOfBase && slices.ContainsFunc(h.editedSupports(), func(d *analyzer.Decl) bool { return slices.Contains(d.Names, m.Text()) })
	if m.isOfBase {
		side = h.Base
	}
	if !m.isNew && !mayBeEdited {
		return false
	}
	h.lookedUp[m.Source] = true
	o := side.ObjectOf(m.Source)
	if o == nil || isGenerated(o.Decl.File) || o.Decl == in.current.Decl() || o.Decl == in.old.Decl() {
		return false
	}
	spec, isSpec := o.Node.(*ast.ValueSpec)
	isValue := isSpec && len(spec.Values) > 0
	isProduct := !isTestCode(side, o.Decl.File)
	// Of the product's functions, only a short one that the check newly calls can be a part of what it says.
	isExpected := slices.ContainsFunc(h.checks, func(i *pair.Item) bool { return i.Want != nil && i.Want.At.Encloses(m.Source) })
	size := bytes.Count(o.Decl.Bytes(), []byte("\n"))
	isAccessor := m.isNew && !m.isOfBase && (isExpected && size < maxRowLines || h.isOnCheck(m) && size < maxPieceLines)
	if !isValue && (o.Node != o.Decl.Func() || isProduct && !isAccessor) {
		return false
	}
	p := h.partFor(h.versionsOf(o.Decl, m.isOfBase))
	p.isProduct = isProduct
	indexes := p.rowsOf(analyzer.Source{File: o.Decl.File, Node: o.Node})
	edited := p.edited(indexes)
	isNewToCheck := h.isOnCheck(m) && (isValue || o.Decl.File.IsTest())
	if m.isOfBase { // An old value matters only beside the new one.
		isNewToCheck = isValue && isExpected && h.checks[0].Match != nil
	}
	isShort := len(indexes) <= maxRowLines
	if hasNoOldVersion := p.old.Node == nil; hasNoOldVersion || m.isNew && isShort && (len(edited) > 0 || isNewToCheck) {
		return h.showBody(p, indexes, usesOfHandle(o.Decl))
	}
	return !m.isOfBase && h.showBody(p, edited, usesOfHandle(o.Decl))
}

// showBody shows rows of a definition, in room of their own. Of too many it shows the first, and the edited statements that can fail the test.
func (h *hunk) showBody(p *part, indexes []int, checks []analyzer.Source) bool {
	room, before := h.room, len(p.shown)
	defer func() { h.room = room }()
	h.room = maxRowLines
	checks = sets.Where(checks, func(s analyzer.Source) bool { return len(p.edited(p.rowsOf(s))) > 0 })
	if len(indexes) <= 2*maxRowLines || len(checks) == 0 {
		h.takeSome(p, indexes, maxRowLines)
		return len(p.shown) > before
	}
	h.take(p, indexes[0])
	for _, s := range checks {
		rows := p.rowsOf(s)
		h.showOpenings(p, rows[0], 1)
		h.take(p, rows[:min(len(rows), maxPieceLines/2)]...)
	}
	return len(p.shown) > before
}

// isOnCheck reports whether a name is part of a check that the stop is about, of the call that it looks at, or of the value that it expects.
func (h *hunk) isOnCheck(m mention) bool {
	return slices.ContainsFunc(h.checks, func(i *pair.Item) bool {
		if call := prove.CallOf(i.Subject); call != nil && call.At.Encloses(m.Source) {
			return true
		}
		return i.At.Encloses(m.Source) || i.Via.Encloses(m.Source) || i.Want != nil && i.Want.At.Encloses(m.Source)
	})
}

// isEditedValue reports whether a name may be that of a variable or a constant which the change edits.
func (w *Writer) isEditedValue(m mention) bool {
	return slices.ContainsFunc(w.editedSupports(), func(d *analyzer.Decl) bool { return d.Func() == nil && slices.Contains(d.Names, m.Text()) })
}

// helperCalledIn writes out the edits to the first helper that some lines of the head call, under its name, or returns "".
func (w *Writer) helperCalledIn(lines string, file *analyzer.File) string {
	for _, d := range w.editedSupports() {
		if d.Func() == nil || d.File.Dir() != file.Dir() || !strings.Contains(lines, d.Names[0]+"(") || !load.Mentions([]byte(lines), d.Names[0]) {
			continue
		}
		h := w.newHunk(nil, 0)
		p := h.partFor(w.versionsOf(d, false))
		indexes := span(0, len(p.rows))
		if len(indexes) > maxRowLines && p.old.Node != nil {
			indexes = p.edited(indexes)
		}
		if !strings.Contains(lines, LineAt(d.Source)) && h.showBody(p, indexes, usesOfHandle(d)) {
			return "\n" + headingOf(d) + "\n" + h.String()
		}
	}
	return ""
}

func isGenerated(file *analyzer.File) bool {
	return bytes.Contains(file.Src[:file.Syntax.Package-file.Syntax.FileStart], []byte("// Code generated "))
}

func isTestCode(side *pair.Side, file *analyzer.File) bool {
	return file.IsTest() || slices.Contains(side.Files, file) || file.Uses(func(importPath string) bool { return importPath == "testing" })
}

// closureNamed returns the statement that gives a name a function, within the declaration that has it, or the zero Source.
func closureNamed(name analyzer.Source) analyzer.Source {
	if d := name.Decl(); d != nil && bytes.Contains(d.Bytes(), []byte(name.Text()+" := func")) {
		for n := range ast.Preorder(d.Node) {
			if own, closure := namedClosure(n); closure != nil && own == name.Text() && n.End() <= name.Node.Pos() {
				return analyzer.Source{File: name.File, Node: n}
			}
		}
	}
	return analyzer.Source{}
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

// showCalls shows the line that calls a new helper, without which the helper's lines explain nothing.
func (h *hunk) showCalls() {
	for _, helper := range h.parts {
		d := helper.current.Decl()
		if isNewHelper := helper.old.Node == nil && d != nil && d.Func() != nil && len(helper.shown) > 0; !isNewHelper {
			continue
		}
		for _, p := range sets.Where(h.parts, h.isInSight) {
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

// isInSight reports whether a part is shown, or is of the stop's own case. Others were only looked into.
func (h *hunk) isInSight(p *part) bool {
	return len(p.shown) > 0 || h.unit != nil && p.old.Encloses(h.unit.At)
}
