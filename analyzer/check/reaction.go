package check

import (
	"go/ast"
	"go/token"
	"path"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A Reaction is what a fake or a callback does about a call that it gets: it records the call, refuses it or answers it.
// That is no check, but it is how a check comes to see what the code did.
type Reaction struct {
	Record     string     // the variable or field that it writes to, Answer, or "" for a refusal
	Value      *term.Term // what it leaves there
	Conditions []*Condition
	At         analyzer.Source
}

// Answer stands for the Record of a reaction that returns values, which are then its Value's Args.
const Answer = "return"

// ReactionsHash covers all of a case's reactions.
func (c *Case) ReactionsHash() (sum uint64) {
	for _, r := range c.Reactions {
		sum += term.Mix(r.Value.Hash, ConditionsHash(r.Conditions))
	}
	return sum
}

// isReacting reports whether the current statement is in a callback, or in a method of a test's own type that is read by itself.
func (e *evaluator) isReacting() bool {
	c := e.frame.closure
	isFake := c != nil && c.decl != nil && c.decl == e.current.Decl && c.decl.Recv != "" && e.current.Kind == "" && !e.isHelper(c.decl)
	return !e.failed && c != nil && (isFake || e.frame.callback && e.frame.returnsOutOfSight)
}

func (e *evaluator) react(record string, value *term.Term, at analyzer.Source) {
	conditions := conditionsOf(e.path[min(e.frame.end.depth, len(e.path)):])
	if record != "" || len(conditions) > 0 {
		e.current.Reactions = append(e.current.Reactions, Reaction{record, value, conditions, at})
	}
}

// noteRecord takes an assignment to what outlives the call for a record.
func (e *evaluator) noteRecord(place ast.Expr, value *term.Term, statement ast.Stmt) {
	if !e.isReacting() {
		return
	}
	v, outer := e.root(place), e.frame.closure.env.find(rootName(place))
	if outlives := v != nil && (v == e.frame.closure.self || outer != nil && outer.variable == v); !outlives {
		return
	}
	if element, ok := place.(*ast.IndexExpr); ok {
		place = element.X
	}
	if name := analyzer.TypeName(place); name != "" {
		e.react(name, value, e.at(statement))
	}
}

// noteReturn takes an error that is made up or named for a refusal, and other values for an answer.
func (e *evaluator) noteReturn(values []*term.Term, statement ast.Stmt) {
	if len(values) == 0 || !e.isReacting() {
		return
	}
	last, results := values[len(values)-1], e.frame.closure.typ.Results.List
	pkg, _ := last.Callee()
	switch givesError := analyzer.TypeName(results[len(results)-1].Type) == "error"; {
	case givesError && (path.Base(pkg) == "errors" || last.Op == term.Name):
		e.react("", e.always, e.at(statement))
	case !e.frame.callback && (!givesError || last.Op == term.Nil && len(values) > 1): // A callback's is a part of its term.
		e.react(Answer, term.New(term.Tuple, "", values...), e.at(statement))
	}
}

// noteCall takes a panic or an HTTP status of failure for a refusal, and an atomic's Add for a record.
func (e *evaluator) noteCall(s site, fun *term.Term, args []*term.Term) {
	if !s.statement || len(args) == 0 || !e.isReacting() {
		return
	}
	status, _ := args[len(args)-1].Integer()
	givesStatus := fun.Name == "WriteHeader" || fun.Pkg == "net/http" && fun.Name == "Error"
	switch {
	case givesStatus && status >= firstFailureStatus, fun.Pkg == "builtin" && fun.Name == "panic":
		e.react("", e.always, s.at)
	case fun.Name == "Add" && s.receiver != nil && IsAtomic(s.receiver):
		counter, _, _ := strings.Cut(s.at.Text(), ".Add(")
		e.react(counter, term.Binary(token.ADD, s.receiver.Origin(), args[0]), s.at)
	}
}

const firstFailureStatus = 400
