package analyzer

import (
	"cmp"
	"go/ast"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A File summarises one Go file. It is safe for concurrent use.
type File struct {
	Path       string
	Package    string
	Constraint Constraint
	Imports    map[string]string // import path by local name
	DotImports []string
	Decls      []*Decl
	Tests      []*Test // in source order; none unless the go tool takes the file for a test file
	Syntax     *ast.File
	Src        []byte

	lines      *token.File
	countLines func() // if set, it fills in lines; most outlines are never asked for one
	dir        string
	hashes     sync.Map // see Source.TextHash
	byKey      map[string]*Decl
	opened     sync.Once
	err        error // of opening
}

// IsTest reports whether the file is compiled only for tests.
func (f *File) IsTest() bool { return strings.HasSuffix(f.Path, "_test.go") }

// Uses reports whether the file imports a path that matches.
func (f *File) Uses(match func(importPath string) bool) bool {
	for _, importPath := range f.Imports {
		if match(importPath) {
			return true
		}
	}
	return slices.ContainsFunc(f.DotImports, match)
}

// Lookup returns the file's declaration with that key, opened, or nil.
func (f *File) Lookup(key string) *Decl {
	d := f.byKey[key]
	if d != nil {
		_ = d.Open() // a body that does not parse stays empty
	}
	return d
}

// Peek is Lookup for a reader of signatures: it leaves a function's body as it is.
func (f *File) Peek(key string) *Decl { return f.byKey[key] }

// Comments returns all the file's comments.
func (f *File) Comments() []*ast.CommentGroup {
	_ = f.Open() // a body that does not parse has none
	return f.Syntax.Comments
}

// A Decl is one top-level function, method, type, variable or group of constants.
type Decl struct {
	Source          // an *ast.FuncDecl, *ast.TypeSpec, *ast.ValueSpec, or *ast.GenDecl of constants
	Names  []string // what it declares
	Recv   string   // a method's receiver type
	Test   *Test    // set when the function is itself a test

	body *body // set if Outline left it closed
}

// Key tells a declaration from the others in its package, but for "_" and "init".
func (d *Decl) Key() string {
	if d.Recv != "" {
		return d.Recv + "." + d.Names[0]
	}
	return d.Names[0]
}

// Keys returns what Key would for each name that d declares.
func (d *Decl) Keys() []string {
	if d.Recv != "" {
		return []string{d.Key()}
	}
	return d.Names
}

// Func returns the declaration's function, or nil.
func (d *Decl) Func() *ast.FuncDecl {
	fn, _ := d.Node.(*ast.FuncDecl)
	return fn
}

func summarise(syntax *ast.File, lines *token.File, src []byte) *File {
	f := &File{
		Path:       lines.Name(),
		Package:    syntax.Name.Name,
		Constraint: constraintOf(lines.Name(), syntax),
		Imports:    map[string]string{},
		Syntax:     syntax,
		Src:        src,
		dir:        path.Dir(filepath.ToSlash(lines.Name())),
		lines:      lines,
	}
	for _, spec := range syntax.Imports {
		f.addImport(spec)
	}
	for _, decl := range syntax.Decls {
		f.addDecls(decl)
	}
	f.byKey = make(map[string]*Decl, len(f.Decls))
	for _, d := range f.Decls {
		for _, key := range d.Keys() {
			f.byKey[key] = d
		}
	}
	// go/build silently ignores a file of this package.
	if f.IsTest() && f.Package != "documentation" {
		f.findTests()
	}
	return f
}

func (f *File) addImport(spec *ast.ImportSpec) {
	importPath, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
	switch {
	case spec.Name == nil:
		for _, name := range likelyNames(importPath) {
			f.Imports[name] = cmp.Or(f.Imports[name], importPath)
		}
	case spec.Name.Name == ".":
		f.DotImports = append(f.DotImports, importPath)
	case spec.Name.Name != "_":
		f.Imports[spec.Name.Name] = importPath
	}
}

// likelyNames guesses an imported package's name from convention, as its source is not at hand.
func likelyNames(importPath string) []string {
	dir, last := path.Split(importPath)
	names := []string{last}
	if _, err := strconv.Atoi(strings.TrimPrefix(last, "v")); err == nil {
		last = path.Base(dir) // v2 may be the name, or only a major version
	}
	last, _, _ = strings.Cut(strings.TrimSuffix(strings.TrimPrefix(last, "go-"), "-go"), ".")
	return append(names, strings.ReplaceAll(last, "-", ""))
}

func (f *File) addDecls(decl ast.Decl) {
	add := func(node ast.Node, names ...*ast.Ident) *Decl {
		d := &Decl{Source: Source{f, node}}
		for _, name := range names {
			d.Names = append(d.Names, name.Name)
		}
		f.Decls = append(f.Decls, d)
		return d
	}
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		d := add(decl, decl.Name)
		if decl.Recv.NumFields() > 0 {
			d.Recv = TypeName(decl.Recv.List[0].Type)
		}
	case *ast.GenDecl:
		var constants []*ast.Ident // kept together, since iota ties them
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				add(spec, spec.Name)
			case *ast.ValueSpec:
				if decl.Tok == token.CONST {
					constants = append(constants, spec.Names...)
				} else {
					add(spec, spec.Names...)
				}
			}
		}
		if len(constants) > 0 {
			add(decl, constants...)
		}
	}
}

// TypeName returns the name of a named type, without pointer, package or type
// arguments, or "".
func TypeName(typ ast.Expr) string {
	if name := TypeIdent(typ); name != nil {
		return name.Name
	}
	return ""
}

// TypeIdent returns the identifier that TypeName spells, or nil.
func TypeIdent(typ ast.Expr) *ast.Ident {
	switch typ := ast.Unparen(typ).(type) {
	case *ast.Ident:
		return typ
	case *ast.SelectorExpr:
		return typ.Sel
	case *ast.StarExpr:
		return TypeIdent(typ.X)
	case *ast.IndexExpr:
		return TypeIdent(typ.X)
	case *ast.IndexListExpr:
		return TypeIdent(typ.X)
	}
	return nil
}

// Dir returns the folder that the file is in.
func (f *File) Dir() string { return f.dir }
