package plan

import (
	"path"
	"slices"
	"strconv"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/load"
)

// A tree is one side's code by path, with the questions that concern all of it.
type tree struct {
	*load.Side
	sources []*load.File        // see all
	imports map[string][]string // see importers
}

// code returns the paths of the Go files directly in dir.
func (t *tree) code(dir string) (names []string) {
	for _, e := range t.List(dir) {
		if e.Kind == change.Regular && gotool.IsCode(e.Path) {
			names = append(names, e.Path)
		}
	}
	return names
}

func (t *tree) hasTests(dir string) bool { return slices.ContainsFunc(t.code(dir), gotool.IsTest) }

// read returns nil unless name is a regular file.
func (t *tree) read(name string) *load.File {
	if e := t.Entry(name); e.Kind == change.Regular {
		return t.Read(e)[0]
	}
	return nil
}

func (t *tree) text(name string) string {
	if f := t.read(name); f != nil {
		return string(f.Data)
	}
	return ""
}

// file returns nil for a file that is absent or does not parse.
func (t *tree) file(name string) (file *analyzer.File) {
	if f := t.read(name); f != nil {
		file, _ = f.Summary()
	}
	return file
}

// all reads every Go file. Only the question of who imports a package needs that.
func (t *tree) all() []*load.File {
	if t.sources == nil {
		t.sources = t.Read(slices.DeleteFunc(t.Below(".", gotool.Skips), func(e change.Entry) bool { return e.Kind != change.Regular || !gotool.IsCode(e.Path) })...)
	}
	return t.sources
}

// testFolders returns the folders with tests, in dir and below.
func (t *tree) testFolders(dir string) (dirs []string) {
	t.TestsBelow(dir, func(found string) bool {
		dirs = append(dirs, found)
		return true
	})
	return dirs
}

// importers returns the files outside dir that import its package.
func (t *tree) importers(dir string) []string {
	if t.imports == nil {
		t.imports = map[string][]string{}
		for _, f := range t.all() {
			header, err := analyzer.ParseHeader(f.Path, f.Data)
			if err != nil {
				continue // nor can the go tool tell what it imports
			}
			for _, spec := range header.Syntax.Imports {
				imported, _ := strconv.Unquote(spec.Path.Value)
				t.imports[imported] = append(t.imports[imported], f.Path)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(t.imports[t.ImportPath(dir)]), func(name string) bool { return path.Dir(name) == dir })
}
