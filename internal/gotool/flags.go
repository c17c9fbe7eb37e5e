package gotool

import (
	"regexp"
	"slices"
	"strings"
)

// An Effect is what a flag can do to the verdict of a run.
type Effect int

// The effects.
const (
	Unknown  Effect = iota // only the tests know the flag
	Harmless               // it changes the output, the order, a limit or the speed, or adds work
	Selects                // it decides which files are compiled
	Filters                // it chooses among a package's tests
	Idles                  // no test runs
	Alters                 // something else is built, checked or run in place of the usual
)

// flagTable holds every flag of "go help build", "go help test" and "go help
// testflag". A name that ends in = takes a value. One that starts with a dot
// is passed on to the test binary, and may also be spelled -test.NAME.
var flagTable = map[Effect]string{
	Harmless: `a buildvcs cover covermode= coverpkg= debug-actiongraph= debug-runtime-trace= debug-trace= gcflags= installsuffix=
		json linkshared modcacherw o= p= pgo= pkgdir= trimpath work x
		.artifacts .bench= .benchmem .benchtime= .blockprofile= .blockprofilerate= .count= .coverprofile= .cpu= .cpuprofile=
		.failfast .fullpath .fuzz= .fuzzminimizetime= .fuzztime= .memprofile= .memprofilerate= .mutexprofile=
		.mutexprofilefraction= .outputdir= .parallel= .shuffle= .timeout= .trace= .v`,
	Selects: "asan mod= msan race tags=",
	Filters: ".run= .short .skip=",
	Idles:   "c n .list=",
	Alters:  "C= asmflags= buildmode= compiler= exec= gccgoflags= ldflags= modfile= overlay= toolexec= vet=",
}

// A Spec is what go test knows of one of its flags.
type Spec struct {
	Effect     Effect
	TakesValue bool
}

var specs = func() map[string]Spec {
	specs := map[string]Spec{}
	for effect, names := range flagTable {
		for name := range strings.FieldsSeq(names) {
			name, takesValue := strings.CutSuffix(name, "=")
			name, passedOn := strings.CutPrefix(name, ".")
			if specs[name] = (Spec{effect, takesValue}); passedOn {
				specs["test."+name] = specs[name]
			}
		}
	}
	return specs
}()

// Lookup returns the flag of go test with this name, which has no dashes. Its Effect is Unknown if there is none.
func Lookup(name string) Spec { return specs[name] }

// An Arg is one flag with its value, or a word that the test binary gets as it is.
type Arg struct {
	Name   string // without dashes, and for go test's own flags without "test."; "" for a plain word
	Value  string // "true" for a switch
	Effect Effect
	Words  []string // as it was written
}

// A Line is the arguments of one go test command.
type Line struct {
	Packages []string // patterns, as written
	Args     []Arg    // all the rest, in order, with -args as a Harmless one
}

// Parse reads the words after "go test" as the go tool does. The packages are
// the first run of plain words, unless a flag that it does not know comes
// first. Such a flag takes the plain word after it for its value.
func Parse(words []string) Line {
	var l Line
	packagesOver, forBinary := false, false
	for len(words) > 0 {
		name, value, joined := SplitFlag(words[0])
		if name == "" && words[0] != "--" && !packagesOver {
			l.Packages, words = append(l.Packages, words[0]), words[1:]
			continue
		}
		if name == "" { // Nothing after it is read as a flag.
			l.Args = append(l.Args, Arg{Value: words[0], Words: words})
			break
		}
		spec := Lookup(name)
		if forBinary && !strings.HasPrefix(name, "test.") {
			spec = Spec{}
		}
		isArgs := name == "args" && !forBinary
		if isArgs {
			spec, forBinary = Spec{Effect: Harmless}, true
		}
		packagesOver = packagesOver || isArgs || spec.Effect == Unknown || len(l.Packages) > 0
		n := 1
		switch {
		case joined:
		case len(words) > 1 && (spec.TakesValue || spec.Effect == Unknown && !strings.HasPrefix(words[1], "-")):
			value, n = words[1], 2
		case !spec.TakesValue:
			value = "true"
		}
		if spec.Effect != Unknown {
			name = strings.TrimPrefix(name, "test.")
		}
		l.Args, words = append(l.Args, Arg{name, value, spec.Effect, words[:n]}), words[n:]
	}
	return l
}

// SplitFlag takes apart -name, --name or -name=value. The name is "" for any other word.
func SplitFlag(word string) (name, value string, joined bool) {
	rest, isFlag := strings.CutPrefix(word, "-")
	if !isFlag {
		return "", "", false
	}
	return strings.Cut(strings.TrimPrefix(rest, "-"), "=")
}

// Value returns the last value that l gives to the flag of go test called name.
func (l Line) Value(name string) (value string, set bool) {
	for _, arg := range slices.Backward(l.Args) {
		if arg.Name == name && arg.Effect == Lookup(name).Effect {
			return arg.Value, true
		}
	}
	return "", false
}

// Reports reports whether l asks for benchmarks or a list, which are of use even if no test runs.
func (l Line) Reports() bool {
	bench, _ := l.Value("bench")
	list, _ := l.Value("list")
	return bench+list != ""
}

// Flags returns the words of all but the packages.
func (l Line) Flags() []string {
	var words []string
	for _, arg := range l.Args {
		words = append(words, arg.Words...)
	}
	return words
}

// Flag returns the last value that flags give to the flag called name.
// A switch such as -race has the value "true".
func Flag(flags []string, name string) (value string, set bool) { return Parse(flags).Value(name) }

// Tags returns the build tags that flags name.
func Tags(flags []string) []string {
	tags, _ := Flag(flags, "tags")
	return strings.Fields(strings.ReplaceAll(tags, ",", " "))
}

// cutArgs splits flags where go test stops reading them.
func cutArgs(flags []string) (own, rest []string) {
	i := slices.IndexFunc(flags, func(f string) bool { return f == "-args" || f == "--args" })
	if i < 0 {
		return flags, nil
	}
	return flags[:i], flags[i:]
}

// Line returns the flags that go test gets from r's command and from its Flags.
func (r Runner) Line() Line {
	// What comes before "test", or before "--" as with gotestsum, is for a wrapper.
	start := 0
	for i, word := range r.Command {
		if word == "test" || word == "--" {
			start = i + 1
		}
	}
	return Line{Args: slices.Concat(Parse(r.Command[start:]).Args, Parse(r.Flags).Args)}
}

// BuildFlags returns those of the Runner's flags that decide which files are
// compiled, for go list, go build and go vet.
func (r Runner) BuildFlags() []string {
	var flags []string
	line := r.Line()
	for _, name := range []string{"tags", "race", "msan", "asan", "mod", "modfile", "overlay"} {
		if value, set := line.Value(name); set {
			flags = append(flags, "-"+name+"="+value)
		}
	}
	return flags
}

// Pattern returns the -run or -skip value for exactly these tests and subtests.
func Pattern(names ...string) string {
	var choices []string
	for _, name := range names {
		choices = append(choices, "^"+strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^")+"$")
	}
	return strings.Join(choices, "|")
}
