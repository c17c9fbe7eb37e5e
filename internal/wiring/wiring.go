// Package wiring judges how a change alters the way that the tests and guard
// are run: the rules runner-weakened and guard-changed.
//
// It asks of each command of the base whether the head still does as much,
// wherever and however that is written. Most commands are settled by their
// flags; the rest are settled test by test, with the inventory.
package wiring

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/testguard/testguard/internal/change"
	"github.com/testguard/testguard/internal/ci"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/settings"
)

// A comparison holds the state of one call of Compare.
type comparison struct {
	base, head           ci.Runners
	fresh                []bool // for each command of the head: the base has none like it
	baseTests, headTests *inventory
	changed              []change.File // test files in which a test may have moved
	anyBefore, anyAfter  []*test       // a stand-in for the tests of each of them: see anyTestOf
	moves                map[testID]*test
	found                []finding.Finding
	places               map[string]int // index in found, by the base's command and the message
}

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
	w := &comparison{changed: changed, baseTests: newInventory(c.Base), headTests: newInventory(c.Head), places: map[string]int{}}
	switch err := w.readRunners(c, folders); {
	case errors.Is(err, ci.ErrTooComplex):
		w.found, w.head = tooComplex(c), ci.Runners{}
	case err != nil:
		return nil, err
	default:
		w.judge()
	}
	loosened, err := compareSettings(c, len(w.base.Of(ci.Guard)) == 0 && len(w.head.Of(ci.Guard)) > 0)
	return append(w.found, loosened...), cmp.Or(err, w.baseTests.err, w.headTests.err)
}

// readRunners reads both sides at once. If no changed file looks like wiring,
// it reads the base first, which then mostly stands for the head too.
func (w *comparison) readRunners(c change.Change, folders []string) error {
	var baseErr, headErr error
	var reading sync.WaitGroup
	reading.Go(func() { w.base, baseErr = ci.Read(c.Base, folders...) })
	if !slices.ContainsFunc(c.Files, func(f change.File) bool { return ci.MayRun(f.Path) }) {
		reading.Wait()
		if !slices.ContainsFunc(c.Files, func(f change.File) bool { return w.base.DependOn(f.Path) }) {
			w.head = w.base
			w.head.Commands = slices.Clone(w.base.Commands)
			return baseErr
		}
	}
	w.head, headErr = ci.Read(c.Head, folders...)
	reading.Wait()
	return cmp.Or(baseErr, headErr)
}

// editedFolders returns the folders whose Makefiles and scripts c may affect,
// or none if it leaves all wiring as it is.
func editedFolders(c change.Change) ([]string, error) {
	var folders []string
	var workflows []change.File
	for _, f := range c.Files {
		switch {
		case !ci.MayRun(f.Path) && f.Path != settings.File:
		case strings.HasPrefix(f.Path, ".github/workflows/") && f.Base.Kind == change.Regular && f.Head.Kind == change.Regular:
			workflows = append(workflows, f)
		default:
			folders = append(folders, ".", path.Dir(f.Path))
		}
	}
	if len(folders) > 0 || len(workflows) == 0 {
		return folders, nil
	}
	// The commonest edit by far bumps the versions of actions, and needs no parsing.
	version := regexp.MustCompile(`(?m)^([ -]*uses: [\w./-]+)@[\w.-]+( +#.*)?`)
	unversioned := func(b change.Blob) string { return string(version.ReplaceAll(b.Data, []byte("$1"))) }
	bases, heads := change.Sides(workflows)
	before, baseErr := c.Base.Read(bases...)
	after, headErr := c.Head.Read(heads...)
	if !slices.EqualFunc(before, after, func(a, b change.Blob) bool { return !a.TooLarge && unversioned(a) == unversioned(b) }) {
		folders = []string{".github/workflows"}
	}
	return folders, cmp.Or(baseErr, headErr)
}

func (w *comparison) judge() {
	old := map[string]bool{}
	for _, b := range w.base.Commands {
		old[identity(b)] = true
	}
	for _, h := range w.head.Commands {
		w.fresh = append(w.fresh, !old[identity(h)])
	}
	// Jobs come first, so that a command that a job reaches is reported with that job.
	slices.SortStableFunc(w.base.Commands, func(a, b ci.Command) int { return cmp.Compare(a.Entry.Kind, b.Entry.Kind) })
	for _, b := range w.base.Commands {
		if b.Ignored != "" || b.When == ci.Never {
			continue // it could not fail anything
		}
		switch b.Tool {
		case ci.GoTest:
			w.judgeTests(b)
		case ci.Guard:
			w.judgeGuard(b)
		case ci.Unknown:
			w.judgeUnknown(b)
		}
	}
}

// identity is all that is known of a command, but for where and how it is written.
func identity(c ci.Command) string {
	return fmt.Sprintf("%q", []any{c.Tool, action(c), c.Entry, c.Args, c.Env, c.Dir, c.OS, c.When, c.Condition, c.Exceptions, c.Ignored, c.Changes})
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

// judgeUnknown notes a change to a command that may run tests but cannot be read.
func (w *comparison) judgeUnknown(b ci.Command) {
	if slices.ContainsFunc(w.standIns(b), func(h ci.Command) bool { return slices.Equal(h.Args, b.Args) && lessBinding(b, h) == "" }) {
		return
	}
	what, h := "is gone", w.successor(b)
	if h != nil {
		what = cmp.Or(lessBinding(b, *h), "changed")
	}
	w.report(finding.RunnerWeakened, finding.Note, b, h, "a command that may run tests, but cannot be resolved, "+what)
}

// report adds a finding about b, at its successor h if it has one. The ways in
// which one written command is reached, by a matrix or from several entries, share a finding.
func (w *comparison) report(rule finding.Rule, severity finding.Severity, b ci.Command, h *ci.Command, message string) {
	f := finding.Finding{Rule: rule, Severity: severity, Path: b.Path, Line: b.Line, Message: message + within(b.Entry), Before: display(b)}
	parts := []string{b.Path, identity(b), message}
	if h != nil {
		f.Path, f.Line, f.After = h.Path, h.Line, display(*h)
		parts = append(parts, identity(*h))
	}
	w.add(fmt.Sprint(b.Path, b.Line, severity), f, parts...)
}

func (w *comparison) add(place string, f finding.Finding, parts ...string) {
	i, ok := w.places[place]
	if !ok {
		f.Message, f.Before, f.After = ci.Readable(f.Message), ci.Readable(f.Before), ci.Readable(f.After)
		i, w.found = len(w.found), append(w.found, f)
		w.places[place] = i
	}
	w.found[i].Fingerprint = finding.Fingerprint(f.Rule, append(parts, w.found[i].Fingerprint)...)
}

func within(e ci.Entry) string {
	switch {
	case e.Name == "":
		return ", in " + e.Path
	case e.Kind == ci.Job:
		return ", in job " + e.Name + " of " + e.Path
	}
	return ", in target " + e.Name + " of " + e.Path
}

// display shows a command as written and, if variables hide its arguments, as expanded.
func display(c ci.Command) string {
	text := strings.Join(strings.Fields(strings.ReplaceAll(c.Text, "\\\n", " ")), " ")
	if c.Tool == ci.GoTest && strings.Contains(text, "$") {
		text += "\n= go test " + strings.Join(c.Args, " ")
	}
	return text
}

// missing returns the items of want that are not in have.
func missing(want, have []string) []string {
	return slices.DeleteFunc(slices.Clone(want), func(s string) bool { return slices.Contains(have, s) })
}

// tooComplex stops on each changed file that may be one that the reader gave up on.
func tooComplex(c change.Change) []finding.Finding {
	var found []finding.Finding
	for _, f := range c.Files {
		if ci.MayRun(f.Path) {
			found = append(found, finding.Finding{
				Rule: finding.RunnerWeakened, Severity: finding.Stop, Path: f.Path, Line: 1,
				Message:     "the change cannot be judged: " + ci.ErrTooComplex.Error(),
				Fingerprint: finding.Fingerprint(finding.RunnerWeakened, f.Path, f.Base.ID, f.Head.ID),
			})
		}
	}
	return found
}
