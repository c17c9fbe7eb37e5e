package review

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/load"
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
	isElsewhere := l.own.Node != nil || !h.isEdited(l.Old) && !h.isEdited(l.At)
	own := []analyzer.Source{l.Old, l.At}
	if l.own.Node != nil {
		own = []analyzer.Source{l.own}
	}
	isSkip := l.Condition != nil && l.Condition.Kind == check.Skip // which is about no one check
	checks := sets.Where([]*pair.Item{l.was, l.is}, func(i *pair.Item) bool { return i != nil && !isSkip })
	if l.Unit != nil && l.Unit.Row != nil && (l.Unit.HasOwnTwin() || w.hasStranger(l.Unit)) && !h.showsOnlyTheLoop(l) {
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
	if p, _ := h.firstEdit(); p == nil {
		h.showValues()
	}
	if p, _ := h.firstEdit(); p == nil || l.is != nil || l.Condition != nil {
		h.showCauses(l)
	}
	if p, _ := h.firstEdit(); p == nil && l.Unit != nil {
		h.showNearestEdits(l.Unit, cmp.Or(l.own, l.At))
	}
	if p, _ := h.firstEdit(); p == nil {
		h.showHelper(textdiff.Kept)
	}
	h.pairLines()
	for _, i := range checks {
		h.showOrigin(i)
	}
	h.completeBlocks(maxBlockLines)
	if l.Unit != nil && w.isEditedInPlace(l.Unit) && len(l.Unit.Children) == 0 && l.Unit.Row == nil {
		p := h.partFor(passage{l.Unit.At, l.Unit.Twin.At})
		most := maxPieceLines
		if l.own.Node != nil && l.is == nil { // The lost check's lines stay, so any edit may be the cause.
			most, h.room = maxRestLines, max(h.room, maxRestLines)
		}
		h.takeAll(p, p.edited(span(0, len(p.rows))), most)
	}
	if l.is == nil || l.Rule != finding.ExpectationChanged || l.Tier == finding.Lost {
		h.showHelper(textdiff.Added) // What stands for the check may be any of the new lines.
		h.widen(maxBlockLines)
		h.showAdditions()
	} else if h.isEdited(l.is.At) {
		h.widen(maxPieceLines)
	}
	h.showSurroundings()
	h.showRest()
	h.showMoves()
	h.showCalls()
	h.closeGaps()
	if isSpacing := l.Before != l.After && textdiff.Squash(l.Before) == textdiff.Squash(l.After); isSpacing {
		return // A hunk takes no notice of that.
	}
	p, i := h.firstEdit()
	if p == nil {
		if l.own.Node != nil { // The edit that stands for the loss was only a guess.
			f.Before, f.After = "", ""
			f.Path, f.Line = w.Locate(Loss{Unit: l.Unit, At: l.own})
		}
		if h.path = f.Path; isElsewhere && (l.was != nil || l.own.Node != nil) {
			f.Diff = "guard cannot tell which edit is the cause"
			if shown := h.String(); shown != "" {
				f.Diff = shown + "\nthese lines are not edited, and guard cannot tell which edit to what they use is the cause"
			}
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

// showNearestEdits is for a loss whose own lines stay. Its cause may be in the helper that has them, or in its test.
func (h *hunk) showNearestEdits(u *pair.Unit, at analyzer.Source) {
	sources := []analyzer.Source{h.nearestEdit(u.Root(), at)}
	if d := h.editedAround(at); d != nil {
		sources = slices.Insert(sources, 0, d.Source)
	}
	for _, s := range sources {
		p, _ := h.rowsOf(s)
		h.showLike(p, p.outsideCasesBeside(u, p.edited(span(0, len(p.rows)))), at.Text())
	}
}

func (h *hunk) quotesNoEdit(text string, s analyzer.Source) bool {
	return text != "" && text == s.Text() && !h.isEdited(s)
}

// showsOnlyTheLoop reports whether a loss is in the loop over a table, and the row has no part in it.
func (h *hunk) showsOnlyTheLoop(l Loss) bool {
	return l.Unit.At.ReadsAs(l.Unit.Twin.At) && !l.Unit.At.Encloses(cmp.Or(l.own, l.Old, l.At))
}

func (h *hunk) isEdited(s analyzer.Source) bool {
	p, indexes := h.rowsOf(s)
	return slices.ContainsFunc(indexes, p.isEdited)
}

// showCheck shows a check, and the test's call to the helper that holds it.
func (h *hunk) showCheck(i *pair.Item) {
	h.show(i.Via, maxPieceLines/2)
	h.show(i.At, maxPieceLines)
	if p, indexes := h.rowsOf(pair.InTest(i)); len(indexes) > 0 {
		h.showEditedOpenings(p, indexes[0])
	}
	// Only the failure below it tells that a condition is a check.
	if p, indexes := h.rowsOf(i.At); len(indexes) > 0 && !isCall(i.At) {
		last := indexes[len(indexes)-1]
		isOfItsSide := func(r textdiff.Row) bool {
			return r.Mark == textdiff.Kept || r.Mark == p.rows[last].Mark || !p.isEdited(last)
		}
		if next := slices.IndexFunc(p.rows[last+1:], isOfItsSide); next >= 0 && strings.HasSuffix(p.rows[last].Text, "{") {
			h.take(p, last+1+next)
		}
	}
}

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

func isCall(s analyzer.Source) bool {
	_, ok := s.Node.(*ast.CallExpr)
	return ok
}

// showOrigin shows where a check's subject and expected value come from.
func (h *hunk) showOrigin(i *pair.Item) {
	for _, t := range []*term.Term{prove.CallOf(i.Subject), i.Subject, i.Want} {
		if t != nil && t.At.Node != nil && (i.Unit.Decl.Encloses(t.At) || t.At.Decl() == i.At.Decl()) {
			if p, indexes := h.rowsOf(t.At); len(indexes) > 0 && !h.takeAll(p, indexes, maxPieceLines/2) && t != i.Want { // A literal's first line says nothing.
				h.take(p, indexes[0])
			}
		}
	}
}

// maxNewChecks is how many are shown beside a lost one.
const maxNewChecks = 2

// newChecksLike returns the checks that a case gains and that answer for no other, those most like b first.
func newChecksLike(b *pair.Item) []*pair.Item {
	if b.Unit.Twin == nil {
		return nil
	}
	scores := map[*pair.Item]float64{}
	var gained []*pair.Item
	for _, h := range pair.Unmatched(pair.PoolOf(b.Unit)) {
		isShown := func(other *pair.Item) bool { return other.At == h.At }
		if len(gained) < pair.MaxCandidates && h.IsProtected() && !slices.ContainsFunc(gained, isShown) {
			scores[h] = textdiff.Likeness(b.At.Text()+" "+SubjectOf(b), h.At.Text()+" "+SubjectOf(h))
			if h.IsNoError() == b.IsNoError() {
				gained = append(gained, h)
			}
		}
	}
	slices.SortStableFunc(gained, func(x, y *pair.Item) int { return cmp.Compare(scores[y], scores[x]) })
	return gained[:min(len(gained), maxNewChecks)]
}

// maxCauses bounds how many of the values behind a check are looked at.
const maxCauses = 60

// showCauses shows the edited lines on which one side makes a value that the other lacks, the nearest to the check first.
func (h *hunk) showCauses(l Loss) {
	old, current := termsOf(l.was), termsOf(l.is)
	if l.Condition != nil {
		old, current = nil, termsOfConditions(l.Condition)
	} else if l.was != nil && l.Rule == finding.TestDisabled {
		old = termsOfConditions(l.was.Conditions...)
	}
	var sources []analyzer.Source
	for _, d := range l.differences {
		for _, t := range []*term.Term{d.Old, d.New} {
			if t != nil {
				h.showEdits(t.At, maxPieceLines)
			}
		}
	}
	for n := range max(len(old), len(current)) {
		for _, sides := range [][2][]*term.Term{{old, current}, {current, old}} {
			if n < len(sides[0]) && !slices.ContainsFunc(sides[1], func(t *term.Term) bool { return t.Hash == sides[0][n].Hash }) {
				sources = append(sources, sides[0][n].At)
			}
		}
	}
	room := h.room
	for _, s := range sources {
		p, indexes := h.rowsOf(s)
		edited, _ := h.firstEdit()
		isBeside := len(p.shown) > 0 && room-h.room < maxPieceLines/2 // Once there is an edit to show, those of other helpers would only distract.
		if len(indexes) > 0 && p.isEdited(indexes[0]) && (edited == nil || isBeside) {
			h.take(p, indexes[0])
		}
	}
}

// termsOf returns the values that a check rests on, the nearest first.
func termsOf(i *pair.Item) []*term.Term {
	if i == nil {
		return nil
	}
	roots := slices.Concat([]*term.Term{i.Subject, i.Want}, i.Options)
	for _, claim := range i.Or {
		roots = append(roots, claim.Subject, claim.Want)
	}
	return breadthFirst(roots)
}

func termsOfConditions(conditions ...*check.Condition) []*term.Term {
	var roots []*term.Term
	for _, condition := range conditions {
		for _, claim := range condition.AnyOf {
			roots = append(roots, claim.Subject, claim.Want)
		}
	}
	return breadthFirst(roots)
}

func breadthFirst(queue []*term.Term) (terms []*term.Term) {
	for ; len(queue) > 0 && len(terms) < maxCauses; queue = queue[1:] {
		if t := queue[0]; t != nil && !slices.Contains(terms, t) {
			terms, queue = append(terms, t), append(queue, t.Args[:min(len(t.Args), maxCauses)]...)
		}
	}
	return terms
}

// showAdditions shows what a passage gains, if so far the hunk has only what it loses.
func (h *hunk) showAdditions() {
	if p, _ := h.firstEdit(); p != nil && h.side(textdiff.Added) == "" {
		h.showLike(p, sets.Where(span(0, len(p.rows)), func(i int) bool { return p.rows[i].Mark == textdiff.Added }), h.side(textdiff.Removed))
	}
}

// showLike shows edited rows. Of many it shows those that share most words with a text.
func (h *hunk) showLike(p *part, edited []int, text string) {
	if h.takeAll(p, edited, maxBlockLines) {
		return
	}
	edited = p.saying(edited[:min(len(edited), maxSearched)])
	scores := map[int]float64{}
	for _, i := range edited {
		scores[i] = textdiff.Likeness(text, p.rows[i].Text)
	}
	slices.SortStableFunc(edited, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	h.take(p, edited[:min(len(edited), maxPieceLines)]...)
}
