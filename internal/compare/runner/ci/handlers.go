package ci

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// fails reports whether a handler of a failure passes it on: it exits with it, or keeps it in a variable.
func (sh *shell) fails(handler syntax.Node, depth int) (fails bool) {
	syntax.Walk(handler, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.CallExpr); ok && len(call.Args) == 0 {
			fails = fails || sh.keepsStatus(call)
		} else if ok {
			f, isFunction := sh.functions[call.Args[0].Lit()]
			fails = fails || exitsBadly(call) || isFunction && depth < maxDepth && sh.spend() && sh.fails(f.body, depth+1)
		}
		_, counts := n.(*syntax.ArithmCmd)
		fails = fails || counts
		return !fails
	})
	return fails
}

// keepsStatus reports whether an assignment may carry a failure on. A variable that is set and never read keeps nothing.
func (sh *shell) keepsStatus(assignment *syntax.CallExpr) bool {
	name := assignment.Assigns[0].Name.Value
	isForLaterStep := name != "_" && sh.at.Entry.Kind == Job && strings.Contains(sh.textOf(assignment), "$?")
	return strings.Count(sh.source, name) > 1 || isForLaterStep
}

func exitsBadly(call *syntax.CallExpr) bool {
	name, last := call.Args[0].Lit(), call.Args[len(call.Args)-1].Lit()
	return (name == "exit" || name == "return") && last != "0" || isAny(name, "false", "die", "fail", "fatal")
}

func alwaysFails(statements []*syntax.Stmt) bool {
	if len(statements) == 0 {
		return false
	}
	switch c := statements[len(statements)-1].Cmd.(type) {
	case *syntax.Block:
		return alwaysFails(c.Stmts)
	case *syntax.Subshell:
		return alwaysFails(c.Stmts)
	case *syntax.CallExpr:
		return len(c.Args) == 1 && c.Args[0].Lit() == "false" ||
			len(c.Args) == 2 && isAny(c.Args[0].Lit(), "exit", "return") && count(c.Args[1].Lit(), 0) > 0
	}
	return false
}
