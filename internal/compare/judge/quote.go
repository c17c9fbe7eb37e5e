package judge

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
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/textdiff"
)

// The room for a stop's lines.
const (
	maxQuoted     = 200 // findings of one rule. Nobody reads more, and each hunk costs a diff.
	maxHunkLines  = 22
	maxRowLines   = 14
	maxPieceLines = 6  // of one check or value
	maxBlockLines = 10 // that are shown only because they are edited beside one
)

// quote gives a finding the lines of the change that bear on its loss.
// This has no part in the fingerprint, or in which edits are accounted for.
func (c *comparison) quote(f *finding.Finding, l loss) {
	f.Before, f.After = l.before, l.after
	switch c.quoted[l.rule]++; {
	case l.rule == finding.SetUpChanged, l.listed, c.quoted[l.rule] > maxQuoted:
	case l.rule == finding.CaseRemoved && l.unit != nil && l.old == l.unit.At && c.namesake(l.unit) != nil:
		f.Message = fmt.Sprintf("%s no longer has the case %s; %s has one of that name", l.unit.parent.Name, describe(l.unit), c.namesake(l.unit).parent.Name)
		c.quoteLostCase(f, l)
	case l.isWholeCase():
		c.quoteLostCase(f, l)
	case l.old.Node != nil || l.was != nil || l.condition != nil:
		c.quoteEdit(f, l)
	}
}

func (l loss) isWholeCase() bool {
	return l.unit != nil && l.old == l.unit.At && l.after == "" && l.before == l.old.Text()
}

// quoteEdit shows the old check and the new, and the edits to what they rest on.
func (c *comparison) quoteEdit(f *finding.Finding, l loss) {
	h := c.newHunk(l.unit, maxHunkLines)
	isElsewhere := l.own.Node != nil || !h.isEdited(l.old) && !h.isEdited(l.at)
	own := []analyzer.Source{l.old, l.at}
	if l.own.Node != nil {
		own = []analyzer.Source{l.own}
	}
	isSkip := l.condition != nil && l.condition.Kind == check.Skip // which is about no one check
	checks := only([]*item{l.was, l.is}, func(i *item) bool { return i != nil && !isSkip })
	if l.unit != nil && l.unit.Row != nil && l.unit.hasOwnTwin() && !h.showsOnlyTheLoop(l) {
		h.show(l.unit.At, maxRowLines)
		h.show(l.unit.nameAt(), 1)
	}
	for _, s := range own {
		if len(checks) == 0 || l.rule == finding.TestDisabled || h.isEdited(s) {
			h.show(s, maxPieceLines)
		}
	}
	if p, i := h.firstEdit(); p != nil && l.unit == nil && l.condition == nil { // Nothing else says which row it is in.
		h.showOpenings(p, i, 2)
	}
	if l.condition != nil {
		h.show(l.condition.Exit, 1)
	}
	if l.condition != nil && l.unit != nil && l.unit.Kind == analyzer.Example {
		p, all := h.rowsOf(l.unit.At)
		h.take(p, only(p.edited(all), func(i int) bool { return containsFold(p.rows[i].Text, "output:") })...)
	}
	for _, i := range checks {
		h.showCheck(i)
	}
	if l.was != nil && l.is == nil && l.condition == nil {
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
	if p, _ := h.firstEdit(); p == nil || l.is != nil || l.condition != nil {
		h.showCauses(l)
	}
	if p, _ := h.firstEdit(); p == nil && l.unit != nil {
		if l.own.Node == nil {
			c.showEdit(&l)
		}
		p, _ := h.rowsOf(cmp.Or(l.old, l.at))
		h.showLike(p, p.edited(span(0, len(p.rows))), l.own.Text())
	}
	if p, _ := h.firstEdit(); p == nil {
		h.showHelper(textdiff.Kept)
	}
	h.pairLines()
	for _, i := range checks {
		h.showOrigin(i)
	}
	h.completeBlocks(maxBlockLines)
	if l.unit != nil && l.unit.isEditedInPlace() && len(l.unit.children) == 0 && l.unit.Row == nil {
		p := h.partFor(passage{l.unit.At, l.unit.twin.At})
		h.takeAll(p, p.edited(span(0, len(p.rows))), maxPieceLines)
	}
	if l.is == nil || l.rule != finding.ExpectationChanged || l.tier == finding.Lost {
		h.showHelper(textdiff.Added) // What stands for the check may be any of the new lines.
		h.widen(maxBlockLines)
		h.showAdditions()
	} else if h.isEdited(l.is.At) {
		h.widen(maxPieceLines)
	}
	h.showSurroundings()
	h.closeGaps()
	if isSpacing := l.before != l.after && textdiff.Squash(l.before) == textdiff.Squash(l.after); isSpacing {
		return // A hunk takes no notice of that.
	}
	p, i := h.firstEdit()
	if p == nil {
		if isElsewhere && l.was != nil {
			f.Diff = h.String() + "\nthese lines are not edited, and guard cannot tell which edit to what they use is the cause"
		}
		return
	}
	f.Diff = h.String()
	if isElsewhere || h.quotesNoEdit(l.before, l.old) || h.quotesNoEdit(l.after, l.at) {
		f.Before, f.After = h.side(textdiff.Removed), h.side(textdiff.Added)
	}
	if (isElsewhere || !h.isEdited(l.at)) && p.current.Node != nil {
		f.Path, f.Line = p.current.File.Path, p.current.Line()+p.rows[i].New
	}
}

func (h *hunk) quotesNoEdit(text string, s analyzer.Source) bool {
	return text != "" && text == s.Text() && !h.isEdited(s)
}

// showsOnlyTheLoop reports whether a loss is in the loop over a table, and the row has no part in it.
func (h *hunk) showsOnlyTheLoop(l loss) bool {
	return squashed(l.unit.At) == squashed(l.unit.twin.At) && !l.unit.At.Encloses(cmp.Or(l.own, l.old, l.at))
}

func (h *hunk) isEdited(s analyzer.Source) bool {
	p, indexes := h.rowsOf(s)
	return slices.ContainsFunc(indexes, p.isEdited)
}

// showCheck shows a check, and the test's call to the helper that holds it.
func (h *hunk) showCheck(i *item) {
	h.show(i.Via, maxPieceLines/2)
	h.show(i.At, maxPieceLines)
	h.showBranches(inTest(i))
	// Only the failure below it tells that a condition is a check.
	if p, indexes := h.rowsOf(i.At); len(indexes) > 0 && !isCall(i.At) {
		last := indexes[len(indexes)-1]
		isOfItsSide := func(r textdiff.Row) bool { return r.Mark == textdiff.Kept || r.Mark == p.rows[last].Mark }
		if next := slices.IndexFunc(p.rows[last+1:], isOfItsSide); next >= 0 && strings.HasSuffix(p.rows[last].Text, "{") {
			h.take(p, last+1+next)
		}
	}
}

// showBranches shows the edited lines that open the blocks around a piece of source.
func (h *hunk) showBranches(s analyzer.Source) {
	p, indexes := h.rowsOf(s)
	if len(indexes) == 0 {
		return
	}
	own := p.rows[indexes[0]]
	depth := own.Indent()
	for i := indexes[0] - 1; i > max(indexes[0]-maxSearched, 0); i-- {
		r := p.rows[i]
		if isOfItsSide := r.Mark == own.Mark || r.Mark == textdiff.Kept || r.Mark == textdiff.Added && own.Mark == textdiff.Kept; !isOfItsSide || r.Indent() >= depth {
			continue
		}
		if depth = r.Indent(); p.isEdited(i) && strings.HasSuffix(r.Text, "{") {
			h.take(p, i)
		}
	}
}

// showHelper shows the edits to a helper that the lines with one mark call, if they are few.
func (h *hunk) showHelper(mark textdiff.Mark) {
	lines := []byte(h.side(mark))
	isCalled := func(name string) bool { return bytes.Contains(lines, []byte(name+"(")) && load.Mentions(lines, name) }
	if h.unit != nil && h.unit.root().heir() != nil { // It may be a closure of the test.
		for n := range ast.Preorder(h.unit.root().heir().Decl.Node) {
			if name, closure := namedClosure(n); closure != nil && isCalled(name) {
				p, indexes := h.rowsOf(analyzer.Source{File: h.unit.root().heir().Decl.File, Node: closure})
				if edited := p.edited(indexes); len(edited) > 0 {
					h.takeSome(p, edited, maxRowLines)
					return
				}
			}
		}
	}
	for _, d := range h.head.decls {
		if d.Func() == nil || check.IsRoot(d) || !isCalled(d.Names[0]) || !h.isNewOrEdited(d) {
			continue
		}
		if p, indexes := h.rowsOf(d.Source); len(p.shown) == 0 && len(p.edited(indexes)) <= 2*maxRowLines {
			h.takeSome(p, p.edited(indexes), maxRowLines)
			return
		}
	}
}

// showValues shows the edits to the package's variables and constants that the unedited lines name.
func (h *hunk) showValues() {
	lines := []byte(h.side(textdiff.Kept))
	for _, d := range h.head.decls {
		if _, isValue := d.Node.(*ast.ValueSpec); isValue && d.Key() != "_" && load.Mentions(lines, d.Names...) && h.isNewOrEdited(d) {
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

func (c *comparison) isNewOrEdited(d *analyzer.Decl) bool {
	return squashed(c.base.versionOf(d)) != squashed(d.Source)
}

func isCall(s analyzer.Source) bool {
	_, ok := s.Node.(*ast.CallExpr)
	return ok
}

// showOrigin shows where a check's subject and expected value come from.
func (h *hunk) showOrigin(i *item) {
	for _, t := range []*term.Term{prove.CallOf(i.Subject), i.Subject, i.Want} {
		if t != nil && t.At.Node != nil && (i.unit.Decl.Encloses(t.At) || t.At.Decl() == i.At.Decl()) {
			if p, indexes := h.rowsOf(t.At); len(indexes) > 0 && !h.takeAll(p, indexes, maxPieceLines/2) {
				h.take(p, indexes[0])
			}
		}
	}
}

// maxNewChecks is how many are shown beside a lost one.
const maxNewChecks = 2

// newChecksLike returns the checks that a case gains and that answer for no other, those most like b first.
func newChecksLike(b *item) []*item {
	if b.unit.twin == nil {
		return nil
	}
	scores := map[*item]float64{}
	var gained []*item
	for _, h := range unmatched(poolOf(b.unit)) {
		isShown := func(other *item) bool { return other.At == h.At }
		if len(gained) < maxCandidates && h.isProtected() && !slices.ContainsFunc(gained, isShown) {
			scores[h] = textdiff.Likeness(b.At.Text()+" "+subjectOf(b), h.At.Text()+" "+subjectOf(h))
			if h.IsNoError() == b.IsNoError() {
				gained = append(gained, h)
			}
		}
	}
	slices.SortStableFunc(gained, func(x, y *item) int { return cmp.Compare(scores[y], scores[x]) })
	return gained[:min(len(gained), maxNewChecks)]
}

// maxCauses bounds how many of the values behind a check are looked at.
const maxCauses = 60

// showCauses shows the edited lines on which one side makes a value that the other lacks, the nearest to the check first.
func (h *hunk) showCauses(l loss) {
	old, current := termsOf(l.was), termsOf(l.is)
	if l.condition != nil {
		old, current = nil, termsOfConditions(l.condition)
	} else if l.was != nil && l.rule == finding.TestDisabled {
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
func termsOf(i *item) []*term.Term {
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
		h.showLike(p, only(span(0, len(p.rows)), func(i int) bool { return p.rows[i].Mark == textdiff.Added }), h.side(textdiff.Removed))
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
