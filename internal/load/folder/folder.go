// Package folder finds and reads the package folders on disk that the go
// tool's patterns name. Unlike the go tool, it keeps the files of every
// platform and tag.
package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
)

// A Folder holds one package and its external tests.
type Folder struct {
	Dir   string   // absolute
	Files []string // the names of the Go files that the go tool can see, sorted
	Asked []string // those that the patterns ask for: all, unless they name single files
}

// Open lists the folder at the absolute path dir.
func Open(dir string) (Folder, error) {
	entries, err := os.ReadDir(dir)
	return fromListing(dir, entries), err
}

func fromListing(dir string, entries []fs.DirEntry) Folder {
	f := Folder{Dir: dir}
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasSuffix(name, ".go") || !analyzer.IsVisible(name) {
			continue
		}
		if !entry.Type().IsRegular() {
			// A link to a file counts. A broken one stays, so that reading it is an error.
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.Mode().IsRegular() {
				continue
			}
		}
		f.Files = append(f.Files, name)
	}
	f.Asked = f.Files
	return f
}

// Parse inventories one of the folder's files.
func (f Folder) Parse(name string) (*analyzer.File, error) {
	src, err := f.read(name)
	if err != nil {
		return nil, err
	}
	return analyzer.Parse(filepath.Join(f.Dir, name), src)
}

func (f Folder) read(name string) ([]byte, error) {
	path := filepath.Join(f.Dir, name)
	if info, err := os.Stat(path); err == nil && info.Size() > change.MaxSize {
		return nil, fmt.Errorf("%s: over the limit of %d MiB: split the file", path, change.MaxSize>>20)
	}
	return os.ReadFile(path)
}

// HasBothKindsOfTests reports whether the folder has tests inside its package
// and external ones. It parses only their headers.
func (f Folder) HasBothKindsOfTests() bool {
	packages := map[string]bool{}
	for _, name := range f.Files {
		if !analyzer.IsTestFile(name) {
			continue
		}
		src, _ := f.read(name) // what cannot be read has no package
		if header, err := analyzer.ParseHeader(name, src); err == nil {
			packages[header.Package] = true
		}
	}
	return len(packages) > 1
}

// Collect calls visit on each folder, on every core, and joins the results and
// the errors in the folders' order. One folder's error does not stop the others.
func Collect[T any](folders []Folder, visit func(Folder) ([]T, error)) ([]T, error) {
	results, errs := make([][]T, len(folders)), make([]error, len(folders))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range folders {
		group.Go(func() error {
			results[i], errs[i] = visit(f)
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs
	return slices.Concat(results...), errors.Join(errs...)
}

// Relative returns an absolute path as seen from dir, with forward slashes.
func Relative(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
