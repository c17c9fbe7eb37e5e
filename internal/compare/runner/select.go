package runner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/runner/ci"
)

// A share is the part of a test that a command runs, as patterns for its subtests. The zero share is all of it.
type share struct{ only, except []string }

func (s share) covers(other share) bool {
	takesAsMuch := len(s.only) == 0 || len(other.only) > 0 && isSubset(other.only, s.only)
	return takesAsMuch && isSubset(s.except, other.except)
}

// choice matches a pattern that is plain text but for its anchors and one group of words.
var choice = ci.LazyRegexp(`^([\w/^$-]*)\((?:\?:)?([\w|-]+)\)([\w/^$-]*)$`)

// spelledOut writes a(b|c) as ab and ac, so that a longer choice is seen to hold a shorter.
func spelledOut(patterns []string) (all []string) {
	for _, pattern := range patterns {
		parts := choice().FindStringSubmatch(pattern)
		if parts == nil {
			all = append(all, pattern)
			continue
		}
		for word := range strings.SplitSeq(parts[2], "|") {
			all = append(all, parts[1]+word+parts[3])
		}
	}
	return all
}

// buildOf returns the build that c makes on the given system.
func buildOf(c *ci.Command, system string) analyzer.Build {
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
func builds(c *ci.Command, system string, t *test) bool {
	return t.folder.isIn(c) && t.constraint.Allows(buildOf(c, system)) &&
		c.Changes.Allows(t.path) && ci.PathFilter(c.Flags.Files).Allows(t.path)
}

// runs reports whether c, on the given system, runs any part of t.
func runs(c *ci.Command, system string, t *test) bool {
	_, ok := selects(c, system, t)
	return ok
}

// selects reports whether c, on the given system, runs t, and how much of it.
func selects(c *ci.Command, system string, t *test) (share, bool) {
	if !builds(c, system, t) {
		return share{}, false
	}
	if t.inSuite { // the patterns apply to the function that runs the suite
		return share{}, c.Flags.Run == ""
	}
	all, only := analyzer.MatchPattern(c.Flags.Run, t.name)
	none, except := analyzer.MatchPattern(c.Flags.Skip, t.name)
	if all || c.Flags.Run == "" {
		all, only = true, nil
	}
	return share{spelledOut(only), spelledOut(except)}, (all || len(only) > 0) && !none
}

// stillRuns reports whether one of able runs now, which was t, as b ran t.
func stillRuns(b *ci.Command, t *test, able []*ci.Command, now *test) bool {
	was, _ := selects(b, b.OS, t)
	if slices.Equal(t.constraint.Tags(), now.constraint.Tags()) {
		// Which platforms and Go versions a test runs on is for the rule test-disabled.
		same := *now
		same.constraint, now = t.constraint, &same
	}
	return slices.ContainsFunc(able, func(h *ci.Command) bool {
		is, ok := selects(h, b.OS, now)
		return ok && is.covers(was) && lostSwitch(b, h, now) == ""
	})
}
