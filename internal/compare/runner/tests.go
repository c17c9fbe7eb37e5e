package runner

import (
	"cmp"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/git/change"
)

// judgeTests checks that the head runs each test that b ran, as strictly and as often.
func (w *comparison) judgeTests(b *ci.Command) {
	isSame := func(h *ci.Command) bool { return h.Tool == b.Tool && includes(h, b) && weakness(b, h) == "" }
	// Mostly its own entry still does, which saves a search of all others.
	same := only(w.overlapping(b), func(h *ci.Command) bool { return h.Entry == b.Entry && h.OS == b.OS && isSame(h) })
	var able []*ci.Command
	if len(same) == 0 {
		able = w.ableStandIns(b)
		same = only(able, isSame)
	}
	if len(same) > 0 {
		w.judgeMoves(b)
		w.noteCircumstances(b, same)
		w.judgeWay(b, same)
		return
	}
	h, lost := w.successor(b), w.lostTests(b, able)
	if len(lost) == 0 && b.AtRoot().Dir != b.Dir {
		lost = w.lostAtRoot(b, able)
	}
	if len(lost) > 0 {
		w.judgeLoss(b, h, able, lost)
	} else if name := w.unwatched(b, able); name != "" {
		w.stop(b, h, "a test command no longer runs for a change to "+name+", which its tests depend on")
	} else if len(b.Flags.Unresolved) > 0 && !w.ranAny(b) {
		w.judgeLoss(b, h, able, nil)
	} else {
		w.judgeKept(b, h, able)
	}
}

// judgeKept is for a command whose tests still run, or are gone, which other rules judge.
func (w *comparison) judgeKept(b, h *ci.Command, able []*ci.Command) {
	w.judgeWay(b, only(able, func(h *ci.Command) bool { return w.fresh[h] || h.Entry == b.Entry }))
	switch {
	case h == nil:
	case b.Flags.Run == "" && narrowing(b, h) != "": // it may yet leave out future tests
		w.note(b, h, "a test command "+narrowing(b, h)+", but each test that it ran still runs")
	case gainsUnresolved(b, h):
		w.note(b, h, "a test command gains a part that cannot be resolved")
	case slices.Contains(able, h):
		w.noteCircumstances(b, []*ci.Command{h})
	}
}

// judgeLoss is for a command that loses some tests or, if lost is empty, whose tests are not known.
func (w *comparison) judgeLoss(b, h *ci.Command, able []*ci.Command, lost []*test) {
	keepsReach := func(h *ci.Command) bool { return w.keepsReach(b, h) }
	switch {
	case h == nil && w.handedOver(b) != nil:
		w.note(b, w.handedOver(b), "a test command gave way to one that cannot be resolved")
	case h != nil && mayBeEqual(b, h, lost), len(lost) == 0 && slices.ContainsFunc(able, keepsReach):
		w.judgeWay(b, only(able, func(other *ci.Command) bool { return other == h }))
		w.note(b, h, "a test command changed, and part of it cannot be resolved")
	case h == nil:
		what := "is gone"
		moved := only(w.standIns(b), func(h *ci.Command) bool { return w.fresh[h] && slices.Equal(h.Args, b.Args) && weakness(b, h) != "" })
		if len(moved) > 0 {
			h, what = moved[0], "moved, and "+weakness(b, moved[0])
		}
		w.stop(b, h, "a test command "+what+affected(lost))
	default:
		why := cmp.Or(weakness(b, h), narrowing(b, h))
		if every(lost, func(t *test) bool { return t.folder.isIn(h) }) {
			why = cmp.Or(why, lostSwitch(b, h, nil))
		}
		w.stop(b, h, "a test command "+cmp.Or(why, lostReach(b, h, lost))+affected(lost))
	}
}

// lostReach says why h misses tests that b ran, when none of its flags tells.
func lostReach(b, h *ci.Command, lost []*test) string {
	switch {
	case every(lost, func(t *test) bool { return t.folder.isIn(h) }) && len(lost) > 0:
		return "runs fewer tests"
	case b.Dir != h.Dir && isKnown(b.Dir) && isKnown(h.Dir):
		return "covers fewer packages (it now runs in " + h.Dir + "/, not in " + b.Dir + "/)"
	}
	return "covers fewer packages"
}

// lostAtRoot returns the tests that b loses if its folder, which is not known, is the root.
func (w *comparison) lostAtRoot(b *ci.Command, able []*ci.Command) []*test {
	var rooted []*ci.Command
	for _, h := range able {
		rooted = append(rooted, h.AtRoot())
	}
	return w.lostTests(b.AtRoot(), rooted)
}

// keepsReach reports whether no filter of h is seen to leave out a test that b, which cannot be resolved, may have run.
func (w *comparison) keepsReach(b, h *ci.Command) bool {
	changes, unfiltered := h.Changes, *h
	if unfiltered.Changes = nil; narrowing(b, &unfiltered) != "" {
		return false
	}
	if !changes.MayNarrow(b.Changes) {
		return true
	}
	files := w.baseTests.filesIn(b)
	if len(files) == 0 { // its packages may be any
		files = w.baseTests.walk(".", true)
	}
	return !slices.ContainsFunc(files, func(e change.Entry) bool {
		return analyzer.IsTestFile(e.Path) && b.Changes.Allows(e.Path) && !changes.Allows(e.Path)
	})
}

// mayBeEqual reports whether what h seems to lack may be in a word that b did not have and that cannot be resolved.
func mayBeEqual(b, h *ci.Command, lost []*test) bool {
	if h.Dir == b.Dir {
		b, h = b.AtRoot(), h.AtRoot()
	}
	if !gainsUnresolved(b, h) || restraint(b, h) != "" {
		return false
	}
	isFilteredOut := func(t *test) bool {
		whole, _ := analyzer.MatchPattern(h.Flags.Run, t.name)
		return !whole && isKnown(h.Flags.Run) || touches(h.Flags.Skip, t.name)
	}
	filtersLoseNone := len(lost) > 0 && !h.Changes.MayNarrow(b.Changes) && !slices.ContainsFunc(lost, isFilteredOut)
	return narrowing(b, h) == "" || filtersLoseNone
}
