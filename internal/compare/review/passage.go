package review

import (
	"bytes"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/textdiff"
)

// A passage is a case or a declaration in the base and in the head. Either side may be missing.
type passage struct{ old, current analyzer.Source }

// A passageDiff says which side of a passage has each row. A row that one side lacks need not be edited:
// the subtests of a helper stay as they are when a test stops calling it.
type passageDiff struct {
	rows     []textdiff.Row
	unedited map[textdiff.Row]bool
}

// mark gives every line that is shown its mark: "-" only if the diff of its file removes it, and "+" only if that adds it.
func (d passageDiff) mark(i int) textdiff.Mark {
	if d.unedited[d.rows[i]] {
		return textdiff.Kept
	}
	return d.rows[i].Mark
}

func (w *Writer) diffOf(at passage) passageDiff {
	d := passageDiff{textdiff.Rows(wholeLines(at.old), wholeLines(at.current)), map[textdiff.Row]bool{}}
	if at.old.Decl() != nil && at.current.Node != nil && w.Head.VersionOf(at.old.Decl()).Encloses(at.current) {
		return d // The diff of two versions of a declaration is a part of their file's.
	}
	for mark, side := range map[textdiff.Mark]analyzer.Source{textdiff.Removed: at.old, textdiff.Added: at.current} {
		edited := w.editedLines(side, mark)
		stay := sets.Where(d.rows, func(r textdiff.Row) bool { return r.Mark == mark && !edited[textdiff.Squash(r.Text)] })
		if len(edited) > 0 && !slices.ContainsFunc(stay, textdiff.Row.Says) {
			continue // Other code happens to have the same brackets.
		}
		for _, r := range stay {
			d.unedited[r] = true
		}
	}
	return d
}

// editedLines returns the lines that the edits to a piece of source remove, or add.
// They go by their text, since a diff may take either of two equal lines for the edited one.
func (w *Writer) editedLines(s analyzer.Source, mark textdiff.Mark) map[string]bool {
	if s.Node == nil {
		return nil
	}
	edited := map[string]bool{}
	first, last := s.Line()-1, s.Line()-1+bytes.Count(s.Bytes(), []byte("\n"))
	for _, e := range w.editsTo(s.File.Path) {
		start, lines := e.OldAt, e.Old
		if mark == textdiff.Added {
			start, lines = e.NewAt, e.New
		}
		if start > last || start+len(lines) <= first {
			continue
		}
		margin := last - first + 1 // One edit can hold thousands of pieces.
		for _, line := range lines[max(0, first-start-margin):min(len(lines), last-start+1+margin)] {
			edited[textdiff.Squash(line)] = true
		}
	}
	return edited
}

// editsTo returns the diff of a file.
func (w *Writer) editsTo(path string) []textdiff.Edit {
	textIn := func(files []*analyzer.File) string {
		if i := slices.IndexFunc(files, func(f *analyzer.File) bool { return f.Path == path }); i >= 0 {
			return string(files[i].Src)
		}
		return ""
	}
	_, isChanged := w.Changed(path)
	if _, known := w.diffs[path]; isChanged && !known {
		w.diffs[path] = textdiff.Lines(textIn(w.Base.Files), textIn(w.Head.Files))
	}
	return w.diffs[path]
}

func wholeLines(s analyzer.Source) string {
	if s.Node == nil {
		return ""
	}
	return string(s.Lines())
}

// passageAround returns the smallest case that holds s and has a twin of its own, or else the declaration that does.
func (h *hunk) passageAround(s analyzer.Source) (at passage) {
	for _, p := range h.parts {
		if p.old.Node == nil && p.current.Encloses(s) || p.current.Node == nil && p.old.Encloses(s) {
			return p.passage
		}
	}
	for u := h.unit; u != nil; u = u.Parent {
		if h.isEditedInPlace(u) && (u.At.Encloses(s) || u.Twin.At.Encloses(s)) {
			return passage{u.At, u.Twin.At}
		}
	}
	d := s.Decl()
	if d == nil {
		return passage{}
	}
	_, isChanged := h.Changed(s.File.Path)
	switch {
	case !isChanged:
		return passage{d.Source, d.Source}
	case h.IsOfBase(s.File):
		at = passage{d.Source, h.Head.VersionOf(d)}
	case slices.Contains(h.Head.Files, s.File):
		at = passage{h.Base.VersionOf(d), d.Source}
	}
	if h.unit != nil && h.unit.Root().Heir() != nil && h.isVersion(h.unit.Root(), h.unit.Root().Heir().Root()) {
		test, heir := h.unit.Root().Decl, h.unit.Root().Heir().Decl
		if isRenamed := h.Head.VersionOf(test).Node == nil && h.Base.VersionOf(heir).Node == nil; isRenamed && (d == test || d == heir) {
			return passage{test.Source, heir.Source}
		}
	}
	return at
}

// isEditedInPlace reports whether a case and its twin are of one shape, so that a diff of the two reads well.
func (w *Writer) isEditedInPlace(u *pair.Unit) bool {
	return u.HasOwnTwin() && (u.Row == nil) == (u.Twin.Row == nil) && (u.Parent == nil) == (u.Twin.Parent == nil) && !w.hasStranger(u)
}
