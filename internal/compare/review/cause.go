package review

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/compare/cancel"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/sets"
)

// isInHead reports whether a piece of the base still stands as often in the head's version of its declaration.
func (w *Writer) isInHead(s analyzer.Source, u *pair.Unit) bool {
	return u.Root().Twin != nil && w.Head.Stands(s)
}

// ShowEdit makes a loss whose own text is unchanged show the edit that caused
// it: to its test, or else to the test code that the test uses.
func (w *Writer) ShowEdit(l *Loss) {
	test := l.Unit.Root()
	if w.edits[test] == nil {
		w.edits[test] = &shownEdit{}
		if test.Twin != nil && !test.At.ReadsAs(test.Twin.At) {
			w.edits[test] = newShownEdit(test.At, test.Twin.At)
		}
	}
	edit := w.edits[test]
	if edit.at.Node == nil && test.Twin != nil {
		edit = newShownEdit(w.editedSupport(test, l.At))
	}
	if edit.at.Node != nil {
		l.own, l.Content = l.At, l.Content+l.Before+l.After
		l.At, l.Old, l.Before, l.After = edit.at, edit.old, edit.before, edit.after
	}
}

// A shownEdit is the edit to a whole declaration or test, which any number of losses may show.
type shownEdit struct {
	at, old       analyzer.Source
	before, after string
}

func newShownEdit(old, current analyzer.Source) *shownEdit {
	if current.Node == nil {
		return &shownEdit{}
	}
	return &shownEdit{firstDifference(old, current), old, old.Text(), current.Text()}
}

// editedSupport returns a changed declaration that is no test: the one around the loss, or else preferably one that the test names.
func (w *Writer) editedSupport(test *pair.Unit, at analyzer.Source) (old, current analyzer.Source) {
	if at.Node != nil && !test.Decl.Encloses(at) {
		if d := w.editedAround(at); d != nil {
			return w.InBase(d), d.Source
		}
	}
	if test.Kind == analyzer.Spec && test.Twin != nil && !test.Decl.ReadsAs(test.Twin.Decl.Source) {
		return test.Decl.Source, test.Twin.Decl.Source // its hooks
	}
	if w.edited == nil {
		w.edited = slices.DeleteFunc(append([]*analyzer.Decl{}, w.Head.Decls...), func(d *analyzer.Decl) bool {
			return d.Test != nil || check.IsRoot(d) && !cancel.IsStartup(d) || !w.IsEdited(d)
		})
	}
	for _, d := range w.edited {
		if (d.File.Dir() == test.Dir || !d.File.IsTest()) && (current.Node == nil || load.Mentions(test.Decl.Bytes(), d.Names...)) {
			old, current = w.InBase(d), d.Source
		}
	}
	return old, current
}

// editedSupports returns the head's test code that is new or edited, other than the tests themselves.
func (w *Writer) editedSupports() []*analyzer.Decl {
	if w.supports == nil {
		w.supports = append([]*analyzer.Decl{}, sets.Where(w.Head.Decls, func(d *analyzer.Decl) bool {
			return d.Test == nil && w.Base.VersionOf(d).Text() != d.Text() // Spacing may be part of a value.
		})...)
	}
	return w.supports
}

// editedAround returns the head's version of the declaration around a place, if that is edited and no test.
func (w *Writer) editedAround(at analyzer.Source) *analyzer.Decl {
	if at.Node == nil || len(at.File.Decls) == 0 {
		return nil
	}
	if d := w.Head.Selected(cancel.KeyOf(at.NearestDecl())); d != nil && !check.IsRoot(d) && w.IsEdited(d) {
		return d
	}
	return nil
}

// maxFollowed bounds how many declarations are searched for an edit.
const maxFollowed = 50

// nearestEdit returns the head's version of the edited test code that is nearest to a test, or to a place that it reaches.
// Unlike ShowEdit, it gives only what the test uses according to types, and so may give the zero Source.
func (w *Writer) nearestEdit(test *pair.Unit, at analyzer.Source) analyzer.Source {
	if test.Twin == nil {
		return analyzer.Source{}
	}
	if !test.At.ReadsAs(test.Twin.At) {
		return test.Twin.At
	}
	queue := []*analyzer.Decl{test.Twin.Decl}
	if at.Decl() != nil && at.Decl().Key() != test.Decl.Key() {
		if around := w.Head.Selected(cancel.KeyOf(at.Decl())); around != nil {
			queue = append(queue, around)
		}
	}
	for i := 0; i < min(len(queue), maxFollowed); i++ {
		if w.IsNewOrEdited(queue[i]) {
			return queue[i].Source
		}
		queue = append(queue, sets.Where(w.Head.Decls, func(d *analyzer.Decl) bool { return !slices.Contains(queue, d) && w.uses(queue[i].Source, d) })...)
	}
	return analyzer.Source{}
}

// uses reports whether a piece of the head refers to a declaration, and not just to something of that name.
func (w *Writer) uses(s analyzer.Source, d *analyzer.Decl) bool {
	if s.Node == nil || !load.Mentions(s.Bytes(), d.Names...) {
		return false
	}
	for n := range ast.Preorder(s.Node) {
		if name, ok := n.(*ast.Ident); ok && slices.Contains(d.Names, name.Name) {
			if o := w.Head.ObjectOf(analyzer.Source{File: s.File, Node: name}); o != nil && cancel.KeyOf(o.Decl) == cancel.KeyOf(d) {
				return true
			}
		}
	}
	return false
}

// point is a place in a file, as a node.
type point token.Pos

func (p point) Pos() token.Pos { return token.Pos(p) }
func (p point) End() token.Pos { return token.Pos(p) }

func firstDifference(old, current analyzer.Source) analyzer.Source {
	i := 0
	if old.Node != nil {
		for a, b := old.Bytes(), current.Bytes(); i < len(a) && i < len(b)-1 && a[i] == b[i]; {
			i++
		}
	}
	return analyzer.Source{File: current.File, Node: point(current.Node.Pos() + token.Pos(i))}
}
