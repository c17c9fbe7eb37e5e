package ci

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/internal/gotool"
)

// Flags are the parts of a go test command that decide what it checks.
type Flags struct {
	Packages  []Packages
	Files     []string // globs from the repository's root, if it names files in place of a package
	Tags      []string // sorted
	Run, Skip string
	Short     bool
	// Checkers are the extra checks that are on: -race, -msan, -asan and -fuzz.
	Checkers []string
	// Idle is the flag, such as -c or -list, with which no test runs.
	Idle string
	// Own holds the flags that the tests define, as -update and -ginkgo.focus are.
	Own map[string]string
	// Rest holds go test's other flags that may bear on a result, as -count and -ldflags do.
	Rest map[string]string
	// Unresolved lists the words that may be any flag or package.
	Unresolved []string

	dir      string
	patterns []string
}

// Packages is one package pattern.
type Packages struct {
	// Path is a folder from the repository's root, or else an import path.
	Path     string
	IsImport bool
	Deep     bool     // it ends in /...
	Except   []string // regular expressions for import paths
}

// settledFlags have a field of their own, or change only what is reported and how long a test may take.
var settledFlags = strings.Fields(`C a args asan artifacts benchmem buildvcs c cover covermode coverpkg failfast fullpath fuzz json list
	modcacherw msan n outputdir race run short skip tags timeout trace v work x`)

// ParseFlags reads the arguments of go test, after those in GOFLAGS.
func ParseFlags(args []string, env map[string]string) Flags {
	f := Flags{Own: map[string]string{}}
	known := map[string]string{}
	for _, words := range [][]string{strings.Fields(env["GOFLAGS"]), args} {
		line := gotool.Parse(f.withoutUnresolved(words))
		f.patterns = strings.Fields(strings.Join(line.Packages, " "))
		for _, arg := range line.Args {
			switch {
			case arg.Effect != gotool.Unknown:
				known[arg.Name] = arg.Value
			case arg.Name != "":
				f.Own[arg.Name] = arg.Value
			default: // plain words, and all after them, go to the tests
				known["-"] = strings.Join(arg.Words, " ")
			}
		}
	}
	f.setKnown(known)
	maps.DeleteFunc(known, func(name, _ string) bool {
		return slices.Contains(settledFlags, name) || strings.Contains(name, "profile")
	})
	f.Rest = known
	return f
}

// withoutUnresolved sets aside the words that may be any flag or package. One that is a flag's value stays.
func (f *Flags) withoutUnresolved(words []string) (kept []string) {
	isValue := false
	for _, word := range words {
		name, _, joined := gotool.SplitFlag(word)
		if IsUnresolved(cmp.Or(name, word)) && !isValue {
			f.Unresolved = append(f.Unresolved, word)
		} else if word != "" || isValue {
			kept = append(kept, word)
		}
		spec := gotool.Lookup(name)
		mayTakeValue := spec.TakesValue || spec.Effect == gotool.Unknown && name != "args"
		isBareFlag := name != "" && !joined && !IsUnresolved(name)
		isValue = isBareFlag && mayTakeValue
	}
	return kept
}

func (f *Flags) setKnown(known map[string]string) {
	on := func(name string) bool {
		value, err := strconv.ParseBool(known[name])
		return value || err != nil && known[name] != ""
	}
	f.Run, f.Skip, f.Short, f.dir = known["run"], known["skip"], on("short"), known["C"]
	if isAny(f.Run, ".", ".*", "^.*$") {
		f.Run = ""
	}
	f.Tags = slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(known["tags"], ",", " "))))
	for _, name := range []string{"race", "msan", "asan", "fuzz"} {
		if on(name) {
			f.Checkers = append(f.Checkers, "-"+name)
		}
	}
	for _, name := range []string{"c", "n", "list"} {
		if on(name) {
			f.Idle = "-" + name
		}
	}
	if known["count"] == "0" {
		f.Idle = "-count=0"
	}
	if slices.Contains([]string{"true", "echo"}, path.Base(known["exec"])) {
		f.Idle = "-exec " + known["exec"]
	}
	if on("fuzz") && (f.Run == "^$" || f.Run == "") {
		f.Run = known["fuzz"]
	}
	for _, value := range append([]string{f.Run, f.Skip}, f.Tags...) {
		if IsUnresolved(value) {
			f.Unresolved = append(f.Unresolved, value)
		}
	}
}

func (f *Flags) resolvePackages(dir string) {
	if len(f.patterns) == 0 && len(f.Unresolved) == 0 {
		f.patterns = []string{"."}
	}
	for _, pattern := range f.patterns {
		parts := strings.Split(pattern, exceptMark)
		p := Packages{Except: parts[1:]}
		name := parts[0]
		if isAny(name, "all", "work", "...") {
			name = "./..."
		}
		name, _, p.Deep = strings.Cut(name, "...")
		if strings.HasSuffix(name, ".go") {
			f.Files, name = append(f.Files, resolve(dir, name)), path.Dir(name)
			name = unless(strings.HasPrefix(name, root), "./") + name
		}
		if p.IsImport = !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, root); p.IsImport {
			p.Path = path.Clean(name)
		} else {
			p.Path = resolve(dir, name)
		}
		if IsUnresolved(p.Path) || path.IsAbs(p.Path) { // the checkout may be anywhere
			f.Unresolved = append(f.Unresolved, p.Path)
		}
		f.Packages = append(f.Packages, p)
	}
}
