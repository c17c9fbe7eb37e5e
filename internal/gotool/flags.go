package gotool

import (
	"regexp"
	"slices"
	"strings"
)

// cutArgs splits flags where go test stops reading them.
func cutArgs(flags []string) (own, rest []string) {
	i := slices.IndexFunc(flags, func(f string) bool { return f == "-args" || f == "--args" })
	if i < 0 {
		return flags, nil
	}
	return flags[:i], flags[i:]
}

// Flag returns the last value that flags give to the flag called name.
// A switch such as -race has the value "true".
func Flag(flags []string, name string) (value string, set bool) {
	isSwitch := slices.Contains([]string{"race", "msan", "asan", "short", "v"}, name)
	for i, flag := range flags {
		key, given, joined := strings.Cut(flag, "=")
		if !strings.HasPrefix(key, "-") || strings.TrimPrefix(strings.TrimLeft(key, "-"), "test.") != name {
			continue
		}
		switch {
		case joined:
			value, set = given, true
		case isSwitch:
			value, set = "true", true
		case i+1 < len(flags):
			value, set = flags[i+1], true
		}
	}
	return value, set
}

// Tags returns the build tags that flags name.
func Tags(flags []string) []string {
	tags, _ := Flag(flags, "tags")
	return strings.Fields(strings.ReplaceAll(tags, ",", " "))
}

// BuildFlags returns those of the Runner's flags that decide which files are
// compiled, for go list, go build and go vet.
func (r Runner) BuildFlags() []string {
	own, _ := cutArgs(slices.Concat(r.Command, r.Flags))
	var flags []string
	for _, name := range []string{"tags", "race", "msan", "asan", "mod", "modfile", "overlay"} {
		if value, set := Flag(own, name); set {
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
