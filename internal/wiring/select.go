package wiring

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/ci"
)

// A share is the part of a test that a command runs, as patterns for its subtests. The zero share is all of it.
type share struct{ only, except []string }

func (s share) covers(other share) bool {
	return len(missing(s.except, other.except)) == 0 && (len(s.only) == 0 || len(other.only) > 0 && len(missing(other.only, s.only)) == 0)
}

// buildOf returns the build that c makes on the given system.
func buildOf(c ci.Command, system string) analyzer.Build {
	build := analyzer.Build{OS: cmp.Or(c.Env["GOOS"], system), Arch: cmp.Or(c.Env["GOARCH"], "amd64"), Tags: slices.Clone(c.Flags.Tags)}
	if c.Env["CGO_ENABLED"] != "0" {
		build.Tags = append(build.Tags, "cgo")
	}
	if slices.Contains(c.Flags.Checkers, "-race") {
		build.Tags = append(build.Tags, "race")
	}
	return build
}

// builds reports whether c, on the given system, takes in the file of t.
func builds(c ci.Command, system string, t *test) bool {
	return t.folder.isIn(c) && t.constraint.Allows(buildOf(c, system)) && c.Changes.Allows(t.path)
}

// selects reports whether c, on the given system, runs t, and how much of it.
func selects(c ci.Command, system string, t *test) (share, bool) {
	if !builds(c, system, t) {
		return share{}, false
	}
	if t.inSuite { // the patterns apply to the function that runs the suite
		return share{}, c.Flags.Run == ""
	}
	all, only := matchPattern(c.Flags.Run, t.name)
	none, except := matchPattern(c.Flags.Skip, t.name)
	if all || c.Flags.Run == "" {
		all, only = true, nil
	}
	return share{only, except}, (all || len(only) > 0) && !none
}

// stillRuns reports whether one of able runs now, which was t, as b ran t.
func stillRuns(b ci.Command, t *test, able []ci.Command, now *test) bool {
	was, _ := selects(b, b.OS, t)
	if slices.Equal(t.constraint.Tags(), now.constraint.Tags()) {
		// Which platforms and Go versions a test runs on is for the rule test-disabled.
		same := *now
		same.constraint, now = t.constraint, &same
	}
	return slices.ContainsFunc(able, func(h ci.Command) bool {
		is, ok := selects(h, b.OS, now)
		return ok && is.covers(was) && lostSwitch(b, h, now) == ""
	})
}

// matchPattern reads a -run or -skip pattern as package testing does: "|" and
// "/" split it outside brackets. It reports whether the pattern takes a whole
// test, and otherwise which of its subtests.
func matchPattern(pattern, name string) (whole bool, subtests []string) {
	for _, alternative := range splitPattern(pattern, '|') {
		levels := splitPattern(alternative, '/')
		if pattern == "" || !matches(levels[0], name) {
			continue
		}
		if rest := strings.Join(levels[1:], "/"); rest != "" {
			subtests = append(subtests, rest)
		} else {
			whole = true
		}
	}
	return whole, subtests
}

func splitPattern(pattern string, separator byte) []string {
	var parts []string
	depth, start := 0, 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == separator && depth == 0:
			parts, start = append(parts, pattern[start:i]), i+1
		}
	}
	return append(parts, pattern[start:])
}

var compiled sync.Map // *regexp.Regexp by source, as each is tried on every test; nil if invalid

func matches(expr, text string) bool {
	re, ok := compiled.Load(expr)
	if !ok {
		re, _ = regexp.Compile(expr)
		compiled.Store(expr, re)
	}
	return re != (*regexp.Regexp)(nil) && re.(*regexp.Regexp).MatchString(text)
}

func (f *folder) isIn(c ci.Command) bool { return slices.ContainsFunc(c.Flags.Packages, f.matches) }

// matches reports whether a package pattern takes in the folder.
func (f *folder) matches(p ci.Packages) bool {
	name, inModule := f.path, !reaches(p.Path, f.module) || p.Path == f.module || f.inWorkspace
	if p.IsImport {
		name, inModule = f.importPath, true
	}
	return (name == p.Path || p.Deep && inModule && reaches(p.Path, name)) &&
		!slices.ContainsFunc(p.Except, func(expr string) bool { return matches(expr, f.importPath) })
}

// reaches reports whether the pattern dir/... takes in the folder sub, modules apart.
func reaches(dir, sub string) bool {
	rest, ok := strings.CutPrefix(sub+"/", dir+"/")
	return (ok || dir == ".") && analyzer.IsVisible(path.Join(rest, "x.go"))
}
