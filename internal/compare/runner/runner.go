package runner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/sets"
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
	h := w.successor(b)
	lost := w.lostTests(b, able)
	if len(lost) == 0 && b.AtRoot().Dir != b.Dir {
		lost = w.lostAtRoot(b, able)
	}
	if name := w.unwatched(b, able); name != "" && len(lost) == 0 {
		w.report(finding.RunnerWeakened, finding.Stop, b, h, "a test command no longer runs for a change to "+name+", which its tests depend on")
		return
	}
	unresolved := len(b.Flags.Unresolved) > 0 && len(lost) == 0 && !w.ranAny(b)
	var other *ci.Command
	if h == nil {
		other = w.handedOver(b)
	}
	switch {
	case !unresolved && len(lost) == 0:
		w.judgeWay(b, only(able, func(h *ci.Command) bool { return w.fresh[h] || h.Entry == b.Entry }))
		// Its tests still run, or are gone, which other rules judge. A new filter may yet leave out future ones.
		if h != nil && b.Flags.Run == "" && narrowing(b, h) != "" {
			w.report(finding.RunnerWeakened, finding.Note, b, h, "a test command "+narrowing(b, h)+", but each test that it ran still runs")
		} else if h != nil && len(sets.Without(h.Flags.Unresolved, b.Flags.Unresolved)) > 0 {
			w.report(finding.RunnerWeakened, finding.Note, b, h, "a test command gains a part that cannot be resolved")
		} else if h != nil && slices.Contains(able, h) {
			w.noteCircumstances(b, []*ci.Command{h})
		}
	case other != nil:
		w.report(finding.RunnerWeakened, finding.Note, b, other, "a test command gave way to one that cannot be resolved")
	case h != nil && mayBeEqual(b, h, lost), unresolved && slices.ContainsFunc(able, func(h *ci.Command) bool { return w.keepsReach(b, h) }):
		w.judgeWay(b, only(able, func(other *ci.Command) bool { return other == h }))
		w.report(finding.RunnerWeakened, finding.Note, b, h, "a test command changed, and part of it cannot be resolved")
	case h == nil:
		what := "is gone"
		moved := only(w.standIns(b), func(h *ci.Command) bool { return w.fresh[h] && slices.Equal(h.Args, b.Args) && weakness(b, h) != "" })
		if len(moved) > 0 {
			h, what = moved[0], "moved, and "+weakness(b, moved[0])
		}
		w.report(finding.RunnerWeakened, finding.Stop, b, h, "a test command "+what+affected(lost))
	default:
		why := cmp.Or(weakness(b, h), narrowing(b, h))
		if !slices.ContainsFunc(lost, func(t *test) bool { return !t.folder.isIn(h) }) {
			why = cmp.Or(why, lostSwitch(b, h, nil))
		}
		why = cmp.Or(why, "covers fewer packages")
		w.report(finding.RunnerWeakened, finding.Stop, b, h, "a test command "+why+affected(lost))
	}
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

// noteCircumstances notes what may make commands that run the same tests do so less often.
func (w *comparison) noteCircumstances(b *ci.Command, same []*ci.Command) {
	switch {
	case b.Entry.Kind == ci.Job && !slices.ContainsFunc(same, func(h *ci.Command) bool { return h.OS == b.OS }):
		w.report(finding.RunnerWeakened, finding.Note, b, nil, "a test command no longer runs on "+b.OS)
	case !slices.ContainsFunc(same, func(h *ci.Command) bool { return len(sets.Without(h.Exceptions, b.Exceptions)) == 0 }):
		w.report(finding.RunnerWeakened, finding.Note, b, same[0], "a test command is now skipped unless "+strings.Join(same[0].Exceptions, " and "))
	case b.When == ci.Sometimes && !slices.ContainsFunc(same, func(h *ci.Command) bool { return h.When > b.When || h.Condition == b.Condition }):
		w.report(finding.RunnerWeakened, finding.Note, b, same[0], "a test command has another condition ("+same[0].Condition+")")
	case !slices.ContainsFunc(same, func(h *ci.Command) bool { return surety(h) >= surety(b) }):
		w.report(finding.RunnerWeakened, finding.Note, b, same[0], "only a run can tell whether a summary job still fails with a test command")
	case !slices.ContainsFunc(same, func(h *ci.Command) bool { return h.Entry.Kind != b.Entry.Kind || len(otherSettings(b, h)) == 0 }):
		w.report(finding.RunnerWeakened, finding.Note, b, same[0], "a test command has other settings ("+strings.Join(otherSettings(b, same[0]), ", ")+")")
	}
}

// surety returns how surely a summary job fails with c.
func surety(c *ci.Command) (most ci.When) {
	for _, when := range c.Summaries {
		most = max(most, when)
	}
	return most
}

// mayBeEqual reports whether what h seems to lack may be in a word that b did not have and that cannot be resolved.
func mayBeEqual(b, h *ci.Command, lost []*test) bool {
	filtered := func(t *test) bool {
		runs, _ := analyzer.MatchPattern(h.Flags.Run, t.name)
		skips, subtests := analyzer.MatchPattern(h.Flags.Skip, t.name)
		return !runs && h.Flags.Run != "" && !ci.IsUnresolved(h.Flags.Run) || skips || len(subtests) > 0
	}
	if h.Dir == b.Dir {
		b, h = b.AtRoot(), h.AtRoot()
	}
	return len(sets.Without(h.Flags.Unresolved, b.Flags.Unresolved)) > 0 && restraint(b, h) == "" &&
		(narrowing(b, h) == "" || len(lost) > 0 && !h.Changes.MayNarrow(b.Changes) && !slices.ContainsFunc(lost, filtered))
}
