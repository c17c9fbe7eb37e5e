package golden

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A pattern is a path as a test writes it, with "*" for a part that is computed or left to a glob.
type pattern string

// patternsOf returns each string and, as it may be a command line, each path within it.
func patternsOf(texts []string) (patterns []pattern) {
	for _, text := range texts {
		if text != "" && !strings.Contains(text, "\n") {
			patterns = append(patterns, pattern(path.Clean(text)))
		}
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" ='\"\n", r) }) {
			if word != text && strings.Contains(word, "/") {
				patterns = append(patterns, pattern(path.Clean(word)))
			}
		}
	}
	return patterns
}

// anchor returns the last name in p that is written out, or "". A pattern without one says nothing of any file.
func (p pattern) anchor() string {
	for _, name := range slices.Backward(strings.Split(string(p), "/")) {
		if name != ".." && !strings.ContainsAny(name, "*?[") {
			return name
		}
	}
	return ""
}

// matches lets a computed start stand for the package's folder, or any in it.
func (p pattern) matches(rel string) bool {
	rest, computed := strings.CutPrefix(string(p), "*/")
	if computed {
		rest = "**/" + rest
	}
	return string(p) == rel || doublestar.MatchUnvalidated(rest, rel) && p.anchor() != ""
}

// covers reports whether p is shown to be a file's path, or that of a folder around it.
func (p pattern) covers(rel string) bool {
	return slices.Contains(strings.Split(string(p), "/"), "testdata") && slices.ContainsFunc(slices.Collect(upwards(rel)), p.matches)
}

// mayCover also allows for code out of sight that adds a folder or an
// extension, and for a computed part with a slash in it.
func (p pattern) mayCover(rel string) bool {
	if !strings.Contains(string(p), "/") {
		return string(p) == path.Base(rel) || p == "testdata"
	}
	flat := strings.NewReplacer("/", "\x00").Replace
	rest := strings.TrimPrefix(string(p), "*/")
	for _, name := range append(slices.Collect(upwards(rel)), withoutExt(rel), strings.TrimSuffix(caseOf(rel), ".")) {
		if matched, _ := path.Match(flat("*/"+rest), flat("/"+name)); matched && p.anchor() != "" {
			return true
		}
	}
	return p.covers(rel)
}

// mayEndIn reports whether the last name in p fits one in a path.
func (p pattern) mayEndIn(rel string) bool {
	return slices.ContainsFunc(strings.Split(rel, "/"), func(name string) bool { return doublestar.MatchUnvalidated(path.Base(string(p)), name) })
}

// upwards yields a path and the folders around it.
func upwards(rel string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for entry := rel; entry != "." && path.Base(entry) != ".." && yield(entry); entry = path.Dir(entry) {
		}
	}
}

func withoutExt(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
