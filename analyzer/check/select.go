package check

import (
	"go/ast"
	"go/token"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
)

// selects reads a select as a chain of tests of which channel delivers. A
// deadline is the arm for none, however long it is.
func (e *evaluator) selects(s *ast.SelectStmt) {
	var arms, cancellations, deadlines []arm
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CommClause)
		a := arm{body: clause.Body}
		channel := channelOf(clause.Comm)
		if channel == nil {
			deadlines = append(deadlines, a)
			continue
		}
		a.at = e.at(span{clause, clause.Comm})
		value := e.expr(channel)
		a.test = func() *term.Term { return term.Relate(term.Ready, value) }
		a.bind = func() { e.communicate(clause.Comm, value) }
		switch _, name := value.Callee(); {
		case name == "After" || name == "Tick" || value.Op == term.Select && value.Name == "C":
			deadlines = append(deadlines, arm{body: a.body})
		case name == "Done" && strings.Contains(strings.ToLower(string(e.at(channel).Bytes())), "ctx"):
			cancellations = append(cancellations, a)
		default:
			arms = append(arms, a)
		}
	}
	if len(deadlines) == 0 && len(arms) > 0 && len(cancellations) > 0 {
		cancellations[len(cancellations)-1].test = nil
	}
	arms = append(arms, cancellations...)
	for i := len(deadlines) - 2; i >= 0; i-- { // a ticker beside a time-out
		deadlines[i].test = func() *term.Term { return term.New(term.Unknown, "deadline") }
		deadlines[i].at = e.at(s)
	}
	e.firstOf(append(arms, deadlines...))
}

func channelOf(comm ast.Stmt) ast.Expr {
	var receive ast.Expr
	switch comm := comm.(type) {
	case *ast.SendStmt:
		return comm.Chan
	case *ast.ExprStmt:
		receive = comm.X
	case *ast.AssignStmt:
		receive = comm.Rhs[0]
	}
	if receive, ok := ast.Unparen(receive).(*ast.UnaryExpr); ok {
		return receive.X
	}
	return nil
}

func (e *evaluator) communicate(comm ast.Stmt, channel *term.Term) {
	switch comm := comm.(type) {
	case *ast.SendStmt:
		e.stmt(comm, "")
	case *ast.AssignStmt:
		value := term.New(term.Operator, "<-", channel)
		for i, place := range comm.Lhs {
			if i > 0 {
				value = term.New(term.Result, "ok", value)
			}
			if comm.Tok == token.DEFINE {
				e.bind(rootName(place), value)
			} else {
				e.store(place, value)
			}
		}
	}
}
