package plant

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/testguard/testguard/internal/gotool"
)

// A graph is the imports among the repository's own packages, which it names by folder.
type graph struct {
	packages map[string]gotool.Package
	// The edges. Those of tests are followed only at a path's end.
	imports, testImports, importers, testImporters map[string][]string
	testers                                        func(dir string) []string // see findTesters
}

// list reads the graph of the modules that hold dirs, and of those that may use them in place.
func (s *search) list(ctx context.Context, dirs []string) error {
	g := graph{map[string]gotool.Package{}, map[string][]string{}, map[string][]string{}, map[string][]string{}, map[string][]string{}, nil}
	modules, folders := s.modules(), map[string]string{}
	_, noWorkspace := os.Stat(filepath.Join(s.Tool.Root, "go.work"))
	for _, module := range modules {
		holds := slices.ContainsFunc(dirs, func(dir string) bool { return gotool.Nearest(modules, dir) == module })
		goMod, _ := os.ReadFile(filepath.Join(s.Tool.Root, module, "go.mod")) // go list meets any error again.
		if mayUse := module == "." || noWorkspace == nil || bytes.Contains(goMod, []byte("=> .")); !holds && !mayUse {
			continue
		}
		listed, err := s.Tool.List(ctx, module, "./...")
		if err != nil && (holds || ctx.Err() != nil) {
			return err
		}
		for _, p := range listed {
			g.packages[p.Dir], folders[p.ImportPath] = p, p.Dir
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(g.packages)) {
		link := func(paths []string, down, up map[string][]string) {
			for _, imported := range paths {
				if to, own := folders[imported]; own {
					down[dir], up[to] = append(down[dir], to), append(up[to], dir)
				}
			}
		}
		p := g.packages[dir]
		link(p.Imports, g.imports, g.importers)
		link(slices.Concat(p.TestImports, p.XTestImports), g.testImports, g.testImporters)
	}
	var known sync.Map
	g.testers = func(dir string) []string {
		dirs, ok := known.Load(dir)
		if !ok {
			dirs, _ = known.LoadOrStore(dir, g.findTesters(dir))
		}
		return dirs.([]string)
	}
	s.graph = g
	return nil
}

func (s *search) modules() []string {
	var files []string
	_ = fs.WalkDir(os.DirFS(s.Tool.Root), ".", func(name string, entry fs.DirEntry, err error) error { // What cannot be read holds no module.
		if err == nil && entry.IsDir() && gotool.Skips(name) {
			return fs.SkipDir
		}
		if path.Base(name) == "go.mod" {
			files = append(files, name)
		}
		return nil
	})
	return gotool.Modules(files)
}

// spread returns from and all that edges lead to, the nearest first.
func spread(from []string, edges map[string][]string) (all []string) {
	seen := map[string]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if dir := queue[0]; !seen[dir] {
			seen[dir], all, queue = true, append(all, dir), append(queue, edges[dir]...)
		}
	}
	return all
}

// subjects returns the packages that the tests in dirs hold, the nearest first.
func (g graph) subjects(dirs []string) []string {
	from := slices.Clone(dirs)
	for _, dir := range dirs {
		from = append(from, g.testImports[dir]...)
	}
	return spread(from, g.imports)
}

// findTesters returns the packages whose tests hold the one in dir, the nearest first.
func (g graph) findTesters(dir string) (all []string) {
	for _, user := range spread([]string{dir}, g.importers) {
		all = append(append(all, user), g.testImporters[user]...)
	}
	return slices.DeleteFunc(spread(all, nil), func(dir string) bool { return !g.packages[dir].HasTests() })
}
