package testdiff

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
)

// symbols tells which names the change takes out of the code or brings in.
// That tells a rename from a swap, and a retired test from a removed one.
type symbols struct {
	*comparison
	counts   map[string]finding.Count
	baseRead bool
}

func (s *symbols) gone(name string) bool { n := s.count(name); return n.Head < n.Base }
func (s *symbols) came(name string) bool { n := s.count(name); return n.Head > n.Base }

func (s *symbols) count(name string) finding.Count {
	n, known := s.counts[name]
	if !known {
		n = finding.Count{Base: len(s.declarations(s.base, name)), Head: len(s.declarations(s.head, name))}
		s.counts[name] = n
	}
	return n
}

// declarations returns what declares the name in the changed files: a top-level declaration, a field or an interface's method.
func (s *symbols) declarations(of *side, name string) (found []ast.Node) {
	s.readBase()
	files := slices.DeleteFunc(slices.Clone(of.testCode), func(f *analyzer.File) bool { return !f.IsTest() || !load.Mentions(f.Src, name) })
	for _, f := range of.code {
		if load.Mentions(f.Data, name) {
			if file, err := f.Outline(); err == nil {
				files = append(files, file)
			}
		}
	}
	for _, file := range files {
		for _, d := range file.Decls {
			if slices.Contains(d.Names, name) {
				found = append(found, d.Node)
			} else if spec, ok := d.Node.(*ast.TypeSpec); ok && !file.IsTest() {
				found = append(found, membersNamed(spec, name)...)
			}
		}
	}
	return found
}

func membersNamed(spec *ast.TypeSpec, name string) (found []ast.Node) {
	ast.Inspect(spec.Type, func(n ast.Node) bool {
		if field, ok := n.(*ast.Field); ok && slices.ContainsFunc(field.Names, func(id *ast.Ident) bool { return id.Name == name }) {
			found = append(found, field.Type)
		}
		_, isSignature := n.(*ast.FuncType)
		return !isSignature
	})
	return found
}

// readBase reads the base's changed production code, which most changes never need.
func (s *symbols) readBase() {
	if !s.baseRead {
		s.baseRead = true
		files := s.base.read(s.change.Files, baseEntry, func(name string) bool { return !analyzer.IsTestFile(name) })
		for _, f := range s.change.Files {
			if files[f.Path] != nil {
				s.base.code = append(s.base.code, files[f.Path])
			}
		}
	}
}

// lostErrorResult reports whether fewer functions with that name return an error than before.
func (s *symbols) lostErrorResult(name string) bool {
	failing := func(of *side) int {
		return len(slices.DeleteFunc(s.declarations(of, name), func(n ast.Node) bool { return !returnsError(n) }))
	}
	return failing(s.head) < failing(s.base)
}

func returnsError(n ast.Node) bool {
	typ, _ := n.(*ast.FuncType)
	if fn, ok := n.(*ast.FuncDecl); ok {
		typ = fn.Type
	}
	return typ != nil && typ.Results.NumFields() > 0 && analyzer.TypeName(typ.Results.List[len(typ.Results.List)-1].Type) == "error"
}

// valueOf returns the value of a constant or variable of the repository's production code, or else t.
func (s *side) valueOf(t *term.Term) *term.Term {
	if t.Op == term.Name && t.At.File != nil {
		if d := s.Library(t.At.File, t.Pkg, t.Name); d != nil && d.Func() == nil {
			return cmp.Or(check.Value(d, t.Name, s), t)
		}
	}
	return t
}

// changed returns the change to the file at a path.
func (c *comparison) changed(name string) (change.File, bool) {
	i, found := slices.BinarySearchFunc(c.change.Files, name, func(f change.File, name string) int { return cmp.Compare(f.Path, name) })
	if !found {
		return change.File{}, false
	}
	return c.change.Files[i], true
}
