package golden

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

var (
	comparingWords = []string{"equal", "equals", "eq", "jsoneq", "yamleq", "diff", "compare", "cmp", "match", "matches", "contains", "contain", "expect", "golden", "assert"}
	reportingCalls = []string{"Run", "Error", "Errorf", "Fatal", "Fatalf", "Log", "Logf", "Skip", "Skipf", "NoError", "NoErrorf", "NilError", "NotNil", "NotEmpty", "FileExists", "Close"}
	servingCalls   = []string{"Write", "WriteString", "Fprint", "Fprintf", "Fprintln", "ServeFile", "FileServer", "Command", "CommandContext", "Setenv", "Chdir", "NewRequest"}
)

// call decides what a call does with its argument at index, or with its receiver if index is negative.
func (t *tracer) call(c inspector.Cursor, index int, f *frame) {
	call := c.Node().(*ast.CallExpr)
	name, from := lastName(call.Fun), qualifier(call.Fun)
	imported, isImport := t.imports[from]
	isStandard := isImport && !strings.Contains(strings.Split(imported, "/")[0], ".")
	takesT := slices.ContainsFunc(call.Args, isT)
	helper, isHelper := t.funcs[name]
	switch {
	case name == "ReadDir":
		t.role |= listed
	case strings.HasPrefix(name, "Walk"):
		t.role |= walked
	}
	if isScriptLibrary(imported) {
		t.role |= listed | scripted
	}
	switch {
	case isHelper && !isImport && index >= 0:
		t.enter(helper, c, index, f)
	case slices.Contains(reportingCalls, name) && (takesT || index < 0 || isT(ast.NewIdent(from))),
		takesT && (index > 2 || !f.loaded) && strings.Contains(imported, "/testify/"): // a failure message, or a check of the path
	case isStandard && strings.HasPrefix(name, "Has") && slices.ContainsFunc(call.Args, isConstant): // a filter on file names
	case containsAny(words(name), comparingWords), f.loaded && slices.Contains(words(name), "has"), name == "WriteFile" && index == 0:
		t.role |= compared
	case slices.Contains(servingCalls, name) && index >= 0 && !strings.Contains(strings.ToLower(from), "buf"), name == "WriteFile":
		t.role |= fed
	case index < 0, isStandard, name == "", types.Universe.Lookup(name) != nil, name == "Unmarshal" && isImport, takesT:
		t.passThrough(c, takesT, f.withContent(!slices.Contains([]string{"path", "filepath", "fmt", "strings"}, from)))
	default:
		t.role |= fed
		// The code under test may also be what loads the expectation.
		if assign, ok := c.Parent().Node().(*ast.AssignStmt); ok {
			t.named(lastName(assign.Lhs[0]))
		}
	}
}

// passThrough follows a call that only converts the value: into its result, its pointer arguments and its callback.
func (t *tracer) passThrough(c inspector.Cursor, takesT bool, f *frame) {
	if _, discarded := c.Parent().Node().(*ast.ExprStmt); discarded && takesT {
		t.role |= handedOn
	}
	t.follow(c, f)
	for arg := range c.Children() {
		switch n := arg.Node().(type) {
		case *ast.UnaryExpr:
			t.variable(n.X, enclosing(c, (*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)), f)
		case *ast.FuncLit:
			for _, parameter := range namesOf(n.Type.Params) {
				t.variable(parameter, arg, f)
			}
		}
	}
}

func (t *tracer) enter(helper, call inspector.Cursor, index int, f *frame) {
	var parameters []*ast.Ident
	for signature := range helper.Preorder((*ast.FuncType)(nil)) {
		parameters = namesOf(signature.Node().(*ast.FuncType).Params)
		break
	}
	if f.depth == maxCalls {
		t.role |= handedOn
	} else if len(parameters) > 0 {
		t.variable(parameters[min(index, len(parameters)-1)], helper, &frame{call, f, f.depth + 1, f.loaded})
	}
}

// isT recognises a test's handle by its usual names.
func isT(e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok {
		e = call.Fun
	}
	return slices.Contains([]string{"t", "tb", "T", "GinkgoT"}, lastName(e))
}
