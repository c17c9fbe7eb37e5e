package bug

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// alter changes a constant, a sum or the like, and a value that is handed on.
func (f *File) alter(c inspector.Cursor, e ast.Expr, tv types.TypeAndValue) {
	basic, isBasic := tv.Type.Underlying().(*types.Basic)
	if !isBasic {
		f.drop(c, e)
		return
	}
	_, isComputed := e.(*ast.BinaryExpr)
	isArgument := role(c) == edge.CallExpr_Args && !f.mustStay(c)
	if tv.Value == nil && !isComputed && !isArgument && !f.isHandedOn(c) {
		return
	}
	name, ok := f.spell(tv.Type, e)
	if !ok || basic.Info()&types.IsUntyped != 0 {
		return
	}
	literal, isLiteral := e.(*ast.BasicLit)
	plus := func(more string) string { return f.within(c, token.ADD, f.operand(e, token.ADD)+" + "+more) }
	switch {
	case basic.Info()&types.IsString != 0:
		after := plus(`"x"`)
		if isLiteral {
			quote := len(literal.Value) - 1
			after = literal.Value[:quote] + "x" + literal.Value[quote:]
		}
		if isLiteral && canBlank(constant.StringVal(tv.Value)) && !f.isShadowed("string", e) {
			f.add(c, Value, `""`, wrap{open: name + "(§.Blank(#, string(", close: ")))"})
		}
		f.add(c, Value, after, wrap{open: "((", close: ") + " + name + "(§.Tail(#)))"})
	case basic.Info()&(types.IsInteger|types.IsFloat) != 0 && canGrow(tv.Value):
		after := plus("1")
		if isLiteral && literal.Kind == token.INT {
			after = constant.BinaryOp(constant.ToInt(tv.Value), token.ADD, constant.MakeInt64(1)).ExactString()
		}
		f.add(c, Value, after, wrap{open: "((", close: ") + " + name + "(§.One(#)))"})
	}
}

// canBlank is false for a format, whose loss go vet would report, and for a path, without which code may work on the root.
func canBlank(text string) bool { return text != "" && !strings.ContainsAny(text, `%/\`) }

// canGrow is false for a constant that would overflow, or that could become a zero divisor.
func canGrow(value constant.Value) bool {
	if value == nil {
		return true
	}
	n, _ := constant.Float64Val(constant.ToFloat(value))
	return math.Abs(n) < math.MaxInt32 && !slices.Contains([]float64{-1, math.MaxInt8, math.MaxUint8, math.MaxInt16, math.MaxUint16}, n)
}

// mustStay reports whether another value at c might not compile, or could not matter.
func (f *File) mustStay(c inspector.Cursor) bool {
	switch parent := c.Parent().Node().(type) {
	case *ast.CaseClause:
		return true
	case *ast.IndexExpr:
		return f.hasFixedLength(parent.X)
	case *ast.SliceExpr:
		return f.hasFixedLength(parent.X) || role(c) == edge.SliceExpr_Low && f.Info.Types[parent.High].Value != nil
	case *ast.CallExpr:
		return typeutil.Callee(f.Info, parent) == types.Universe.Lookup("make")
	case *ast.ValueSpec: // The linker's -X sets only a string with a constant value.
		isText := f.Info.Types[c.Node().(ast.Expr)].Value.Kind() == constant.String
		return isText && f.Info.Defs[parent.Names[0]].Parent() == f.Package.Scope()
	}
	return false
}

func (f *File) hasFixedLength(e ast.Expr) bool {
	switch f.Info.TypeOf(e).Underlying().(type) {
	case *types.Array, *types.Pointer:
		return true
	}
	return f.Info.Types[e].Value != nil
}

// isHandedOn reports whether a value is returned, or stored in a field.
func (f *File) isHandedOn(c inspector.Cursor) bool {
	if role(c) != edge.ReturnStmt_Results && role(c) != edge.KeyValueExpr_Value {
		return false
	}
	// In "return v, read(&v)", a switch around v would read it too early.
	for later, ok := c.NextSibling(); ok; later, ok = later.NextSibling() {
		if f.hasEffect(later) {
			return false
		}
	}
	return true
}

// drop puts nil in place of an error or another value that is handed on.
func (f *File) drop(c inspector.Cursor, e ast.Expr) {
	t := f.Info.TypeOf(e)
	if !f.isHandedOn(c) || !f.keepsType(c, t) || f.isShadowed("nil", e) {
		return
	}
	name, ok := f.spell(t, e)
	kind, after := Value, "nil"
	if isError(t) {
		kind = Error
	}
	if f.hasEffect(c) || f.orphans(c) {
		ok, after = ok && kind == Error, "func() error { _ = "+f.text(e)+"; return nil }()"
	}
	if ok {
		f.add(c, kind, after, wrap{open: "func(§v " + name + ") " + name + " { if §v != nil && §.Hit(#) { return nil }; return §v }(", close: ")"})
	}
}

// keepsType reports whether t can be nil, and is the very type of the result or field at c.
func (f *File) keepsType(c inspector.Cursor, t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Map, *types.Interface, *types.Signature:
	default:
		return false
	}
	if _, isParameter := t.(*types.TypeParam); isParameter {
		return false
	}
	if pair, ok := c.Parent().Node().(*ast.KeyValueExpr); ok {
		key, _ := pair.Key.(*ast.Ident)
		field, ok := f.Info.Uses[key].(*types.Var)
		return ok && field.IsField() && types.Identical(field.Type(), t)
	}
	for outer := range c.Parent().Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		function, isLiteral := outer.Node().(ast.Expr)
		if !isLiteral {
			function = outer.Node().(*ast.FuncDecl).Name
		}
		_, i := c.ParentEdge()
		return types.Identical(f.Info.TypeOf(function).(*types.Signature).Results().At(i).Type(), t)
	}
	return false
}

// hasEffect reports whether evaluating a node may do more than give a value.
func (f *File) hasEffect(c inspector.Cursor) bool {
	for n := range ast.Preorder(c.Node()) {
		switch n := n.(type) {
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return true
			}
		case *ast.CallExpr:
			if !f.Info.Types[n.Fun].IsType() && !f.makesError(n) {
				return true
			}
		}
	}
	return false
}

// spell returns a type's name as it can be written at a node.
func (f *File) spell(t types.Type, at ast.Node) (name string, ok bool) {
	switch t := t.(type) {
	case *types.Basic:
		return t.Name(), t.Kind() != types.UnsafePointer && !f.isShadowed(t.Name(), at)
	case *types.Pointer:
		name, ok = f.spell(t.Elem(), at)
		return "*" + name, ok
	case *types.Slice:
		name, ok = f.spell(t.Elem(), at)
		return "[]" + name, ok
	case *types.Map:
		key, keyOK := f.spell(t.Key(), at)
		name, ok = f.spell(t.Elem(), at)
		return "map[" + key + "]" + name, ok && keyOK
	case *types.Alias:
		if f.lookup(t.Obj().Name(), at) == t.Obj() && t.TypeArgs().Len() == 0 {
			return t.Obj().Name(), true
		}
		return f.spell(types.Unalias(t), at)
	case *types.Named:
		object := t.Obj()
		if t.TypeArgs().Len() > 0 || f.lookup(object.Name(), at) == object {
			return object.Name(), t.TypeArgs().Len() == 0
		}
		for _, spec := range f.Syntax.Imports {
			if imported := f.Info.PkgNameOf(spec); imported != nil && imported.Imported() == object.Pkg() && f.lookup(imported.Name(), at) == imported {
				return imported.Name() + "." + object.Name(), object.Exported()
			}
		}
	}
	return "", false
}

func (f *File) lookup(name string, at ast.Node) types.Object {
	_, object := f.Info.Scopes[f.Syntax].Innermost(at.Pos()).LookupParent(name, at.Pos())
	return object
}

func (f *File) isShadowed(name string, at ast.Node) bool {
	return f.lookup(name, at) != types.Universe.Lookup(name)
}
