package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/textdiff"
)

// The room for a stop's lines.
const (
	maxQuoted     = 200 // findings of one rule. Nobody reads more, and each hunk costs a diff.
	maxHunkLines  = 22
	maxRowLines   = 14
	maxPieceLines = 6  // of one check or value
	maxBlockLines = 10 // that are shown only because they are edited beside one
	maxRestLines  = 24 // beyond a hunk's room, if then no edit is left out
)

// quote gives a finding the lines of the change that bear on its loss.
// This has no part in the fingerprint, or in which edits are accounted for.
func (w *Writer) quote(f *finding.Finding, l Loss) {
	f.Message, f.Before, f.After = l.Message, l.Before, l.After
	l = w.withinReason(f, l)
	switch w.quoted[l.Rule]++; {
	case l.Rule == finding.SetUpChanged, l.listed, w.quoted[l.Rule] > maxQuoted:
	case l.Path != "" && l.Before != "" && l.After == "": // It lists what is lost, and those are no lines of the file.
		f.Diff = string(textdiff.Kept) + strings.ReplaceAll(l.Before, "\n", "\n"+string(textdiff.Kept))
	case l.Rule == finding.CaseRemoved && l.Unit != nil && l.Old == l.Unit.At && w.namesake(l.Unit) != nil:
		f.Message = fmt.Sprintf("%s no longer has %s; %s has one of that name", l.Unit.Parent.Name, theCase(l.Unit), w.namesake(l.Unit).Parent.Name)
		w.quoteLostCase(f, l)
	case l.isWholeCase():
		w.quoteLostCase(f, l)
	case l.Old.Node != nil || l.was != nil || l.Condition != nil:
		w.quoteEdit(f, l)
		if isTakenOut := l.Rule == finding.AssertionRemoved && l.was != nil && l.is == nil && l.own.Node == nil; isTakenOut && len(w.newBeside(l.Unit.Root())) > 0 {
			w.nameNewCases(f, l.Unit.Root(), nil) // It may have moved to one of them.
		}
	}
}

func (l Loss) isWholeCase() bool {
	return l.Unit != nil && l.Old == l.Unit.At && l.After == "" && l.Before == l.Old.Text()
}

// quoteEdit shows the old check and the new, and the edits to what they rest on.
func (w *Writer) quoteEdit(f *finding.Finding, l Loss) {
	h := w.newHunk(l.Unit, maxHunkLines)
	h.isDoubt = isDoubt(f.Message)
	isElsewhere := l.own.Node != nil || !h.isEdited(l.Old) && !h.isEdited(l.At)
	h.showLoss(l)
	h.showItsCause(l)
	h.showWhatCame(l)
	if isSpacing := l.Before != l.After && textdiff.Squash(l.Before) == textdiff.Squash(l.After); isSpacing {
		return // A hunk takes no notice of that.
	}
	p, i := h.firstEdit()
	if p == nil {
		if l.own.Node != nil { // The edit that stands for the loss was only a guess.
			f.Before, f.After = "", ""
			f.Path, f.Line = w.Locate(Loss{Unit: l.Unit, At: l.own})
		}
		showsNothing := f.Before == f.After
		if h.path = f.Path; showsNothing || isElsewhere && (l.was != nil || l.own.Node != nil) {
			f.Diff = h.withoutCause(l)
		}
		return
	}
	if isElsewhere || h.quotesNoEdit(l.Before, l.Old) || h.quotesNoEdit(l.After, l.At) {
		f.Before, f.After = h.side(textdiff.Removed), h.side(textdiff.Added)
	}
	if (isElsewhere || !h.isEdited(l.At)) && p.current.Node != nil {
		f.Path, f.Line = p.current.File.Path, p.current.Line()+p.rows[i].New
	}
	if l.is != nil && l.Condition == nil && l.is.At.Decl() != l.At.Decl() && l.is.At.File.Path == f.Path && l.is.Unit.Decl.Encloses(l.is.At) && h.isEdited(l.is.At) {
		f.Line = l.is.At.Line() // and not the helper that it newly calls
	}
	h.path = f.Path
	f.Diff = h.String()
}

// showLoss shows the lines that a loss is about: its row, the old check and the new.
func (h *hunk) showLoss(l Loss) {
	own := []analyzer.Source{l.Old, l.At}
	if l.own.Node != nil {
		own = []analyzer.Source{l.own}
	}
	isSkip := l.Condition != nil && l.Condition.Kind == check.Skip // which is about no one check
	checks := sets.Where([]*pair.Item{l.was, l.is}, func(i *pair.Item) bool { return i != nil && !isSkip })
	if l.Unit != nil && l.Unit.Row != nil && (l.Unit.HasOwnTwin() || h.hasStranger(l.Unit)) && !h.showsOnlyTheLoop(l) {
		h.show(l.Unit.At, maxRowLines)
		h.show(nameAt(l.Unit), 1)
	}
	for _, s := range own {
		if l.Unit != nil && l.Unit.Row != nil && s == l.Unit.TwinSource() {
			h.show(s, maxRowLines)
		} else if len(checks) == 0 || l.Rule == finding.TestDisabled || h.isEdited(s) {
			h.show(s, maxPieceLines)
		}
	}
	if p, i := h.firstEdit(); p != nil && l.Unit == nil && l.Condition == nil { // Nothing else says which row it is in.
		h.showOpenings(p, i, 2)
	}
	if l.Condition != nil {
		h.show(l.Condition.Exit, 1)
	}
	if l.Condition != nil && l.Unit != nil && l.Unit.Kind == analyzer.Example {
		p, all := h.rowsOf(l.Unit.At)
		h.take(p, sets.Where(p.edited(all), func(i int) bool { return textdiff.ContainsFold(p.rows[i].Text, "output:") })...)
	}
	h.room = max(h.room, maxBlockLines) // However long its row is, the check is shown.
	for _, i := range checks {
		h.showCheck(i)
	}
	if l.is != nil && l.is.Unit.Row != nil && l.Unit.Row == nil { // The test has become a table.
		h.show(l.is.Unit.At, maxPieceLines)
	}
	if l.was != nil && l.is == nil && l.Condition == nil {
		h.showInHelper(l.was)
		for _, i := range newChecksLike(l.was) {
			if h.isEdited(i.Via) || h.isEdited(i.At) || i.Via.Node == nil {
				h.showCheck(i)
				checks = append(checks, i)
			}
		}
	}
	h.pairLines()
	h.checks = checks
}

// showItsCause shows what the checks rest on, and looks further until it has an edit to show.
func (h *hunk) showItsCause(l Loss) {
	h.showDefinitions(func(m mention) bool { return !m.isEdited && (h.isOnCheck(m) || h.isEditedValue(m)) })
	if p, _ := h.firstEdit(); p == nil || l.is != nil || l.Condition != nil {
		h.showCauses(l)
	}
	if p, _ := h.firstEdit(); p == nil && l.Unit != nil {
		h.showNearestEdits(l.Unit, cmp.Or(l.own, l.At))
	}
	if p, _ := h.firstEdit(); p == nil {
		h.showDefinitions(func(mention) bool { return true })
	}
	h.pairLines()
	for _, i := range h.checks {
		h.showOrigin(i)
	}
	if h.isDoubt && l.Rule == finding.ExpectationChanged && l.was != nil && l.is != nil {
		h.showNewVariables(l.was, l.is)
	}
}

// showWhatCame shows the rest of the edit, which may make up for the loss.
func (h *hunk) showWhatCame(l Loss) {
	h.completeBlocks(maxBlockLines)
	if l.Unit != nil && h.isEditedInPlace(l.Unit) && len(l.Unit.Children) == 0 && l.Unit.Row == nil {
		p := h.partFor(passage{l.Unit.At, l.Unit.Twin.At})
		most := maxPieceLines
		if l.own.Node != nil && l.is == nil { // The lost check's lines stay, so any edit may be the cause.
			most, h.room = maxRestLines, max(h.room, maxRestLines)
		}
		h.takeAll(p, p.edited(span(0, len(p.rows))), most)
	}
	isReplaced := l.is == nil || l.Rule != finding.ExpectationChanged || l.Tier == finding.Lost
	if isReplaced {
		h.widen(maxBlockLines)
		h.showAdditions()
	} else if h.isEdited(l.is.At) {
		h.widen(maxPieceLines)
	}
	h.showSurroundings()
	h.showRest()
	h.showDefinitions(h.isOnCheck)
	if isReplaced || h.isDoubt && !h.isEdited(l.is.At) && !l.Unit.HasEditedRow() { // Any of the new lines may decide.
		h.showDefinitions(func(m mention) bool { return m.isEdited && !m.isOfBase && h.defined < maxDefinitions-1 })
	}
	if l.was != nil && l.is == nil {
		h.showMovedCheck(l.was)
	}
	h.showMoves()
	h.showCalls()
	h.closeGaps()
}

// showNearestEdits is for a loss whose own lines stay. Its cause may be in the helper that has them, or in its test.
func (h *hunk) showNearestEdits(u *pair.Unit, at analyzer.Source) {
	sources := []analyzer.Source{h.nearestEdit(u.Root(), at)}
	if d := h.editedAround(at); d != nil {
		sources = slices.Insert(sources, 0, d.Source)
	}
	for _, s := range sources {
		p, _ := h.rowsOf(s)
		h.showLike(p, h.ownEdits(p, u), at.Text())
	}
}

func (h *hunk) quotesNoEdit(text string, s analyzer.Source) bool {
	return text != "" && text == s.Text() && !h.isEdited(s)
}

// showsOnlyTheLoop reports whether a loss is in the loop over a table, and the row has no part in it.
func (h *hunk) showsOnlyTheLoop(l Loss) bool {
	return l.Unit.At.ReadsAs(l.Unit.Twin.At) && !l.Unit.At.Encloses(cmp.Or(l.own, l.Old, l.At))
}

// showAdditions shows what a passage gains, if so far the hunk has only what it loses.
func (h *hunk) showAdditions() {
	if p, _ := h.firstEdit(); p != nil && h.side(textdiff.Added) == "" {
		h.showLike(p, sets.Where(span(0, len(p.rows)), func(i int) bool { return p.rows[i].Mark == textdiff.Added }), h.side(textdiff.Removed))
	}
}

// withoutCause writes out a hunk that has no edit, and below it those of its file, if they are few.
func (h *hunk) withoutCause(l Loss) string {
	text := "guard cannot tell which edit is the cause"
	if shown := h.String(); shown != "" {
		text = shown + "\nthese lines are not edited, and guard cannot tell which edit to what they use is the cause"
	}
	f, isChanged := h.Changed(h.path)
	if !isChanged || len(h.editsTo(f.Path)) > maxPieceLines {
		return text
	}
	rows := textdiff.Rows(string(textOf(h.Base, f.Base)), string(textOf(h.Head, f.Head)))
	if shown := textdiff.FirstEdits(rows, maxPieceLines); len(shown) > 0 && len(textdiff.Unshown(rows, shown)) == 0 {
		text += "\nall the edits to " + f.Path + ":\n" + strings.Join(textdiff.Excerpt(rows, shown), "\n")
	}
	return text
}
