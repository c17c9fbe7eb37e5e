package load

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A slice is the part of the repository that the types in one declaration
// depend on: what it names, and what the signatures of those name in turn. A
// field or method counts only if its name is mentioned, so that asking about a
// test costs the same in a package of any size.
type slice struct {
	side  *Side
	asked *analyzer.Decl
	home  partKey // of asked

	parts   map[partKey]*part
	members map[string]bool // the names of fields and methods that are mentioned
	lengths map[int]bool    // of the composite literals that have no keys

	waiting []member               // fields and methods of interfaces, not mentioned so far
	named   []*analyzer.Decl       // the types, whose methods may come to be mentioned
	tried   map[*analyzer.Decl]int // for each of named, how many of order
	order   []string               // members, as they came
}

// A partKey names a package. A folder holds two: itself and its external tests.
type partKey struct {
	dir      string
	external bool
}

func partOf(file *analyzer.File) partKey {
	return partKey{file.Dir(), file.IsTest() && strings.HasSuffix(file.Package, "_test")}
}

// A part is what a slice holds of one package.
type part struct {
	sought map[string]bool // by key
	decls  []sliced
}

// A sliced declaration has the syntax that the type checker gets for it.
type sliced struct {
	*analyzer.Decl
	syntax ast.Decl
}

// A member is a field, or a method of an interface, among so many.
type member struct {
	file  *analyzer.File
	field *ast.Field
	among int
}

func sliceFor(side *Side, asked *analyzer.Decl) *slice {
	s := &slice{side: side, asked: asked, home: partOf(asked.File), parts: map[partKey]*part{}, members: map[string]bool{}, lengths: map[int]bool{}, tried: map[*analyzer.Decl]int{}}
	s.add(asked, asked.Node)
	for s.followMembers() {
	}
	return s
}

func (s *slice) part(key partKey) *part {
	if s.parts[key] == nil {
		s.parts[key] = &part{sought: map[string]bool{}}
	}
	return s.parts[key]
}

// foldersOf returns where a package's declarations are, in the order in which they count. Only a test sees test files, and only its own folder's.
func (s *slice) foldersOf(in partKey) (folders []folderKey) {
	if s.asked.File.IsTest() && in.dir == s.home.dir {
		folders = append(folders, folderKey{in.dir, true})
	}
	if !in.external {
		folders = append(folders, folderKey{in.dir, false})
	}
	return folders
}

// seek adds the declaration with that key, if the package has one.
func (s *slice) seek(in partKey, key string) {
	p := s.part(in)
	if p.sought[key] || key == "_" {
		return
	}
	p.sought[key] = true
	var decls []*analyzer.Decl
	for _, folder := range s.foldersOf(in) {
		if decls = slices.DeleteFunc(s.side.declaring(folder, key), func(d *analyzer.Decl) bool { return partOf(d.File) != in }); len(decls) > 0 {
			break
		}
	}
	if in == s.home {
		decls = inPackage(s.asked.File.Package, decls)
	}
	if d := choose(s.asked.File, decls); d != nil {
		s.add(d, signature(d.Node))
	}
}

// add puts node into the slice in d's place.
func (s *slice) add(d *analyzer.Decl, node ast.Node) {
	p := s.part(partOf(d.File))
	for _, key := range d.Keys() {
		p.sought[key] = true
	}
	var syntax ast.Decl
	switch node := node.(type) {
	case ast.Decl:
		syntax = node
	case *ast.ValueSpec:
		syntax = &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{node}}
	case *ast.TypeSpec:
		syntax = &ast.GenDecl{Tok: token.TYPE, Specs: []ast.Spec{node}}
		s.named = append(s.named, d)
	}
	p.decls = append(p.decls, sliced{d, syntax})
	s.follow(d.File, node, d == s.asked)
}

// signature returns a declaration without what has no bearing on its type. It shares the rest.
func signature(node ast.Node) ast.Node {
	switch node := node.(type) {
	case *ast.FuncDecl:
		return &ast.FuncDecl{Recv: node.Recv, Name: node.Name, Type: node.Type}
	case *ast.ValueSpec:
		spec := &ast.ValueSpec{Names: node.Names, Type: node.Type}
		if node.Type == nil {
			for _, value := range node.Values {
				spec.Values = append(spec.Values, emptied(value))
			}
		}
		return spec
	}
	return node
}

// emptied returns a smaller expression of the same type.
func emptied(x ast.Expr) ast.Expr {
	switch x := x.(type) {
	case *ast.FuncLit:
		return &ast.FuncLit{Type: x.Type, Body: &ast.BlockStmt{}}
	case *ast.UnaryExpr:
		return &ast.UnaryExpr{Op: x.Op, X: emptied(x.X)}
	case *ast.CompositeLit:
		if array, ok := x.Type.(*ast.ArrayType); !ok || array.Len == nil {
			return &ast.CompositeLit{Type: x.Type}
		}
	}
	return x
}

// follow adds what node mentions. Unless whole is set, the members of a type wait until they are mentioned.
func (s *slice) follow(file *analyzer.File, node ast.Node, whole bool) {
	var visit func(ast.Node) bool
	wait := func(fields *ast.FieldList) bool {
		if !whole {
			for _, field := range fields.List {
				s.waiting = append(s.waiting, member{file, field, fields.NumFields()})
			}
		}
		return whole
	}
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			s.seekUnqualified(file, n.Name)
		case *ast.SelectorExpr:
			if qualifier, ok := n.X.(*ast.Ident); ok {
				if dir, ok := s.side.imports(file)[qualifier.Name]; ok {
					s.seek(partKey{dir: dir}, n.Sel.Name)
				}
			}
			s.mention(n.Sel.Name) // a variable may shadow the import
			ast.Inspect(n.X, visit)
			return false
		case *ast.CompositeLit:
			s.mentionFields(n)
		case *ast.Field:
			ast.Inspect(n.Type, visit)
			return false
		case *ast.StructType:
			return wait(n.Fields)
		case *ast.InterfaceType:
			return wait(n.Methods)
		}
		return true
	}
	ast.Inspect(node, visit)
}

// seekUnqualified takes local names too, which only makes the slice larger than it need be.
func (s *slice) seekUnqualified(file *analyzer.File, name string) {
	s.seek(partOf(file), name)
	if !token.IsExported(name) {
		return
	}
	for _, importPath := range file.DotImports {
		if dir, ok := s.side.Folder(file, importPath); ok {
			s.seek(partKey{dir: dir}, name)
		}
	}
}

func (s *slice) mention(name string) {
	if !s.members[name] {
		s.members[name], s.order = true, append(s.order, name)
	}
}

func (s *slice) mentionFields(literal *ast.CompositeLit) {
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); !ok {
			s.lengths[len(literal.Elts)] = true
		} else if key, ok := pair.Key.(*ast.Ident); ok {
			s.mention(key.Name)
		}
	}
}

// followMembers adds the fields and methods that are mentioned by now, and reports whether there may be more.
func (s *slice) followMembers() (progress bool) {
	waiting := s.waiting
	s.waiting = nil
	for _, m := range waiting {
		embedded := m.field.Names == nil
		mentioned := slices.ContainsFunc(m.field.Names, func(name *ast.Ident) bool { return s.members[name.Name] })
		if embedded || mentioned || s.lengths[m.among] {
			s.follow(m.file, m.field.Type, false)
			progress = true
		} else {
			s.waiting = append(s.waiting, m)
		}
	}
	for _, d := range s.named {
		for s.tried[d] < len(s.order) {
			names := s.order[s.tried[d]:]
			s.tried[d], progress = len(s.order), true
			s.seekMethods(d, names)
		}
	}
	return progress
}

// seekMethods adds a type's methods with those names. It has few of them, which their hashes show at little cost.
func (s *slice) seekMethods(typ *analyzer.Decl, names []string) {
	in, receiver := partOf(typ.File), term.HashString(typ.Key())
	for _, folder := range s.foldersOf(in) {
		index := s.side.index(folder)
		for _, name := range names {
			if index[methodHash(receiver, term.HashString(name))] != nil {
				s.seek(in, typ.Key()+"."+name)
			}
		}
	}
}
