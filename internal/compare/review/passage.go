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
	return d
}

// isReused reports whether the diff of its file removes some lines of a passage that the head lacks, and keeps others for other code.
func (p *part) isReused() bool {
	all := p.saying(span(0, len(p.rows)))
	return p.current.Node == nil && len(p.edited(all)) > 0 && len(p.edited(all)) < len(all)
}

// inPlaceOf returns the head's lines where a piece of the base stood, from the first edit to it to the last.
func (w *Writer) inPlaceOf(old analyzer.Source) (rows []textdiff.Row) {
	first, last := old.Line()-1, old.Line()-1+bytes.Count(old.Bytes(), []byte("\n"))
	edits := sets.Where(w.editsTo(old.File.Path), func(e textdiff.Edit) bool { return e.OldAt <= last && e.OldAt+len(e.Old) > first })
	if len(edits) == 0 || w.InHead(old.File) == nil {
		return nil
	}
	lines, next := textdiff.Split(string(w.InHead(old.File).Src)), edits[0].NewAt
	for _, e := range edits {
		for ; next < min(e.NewAt+len(e.New), len(lines)); next++ {
			row := textdiff.Row{Mark: textdiff.Kept, Text: lines[next], New: next}
			if next >= e.NewAt {
				row.Mark = textdiff.Added
			}
			if strings.TrimSpace(row.Text) != "" {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// versionsOf returns the passage of a declaration of one side.
func (w *Writer) versionsOf(d *analyzer.Decl, isOfBase bool) passage {
	switch _, isChanged := w.Changed(d.File.Path); {
	case !isChanged:
		return passage{d.Source, d.Source}
	case w.IsOfBase(d.File):
		return passage{d.Source, w.Head.VersionOf(d)}
	case slices.Contains(w.Head.Files, d.File):
		return passage{w.Base.VersionOf(d), d.Source}
	case isOfBase: // Neither side lists production code, or a helper that is among the test data.
		return passage{d.Source, namesakeIn(w.Head, d)}
	}
	return passage{namesakeIn(w.Base, d), d.Source}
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
		if isOnlyVersion := p.old.Node == nil && p.current.Encloses(s) || p.current.Node == nil && p.old.Encloses(s); isOnlyVersion && !p.isProduct {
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
	if isListed := h.IsOfBase(s.File) || slices.Contains(h.Head.Files, s.File); isChanged && !isListed && production.IsCode(s.File.Path) {
		return passage{}
	}
	at = h.versionsOf(d, isChanged && bytes.Equal(s.File.Src, textOf(h.Base, f.Base)))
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
