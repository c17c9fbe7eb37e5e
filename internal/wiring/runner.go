package wiring

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/change"
	"github.com/testguard/testguard/internal/ci"
	"github.com/testguard/testguard/internal/finding"
)

// judgeTests checks that the head runs each test that b ran, as strictly and as often.
func (w *comparison) judgeTests(b ci.Command) {
	if b.Flags.Idle != "" || b.Flags.Run == "^$" || rewrites(b) != "" || b.Entry.Kind == ci.Local && hasWord(b.Entry.Name, "watch") {
		return // it gave no verdict
	}
	able := slices.DeleteFunc(w.standIns(b), func(h ci.Command) bool { return weakness(b, h) != "" })
	same := slices.DeleteFunc(slices.Clone(able), func(h ci.Command) bool { return !includes(h, b) })
	if len(same) > 0 {
		w.judgeMoves(b)
		w.noteCircumstances(b, same)
		return
	}
	h := w.successor(b)
	ran, lost := w.lostTests(b, able)
	unresolved := len(b.Flags.Unresolved) > 0 && ran == 0
	switch other := w.handedOver(b); {
	case !unresolved && len(lost) == 0:
		// Its tests still run, or are gone, which other rules judge. A new filter may yet leave out future ones.
		if h != nil && b.Flags.Run == "" && narrowing(b, *h) != "" {
			w.report(finding.RunnerWeakened, finding.Note, b, h, "a test command "+narrowing(b, *h)+", but each test that it ran still runs")
		} else if h != nil && len(missing(h.Flags.Unresolved, b.Flags.Unresolved)) > 0 {
			w.report(finding.RunnerWeakened, finding.Note, b, h, "a test command gains a part that cannot be resolved")
		}
	case h == nil && other != nil:
		w.report(finding.RunnerWeakened, finding.Note, b, other, "a test command gave way to one that cannot be resolved")
	case h != nil && mayBeEqual(b, *h, lost), unresolved && slices.ContainsFunc(able, func(h ci.Command) bool { return w.keepsReach(b, h) }):
		w.report(finding.RunnerWeakened, finding.Note, b, h, "a test command changed, and part of it cannot be resolved")
	case h == nil:
		w.report(finding.RunnerWeakened, finding.Stop, b, nil, "a test command is gone"+affected(lost))
	default:
		why := cmp.Or(weakness(b, *h), narrowing(b, *h), lostSwitch(b, *h, nil), "covers fewer packages")
		w.report(finding.RunnerWeakened, finding.Stop, b, h, "a test command "+why+affected(lost))
	}
}

// lostTests counts the tests that b ran, and returns those that are still there but that none of able runs.
func (w *comparison) lostTests(b ci.Command, able []ci.Command) (ran int, lost []*test) {
	// A tag that production code depends on makes another build to test, not only more tests.
	able = slices.DeleteFunc(slices.Clone(able), func(h ci.Command) bool { return w.headTests.buildsDependOn(missing(b.Flags.Tags, h.Flags.Tags)) })
	tests := w.baseTests.testsOf(w.baseTests.filesIn(b))
	w.headTests.loadFoldersOf(tests)
	for _, t := range tests {
		if _, ok := selects(b, b.OS, t); !ok {
			continue
		}
		ran++
		if now := w.survivor(t); now != nil && !stillRuns(b, t, able, now) {
			lost = append(lost, now)
		}
	}
	return ran, lost
}

// keepsReach reports whether no filter of h is seen to leave out a test that b, which cannot be resolved, may have run.
func (w *comparison) keepsReach(b, h ci.Command) bool {
	changes := h.Changes
	if h.Changes = b.Changes; narrowing(b, h) != "" {
		return false
	}
	if len(changes) == 0 || slices.Equal(changes, b.Changes) {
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
func (w *comparison) noteCircumstances(b ci.Command, same []ci.Command) {
	switch {
	case b.Entry.Kind == ci.Job && !slices.ContainsFunc(same, func(h ci.Command) bool { return h.OS == b.OS }):
		w.report(finding.RunnerWeakened, finding.Note, b, nil, "a test command no longer runs on "+b.OS)
	case !slices.ContainsFunc(same, func(h ci.Command) bool { return len(missing(h.Exceptions, b.Exceptions)) == 0 }):
		w.report(finding.RunnerWeakened, finding.Note, b, &same[0], "a test command is now skipped unless "+strings.Join(same[0].Exceptions, " and "))
	case b.When == ci.Sometimes && !slices.ContainsFunc(same, func(h ci.Command) bool { return h.When > b.When || h.Condition == b.Condition }):
		w.report(finding.RunnerWeakened, finding.Note, b, &same[0], "a test command has another condition ("+same[0].Condition+")")
	}
}

// weakness says how h checks any test less strictly than b, or returns "".
func weakness(b, h ci.Command) string {
	if dropped := missing(b.Flags.Checkers, h.Flags.Checkers); len(dropped) > 0 && restraint(b, h) == "" {
		return "drops " + strings.Join(dropped, " and ")
	}
	return restraint(b, h)
}

// filters are the flags by which suite runners leave tests out.
var filters = strings.Fields(`ginkgo.focus ginkgo.skip ginkgo.focus-file ginkgo.skip-file ginkgo.label-filter
	ginkgo.dry-run ginkgo.dryRun check.f check.list gocheck.f testify.m`)

// restraint is the part of weakness that h adds, and that no unresolved word can undo.
func restraint(b, h ci.Command) string {
	for _, name := range filters {
		if value := h.Flags.Own[name]; value != "" && value != b.Flags.Own[name] && !ci.IsUnresolved(value) {
			return "gains -" + name + " " + value
		}
	}
	switch {
	case lessBinding(b, h) != "":
		return lessBinding(b, h)
	case h.Flags.Idle != "":
		return "runs no test, with " + h.Flags.Idle
	case h.Flags.Short && !b.Flags.Short:
		return "gains -short"
	case rewrites(h) != "":
		return "rewrites goldens, with " + rewrites(h)
	}
	return ""
}

// switches returns the environment variables and the tests' own flags that are on.
func switches(c ci.Command) []string {
	var on []string
	for _, values := range []map[string]string{c.Env, c.Flags.Own} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(values[name])) {
				on = append(on, name)
			}
		}
	}
	return on
}

// rewrites returns the flag or variable that makes c record goldens instead of checking them, or "".
func rewrites(c ci.Command) string {
	for _, name := range switches(c) {
		_, isFlag := c.Flags.Own[name]
		has := func(words ...string) bool { return hasWord(name, words...) }
		verb := has("update", "regen", "rewrite", "overwrite", "record", "bless", "accept") && !has("no_", "no-", "acceptance", "disable", "skip")
		if verb && (isFlag || has("golden", "snap", "fixture", "expect", "testdata", "script", "test") || len(name) <= len("REGENERATE")) || isFlag && name == "u" {
			if isFlag {
				return "-" + name
			}
			return name
		}
	}
	return ""
}

func hasWord(name string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(name), word) })
}

// lostSwitch says which switch that tests skip by is less favourable in h than
// in b, or returns "". With a test, only the switches that its file reads count.
func lostSwitch(b, h ci.Command, t *test) string {
	skips := func(name string) bool { return hasWord(name, "skip", "disable", "short", "quick") }
	reads := func(name string) bool { return t == nil || slices.Contains(t.switches, name) }
	before, after := switches(b), switches(h)
	for _, name := range missing(before, after) {
		if reads(name) && !skips(name) {
			return "no longer sets " + name
		}
	}
	for _, name := range missing(after, before) {
		if reads(name) && skips(name) {
			return "now sets " + name
		}
	}
	return ""
}

// narrowing says which of h's filters may leave out a test that b ran, or returns "".
func narrowing(b, h ci.Command) string {
	known := func(value string) bool { return value != "" && !ci.IsUnresolved(value) }
	switch dropped := missing(b.Flags.Tags, h.Flags.Tags); {
	case known(h.Flags.Run) && h.Flags.Run != b.Flags.Run:
		return "now has -run " + h.Flags.Run
	case known(h.Flags.Skip) && h.Flags.Skip != b.Flags.Skip:
		return "now has -skip " + h.Flags.Skip
	case len(dropped) > 0 && len(missing(h.Flags.Unresolved, b.Flags.Unresolved)) == 0 && known(strings.Join(dropped, "")):
		return "drops the tag " + strings.Join(dropped, ", ")
	case len(h.Changes) > 0 && !slices.Equal(h.Changes, b.Changes):
		return "now runs only for changes to " + strings.Join(h.Changes, ", ")
	}
	return ""
}

// mayBeEqual reports whether what h seems to lack may be in a word that b did not have and that cannot be resolved.
func mayBeEqual(b, h ci.Command, lost []*test) bool {
	filtered := func(t *test) bool {
		runs, _ := matchPattern(h.Flags.Run, t.name)
		skips, subtests := matchPattern(h.Flags.Skip, t.name)
		return !runs && h.Flags.Run != "" && !ci.IsUnresolved(h.Flags.Run) || skips || len(subtests) > 0
	}
	return len(missing(h.Flags.Unresolved, b.Flags.Unresolved)) > 0 && restraint(b, h) == "" &&
		(narrowing(b, h) == "" || len(lost) > 0 && slices.Equal(h.Changes, b.Changes) && !slices.ContainsFunc(lost, filtered))
}

// includes reports whether h runs all that b does, whatever tests there are.
func includes(h, b ci.Command) bool {
	absent := func(p ci.Packages) bool {
		return !slices.ContainsFunc(h.Flags.Packages, func(q ci.Packages) bool {
			// From another folder, ./... may be in another module.
			return q.IsImport == p.IsImport && len(missing(q.Except, p.Except)) == 0 &&
				(q.Path == p.Path && (q.Deep || !p.Deep) || q.Deep && h.Dir == b.Dir && reaches(q.Path, p.Path))
		})
	}
	for name, value := range b.Flags.Own {
		if h.Flags.Own[name] != value {
			return false
		}
	}
	return slices.Equal(h.Flags.Tags, b.Flags.Tags) && slices.Equal(h.Flags.Unresolved, b.Flags.Unresolved) &&
		!slices.ContainsFunc(b.Flags.Packages, absent) && narrowing(b, h) == "" && lostSwitch(b, h, nil) == ""
}

// affected names the first few of the tests that lose something.
func affected(lost []*test) string {
	const shown = 3
	var names []string
	for _, inSuite := range []bool{false, true} { // functions first: their names are short
		for _, t := range lost {
			if t.inSuite == inSuite && len(names) < shown {
				names = append(names, t.name)
			}
		}
	}
	switch {
	case len(lost) == 0:
		return ""
	case len(lost) > shown:
		return fmt.Sprintf(", which affects %s and %d more", strings.Join(names, ", "), len(lost)-shown)
	}
	return ", which affects " + strings.Join(names, ", ")
}
