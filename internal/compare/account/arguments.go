package account

import (
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// A parameter is a place in the calls of a name.
type parameter struct {
	callee       string
	index, arity int
}

// standsOut reports whether a new argument is a constant, and another is passed there at least as often.
// A signature forces some value on each caller, but not which one.
func (s *sheet) standsOut(argument Piece) bool {
	call, isCall := argument.Parent().(*ast.CallExpr)
	if argument.Node == nil || !isCall || check.Evaluate(argument.Source, s.Objects.Head).Rank > term.Named {
		return false
	}
	if s.Head.at(argument.At(call), Check) != nil { // The model follows a value into a helper that checks.
		return false
	}
	i := slices.IndexFunc(call.Args, func(x ast.Expr) bool { return x == argument.Node })
	counts := s.passedFor(parameter{analyzer.TypeName(call.Fun), i, len(call.Args)})
	for other, count := range counts {
		if other != argument.Text() && count >= counts[argument.Text()] {
			return true
		}
	}
	return false
}

// passedFor counts what the head passes for a parameter, in the changed declarations that the base had too.
func (l *Ledger) passedFor(p parameter) map[string]int {
	if counts, known := l.passed[p]; known {
		return counts
	}
	counts := map[string]int{}
	for _, pair := range l.pairs {
		if pair.Old == nil || pair.New == nil || p.index < 0 {
			continue
		}
		for n := range ast.Preorder(pair.New.Node) {
			if call, ok := n.(*ast.CallExpr); ok && len(call.Args) == p.arity && analyzer.TypeName(call.Fun) == p.callee {
				counts[analyzer.Source{File: pair.New.File, Node: call.Args[p.index]}.Text()]++
			}
		}
	}
	l.passed[p] = counts
	return counts
}
