package load

import (
	"encoding/hex"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
)

// TypeOf returns the type of an expression, or nil if that cannot be told.
//
// Only the repository's source is read, and of that only what the declaration
// around x needs. So a part of the result is types.Typ[types.Invalid] where it
// comes from elsewhere, as in []time.Duration, or is the type of a field that
// the declaration never names; and a named type has only the methods that it
// names. The path of a package is its folder. Types from two declarations are
// never identical: compare their folders and names.
func (s *Side) TypeOf(x analyzer.Source) types.Type {
	expr, ok := x.Node.(ast.Expr)
	if !ok {
		return nil
	}
	typ := s.typesAround(x).info.TypeOf(expr)
	if typ == nil || types.Unalias(typ) == types.Typ[types.Invalid] {
		return nil
	}
	return typ
}

// ObjectOf returns what an identifier, a selector or the key of a field refers
// to or declares. It returns nil for a local name, a field of a type that is not
// declared at top level, and all that is not the repository's.
func (s *Side) ObjectOf(name analyzer.Source) *Object {
	ident, ok := name.Node.(*ast.Ident)
	if selector, isSelector := name.Node.(*ast.SelectorExpr); isSelector {
		ident = selector.Sel
	} else if !ok {
		return nil
	}
	t := s.typesAround(name)
	object := t.info.Uses[ident]
	if object == nil {
		object = t.info.Defs[ident]
	}
	switch instance := object.(type) {
	case *types.Func:
		object = instance.Origin()
	case *types.Var:
		object = instance.Origin()
	}
	origin := t.origins[object]
	return s.objectIn(origin.decl, func(o *Object) bool { return o.ident == origin.ident })
}

// typed is what the type checker made of a declaration's slice.
type typed struct {
	info    types.Info
	origins map[types.Object]origin
}

type origin struct {
	decl  *analyzer.Decl
	ident *ast.Ident
}

func (s *Side) typesAround(x analyzer.Source) *typed {
	d := x.Decl()
	if d == nil || d.Open() != nil {
		return &typed{}
	}
	return s.checked.get(d, func() *typed {
		c := checker{slice: sliceFor(s, d), packages: map[partKey]*types.Package{}, typed: &typed{origins: map[types.Object]origin{}}}
		c.check(partOf(d.File))
		return c.typed
	})
}

// A checker runs go/types on the parts of a slice.
type checker struct {
	*slice
	*typed
	packages map[partKey]*types.Package
}

var errMissing = errors.New("the package is not in the slice")

// Import implements types.Importer for the paths that importsOf writes.
func (c checker) Import(importPath string) (*types.Package, error) {
	for key := range c.parts {
		if !key.external && importPathFor(key.dir) == importPath {
			if pkg := c.check(key); pkg != nil {
				return pkg, nil
			}
		}
	}
	return nil, errMissing
}

// importPathFor spells any folder in the letters that an import path may have.
func importPathFor(dir string) string { return hex.EncodeToString([]byte(dir)) }

// check returns nil for a package that imports itself.
func (c checker) check(key partKey) *types.Package {
	if pkg, started := c.packages[key]; started {
		return pkg
	}
	c.packages[key] = nil
	decls := c.parts[key].decls
	if len(decls) == 0 {
		return nil
	}
	name := ast.NewIdent(decls[0].File.Package)
	var files []*ast.File
	byFile := map[*analyzer.File]*ast.File{}
	for _, d := range decls {
		if byFile[d.File] == nil {
			byFile[d.File] = &ast.File{Name: name, Decls: []ast.Decl{c.importsOf(d.File)}}
			files = append(files, byFile[d.File])
		}
		byFile[d.File].Decls = append(byFile[d.File].Decls, d.syntax)
	}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}}
	isHome := key == c.home
	if isHome {
		info.Uses, info.Types = map[*ast.Ident]types.Object{}, map[ast.Expr]types.TypeAndValue{}
		c.info = *info
	}
	// The positions of different files overlap, and no answer depends on them: one file stands for all.
	fset := token.NewFileSet()
	fset.AddFile("", -1, 2*change.MaxSize)
	// Errors are expected, as most of the program is left out.
	config := types.Config{Importer: c, Error: func(error) {}, IgnoreFuncBodies: !isHome, DisableUnusedImportCheck: true}
	pkg, _ := config.Check(key.dir, fset, files, info)
	for _, d := range decls {
		c.noteOrigins(d, info)
	}
	c.packages[key] = pkg
	return pkg
}

// importsOf returns a file's imports of the packages in the slice.
func (c checker) importsOf(file *analyzer.File) *ast.GenDecl {
	imports := &ast.GenDecl{Tok: token.IMPORT}
	add := func(name, dir string) {
		if c.parts[partKey{dir: dir}] != nil {
			path := &ast.BasicLit{Kind: token.STRING, Value: strconv.Quote(importPathFor(dir))}
			imports.Specs = append(imports.Specs, &ast.ImportSpec{Name: ast.NewIdent(name), Path: path})
		}
	}
	dirs := c.side.imports(file)
	for _, name := range slices.Sorted(maps.Keys(dirs)) {
		add(name, dirs[name])
	}
	for _, importPath := range file.DotImports {
		if dir, ok := c.side.Folder(file, importPath); ok {
			add(".", dir)
		}
	}
	return imports
}

func (c checker) noteOrigins(d sliced, info *types.Info) {
	ast.Inspect(d.syntax, func(n ast.Node) bool {
		if ident, ok := n.(*ast.Ident); ok && info.Defs[ident] != nil {
			c.origins[info.Defs[ident]] = origin{d.Decl, ident}
		}
		_, isBody := n.(*ast.BlockStmt)
		return !isBody
	})
}

// DeclOf implements check.Resolver.
func (s *Side) DeclOf(name analyzer.Source) *analyzer.Decl {
	if found := s.ObjectOf(name); found != nil {
		return found.Decl
	}
	return nil
}
