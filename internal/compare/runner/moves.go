package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
)

// filesWithMoves returns the changed test files between which a test may have
// been renamed, moved or tagged.
func (w *comparison) filesWithMoves() []change.File {
	files := only(w.files, func(f change.File) bool { return analyzer.IsTestFile(f.Path) })
	bases, heads := change.Sides(only(files, func(f change.File) bool { return f.Base.Exists() && f.Head.Exists() }))
	before, after := map[string][]string{}, map[string][]string{}
	w.baseTests.outlines(bases, func(file *analyzer.File) { before[file.Path] = marks(file) })
	w.headTests.outlines(heads, func(file *analyzer.File) { after[file.Path] = marks(file) })
	loses, gains := false, false
	files = only(files, func(f change.File) bool {
		lost := !f.Head.Exists() || !isSubset(before[f.Path], after[f.Path])
		gained := !f.Base.Exists() || !isSubset(after[f.Path], before[f.Path])
		loses, gains = loses || lost, gains || gained
		return lost || gained
	})
	if !loses || !gains {
		return nil
	}
	return files
}

// marks returns what a command can select a file's tests by: its constraint and the names of its test functions.
func marks(file *analyzer.File) []string {
	return append(functionsIn(file), file.Constraint.String())
}

// movesAnyTest reports whether a test of the base now differs in something that a command can select it by.
func (w *comparison) movesAnyTest() bool {
	return slices.ContainsFunc(w.movedTests(), func(t *test) bool {
		now := w.moves[t.testID]
		if now == nil {
			return false
		}
		keepsName := t.inSuite == now.inSuite && (t.inSuite || t.name == now.name) // go test does not know a spec's name
		keepsPlace := t.path == now.path && *t.folder == *now.folder
		return !keepsName || !keepsPlace || t.constraint.String() != now.constraint.String()
	})
}

// movedTests returns the base's tests in the changed files, and pairs each with its new self in w.moves.
func (w *comparison) movedTests() []*test {
	bases, heads := change.Sides(w.changed)
	old := w.baseTests.testsOf(bases)
	if w.moves != nil {
		return old
	}
	w.moves = map[testID]*test{}
	now, taken := w.headTests.testsOf(heads), map[*test]bool{}
	for _, key := range []func(*test) string{
		func(t *test) string { return t.folder.path + " " + t.name },
		func(t *test) string { return t.name + " " + t.body },
		func(t *test) string { return t.body },
		func(t *test) string { return t.name },
		func(t *test) string { return fmt.Sprint(t.path, t.inSuite) }, // renamed and edited at once
	} {
		free := map[string][]*test{}
		for _, t := range now {
			if !taken[t] {
				free[key(t)] = append(free[key(t)], t)
			}
		}
		for _, t := range old {
			if k := key(t); w.moves[t.testID] == nil && len(free[k]) > 0 {
				w.moves[t.testID], taken[free[k][0]], free[k] = free[k][0], true, free[k][1:]
			}
		}
	}
	return old
}

// anyTestsOf returns a stand-in for the tests of each file that is there.
func (v *inventory) anyTestsOf(files []change.Entry) []*test {
	var tests []*test
	for _, o := range v.skimsOf(files) {
		if o.any != nil {
			tests = append(tests, o.any)
		}
	}
	return tests
}

// judgeMoves reports the tests that left the reach of b, a command that the head still has.
func (w *comparison) judgeMoves(b *ci.Command) {
	if len(w.changed) == 0 || b.Tool != ci.GoTest {
		return
	}
	bases, heads := change.Sides(w.changed)
	if !slices.ContainsFunc(w.baseTests.skimsOf(bases), func(o skim) bool { return o.mayBeRunBy(b) }) {
		return
	}
	isAble := func(h *ci.Command) bool {
		mayStandIn := b.Entry.Kind != ci.Job || h.Entry.Kind == ci.Job
		return h.Tool == ci.GoTest && mayStandIn && weakness(b, h) == ""
	}
	// Mostly one command runs whatever the files now hold, which saves parsing them.
	now := w.headTests.anyTestsOf(heads)
	if slices.ContainsFunc(w.head.Commands, func(h *ci.Command) bool {
		runsAll := h.Flags.Run+h.Flags.Skip == "" && every(now, func(t *test) bool { return builds(h, b.OS, t) })
		return runsAll && isAble(h) && lostSwitch(b, h, nil) == ""
	}) {
		return
	}
	able := only(w.head.Commands, isAble)
	var lost []*test
	parts := []string{b.Path, b.ID}
	var first *test
	for _, t := range w.movedTests() {
		if now := w.moves[t.testID]; now != nil && runs(b, b.OS, t) && !stillRuns(b, t, able, now) {
			first, lost = cmp.Or(first, t), append(lost, now)
			parts = append(parts, place(t), place(now))
		}
	}
	if len(lost) == 0 {
		return
	}
	before, after := first.heading, lost[0].heading
	if first.buildLine != lost[0].buildLine {
		before, after = first.buildLine, lost[0].buildLine
	}
	message := fmt.Sprintf("a rename, move or tag takes tests out of reach of \"go test %s\" (%s:%d)%s", strings.Join(b.Args, " "), b.Path, b.Line, affected(lost))
	if first.path != lost[0].path {
		message += "; " + first.name + " was in " + first.path
	}
	w.add(first.path+" "+first.name, finding.Finding{
		Rule: finding.RunnerWeakened, Severity: finding.Stop, Path: lost[0].path, Line: lost[0].line, Test: first.name,
		Message: message, Before: before, After: after,
	}, nil, parts...)
}

// place shows all that decides whether a command selects a test.
func place(t *test) string {
	if constraint := t.constraint.String(); constraint != "" {
		return fmt.Sprintf("%s in %s, built with %s", t.name, t.path, constraint)
	}
	return t.name + " in " + t.path
}
