package ci

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/testguard/testguard/internal/change"
)

// Limits, far above real use, that keep a file that calls or expands itself from costing much.
const (
	maxDepth        = 16      // calls, includes and nested variables
	maxSteps        = 500_000 // statements, YAML nodes and expansions, in all
	maxValue        = 1 << 16 // bytes in one variable
	maxScript       = 1 << 18 // bytes in one script, since the parser does not limit its own depth
	maxNesting      = 300     // two or three for each level of a script
	maxCombinations = 256     // of a matrix, as on GitHub
)

// ErrTooComplex says that the files expand past the reader's limits.
var ErrTooComplex = errors.New("the CI files and build scripts are past a limit: 500,000 steps, 256 KiB in a test script, or about 100 levels of nesting")

// A format is a kind of file in which running can start.
type format uint8

const (
	notRunner format = iota
	githubWorkflow
	gitlabPipeline
	otherPipeline
	hookList
	hookScript
	taskFile // from here on, people start them
	makeFile
	shellScript
	included // read only when another file refers to it
)

// entryFolders are searched for entries.
var entryFolders = []string{".", ".github/workflows", ".circleci", ".buildkite", ".githooks", ".husky", ".claude"}

// ScriptFolders are where projects usually keep the Makefiles and scripts that people run.
var ScriptFolders = []string{".", "scripts", "script", "hack", "ci", ".ci", "bin", "build", "tools", "test"}

func formatOf(name string) format {
	dir, base, ext := path.Dir(name), path.Base(name), path.Ext(name)
	stem, isYAML := strings.TrimSuffix(base, ext), ext == ".yml" || ext == ".yaml"
	switch {
	case slices.ContainsFunc(strings.Split(dir, "/"), func(s string) bool { return s == "vendor" || s == "testdata" || s == "node_modules" }):
		return notRunner
	case isYAML && dir == ".github/workflows":
		return githubWorkflow
	case name == ".gitlab-ci.yml":
		return gitlabPipeline
	case isYAML && (dir == ".circleci" || dir == ".buildkite" || slices.Contains([]string{".travis", ".drone", ".woodpecker", "azure-pipelines", "bitbucket-pipelines"}, stem)):
		return otherPipeline
	case isYAML && strings.EqualFold(stem, "Taskfile"):
		return taskFile
	case isYAML && slices.Contains([]string{".pre-commit-config", "lefthook", ".lefthook"}, stem), name == ".claude/settings.json":
		return hookList
	case base == "pre-commit" || base == "pre-push":
		return hookScript
	case slices.Contains(makefileNames, base):
		return makeFile
	case ext == ".sh" || ext == ".bash":
		return shellScript
	case ext == ".mk" || ext == ".make" || stem == "Makefile", isYAML && (stem == "action" || isCIPath(name)):
		return included
	case ext == "" && base == strings.ToLower(base) && (slices.Contains(ScriptFolders, path.Base(dir)) || isCIPath(name)):
		return shellScript
	}
	return notRunner
}

func isCIPath(name string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("/.-_", r) }), func(word string) bool {
		return slices.Contains([]string{"ci", "gitlab", "pipeline", "pipelines"}, word)
	})
}

// MayRun reports whether, going by its path, a file may have a part in running the tests or guard.
func MayRun(name string) bool { return formatOf(name) != notRunner }

// A reader holds the state of one call of Read. It keeps the first error, and reads nothing after it.
type reader struct {
	tree      change.Tree
	folders   map[string][]change.Entry
	texts     map[string]string
	programs  map[string]*syntax.File // by source; nil if it does not parse
	documents map[string]*node
	found     Runners
	seen      map[string]bool
	steps     int
	nesting   int
	err       error
}

// Read lists the commands of a tree's CI jobs and hooks, and of the Makefiles
// and scripts that are directly in the given folders ("." is the root).
func Read(tree change.Tree, folders ...string) (Runners, error) {
	r := &reader{
		tree: tree, folders: map[string][]change.Entry{}, texts: map[string]string{}, programs: map[string]*syntax.File{},
		documents: map[string]*node{}, seen: map[string]bool{}, found: Runners{Entries: map[Entry]bool{}, sought: map[string]bool{}},
	}
	var names []string
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(entryFolders, folders)))) {
		for _, e := range r.list(dir) {
			f := formatOf(e.Path)
			if e.Kind != change.Dir && f != notRunner && f != included && (f < taskFile || slices.Contains(folders, dir)) {
				names = append(names, e.Path)
			}
		}
	}
	r.load(names...)
	for _, name := range names {
		if _, ok := r.text(name); ok {
			r.readEntries(name)
		}
	}
	return r.found, r.err
}

func (r *reader) readEntries(name string) {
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
	case makeFile:
		r.makeTargets(name)
	case shellScript:
		// Most scripts have no word of tests, and are not worth parsing unless something calls them.
		if at := r.enter(Local, name, ""); mentionsTests(r.texts[name]) || strings.Contains(r.texts[name], "guard") {
			r.newShell(at).runFile(name, nil)
		}
	}
}

// enter returns what every command of an entry starts from.
func (r *reader) enter(kind EntryKind, file, name string) Command {
	entry := Entry{kind, file, name}
	r.found.Entries[entry] = true
	return Command{Entry: entry, Path: file, Line: 1, Dir: ".", OS: "linux", When: Always}
}

func (r *reader) record(c Command) {
	if key := fmt.Sprint(c); !r.seen[key] {
		r.seen[key] = true
		r.found.Commands = append(r.found.Commands, c)
	}
}

// spend counts one step, and reports whether reading may go on.
func (r *reader) spend() bool {
	if r.steps++; r.steps > maxSteps {
		r.err = cmp.Or(r.err, ErrTooComplex)
	}
	return r.err == nil
}

func (r *reader) list(dir string) []change.Entry {
	entries, ok := r.folders[dir]
	if !ok && r.err == nil && (dir == "." || r.find(dir).Kind == change.Dir) {
		entries, r.err = r.tree.List(dir)
		r.folders[dir] = entries
	}
	return entries
}

func (r *reader) find(name string) change.Entry {
	if path.IsAbs(name) || name == "." {
		return change.Entry{}
	}
	r.found.sought[name] = true
	entries := r.list(path.Dir(name))
	if i, ok := slices.BinarySearchFunc(entries, name, func(e change.Entry, name string) int { return strings.Compare(e.Path, name) }); ok {
		return entries[i]
	}
	return change.Entry{}
}

// glob returns the files that match a pattern whose wildcards are all in its last part.
func (r *reader) glob(pattern string) []string {
	r.found.sought[path.Dir(pattern)+"/"] = true
	var names []string
	for _, e := range r.list(path.Dir(pattern)) {
		if ok, _ := path.Match(pattern, e.Path); ok && e.Kind != change.Dir {
			names = append(names, e.Path)
		}
	}
	r.load(names...)
	return names
}

// load reads files in one round trip. One that is too large counts as empty, so its commands are missed, not trusted.
func (r *reader) load(names ...string) {
	var entries []change.Entry
	for _, name := range names {
		if _, loaded := r.texts[name]; !loaded {
			if e := r.find(name); e.Kind == change.Regular || e.Kind == change.Symlink {
				entries = append(entries, e)
			}
		}
	}
	if len(entries) == 0 || r.err != nil {
		return
	}
	var blobs []change.Blob
	blobs, r.err = r.tree.Read(entries...)
	for i, blob := range blobs {
		r.texts[entries[i].Path] = strings.ReplaceAll(strings.TrimPrefix(string(blob.Data), "\ufeff"), "\r\n", "\n")
	}
	for i, blob := range blobs {
		if name := entries[i].Path; entries[i].Kind == change.Symlink {
			r.texts[name], _ = r.text(path.Join(path.Dir(name), string(blob.Data)))
		}
	}
}

func (r *reader) text(name string) (string, bool) {
	r.load(name)
	text, ok := r.texts[name]
	return text, ok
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

// root stands for the checkout's absolute path.
const root = "/checkout"

// resolve returns name, as seen from dir, as a path from the repository's root.
func resolve(dir, name string) string {
	if rest, ok := strings.CutPrefix(name+"/", root+"/"); ok {
		return path.Clean("./" + rest)
	}
	if path.IsAbs(name) {
		return name
	}
	return path.Join(dir, name)
}
