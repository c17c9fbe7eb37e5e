package ci

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/testguard/testguard/internal/git/change"
)

// Limits, far above real use, that keep a file that calls or expands itself from costing much.
const (
	maxDepth        = 16        // calls, includes and nested variables
	maxSteps        = 2_000_000 // statements, YAML nodes and expansions, from one file's entries; dapr's largest workflow takes 520,000
	maxTotalSteps   = 5 * maxSteps
	maxValue        = 1 << 16 // bytes in one variable
	maxScript       = 1 << 18 // bytes in one script, since the parser does not limit its own depth
	maxNesting      = 300     // two or three for each level of a script
	maxLevels       = 8       // of prerequisites below a target that a person starts; each is an entry too
	commandSteps    = 10      // what a command that is recorded counts for, since it is kept
	maxCombinations = 256     // of a matrix, as on GitHub
)

// ErrTooComplex says that the files expand past the reader's limits.
var ErrTooComplex = errors.New("the CI files and build scripts are past a limit: two million steps, 256 KiB in a test script, or about 100 levels of nesting")

// Read lists the commands of a tree's CI jobs and hooks, and of the Makefiles
// and scripts that are directly in the given folders ("." is the root).
func Read(tree change.Tree, folders ...string) (Runners, error) {
	return new(Cache).Read(tree, folders...)
}

// A reading is what one file's entries run, with all that this rests on.
type reading struct {
	found    []*Command
	entries  map[Entry]bool
	steps    int
	isCalled bool                    // it is a workflow for others to call, and was left unread
	sought   map[string]change.Entry // the files that were looked for; the zero Entry if absent
	globbed  map[string][]string     // the files that each pattern matched
}

// A reader makes one reading. It reads nothing after the first error.
type reader struct {
	*files
	reading
	commands  []Command // as recorded
	documents map[string]*node
	makefiles map[string][]*makefile // as read, by folder and name
	trail     *trail
	chores    map[choreKey][]chore
	lastRead  map[string]int // the step at which each variable was last asked for
	effects   int            // counts what a call does besides its steps and commands
	trial     *trial         // set while asking whether a job fails
	nesting   int
	checkout  string // the folder in which the job being read has the repository, if not its workspace
}

// readFile leaves a workflow that is there to be called unread, unless alone is set.
func readFile(f *files, name string, alone bool) *reading {
	r := &reader{
		files: f, documents: map[string]*node{}, makefiles: map[string][]*makefile{}, trail: new(trail),
		chores: map[choreKey][]chore{}, lastRead: map[string]int{},
		reading: reading{entries: map[Entry]bool{}, sought: map[string]change.Entry{}, globbed: map[string][]string{}},
	}
	r.isCalled = !alone && IsWorkflow(name) && onlyCalled(r.document(name).get("on"))
	if text, ok := r.text(name); ok && !r.isCalled {
		r.readEntries(name, text)
	}
	done := r.reading // a copy, which keeps no file in memory
	done.found = distinct(r.commands)
	return &done
}

// distinct finishes the commands, and drops those that a matrix or a loop only repeats.
func distinct(commands []Command) (kept []*Command) {
	alike := map[string][]int{}
	for _, c := range commands {
		c.finish()
		key := fmt.Sprint(c.ID, c.Path, c.Line)
		if !slices.ContainsFunc(alike[key], func(i int) bool { return SameSteps(kept[i], &c) }) {
			alike[key], kept = append(alike[key], len(kept)), append(kept, &c)
		}
	}
	return kept
}

func (r *reader) readEntries(name, text string) {
	switch formatOf(name) {
	case githubWorkflow:
		r.githubWorkflow(name)
	case gitlabPipeline:
		r.gitlabPipeline(name)
	case otherPipeline:
		r.commandList(Job, name)
	case taskFile:
		r.commandList(Local, name)
	case hookList:
		r.commandList(Hook, name)
	case hookScript:
		r.newShell(r.enter(Hook, name, "")).runFile(name, nil)
	case coverageSettings:
		r.coverageSettings(r.enter(Job, name, ""), name)
	case makeFile:
		r.makeTargets(name)
	case shellScript:
		// Most scripts have no word of tests, and are not worth parsing unless something calls them.
		if at := r.enter(Local, name, ""); mentionsTests(text) || containsAny(text, "guard", "tool cover") {
			r.newShell(at).runFile(name, nil)
		}
	}
}

// enter returns what every command of an entry starts from.
func (r *reader) enter(kind EntryKind, file, name string) Command {
	entry := Entry{kind, file, name}
	r.entries[entry], r.trail = true, new(trail)
	return Command{Entry: entry, Path: file, Line: 1, Dir: ".", OS: "linux", When: Always}
}

func (r *reader) record(c Command) {
	c.trail, c.Position = r.trail, len(r.trail.steps)
	r.commands, r.steps = append(r.commands, c), r.steps+commandSteps
}

// spend counts one step, and reports whether reading may go on.
func (r *reader) spend() bool {
	if r.steps++; r.steps > maxSteps {
		r.err = cmp.Or(r.err, ErrTooComplex)
	}
	return r.err == nil
}

// find returns the entry at name, and notes that the reading rests on it.
func (r *reader) find(name string) change.Entry {
	e := r.lookUp(name)
	r.sought[name] = e
	return e
}

// glob returns the files that match a pattern whose wildcards are all in its last part.
func (r *reader) glob(pattern string) []string {
	names := r.matching(pattern)
	r.globbed[pattern] = names
	r.load(names...)
	return names
}

// text returns a file's content, or that of the file that it links to.
func (r *reader) text(name string) (string, bool) {
	e := r.find(name)
	r.load(name)
	text, ok := r.texts[name]
	for hops := 0; e.Kind == change.Symlink && hops < maxDepth; hops++ {
		e = r.find(path.Join(path.Dir(e.Path), text))
		r.load(e.Path)
		text = r.texts[e.Path]
	}
	return text, ok
}
