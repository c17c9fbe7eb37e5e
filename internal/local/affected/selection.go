package affected

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/sets"
)

// A Selection is what to test, and why.
type Selection struct {
	Packages []Choice // sorted by folder
	// Everything says why no package could be left out, or is "".
	Everything string
	// Unbuilt lists the changed Go files that this build leaves out, by their tags, platform or folder.
	Unbuilt []string

	graph *graph
}

// A Choice is one package to test.
type Choice struct {
	Module     string `json:"module"` // the module's folder, from the root
	Dir        string `json:"dir"`    // the package's folder, from the root
	ImportPath string `json:"package"`
	Why        string `json:"why"`
	// Uncached is set where go test's cache cannot be relied on to see the change.
	Uncached bool `json:"uncached"`
}

// Widen returns the selection of every package.
func (s Selection) Widen(why string, uncached bool) Selection {
	chosen := s.Packages
	s.Packages, s.Everything = nil, why
	for _, pkg := range s.graph.own {
		stale := uncached || slices.ContainsFunc(chosen, func(c Choice) bool { return c.Dir == pkg.Dir && c.Uncached })
		s.Packages = append(s.Packages, Choice{pkg.Module, pkg.Dir, pkg.ImportPath, why, stale})
	}
	return s
}

// Has reports whether s holds the package in dir.
func (s Selection) Has(dir string) bool {
	return slices.ContainsFunc(s.Packages, func(c Choice) bool { return c.Dir == dir })
}

// Only returns the part of s for which keep holds.
func (s Selection) Only(keep func(Choice) bool) Selection {
	s.Packages = sets.Where(s.Packages, keep)
	return s
}

// Named returns the packages that go test's patterns name from the folder dir, and the folders of s that they leave out.
// A pattern reaches into another module only for the packages of s.
func (s Selection) Named(dir string, patterns []string) (named Selection, left []string, err error) {
	all, chosen := s.Widen("it was named", false), map[string]bool{}
	for _, pattern := range patterns {
		isFolder, found := strings.HasPrefix(pattern, "."), false
		start, _, _ := strings.Cut(pattern, "...")
		module := gotool.Nearest(s.graph.modules, path.Join(dir, start))
		for _, c := range all.Packages {
			inReach := c.Module == module || module == "" || s.Has(c.Dir)
			byFolder := isFolder && inReach && gotool.Matches(path.Join(dir, pattern), c.Dir)
			if byFolder || pattern == "all" || !isFolder && gotool.Matches(pattern, c.ImportPath) {
				chosen[c.Dir], found = true, true
			}
		}
		if !found {
			return s, nil, fmt.Errorf("%q matches no package of this project: give a folder or an import path, as in ./... or ./api", pattern)
		}
	}
	for _, c := range s.Packages {
		if !chosen[c.Dir] {
			left = append(left, c.Dir)
		}
	}
	named = all.Only(func(c Choice) bool { return chosen[c.Dir] })
	if len(named.Packages) < s.Total() {
		named.Everything = ""
	}
	return named, left, nil
}

// Unloaded returns the modules that are left out, because they have no tests and do not load.
func (s Selection) Unloaded() []string { return s.graph.unloaded }

// Total returns how many packages there were to choose from.
func (s Selection) Total() int { return len(s.graph.own) }

// Targets groups the selection into as few runs of go test as it allows.
// skip holds the -skip pattern of each folder that has one of its own.
func (s Selection) Targets(r gotool.Runner, skip map[string]string) []gotool.Target {
	_, counted := r.Line().Value("count") // Any count turns the cache off.
	var groups []gotool.Target
	for _, c := range s.Packages {
		t := gotool.Target{Module: c.Module, Flags: slices.Clone(s.graph.rebuild)}
		if c.Uncached && !counted {
			t.Flags = append(t.Flags, "-count=1")
		}
		if skip[c.Dir] != "" {
			t.Flags = append(t.Flags, "-skip="+skip[c.Dir])
		}
		i := slices.IndexFunc(groups, func(g gotool.Target) bool { return g.Module == t.Module && slices.Equal(g.Flags, t.Flags) })
		if i < 0 {
			i, groups = len(groups), append(groups, t)
		}
		groups[i].Packages = append(groups[i].Packages, gotool.Local(c.Module, c.Dir))
	}
	var targets []gotool.Target
	for _, t := range groups {
		if len(t.Packages) == max(s.Total(), 2) && len(s.graph.modules) == 1 {
			t.Packages = []string{"./..."}
		}
		// Windows limits the length of a command line.
		for t.Packages = range slices.Chunk(t.Packages, 400) {
			targets = append(targets, t)
		}
	}
	return targets
}
