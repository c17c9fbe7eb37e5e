package review

import (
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

// This file shows a case that is gone as a whole, and what may have taken its place.

// quoteLostCase shows a lost case, against the new one that is most like it if there is one.
func (w *Writer) quoteLostCase(f *finding.Finding, l Loss) {
	u := l.Unit
	h := w.newHunk(u, maxHunkLines)
	var next *pair.Unit
	if l.Rule == finding.TestRetired {
		h.room /= 2
	} else {
		next = w.nearest(u)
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
	isInItsPlace := w.diffOf(passage{old: u.At}).among == next.At.File && len(p.unedited) == 0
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

// quoteAlone shows a lost case, and below it the new one that is most like it, or else what stands in its place.
func (h *hunk) quoteAlone(f *finding.Finding, l Loss, next *pair.Unit) {
	u := l.Unit
	isToldByName := u.Row != nil && ownName(u) != "" // The names of the new rows say enough.
	if next != nil && u.Row != nil && !h.isVersion(u, next) {
		next = nil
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
	if h.showCase(u, p.passage); p.among != nil { // What takes its place is among its lines.
		h.room = 2 * maxRestLines
		h.takeAll(p, p.saying(p.edited(span(0, len(p.rows)))), h.room)
		h.pairLines()
		h.closeGaps()
	}
	if f.Diff = h.String(); u.Row == nil {
		f.Before = h.side(textdiff.Removed)
	}
	switch {
	case next != nil && !h.taken[fileLine{next.At.File, next.At.Line()}]:
		added := h.newHunk(nil, maxHunkLines*2/3)
		added.showCase(next, passage{current: next.At})
		f.Diff += "\nthe new " + Title(next) + ":\n" + added.String()
	case next == nil && p.among == nil && u.Parent != nil && !isToldByName:
		f.Diff += h.inPlaceOf(u)
	}
}

// inPlaceOf returns the lines that the diff of its file puts where a case stood, under a heading, or "".
func (w *Writer) inPlaceOf(u *pair.Unit) string {
	all := w.withAdditions(u.At, w.diffOf(passage{old: u.At}).rows)
	added := sets.Where(all, func(r textdiff.Row) bool { return r.Mark == textdiff.Added })
	if !slices.ContainsFunc(added, textdiff.Row.Says) {
		return ""
	}
	return "\nwhere it stood, the diff adds:\n" + strings.Join(textdiff.Overview(added, maxRowLines), "\n")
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

// minLikeness is what a new case must have in common with a lost one, in what it uses and in its name, to be shown beside it.
const minLikeness = 0.55

// minLead is by how much it must be more alike than any other test.
const minLead = 0.1

// nearest returns the head's new case that is most like a lost one, or nil if none is much like it.
func (w *Writer) nearest(u *pair.Unit) (best *pair.Unit) {
	if namesake := w.namesake(u); namesake != nil {
		return namesake
	}
	if u.HasOwnTwin() && !w.hasStranger(u) {
		return u.Twin
	}
	bestScore, words, scores := minLikeness, wordsOf(u), map[*pair.Unit]float64{}
	candidates := sets.Where(w.newCases(), func(h *pair.Unit) bool {
		if u.Parent == nil {
			return h.Dir == u.Dir || sharedWords(words, h.Name) == 1
		}
		return h.Parent != nil && h.Parent == u.Parent.Twin
	})
	candidates = slices.Concat(candidates, w.newBeside(u)) // One that is new by its name may be another's twin.
	if u.HasOwnTwin() {
		candidates = slices.Insert(candidates, 0, u.Twin)
	}
	candidates = sets.Where(candidates, func(h *pair.Unit) bool { return u.Parent != nil || h.Row == nil || isNamedRow(h) })
	for _, h := range candidates[:min(len(candidates), maxSearched)] {
		if scores[h] = pair.Similarity(u, h) + sharedWords(words, h.Name)/2; scores[h] > bestScore {
			best, bestScore = h, scores[h]
		}
	}
	for h, score := range scores {
		if isRival := best != nil && h.Root() != best.Root(); isRival && score > bestScore-minLead {
			return nil // A reader would take the guess for the test's new version.
		}
	}
	return best
}

// isNamedRow reports whether a row can be told from the others of its table, and so could stand for a test.
func isNamedRow(h *pair.Unit) bool { return Description(h) != nil && nounOf(h) == "case" }

// newCases returns the head's cases that have no twin.
func (w *Writer) newCases() []*pair.Unit {
	if w.spare == nil {
		isNew := func(h *pair.Unit) bool { return h.Kind != "" && (h.Parent != nil || w.isNewTest(h)) }
		w.spare = append([]*pair.Unit{}, sets.Where(pair.Unpaired(slices.Collect(pair.All(w.Head.Roots))), isNew)...)
	}
	return w.spare
}

// namesake returns a new case of another test that has a lost case's label and is much like it, or nil.
func (w *Writer) namesake(u *pair.Unit) *pair.Unit {
	if u.Parent == nil || u.Label == "" || u.Twin != nil && u.Twin.Label == u.Label {
		return nil
	}
	for _, h := range w.newCases() {
		isElsewhere := h.Parent != nil && h.Parent.Name != u.Parent.Name && h.Parent != u.Parent.Twin
		if h.Label == u.Label && isElsewhere && (u.At.ReadsAs(h.At) || pair.Similarity(u, h) > minLikeness+pair.LabelWeight) {
			return h
		}
	}
	return nil
}

func (w *Writer) isNewTest(h *pair.Unit) bool {
	if h.Decl.Test == nil {
		return h.Kind != "" && !h.Settled && (h.Twin == nil || h.Kind == analyzer.Spec && h.Twin.Label != h.Label)
	}
	return w.Base.TestCode(h.Decl.File, h.Decl.Key()) == nil
}

// newBeside returns the tests that a lost test's package gains, or the cases that a lost case's test gains.
func (w *Writer) newBeside(u *pair.Unit) []*pair.Unit {
	key := beside{u.Dir, u.Parent}
	if _, known := w.gained[key]; !known {
		w.gained[key] = w.findNewBeside(u)
	}
	return w.gained[key]
}

// beside is a folder's tests, or the cases within one.
type beside struct {
	dir    string
	parent *pair.Unit
}

func (w *Writer) findNewBeside(u *pair.Unit) []*pair.Unit {
	switch {
	case u.Parent == nil:
		return sets.Where(w.Head.Roots, func(h *pair.Unit) bool { return h.Dir == u.Dir && w.isNewTest(h) })
	case u.Parent.Twin == nil:
		return nil
	}
	had := map[string]bool{}
	for _, sibling := range u.Parent.Children {
		// A label may hold more than the source does, such as a count, and the same row may newly have one.
		had[ownName(sibling)], had[nameAt(sibling).Text()], had[sibling.At.Text()] = true, true, true
	}
	return sets.Where(u.Parent.Twin.Children, func(h *pair.Unit) bool {
		if ownName(h) == "" {
			return !had[h.At.Text()] && !h.Settled && h.Twin == nil
		}
		return !had[h.At.Text()] && !had[ownName(h)] && !had[nameAt(h).Text()]
	})
}

// maxNamed is how many new tests or cases are named under a lost one.
const maxNamed = 3

// nameNewCases says what the change adds where it removes a case.
func (w *Writer) nameNewCases(f *finding.Finding, u, nearest *pair.Unit) {
	isShown := nearest != nil && w.isVersion(u, nearest)
	if nearest != nil && (u.Parent == nil || nearest.Root() != u.Root().Twin) {
		f.Nearest = &finding.Test{Name: Title(nearest), Place: finding.Place{Path: nearest.At.File.Path, Line: nearest.At.Line()}}
	}
	if namesake := w.Head.TestCode(u.Decl.File, u.Decl.Key()); u.Parent == nil && u.Decl.Test != nil && namesake != nil && f.Rule != finding.AssertionRemoved {
		f.Gained = fmt.Sprintf("%s has a test of this name, at line %d", namesake.File.Path, namesake.Line())
		return
	}
	where, gained := w.gainedFor(u, f.Rule == finding.TestRetired)
	if (isShown || f.Nearest != nil) && len(gained) <= 1 || len(gained) == 0 && (u.Parent != nil || u.Decl.Test == nil || f.Rule == finding.TestRetired) {
		return
	}
	gained = slices.Clone(gained[:min(len(gained), maxSearched)])
	scores, words := map[*pair.Unit]float64{}, wordsOf(u)
	for _, h := range gained {
		scores[h] = sharedWords(words, h.Name)
	}
	slices.SortStableFunc(gained, func(a, b *pair.Unit) int { return cmp.Compare(scores[b], scores[a]) })
	var names []string
	for _, h := range gained {
		name := h.Name
		if isOfItsLevel := (u.Parent == nil) == (h.Parent == nil); isOfItsLevel && (h.Parent != nil || h.Kind == analyzer.Spec) {
			name = Describe(h)
		}
		if hasFormula(h) || name == below {
			name = clip(nameAt(h).Text())
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > maxNamed {
		names = append(names[:maxNamed], "and others")
	}
	f.Gained = fmt.Sprintf("new %s: %s", where, cmp.Or(strings.Join(names, ", "), "none"))
	if f.Nearest != nil && !slices.Contains(gained, nearest.Root()) && !slices.Contains(gained, nearest) {
		f.Gained = "other " + f.Gained
	}
}

// gainedFor returns the new tests or cases that are nearest to a lost one, and what to call them. "None" must not hide a move.
func (w *Writer) gainedFor(u *pair.Unit, isRetired bool) (what string, gained []*pair.Unit) {
	gained = sets.Where(w.newBeside(u), func(h *pair.Unit) bool { return nounOf(h) == nounOf(u) })
	isNewCase := func(h *pair.Unit) bool {
		return h.Dir == u.Dir && h.Parent != nil && h.Label != "" && !hasFormula(h) && w.isAdded(h)
	}
	mayHaveMoved := len(gained) == 0 && !isRetired
	switch {
	case u.Parent != nil && w.hasStranger(u.Root()):
		return "tests in this folder", w.newBeside(u.Root())
	case u.Parent != nil && u.Parent.Twin != nil && u.Root().Name != u.Parent.Twin.Root().Name:
		return "or renamed cases in " + u.Parent.Twin.Root().Name, gained
	case u.Parent != nil:
		return "or renamed cases in this test", gained
	case mayHaveMoved && slices.ContainsFunc(w.newCases(), isNewCase):
		return "cases in other tests of this folder", sets.Where(w.newCases(), isNewCase)
	case mayHaveMoved && slices.ContainsFunc(w.Head.Roots, w.isNewTest):
		return "tests, all in other folders", sets.Where(w.Head.Roots, w.isNewTest)
	case u.Kind == analyzer.Spec:
		return "tests in this folder", gained
	}
	return "test functions in this folder", gained
}

// isAdded reports whether the change adds the line that names a case of the head.
func (w *Writer) isAdded(h *pair.Unit) bool {
	return w.editedLines(nameAt(h), textdiff.Added)[textdiff.Squash(LineAt(nameAt(h)))]
}

// wordsOf returns the words of a case's own name.
func wordsOf(u *pair.Unit) []string {
	return camelWord().FindAllString(strings.TrimPrefix(cmp.Or(u.Label, u.Name), "Test"), -1)
}

// sharedWords returns the share of the words that a name has.
func sharedWords(words []string, name string) float64 {
	shared := sets.Where(words, func(word string) bool { return textdiff.ContainsFold(name, word) })
	return float64(len(shared)) / float64(max(len(words), 1))
}

var camelWord = lazy.Regexp(`[A-Z]?[a-z]{2,}|[A-Z]{2,}`)
