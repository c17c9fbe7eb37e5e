package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file shows a case that is gone as a whole, and what may have taken its place.

// quoteLostCase shows a lost case, against the new one that is most like it if there is one.
func (c *comparison) quoteLostCase(f *finding.Finding, l loss) {
	u := l.unit
	h := c.newHunk(u, maxHunkLines)
	var next *unit
	if l.rule == finding.TestRetired {
		h.room /= 2
	} else {
		next = c.nearest(u)
		c.nameNewCases(f, u, next)
	}
	if next != nil && u.parent == nil {
		f.Message = strings.Replace(f.Message, " is gone", " is gone, or renamed and rewritten", 1)
	}
	if isInList := !strings.Contains(u.At.Text(), "\n") && u.Row != nil && c.namesake(u) == nil; isInList { // Its neighbours and its loop say what it is.
		h.show(u.At, 1)
		h.pairLines()
		h.completeBlocks(maxPieceLines)
		for _, b := range slices.Backward(u.items) {
			if b.isProtected() && !b.IsNoError() && b.Via.Node == nil {
				h.showOrigin(b)
				h.showCheck(b)
				break
			}
		}
		h.widen(maxPieceLines)
		f.Diff = h.String()
		return
	}
	var kept, gained string
	if next != nil {
		p := h.partFor(passage{u.At, next.At})
		if edited := p.edited(span(0, len(p.rows))); 2*len(edited) <= len(p.rows)+maxPieceLines && h.takeAll(p, edited, maxHunkLines) {
			h.take(p, 0)
			h.takeAll(p, span(0, len(p.rows)), maxRowLines)
			if f.Diff = strings.Join(textdiff.Excerpt(p.rows, p.indexes()), "\n"); len(edited) == 0 {
				f.Diff += "\nthe new one is written the same"
			}
			f.Before = cmp.Or(h.side(textdiff.Removed), f.Before)
			return
		}
		h = c.newHunk(u, maxHunkLines*2/3)
		added := c.newHunk(nil, maxHunkLines*2/3)
		added.showCase(next, passage{current: next.At})
		gained = "\na new one that has much in common with it:\n" + added.String()
	}
	h.unit = nil
	h.showCase(u, passage{old: u.At})
	if kept = h.String(); u.Row == nil {
		f.Before = h.side(textdiff.Removed)
	}
	f.Diff = kept + gained
}

// quoteList shows the first of several lost cases, and the names of the others.
func (c *comparison) quoteList(f *finding.Finding, losses []loss) {
	first := losses[0].unit
	h := c.newHunk(nil, maxBlockLines)
	h.showCase(first, passage{old: first.At})
	lines := []string{h.String()}
	if len(losses) > 1 {
		lines = append(lines, "and the others:")
	}
	for i, l := range losses[1:] {
		if i == maxBlockLines {
			lines = append(lines, fmt.Sprintf("%s and %d more, which --format json lists", textdiff.Gap, len(losses)-1-i))
			break
		}
		lines = append(lines, string(textdiff.Removed)+l.before)
	}
	f.Diff = strings.Join(lines, "\n")
	if f.Rule != finding.TestRetired {
		c.nameNewCases(f, first, nil)
	}
}

// showCase shows a whole case if it fits. Otherwise it shows its first line, its checks and the calls that they
// are about, and as room allows its rows and its last steps.
func (h *hunk) showCase(u *unit, at passage) {
	p := h.partFor(at)
	p.rows = only(p.rows, func(r textdiff.Row) bool { return !chatter().MatchString(r.Text) })
	if len(p.rows) <= h.room*3/2 { // Gaps would take as many lines.
		h.room = len(p.rows)
		h.take(p, span(0, len(p.rows))...)
		return
	}
	h.take(p, 0)
	var names, steps []analyzer.Source
	var noErrors []*item
	show := func(s analyzer.Source, n int) {
		if s.Node != nil && u.At.Encloses(s) {
			_, indexes := h.rowsOf(s)
			h.take(p, indexes[:min(len(indexes), n)]...)
		}
	}
	showCheck := func(i *item) {
		if call := prove.CallOf(i.Subject); call != nil {
			show(call.At, 1)
		}
		if show(inTest(i), maxPieceLines/2); i.Via.Node == nil && u.At.Encloses(i.At) && !isCall(i.At) {
			h.showCheck(i)
		}
	}
	for part := range u.all() {
		if part != u {
			names = append(names, part.nameAt())
		}
		for _, step := range part.Steps {
			steps = append(steps, step.At)
		}
		for _, i := range part.items {
			if i.IsNoError() {
				noErrors = append(noErrors, i)
			} else if i.isProtected() && u.Row == nil {
				showCheck(i)
			}
		}
	}
	if u.Row != nil {
		h.take(p, p.saying(span(0, len(p.rows)))...)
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

// chatter is a line that neither sets up nor checks anything.
var chatter = pattern(`^\s*t\.(Logf?|Helper|Parallel)\(.*\)$`)

// minLikeness is what a new case must have in common with a lost one, in what it uses and in its name, to be shown beside it.
const minLikeness = 0.55

// nearest returns the head's new case that is most like a lost one, or nil if none is much like it.
func (c *comparison) nearest(u *unit) (best *unit) {
	if namesake := c.namesake(u); namesake != nil {
		return namesake
	}
	if u.hasOwnTwin() {
		return u.twin
	}
	bestScore, words := minLikeness, wordsOf(u)
	candidates := only(c.newCases(), func(h *unit) bool { // A test may have moved, or become a case of another.
		if u.parent == nil {
			return h.dir == u.dir || h.Name == u.Name
		}
		return h.parent != nil && h.parent == u.parent.twin
	})
	if gained := c.newBeside(u); u.parent == nil && len(gained) == 1 { // Of the only new test, anything in common will do.
		if h := gained[0]; h.twin == nil && h.At.File.Path == u.At.File.Path && similarity(u, h) > 0 {
			best = h
		}
	}
	for _, h := range candidates[:min(len(candidates), maxSearched)] {
		if score := similarity(u, h) + sharedWords(words, h.Name)/2; score > bestScore {
			best, bestScore = h, score
		}
	}
	return best
}

// newCases returns the head's cases that have no twin.
func (c *comparison) newCases() []*unit {
	if c.spare == nil {
		isNew := func(h *unit) bool { return h.Kind != "" && (h.parent != nil || c.isNewTest(h)) }
		c.spare = append([]*unit{}, only(unpaired(slices.Collect(all(c.head.roots))), isNew)...)
	}
	return c.spare
}

// namesake returns a new case of another test that has a lost case's label and is much like it, or nil.
func (c *comparison) namesake(u *unit) *unit {
	if u.parent == nil || u.Label == "" || u.twin != nil && u.twin.Label == u.Label {
		return nil
	}
	for _, h := range c.newCases() {
		if h.Label == u.Label && h.parent != nil && h.parent.Name != u.parent.Name && h.parent != u.parent.twin && similarity(u, h) > minLikeness+labelWeight {
			return h
		}
	}
	return nil
}

// heir returns a case's twin, or else the head's case that took in a part of it, or nil.
func (u *unit) heir() *unit {
	for part := range u.all() {
		switch {
		case part.twin != nil && part == u:
			return part.twin
		case part.twin != nil:
			return cmp.Or(part.twin.parent, part.twin)
		}
	}
	return nil
}

func (c *comparison) isNewTest(h *unit) bool {
	if h.Decl.Test == nil {
		return h.Kind != "" && h.twin == nil && !h.settled
	}
	return c.base.TestCode(h.Decl.File, h.Decl.Key()) == nil
}

// newBeside returns the tests that a lost test's package gains, or the cases that a lost case's test gains.
func (c *comparison) newBeside(u *unit) []*unit {
	switch {
	case u.parent == nil:
		if _, known := c.newTests[u.dir]; !known {
			c.newTests[u.dir] = only(c.head.roots, func(h *unit) bool { return h.dir == u.dir && c.isNewTest(h) })
		}
		return c.newTests[u.dir]
	case u.parent.twin == nil:
		return nil
	}
	had := map[string]bool{}
	for _, sibling := range u.parent.children {
		had[sibling.Label] = true
	}
	return only(u.parent.twin.children, func(h *unit) bool { return !h.settled && h.twin == nil || h.Label != "" && !had[h.Label] })
}

// maxNamed is how many new tests or cases are named under a lost one.
const maxNamed = 3

// nameNewCases says what the change adds where it removes a case.
func (c *comparison) nameNewCases(f *finding.Finding, u, nearest *unit) {
	if nearest != nil && (u.parent == nil || nearest.root() != u.root().twin) {
		f.Nearest = &finding.Test{Name: nearest.title(), Place: finding.Place{Path: nearest.At.File.Path, Line: nearest.At.Line()}}
	}
	if namesake := c.head.TestCode(u.Decl.File, u.Decl.Key()); u.parent == nil && u.Decl.Test != nil && namesake != nil {
		f.Gained = fmt.Sprintf("%s has a test of this name, at line %d", namesake.File.Path, namesake.Line())
		return
	}
	gained := c.newBeside(u)
	if nearest != nil && len(gained) <= 1 || len(gained) == 0 && (u.parent != nil || u.Decl.Test == nil) {
		return
	}
	gained = slices.Clone(gained[:min(len(gained), maxSearched)])
	scores, words := map[*unit]float64{}, wordsOf(u)
	for _, h := range gained {
		scores[h] = sharedWords(words, h.Name)
	}
	slices.SortStableFunc(gained, func(a, b *unit) int { return cmp.Compare(scores[b], scores[a]) })
	var names []string
	for _, h := range gained[:min(len(gained), maxNamed)] {
		if u.parent == nil {
			names = append(names, h.Name)
		} else {
			names = append(names, describe(h))
		}
	}
	if len(gained) > maxNamed {
		names = append(names, "and others")
	}
	where := "test functions in this folder"
	if u.parent != nil {
		where = "or renamed cases beside it"
	}
	f.Gained = fmt.Sprintf("new %s: %s", where, cmp.Or(strings.Join(names, ", "), "none"))
}

// wordsOf returns the words of a case's own name.
func wordsOf(u *unit) []string {
	return camelWord().FindAllString(strings.TrimPrefix(cmp.Or(u.Label, u.Name), "Test"), -1)
}

// sharedWords returns the share of the words that a name has.
func sharedWords(words []string, name string) float64 {
	shared := only(words, func(word string) bool { return containsFold(name, word) })
	return float64(len(shared)) / float64(max(len(words), 1))
}

var camelWord = pattern(`[A-Z]?[a-z]{2,}|[A-Z]{2,}`)
