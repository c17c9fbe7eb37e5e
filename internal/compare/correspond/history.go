package correspond

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
)

// An object is a declaration of a name in a changed file.
type object struct {
	file  *analyzer.File
	owner string   // the type of a field or a method
	typ   ast.Expr // nil where it is left to be inferred
}

func (o *object) dir() string { return path.Dir(o.file.Path) }

func (o *object) isInProduction() bool { return !o.file.IsTest() }

func (o *object) servesTests() bool {
	return check.IsSupportPackage(o.dir()) || o.file.Imports["testing"] == "testing"
}

// firstType names the type of what the object holds, or of the first thing that it returns.
func (o *object) firstType() string {
	if typ, ok := o.typ.(*ast.FuncType); ok && typ.Results.NumFields() > 0 {
		return analyzer.TypeName(typ.Results.List[0].Type)
	}
	return analyzer.TypeName(o.typ)
}

func (o *object) isFunc() bool { _, ok := o.typ.(*ast.FuncType); return ok }

// results spells the type of what the object holds or returns.
func (o *object) results() string {
	switch typ := o.typ.(type) {
	case nil:
		return ""
	case *ast.FuncType:
		return spell(typ.Results)
	case *ast.StructType, *ast.InterfaceType: // whose members are objects of their own
		return "members"
	}
	return spellType(o.typ)
}

func (o *object) parameters() string {
	if typ, ok := o.typ.(*ast.FuncType); ok {
		return spell(typ.Params)
	}
	return ""
}

func (o *object) returnsError() bool { return o.isFunc() && strings.HasSuffix(o.results(), " error") }

// spell gives the types of a list, without their names.
func spell(fields *ast.FieldList) string {
	if fields == nil {
		return ""
	}
	var b strings.Builder
	for _, field := range fields.List {
		b.WriteString(strings.Repeat(" "+spellType(field.Type), max(len(field.Names), 1)))
	}
	return b.String()
}

func spellType(typ ast.Expr) string {
	return strings.ReplaceAll(types.ExprString(typ), "interface{}", "any")
}

// A history is what the change does to the objects that have one name.
type history struct {
	left, came []*object
	stayed     [][2]*object
	altered    [][2]*object // those that stayed, with another type
}

func (o *Objects) historyOf(name string) *history {
	o.mu.Lock()
	defer o.mu.Unlock()
	if h := o.histories[name]; h != nil {
		return h
	}
	h := &history{}
	if name != "" {
		h.came = o.named(name, o.files()[1])
		for _, old := range o.named(name, o.files()[0]) {
			i := slices.IndexFunc(h.came, func(other *object) bool { return other.dir() == old.dir() && other.owner == old.owner })
			if i < 0 {
				h.left = append(h.left, old)
				continue
			}
			h.stayed = append(h.stayed, [2]*object{old, h.came[i]})
			if old.results() != h.came[i].results() || old.parameters() != h.came[i].parameters() {
				h.altered = append(h.altered, [2]*object{old, h.came[i]})
			}
			h.came = slices.Delete(h.came, i, i+1)
		}
	}
	o.histories[name] = h
	return h
}

// named returns the objects with a name. A file is parsed only once it mentions one that is asked for.
func (o *Objects) named(name string, files []*load.File) (found []*object) {
	for _, f := range files {
		if o.declared[f] == nil && load.Mentions(f.Data, name) {
			o.declared[f] = objectsIn(f)
		}
		found = append(found, o.declared[f][name]...)
	}
	return found
}

// An index holds a file's objects by name.
type index map[string][]*object

func objectsIn(f *load.File) index {
	objects := index{}
	file, err := f.Outline()
	if err != nil { // the build fails by itself
		return objects
	}
	for _, d := range file.Decls {
		for _, name := range d.Names {
			objects[name] = append(objects[name], &object{file, d.Recv, declaredType(d)})
		}
		if spec, ok := d.Node.(*ast.TypeSpec); ok {
			objects.addMembers(file, d.Key(), spec.Type)
		}
	}
	return objects
}

func declaredType(d *analyzer.Decl) ast.Expr {
	switch node := d.Node.(type) {
	case *ast.FuncDecl:
		return node.Type
	case *ast.TypeSpec:
		return node.Type
	case *ast.ValueSpec:
		return node.Type
	}
	return nil
}

// addMembers adds the fields and interface methods of a type, at any depth. The owner of a nested one is a path, such as T.Stats.
func (x index) addMembers(file *analyzer.File, owner string, typ ast.Expr) {
	ast.Inspect(typ, func(n ast.Node) bool {
		field, isField := n.(*ast.Field)
		if !isField {
			_, isSignature := n.(*ast.FuncType)
			return !isSignature
		}
		names := []*ast.Ident{ast.NewIdent(analyzer.TypeName(field.Type))}
		if field.Names != nil {
			names = field.Names
		}
		for _, id := range names {
			x[id.Name] = append(x[id.Name], &object{file, owner, field.Type})
			x.addMembers(file, owner+"."+id.Name, field.Type)
		}
		return false
	})
}

func (o *Objects) readChanged() [2][]*load.File {
	bases, heads := change.Sides(o.change.Files)
	isOther := func(e change.Entry) bool {
		return e.Kind != change.Regular || !strings.HasSuffix(e.Path, ".go") || !o.Base.IsBuilt(e.Path)
	}
	return [2][]*load.File{o.Base.Read(slices.DeleteFunc(bases, isOther)...), o.Head.Read(slices.DeleteFunc(heads, isOther)...)}
}
