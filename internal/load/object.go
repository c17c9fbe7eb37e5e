package load

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
)

// An Object is something that the repository declares at top level, or a field
// or method of a type that it so declares. On one Side it has one address.
type Object struct {
	Dir string
	// Owner is the named type of a field or method. It is "T.F" for a field of
	// a struct that is written out in the type of T's field F.
	Owner string
	Name  string
	Decl  *analyzer.Decl // opened
	Node  ast.Node       // an *ast.FuncDecl, *ast.Field, *ast.ValueSpec or *ast.TypeSpec

	ident *ast.Ident
}

// Find returns the object with that name on this side, or nil. It looks in the
// folder's test files last. A promoted field or method belongs to the embedded type.
func (s *Side) Find(dir, owner, name string) *Object {
	keys := []string{name}
	if owner != "" {
		outermost, _, _ := strings.Cut(owner, ".")
		keys = []string{outermost, owner + "." + name}
	}
	for _, tests := range []bool{false, true} {
		for _, key := range keys {
			d := choose(nil, s.declaring(folderKey{dir, tests}, key))
			if o := s.objectIn(d, func(o *Object) bool { return o.Owner == owner && o.Name == name }); o != nil {
				return o
			}
		}
	}
	return nil
}

// objectIn returns the first object that d declares and that matches, or nil.
func (s *Side) objectIn(d *analyzer.Decl, match func(*Object) bool) *Object {
	if d == nil {
		return nil
	}
	objects := s.objects.get(d, func() []*Object { return objectsOf(opened(d)) })
	if i := slices.IndexFunc(objects, match); i >= 0 {
		return objects[i]
	}
	return nil
}

func objectsOf(d *analyzer.Decl) (objects []*Object) {
	dir := d.File.Dir()
	add := func(owner string, node ast.Node, names ...*ast.Ident) {
		for _, name := range names {
			objects = append(objects, &Object{dir, owner, name.Name, d, node, name})
		}
	}
	var addMembers func(owner string, typ ast.Expr)
	addMembers = func(owner string, typ ast.Expr) {
		ast.Inspect(typ, func(n ast.Node) bool {
			field, isField := n.(*ast.Field)
			if isField {
				for _, name := range fieldNames(field) {
					add(owner, field, name)
					addMembers(owner+"."+name.Name, field.Type)
				}
			}
			_, isSignature := n.(*ast.FuncType)
			return !isField && !isSignature
		})
	}
	switch node := d.Node.(type) {
	case *ast.FuncDecl:
		add(d.Recv, node, node.Name)
	case *ast.ValueSpec:
		add("", node, node.Names...)
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			add("", spec, spec.(*ast.ValueSpec).Names...)
		}
	case *ast.TypeSpec:
		add("", node, node.Name)
		addMembers(node.Name.Name, node.Type)
	}
	return objects
}

// fieldNames returns the names that a field declares. An embedded one is named after its type.
func fieldNames(field *ast.Field) []*ast.Ident {
	if name := analyzer.TypeIdent(field.Type); field.Names == nil && name != nil {
		return []*ast.Ident{name}
	}
	return field.Names
}
