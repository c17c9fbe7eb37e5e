package check

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A typeRef is a type as written, with the scope that it was written in.
type typeRef struct {
	expr ast.Expr
	file *analyzer.File
	env  *binding
	decl *analyzer.Decl // the top-level declaration that it was reached through
}

func (r typeRef) part(expr ast.Expr) typeRef { return typeRef{expr: expr, file: r.file, env: r.env} }

// underlying follows the names of test code's types, and pointers.
func (e *evaluator) underlying(r typeRef) typeRef {
	for range maxDepth {
		switch typ := r.expr.(type) {
		case *ast.StarExpr:
			r.expr = typ.X
		case *ast.ParenExpr:
			r.expr = typ.X
		case *ast.IndexExpr:
			r.expr = typ.X
		case *ast.IndexListExpr:
			r.expr = typ.X
		case *ast.SelectorExpr:
			d := e.fixtureType(r.file, typ)
			if d == nil {
				return r
			}
			r = typeRef{expr: d.Node.(*ast.TypeSpec).Type, file: d.File, decl: cmp.Or(r.decl, d)}
		case *ast.Ident:
			next, ok := e.namedType(r, typ.Name)
			if !ok {
				return r
			}
			r = next
		default:
			return r
		}
	}
	return r
}

// fixtureType returns a struct type of a package for tests that keeps a test's handle, so that its methods can assert, or nil.
func (e *evaluator) fixtureType(from *analyzer.File, name *ast.SelectorExpr) *analyzer.Decl {
	importPath := from.Imports[rootName(name.X)]
	if !IsSupportPackage(importPath) || libraryOf(importPath) != "" {
		return nil
	}
	if d := e.linker.Library(from, importPath, name.Sel.Name); d != nil {
		if spec, ok := d.Node.(*ast.TypeSpec); ok {
			layout, ok := spec.Type.(*ast.StructType)
			if ok && slices.ContainsFunc(layout.Fields.List, func(field *ast.Field) bool { return handleLibrary(d.File, field.Type) != "" }) {
				return d
			}
		}
	}
	return nil
}

func (e *evaluator) namedType(from typeRef, name string) (typeRef, bool) {
	for b := from.env; b != nil; b = b.outer {
		if b.name == name && b.typ != nil {
			return *b.typ, true
		}
	}
	if !predeclared[name] {
		if d := e.lookup(from.file, name); d != nil {
			if spec, ok := d.Node.(*ast.TypeSpec); ok {
				if from.decl != nil {
					return typeRef{expr: spec.Type, file: d.File, decl: from.decl}, true
				}
				return typeRef{expr: spec.Type, file: d.File, decl: d}, true
			}
		}
	}
	return from, false
}

func (e *evaluator) typeOf(expr ast.Expr) typeRef {
	return e.underlying(typeRef{expr: expr, file: e.file, env: e.env})
}

// declaredType returns what a name is declared as, if it names a type in the repository's production code.
func (e *evaluator) declaredType(name *term.Term) ast.Expr {
	if name.Op != term.Name || name.Pkg == "builtin" {
		return nil
	}
	if d := e.linker.Library(e.file, name.Pkg, name.Name); d != nil {
		if spec, ok := d.Node.(*ast.TypeSpec); ok {
			return spec.Type
		}
	}
	return nil
}

func (e *evaluator) zero(typ ast.Expr) *term.Term {
	t := term.ZeroOf(typ)
	if t.Op == term.Zero {
		r := e.typeOf(typ)
		if layout, ok := r.expr.(*ast.StructType); ok {
			t = term.NewStruct(layout)
		}
		t.Type = r.decl
	}
	if t.Op != term.Literal && t.Op != term.Struct {
		t.Name = analyzer.TypeName(typ) // not hashed: errors.As reads it
		if b := e.local(t.Name); b != nil {
			t.Name = cmp.Or(b.typeArg, t.Name)
		}
	}
	return t
}

// composite evaluates a literal, whose type may be implied by the literal around it.
func (e *evaluator) composite(lit *ast.CompositeLit, implied typeRef) *term.Term {
	if lit.Type != nil {
		implied = typeRef{expr: lit.Type, file: e.file, env: e.env}
	}
	r := e.underlying(implied)
	inData := e.inData
	e.inData = true
	var t *term.Term
	switch typ := r.expr.(type) {
	case *ast.StructType:
		t = e.structure(lit, typ)
	case *ast.ArrayType:
		t = e.collection(lit, "", typeRef{}, r.part(typ.Elt))
	case *ast.MapType:
		t = term.New(term.Map, "", e.collection(lit, "", r.part(typ.Key), r.part(typ.Value)).Args...)
	default: // declared out of sight: only the elements show what it is
		name := analyzer.TypeName(r.expr)
		if !slices.ContainsFunc(lit.Elts, func(x ast.Expr) bool { return fieldName(x) == "" }) {
			t = term.New(term.Struct, name, e.fields(lit, nil)...)
		} else if layout := e.productionLayout(r); layout != nil {
			t = term.New(term.Struct, name, e.fields(lit, fieldNames(layout))...)
		} else {
			t = e.collection(lit, name, typeRef{}, typeRef{})
		}
	}
	e.inData = inData
	t.At, t.Type = e.at(lit), r.decl
	return t
}

func fieldName(element ast.Expr) string {
	if pair, ok := element.(*ast.KeyValueExpr); ok {
		if key, ok := pair.Key.(*ast.Ident); ok {
			return key.Name
		}
	}
	return ""
}

// productionLayout returns the fields of a struct type that the repository's production code declares, or nil.
func (e *evaluator) productionLayout(r typeRef) *ast.StructType {
	importPath := ""
	if qualified, ok := r.expr.(*ast.SelectorExpr); ok {
		importPath = r.file.Imports[rootName(qualified.X)]
	}
	if r.expr == nil || r.file != e.file {
		return nil
	}
	layout, _ := e.declaredType(term.NewName(importPath, analyzer.TypeName(r.expr))).(*ast.StructType)
	return layout
}

func fieldNames(layout *ast.StructType) (names []string) {
	for _, field := range layout.Fields.List {
		if field.Names == nil {
			names = append(names, analyzer.TypeName(field.Type))
		}
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	return names
}

func (e *evaluator) structure(lit *ast.CompositeLit, layout *ast.StructType) *term.Term {
	t := term.NewStruct(layout, e.fields(lit, fieldNames(layout))...)
	for _, field := range t.Args {
		field.Args[0].Given = true
	}
	return t
}

func (e *evaluator) fields(lit *ast.CompositeLit, names []string) []*term.Term {
	fields := make([]*term.Term, len(lit.Elts))
	for i, element := range lit.Elts {
		name, x := fieldName(element), element
		if name != "" {
			x = element.(*ast.KeyValueExpr).Value
		} else if i < len(names) {
			name = names[i]
		}
		value := e.expr(x)
		noteName(name, value)
		e.shareCaptured(e.closures[value])
		fields[i] = term.New(term.Field, name, value)
		fields[i].At = e.at(element)
	}
	return fields
}

func (e *evaluator) collection(lit *ast.CompositeLit, name string, keyType, valueType typeRef) *term.Term {
	// A table that cannot be run to its end is refused before it takes any memory.
	if len(lit.Elts) > maxRows && isRowLiteral(lit.Elts[0]) {
		e.budget = -1
		return term.New(term.List, name)
	}
	element := func(x ast.Expr, implied typeRef) *term.Term {
		if lit, ok := x.(*ast.CompositeLit); ok {
			return e.composite(lit, implied)
		}
		return e.expr(x)
	}
	op, parts := term.List, make([]*term.Term, len(lit.Elts))
	keyed := !slices.ContainsFunc(lit.Elts, func(x ast.Expr) bool { _, ok := x.(*ast.KeyValueExpr); return !ok })
	for i, x := range lit.Elts {
		pair, ok := x.(*ast.KeyValueExpr)
		switch {
		case !ok:
			parts[i] = element(x, valueType)
		case keyed:
			op, parts[i] = term.Map, term.New(term.Pair, "", element(pair.Value, valueType), element(pair.Key, keyType))
			parts[i].At = e.at(pair)
		default:
			parts[i] = element(pair.Value, valueType)
		}
	}
	return term.New(op, name, parts...)
}

func isRowLiteral(x ast.Expr) bool {
	if pair, isPair := x.(*ast.KeyValueExpr); isPair {
		x = pair.Value
	}
	_, isLiteral := x.(*ast.CompositeLit)
	return isLiteral
}

// method finds a method that test code declares for the value's type, or for a type that it embeds.
func (e *evaluator) method(value *term.Term, name string) (found *analyzer.Decl) {
	e.eachEmbedded(value.Origin().Type, 0, func(typ *analyzer.Decl) bool {
		found = e.lookup(typ.File, typ.Key()+"."+name)
		return found != nil && found.Func().Body != nil
	})
	if found == nil || found.Func().Body == nil {
		return nil
	}
	return found
}

func (e *evaluator) eachEmbedded(typ *analyzer.Decl, depth int, visit func(*analyzer.Decl) (done bool)) bool {
	if typ == nil || depth > maxDepth/2 {
		return false
	}
	return visit(typ) || slices.ContainsFunc(embedded(typ), func(field ast.Expr) bool {
		return e.eachEmbedded(e.underlying(typeRef{expr: field, file: typ.File}).decl, depth+1, visit)
	})
}

func embedded(typ *analyzer.Decl) (types []ast.Expr) {
	if spec, ok := typ.Node.(*ast.TypeSpec); ok {
		if layout, ok := spec.Type.(*ast.StructType); ok {
			for _, field := range layout.Fields.List {
				if field.Names == nil {
					types = append(types, field.Type)
				}
			}
		}
	}
	return types
}

func (e *evaluator) embedsSuite(typ *analyzer.Decl, depth int) bool {
	return e.eachEmbedded(typ, depth, func(typ *analyzer.Decl) bool {
		return slices.ContainsFunc(embedded(typ), func(field ast.Expr) bool { return strings.HasSuffix(analyzer.TypeName(field), "Suite") })
	})
}

// isInnerSuite reports whether a field of a suite is a suite that it embeds, and so is the same handle.
func (e *evaluator) isInnerSuite(suite *term.Term, field string) bool {
	return suite.Origin().Op == term.Handle && e.eachEmbedded(suite.Origin().Type, 0, func(typ *analyzer.Decl) bool {
		return typ.Key() == field && typ != suite.Origin().Type && e.embedsSuite(typ, 0)
	})
}
