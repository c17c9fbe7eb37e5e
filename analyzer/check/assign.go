package check

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

func (e *evaluator) assign(s *ast.AssignStmt) {
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		op := s.Tok - token.ADD_ASSIGN + token.ADD
		e.update(s.Lhs[0], term.Binary(op, e.expr(s.Lhs[0]), e.expr(s.Rhs[0])), s)
		return
	}
	isKept := func(place ast.Expr) bool { return rootName(place) != "_" }
	if call, ok := s.Rhs[0].(*ast.CallExpr); ok && len(s.Rhs) == 1 && !slices.ContainsFunc(s.Lhs, isKept) {
		e.call(call, true)
		return
	}
	for i, value := range e.values(s.Rhs, len(s.Lhs)) {
		if name, ok := s.Lhs[i].(*ast.Ident); ok && s.Tok == token.DEFINE {
			isRow := slices.ContainsFunc(s.Rhs, e.isRow) // tt := tt, or tt := tests[i]
			if !isRow {
				value = held(value)
			}
			e.bind(name.Name, value).isRow = isRow
		} else {
			e.update(s.Lhs[i], value, s)
		}
	}
}

// update is store for a statement of the source.
func (e *evaluator) update(place ast.Expr, value *term.Term, statement ast.Stmt) {
	e.noteRecord(place, value, statement)
	e.store(place, value)
}

func (e *evaluator) isRow(x ast.Expr) bool {
	if address, ok := x.(*ast.UnaryExpr); ok {
		x = address.X
	}
	_, indexed := x.(*ast.IndexExpr)
	v := e.root(x)
	return v != nil && (v.isRow || indexed && v.value.Origin().Op == term.List)
}

// store assigns to a variable, or to a part of one.
func (e *evaluator) store(place ast.Expr, value *term.Term) {
	var owner ast.Expr
	var part *term.Term
	switch place := ast.Unparen(place).(type) {
	case *ast.Ident:
		if v := e.variable(place.Name); v != nil {
			value = e.ifReached(value, v.value)
			noteName(place.Name, value)
			value.Var = cmp.Or(value.Var, place.Name)
			e.set(v, held(value))
		} else if place.Name != "_" {
			assignment := term.New(term.Field, place.Name, e.escape(value))
			assignment.At = e.at(place)
			e.step(assignment)
		}
		return
	case *ast.StarExpr:
		e.store(place.X, value)
		return
	case *ast.TypeAssertExpr:
		e.store(place.X, value)
		return
	case *ast.SelectorExpr:
		owner, part = place.X, term.New(term.Field, place.Sel.Name, value)
	case *ast.IndexExpr:
		owner, part = place.X, term.New(term.Pair, "", value, e.expr(place.Index))
	default:
		return
	}
	part.At = e.at(place)
	e.shareCaptured(e.closures[value])
	whole := e.expr(owner)
	if !whole.IsComposite() { // or else it is still the test's own
		e.escape(value)
		e.step(part)
	}
	if v := e.root(owner); v != nil {
		e.store(owner, term.With(whole, part))
		if _, isElement := owner.(*ast.Ident); isElement && v.among != nil && e.root(v.among) != v { // which may be a pointer
			list := e.expr(v.among)
			e.store(v.among, term.With(list, term.New(term.Pair, "", v.value, term.New(term.Key, "", list))))
		}
	}
}

// root returns the variable that x is, or is a part of, or nil.
func (e *evaluator) root(x ast.Expr) *variable {
	if name := rootName(x); name != "" {
		return e.variable(name)
	}
	return nil
}

func rootName(x ast.Expr) string {
	switch x := ast.Unparen(x).(type) {
	case *ast.Ident:
		return x.Name
	case *ast.SelectorExpr:
		return rootName(x.X)
	case *ast.IndexExpr:
		return rootName(x.X)
	case *ast.SliceExpr:
		return rootName(x.X)
	case *ast.StarExpr:
		return rootName(x.X)
	case *ast.TypeAssertExpr:
		return rootName(x.X)
	}
	return ""
}

// Assigns returns the names of the variables that a declaration assigns to, in whole or in part.
func Assigns(d *analyzer.Decl) []string { return assignedNames(d.Node) }

func assignedNames(code ast.Node) (names []string) {
	for n := range ast.Preorder(code) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, place := range n.Lhs {
				if n.Tok != token.DEFINE {
					names = append(names, rootName(place))
				}
			}
		case *ast.IncDecStmt:
			names = append(names, rootName(n.X))
		}
	}
	return names
}

// assignedIn returns the variables of a scope that some code assigns to.
func assignedIn(code ast.Node, scope *binding) (variables []*variable) {
	for _, name := range assignedNames(code) {
		if b := scope.find(name); b != nil && b.variable != nil && !b.variable.isRow {
			variables = append(variables, b.variable)
		}
	}
	return variables
}

// shareCaptured makes the variables that a stored closure assigns uncertain, since it may be called at any time.
func (e *evaluator) shareCaptured(c *closure) {
	if c != nil && c.decl == nil {
		for _, v := range assignedIn(c.body, c.env) {
			v.shared = true
			e.set(v, v.value)
		}
	}
}
