package golden

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/sets"
)

// namedFolders hold files that are found by the name of a test function.
var namedFolders = []string{"testdata/fuzz", ".snapshots"}

// findOrphans reports the corpus files and snapshots that stay behind when
// their test is renamed or moved: the corpus no longer runs, and the snapshot is recorded anew.
func (c *comparison) findOrphans() {
	var owned []change.Entry
	owner := map[string]string{} // the package's folder, by owned path
	for _, f := range c.tests {
		dir := path.Dir(f.Path)
		for _, folder := range namedFolders {
			top, _, _ := strings.Cut(folder, "/")
			if !f.Base.Exists() || !c.head.Entry(path.Join(dir, top)).Exists() {
				continue
			}
			for _, e := range c.head.List(path.Join(dir, folder)) {
				if owner[e.Path] == "" {
					owned, owner[e.Path] = append(owned, e), dir
				}
			}
		}
	}
	if len(owned) == 0 {
		return
	}
	bases, heads := change.Sides(c.tests)
	before, after := c.base.declaredTests(bases), c.head.declaredTests(heads)
	if !slices.ContainsFunc(slices.Collect(maps.Keys(after)), func(test string) bool { return !before[test] }) {
		return // nothing was renamed or moved; a test that is simply gone is another rule's finding
	}
	for _, e := range owned {
		test, _, _ := strings.Cut(stem(e.Path), "-")
		if key := path.Join(owner[e.Path], test); !before[key] || after[key] {
			continue
		}
		rule, files := finding.GoldenChanged, []change.Entry{e}
		if e.Kind == change.Dir {
			rule, files = finding.CaseRemoved, c.head.List(e.Path)
		}
		for _, file := range files {
			c.losses = append(c.losses, loss{
				rule: rule, severity: finding.Stop, tier: finding.Lost, path: file.Path, edit: edit{line: 1},
				what: "no test reads this file, now that there is no " + test,
			})
		}
	}
}

// declaredTests returns the set of "folder/TestName".
func (s *side) declaredTests(files []change.Entry) map[string]bool {
	tests := map[string]bool{}
	for _, f := range s.Read(regular(files)...) {
		if file, err := f.Outline(); err == nil {
			for _, test := range file.Tests {
				tests[path.Join(path.Dir(f.Path), test.Name)] = true
			}
		}
	}
	return tests
}

// findUnlisted reports the files that stay in place while the glob that found them is narrowed.
func (c *comparison) findUnlisted() {
	for _, dir := range c.foldersWithEditedGlobs() {
		old, now := c.base.readersIn(dir), c.head.readersIn(dir)
		files := c.head.Below(path.Join(dir, "testdata"), nil)
		cases := map[string]bool{}
		for _, e := range files {
			if now.lists(e.Path) {
				cases[caseOf(e.Path)], cases[path.Dir(e.Path)] = true, true
			}
		}
		if len(cases) == 0 {
			continue // a glob that finds nothing here was not understood
		}
		for _, e := range files {
			rest, wasListed := old.listing(e.Path)
			// A glob that finds a file's companion still runs its case.
			caseRuns := cases[caseOf(e.Path)] || rest != "" && cases[path.Dir(e.Path)]
			if !wasListed || caseRuns || now.names(e.Path) {
				continue
			}
			if c.base.Entry(e.Path).Exists() {
				c.losses = append(c.losses, loss{
					rule: finding.CaseRemoved, severity: finding.Stop, path: e.Path, edit: edit{line: 1},
					what: "the glob by which the tests found this file no longer matches it",
				})
			}
		}
	}
}

// foldersWithEditedGlobs returns the packages with testdata in which a test file still calls Glob, but has lost a line that did.
func (c *comparison) foldersWithEditedGlobs() (dirs []string) {
	edited := sets.Where(c.tests, func(f change.File) bool {
		return f.Base.Exists() && f.Head.Exists() && c.head.Entry(path.Join(path.Dir(f.Path), "testdata")).Exists()
	})
	bases, heads := change.Sides(edited)
	for i, after := range c.head.sources(heads) {
		if !strings.Contains(after, "Glob(") {
			continue
		}
		for line := range strings.Lines(c.base.sources(bases[i : i+1])[0]) {
			if strings.Contains(line, "Glob(") && !strings.Contains(after, strings.TrimSpace(line)) {
				dirs = append(dirs, path.Dir(heads[i].Path))
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
