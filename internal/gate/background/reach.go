package background

import (
	"bytes"
	"cmp"
	"context"
	"go/ast"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/production"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/load"
)

const (
	maxTests   = 5    // of one file
	maxHeader  = 2000 // bytes, of the comments that start a file
	maxVisited = 150  // declarations, from one test
)

// A walker follows the names in an old test to the production code that the change edits.
type walker struct {
	base    *load.Side
	hunks   []production.Hunk
	uses    map[ast.Node][]analyzer.Source
	reached map[search]map[int]route // by the hunk's index
}

// A search goes from a test to what it uses directly, or else further.
type search struct {
	test  *analyzer.Test
	isFar bool
}

// A route is how a test comes to a hunk.
type route struct {
	distance int
	in       analyzer.Source // a declaration
}

// addProduction gives each stop the edits to the code that bear on it.
func (c Change) addProduction(ctx context.Context, stops []*finding.Finding) {
	hunks, _ := production.Hunks(c.Change)
	if len(hunks) == 0 {
		c.addModules(stops)
		return
	}
	base, _ := load.Sides(c.Change)
	isNoHelp := map[string]bool{} // Code for tests is no production code, and generated code follows some other edit.
	for _, f := range c.Files {
		if production.IsCode(f.Path) && f.Base.Exists() {
			data := base.Read(f.Base)[0].Data
			isNoHelp[f.Path] = bytes.Contains(data, []byte(`"testing"`)) || bytes.Contains(data[:min(len(data), maxHeader)], []byte("// Code generated "))
		}
	}
	hunks = slices.DeleteFunc(hunks, func(h production.Hunk) bool { return isNoHelp[h.Path] })
	w := walker{base, withoutNoise(hunks), map[ast.Node][]analyzer.Source{}, map[search]map[int]route{}}
	for _, f := range stops {
		if ctx.Err() != nil || !f.Rule.FollowsCode() {
			continue
		}
		routes, isFar := map[int]route{}, mayBearFromAfar(f, w.hunks)
		for _, test := range slices.Backward(w.testsOf(f)) {
			maps.Copy(routes, w.walk(ctx, search{test, isFar}))
		}
		f.Production = bearingOn(f, w.hunks, routes)
	}
}

// addModules gives each edited expectation the edits to the dependencies in go.mod, if it can give them all.
// It is for a change that edits no code, so that those are the likely cause.
func (c Change) addModules(stops []*finding.Finding) {
	hunks, _ := production.ModuleHunks(c.Change)
	hunks = slices.DeleteFunc(hunks, func(h production.Hunk) bool { return !strings.Contains(h.Before+h.After, "/") })
	for _, f := range stops {
		for _, h := range hunks {
			if f.Rule.Tier() == finding.Changed && len(hunks) <= maxHunks {
				f.Production = append(f.Production, h.Hunk)
			}
		}
	}
}

// testsOf returns the base's test that a finding is about, or the first few of a deleted file.
func (w *walker) testsOf(f *finding.Finding) []*analyzer.Test {
	if f.Rule == finding.TestFileDeleted {
		if summary, err := w.base.Read(w.base.Entry(f.Old.Path))[0].Summary(); err == nil {
			return summary.Tests[:min(len(summary.Tests), maxTests)]
		}
	}
	if test := w.testOf(f); test != nil {
		return []*analyzer.Test{test}
	}
	return nil
}

// testOf returns the base's test that a finding is about, or nil.
func (w *walker) testOf(f *finding.Finding) *analyzer.Test {
	if f.Test == "" {
		return nil
	}
	name := cmp.Or(f.Old.Path, f.Path)
	function, _, _ := strings.Cut(f.Test, "/")
	for _, file := range slices.Concat(w.base.Read(w.base.Entry(name)), w.base.TestFiles(path.Dir(name))) {
		if file.Path != name && !load.Mentions(file.Data, function) {
			continue
		}
		if summary, err := file.Summary(); err == nil {
			for _, test := range summary.Tests {
				if strings.HasPrefix(f.Test+"/", test.Name+"/") {
					return test
				}
			}
		}
	}
	return nil
}

// walk goes breadth first, and stops a step after it has found something: what lies deeper explains less.
func (w *walker) walk(ctx context.Context, s search) map[int]route {
	if routes, known := w.reached[s]; known {
		return routes
	}
	routes, seen := map[int]route{}, map[ast.Node]bool{}
	level := []analyzer.Source{s.test.Source}
	for distance, isLast := 0, false; len(level) > 0 && !isLast; distance++ {
		isLast = len(routes) > 0 || !s.isFar
		var next []analyzer.Source
		for _, source := range level {
			if len(seen) > maxVisited || ctx.Err() != nil {
				break
			}
			for _, d := range w.usedBy(source) {
				if seen[d.Node] {
					continue
				}
				seen[d.Node], next = true, append(next, d)
				first := d.Line()
				last := first + bytes.Count(d.Bytes(), []byte("\n"))
				for i, h := range w.hunks {
					if _, known := routes[i]; !known && h.Path == d.File.Path && h.First <= last && h.Last >= first {
						routes[i] = route{distance, d}
					}
				}
			}
		}
		if level = next; len(routes) == len(w.hunks) {
			break
		}
	}
	w.reached[s] = routes
	return routes
}

// usedBy returns the repository's declarations that a piece of source names. A method of an interface stands for those of that name beside it.
func (w *walker) usedBy(source analyzer.Source) []analyzer.Source {
	if decls, known := w.uses[source.Node]; known {
		return decls
	}
	var decls []analyzer.Source
	ast.Inspect(source.Node, func(n ast.Node) bool {
		if _, isName := n.(*ast.Ident); !isName {
			return true
		}
		o := w.base.ObjectOf(analyzer.Source{File: source.File, Node: n})
		if o == nil {
			return true
		}
		switch node := o.Node.(type) {
		case *ast.TypeSpec: // To name a type runs none of its code.
		case *ast.Field:
			if _, isMethod := node.Type.(*ast.FuncType); isMethod {
				for _, d := range w.base.Methods(o.Dir, o.Name) {
					if d.Open() == nil {
						decls = append(decls, d.Source)
					}
				}
			}
		default:
			decls = append(decls, analyzer.Source{File: o.Decl.File, Node: node})
		}
		return true
	})
	w.uses[source.Node] = decls
	return decls
}
