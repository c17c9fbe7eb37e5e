package affected

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/internal/gotool"
)

// A Listing is what go list said in each module.
type Listing struct {
	modules []string
	lists   [][]gotool.Package
	errs    []error
}

// List asks the go tool for every package and its imports.
func (p Project) List(ctx context.Context, r gotool.Runner) (Listing, error) {
	modules, err := p.Modules()
	if err != nil {
		return Listing{}, err
	}
	l := Listing{modules, make([][]gotool.Package, len(modules)), make([]error, len(modules))}
	var group errgroup.Group
	group.SetLimit(4)
	for i, module := range modules {
		group.Go(func() error {
			l.lists[i], l.errs[i] = listModule(ctx, r, module)
			return context.Cause(ctx)
		})
	}
	return l, group.Wait()
}

// listModule lists a module's packages with all that they and their tests import.
func listModule(ctx context.Context, r gotool.Runner, module string) ([]gotool.Package, error) {
	packages, err := r.List(ctx, module, "-deps", "./...")
	if err != nil {
		return nil, err
	}
	// -deps leaves out what only tests import, and -test is much slower than a second call.
	listed, wanted := map[string]bool{"testing": true}, map[string]bool{}
	for _, pkg := range packages {
		listed[pkg.ImportPath] = true
	}
	for _, pkg := range packages {
		for _, imported := range slices.Concat(pkg.TestImports, pkg.XTestImports) {
			if !pkg.DepOnly && !listed[imported] {
				wanted[imported] = true
			}
		}
	}
	if len(wanted) == 0 {
		return packages, nil
	}
	more, err := r.List(ctx, module, append([]string{"-deps", "--"}, slices.Sorted(maps.Keys(wanted))...)...)
	for _, pkg := range more {
		if pkg.DepOnly = true; !listed[pkg.ImportPath] {
			packages = append(packages, pkg)
		}
	}
	return packages, err
}

// GoFiles returns the Go files of the project's own folders that the listed build compiles, as sorted paths from the root.
func (l Listing) GoFiles() []string {
	var names []string
	for _, pkg := range slices.Concat(l.lists...) {
		if filepath.IsLocal(pkg.Dir) {
			names = append(names, goFiles(pkg)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func goFiles(pkg gotool.Package) []string {
	names := slices.Concat(pkg.GoFiles, pkg.CgoFiles)
	if !pkg.DepOnly {
		names = slices.Concat(names, pkg.TestGoFiles, pkg.XTestGoFiles)
	}
	for i, name := range names {
		names[i] = path.Join(pkg.Dir, name)
	}
	return names
}
