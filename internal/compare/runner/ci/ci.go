// Package ci lists the commands by which a repository runs its tests and guard.
//
// It starts at each CI job, hook, Makefile target and script, and follows the
// calls between them as a shell and make would, but runs nothing. A value that
// only a real run could tell stays in the result as an unresolved word.
package ci

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Tool says what a command runs.
type Tool uint8

// The tools.
const (
	GoTest  Tool = iota + 1 // go test, gotestsum or ginkgo
	Guard                   // guard, its action or its hook
	Unknown                 // something that may run tests, but cannot be read
	Floor                   // a check that coverage is at least so much
)

// When says on which occasions a command runs. A greater value runs more often.
type When uint8

// The occasions.
const (
	Never      When = iota
	ByHand          // when someone asks
	AfterMerge      // on the default branch, on a tag or on a schedule
	Sometimes       // on the changes that meet a condition
	Always          // on every change
)

func (w When) String() string {
	return [...]string{"never", "only by hand", "only after the merge or on a schedule", "only on a condition", "on every change"}[w]
}

// EntryKind says who starts an Entry.
type EntryKind uint8

// The kinds of entry.
const (
	Job   EntryKind = iota + 1 // CI
	Hook                       // git, or a coding agent
	Local                      // a person: a Makefile target, a task or a script
)

// An Entry is a place where running starts. Within a hook or a local entry,
// Always means whenever the entry is started.
type Entry struct {
	Kind EntryKind
	Path string
	Name string // of the job or target; "" for a whole file
}

// A Command is one way in which an entry comes to run a tool.
type Command struct {
	Tool  Tool
	Entry Entry
	// Path, Line and Text give the command as it is written, perhaps in a file that the entry calls.
	Path string
	Line int
	Text string
	// Start is the line of the entry's own file that leads to it.
	Start int

	Args []string // what follows "go test" or "guard", expanded
	Env  map[string]string
	Dir  string // from the repository's root
	OS   string // of the machine, as GOOS

	When      When
	Condition string // what keeps When below Always
	// Exceptions are the conditions that an ordinary change meets, such as not being a draft.
	Exceptions []string
	Ignored    string // why a failure does not fail the entry, or ""
	Changes    Changes
	// UpToDate is how often make skips it because of the file UpToDateBy. That is kept
	// apart from When, so that a command which was skipped before is still compared.
	UpToDate   When
	UpToDateBy string
	// Retries is how often a failure is tried again before it counts, and Retried says how.
	Retries int
	Retried string
	// Summaries are the jobs that fail when it does, so that one of them can be
	// the required check. Each is there with Always, or Sometimes if only a run could tell.
	Summaries map[string]When

	// Steps are all else that the entry does, and Position is how many of them come first.
	Steps    []*Step
	Position int
	trail    *trail

	Flags   Flags   // of a GoTest
	Percent float64 // of a Floor, whose Args are what it covers and how it is written

	// ID is all that is known of it, but for its steps, and where and how it is written.
	ID string
}

// String shows all of a command.
func (c *Command) String() string { return fmt.Sprint(*c) }

// finish fills in what is known only once the whole entry is read.
func (c *Command) finish() {
	if c.trail != nil {
		c.Steps, c.trail = c.trail.steps, nil
	}
	c.ID = c.idIn(c.Entry)
}

func (c *Command) idIn(e Entry) string {
	id := fmt.Sprintf("%q", []any{c.Tool, c.Action(), e, c.Args, c.Env, c.Dir, c.OS, c.When, c.Condition, c.Exceptions, c.Ignored, c.Changes.patterns()})
	// An ID is part of a fingerprint, so what few commands have is left out for the rest.
	isUsual := c.Retries == 0 && c.UpToDate == Never && len(c.Summaries) == 0
	if !isUsual || c.Tool == Floor {
		id += fmt.Sprint(c.Retries, c.UpToDate, c.Summaries, c.Percent)
	}
	return id
}

// Class is equal for the commands of one file's entries that can stand in for each other.
func (c *Command) Class() string {
	class := c.idIn(Entry{Kind: c.Entry.Kind, Path: c.Entry.Path})
	if c.Entry.Kind == Job { // what it installs counts too
		class += fmt.Sprint(sumOf(c.Before()))
	}
	return class
}

// Before returns the steps on the way to c.
func (c *Command) Before() []*Step { return c.Steps[:c.Position:c.Position] }

// Action returns the GitHub action that c is, without its version, or "".
func (c *Command) Action() string {
	name, ok := strings.CutPrefix(c.Text, "uses: ")
	return unless(!ok, name)
}

// limit lowers how often c runs, for the given reason.
func (c *Command) limit(when When, condition string) {
	if when < Always && condition != "" && !strings.Contains(c.Condition, condition) {
		c.Condition = strings.TrimPrefix(c.Condition+"; "+condition, "; ")
	}
	c.When = min(c.When, when)
}

func (c *Command) except(condition string) {
	c.Exceptions = append(slices.Clip(c.Exceptions), strings.Join(strings.Fields(condition), " "))
}

func (c *Command) ignore(reason string) { c.Ignored = cmp.Or(c.Ignored, reason) }

// Runners is what Read found.
type Runners struct {
	Commands []*Command     // shared, so never modified
	Entries  map[Entry]bool // with or without commands
}

// Of returns the commands that run tool.
func (r Runners) Of(tool Tool) []*Command {
	return slices.DeleteFunc(slices.Clone(r.Commands), func(c *Command) bool { return c.Tool != tool })
}
