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
	"maps"
	"math"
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
	files                []change.File
	fresh                map[*ci.Command]bool       // the head's commands of which the base has none alike
	novel                []*ci.Command              // the same, in order
	inEntry              map[ci.Entry][]*ci.Command // the head's
	byFolder             folderIndex
	stepKeys             map[string]string // see keyOf
	stepNotes            []stepNote
	noted, reported      map[ci.Entry]bool // of the base
	edits                []*hunk           // see hunks
	baseTests, headTests *inventory
	changed              []change.File // test files in which a test may have moved
	embeddings           []embedding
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
	embeddings, err := newEmbeddings(c)
	if err != nil {
		return nil, err
	}
	folders, err := editedFolders(c)
	if len(embeddings) > 0 {
		folders = append(folders, workflowFolder)
	}
	if len(changed) > 0 {
		folders = append(folders, ci.ScriptFolders...)
	}
	if len(folders) == 0 || err != nil {
		return nil, err
	}
	w := &comparison{
		files: c.Files, changed: changed, embeddings: embeddings,
		noted: map[ci.Entry]bool{}, reported: map[ci.Entry]bool{}, stepKeys: map[string]string{}, places: map[string]int{},
	}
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
	return append(w.found, loosened...), cmp.Or(err, w.baseTests.Err(), w.headTests.Err())
}

// readRunners reads both sides at once. The cache shares out the files that they have in common.
func (w *comparison) readRunners(c change.Change, folders []string) error {
	var baseErr, headErr error
	var reading sync.WaitGroup
	reading.Go(func() { w.base, baseErr = runners.Read(c.Base, folders...) })
	w.head, headErr = runners.Read(c.Head, folders...)
	reading.Wait()
	return cmp.Or(baseErr, headErr)
}

func (w *comparison) judge() {
	old, kept := byID(w.base), byID(w.head)
	w.fresh, w.inEntry = map[*ci.Command]bool{}, map[ci.Entry][]*ci.Command{}
	for _, h := range w.head.Commands {
		w.inEntry[h.Entry] = append(w.inEntry[h.Entry], h)
		if old[h.ID] == nil {
			w.fresh[h], w.novel = true, append(w.novel, h)
		}
	}
	// Jobs come first, so that a command that a job reaches is reported with that job.
	slices.SortStableFunc(w.base.Commands, func(a, b *ci.Command) int { return cmp.Compare(a.Entry.Kind, b.Entry.Kind) })
	for _, b := range only(w.base.Commands, givesVerdict) {
		switch {
		case kept[b.ID] != nil:
			w.judgeMoves(b)
			w.judgeWay(b, kept[b.ID])
		case b.Tool == ci.GoTest:
			w.judgeTests(b)
		case b.Tool == ci.Guard:
			w.judgeGuard(b)
		case b.Tool == ci.Unknown:
			w.judgeUnknown(b)
		case b.Tool == ci.Floor:
			w.judgeFloor(b)
		}
		if b.Tool == ci.Floor {
			w.judgeExceptions(b)
		}
	}
	w.judgeEmbeddings()
	w.addStepNotes()
}

// givesVerdict reports whether c could fail anything.
func givesVerdict(c *ci.Command) bool {
	if c.Tool == ci.GoTest && (c.Flags.Idle != "" || c.Flags.Run == "^$" || c.Rewrites() != "" || c.Entry.Kind == ci.Local && ci.HasWord(c.Entry.Name, "watch")) {
		return false
	}
	return c.Ignored == "" && c.When != ci.Never
}

func byID(r ci.Runners) map[string][]*ci.Command {
	commands := map[string][]*ci.Command{}
	for _, c := range r.Commands {
		commands[c.ID] = append(commands[c.ID], c)
	}
	return commands
}

// only returns the commands for which keep holds.
func only(commands []*ci.Command, keep func(*ci.Command) bool) (kept []*ci.Command) {
	for _, c := range commands {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// heirs returns the head's commands in b's entry or, if that is gone, the new ones in entries of its kind.
func (w *comparison) heirs(b *ci.Command) []*ci.Command {
	if w.head.Entries[b.Entry] {
		return w.inEntry[b.Entry]
	}
	return only(w.novel, func(h *ci.Command) bool { return h.Entry.Kind == b.Entry.Kind })
}

// successor returns the new or edited command that most resembles b, in its entry or its file, or nil.
func (w *comparison) successor(b *ci.Command) *ci.Command {
	isEdit := func(h *ci.Command) bool {
		// The same text runs differently when a matrix loses a value.
		return h.Tool == b.Tool && h.OS == b.OS && (w.fresh[h] || h.Line == b.Line && h.Path == b.Path && h.ID != b.ID)
	}
	candidates := only(w.overlapping(b), func(h *ci.Command) bool { return h.Entry == b.Entry && h.Flags.Idle == "" && isEdit(h) })
	if len(candidates) == 0 {
		candidates = only(w.heirs(b), isEdit)
	}
	// One that only lists or builds the tests is beside the run, if there is a run.
	if runs := only(candidates, func(h *ci.Command) bool { return h.Flags.Idle == "" }); len(runs) > 0 {
		candidates = runs
	}
	// Of a first try and a second, the one whose failure counts is the run.
	if last := only(candidates, func(h *ci.Command) bool { return h.Retries > b.Retries && h.Ignored == "" }); len(last) > 0 {
		candidates = last
	}
	var best *ci.Command
	least := math.MaxInt
	for _, h := range candidates {
		distance := 2 * (len(missing(b.Args, h.Args)) + len(missing(h.Args, b.Args)))
		if h.Ignored != "" { // a loop's earlier rounds, say
			distance++
		}
		if distance < least {
			best, least = h, distance
		}
	}
	return best
}

// standIns returns the head's commands that may do b's work. Only a job does a
// job's. A target or script that is still there must do its own, or hand it to something new.
func (w *comparison) standIns(b *ci.Command) []*ci.Command {
	stays := w.head.Entries[b.Entry]
	edited := stays && w.successor(b) != nil
	return only(w.overlapping(b), func(h *ci.Command) bool {
		switch {
		case h.Tool != b.Tool:
			return false
		case b.Entry.Kind != ci.Local && b.Tool == ci.Guard: // another file may serve another forge
			return h.Entry.Kind == b.Entry.Kind && (w.fresh[h] || h.Entry.Path == b.Entry.Path)
		case b.Entry.Kind != ci.Local:
			return h.Entry.Kind == b.Entry.Kind && (h.OS == b.OS || !edited)
		}
		return h.Entry == b.Entry || w.fresh[h] || !stays
	})
}

// ableStandIns returns those that check whatever they run as strictly as b.
func (w *comparison) ableStandIns(b *ci.Command) []*ci.Command {
	return only(w.standIns(b), func(h *ci.Command) bool { return weakness(b, h) == "" })
}

// lessBinding says how h, whatever it runs, is less able than b to fail a change, or returns "".
func lessBinding(b, h *ci.Command) string {
	switch {
	case h.Ignored != "":
		return "has its failure ignored (" + h.Ignored + ")"
	case h.When == ci.Never:
		return "is switched off (" + h.Condition + ")"
	case h.When < b.When:
		return fmt.Sprintf("now runs %s (%s)", h.When, h.Condition)
	case h.UpToDate > b.UpToDate && h.UpToDate == ci.Always:
		return "never starts (" + h.UpToDateBy + " exists and is not .PHONY, so make finds it up to date)"
	case h.UpToDate > b.UpToDate:
		return "may not start (" + h.UpToDateBy + " exists and is not .PHONY, so make may find it up to date)"
	case lostSummary(b, h) != "":
		return "no longer fails the summary job " + lostSummary(b, h)
	case h.Retries > b.Retries && b.Tool != ci.Guard: // guard's verdict is the same each time
		return "is run again when it fails (" + h.Retried + ")"
	}
	return ""
}

// lostSummary returns a job that failed with b, and does not with h, unless another took its place. Otherwise it returns "".
func lostSummary(b, h *ci.Command) string {
	if len(h.Summaries) >= len(b.Summaries) {
		return ""
	}
	return missing(slices.Sorted(maps.Keys(b.Summaries)), slices.Collect(maps.Keys(h.Summaries)))[0]
}

// handedOver returns a new command that cannot be read, and may be doing b's work, or nil.
func (w *comparison) handedOver(b *ci.Command) *ci.Command {
	unknown := only(w.heirs(b), func(h *ci.Command) bool { return w.fresh[h] && h.Tool == ci.Unknown && lessBinding(b, h) == "" })
	if len(unknown) == 0 {
		return nil
	}
	return unknown[0]
}

// chores are the words of commands that prepare for tests or clear up after them.
var chores = strings.Fields("build clean cleanup cp down install kill logs prune pull push report results rm rmi setup stop summary teardown upload")

// judgeUnknown notes a change to a command that may run tests but cannot be read. It stops if the command can no longer fail.
func (w *comparison) judgeUnknown(b *ci.Command) {
	if same := only(w.standIns(b), func(h *ci.Command) bool { return slices.Equal(h.Args, b.Args) && lessBinding(b, h) == "" }); len(same) > 0 {
		w.noteCircumstances(b, same)
		w.judgeWay(b, same)
		return
	}
	severity, what, h := finding.Note, "is gone", w.successor(b)
	if h != nil {
		what = cmp.Or(lessBinding(b, h), "changed")
		words := strings.FieldsFunc(strings.ToLower(strings.Join(h.Args, " ")), func(r rune) bool { return strings.ContainsRune(" /_.:", r) })
		isChore := slices.ContainsFunc(words, func(word string) bool {
			return word[0] != '-' && slices.ContainsFunc(strings.Split(word, "-"), func(part string) bool { return slices.Contains(chores, part) })
		})
		cannotFail := h.Ignored != "" || h.When == ci.Never || h.UpToDate > b.UpToDate || h.Retries > b.Retries || lostSummary(b, h) != ""
		if cannotFail && !isChore && (slices.Equal(h.Args, b.Args) || h.Line == b.Line && w.handedOver(b) == nil) {
			severity = finding.Stop
		}
	}
	w.report(finding.RunnerWeakened, severity, b, h, "a command that may run tests, but cannot be resolved, "+what)
}

// missing returns the items of want that are not in have.
func missing(want, have []string) []string {
	return slices.DeleteFunc(slices.Clone(want), func(s string) bool { return slices.Contains(have, s) })
}
