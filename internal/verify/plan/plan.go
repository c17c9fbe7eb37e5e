// Package plan decides, from syntax alone, what guard verify runs: which of a
// change's files belong to the tests, and which of the base's tests they reach.
package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/settings"
)

// A Plan is the part of a change to undo, and the tests to run then.
type Plan struct {
	// Old holds the changed files of the test side, which stay as the base has them.
	Old map[string]bool
	// Helpers reports whether a Go file that is no test file, changed or not, serves only tests.
	Helpers func(name string) bool
	// Packages is sorted by folder.
	Packages []Package
}

// A Package is a folder's selected tests, in source order.
type Package struct {
	Dir   string
	Tests []*Test
}

// Style says what runs a test.
type Style uint8

// The styles. All but Plain run inside a plain test, their runner.
const (
	Plain Style = iota // a test function, example or fuzz target
	Testify
	Gocheck
	Ginkgo
)

// A Test is one test of the base.
type Test struct {
	analyzer.Source
	Name  string // as in a finding
	Style Style
	// Runners are the functions that go test must run for it: a Plain test's is itself.
	Runners []string
	Suites  []string // the types whose Method it is
	Method  string
	// Group is set for a whole suite or container, which stands for the tests in
	// it that syntax does not show, such as the methods of an imported type.
	Group  bool
	Causes []Cause
}

// A Cause is a part of the change that reaches a test.
type Cause struct {
	Path string
	Name string // a declaration's key, or "" for the whole file
	// Content names what the change did there, without line numbers.
	Content string
	// From and To are the lines that a helper has in the head's file, if it is still there.
	From, To int
}

type planner struct {
	files      []change.File
	settings   settings.Settings
	base, head *tree
	follows    func(name string) bool // the files, other than test files, through which tests are reached; may be nil
	folders    map[string]*folder
	answers    map[string]bool // see remember
	paths      map[*piece][]string
	embeds     map[string][]string // see embedded
}

func newPlanner(c change.Change, s settings.Settings, base, head *load.Side) *planner {
	return &planner{
		files: c.Files, settings: s, base: &tree{Side: base}, head: &tree{Side: head},
		folders: map[string]*folder{}, answers: map[string]bool{}, paths: map[*piece][]string{}, embeds: map[string][]string{},
	}
}

// Make plans the verification of c.
func Make(c change.Change, s settings.Settings) (Plan, error) {
	base, head := load.Sides(c)
	p := newPlanner(c, s, base, head)
	plan := Plan{Old: map[string]bool{}, Helpers: p.isHelper}
	code := map[string][]change.File{} // by folder
	var data []change.File
	for _, f := range c.Files {
		if !p.isTestSide(f) {
			continue
		}
		plan.Old[f.Path] = true
		switch {
		case s.Excludes(f.Path):
		case gotool.IsCode(f.Path) && f.Base.Kind == change.Regular && p.base.file(f.Path) == nil:
			_, err := p.base.read(f.Path).Summary()
			return Plan{}, cmp.Or(base.Err(), fmt.Errorf("the base's own tests cannot be built here: %s: %w", f.Path, err))
		case gotool.IsCode(f.Path):
			code[path.Dir(f.Path)] = append(code[path.Dir(f.Path)], f)
			if !gotool.IsTest(f.Path) {
				p.follows = p.isHelper
			}
		case f.Base.Exists():
			data, p.follows = append(data, f), p.isHelper
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(code)) {
		p.compare(dir, code[dir])
	}
	for _, f := range data {
		p.touch(p.readers(f.Path), Cause{Path: f.Path, Content: f.Base.ID + f.Head.ID})
	}
	for _, f := range c.Files {
		if path.Base(f.Path) == "go.mod" && !s.Excludes(f.Path) {
			for _, dir := range p.hiddenBy(path.Dir(f.Path)) {
				p.touch(p.folder(dir).pieces, Cause{Path: f.Path})
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(p.folders)) {
		if tests := p.selected(p.folders[dir]); len(tests) > 0 {
			plan.Packages = append(plan.Packages, Package{dir, tests})
		}
	}
	return plan, cmp.Or(base.Err(), head.Err())
}

// touch selects the tests that depend on any of pieces.
func (p *planner) touch(pieces []*piece, cause Cause) {
	for _, piece := range reach(pieces, p.users) {
		if piece.test != nil {
			piece.test.Causes = append(piece.test.Causes, cause)
		}
	}
}

// compare touches what the change alters or loses of a folder's test code, and
// what its new code reaches without being called.
func (p *planner) compare(dir string, files []change.File) {
	var before, after []*piece
	imports := map[string]int{} // for their effects alone; positive if the change adds one
	for _, f := range files {
		before, after = append(before, piecesOf(p.base.file(f.Path))...), append(after, piecesOf(p.head.file(f.Path))...)
		countBlankImports(imports, p.base.file(f.Path), -1)
		countBlankImports(imports, p.head.file(f.Path), +1)
	}
	lost, gained := without(before, after), without(after, before)
	for _, old := range lost {
		// Its successor is among the new pieces of the same name, or of any if it was renamed.
		successors := sets.Where(gained, func(now *piece) bool { return now.decl.Key() == old.decl.Key() })
		cause := Cause{Path: old.File.Path, Name: old.decl.Key()}
		if len(successors) == 0 {
			successors = slices.Clip(gained)
		} else if now := successors[0]; now.File.Path == cause.Path && now.decl.Test == nil && cause.Name != "_" {
			cause.From, cause.To = now.Line(), now.Line()+bytes.Count(now.Bytes(), []byte("\n"))
		}
		cause.Content = content(append(successors, old))
		same := slices.DeleteFunc(slices.Clone(p.folder(dir).pieces), func(piece *piece) bool { return piece.Node != old.Node })
		p.touch(same, cause)
	}
	for _, now := range gained {
		cause := Cause{Path: now.File.Path, Name: now.decl.Key(), Content: now.signature()}
		switch d := now.decl; {
		case now.ginkgo.Focused, now.runsFirst(after):
			p.touch(p.folder(dir).pieces, cause)
		case now.parent != nil || d.Test != nil:
		case d.Recv != "" && d.Func().Name.IsExported():
			p.touch(p.folder(dir).declaring[d.Recv], cause)
		case d.Recv == "" && types.Universe.Lookup(d.Key()) != nil:
			p.touch(p.folder(dir).mentioning[d.Key()], cause)
		}
	}
	for _, imported := range slices.Sorted(maps.Keys(imports)) {
		if imports[imported] != 0 {
			p.touch(p.folder(dir).pieces, Cause{Path: files[0].Path, Content: imported})
		}
	}
}

func countBlankImports(counts map[string]int, f *analyzer.File, sign int) {
	if f == nil {
		return
	}
	for _, spec := range f.Syntax.Imports {
		if spec.Name.String() == "_" && spec.Path.Value != `"embed"` {
			counts[spec.Path.Value] += sign
		}
	}
}

// without returns those of pieces that have no equal among others.
func without(pieces, others []*piece) []*piece {
	count := map[string]int{}
	for _, other := range others {
		count[other.signature()]++
	}
	return slices.DeleteFunc(slices.Clone(pieces), func(p *piece) bool {
		found := count[p.signature()] > 0
		if len(p.children) == 0 { // Equal containers are told apart by what they hold.
			count[p.signature()]--
		}
		return found
	})
}

func content(pieces []*piece) string {
	var signatures []string
	for _, p := range pieces {
		signatures = append(signatures, p.signature())
	}
	slices.Sort(signatures)
	return finding.Fingerprint("", signatures...)
}

// selected returns a folder's touched tests, and all that a touched runner runs.
func (p *planner) selected(f *folder) (tests []*Test) {
	for _, piece := range f.pieces {
		t := piece.test
		if t == nil || t.Node != piece.Node || p.settings.Excludes(t.File.Path) {
			continue
		}
		for _, name := range t.Runners {
			for _, runner := range f.declaring[name] {
				if runner.test != t && runner.test != nil {
					t.Causes = append(t.Causes, runner.test.Causes...)
				}
			}
		}
		if len(t.Causes) > 0 {
			slices.SortFunc(t.Causes, func(a, b Cause) int { return strings.Compare(a.Path+a.Content, b.Path+b.Content) })
			t.Causes, tests = slices.Compact(t.Causes), append(tests, t)
		}
	}
	return tests
}
