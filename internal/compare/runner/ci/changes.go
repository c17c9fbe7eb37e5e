package ci

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A PathFilter lists patterns for files: globs, or regular expressions between slashes.
// As on GitHub, the last that matches decides, and "!" excludes. An empty filter allows all.
type PathFilter []string

// Allows reports whether the filter takes in the file at name.
func (f PathFilter) Allows(name string) bool {
	for _, pattern := range slices.Backward(f) {
		if pattern, excludes := strings.CutPrefix(pattern, "!"); matchesPath(pattern, name) {
			return !excludes
		}
	}
	return len(f) == 0
}

func matchesPath(pattern, name string) bool {
	if strings.HasPrefix(pattern, "/") && strings.HasSuffix(pattern, "/") {
		return matchesSlashed(pattern, name)
	}
	// GitHub's ** crosses folders even within a part, as in **.go.
	return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, "**", "**/*"), name)
}

// Changes says which files a change must touch for a command to run: in each group, those of one of the filters.
type Changes [][]PathFilter

// and adds the demand that one of the filters allows a file.
func (c Changes) and(filters ...PathFilter) Changes {
	if len(filters) == 0 || slices.ContainsFunc(filters, func(f PathFilter) bool { return len(f) == 0 }) {
		return c
	}
	return append(slices.Clip(c), filters)
}

// Allows reports whether a change to the file at name alone runs the command.
func (c Changes) Allows(name string) bool {
	return !slices.ContainsFunc(c, func(group []PathFilter) bool {
		return !slices.ContainsFunc(group, func(f PathFilter) bool { return f.Allows(name) })
	})
}

// MayNarrow reports whether c may leave out a file that old allows.
func (c Changes) MayNarrow(old Changes) bool {
	return len(c) > 0 && !slices.EqualFunc(c, old, func(a, b []PathFilter) bool { return slices.EqualFunc(a, b, slices.Equal) })
}

func (c Changes) patterns() []string { return slices.Concat(slices.Concat(c...)...) }

func (c Changes) String() string { return strings.Join(c.patterns(), ", ") }
