package runner

import (
	"bytes"
	"fmt"
	"go/ast"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/git/change"
)

// unwatched returns a file that one of b's packages is built or tested with,
// whose change ran b, and no longer runs any of able that tests that package. It returns "" if there is none.
func (w *comparison) unwatched(b *ci.Command, able []*ci.Command) string {
	able = only(able, func(h *ci.Command) bool { return !isNewPattern(b.Flags.Run, h.Flags.Run) })
	if !slices.ContainsFunc(able, func(h *ci.Command) bool { return h.Changes.MayNarrow(b.Changes) }) {
		return ""
	}
	v, done := w.headTests, map[string]bool{}
	seen := map[string]map[string]bool{} // the packages looked into, for each set of watchers
	files := v.filesIn(b)
	for i, o := range v.skimsOf(files) {
		dir := path.Dir(files[i].Path)
		if done[dir] || !o.mayBeRunBy(b) {
			continue
		}
		var watchers []ci.Changes
		for _, h := range able {
			if builds(h, b.OS, o.any) {
				watchers = append(watchers, h.Changes)
			}
		}
		if len(watchers) == 0 || !every(watchers, func(c ci.Changes) bool { return c.MayNarrow(b.Changes) }) {
			continue
		}
		key := fmt.Sprint(watchers)
		if done[dir] = true; seen[key] == nil {
			seen[key] = map[string]bool{}
		}
		inputs := v.inputs(dir, true, seen[key])
		if ci.HasWord(b.Changes.String(), "go.mod", "go.*") { // many filters leave it out, but this one did not
			inputs = append(inputs, path.Join(v.folder(dir).module, "go.mod"))
		}
		for _, name := range inputs {
			if b.Changes.Allows(name) && !slices.ContainsFunc(watchers, func(c ci.Changes) bool { return c.Allows(name) }) {
				return name
			}
		}
	}
	return ""
}

var readByName = ci.LazyRegexp(`\b(?:ReadFile|Open)\("([\w./-]+)"\)`)

// filesRead returns the files that a test file in dir opens by a constant path.
func filesRead(dir string, source []byte) (names []string) {
	if bytes.Contains(source, []byte(`ReadFile("`)) || bytes.Contains(source, []byte(`Open("`)) {
		for _, match := range readByName().FindAllSubmatch(source, -1) {
			names = append(names, path.Join(dir, string(match[1])))
		}
	}
	return names
}

// inputs returns the files that a package is built from, with those of the repository's
// packages that it imports and that are not yet seen. With tests, it adds what they are built from and read.
func (v *inventory) inputs(dir string, tests bool, seen map[string]bool) (names []string) {
	if seen[dir] && !tests {
		return nil
	}
	seen[dir] = true
	var imports []string
	v.read(only(v.walk(dir, false), func(e change.Entry) bool { return tests || !isTestFile(e) }), func(e change.Entry, data []byte) {
		header, err := analyzer.ParseHeader(path.Base(e.Path), data)
		if err != nil || header.Constraint.String() == "ignore" {
			return
		}
		names, imports = append(names, e.Path), slices.Concat(imports, slices.Sorted(maps.Values(header.Imports)), header.DotImports)
		names = append(names, v.embedded(dir, data)...)
		if isTestFile(e) {
			for _, name := range filesRead(dir, data) {
				names = append(names, v.filesAt(name)...)
			}
		}
	})
	for _, e := range v.List(dir) {
		if slices.Contains([]string{".c", ".h", ".s"}, path.Ext(e.Path)) {
			names = append(names, e.Path)
		}
	}
	if tests {
		isRemark := func(name string) bool { return ci.HasWord(path.Base(name), "readme", "license", ".git") }
		names = append(names, slices.DeleteFunc(v.filesAt(path.Join(dir, "testdata")), isRemark)...)
	}
	module := v.folder(v.folder(dir).module)
	for _, imported := range imports {
		if rest, ok := strings.CutPrefix(imported+"/", module.importPath+"/"); ok {
			names = append(names, v.inputs(path.Join(module.path, rest), false, seen)...)
		}
	}
	return names
}

// embedded returns the files that the go:embed lines of a source file in dir take in.
func (v *inventory) embedded(dir string, source []byte) (names []string) {
	if !bytes.Contains(source, []byte("//go:embed")) {
		return nil
	}
	for line := range bytes.Lines(source) {
		for _, pattern := range analyzer.EmbedPatterns(&ast.Comment{Text: string(bytes.TrimSpace(line))}) {
			for _, e := range v.matching(path.Join(dir, pattern)) {
				names = append(names, v.filesAt(e.Path)...)
			}
		}
	}
	return names
}
