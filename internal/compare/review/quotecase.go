package review

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/lazy"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file shows a case that is gone as a whole.

// quoteLostCase shows a lost case, against the new one that is most like it if there is one.
func (w *Writer) quoteLostCase(f *finding.Finding, l Loss) {
	u := l.Unit
	h := w.newHunk(u, maxHunkLines)
	var next *pair.Unit
	if l.Rule == finding.TestRetired {
		h.room /= 2
	} else {
		next = cmp.Or(w.nearest(u), w.testNamedFor(u))
	}
	w.nameNewCases(f, u, next)
	if next != nil && u.Parent == nil && l.Rule == finding.TestRemoved {
		f.Message = strings.Replace(f.Message, u.Name+" is gone", u.Name+" is gone, or renamed and rewritten", 1)
	}
	if isInList := !strings.Contains(u.At.Text(), "\n") && u.Row != nil && w.namesake(u) == nil; isInList { // Its neighbours and its loop say what it is.
		h.show(u.At, 1)
		h.pairLines()
		h.completeBlocks(maxPieceLines)
		for _, b := range slices.Backward(u.Items) {
			if b.IsProtected() && !b.IsNoError() && b.Via.Node == nil {
				h.showOrigin(b)
				h.showCheck(b)
				break
			}
		}
		if !h.isEdited(u.At) { // Its test has moved, or the loops around it are others.
			f.Message = checksLessIn(u)
			p, _ := h.rowsOf(u.At)
			h.showLike(p, p.edited(span(0, len(p.rows))), LineAt(u.At))
		}
		h.widen(maxPieceLines)
		if h.isDoubt = isDoubt(f.Message); h.isDoubt && (nounOf(u) == "element" || u.Twin != nil) {
			if h.room += maxRowLines; u.Twin != nil && u.Twin.Root() == u.Root().Twin {
				h.show(u.Twin.At, maxRowLines)
			}
			h.showRest()
			h.showDefinitions(func(m mention) bool { return m.isEdited && !m.isOfBase && h.defined == 0 })
			h.closeGaps()
		}
		h.path = f.Path
		f.Diff = h.String()
		return
	}
	if next == nil || !w.quoteAgainst(f, u, next) {
		h.quoteAlone(f, l, next)
	}
}

// quoteAgainst shows a lost case as a diff with a new one, and reports whether the two are near enough for that.
func (w *Writer) quoteAgainst(f *finding.Finding, u, next *pair.Unit) bool {
	h := w.newHunk(u, maxHunkLines+maxRestLines)
	p := h.partFor(passage{u.At, next.At})
	edited := p.edited(span(0, len(p.rows)))
	isNearlySame := w.isVersion(u, next) && 2*len(edited) <= len(p.rows)+maxPieceLines
	isInItsPlace := (u.Row == nil) == (next.Row == nil) && len(p.unedited) == 0 && w.sharesLines(u.At, next.At)
	if !isNearlySame && !isInItsPlace || !h.takeAll(p, edited, h.room) {
		return false
	}
	h.take(p, 0)
	h.takeAll(p, span(0, len(p.rows)), maxRowLines)
	if f.Diff = strings.Join(p.excerpt(), "\n"); len(edited) == 0 {
		f.Diff += "\nthe new one is written the same"
	}
	f.Before, f.Message = cmp.Or(h.side(textdiff.Removed), f.Before), f.Message+shownAgainst(u, next)
	return true
}

// sharesLines reports whether the diff of a file keeps a line of an old case for a new one.
func (w *Writer) sharesLines(old, current analyzer.Source) bool {
	first, last := current.Line()-1, current.Line()-1+bytes.Count(current.Bytes(), []byte("\n"))
	return old.File.Path == current.File.Path && slices.ContainsFunc(w.inPlaceOf(old), func(r textdiff.Row) bool {
		return r.Mark == textdiff.Kept && r.Says() && r.New >= first && r.New <= last
	})
}

// quoteAlone shows a lost case, and below it the new one that is most like it, or else what stands in its place.
func (h *hunk) quoteAlone(f *finding.Finding, l Loss, next *pair.Unit) {
	u := l.Unit
	isToldByName := u.Row != nil && ownName(u) != "" // The names of the new rows say enough.
	heading := "the new %s:"
	if next != nil && u.Row != nil && !h.isVersion(u, next) {
		isNew := isNamedRow(next) && slices.Contains(h.newBeside(u), next)
		if heading = "of the new cases, %s shares many words with it:"; !isNew && f.Nearest == nil {
			next = nil
		}
	}
	if h.unit = nil; next != nil {
		h.room = maxHunkLines * 2 / 3
	}
	p := h.partFor(passage{old: u.At})
	if l.was != nil { // the check that has no proof
		h.show(pair.InTest(l.was), maxPieceLines)
		h.showEdits(l.was.At, maxPieceLines)
		h.pairLines()
	}
	h.showCase(u, p.passage)
	if f.Diff = h.String(); u.Row == nil {
		f.Before = h.side(textdiff.Removed)
	}
	mayBeReplaced := l.Rule != finding.TestRetired && p.isReused() || u.Parent != nil && !isToldByName
	switch {
	case next != nil && !h.taken[fileLine{next.At.File, next.At.Line()}]:
		f.Diff += "\n" + fmt.Sprintf(heading, Title(next)) + "\n" + h.newCase(next, u)
	case next == nil && mayBeReplaced:
		rows := h.inPlaceOf(u.At)
		if slices.ContainsFunc(rows, func(r textdiff.Row) bool { return r.Mark == textdiff.Added && r.Says() }) {
			lines := strings.Join(textdiff.Counted(rows, span(0, min(len(rows), maxHunkLines))), "\n")
			f.Diff += "\nwhere it stood, the file now has:\n" + lines + h.helperCalledIn(lines, u.At.File)
		}
	}
}

// newCase writes out the case that is most like a lost one. A row that stands for more than a row comes with the checks of its loop.
func (w *Writer) newCase(next, lost *pair.Unit) string {
	h := w.newHunk(nil, maxHunkLines)
	h.showCase(next, passage{current: next.At})
	lines := h.String()
	if next.Row != nil && lost.Row == nil {
		loop := w.newHunk(nil, maxRowLines)
		loop.taken = h.taken
		p := loop.partFor(passage{current: next.Parent.At})
		for _, i := range next.Items {
			if i.IsProtected() && !i.IsNoError() && next.Parent.At.Encloses(pair.InTest(i)) && !next.At.Encloses(pair.InTest(i)) {
				loop.showOrigin(i)
				loop.show(pair.InTest(i), maxPieceLines/2)
			}
		}
		if len(p.shown) > 0 {
			lines += "\nand its loop checks:\n" + strings.Join(p.excerpt(), "\n")
		}
	}
	if len(next.Items) == 0 || slices.ContainsFunc(next.Items, func(i *pair.Item) bool { return i.Via.Node != nil && !i.IsNoError() }) {
		lines += w.helperCalledIn(lines, next.At.File)
	}
	return lines
}

// quoteList shows the first of several lost cases, and the names of the others.
func (w *Writer) quoteList(f *finding.Finding, losses []Loss) {
	first := losses[0].Unit
	h := w.newHunk(nil, maxBlockLines)
	h.showCase(first, passage{old: first.At})
	lines := []string{h.String()}
	if len(losses) > 1 {
		lines = append(lines, "and also:")
	}
	for i, l := range losses[1:] {
		if i == maxBlockLines {
			lines = append(lines, fmt.Sprintf("%s and %d more, which --format json lists", textdiff.Gap, len(losses)-1-i))
			break
		}
		p, name := h.partFor(passage{old: l.Unit.At}), nameAt(l.Unit).Line()-l.Unit.At.Line()
		lines = append(lines, string(p.mark(max(slices.IndexFunc(p.rows, func(r textdiff.Row) bool { return r.Old == name }), 0)))+l.Before)
	}
	f.Diff = strings.Join(lines, "\n")
	w.nameNewCases(f, first, nil)
}

// showCase shows a whole case if it fits. Otherwise it shows its first line, its checks and the calls that they
// are about, and as room allows its rows and its last steps.
func (h *hunk) showCase(u *pair.Unit, at passage) {
	p := h.partFor(at)
	if len(p.shown) == 0 { // Its rows are about to get other numbers.
		p.rows = sets.Where(p.rows, func(r textdiff.Row) bool { return !chatter().MatchString(r.Text) })
	}
	if test := u.Root(); at.current.Node == nil && !p.isEdited(0) && !test.Decl.Encloses(u.At) { // The case stays in a helper, so its caller is what changed.
		if h.showEdits(test.At, maxPieceLines); !h.isEdited(test.At) {
			h.showEdits(h.nearestEdit(test, u.At), maxPieceLines)
		}
	}
	if len(p.rows) <= h.room*3/2 { // Gaps would take as many lines.
		h.room = len(p.rows)
		h.take(p, span(0, len(p.rows))...)
		return
	}
	h.take(p, 0)
	var names, steps []analyzer.Source
	var noErrors []*pair.Item
	show := func(s analyzer.Source, n int) {
		if s.Node != nil && u.At.Encloses(s) {
			_, indexes := h.rowsOf(s)
			h.take(p, indexes[:min(len(indexes), n)]...)
		}
	}
	showCheck := func(i *pair.Item) {
		if call := prove.CallOf(i.Subject); call != nil {
			show(call.At, 1)
		}
		if show(pair.InTest(i), maxPieceLines/2); i.Via.Node == nil && u.At.Encloses(i.At) && !isCall(i.At) {
			h.showCheck(i)
		}
	}
	for part := range u.All() {
		for _, condition := range part.Conditions {
			if condition.Kind == check.Skip {
				show(condition.At, 1)
				show(condition.Exit, 1)
			}
		}
		if part != u {
			names = append(names, nameAt(part))
		}
		for _, step := range part.Steps {
			steps = append(steps, step.At)
		}
		for _, i := range part.Items {
			if i.IsNoError() {
				noErrors = append(noErrors, i)
			} else if i.IsProtected() && u.Row == nil {
				showCheck(i)
			}
		}
	}
	if u.Row != nil {
		saying := p.saying(span(0, len(p.rows))) // A row mostly ends with what it expects.
		h.take(p, saying[max(len(saying)-maxPieceLines, 0):]...)
		h.take(p, saying...)
	}
	for _, s := range names {
		show(s, 1)
	}
	if len(p.shown) < maxPieceLines/2 { // It checks little but that its calls succeed.
		for _, i := range slices.Backward(noErrors) {
			showCheck(i)
		}
	}
	for _, s := range slices.Backward(steps) {
		if len(p.shown) < maxRowLines {
			show(s, 1)
		}
	}
	if len(p.shown) < maxPieceLines {
		h.take(p, p.saying(span(0, len(p.rows)))...)
	}
}

// chatter is a line that neither sets up nor checks anything. One within a block stays, as it may be all that the block does.
var chatter = lazy.Regexp(`^\tt\.(Logf?|Helper|Parallel)\(.*\)$`)
