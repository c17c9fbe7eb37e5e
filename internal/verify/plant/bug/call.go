package bug

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// bypass leaves out a call that tidies or copies its first argument, as strings.ToLower and slices.Clone do.
// It keeps to texts, numbers, slices and maps: the switch adds a frame to the stack, which errors and loggers record.
func (f *File) bypass(c inspector.Cursor, call *ast.CallExpr) {
	t := f.Info.TypeOf(call)
	isValue := !slices.Contains([]edge.Kind{edge.ExprStmt_X, edge.DeferStmt_Call, edge.GoStmt_Call}, role(c))
	callee, _ := typeutil.Callee(f.Info, call).(*types.Func)
	// A variadic function builds something new, and a path without its end may be a folder that is not the test's.
	if callee == nil || callee.Signature().Variadic() || !isValue || len(call.Args) == 0 || f.recovers(call) {
		return
	}
	arg := call.Args[0]
	name, ok := f.spell(t, call)
	if !ok || !types.Identical(t, f.Info.TypeOf(arg)) || !f.canRepeat(arg) || f.isAssignedTo(c, arg) {
		return
	}
	record := "§.Hit(#)"
	switch t.Underlying().(type) {
	case *types.Slice, *types.Map:
	case *types.Basic:
		if !f.hasEffect(c.ChildAt(edge.CallExpr_Args, 0)) {
			record = "if §v != (" + f.text(arg) + ") { §.Hit(#) }"
		}
	default:
		return
	}
	after := f.text(arg)
	if _, isBinary := arg.(*ast.BinaryExpr); isBinary || hasSuffix(c) {
		after = "(" + after + ")"
	}
	if f.orphansBut(c, arg) {
		after = fmt.Sprintf("func() %s { if false { _ = %s }; return %s }()", name, f.text(call), f.text(arg))
	}
	f.add(c, Call, after, wrap{open: "func() " + name + " { if §.On(#) { return " + f.text(arg) + " }; §v := ", close: "; " + record + "; return §v }()"})
}

// share puts an assignment in place of copy, so that both slices have the same elements from then on.
func (f *File) share(c inspector.Cursor, s *ast.ExprStmt) {
	call, ok := s.X.(*ast.CallExpr)
	if !ok || typeutil.Callee(f.Info, call) != types.Universe.Lookup("copy") {
		return
	}
	to, from := call.Args[0], call.Args[1]
	_, isName := to.(*ast.Ident)
	isOnlyUse := isName && len(f.reads[f.Info.Uses[to.(*ast.Ident)]]) == 1
	if f.Info.Types[to].Addressable() && !isOnlyUse && types.Identical(f.Info.TypeOf(to), f.Info.TypeOf(from)) && f.canRepeat(call) {
		after := f.text(to) + " = " + f.text(from)
		f.add(c, Call, after, wrap{open: "if §.Hit(#) { " + after + " } else { ", close: " }"})
	}
}

// canRepeat reports whether an expression's source can be part of a wrap. A constant in place of a call might not compile.
func (f *File) canRepeat(e ast.Expr) bool {
	return f.Info.Types[e].Value == nil && !strings.ContainsAny(f.text(e), "\n§#")
}

// isAssignedTo reports whether the call at c is as in x = f(x), which is left out as a statement.
func (f *File) isAssignedTo(c inspector.Cursor, arg ast.Expr) bool {
	assignment, ok := c.Parent().Node().(*ast.AssignStmt)
	return ok && assignment.Tok == token.ASSIGN && len(assignment.Lhs) == 1 && f.text(assignment.Lhs[0]) == f.text(arg)
}

// recovers reports whether a call holds one of recover, which works only in the function where it stands.
func (f *File) recovers(call *ast.CallExpr) bool {
	for n := range ast.Preorder(call) {
		if name, ok := n.(*ast.Ident); ok && f.Info.Uses[name] == types.Universe.Lookup("recover") {
			return true
		}
	}
	return false
}
