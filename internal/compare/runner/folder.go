package runner

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/git/change"
)

// A folder is a place that package patterns may take in.
type folder struct {
	path, importPath string
	module           string // the folder of its go.mod
	inWorkspace      bool
}

func (v *inventory) folder(dir string) *folder {
	if f := v.folders[dir]; f != nil {
		return f
	}
	f := &folder{path: dir, importPath: cmp.Or(v.ImportPath(dir), dir), module: cmp.Or(v.Module(dir).Root, ".")}
	f.inWorkspace = v.Entry(path.Join(dir, "go.work")).Exists() || dir != path.Dir(dir) && v.folder(path.Dir(dir)).inWorkspace
	v.folders[dir] = f
	return f
}

// walk returns the Go files in dir and, if deep, in the folders below it.
func (v *inventory) walk(dir string, deep bool) []change.Entry {
	skip := func(sub string) bool {
		name := path.Base(sub)
		isBorrowed := name == "vendor" || name == "node_modules"
		return !deep || !analyzer.IsVisible(name) || isBorrowed
	}
	return only(v.Below(dir, skip), func(e change.Entry) bool { return path.Ext(e.Path) == ".go" && analyzer.IsVisible(path.Base(e.Path)) })
}

// filesIn returns the test files of the folders that c may test.
func (v *inventory) filesIn(c *ci.Command) []change.Entry { return only(v.goFilesIn(c), isTestFile) }

func (v *inventory) goFilesIn(c *ci.Command) []change.Entry {
	var files []change.Entry
	for _, p := range c.Flags.Packages {
		if p.IsImport {
			files = append(files, v.walk(".", true)...)
		} else if isInside(p.Path) {
			files = append(files, v.walk(p.Path, p.Deep)...)
		}
	}
	slices.SortFunc(files, func(a, b change.Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(files)
}

func (f *folder) isIn(c *ci.Command) bool { return slices.ContainsFunc(c.Flags.Packages, f.matches) }

// matches reports whether a package pattern takes in the folder.
func (f *folder) matches(p ci.Packages) bool {
	name, inModule := f.path, !reaches(p.Path, f.module) || p.Path == f.module || f.inWorkspace
	if p.IsImport {
		name, inModule = f.importPath, true
	}
	isTaken := name == p.Path || p.Deep && inModule && reaches(p.Path, name)
	return isTaken && !slices.ContainsFunc(p.Except, func(expr string) bool { return analyzer.MatchRegexp(expr, f.importPath) })
}

// reaches reports whether the pattern dir/... takes in the folder sub, modules apart.
func reaches(dir, sub string) bool {
	rest, ok := strings.CutPrefix(sub+"/", dir+"/")
	return (ok || dir == ".") && analyzer.IsVisible(path.Join(rest, "x.go"))
}

// matching returns the files and folders that a glob matches.
func (v *inventory) matching(pattern string) (matches []change.Entry) {
	parents := []change.Entry{{Path: path.Dir(pattern)}}
	if strings.ContainsAny(path.Dir(pattern), "*?[") {
		parents = v.matching(path.Dir(pattern))
	}
	for _, parent := range parents {
		for _, e := range v.List(parent.Path) {
			if ok, _ := path.Match(pattern, e.Path); ok { // a bad pattern matches nothing
				matches = append(matches, e)
			}
		}
	}
	return matches
}

// filesAt returns the file at name, or all those below it.
func (v *inventory) filesAt(name string) (names []string) {
	if !isInside(name) || !v.Entry(name).Exists() {
		return nil
	}
	if v.Entry(name).Kind != change.Dir {
		return []string{name}
	}
	for _, e := range v.Below(name, nil) {
		names = append(names, e.Path)
	}
	return names
}

func isInside(name string) bool { return !path.IsAbs(name) && !strings.HasPrefix(name, "..") }

func isTestFile(e change.Entry) bool { return strings.HasSuffix(e.Path, "_test.go") }
