package review

import (
	"bytes"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/production"
	"github.com/testguard/testguard/internal/git/change"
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
	among    *analyzer.File // that has the added rows, if the passage has no version in the head. They count from its start.
}

// mark gives every line that is shown its mark: "-" only if the diff of its file removes it, and "+" only if that adds it.
func (d passageDiff) mark(i int) textdiff.Mark {
	if d.unedited[d.rows[i]] {
		return textdiff.Kept
	}
	return d.rows[i].Mark
}

func (w *Writer) diffOf(at passage) passageDiff {
	d := passageDiff{rows: textdiff.Rows(wholeLines(at.old), wholeLines(at.current)), unedited: map[textdiff.Row]bool{}}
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
	if at.old.Node != nil && at.current.Node == nil && len(d.unedited) > 0 && w.InHead(at.old.File) != nil {
		d.rows, d.among = w.withAdditions(at.old, d.rows), w.InHead(at.old.File)
		for _, r := range d.rows { // Beside the diff's own additions, it is the diff that says which of two equal lines stays.
			d.unedited[r] = r.Mark == textdiff.Removed && !w.removes(at.old.File.Path, at.old.Line()-1+r.Old)
		}
	}
	return d
}

// removes reports whether the diff of a file takes out a line, which counts from 0.
func (w *Writer) removes(path string, line int) bool {
	return slices.ContainsFunc(w.editsTo(path), func(e textdiff.Edit) bool { return line >= e.OldAt && line < e.OldAt+len(e.Old) })
}

// withAdditions puts among the rows of an old passage the lines that its file's diff adds there.
// Where the diff keeps some of its lines, the rest would otherwise read as plain deletions.
func (w *Writer) withAdditions(old analyzer.Source, rows []textdiff.Row) (all []textdiff.Row) {
	first := old.Line() - 1
	for _, e := range w.editsTo(old.File.Path) {
		end := e.OldAt + len(e.Old) - first
		if end <= 0 || len(rows) == 0 || e.OldAt-first > rows[len(rows)-1].Old {
			continue
		}
		for ; len(rows) > 0 && rows[0].Old < end; rows = rows[1:] {
			all = append(all, rows[0])
		}
		for n, line := range e.New[:min(len(e.New), maxSearched)] {
			if strings.TrimSpace(line) != "" {
				all = append(all, textdiff.Row{Mark: textdiff.Added, Text: line, Old: end, New: e.NewAt + n})
			}
		}
	}
	return append(all, rows...)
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
	f, isChanged := w.Changed(path)
	if _, known := w.diffs[path]; isChanged && !known {
		w.diffs[path] = textdiff.Readable(string(textOf(w.Base, f.Base)), string(textOf(w.Head, f.Head)))
	}
	return w.diffs[path]
}

func textOf(side *pair.Side, e change.Entry) []byte {
	if !e.Exists() {
		return nil
	}
	return side.Read(e)[0].Data
}

// namesakeIn returns the declaration that has d's name and path on one side, or the zero Source.
func namesakeIn(side *pair.Side, d *analyzer.Decl) analyzer.Source {
	if len(d.Names) == 0 {
		return analyzer.Source{}
	}
	if o := side.Find(d.File.Dir(), d.Recv, d.Names[0]); o != nil && o.Decl.File.Path == d.File.Path {
		return o.Decl.Source
	}
	return analyzer.Source{}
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
	f, isChanged := h.Changed(s.File.Path)
	switch {
	case !isChanged:
		return passage{d.Source, d.Source}
	case h.IsOfBase(s.File):
		at = passage{d.Source, h.Head.VersionOf(d)}
	case slices.Contains(h.Head.Files, s.File):
		at = passage{h.Base.VersionOf(d), d.Source}
	case production.IsCode(s.File.Path):
	case bytes.Equal(s.File.Src, textOf(h.Base, f.Base)): // Neither side lists a helper that is among the test data.
		at = passage{d.Source, namesakeIn(h.Head, d)}
	default:
		at = passage{namesakeIn(h.Base, d), d.Source}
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
