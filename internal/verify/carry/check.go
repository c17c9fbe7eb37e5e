package carry

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/types"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/testguard/testguard/internal/gotool"
)

// A fileLine is a line of a file.
type fileLine struct {
	path string
	line int
}

// A problem is an error in a file of the overlay.
type problem struct {
	fileLine
	message string
	mend    *mend // set if it is only a name that nothing uses
}

// A focus is the line on which starts the one declaration whose body is checked.
type focus fileLine

var everything focus

// A syntax is a parsed text.
type syntax struct {
	text          []byte
	full, outline *ast.File
	problems      []problem
}

// A checked is the outcome of checking one package.
type checked struct {
	files    []*ast.File
	imports  map[string]*types.Package
	types    *types.Package
	info     *types.Info
	problems []problem
}

// A check is one look at a folder's test program, with some files overlaid. A nil text removes its file.
type check struct {
	*Build
	dir      string
	overlay  map[string][]byte
	focus    focus
	done     map[string]*checked
	affected map[string]bool // see isAffected
	problems []problem
}

func (b *Build) check(dir string, overlay map[string][]byte, f focus) *check {
	c := &check{Build: b, dir: dir, overlay: overlay, focus: f, done: map[string]*checked{}, affected: map[string]bool{}}
	if l := b.folders[dir]; l != nil {
		c.source(l, false)
		c.source(l, true)
	}
	return c
}

// Import checks from source the packages that the overlay can alter, so that each type has one identity.
func (c *check) Import(imported string) (*types.Package, error) {
	l := c.packages[imported]
	switch {
	case imported == "unsafe":
		return types.Unsafe, nil
	case l == nil:
		return nil, errors.New("no such package")
	case !c.isAffected(l):
		return c.read(l)
	}
	if result := c.source(l, false); result != nil {
		return result.types, nil
	}
	return nil, errors.New("import cycle")
}

func (c *check) isAffected(l *gotool.Package) bool {
	if _, known := c.affected[l.ImportPath]; !known {
		c.affected[l.ImportPath] = l.Dir == c.dir
		for name := range c.overlay {
			c.affected[l.ImportPath] = c.affected[l.ImportPath] || strings.HasPrefix(name, l.Dir) && path.Dir(name) == l.Dir
		}
		c.affected[l.ImportPath] = c.affected[l.ImportPath] || slices.ContainsFunc(l.Imports, func(imported string) bool {
			return c.packages[imported] != nil && c.isAffected(c.packages[imported])
		})
	}
	return c.affected[l.ImportPath]
}

// source checks a package or its external tests, unless nothing has changed since the last time. It returns nil in a cycle.
func (c *check) source(l *gotool.Package, external bool) *checked {
	id := l.ImportPath
	if external {
		id += "_test"
	}
	if result, started := c.done[id]; started {
		return result
	}
	c.done[id] = nil
	now := &checked{imports: map[string]*types.Package{}, files: c.filesOf(l, external)}
	for _, f := range now.files {
		for _, spec := range f.Imports {
			if _, known := now.imports[importPath(spec)]; !known {
				now.imports[importPath(spec)], _ = c.Import(importPath(spec)) // The type checker reports it.
			}
		}
	}
	if last := c.checked[id]; last != nil && slices.Equal(last.files, now.files) && maps.Equal(last.imports, now.imports) {
		now = last
	} else {
		now.info = &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
		config := types.Config{Importer: c, FakeImportC: true, Error: func(err error) { now.problems = c.addProblem(now.problems, err) }}
		now.types, _ = config.Check(id, c.fset, now.files, now.info)
	}
	c.done[id], c.checked[id], c.problems = now, now, append(c.problems, now.problems...)
	return now
}

func (c *check) filesOf(l *gotool.Package, external bool) (files []*ast.File) {
	listed := slices.Concat(l.GoFiles, l.CgoFiles)
	if l.Dir == c.dir {
		listed = slices.Concat(listed, l.TestGoFiles, l.XTestGoFiles)
	}
	var names []string
	for _, name := range listed {
		names = append(names, path.Join(l.Dir, name))
	}
	for _, name := range slices.Sorted(maps.Keys(c.overlay)) {
		if path.Dir(name) == l.Dir && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		text, overlaid := c.overlay[name]
		if overlaid && text == nil {
			continue
		}
		s := c.parse(name, text)
		if isExternal := gotool.IsTest(name) && strings.HasSuffix(s.full.Name.Name, "_test"); isExternal != external {
			continue
		}
		switch c.problems = append(c.problems, s.problems...); {
		case overlaid && c.focus == everything:
			files = append(files, s.full)
		case name == c.focus.path:
			files = append(files, outline(s.full, func(d ast.Decl) bool {
				return c.fset.PositionFor(d.Pos(), false).Line <= c.focus.line && c.focus.line <= c.fset.PositionFor(d.End(), false).Line
			}))
		default:
			files = append(files, s.outline)
		}
	}
	return files
}

// parse takes the file from the disk if there is no text.
func (b *Build) parse(name string, text []byte) *syntax {
	if last := b.parsed[name]; last != nil && bytes.Equal(last.text, text) {
		return last
	}
	s, src := &syntax{text: text}, text
	if text == nil {
		src, _ = os.ReadFile(filepath.Join(b.root, filepath.FromSlash(name))) // Whatever needs it will not check.
	}
	var err error
	s.full, err = parser.ParseFile(b.fset, name, append([]byte{}, src...), parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		s.problems = []problem{{fileLine: fileLine{name, list[0].Pos.Line}, message: list[0].Msg}}
	}
	s.outline = outline(s.full, func(ast.Decl) bool { return false })
	b.parsed[name] = s
	return s
}

// outline returns a file without the code that no other declaration can see, but for those to keep.
func outline(f *ast.File, keep func(ast.Decl) bool) *ast.File {
	short := *f
	short.Decls = nil
	for _, d := range f.Decls {
		if fn, ok := d.(*ast.FuncDecl); ok && fn.Body != nil && !keep(d) {
			endless := *fn
			endless.Body = &ast.BlockStmt{Lbrace: fn.Body.Lbrace, Rbrace: fn.Body.Rbrace, List: []ast.Stmt{&ast.ForStmt{For: fn.Body.Lbrace, Body: &ast.BlockStmt{}}}}
			d = &endless
		} else if isBlank(d) && !keep(d) {
			continue
		}
		short.Decls = append(short.Decls, d)
	}
	return &short
}

// isBlank reports whether d is var _ = ..., as a container of specs is.
func isBlank(d ast.Decl) bool {
	group, ok := d.(*ast.GenDecl)
	if !ok || len(group.Specs) != 1 {
		return false
	}
	spec, ok := group.Specs[0].(*ast.ValueSpec)
	return ok && len(spec.Names) == 1 && spec.Names[0].Name == "_"
}

func (c *check) addProblem(problems []problem, err error) []problem {
	e, _ := errors.AsType[types.Error](err)
	at := c.fset.PositionFor(e.Pos, false)
	// A message that starts with a tab gives a second place for the last error.
	if c.overlay[at.Filename] == nil || strings.HasPrefix(e.Msg, "\t") {
		return problems
	}
	message, _, _ := strings.Cut(e.Msg, "\n")
	return append(problems, problem{fileLine{at.Filename, at.Line}, message, c.mendFor(c.parsed[at.Filename].full, e)})
}

// mendFor returns how to make use of an import or a variable that nothing uses, or nil.
func (c *check) mendFor(f *ast.File, e types.Error) *mend {
	if !e.Soft || !strings.Contains(e.Msg, "not used") {
		return nil
	}
	offset := c.fset.File(e.Pos).Offset
	for _, spec := range f.Imports {
		if spec.Pos() <= e.Pos && e.Pos < spec.End() { // Its init may still matter.
			return &mend{offset(spec.Pos()), offset(spec.Path.Pos()), "_ "}
		}
	}
	around, _ := astutil.PathEnclosingInterval(f, e.Pos, e.Pos+1)
	name, ok := around[0].(*ast.Ident)
	if !ok || !strings.HasPrefix(e.Msg, "declared") {
		return nil
	}
	use := fmt.Sprintf("; _ = %s;", name.Name)
	for i, n := range around {
		end := around[max(i-1, 0)].End()
		switch n := n.(type) {
		case *ast.BlockStmt, *ast.CaseClause:
		case *ast.IfStmt:
			end = n.Body.Lbrace + 1
		case *ast.RangeStmt:
			end = n.Body.Lbrace + 1
		case *ast.ForStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.CommClause:
			return nil
		default:
			continue
		}
		return &mend{offset(end), offset(end), use}
	}
	return nil
}

// visit calls see with each file that was checked, and with its types.
func (c *check) visit(see func(name string, f *ast.File, info *types.Info)) {
	for _, id := range slices.Sorted(maps.Keys(c.done)) {
		for _, f := range c.done[id].files {
			if name := c.fset.PositionFor(f.FileStart, false).Filename; c.overlay[name] != nil {
				see(name, f, c.done[id].info)
			}
		}
	}
}
