package golden

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// A role is the set of things that the tests do with a path and the content behind it.
type role uint8

const (
	fed      role = 1 << iota // given to the code under test
	compared                  // compared with a result
	handedOn                  // given, with the test's handle, to a helper that is out of sight
	listed                    // read as a folder
	walked                    // read as a tree of folders
	scripted                  // given to a library that runs scripts
)

// maxCalls is how deep a trace follows helpers.
const maxCalls = 5

// A tracer follows a value through one package's tests: along variables,
// fields, helpers and the standard library, until the code under test or a
// comparison takes it. It goes by names, and so errs towards "compared".
type tracer struct {
	*readers
	role role
	seen map[visit]bool
}

// A frame is the call through which the trace entered a helper, and so where a result returns.
type frame struct {
	call   inspector.Cursor
	caller *frame
	depth  int
	loaded bool // the value may be the file's content, and not just its path
}

func (f frame) withContent(loaded bool) *frame {
	f.loaded = f.loaded || loaded
	return &f
}

type visit struct {
	node, call inspector.Cursor
	loaded     bool
}

func (r *readers) trace(at inspector.Cursor) role {
	if known, ok := r.roles[at]; ok {
		return known
	}
	t := &tracer{readers: r, seen: map[visit]bool{}}
	if name, ok := at.Node().(*ast.Ident); ok { // a variable that go:embed fills
		t.variable(name, at, &frame{loaded: true})
	} else {
		t.follow(at, &frame{})
	}
	r.roles[at] = t.role
	return t.role
}

func (r *readers) traceAll(places []inspector.Cursor) role {
	var all role
	for _, at := range places {
		all |= r.trace(at)
	}
	return all
}

// follow goes from an expression that holds the value to whatever uses it.
func (t *tracer) follow(c inspector.Cursor, f *frame) {
	if t.seen[visit{c, f.call, f.loaded}] {
		return
	}
	t.seen[visit{c, f.call, f.loaded}] = true
	parent := c.Parent()
	field, index := c.ParentEdge()
	switch n := parent.Node().(type) {
	case *ast.ParenExpr, *ast.StarExpr, *ast.UnaryExpr, *ast.SliceExpr, *ast.IndexExpr, *ast.TypeAssertExpr:
		t.follow(parent, f)
	case *ast.SelectorExpr:
		if field == edge.SelectorExpr_X {
			t.named(n.Sel.Name)
		}
		t.follow(parent, f)
	case *ast.BinaryExpr:
		if n.Op == token.ADD {
			t.follow(parent, f)
		} else if f.loaded && !isConstant(n.X) && !isConstant(n.Y) {
			t.role |= compared
		}
	case *ast.KeyValueExpr:
		if key, ok := n.Key.(*ast.Ident); ok && field == edge.KeyValueExpr_Value {
			t.field(key.Name, parent.Parent(), f)
		} else {
			t.follow(parent.Parent(), f)
		}
	case *ast.CompositeLit:
		if names := t.fieldNames(parent); index >= 0 && index < len(names) {
			t.field(names[index], parent, f)
		} else {
			t.follow(parent, f)
		}
	case *ast.AssignStmt:
		if field == edge.AssignStmt_Rhs {
			t.variable(n.Lhs[min(index, len(n.Lhs)-1)], parent, f)
		}
	case *ast.ValueSpec:
		if field == edge.ValueSpec_Values {
			t.variable(n.Names[min(index, len(n.Names)-1)], parent, f)
		}
	case *ast.RangeStmt:
		if field == edge.RangeStmt_X {
			t.variable(n.Key, parent, f)
			t.variable(n.Value, parent, f)
		}
	case *ast.ReturnStmt:
		t.returned(parent, f)
	case *ast.CallExpr:
		t.call(parent, index, f)
	}
}

func isConstant(e ast.Expr) bool {
	_, isLiteral := e.(*ast.BasicLit)
	return isLiteral || lastName(e) == "nil"
}

func (t *tracer) named(name string) {
	if containsAny(words(name), expectedWords) {
		t.role |= compared
	}
}

// variable follows each use of what the statement at assigns to.
func (t *tracer) variable(target ast.Expr, at inspector.Cursor, f *frame) {
	name := lastName(target)
	if name == "" || name == "_" || name == "err" {
		return
	}
	if _, ok := target.(*ast.SelectorExpr); ok {
		t.field(name, at, f)
		return
	}
	t.named(name)
	// A plain assignment may be to a variable of any enclosing scope.
	scope := enclosing(at, (*ast.BlockStmt)(nil), (*ast.RangeStmt)(nil), (*ast.FuncDecl)(nil), (*ast.FuncLit)(nil))
	if assign, ok := at.Node().(*ast.AssignStmt); ok && assign.Tok != token.DEFINE {
		scope = t.root
		for decl := range at.Enclosing((*ast.FuncDecl)(nil), (*ast.GenDecl)(nil)) {
			scope = decl
		}
	}
	for use := range scope.Preorder((*ast.Ident)(nil)) {
		if kind, _ := use.ParentEdge(); use.Node().(*ast.Ident).Name == name && kind != edge.SelectorExpr_Sel && kind != edge.KeyValueExpr_Key {
			t.follow(use, f)
		}
	}
}

// field follows the uses of a field: in the same function, else anywhere, else those of the whole value.
func (t *tracer) field(name string, literal inspector.Cursor, f *frame) {
	t.named(name)
	for _, scope := range []inspector.Cursor{enclosing(literal, (*ast.FuncDecl)(nil)), t.root} {
		used := false
		for use := range scope.Preorder((*ast.SelectorExpr)(nil)) {
			if kind, _ := use.ParentEdge(); lastName(use.Node().(ast.Expr)) == name && kind != edge.AssignStmt_Lhs && kind != edge.CallExpr_Fun {
				used = true
				t.follow(use, f)
			}
		}
		if used {
			return
		}
	}
	// A field that no test reads belongs to the code under test, unless the whole value is compared or handed on.
	holder := literal.Parent()
	if _, isPointer := holder.Node().(*ast.UnaryExpr); isPointer {
		holder = holder.Parent()
	}
	switch assign, isKept := holder.Node().(*ast.AssignStmt); {
	case isKept && !isScriptLibrary(t.imports[qualifier(typeOf(literal))]):
		t.role |= fed
		t.named(lastName(assign.Lhs[0]))
		t.comparedWhole(lastName(assign.Lhs[0]), enclosing(holder, (*ast.BlockStmt)(nil)))
	case isAssignment(literal):
		t.role |= fed
	default:
		t.follow(literal, f)
	}
}

func isAssignment(c inspector.Cursor) bool { _, ok := c.Node().(*ast.AssignStmt); return ok }

func typeOf(literal inspector.Cursor) ast.Expr {
	if composite, ok := literal.Node().(*ast.CompositeLit); ok {
		return composite.Type
	}
	return nil
}

// comparedWhole looks for a comparison that takes the variable itself.
func (t *tracer) comparedWhole(name string, scope inspector.Cursor) {
	for c := range scope.Preorder((*ast.CallExpr)(nil)) {
		call := c.Node().(*ast.CallExpr)
		if containsAny(words(lastName(call.Fun)), comparingWords) && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return types.ExprString(arg) == name }) {
			t.role |= compared
		}
	}
}

func isScriptLibrary(imported string) bool {
	return slices.Contains([]string{"testscript", "scripttest", "datadriven"}, path.Base(imported))
}

// fieldNames returns the fields of a table row whose struct type is written at the table.
func (t *tracer) fieldNames(row inspector.Cursor) []string {
	table := row.Parent()
	if _, keyed := table.Node().(*ast.KeyValueExpr); keyed {
		table = table.Parent()
	}
	var names []string
	if literal, ok := table.Node().(*ast.CompositeLit); ok && literal.Type != nil {
		for structure := range table.ChildAt(edge.CompositeLit_Type, -1).Preorder((*ast.StructType)(nil)) {
			for _, name := range namesOf(structure.Node().(*ast.StructType).Fields) {
				names = append(names, name.Name)
			}
			break
		}
	}
	return names
}

func namesOf(fields *ast.FieldList) []*ast.Ident {
	var names []*ast.Ident
	for _, field := range fields.List {
		names = append(names, field.Names...)
	}
	return names
}

func (t *tracer) returned(statement inspector.Cursor, f *frame) {
	if f.caller != nil {
		t.follow(f.call, f.caller.withContent(f.loaded))
		return
	}
	function := enclosing(statement, (*ast.FuncDecl)(nil), (*ast.FuncLit)(nil))
	for call := range t.root.Preorder((*ast.CallExpr)(nil)) {
		if t.funcs[lastName(call.Node().(*ast.CallExpr).Fun)] == function {
			t.follow(call, f)
		}
	}
}

// enclosing returns the nearest node of one of the types, c included, or else the root.
func enclosing(c inspector.Cursor, types ...ast.Node) inspector.Cursor {
	for outer := range c.Enclosing(types...) {
		return outer
	}
	return c.Inspector().Root()
}
