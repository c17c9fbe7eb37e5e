package check

import "go/ast"

// A Discard is the reason why the model keeps nothing of a piece of syntax.
// These four are all that it leaves out on purpose.
type Discard uint8

// The discards.
const (
	DiscardMessage  Discard = iota + 1 // what is only printed, or a whole call that only prints
	DiscardName                        // of a subtest, a spec or a container
	DiscardDeadline                    // how long a wait goes on before it gives up, and how often it looks
	DiscardSpelling                    // the name of an assertion, matcher or predicate whose meaning is in a claim
)

func (d Discard) String() string {
	return [...]string{"", "message", "name", "deadline", "spelling"}[d]
}

func (e *evaluator) discard(why Discard, nodes ...ast.Expr) {
	for _, n := range nodes {
		e.discarded[n] = why
	}
}

// discardSpelling discards the name of what is called, but no receiver that holds an operand, as Expect(x) does.
func (e *evaluator) discardSpelling(s site) {
	method, isMethod := s.Fun.(*ast.SelectorExpr)
	switch {
	case isPath(s.Fun) && (s.receiver == nil || isHandle(s.receiver)):
		e.discard(DiscardSpelling, s.Fun)
	case isMethod:
		e.discard(DiscardSpelling, method.Sel)
	}
}

// discardReport discards a call's name and its arguments, which only word a failure or a skip.
func (e *evaluator) discardReport(s site) {
	e.discardSpelling(s)
	e.discard(DiscardMessage, s.Args...)
}
