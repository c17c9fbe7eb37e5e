package e2e

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/gotool"
)

// parse summarises a file on disk. A broken one yields nil, and is left for go test to report.
func parse(root, name string) *analyzer.File {
	src, err := os.ReadFile(filepath.Join(root, filepath.FromSlash(name)))
	if err != nil {
		return nil
	}
	file, _ := analyzer.Parse(name, src)
	return file
}

// filesIn summarises the Go files in one folder, whatever their build tags.
func filesIn(root, dir string) []*analyzer.File {
	entries, _ := os.ReadDir(filepath.Join(root, filepath.FromSlash(dir))) // a missing folder has none
	var files []*analyzer.File
	for _, entry := range entries {
		if path.Ext(entry.Name()) == ".go" {
			files = append(files, parse(root, path.Join(dir, entry.Name())))
		}
	}
	return slices.DeleteFunc(files, func(f *analyzer.File) bool { return f == nil })
}

// Find returns the test function with that name in dir, or nil.
func Find(root, dir, name string) *analyzer.Test {
	for _, file := range filesIn(root, dir) {
		if i := slices.IndexFunc(file.Tests, func(t *analyzer.Test) bool { return t.Name == name }); i >= 0 {
			return file.Tests[i]
		}
	}
	return nil
}

// Checks reports whether test, with the helpers beside it, holds a check that can fail.
func Checks(root string, test *analyzer.Test) bool {
	files := filesIn(root, path.Dir(test.File.Path))
	for _, file := range files {
		for _, d := range file.Decls {
			if d.Test == nil || d.Test.Name != test.Name {
				continue
			}
			for _, top := range check.Expand(d, check.Link(files)) {
				for c := range top.All() {
					if c.Truncated || slices.ContainsFunc(c.Checks, func(k *check.Check) bool {
						return k.Relation != term.Anything && check.Never(k.Conditions) == nil
					}) {
						return true
					}
				}
			}
		}
	}
	return false
}

// Tags returns have, with the build tags that test's file needs beside them.
func Tags(test *analyzer.Test, have []string) []string {
	constraint := test.File.Constraint
	named := constraint.Tags()
	for subset := range 1 << min(len(named), 10) {
		tags := slices.Clone(have)
		for i, tag := range named {
			if subset>>i&1 == 1 {
				tags = append(tags, tag)
			}
		}
		if constraint.Allows(gotool.Platform(tags)) {
			return tags
		}
	}
	return have
}
