package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/testguard/testguard/analyzer"
)

// A Convention is how a project writes an end-to-end test.
type Convention struct {
	Dir, Package string
	Build        string // the //go:build expression, or ""
	File, Test   string // formats for their names
}

// Convention follows the majority in the folder with the most tests of the highest layer.
func (s Suite) Convention() Convention {
	layer := func(f *analyzer.File) Layer { return LayerOf(s.settings, f.Path, f) }
	top := Unit
	for _, f := range s.files {
		top = max(top, layer(f))
	}
	files := slices.DeleteFunc(slices.Clone(s.files), func(f *analyzer.File) bool { return layer(f) < top })
	dir := cmp.Or(s.settings.Dir, commonest(files, func(f *analyzer.File) string { return path.Dir(f.Path) }), path.Join(s.modules[0], "e2e"))
	c := Convention{Dir: path.Clean(dir), Package: "e2e", Build: "e2e", File: "%s_test.go", Test: "Test%s"}
	files = slices.DeleteFunc(files, func(f *analyzer.File) bool { return path.Dir(f.Path) != c.Dir })
	if len(files) == 0 {
		c.Package = cmp.Or(commonest(filesIn(s.root, c.Dir), func(f *analyzer.File) string { return f.Package }), c.Package)
		return c
	}
	c.Package = commonest(files, func(f *analyzer.File) string { return f.Package })
	c.Build = commonest(files, func(f *analyzer.File) string { return f.Constraint.String() })
	c.File = cmp.Or(commonest(files, func(f *analyzer.File) string {
		return firstFit(path.Base(f.Path), "%s_e2e_test.go", "e2e_%s_test.go", "%s_acceptance_test.go", "%s_integration_test.go")
	}), c.File)
	c.Test = cmp.Or(commonest(files, func(f *analyzer.File) string {
		if len(f.Tests) == 0 {
			return ""
		}
		return firstFit(f.Tests[0].Name, "TestE2E_%s", "TestE2E%s", "Test%s_E2E", "Test%sE2E", "TestIntegration_%s", "TestIntegration%s")
	}), c.Test)
	return c
}

func commonest(files []*analyzer.File, trait func(*analyzer.File) string) string {
	counts := map[string]int{}
	for _, f := range files {
		counts[trait(f)]++
	}
	if len(counts) == 0 {
		return ""
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
}

func firstFit(name string, formats ...string) string {
	for _, format := range formats {
		if prefix, suffix, _ := strings.Cut(format, "%s"); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
			return format
		}
	}
	return ""
}

// identifier turns "US-12 check out" into "US12CheckOut", and keeps "1.2" apart from "12".
func identifier(story string) string {
	var id []rune
	for _, word := range words(story) {
		letters := []rune(word)
		if len(id) > 0 && unicode.IsDigit(id[len(id)-1]) && unicode.IsDigit(letters[0]) {
			id = append(id, '_')
		}
		id = append(append(id, unicode.ToUpper(letters[0])), letters[1:]...)
	}
	return string(id)
}

// Skeleton returns the path and the text of a failing test for story.
func (c Convention) Skeleton(story string) (name, text string) {
	stem := strings.ToLower(strings.Join(words(story), "_"))
	if probe, err := analyzer.Parse(fmt.Sprintf(c.File, stem), []byte("package p")); err != nil || probe.Constraint.String() != "" {
		stem += "_story" // "runs on windows" must not be built for Windows alone
	}
	if c.Build != "" {
		text = "//go:build " + c.Build + "\n\n"
	}
	text += fmt.Sprintf(`package %s

import "testing"

%s %s
func %s(t *testing.T) {
	t.Fatal(%s)
}
`, c.Package, marker, story, fmt.Sprintf(c.Test, identifier(story)), strconv.Quote("not written yet: go through "+story+" as a user would, and check the outcome"))
	return path.Join(c.Dir, fmt.Sprintf(c.File, stem)), text
}
