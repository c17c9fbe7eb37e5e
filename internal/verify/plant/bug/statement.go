package bug

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

func (f *File) statement(c inspector.Cursor, s ast.Stmt) {
	switch s := s.(type) {
	case *ast.CaseClause, *ast.CommClause:
		return
	case *ast.BlockStmt:
		f.stopLoop(c, s)
	}
	if !isListed(c) {
		return
	}
	f.probe(c)
	if f.canLeaveOut(c, s) {
		after := ""
		if f.orphans(c) {
			after = "if false { " + f.text(s) + " }"
		}
		f.add(c, Statement, after, wrap{open: "if !§.Hit(#) { ", close: " }"})
	}
	if s, ok := s.(*ast.ExprStmt); ok {
		f.share(c, s)
	}
}

// isListed reports whether a node is one of a series of statements.
func isListed(c inspector.Cursor) bool {
	return slices.Contains([]edge.Kind{edge.BlockStmt_List, edge.CaseClause_Body, edge.CommClause_Body}, role(c))
}

// probe marks the start of each run of statements that has no branch in it.
func (f *File) probe(c inspector.Cursor) {
	if before, ok := c.PrevSibling(); ok && isListed(before) && isStraight(before.Node()) {
		return
	}
	b := f.add(c, Probe, "", wrap{open: "§.Hit(#); "})
	for more := true; more; c, more = c.NextSibling() {
		if b.Lines = append(b.Lines, f.line(c.Node().Pos())); !isStraight(c.Node()) {
			break
		}
	}
	b.Line = b.Lines[0]
}

func isStraight(n ast.Node) bool {
	switch n.(type) {
	case *ast.AssignStmt, *ast.ExprStmt, *ast.IncDecStmt, *ast.DeclStmt, *ast.DeferStmt, *ast.GoStmt, *ast.SendStmt:
		return true
	}
	return false
}

// canLeaveOut is false where the rest would not compile, would only hang, or would do the same.
func (f *File) canLeaveOut(c inspector.Cursor, s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ExprStmt:
		call, ok := ast.Unparen(s.X).(*ast.CallExpr)
		return ok && (typeutil.Callee(f.Info, call) != types.Universe.Lookup("panic") || isMidway(c))
	case *ast.AssignStmt:
		_, isName := s.Rhs[0].(*ast.Ident)
		return s.Tok != token.DEFINE && (!isName || f.text(s.Lhs[0]) != "_")
	case *ast.IncDecStmt, *ast.DeferStmt:
		return true
	case *ast.BranchStmt:
		return (s.Tok == token.BREAK || s.Tok == token.CONTINUE) && isMidway(c)
	case *ast.ReturnStmt:
		return len(s.Results) == 0 && isMidway(c)
	}
	return false
}

// isMidway reports whether a statement is in an if that has no else, which no function needs for its end.
func isMidway(c inspector.Cursor) bool {
	branch, ok := c.Parent().Parent().Node().(*ast.IfStmt)
	return ok && branch.Else == nil
}

// stopLoop puts a break at the end of a loop's body.
func (f *File) stopLoop(c inspector.Cursor, body *ast.BlockStmt) {
	loop := c.Parent()
	counting, _ := loop.Node().(*ast.ForStmt)
	// A function may end with a loop that has no condition, but not if it holds a break.
	canEnd := role(c) == edge.RangeStmt_Body || counting != nil && counting.Cond != nil
	if !canEnd || len(body.List) == 0 {
		return
	}
	last := body.List[len(body.List)-1]
	switch last.(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return
	}
	start, at, end := f.offset(loop.Node().Pos()), f.offset(last.End()), f.offset(body.End())
	after := string(f.Source[start:at]) + "; break" + string(f.Source[at:end])
	b := f.add(loop, Loop, after, wrap{start: end - 1, open: "; if §.Hit(#) { break }"})
	b.last = f.line(body.Lbrace) // An edit inside a loop does not make the loop new.
}
