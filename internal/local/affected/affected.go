// Package affected selects the packages whose tests a change can reach.
//
// A file reaches the package that compiles or embeds it, every importer of that
// package, and the packages that read it at run time. Whatever cannot be traced
// selects everything.
package affected

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/settings"
)

// A Project is the tree under test.
type Project struct {
	Files []change.Entry
	// Read returns a file's content, or a link's target. It must be the one that the entry's ID names.
	Read   func(change.Entry) ([]byte, error)
	Inputs []settings.Input
	Memo   string // a file that keeps what was read for the next time, or ""
}

// ErrNoModule means that there is nothing for go test to run in.
var ErrNoModule = errors.New("no Go module in this repository: create one with go mod init, or run guard where go.mod is")

// Modules returns the folders of the project's modules.
func (p Project) Modules() ([]string, error) {
	names := make([]string, len(p.Files))
	for i, f := range p.Files {
		names[i] = f.Path
	}
	if modules := gotool.Modules(names); len(modules) > 0 {
		return modules, nil
	}
	return nil, ErrNoModule
}

// Documents reports whether every path is that of a document. Code may still use one.
func Documents(paths []string) bool {
	return !slices.ContainsFunc(paths, func(name string) bool { return !isDocument(name) })
}

// DocsOnly reports whether changed holds nothing but documents that no code
// embeds or names. It does not need the go tool.
func (p Project) DocsOnly(changed []string) (bool, error) {
	changed = p.throughLinks(changed)
	if !Documents(changed) || slices.ContainsFunc(changed, p.Declares) {
		return false, nil
	}
	c, err := p.code(nil)
	return err == nil && !slices.ContainsFunc(changed, c.includes) && len(c.uses(changed)) == 0, err
}

// Select returns the packages that the changed paths can reach.
func (p Project) Select(l Listing, changed []string) (Selection, error) {
	changed = p.throughLinks(changed)
	g, err := p.link(l, changed)
	if err != nil {
		return Selection{}, err
	}
	s, doubt := Selection{graph: g}, g.broken
	uses := p.allUses(g, changed)
	owned, isData := map[string]bool{}, map[string]bool{}
	for _, u := range uses {
		owned[u.file] = owned[u.file] || !u.guessed
		isData[u.file] = isData[u.file] || u.data
	}
	exists := map[string]bool{}
	for _, f := range p.Files {
		exists[f.Path] = f.Kind == change.Regular
	}
	for _, name := range changed {
		isOwnSource := path.Ext(name) == ".go" && !IsTestData(name) && !inFolder(name, "vendor") && !isData[name]
		unbuilt := isOwnSource && exists[name] && !g.compiles(name)
		if unbuilt {
			s.Unbuilt = append(s.Unbuilt, name)
		}
		switch {
		case isModuleFile(name):
			doubt = cmp.Or(doubt, name+" changed")
		case unbuilt && gotool.IsTest(name): // its folder may have no package in this build
		case !owned[name] && !isDocument(name):
			doubt = cmp.Or(doubt, "no package owns "+name)
		}
	}
	s.Packages = g.reach(uses)
	switch {
	case doubt != "":
		return s.Widen(doubt, true), nil
	case !slices.ContainsFunc(s.Packages, func(c Choice) bool { return g.byDir[c.Dir].HasTests() }):
		return s.Widen("no test reaches the change", false), nil
	}
	return s, nil
}

// allUses ties the changed files to packages, with the surest ties first.
func (p Project) allUses(g *graph, changed []string) []use {
	var uses []use
	for _, name := range changed {
		uses = append(uses, slices.Concat(g.owners(name), p.declaredUses(g, name), g.includers(name))...)
	}
	uses = append(uses, g.uses(changed)...)
	inAProgram := slices.ContainsFunc(uses, func(u use) bool { return u.compiled && u.spreads }) ||
		slices.ContainsFunc(changed, func(name string) bool { return isCode(name) && !gotool.IsTest(name) })
	if inAProgram {
		uses = append(uses, g.builders()...)
	}
	return uses
}

// Users returns the part of s that is seen to use one of the files, and those of the files that anything uses.
// Unlike Select, it takes a file that cannot be traced to be unused.
func (p Project) Users(s Selection, files []string) (users Selection, used []string) {
	var uses []use
	if len(files) > 0 {
		uses = p.allUses(s.graph, files)
	}
	for _, u := range uses {
		if u.file != "" {
			used = append(used, u.file)
		}
	}
	slices.Sort(used)
	reached := map[string]bool{}
	for _, c := range s.graph.reach(uses) {
		reached[c.Dir] = true
	}
	return s.Only(func(c Choice) bool { return reached[c.Dir] }), slices.Compact(used)
}

// throughLinks adds the other paths under which symbolic links show the changed files.
func (p Project) throughLinks(changed []string) []string {
	all := slices.Clone(changed)
	for _, f := range p.Files {
		if f.Kind != change.Symlink {
			continue
		}
		to, err := p.Read(f)
		target := path.Join(path.Dir(f.Path), string(to))
		for _, name := range changed {
			if err == nil && gotool.Within(name, target) {
				all = append(all, path.Join(f.Path, strings.TrimPrefix(name, target)))
			}
		}
	}
	return all
}

func coversAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Covers(pattern, name) })
}

// Declares reports whether the settings list name as an input of some tests.
func (p Project) Declares(name string) bool {
	return slices.ContainsFunc(p.Inputs, func(input settings.Input) bool { return coversAny(input.Files, name) })
}

func (p Project) declaredUses(g *graph, name string) []use {
	var uses []use
	for _, input := range p.Inputs {
		for _, pkg := range g.own {
			if coversAny(input.Files, name) && coversAny(input.Packages, pkg.Dir) {
				uses = append(uses, use{dir: pkg.Dir, file: name, why: "the settings list " + name + " as its input", data: true})
			}
		}
	}
	return uses
}
