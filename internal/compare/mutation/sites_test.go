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
		if len(t.body.List) == 0 || skips(t.body) {
			return false
		}
		found = append(found, t)
		return true
	})
	return found
}

func skips(body *ast.BlockStmt) bool {
	return slices.ContainsFunc(body.List, func(s ast.Stmt) bool {
		branch, ok := s.(*ast.IfStmt)
		return skipCall.MatchString(callee(s)) || ok && types.ExprString(branch.Cond) == "true" && skips(branch.Body)
	})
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
		var dead []*ast.BlockStmt
		ast.Inspect(t.body, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.IfStmt:
				if f.neverHolds(n.Cond) {
					dead = append(dead, n.Body)
				}
			case *ast.FuncLit:
				return !skips(n.Body)
			case *ast.BlockStmt:
				if slices.Contains(dead, n) {
					return false
				}
				found = append(found, n.List...)
			case *ast.CaseClause:
				found = append(found, n.Body...)
			}
			return true
		})
	}
	return found
}

// neverHolds knows false, and a test for a field that no row of its table sets.
func (f *file) neverHolds(cond ast.Expr) bool {
	if test, ok := cond.(*ast.BinaryExpr); ok && test.Op == token.NEQ && zero.MatchString(f.text(test.Y)) {
		cond = test.X
	}
	rows, field := cellOf(cond)
	if rows == nil {
		return f.text(cond) == "false"
	}
	t := newTable(rows)
	return slices.Contains(t.fields, field) && !slices.ContainsFunc(t.rows, func(row ast.Expr) bool {
		return slices.ContainsFunc(t.cells(row), func(c cell) bool { return c.field == "*" || c.field == field && !zero.MatchString(f.text(c.value)) })
	})
}

// cellOf takes "tt.want" to the literal that tt ranges over, or nil, and to "want".
func cellOf(e ast.Expr) (*ast.CompositeLit, string) {
	if sel, ok := e.(*ast.SelectorExpr); ok {
		id, ok := valueOf(sel.X).(*ast.Ident) // as after "tt := tt"
		if !ok {
			id, ok = sel.X.(*ast.Ident)
		}
		if ok && id.Obj != nil {
			// The parser declares a loop's variables by an assignment of "range X".
			if decl, ok := id.Obj.Decl.(*ast.AssignStmt); ok {
				if ranged, ok := decl.Rhs[0].(*ast.UnaryExpr); ok && ranged.Op == token.RANGE {
					rows, _ := valueOf(ranged.X).(*ast.CompositeLit)
					return rows, sel.Sel.Name
				}
			}
		}
	}
	return nil, ""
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
