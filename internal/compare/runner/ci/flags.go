package ci

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// Flags are the parts of a go test command that decide what it checks.
type Flags struct {
	Packages  []Packages
	Tags      []string // sorted
	Run, Skip string
	Short     bool
	// Checkers are the extra checks that are on: -race, -msan, -asan and -fuzz.
	Checkers []string
	// Idle is the flag, such as -c or -list, with which no test runs.
	Idle string
	// Own holds the flags that the tests define, as -update and -ginkgo.focus are.
	Own map[string]string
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

var (
	valueFlags = strings.Fields(`C asmflags bench benchtime blockprofile blockprofilerate buildmode compiler count covermode coverpkg
		coverprofile cpu cpuprofile exec fuzz fuzzminimizetime fuzztime gccgoflags gcflags installsuffix ldflags list memprofile
		memprofilerate mod modfile mutexprofile mutexprofilefraction o outputdir overlay p parallel pgo pkgdir run shuffle skip tags
		timeout toolexec trace vet`)
	switchFlags = strings.Fields("a args artifacts asan benchmem buildvcs c cover failfast fullpath json linkshared modcacherw msan n race short trimpath v work x")
)

// ParseFlags reads the arguments of go test, after those in GOFLAGS.
func ParseFlags(args []string, env map[string]string) Flags {
	f := Flags{Own: map[string]string{}}
	known := map[string]string{}
	args = append(strings.Fields(env["GOFLAGS"]), args...)
	packagesOver := false // go test takes none after a flag that it does not know
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, joined := strings.Cut(strings.TrimPrefix(strings.TrimLeft(arg, "-"), "test."), "=")
		switch isKnown := slices.Contains(valueFlags, name) || slices.Contains(switchFlags, name); {
		case arg == "" || arg == "--":
		case IsUnresolved(arg) && (arg[0] != '-' || IsUnresolved(name)):
			f.Unresolved = append(f.Unresolved, arg)
		case arg[0] != '-':
			if !packagesOver || len(f.patterns) == 0 && strings.HasPrefix(arg, ".") {
				f.patterns = append(f.patterns, strings.Fields(arg)...)
			}
		default:
			takesValue := slices.Contains(valueFlags, name) || !isKnown && i+1 < len(args) && strings.IndexAny(args[i+1], "-.") != 0
			if !joined && takesValue && i+1 < len(args) {
				i++
				value = args[i]
			} else if !joined {
				value = "true"
			}
			if packagesOver = packagesOver || !isKnown || name == "args"; isKnown {
				known[name] = value
			} else {
				f.Own[name] = value
			}
		}
	}
	f.setKnown(known)
	return f
}

func (f *Flags) setKnown(known map[string]string) {
	on := func(name string) bool {
		value, err := strconv.ParseBool(known[name])
		return value || err != nil && known[name] != ""
	}
	f.Run, f.Skip, f.Short, f.dir = known["run"], known["skip"], on("short"), known["C"]
	if slices.Contains([]string{".", ".*", "^.*$"}, f.Run) {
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
		if name == "all" || name == "work" || name == "..." {
			name = "./..."
		}
		name, _, p.Deep = strings.Cut(name, "...")
		if strings.HasSuffix(name, ".go") {
			name = "./" + path.Dir(name)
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
