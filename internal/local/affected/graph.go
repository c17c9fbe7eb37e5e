package affected

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/gotool"
)

// A graph holds the packages of all modules. Folders name them, since import
// paths differ between modules where a replace line applies.
type graph struct {
	code
	modules, unloaded        []string
	own                      []gotool.Package // the testable ones, by folder
	byDir                    map[string]gotool.Package
	importers, testImporters map[string][]string
	broken                   string   // why the graph cannot be trusted
	rebuild                  []string // flags that every run needs
}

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

func (p Project) link(l Listing, changed []string) (*graph, error) {
	modules, lists, errs := l.modules, slices.Clone(l.lists), l.errs
	g := &graph{modules: modules, byDir: map[string]gotool.Package{}, importers: map[string][]string{}, testImporters: map[string][]string{}}
	for i, module := range modules {
		if errs[i] == nil && !slices.ContainsFunc(lists[i], func(pkg gotool.Package) bool { return pkg.Error != nil }) {
			continue
		}
		// Modules of examples and tools often load only after a step of their own. They must not fail every run.
		inside := func(name string) bool { return gotool.Nearest(modules, name) == module }
		hasTests := slices.ContainsFunc(p.Files, func(f change.Entry) bool { return isTest(f.Path) && inside(f.Path) })
		if i > 0 && !hasTests && !slices.ContainsFunc(changed, inside) {
			lists[i], g.unloaded = nil, append(g.unloaded, module)
		} else if errs[i] != nil {
			return nil, errs[i]
		}
	}
	dirs := map[string][]string{} // by import path
	all := slices.Concat(lists...)
	for _, pkg := range all {
		if known, ok := g.byDir[pkg.Dir]; !ok || known.DepOnly {
			g.byDir[pkg.Dir] = pkg
		}
		if !slices.Contains(dirs[pkg.ImportPath], pkg.Dir) {
			dirs[pkg.ImportPath] = append(dirs[pkg.ImportPath], pkg.Dir)
		}
		if pkg.Error != nil {
			g.broken = cmp.Or(g.broken, pkg.ImportPath+" does not load")
		}
		// In a workspace, ./... also matches the modules below this one.
		if !pkg.DepOnly && gotool.Nearest(modules, pkg.Dir) == pkg.Module {
			g.own = append(g.own, pkg)
		} else if !pkg.DepOnly && pkg.Dir == "" && pkg.Error != nil {
			return nil, fmt.Errorf("go list in %s: %s", pkg.Module, strings.Join(strings.Fields(pkg.Error.Err), " "))
		}
	}
	link := func(edges map[string][]string, from string, imports []string) {
		for _, importPath := range imports {
			for _, dir := range dirs[importPath] {
				edges[dir] = append(edges[dir], from)
			}
		}
	}
	for _, pkg := range all {
		link(g.importers, pkg.Dir, pkg.Imports)
		link(g.testImporters, pkg.Dir, slices.Concat(pkg.TestImports, pkg.XTestImports))
	}
	slices.SortFunc(g.own, func(a, b gotool.Package) int { return strings.Compare(a.Dir, b.Dir) })
	var err error
	if g.code, err = p.code(g.byDir); err != nil {
		return nil, err
	}
	g.rebuild = g.rebuildFlags()
	return g, nil
}

// native returns the project's packages that hold C or assembly, by folder.
func (g *graph) native() []gotool.Package {
	var packages []gotool.Package
	for dir, pkg := range g.byDir {
		if len(pkg.CgoFiles)+len(pkg.SFiles) > 0 && filepath.IsLocal(dir) && !inFolder(dir+"/", "vendor") {
			packages = append(packages, pkg)
		}
	}
	slices.SortFunc(packages, func(a, b gotool.Package) int { return strings.Compare(a.Dir, b.Dir) })
	return packages
}

// rebuildFlags mends the build cache, which misses a change to a file that C or
// assembly includes from another folder. The compiler's -D has no effect in a
// module, but it is part of the cache key.
func (g *graph) rebuildFlags() []string {
	var flags []string
	for _, pkg := range g.native() {
		var foreign []byte
		for _, f := range g.tree {
			watched := path.Dir(f.Path) == pkg.Dir && hasExt(f.Path, nativeSources)
			if !watched && (g.includes(f.Path) || f.Kind == change.Submodule) {
				foreign = append(foreign, f.ID...)
			}
		}
		if foreign != nil {
			flags = append(flags, fmt.Sprintf("-gcflags=%s=-D=/%.8x", pkg.ImportPath, sha256.Sum256(foreign)))
		}
	}
	return flags
}

// owners returns the uses that follow from where a file lies.
func (g *graph) owners(name string) []use {
	var uses []use
	dir := path.Dir(name)
	if _, ok := g.byDir[dir]; ok && IsSource(name) {
		uses = append(uses, use{dir: dir, file: name, why: name + " changed", compiled: true, spreads: !isTest(name)})
	}
	// Test data with no package beside it is shared in ways that nothing shows.
	for ; dir != "."; dir = path.Dir(dir) {
		_, beside := g.byDir[path.Dir(dir)]
		if folder := path.Base(dir); beside && (folder == "testdata" || slices.Contains(fixtureFolders, folder) && !IsSource(name)) {
			uses = append(uses, use{dir: path.Dir(dir), file: name, why: name + " changed"})
		}
	}
	return uses
}

// includers returns the uses of C and assembly, which may include a file from anywhere.
func (g *graph) includers(name string) []use {
	if !g.includes(name) {
		return nil
	}
	var uses []use
	for _, pkg := range g.native() {
		// The test cache does not see a library that is only linked in.
		uses = append(uses, use{dir: pkg.Dir, file: name, why: "may include " + name, compiled: IsSource(name), spreads: true})
	}
	return uses
}

func (g *graph) compiles(name string) bool {
	return slices.Contains(goFiles(g.byDir[path.Dir(name)]), name)
}

// reach closes over the imports of production code, with one last step over
// the imports of tests, since nothing imports a test.
func (g *graph) reach(uses []use) []Choice {
	type state struct {
		dir               string
		compiled, spreads bool
	}
	seen, why, uncached := map[state]bool{}, map[string]string{}, map[string]bool{}
	for i := 0; i < len(uses); i++ {
		u := uses[i]
		if seen[state{u.dir, u.compiled, u.spreads}] {
			continue
		}
		seen[state{u.dir, u.compiled, u.spreads}] = true
		why[u.dir] = cmp.Or(why[u.dir], u.why)
		uncached[u.dir] = uncached[u.dir] || !u.compiled
		if !u.spreads {
			continue
		}
		imported := g.byDir[u.dir].ImportPath
		for _, dir := range g.importers[u.dir] {
			uses = append(uses, use{dir: dir, why: "imports " + imported, compiled: u.compiled, spreads: true})
		}
		for _, dir := range g.testImporters[u.dir] {
			uses = append(uses, use{dir: dir, why: "its tests import " + imported, compiled: u.compiled})
		}
	}
	var choices []Choice
	for _, pkg := range g.own {
		if why[pkg.Dir] != "" {
			choices = append(choices, Choice{pkg.Module, pkg.Dir, pkg.ImportPath, why[pkg.Dir], uncached[pkg.Dir]})
		}
	}
	return choices
}
