package check

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/testguard/testguard/analyzer/term"
)

// selects reads a select as a chain of tests of which channel delivers. A deadline is the arm for none.
func (e *evaluator) selects(s *ast.SelectStmt) {
	var arms, cancellations, deadlines []arm
	var timers []ast.Expr
	var durations []*term.Term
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
		switch duration := durationOf(value); {
		case duration != nil:
			deadlines, timers, durations = append(deadlines, arm{body: a.body}), append(timers, channel), append(durations, duration)
		case isCancellation(value):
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
	from := len(e.checks)
	e.firstOf(append(arms, deadlines...))
	if len(timers) > 0 {
		e.timeSelect(arms, e.checks[from:], timers, durations)
	}
}

// timeSelect tells from a select's checks what its timers are for. If running out of time
// fails, they only give up. If it passes, they say how long an arm that fails is watched.
func (e *evaluator) timeSelect(arms []arm, checks []*Check, timers []ast.Expr, durations []*term.Term) {
	var watched []*Check
	for _, check := range checks {
		if !slices.ContainsFunc(arms, func(a arm) bool { return a.at == check.At }) {
			continue
		}
		if check.Relation == term.Ready && !check.Not {
			e.discard(DiscardDeadline, timers...)
			return
		}
		watched = append(watched, check)
	}
	watch := Watch{For: durations[0]}
	if len(durations) > 1 {
		watch.For = term.New(term.List, "", durations...)
	}
	for _, check := range watched {
		check.Timing, check.Watch = Throughout, watch
	}
}

// durationOf returns how long a channel of package time takes to deliver, or nil for any other.
func durationOf(channel *term.Term) *term.Term {
	call := channel.Origin()
	if call.Op == term.Select && call.Name == "C" {
		call = call.Args[0].Origin()
	}
	if pkg, _ := call.Callee(); pkg != "time" || len(call.Args) != 2 {
		return nil
	}
	return call.Args[1]
}

// isCancellation reports whether a channel is a context's Done.
func isCancellation(channel *term.Term) bool {
	_, name := channel.Callee()
	return name == "Done" && channel.Args[0].Op == term.Select && isContext(channel.Args[0].Args[0])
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
