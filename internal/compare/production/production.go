// Package production reads what a change does to the code under test, which
// explains a finding to its reviewer. It never excuses one.
package production

import (
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
	"github.com/testguard/testguard/internal/textdiff"
)

// Holds reports whether a file may be part of the product: it is no test, test data, document or CI file.
func Holds(name string) bool {
	folders := strings.Split(path.Dir(name), "/")
	isTestSide := strings.HasSuffix(name, "_test.go") || slices.Contains(folders, "testdata") || slices.Contains([]string{".golden", ".snap"}, path.Ext(name))
	isAboutIt := path.Ext(name) == ".md" || folders[0] == ".github" || slices.Contains([]string{".gitlab-ci.yml", "Makefile", settings.File}, name)
	return !isTestSide && !isAboutIt
}

// IsCode reports whether a file is the product's own Go code.
func IsCode(name string) bool {
	return path.Ext(name) == ".go" && Holds(name) && !strings.Contains("/"+name, "/vendor/")
}

// A Hunk is one run of changed lines in a Go file of the product.
type Hunk struct {
	finding.Hunk
	// First and Last are the base's lines that it replaces. For an insertion, Last is the line above First.
	First, Last int
	Words       Words
}

// Words are those that an edit takes out and puts in.
type Words struct{ Removed, Added []string }

// WordsOf compares two texts.
func WordsOf(before, after string) (w Words) {
	isMark := func(field string) bool { return !textdiff.IsWord(field) }
	for _, e := range textdiff.Words(before, after) {
		w.Removed, w.Added = append(w.Removed, e.Old...), append(w.Added, e.New...)
	}
	return Words{slices.DeleteFunc(w.Removed, isMark), slices.DeleteFunc(w.Added, isMark)}
}

// Hunks returns the edits to the product's Go files, less those to comments, spacing and lone brackets.
func Hunks(c change.Change) ([]Hunk, error) { return hunksIn(c, IsCode) }

// ModuleHunks returns the edits to the go.mod files.
func ModuleHunks(c change.Change) ([]Hunk, error) {
	return hunksIn(c, func(name string) bool { return path.Base(name) == "go.mod" && Holds(name) })
}

func hunksIn(c change.Change, isWanted func(name string) bool) (hunks []Hunk, err error) {
	files := slices.DeleteFunc(slices.Clone(c.Files), func(f change.File) bool { return !isWanted(f.Path) })
	bases, heads := change.Sides(files)
	before, err := texts(c.Base, bases)
	if err != nil {
		return nil, err
	}
	after, err := texts(c.Head, heads)
	for _, f := range files {
		for _, e := range textdiff.Readable(before[f.Path], after[f.Path]) {
			h := Hunk{First: e.OldAt + 1, Last: e.OldAt + len(e.Old)}
			h.Path, h.Line, h.Before, h.After = f.Path, e.NewAt+1, Code(e.Old), Code(e.New)
			if len(e.New) > 0 {
				h.Line += max(slices.IndexFunc(e.New, isCode), 0)
			}
			hasWords := slices.ContainsFunc(textdiff.Fields(h.Before+h.After), textdiff.IsWord)
			if hasWords && textdiff.Squash(h.Before) != textdiff.Squash(h.After) {
				h.Words = WordsOf(h.Before, h.After)
				hunks = append(hunks, h)
			}
		}
	}
	return hunks, err
}

// texts returns the content of the regular files among entries, by path.
func texts(tree change.Tree, entries []change.Entry) (map[string]string, error) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e change.Entry) bool { return e.Kind != change.Regular })
	blobs, err := tree.Read(entries...)
	byPath := map[string]string{}
	for i, blob := range blobs {
		byPath[entries[i].Path] = string(blob.Data)
	}
	return byPath, err
}

func isCode(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && !strings.HasPrefix(line, "//")
}

// Code joins the lines that are no comments, and not blank.
func Code(lines []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !isCode(line) }), "\n")
}
