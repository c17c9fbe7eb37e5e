// Package runner judges how a change alters the way that the tests and guard
// are run: the rules runner-weakened and guard-changed.
//
// It asks of each command of the base whether the head still does as much,
// wherever and however that is written. Most commands are settled by their
// flags; the rest are settled test by test, with the inventory.
package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

// A comparison holds the state of one call of Compare.
type comparison struct {
	base, head           ci.Runners
	fresh                []bool // for each command of the head: the base has none like it
	baseTests, headTests *inventory
	changed              []change.File // test files in which a test may have moved
	moves                map[testID]*test
	found                []finding.Finding
	places               map[string]int // index in found, by the base's command and the message
}

// runners is shared by all comparisons, since a replay meets the same CI files again and again.
var runners ci.Cache

// Compare reports the test commands, guard jobs and settings that c weakens.
func Compare(c change.Change, _ settings.Settings) ([]finding.Finding, error) {
	changed, err := filesWithMoves(c)
	if err != nil {
		return nil, err
	}
	folders, err := editedFolders(c)
	if len(changed) > 0 {
		folders = append(folders, ci.ScriptFolders...)
	}
	if len(folders) == 0 || err != nil {
		return nil, err
	}
	w := &comparison{changed: changed, places: map[string]int{}}
	w.baseTests, w.headTests = inventories(c)
	switch err := w.readRunners(c, folders); {
	case errors.Is(err, ci.ErrTooComplex):
		w.found, w.head = tooComplex(c), ci.Runners{}
	case err != nil:
		return nil, err
	default:
		w.judge()
	}
	loosened, err := compareSettings(c, w.base, w.head)
	return append(w.found, loosened...), cmp.Or(err, w.baseTests.err, w.headTests.err)
}

// readRunners reads the base first, which leaves little to read of the head.
// But many entries may call a changed script, so then it reads both sides at once.
func (w *comparison) readRunners(c change.Change, folders []string) error {
	var baseErr, headErr error
	var reading sync.WaitGroup
	reading.Go(func() { w.base, baseErr = runners.Read(c.Base, folders...) })
	if !slices.ContainsFunc(c.Files, func(f change.File) bool { return ci.MayRun(f.Path) && !ci.IsWorkflow(f.Path) }) {
		reading.Wait()
	}
	w.head, headErr = runners.Read(c.Head, folders...)
	reading.Wait()
	return cmp.Or(baseErr, headErr)
}

func (w *comparison) judge() {
	old, kept := identities(w.base), identities(w.head)
	for _, h := range w.head.Commands {
		w.fresh = append(w.fresh, !old[identity(h)])
	}
	// Jobs come first, so that a command that a job reaches is reported with that job.
	slices.SortStableFunc(w.base.Commands, func(a, b ci.Command) int { return cmp.Compare(a.Entry.Kind, b.Entry.Kind) })
	for _, b := range w.base.Commands {
		switch {
		case !givesVerdict(b):
		case kept[identity(b)]:
			w.judgeMoves(b)
		case b.Tool == ci.GoTest:
			w.judgeTests(b)
		case b.Tool == ci.Guard:
			w.judgeGuard(b)
		case b.Tool == ci.Unknown:
			w.judgeUnknown(b)
		}
	}
}

// givesVerdict reports whether c could fail anything.
func givesVerdict(c ci.Command) bool {
	if c.Tool == ci.GoTest && (c.Flags.Idle != "" || c.Flags.Run == "^$" || rewrites(c) != "" || c.Entry.Kind == ci.Local && hasWord(c.Entry.Name, "watch")) {
		return false
	}
	return c.Ignored == "" && c.When != ci.Never
}

// identity is all that is known of a command, but for where and how it is written.
func identity(c ci.Command) string {
	return fmt.Sprintf("%q", []any{c.Tool, action(c), c.Entry, c.Args, c.Env, c.Dir, c.OS, c.When, c.Condition, c.Exceptions, c.Ignored, c.Changes})
}

func identities(r ci.Runners) map[string]bool {
	set := map[string]bool{}
	for _, c := range r.Commands {
		set[identity(c)] = true
	}
	return set
}

// heads returns the head's commands for which keep holds.
func (w *comparison) heads(keep func(h ci.Command, fresh bool) bool) []ci.Command {
	var kept []ci.Command
	for i, h := range w.head.Commands {
		if keep(h, w.fresh[i]) {
			kept = append(kept, h)
		}
	}
	return kept
}

// successor returns the new or edited command that most resembles b, in its entry or its file, or nil.
func (w *comparison) successor(b ci.Command) *ci.Command {
	candidates := w.heads(func(h ci.Command, fresh bool) bool {
		// The same text runs differently when a matrix loses a value.
		return (fresh || h.Entry == b.Entry && h.Line == b.Line && h.Path == b.Path && identity(h) != identity(b)) && h.Tool == b.Tool && h.OS == b.OS && (h.Entry == b.Entry || h.Entry.Kind == b.Entry.Kind && !w.head.Entries[b.Entry])
	})
	if len(candidates) == 0 {
		return nil
	}
	distance := func(h ci.Command) int { return len(missing(b.Args, h.Args)) + len(missing(h.Args, b.Args)) }
	best := slices.MinFunc(candidates, func(x, y ci.Command) int { return cmp.Compare(distance(x), distance(y)) })
	return &best
}

// standIns returns the head's commands that may do b's work. Only a job does a
// job's. A target or script that is still there must do its own, or hand it to something new.
func (w *comparison) standIns(b ci.Command) []ci.Command {
	edited := w.successor(b) != nil && w.head.Entries[b.Entry]
	return w.heads(func(h ci.Command, fresh bool) bool {
		switch {
		case h.Tool != b.Tool:
			return false
		case b.Entry.Kind != ci.Local && b.Tool == ci.Guard: // another file may serve another forge
			return h.Entry.Kind == b.Entry.Kind && (fresh || h.Entry.Path == b.Entry.Path)
		case b.Entry.Kind != ci.Local:
			return h.Entry.Kind == b.Entry.Kind && (h.OS == b.OS || !edited)
		}
		return h.Entry == b.Entry || fresh || !w.head.Entries[b.Entry]
	})
}

// lessBinding says how h, whatever it runs, is less able than b to fail a change, or returns "".
func lessBinding(b, h ci.Command) string {
	switch {
	case h.Ignored != "":
		return "has its failure ignored (" + h.Ignored + ")"
	case h.When == ci.Never:
		return "is switched off (" + h.Condition + ")"
	case h.When < b.When:
		return fmt.Sprintf("now runs %s (%s)", h.When, h.Condition)
	}
	return ""
}

// handedOver returns a new command that cannot be read, and may be doing b's work, or nil.
func (w *comparison) handedOver(b ci.Command) *ci.Command {
	unknown := w.heads(func(h ci.Command, fresh bool) bool {
		return fresh && h.Tool == ci.Unknown && lessBinding(b, h) == "" && (h.Entry == b.Entry || h.Entry.Kind == b.Entry.Kind && !w.head.Entries[b.Entry])
	})
	if len(unknown) == 0 {
		return nil
	}
	return &unknown[0]
}

// chores are the words of commands that prepare for tests or clear up after them.
var chores = strings.Fields("build clean cleanup cp down install kill logs prune pull push report results rm rmi setup stop summary teardown upload")

// judgeUnknown notes a change to a command that may run tests but cannot be read. It stops if the command can no longer fail.
func (w *comparison) judgeUnknown(b ci.Command) {
	if slices.ContainsFunc(w.standIns(b), func(h ci.Command) bool { return slices.Equal(h.Args, b.Args) && lessBinding(b, h) == "" }) {
		return
	}
	severity, what, h := finding.Note, "is gone", w.successor(b)
	if h != nil {
		what = cmp.Or(lessBinding(b, *h), "changed")
		words := strings.FieldsFunc(strings.ToLower(strings.Join(h.Args, " ")), func(r rune) bool { return strings.ContainsRune(" /_.:", r) })
		isChore := slices.ContainsFunc(words, func(word string) bool {
			return word[0] != '-' && slices.ContainsFunc(strings.Split(word, "-"), func(part string) bool { return slices.Contains(chores, part) })
		})
		if (h.Ignored != "" || h.When == ci.Never) && !isChore && (slices.Equal(h.Args, b.Args) || h.Line == b.Line && w.handedOver(b) == nil) {
			severity = finding.Stop
		}
	}
	w.report(finding.RunnerWeakened, severity, b, h, "a command that may run tests, but cannot be resolved, "+what)
}

// missing returns the items of want that are not in have.
func missing(want, have []string) []string {
	return slices.DeleteFunc(slices.Clone(want), func(s string) bool { return slices.Contains(have, s) })
}
