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
	"slices"
	"sync"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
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
	texts                map[string]texts  // see textsOf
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
	base, head := load.Sides(c)
	w := &comparison{
		files: c.Files, baseTests: newInventory(base), headTests: newInventory(head),
		noted: map[ci.Entry]bool{}, reported: map[ci.Entry]bool{}, stepKeys: map[string]string{}, places: map[string]int{},
	}
	w.changed, w.embeddings = w.filesWithMoves(), w.newEmbeddings()
	folders, err := w.editedFolders(c)
	if len(w.embeddings) > 0 {
		folders = append(folders, workflowFolder)
	}
	// Reading the CI files costs more than all the rest, and most changes give no cause for it.
	if err != nil || len(folders) == 0 && !w.movesAnyTest() {
		return nil, cmp.Or(err, base.Err(), head.Err())
	}
	if len(w.changed) > 0 {
		folders = append(folders, ci.ScriptFolders...)
	}
	switch err := w.readRunners(c, folders); {
	case errors.Is(err, ci.ErrTooComplex):
		w.found, w.head = tooComplex(c), ci.Runners{}
	case err != nil:
		return nil, err
	default:
		w.judge()
	}
	loosened, err := compareSettings(c, w.base, w.head)
	return append(w.found, loosened...), cmp.Or(err, base.Err(), head.Err())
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
	checksNothing := c.Flags.Idle != "" || c.Flags.Run == "^$" || c.Rewrites() != ""
	isWatcher := c.Entry.Kind == ci.Local && ci.HasWord(c.Entry.Name, "watch")
	if c.Tool == ci.GoTest && (checksNothing || isWatcher) {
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
