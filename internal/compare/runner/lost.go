package runner

import (
	"cmp"
	"path"
	"reflect"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/sets"
)

// lostTests returns the tests that b ran and that are still there, but that none of able runs.
func (w *comparison) lostTests(b *ci.Command, able []*ci.Command) (lost []*test) {
	// A tag that production code depends on makes another build to test, not only more tests.
	able = only(able, func(h *ci.Command) bool { return !w.headTests.buildsDependOn(sets.Without(b.Flags.Tags, h.Flags.Tags)) })
	files := w.filesAtRisk(b, able)
	tests := w.baseTests.testsOf(files)
	var edited []change.Entry
	for _, e := range files {
		if !w.headTests.holds(e) {
			edited = append(edited, w.headTests.Entry(e.Path))
		}
	}
	w.headTests.testsOf(edited)
	for _, t := range tests {
		if !runs(b, b.OS, t) {
			continue
		}
		if now := w.survivor(t); now != nil && !stillRuns(b, t, able, now) {
			lost = append(lost, now)
		}
	}
	return lost
}

// filesAtRisk returns the base's test files that must be parsed to tell what b
// loses. Of those that stay as they are, it settles most by their folder, and most others by their skim.
func (w *comparison) filesAtRisk(b *ci.Command, able []*ci.Command) []change.Entry {
	unfiltered := only(able, func(h *ci.Command) bool {
		return !isNewPattern(b.Flags.Run, h.Flags.Run) && !isNewPattern(b.Flags.Skip, h.Flags.Skip)
	})
	alike := only(unfiltered, func(h *ci.Command) bool {
		return reflect.DeepEqual(buildOf(h, b.OS), buildOf(b, b.OS)) && keepsFilters(b, h)
	})
	files := slices.DeleteFunc(w.baseTests.filesIn(b), func(e change.Entry) bool {
		dir := path.Dir(e.Path)
		return !w.baseTests.folder(dir).isIn(b) || w.headTests.holds(e) && slices.ContainsFunc(alike, w.headTests.folder(dir).isIn)
	})
	var atRisk []change.Entry
	for i, o := range w.baseTests.skimsOf(files) {
		if !o.mayBeRunBy(b) {
			continue
		}
		now := w.inHead(o.any)
		runsFile := func(h *ci.Command) bool { return builds(h, b.OS, now) && lostSwitch(b, h, now) == "" }
		if !w.headTests.holds(files[i]) || !slices.ContainsFunc(unfiltered, runsFile) {
			atRisk = append(atRisk, files[i])
		}
	}
	return atRisk
}

// mayBeRunBy is false if c runs no test of the file.
func (o skim) mayBeRunBy(c *ci.Command) bool {
	if o.any == nil || !builds(c, c.OS, o.any) {
		return false
	}
	return c.Flags.Run == "" || slices.ContainsFunc(o.names, func(name string) bool { return touches(c.Flags.Run, name) })
}

// touches reports whether a -run or -skip pattern takes a test, or some of its subtests.
func touches(pattern, name string) bool {
	whole, subtests := analyzer.MatchPattern(pattern, name)
	return whole || len(subtests) > 0
}

// ranAny reports whether b is seen to run a test of the base.
func (w *comparison) ranAny(b *ci.Command) bool {
	for files := range slices.Chunk(w.baseTests.filesIn(b), batchSize) {
		for i, o := range w.baseTests.skimsOf(files) {
			if o.mayBeRunBy(b) && slices.ContainsFunc(w.baseTests.testsOf(files[i:i+1]), func(t *test) bool { return runs(b, b.OS, t) }) {
				return true
			}
		}
	}
	return false
}

// inHead returns a test of a file that did not change as the head has it: its module may be another.
func (w *comparison) inHead(t *test) *test {
	now := *t
	now.folder = w.headTests.folder(t.folder.path)
	return &now
}

// survivor returns what a test of the base is in the head, or nil if it is gone. If its file changed, the head's must be parsed.
func (w *comparison) survivor(t *test) *test {
	if w.headTests.holds(w.baseTests.Entry(t.path)) {
		return w.inHead(t)
	}
	if w.moves == nil {
		w.movedTests()
	}
	return cmp.Or(w.moves[t.testID], w.headTests.byID[t.testID])
}
