package check

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer/term"
)

var atomicTypes = words("Bool Int32 Int64 Uint32 Uint64 Uintptr Pointer Value")

// IsAtomic reports whether t is a variable of the test that is declared with a type of sync/atomic.
func IsAtomic(t *term.Term) bool {
	for t.Op == term.Choice { // a branch may have stored into it
		t = t.Args[0]
	}
	return t.Origin().IsBlank() && slices.Contains(atomicTypes, t.Origin().Name)
}

// callSync reads a WaitGroup's Go as a go statement, and an atomic that holds a result as a variable that does. Otherwise it returns nil.
func (e *evaluator) callSync(s site) *term.Term {
	switch origin := s.receiver.Origin(); {
	case s.name == "Go" && len(s.Args) == 1 && origin.IsBlank() && origin.Name == "WaitGroup":
		if body, isLiteral := s.Args[0].(*ast.FuncLit); isLiteral {
			e.inBackground(s.at, func() {
				e.call(&ast.CallExpr{Fun: body, Lparen: body.End(), Rparen: body.End() - 1}, true)
				e.step(term.New(term.Call, "", term.Member(s.receiver, "Done")))
			})
			return e.passed(s)
		}
	case s.name == "Load" && len(s.Args) == 0 && IsAtomic(s.receiver):
		return lastStored(s.receiver)
	}
	return nil
}

// lastStored returns what the last call on an atomic stored there, if only running can tell that value, or nil.
func lastStored(t *term.Term) *term.Term {
	for t.Op == term.After && len(t.Args) == 1 {
		t = t.Args[0]
	}
	if t.Op != term.After {
		return nil
	}
	if _, name := t.Args[1].Callee(); name == "Store" && len(t.Args[1].Args) == 2 && t.Args[1].Args[1].Rank == term.Observed {
		stored := t.Args[1].Args[1]
		stored.Var = cmp.Or(stored.Var, t.Origin().Var)
		return stored
	}
	return nil
}
