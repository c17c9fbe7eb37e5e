package carry

import (
	"bytes"
	"go/ast"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/treediff"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/gotool"
)

// Code is the Go code that a change edits on the side of the tests.
type Code struct {
	tree       change.Tree               // the base
	base, head map[string]*analyzer.File // by path
	twins      map[*analyzer.Decl]*analyzer.Decl
	added      map[*analyzer.Decl]bool
}

// Read pairs the declarations in those of a change's files that belong to the tests. The judge's edits tell which tests were renamed.
func Read(c change.Change, isTestSide map[string]bool, judged []finding.Edit) (*Code, error) {
	code := &Code{
		tree: c.Base, base: map[string]*analyzer.File{}, head: map[string]*analyzer.File{},
		twins: map[*analyzer.Decl]*analyzer.Decl{}, added: map[*analyzer.Decl]bool{},
	}
	var old, now []*analyzer.Decl
	for _, f := range c.Files {
		if !isTestSide[f.Path] || !gotool.IsCode(f.Path) {
			continue
		}
		was, err := parse(c.Base, f.Path)
		if err != nil {
			return nil, err
		}
		is, err := parse(c.Head, f.Path)
		if err != nil {
			return nil, err
		}
		if was != nil {
			code.base[f.Path], old = was, append(old, was.Decls...)
		}
		if is != nil {
			code.head[f.Path], now = is, append(now, is.Decls...)
		}
	}
	for _, pair := range treediff.Pairs(old, now, renamed(old, now, judged)) {
		if pair.Old == nil {
			code.added[pair.New] = true
		} else {
			code.twins[pair.Old] = pair.New
		}
	}
	return code, nil
}

// renamed returns, for each old test, the one of another name in which an edit to it lies.
func renamed(old, now []*analyzer.Decl, judged []finding.Edit) map[*analyzer.Decl]*analyzer.Decl {
	byKey := map[string][]*analyzer.Decl{}
	for _, d := range old {
		if d.Test != nil {
			byKey[d.Key()] = append(byKey[d.Key()], d)
		}
	}
	twins := map[*analyzer.Decl]*analyzer.Decl{}
	for _, e := range judged {
		if len(byKey[e.In]) == 0 || e.After == "" {
			continue
		}
		for _, d := range now {
			if d.File.Path == e.Path && d.Test != nil && d.Key() != e.In && Spans(d.Source, e.Line) {
				near := slices.IndexFunc(byKey[e.In], func(was *analyzer.Decl) bool { return path.Dir(was.File.Path) == path.Dir(e.Path) })
				twins[byKey[e.In][max(near, 0)]] = d
			}
		}
	}
	return twins
}

// parse returns nil for a file that is absent, or that the compiler will refuse.
func parse(t change.Tree, name string) (*analyzer.File, error) {
	blob, err := change.ReadFile(t, name)
	file, _ := analyzer.Parse(name, blob.Data)
	return file, err
}

// Home returns the folder to which the change takes the declaration on a line of the base.
// One that is gone goes with the first of its folder that is not.
func (c *Code) Home(name string, line int) string {
	if f := c.base[name]; f != nil {
		for _, d := range f.Decls {
			if twin := c.twins[d]; twin != nil && Spans(d.Source, line) {
				return path.Dir(twin.File.Path)
			}
		}
	}
	for _, other := range slices.Sorted(maps.Keys(c.base)) {
		for _, d := range c.base[other].Decls {
			if twin := c.twins[d]; twin != nil && d.Test != nil && path.Dir(other) == path.Dir(name) {
				return path.Dir(twin.File.Path)
			}
		}
	}
	return path.Dir(name)
}

// Origin returns the base's version of the declaration on a line of the head, or nil.
func (c *Code) Origin(name string, line int) *analyzer.Decl {
	for old, twin := range c.twins {
		if twin != nil && twin.File.Path == name && Spans(twin.Source, line) {
			return old
		}
	}
	return nil
}

// Keeps reports whether the head has a version of the declaration on a line of the base.
func (c *Code) Keeps(name string, line int) bool {
	return c.base[name] == nil || slices.ContainsFunc(c.base[name].Decls, func(d *analyzer.Decl) bool { return c.twins[d] != nil && Spans(d.Source, line) })
}

func importPath(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, "\"`") }

// Spans reports whether a line is one of those of s.
func Spans(s analyzer.Source, line int) bool {
	return s.Line() <= line && line <= s.Line()+bytes.Count(s.Bytes(), []byte("\n"))
}
