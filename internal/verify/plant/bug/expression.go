package bug

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

func (f *File) expression(c inspector.Cursor, e ast.Expr) {
	tv := f.Info.Types[e]
	if !tv.IsValue() || tv.IsNil() {
		return
	}
	isBool := tv.Type == types.Typ[types.Bool] || tv.Type == types.Typ[types.UntypedBool]
	switch {
	case tv.Value != nil && f.mustStay(c):
	case isBool && tv.Value != nil:
		f.add(c, Value, fmt.Sprint(tv.Value.String() != "true"), wrap{open: "(§.Hit(#) != (", close: "))"})
	case isBool:
		f.force(c, e)
		f.shift(c, e)
	default:
		f.alter(c, e, tv)
		if call, ok := e.(*ast.CallExpr); ok {
			f.bypass(c, call)
		}
	}
}

// force makes a condition always true, and never. An operand of && or || only loses its say.
func (f *File) force(c inspector.Cursor, e ast.Expr) {
	values := []bool{false, true}
	parent, _ := c.Parent().Node().(*ast.BinaryExpr)
	own, _ := e.(*ast.BinaryExpr)
	switch {
	case parent != nil && (parent.Op == token.LAND || parent.Op == token.LOR):
		values = []bool{parent.Op == token.LAND}
	case role(c) == edge.ForStmt_Cond:
		values = []bool{false}
	case role(c) == edge.CaseClause_List && !hasNoTag(c), role(c) == edge.ParenExpr_X:
		return
	case role(c) == edge.IfStmt_Cond, role(c) == edge.CaseClause_List, own != nil:
	case !f.isHandedOn(c):
		return
	}
	kind := Condition
	if own != nil && isError(f.Info.TypeOf(own.X)) {
		kind = Error
	}
	for _, value := range values {
		// As in the edited source, the condition is not evaluated.
		op, w := token.LAND, wrap{open: "(!§.On(#) && §.Unlike(#, false, ", close: "))"}
		if value {
			op, w.open = token.LOR, "(§.On(#) || §.Unlike(#, true, "
		}
		after := fmt.Sprint(value)
		if f.orphans(c) {
			after += " " + op.String() + " " + f.operand(e, op)
			after = f.within(c, op, after)
		}
		f.add(c, kind, after, w)
	}
}

func hasNoTag(caseValue inspector.Cursor) bool {
	s, ok := caseValue.Parent().Parent().Parent().Node().(*ast.SwitchStmt)
	return ok && s.Tag == nil
}

// shift moves the boundary of a comparison of integers.
func (f *File) shift(c inspector.Cursor, e ast.Expr) {
	b, ok := e.(*ast.BinaryExpr)
	if !ok || !f.fitsInt64(b.X) || !f.fitsInt64(b.Y) || f.isShadowed("int64", e) {
		return
	}
	shifted, ok := map[token.Token]token.Token{token.LSS: token.LEQ, token.LEQ: token.LSS, token.GTR: token.GEQ, token.GEQ: token.GTR}[b.Op]
	if !ok {
		return
	}
	tie := 1
	if b.Op == token.LSS || b.Op == token.GEQ {
		tie = -1
	}
	start, op, end := f.offset(b.Pos()), f.offset(b.OpPos), f.offset(b.End())
	opEnd := op + len(b.Op.String())
	f.add(c, Boundary, string(f.Source[start:op])+shifted.String()+string(f.Source[opEnd:end]), wrap{
		open: fmt.Sprintf("(§.Order(#, %d, int64(", tie), op: op, opEnd: opEnd, middle: "), int64(", close: ")) " + b.Op.String() + " 0)",
	})
}

// fitsInt64 reports whether converting e to int64 keeps its value.
func (f *File) fitsInt64(e ast.Expr) bool {
	basic, ok := f.Info.TypeOf(e).Underlying().(*types.Basic)
	if !ok || basic.Info()&types.IsInteger == 0 || slices.Contains([]types.BasicKind{types.Uint, types.Uint64, types.Uintptr}, basic.Kind()) {
		return false
	}
	for n := range ast.Preorder(e) {
		// A constant that is shifted takes its type from what is around it.
		if b, ok := n.(*ast.BinaryExpr); ok && b.Op == token.SHL && f.Info.Types[b].Value == nil {
			return false
		}
	}
	return true
}

// operand returns e's source, fit to stand beside op.
func (f *File) operand(e ast.Expr, op token.Token) string {
	if b, ok := e.(*ast.BinaryExpr); ok && b.Op.Precedence() < op.Precedence() {
		return "(" + f.text(e) + ")"
	}
	return f.text(e)
}

// within returns source, whose operator is op, fit to stand in place of c.
func (f *File) within(c inspector.Cursor, op token.Token, source string) string {
	switch parent := c.Parent().Node().(type) {
	case *ast.BinaryExpr:
		// These mean the same however they are grouped.
		isAssociative := parent.Op == op && op != token.ADD
		if parent.Op.Precedence() < op.Precedence() || isAssociative {
			return source
		}
	case *ast.UnaryExpr:
	default:
		if !hasSuffix(c) {
			return source
		}
	}
	return "(" + source + ")"
}

// hasSuffix reports whether a selector, an index or a slice's bounds follow the expression at c.
func hasSuffix(c inspector.Cursor) bool {
	return slices.Contains([]edge.Kind{edge.SelectorExpr_X, edge.IndexExpr_X, edge.SliceExpr_X}, role(c))
}

func isError(t types.Type) bool { return t == types.Universe.Lookup("error").Type() }
