package affected

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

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

func (p Project) link(l Listing, changed []string) (*graph, error) {
	modules, lists, errs := l.modules, slices.Clone(l.lists), l.errs
	g := &graph{modules: modules, byDir: map[string]gotool.Package{}, importers: map[string][]string{}, testImporters: map[string][]string{}}
	for i, module := range modules {
		if errs[i] == nil && !slices.ContainsFunc(lists[i], func(pkg gotool.Package) bool { return pkg.Error != nil }) {
			continue
		}
		// Modules of examples and tools often load only after a step of their own. They must not fail every run.
		inside := func(name string) bool { return gotool.Nearest(modules, name) == module }
		hasTests := slices.ContainsFunc(p.Files, func(f change.Entry) bool { return gotool.IsTest(f.Path) && inside(f.Path) })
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
		uses = append(uses, use{dir: dir, file: name, why: name + " changed", compiled: true, spreads: !gotool.IsTest(name)})
	}
	// Test data with no package beside it is shared in ways that nothing shows.
	for ; dir != "."; dir = path.Dir(dir) {
		isData := path.Base(dir) == "testdata" || slices.Contains(fixtureFolders, path.Base(dir)) && !IsSource(name)
		if _, beside := g.byDir[path.Dir(dir)]; beside && isData {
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
