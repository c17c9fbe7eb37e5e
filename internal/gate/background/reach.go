package background

import (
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
	"github.com/testguard/testguard/internal/textdiff"
)

const (
	maxTests   = 5   // of one file
	maxHunks   = 3   // for one finding
	maxVisited = 150 // declarations, from one test
	maxLead    = 4   // lines, above the one that matters
	maxLines   = 40  // of each side of a hunk
)

// A walker follows the names in an old test to the production code that the change edits.
type walker struct {
	base    *load.Side
	hunks   []production.Hunk
	uses    map[ast.Node][]analyzer.Source
	reached map[*analyzer.Test]map[int]route // by the hunk's index
}

// A route is how a test comes to a hunk.
type route struct {
	distance int
	in       analyzer.Source // a declaration
}

// addProduction gives each stop the edits that its test reaches. Without a test, as for a golden, it takes those that share the stop's words.
func (c Change) addProduction(ctx context.Context, stops []*finding.Finding) {
	hunks, _ := production.Hunks(c.Change)
	if len(hunks) == 0 {
		c.addModules(stops)
		return
	}
	base, _ := load.Sides(c.Change)
	w := walker{base, hunks, map[ast.Node][]analyzer.Source{}, map[*analyzer.Test]map[int]route{}}
	for _, f := range stops {
		if ctx.Err() != nil || !f.Rule.FollowsCode() {
			continue
		}
		routes := map[int]route{}
		for _, test := range slices.Backward(w.testsOf(f)) {
			maps.Copy(routes, w.walk(ctx, test))
		}
		if f.Production = w.likeliest(f, routes); f.Rule == finding.TestRetired { // Its message says the rest.
			f.Production = f.Production[:min(len(f.Production), 1)]
		}
	}
}

// addModules gives each edited expectation the edits to go.mod. It is for a change that edits no code, so that those are the likely cause.
func (c Change) addModules(stops []*finding.Finding) {
	hunks, _ := production.ModuleHunks(c.Change)
	for _, f := range stops {
		for _, h := range hunks[:min(len(hunks), maxHunks)] {
			if f.Rule.Tier() == finding.Changed {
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

// likeliest prefers an edit that shares words with the finding's, and then one that is near the test.
func (w *walker) likeliest(f *finding.Finding, routes map[int]route) (hunks []finding.Hunk) {
	type candidate struct{ index, shared, distance int }
	var all []candidate
	words := production.WordsOf(f.Before, f.After)
	if f.Rule == finding.TestRetired { // The message names what is gone.
		words = production.WordsOf(f.Message, "")
	}
	for i, h := range w.hunks {
		way, isReached := routes[i]
		shared := sharedWords(words.Removed, h.Words.Removed) + sharedWords(words.Added, h.Words.Added)
		// A large edit shares words with anything.
		isAlike := f.Tier != finding.Lost && shared > 0 && 2*shared >= len(words.Removed)+len(words.Added) && len(h.Words.Removed)+len(h.Words.Added) < 40*shared
		if !isReached {
			way.distance = maxVisited
		}
		if isHelper := h.Path == f.Path || strings.Contains(f.Diff, "("+h.Path+"):"); (isReached || isAlike) && !isHelper {
			all = append(all, candidate{i, shared, way.distance})
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Or(b.shared-a.shared, a.distance-b.distance) })
	// That a test reaches an edit through other code says little, where it reaches many.
	if len(all) > 2*maxHunks && all[0].shared == 0 && all[0].distance > 0 && all[2*maxHunks].distance == all[0].distance {
		return nil
	}
	for _, c := range all[:min(len(all), maxHunks)] {
		if c.shared > 0 || all[0].shared == 0 && c.distance == all[0].distance {
			h := within(w.hunks[c.index], routes[c.index].in)
			h.Before = linesAbout(h.Before, words.Removed)
			h.After = linesAbout(h.After, words.Added)
			hunks = append(hunks, h)
		}
	}
	return hunks
}

// within leaves out the removed lines above the declaration, if there is one, by which a test comes to a hunk.
func within(h production.Hunk, d analyzer.Source) finding.Hunk {
	if d.Node != nil && h.First < d.Line() && h.Last >= d.Line() {
		lines := textdiff.Split(string(d.Lines()))
		if h.Before = strings.Join(lines[:min(len(lines), h.Last-d.Line()+1)], "\n"); h.First == 1 && h.After == "" { // The file is gone.
			h.Line = d.Line()
		}
	}
	return h.Hunk
}

// linesAbout returns one side of a hunk. A long one starts at the line that has most of the words.
func linesAbout(text string, words []string) string {
	lines := textdiff.Split(text)
	start, most := 0, 0
	for i, line := range lines {
		if n := sharedWords(textdiff.Fields(line), words); n > most {
			start, most = i, n
		}
	}
	if start >= maxLead {
		lines = append([]string{"..."}, lines[start:]...)
	}
	return strings.Join(lines[:min(len(lines), maxLines)], "\n")
}

// sharedWords counts the distinct words of some that are among others, and say something.
func sharedWords(some, others []string) (n int) {
	for _, word := range slices.Compact(slices.Sorted(slices.Values(some))) {
		isCommon := len(word) < 2 || slices.Contains([]string{"if", "err", "nil", "func", "return", "string", "ctx", "for", "range", "true", "false", "error", "int"}, word)
		if !isCommon && slices.Contains(others, word) {
			n++
		}
	}
	return n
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
func (w *walker) walk(ctx context.Context, test *analyzer.Test) map[int]route {
	if routes, known := w.reached[test]; known {
		return routes
	}
	routes, seen := map[int]route{}, map[ast.Node]bool{}
	level := []analyzer.Source{test.Source}
	for distance, isLast := 0, false; len(level) > 0 && !isLast; distance++ {
		isLast = len(routes) > 0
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
				last := first + strings.Count(d.Text(), "\n")
				for i, h := range w.hunks {
					if _, known := routes[i]; !known && h.Path == d.File.Path && h.First <= last && h.Last >= first {
						routes[i] = route{distance, d}
					}
				}
			}
		}
		level = next
	}
	w.reached[test] = routes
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
