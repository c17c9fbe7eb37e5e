package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/lazy"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file finds the new cases that may have taken the place of a lost one.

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
			return h.Dir == u.Dir || sharedWords(words, Title(h)) == 1
		}
		return h.Parent != nil && h.Parent == u.Parent.Twin
	})
	candidates = slices.Concat(candidates, w.newBeside(u)) // One that is new by its name may be another's twin.
	if u.HasOwnTwin() {
		candidates = slices.Insert(candidates, 0, u.Twin)
	}
	candidates = sets.Where(candidates, func(h *pair.Unit) bool { return u.Parent != nil || h.Row == nil || isNamedRow(h) })
	for _, h := range candidates[:min(len(candidates), maxSearched)] {
		if scores[h] = pair.Similarity(u, h) + sharedWords(words, Title(h))/2; scores[h] > bestScore {
			best, bestScore = h, scores[h]
		}
	}
	for h, score := range scores {
		if isRival := best != nil && h.Root() != best.Root(); isRival && score > bestScore-minLead {
			return nil // A reader would take the guess for the test's new version.
		}
	}
	if rows := sets.Where(w.newBeside(u), isNamedRow); u.Row != nil && len(rows) > 0 && (best == nil || !w.isVersion(u, best)) {
		if best = rowMostLike(u, rows[:min(len(rows), maxSearched)]); textdiff.Likeness(u.At.Text(), best.At.Text()) < minLikeness {
			return nil
		}
	}
	if best != nil && best.Row != nil && u.Row == nil {
		return rowMostLike(u, sets.Where(candidates[:min(len(candidates), maxSearched)], func(h *pair.Unit) bool { return h.Parent == best.Parent }))
	}
	return best
}

// testNamedFor returns the one new test whose name has all the words of a lost case's name and of its test's, or nil.
func (w *Writer) testNamedFor(u *pair.Unit) *pair.Unit {
	if u.Parent == nil || ownName(u) == "" {
		return nil
	}
	words := camelWord().FindAllString(u.Root().Name+" "+ownName(u), -1)
	named := sets.Where(w.newBeside(u.Root()), func(h *pair.Unit) bool { return h != u.Root().Twin && sharedWords(words, h.Name) == 1 })
	if len(named) != 1 {
		return nil
	}
	return named[0]
}

// rowMostLike returns the row whose text has most of a test's words. The rows of one table all use the same code, so that tells nothing.
func rowMostLike(u *pair.Unit, rows []*pair.Unit) *pair.Unit {
	scores, words := map[*pair.Unit]float64{}, wordsOf(u)
	for _, h := range rows {
		scores[h] = sharedWords(words, Title(h))/2 + sharedWords(words, h.At.Text())/2 + textdiff.Likeness(u.At.Text(), h.At.Text())
	}
	return slices.MaxFunc(rows, func(a, b *pair.Unit) int { return cmp.Compare(scores[a], scores[b]) })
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
	if isInDoubt := u.Parent != nil && ownName(u) != "" && isDoubt(f.Message) && f.Rule != finding.TestRetired; isInDoubt && nearest == nil && len(gained)+len(w.newBeside(u)) == 0 {
		f.Gained = "new cases in this test, or other new tests in this folder: none"
		return
	}
	if (isShown || f.Nearest != nil) && len(gained) <= 1 || len(gained) == 0 && (u.Parent != nil || u.Decl.Test == nil || f.Rule == finding.TestRetired) {
		return
	}
	gained = slices.Clone(gained[:min(len(gained), maxSearched)])
	scores, words := map[*pair.Unit]float64{}, wordsOf(u)
	for _, h := range gained {
		scores[h] = sharedWords(words, Title(h))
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
	case u.Parent != nil && (w.hasStranger(u.Root()) || mayHaveMoved):
		isOther := func(h *pair.Unit) bool { return h != u.Root().Twin || w.hasStranger(u.Root()) } // than its own test under a new name
		return "tests in this folder", sets.Where(w.newBeside(u.Root()), isOther)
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
	return camelWord().FindAllString(strings.TrimPrefix(cmp.Or(ownName(u), u.Name), "Test"), -1)
}

// sharedWords returns the share of the words that a name has.
func sharedWords(words []string, name string) float64 {
	shared := sets.Where(words, func(word string) bool { return textdiff.ContainsFold(name, word) })
	return float64(len(shared)) / float64(max(len(words), 1))
}

var camelWord = lazy.Regexp(`[A-Z]?[a-z]{2,}|[A-Z]{2,}`)
