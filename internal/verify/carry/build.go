package carry

import (
	"context"
	"go/token"
	"go/types"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/gotool"
)

// A Build is the go tool's view of some packages and of all that their tests import.
// It checks other texts of their files in this process, which takes milliseconds.
type Build struct {
	root     string
	platform analyzer.Build
	packages map[string]*gotool.Package // by import path
	folders  map[string]*gotool.Package
	fset     *token.FileSet
	compiled map[string]*types.Package
	parsed   map[string]*syntax  // the last text of each file
	checked  map[string]*checked // the last check of each package
}

// Load compiles what the tests in some folders of one module import, and the packages called more.
func Load(ctx context.Context, tool gotool.Runner, module string, dirs, more []string) (*Build, error) {
	var patterns []string
	for _, dir := range dirs {
		patterns = append(patterns, gotool.Local(module, dir))
	}
	listed, err := tool.List(ctx, module, patterns...)
	if err != nil {
		return nil, err
	}
	for _, l := range listed {
		more = slices.Concat(more, l.TestImports, l.XTestImports)
	}
	// An import is the change's text, and must be taken for neither a flag nor a pattern.
	more = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(more))), func(imported string) bool {
		return imported == "C" || strings.HasPrefix(imported, "-") || strings.Contains(imported, "...")
	})
	if listed, err = tool.List(ctx, module, slices.Concat([]string{"-deps", "-export"}, patterns, more)...); err != nil {
		return nil, err
	}
	b := &Build{
		root: tool.Root, platform: gotool.Platform(gotool.Tags(tool.BuildFlags())),
		packages: map[string]*gotool.Package{}, folders: map[string]*gotool.Package{}, fset: token.NewFileSet(),
		compiled: map[string]*types.Package{}, parsed: map[string]*syntax{}, checked: map[string]*checked{},
	}
	for i, l := range listed {
		if len(l.GoFiles)+len(l.CgoFiles) > 0 {
			b.packages[l.ImportPath] = &listed[i]
		}
		b.folders[l.Dir] = &listed[i]
	}
	return b, nil
}

// has reports whether the build holds a file.
func (b *Build) has(name string) bool {
	l := b.folders[path.Dir(name)]
	return l != nil && slices.Contains(slices.Concat(l.GoFiles, l.TestGoFiles, l.XTestGoFiles), path.Base(name))
}

// serving returns a test for whether a file is part of the test program for dir, if that imports more too.
func (b *Build) serving(dir string, more []string) func(name string) bool {
	if l := b.folders[dir]; l != nil {
		more = slices.Concat(more, l.Imports, l.TestImports, l.XTestImports)
	}
	imported := map[string]bool{}
	for ; len(more) > 0; more = more[1:] {
		if l := b.packages[more[0]]; l != nil && !imported[l.Dir] {
			imported[l.Dir], more = true, append(more, l.Imports...)
		}
	}
	return func(name string) bool {
		return path.Dir(name) == dir || !gotool.IsTest(name) && imported[path.Dir(name)]
	}
}

// read returns the types of a package as it was compiled.
func (b *Build) read(l *gotool.Package) (*types.Package, error) {
	if known := b.compiled[l.ImportPath]; known != nil && known.Complete() {
		return known, nil
	}
	archive, err := os.Open(l.Export)
	if err != nil {
		return nil, err
	}
	defer archive.Close()                        //nolint:errcheck // It is only read.
	data, err := gcexportdata.NewReader(archive) //nolint:staticcheck // Before Go 1.28, go list -export names the compiler's archive.
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(data, b.fset, b.compiled, l.ImportPath)
}
