package ci

import (
	"cmp"
	"hash/maphash"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
)

// A Step is something else that an entry does: a command that is not followed
// any further, a redirection, another repository's action, or a job's machine.
// It may prepare what the tests after it find, so no edit to it may go unseen.
type Step struct {
	Path string
	Line int
	// Words are a command's, expanded. A redirection is ">" and its file. An
	// action, image or service is "uses:", "image:" or "service:", its name and its inputs.
	Words []string
	Env   map[string]string // of go test
	Dir   string
	When  When
	// Ignored says that its failure does not count.
	Ignored bool
	// Key is equal for two steps that do the same, wherever they are written.
	Key string

	sum uint64 // of its key and all before it
}

var seed = maphash.MakeSeed()

func sumOf(steps []*Step) uint64 {
	if len(steps) == 0 {
		return 0
	}
	return steps[len(steps)-1].sum
}

// SameWay reports whether two commands come after the same steps.
func SameWay(a, b *Command) bool { return sumOf(a.Before()) == sumOf(b.Before()) }

// SameSteps reports whether they are also followed by the same.
func SameSteps(a, b *Command) bool { return SameWay(a, b) && sumOf(a.Steps) == sumOf(b.Steps) }

func (s *Step) String() string { return s.Key }

// AsTest returns the step as a test command, or nil if it is none.
func (s *Step) AsTest() *Command {
	if len(s.Words) < 2 || s.Words[0] != "go" || s.Words[1] != "test" {
		return nil
	}
	c := &Command{Tool: GoTest, Args: s.Words[2:], Env: s.Env, Dir: s.Dir, Flags: ParseFlags(s.Words[2:], s.Env)}
	c.Flags.resolvePackages(s.Dir)
	return c
}

// Locate returns a path that the step names as a glob from the repository's root, with * for what is not known.
func (s *Step) Locate(name string) string {
	return resolve(likely(s.Dir), innermost().ReplaceAllString(name, "*"))
}

// A trail is the steps of one run of an entry, in order.
type trail struct {
	steps []*Step
	made  []string // the files and folders that they are seen to create
}

// harmless are the starts of commands that change nothing which a test can see.
var harmless = []string{
	":", "true", "date", "pwd", "sleep", "whoami", "uname", "nproc", "df", "free", "printenv",
	"go version", "go list", "go vet", "go mod download", "go mod verify", "go clean -testcache",
	"uses: actions/upload-artifact", "uses: actions/cache",
}

// addStep puts a step on the trail, at the place and under the conditions of at.
func (r *reader) addStep(at Command, words []string, env map[string]string) {
	neverRuns := at.When == Never || at.UpToDate == Always
	if neverRuns || len(words) == 0 || !r.spend() {
		return
	}
	line := strings.Join(words, " ") + " "
	if slices.ContainsFunc(harmless, func(start string) bool { return strings.HasPrefix(line, start) && line[len(start)] == ' ' }) {
		return
	}
	key := line + "in " + at.Dir + " " + unless(at.Ignored == "", "ignored ") + at.Condition + strings.Join(at.Exceptions, " ")
	for _, name := range append(slices.Clip(words), recipeFiles[path.Base(words[0])]...) {
		// A program or a setting that is not read here is known by its content.
		name = valueOf(name)
		if mayBeFile := strings.Contains(name, ".") || strings.EqualFold(name, "justfile"); !mayBeFile || IsUnresolved(name) {
			continue
		}
		if name = resolve(at.Dir, name); formatOf(name) == opaque && r.find(name).Kind == change.Regular {
			key += " with_" + r.find(name).ID
		}
	}
	r.trail.add(Step{Path: at.Path, Line: at.Line, Words: words, Env: env, Dir: at.Dir, When: at.When, Ignored: at.Ignored != "", Key: key})
}

func (t *trail) add(s Step) {
	if s.Words[0] == "mkdir" || s.Words[0] == "touch" {
		for _, name := range s.Words[1:] {
			t.made = append(t.made, resolve(s.Dir, name))
		}
	}
	s.sum = maphash.String(seed, s.Key) ^ maphash.Comparable(seed, sumOf(t.steps))
	t.steps = append(t.steps, &s)
}

// recipeFiles are what task runners read without being told to.
var recipeFiles = map[string][]string{"just": {"justfile", "Justfile"}, "mage": {"magefile.go"}}

// addSettings puts a part of a YAML file on the trail, if it is there.
func (r *reader) addSettings(at Command, kind string, n *node, expand func(string) string) {
	if n != nil {
		name := cmp.Or(n.get("image"), n.get("name"), n)
		at.Path, at.Line = n.path, n.line
		r.addStep(at, slices.Compact([]string{kind, expand(name.text()), expand(n.String())}), nil)
	}
}
