package mutation

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// find lists the nodes of one type in root, root included.
func find[N ast.Node](root ast.Node) []N {
	var found []N
	for n := range ast.Preorder(root) {
		if n, ok := n.(N); ok {
			found = append(found, n)
		}
	}
	return found
}

func within(n, outer ast.Node) bool { return outer.Pos() <= n.Pos() && n.End() <= outer.End() }

func withinAny[N ast.Node](n ast.Node, outers []N) bool {
	return slices.ContainsFunc(outers, func(outer N) bool { return within(n, outer) })
}

// callee spells what a call or a call statement calls, without any arguments: "Expect.To".
func callee(n ast.Node) string {
	switch n := n.(type) {
	case *ast.ExprStmt:
		return callee(n.X)
	case *ast.CallExpr:
		return callee(n.Fun)
	case *ast.SelectorExpr:
		return callee(n.X) + "." + n.Sel.Name
	case *ast.Ident:
		return n.Name
	}
	return ""
}

func calls(re *regexp.Regexp) func(ast.Stmt) bool {
	return func(s ast.Stmt) bool { return re.MatchString(callee(s)) }
}

var (
	testName  = regexp.MustCompile(`^Test($|[^a-z])`)
	skipCall  = regexp.MustCompile(`^(\w+\.(T\.)?)?Skip(f|Now)?$`)
	failCall  = regexp.MustCompile(`^(t|tb|c)\.(Error|Fatal|Fail)(f|Now)?$`)
	logCall   = regexp.MustCompile(`^(t|tb|c)\.(Log|Skip)f?$`)
	assertion = regexp.MustCompile(`^((assert|require|(s|suite)\.(Require|Assert))\.[A-Z]\w+|(s|suite)\.(Not|No)?(Equal|Error|Nil|True|False|Len|Contains|Empty)|c\.(Assert|Check)|(g\.)?Expect\.(To|ToNot|NotTo))$`)
	subtest   = regexp.MustCompile(`^(t|s|suite)\.Run$`)
	spec      = regexp.MustCompile(`^(It|Specify)$`)
	pending   = regexp.MustCompile(`^[PX](Describe|Context|When|It)`)
	noError   = regexp.MustCompile(`NoError|Succeed\(|(ToNot|NotTo)\(HaveOccurred|(?i:err\w*) != nil|\bNil\(|IsNil|\.To\(BeNil`)
)

// A test is a test function, suite method, spec or subtest that runs.
type test struct {
	node ast.Node // a *ast.FuncDecl, or the statement with the call
	body *ast.BlockStmt
	name ast.Expr
	skip string // its way to skip
}

// tests lists the tests that no unconditional skip stops, outer ones first.
func (f *file) tests() []test {
	var found []test
	ast.Inspect(f.File, func(n ast.Node) bool {
		t := test{node: n}
		switch n := n.(type) {
		case *ast.FuncDecl:
			if !f.isTest(n) {
				return false
			}
			t.body, t.name, t.skip = n.Body, n.Name, skipOf(n.Type, n.Recv)
		case *ast.ExprStmt:
			call, ok := n.X.(*ast.CallExpr)
			if !ok || len(call.Args) != 2 || !subtest.MatchString(callee(n)) && !spec.MatchString(callee(n)) {
				return !pending.MatchString(callee(n))
			}
			lit, ok := call.Args[1].(*ast.FuncLit)
			if !ok || subtest.MatchString(callee(n)) && !slices.ContainsFunc(found, func(outer test) bool { return within(n, outer.body) }) {
				return true
			}
			t.body, t.name, t.skip = lit.Body, call.Args[0], skipOf(lit.Type, nil)
			if spec.MatchString(callee(n)) {
				t.skip = "Skip"
			}
		default:
			return !pending.MatchString(callee(n))
		}
		if len(t.body.List) == 0 || slices.ContainsFunc(t.body.List, calls(skipCall)) {
			return false
		}
		found = append(found, t)
		return true
	})
	return found
}

// isTest takes a method for a test if the folder makes a value of its suite.
func (f *file) isTest(fn *ast.FuncDecl) bool {
	if fn.Body == nil || !testName.MatchString(fn.Name.Name) || fn.Name.Name == "TestMain" {
		return false
	}
	if fn.Recv == nil {
		return fn.Type.Params.NumFields() == 1 && strings.HasSuffix(f.text(fn.Type.Params.List[0].Type), ".T")
	}
	suite := regexp.QuoteMeta(strings.TrimPrefix(f.text(fn.Recv.List[0].Type), "*"))
	runner := regexp.MustCompile(`(?m)^[^/\n]*(Suite\(|suite\.Run\(t, )(&|new\()` + suite + `\b`)
	return runner.MatchString(f.src)
}

func skipOf(signature *ast.FuncType, receiver *ast.FieldList) string {
	if params := signature.Params.List; len(params) == 1 && len(params[0].Names) == 1 && params[0].Names[0].Name != "_" {
		return params[0].Names[0].Name + ".Skip"
	}
	if receiver != nil && len(receiver.List[0].Names) == 1 && signature.Params.NumFields() == 0 {
		return receiver.List[0].Names[0].Name + ".T().Skip"
	}
	return ""
}

// running lists the statements of the tests that run.
func (f *file) running() []ast.Stmt {
	var found []ast.Stmt
	var last ast.Node
	for _, t := range f.tests() {
		if last != nil && within(t.body, last) {
			continue
		}
		last = t.body
		ast.Inspect(t.body, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.IfStmt:
				return f.text(n.Cond) != "false"
			case *ast.FuncLit:
				return !slices.ContainsFunc(n.Body.List, calls(skipCall))
			case *ast.BlockStmt:
				found = append(found, n.List...)
			case *ast.CaseClause:
				found = append(found, n.Body...)
			}
			return true
		})
	}
	return found
}

// isCheck knows a library's assertion, and an if statement that fails the test.
func isCheck(s ast.Stmt) bool {
	if s, ok := s.(*ast.IfStmt); ok {
		return s.Else == nil && slices.ContainsFunc(s.Body.List, calls(failCall))
	}
	return assertion.MatchString(callee(s)) && !strings.HasSuffix(callee(s), ".New")
}

func checksIn(n ast.Node) []ast.Stmt {
	return slices.DeleteFunc(find[ast.Stmt](n), func(s ast.Stmt) bool { return !isCheck(s) })
}

func (f *file) isNoError(check ast.Stmt) bool {
	if s, ok := check.(*ast.IfStmt); ok {
		cond, ok := s.Cond.(*ast.BinaryExpr)
		return ok && cond.Op == token.NEQ && f.text(cond.Y) == "nil"
	}
	return noError.MatchString(f.text(check))
}

// uses lists the mentions of a variable, or of one of its fields, in root.
func uses(root ast.Node, variable ast.Expr, field string) []ast.Expr {
	id, ok := variable.(*ast.Ident)
	if !ok || id.Obj == nil {
		return nil
	}
	var found []ast.Expr
	for _, e := range find[ast.Expr](root) {
		x := e
		if sel, ok := e.(*ast.SelectorExpr); ok && sel.Sel.Name == field {
			x = sel.X
		} else if field != "" {
			continue
		}
		// The second kind of mention is the copy in "tt := tt".
		if use, ok := x.(*ast.Ident); ok && use != id && (use.Obj == id.Obj || field != "" && use.Name == id.Name) {
			found = append(found, e)
		}
	}
	return found
}

// A table is a literal list that a running test ranges over to check something.
type table struct {
	rows   []ast.Expr
	loop   *ast.RangeStmt
	fields []string // of a row, if its type is in the file
	keyed  bool     // it is a map
	shared bool     // something else reads it too
}

func (f *file) tables() []table {
	var found []table
	for _, s := range f.running() {
		loop, ok := s.(*ast.RangeStmt)
		if !ok || loop.Value == nil {
			continue
		}
		lit, ok := valueOf(loop.X).(*ast.CompositeLit)
		// A loop that checks only for errors, outside subtests, may be set-up.
		if !ok || len(lit.Elts) < 2 || !slices.ContainsFunc(loop.Body.List, calls(subtest)) &&
			!slices.ContainsFunc(checksIn(loop.Body), func(s ast.Stmt) bool { return !f.isNoError(s) }) {
			continue
		}
		t := table{rows: lit.Elts, loop: loop, shared: len(uses(f.File, loop.X, "")) > 1}
		switch typ := lit.Type.(type) {
		case *ast.ArrayType:
			t.fields = fieldsOf(typ.Elt)
		case *ast.MapType:
			t.fields, t.keyed = fieldsOf(typ.Value), true
		}
		found = append(found, t)
	}
	return found
}

// valueOf follows a name to what its declaration gives it.
func valueOf(e ast.Expr) ast.Expr {
	id, ok := e.(*ast.Ident)
	if !ok || id.Obj == nil {
		return e
	}
	switch decl := id.Obj.Decl.(type) {
	case *ast.AssignStmt:
		if len(decl.Lhs) == 1 {
			return decl.Rhs[0]
		}
	case *ast.ValueSpec:
		if len(decl.Values) == 1 {
			return decl.Values[0]
		}
	case *ast.TypeSpec:
		return decl.Type
	}
	return e
}

func fieldsOf(typ ast.Expr) []string {
	var names []string
	if s, ok := valueOf(typ).(*ast.StructType); ok {
		for _, field := range s.Fields.List {
			if len(field.Names) == 0 {
				return nil
			}
			for _, name := range field.Names {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

// A cell is one value of a row.
type cell struct {
	field string // empty for a map's key
	value ast.Expr
	bare  bool // it is positional
}

func (t table) cells(row ast.Expr) []cell {
	var cells []cell
	if kv, ok := row.(*ast.KeyValueExpr); ok {
		cells, row = append(cells, cell{value: kv.Key}), kv.Value
	}
	lit, ok := row.(*ast.CompositeLit)
	if !ok || t.fields == nil {
		return append(cells, cell{field: "*", value: row})
	}
	for i, e := range lit.Elts {
		if kv, ok := e.(*ast.KeyValueExpr); ok {
			cells = append(cells, cell{field: types.ExprString(kv.Key), value: kv.Value})
		} else {
			cells = append(cells, cell{field: t.fields[i], value: e, bare: true})
		}
	}
	return cells
}

// isLabel reports whether a field, or the loop's key, does no more than name subtests and failures.
func (t table) isLabel(field string) bool {
	if field == "*" {
		return false
	}
	var labels []ast.Node
	for _, call := range find[*ast.CallExpr](t.loop.Body) {
		if name := callee(call); failCall.MatchString(name) || logCall.MatchString(name) || name == "Commentf" {
			labels = append(labels, call)
		} else if subtest.MatchString(name) && len(call.Args) > 0 {
			labels = append(labels, call.Args[0])
		} else if strings.HasSuffix(name, "t.Name") {
			return false
		}
	}
	mentions := uses(t.loop.Body, t.loop.Key, "")
	if field != "" {
		mentions = uses(t.loop.Body, t.loop.Value, field)
		if t.escapes() {
			return false
		}
	}
	return !slices.ContainsFunc(mentions, func(n ast.Expr) bool { return !withinAny(n, labels) })
}

// escapes reports whether the loop hands a whole row on, so that its fields may be read anywhere.
func (t table) escapes() bool {
	selected := 0
	for _, field := range t.fields {
		selected += len(uses(t.loop.Body, t.loop.Value, field))
	}
	return len(uses(t.loop.Body, t.loop.Value, "")) > selected
}
