package carry

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/treediff"
)

// compare finds the edits that turn one piece of a declaration into another, each of which can be made alone.
func (p *Port) compare(d *decl, old, now treediff.Piece) {
	var whole []ast.Node // of the old code: what has been dealt with, with all that is in it
	edits := treediff.Diff(old.Source, now.Source, func(s analyzer.Source) string { return p.roles.of(s).name })
	for i, e := range edits {
		edits[i].Old.Around, edits[i].New.Around = slices.Concat(old.Around, e.Old.Around), slices.Concat(now.Around, e.New.Around)
	}
	isDone := func(e treediff.Edit) bool {
		return slices.ContainsFunc(e.Old.Path(), func(n ast.Node) bool { return slices.Contains(whole, n) })
	}
	// The outer go first, since they take in the inner.
	byDepth := slices.SortedStableFunc(slices.Values(edits), func(a, b treediff.Edit) int { return len(a.Old.Around) - len(b.Old.Around) })
	for _, e := range byDepth {
		if isDone(e) {
			continue
		}
		if was, is, inner := wrapping(e, len(old.Around), len(now.Around)); inner.Node != nil {
			whole = append(whole, was.Node)
			d.add(treediff.Edit{Old: was, New: is}).wraps = inner.Node
			p.compare(d, was, inner)
		} else if !standsAlone(e) {
			whole = append(whole, e.Old.Parent())
			d.add(treediff.Edit{Old: parentOf(e.Old), New: parentOf(e.New)})
		}
	}
	for _, e := range edits {
		fn, ok := d.Node.(*ast.FuncDecl)
		renamesTest := ok && d.isTest && e.Old.Node == fn.Name // A test is selected by its old name.
		if isDone(e) || renamesTest {
			continue
		}
		if added := d.add(e); d.file.moved() && followsMove(e) {
			added.made, added.fixed = true, true
		}
	}
}

// wrapping looks around an edit, below some depth, for a call that the head puts inside another, as in F(x)
// to trim(F(x, y)). The diff holds F against trim there. It returns the call, the wrapper and what that wraps.
func wrapping(e treediff.Edit, oldDepth, newDepth int) (was, is, inner treediff.Piece) {
	old, now := append(slices.Clone(e.Old.Around), e.Old.Node), append(slices.Clone(e.New.Around), e.New.Node)
	for i, j := oldDepth, newDepth; i < len(old) && j < len(now); i, j = i+1, j+1 {
		call, isCall := old[i].(*ast.CallExpr)
		wrapper, staysCall := now[j].(*ast.CallExpr)
		if !isCall || !staysCall {
			continue
		}
		was, is = treediff.Piece{Source: e.Old.At(call), Around: old[:i]}, treediff.Piece{Source: e.New.At(wrapper), Around: now[:j]}
		isSame := func(other *ast.CallExpr) bool {
			hasArgument := len(call.Args) > 0 && slices.ContainsFunc(other.Args, func(arg ast.Expr) bool { return is.At(arg).Text() == was.At(call.Args[0]).Text() })
			return analyzer.TypeName(other.Fun) == analyzer.TypeName(call.Fun) || hasArgument && !mentions(call)[analyzer.TypeName(other.Fun)]
		}
		if isSame(wrapper) {
			continue
		}
		for _, part := range callsIn(wrapper) {
			for n := range ast.Preorder(part) {
				if other, ok := n.(*ast.CallExpr); ok && isSame(other) {
					return was, is, treediff.Piece{Source: is.At(part), Around: now[:j+1]}
				}
			}
		}
	}
	return was, is, inner
}

// callsIn returns the receiver and the arguments of a call that are calls themselves.
func callsIn(call *ast.CallExpr) []ast.Expr {
	parts := slices.Clone(call.Args)
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		parts = append(parts, method.X)
	}
	return slices.DeleteFunc(parts, func(x ast.Expr) bool {
		_, isCall := x.(*ast.CallExpr)
		return !isCall
	})
}

func parentOf(p treediff.Piece) treediff.Piece {
	return treediff.Piece{Source: p.At(p.Parent()), Around: p.Around[:len(p.Around)-1]}
}

// standsAlone reports whether an edit can be made without touching the syntax around it.
func standsAlone(e treediff.Edit) bool {
	if e.List == nil {
		return e.Old.Node != nil && e.New.Node != nil
	}
	switch parent := e.Old.Parent().(type) {
	case *ast.FieldList:
		return parent.Opening.IsValid() && e.New.Parent().(*ast.FieldList).Opening.IsValid()
	case *ast.Field, *ast.ValueSpec:
		return false
	case *ast.GenDecl:
		return parent.Lparen.IsValid() && len(e.List) > 0
	case *ast.CaseClause, *ast.CommClause, *ast.ReturnStmt:
		return len(e.List) > 0
	}
	return true
}

// followsMove reports whether an edit only changes how many folders a path climbs.
func followsMove(e treediff.Edit) bool {
	rest := func(p treediff.Piece) (string, bool) {
		literal, ok := p.Node.(*ast.BasicLit)
		if !ok {
			return "", p.Node == nil
		}
		return strings.TrimLeft(path.Clean(strings.Trim(literal.Value, "\"`")), "./"), true
	}
	was, wasPath := rest(e.Old)
	is, isPath := rest(e.New)
	return wasPath && isPath && was == is && strings.Contains(e.Old.Text()+e.New.Text(), "..")
}
