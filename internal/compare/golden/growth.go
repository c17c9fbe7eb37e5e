package golden

import (
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/textdiff"
)

// A growth is an edit that keeps each old line, in order.
type growth struct {
	runs     []string        // the stretches of new lines
	newWords map[string]bool // those of their words that the old text lacks
}

// growthOf returns nil unless a text only gains lines, perhaps in place of an empty one, and the comma that a list needs before them.
func growthOf(before, after content) *growth {
	if !before.isText || !after.isText || len(after.text) <= len(before.text) {
		return nil
	}
	g := &growth{}
	for _, e := range textdiff.ExactLines(before.text+"\n", after.text+"\n") { // So a final newline is an empty line.
		gainsComma := len(e.Old) == 1 && len(e.New) > 1 && e.New[0] == e.Old[0]+","
		fillsEmptyLine := slices.Equal(e.Old, []string{""}) && len(e.New) > 0
		if gainsComma {
			e.New = e.New[1:]
		} else if len(e.Old) > 0 && !fillsEmptyLine {
			return nil
		}
		g.runs = append(g.runs, strings.Join(e.New, "\n"))
	}
	g.newWords = sets.Of(sets.Without(words(strings.Join(g.runs, "\n")), words(before.text)))
	return g
}

// follows reports whether each stretch that a file gains repeats a word that is new to its input.
// A line that a bug adds to the old output has none, so it cannot hide among the rest.
func (g *growth) follows(input *growth) bool {
	return !slices.ContainsFunc(g.runs, func(run string) bool {
		return strings.TrimSpace(run) != "" && !slices.ContainsFunc(words(run), func(word string) bool { return input.newWords[word] })
	})
}

// extendedInputOf returns the input of a file's case that was extended, if the file only grows with it.
// The file may be a golden or another input: either way, all that was expected still is.
func (c *comparison) extendedInputOf(name string, before, after content) string {
	if len(c.editedFixtures) == 0 {
		return ""
	}
	own := growthOf(before, after)
	if own == nil {
		return ""
	}
	for _, input := range c.editedWith(name, before) {
		if extension := c.extensionOf(input); input.Path != name && extension != nil && own.follows(extension) {
			return input.Path
		}
	}
	return ""
}

// noteEditedFixture files f under its path, its case, and its folder with a final slash.
func (c *comparison) noteEditedFixture(f change.File) {
	for _, key := range []string{f.Path, caseOf(f.Path), path.Dir(f.Path) + "/"} {
		c.editedFixtures[key] = append(c.editedFixtures[key], f)
	}
}

// editedWith returns the edited files that may be inputs of a file's case.
func (c *comparison) editedWith(name string, before content) (files []change.File) {
	if source := c.base.sourceOf(name, before); source != "" {
		return c.editedFixtures[source]
	}
	if c.base.hasCompanion(name) {
		return c.editedFixtures[caseOf(name)]
	}
	for dir := range upwards(path.Dir(name)) {
		if inside := c.editedFixtures[dir+"/"]; path.Base(dir) != "testdata" && len(inside) <= maxCandidates {
			files = append(files, sets.Where(inside, func(f change.File) bool { return c.base.ownsFolder(f.Path) })...)
		}
	}
	return files
}

// ownsFolder reports whether a file's folder is one case: files in it are generated from this one, or the tests list such folders.
func (s *side) ownsFolder(name string) bool {
	if s.isSource(name) {
		return true
	}
	rest, _ := s.readersOf(name).listing(name)
	return rest == "/"+path.Base(name)
}

// extensionOf returns how an input grew, or nil if it did not, or is not shown to be an input.
func (c *comparison) extensionOf(f change.File) *growth {
	g, isKnown := c.extensions[f.Path]
	if isKnown {
		return g
	}
	before, after := c.base.read([]change.Entry{f.Base})[0], c.head.read([]change.Entry{f.Head})[0]
	if g = growthOf(before, after); g != nil && (c.refine(fixture, f.Path) != fixture || !c.isInput(f.Path, before, after)) {
		g = nil
	}
	c.extensions[f.Path] = g
	return g
}

func keepsLines(old, now []string) bool {
	return isSubsequence(old, now, func(a, b string) bool { return a == b })
}

// isSubsequence reports whether each old item, in order, has a new one that keeps it.
func isSubsequence[T any](old, now []T, keeps func(item, was T) bool) bool {
	for _, item := range now {
		if len(old) > 0 && keeps(item, old[0]) {
			old = old[1:]
		}
	}
	return len(old) == 0
}
