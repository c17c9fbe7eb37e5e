package ci

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// goesOn says why the failure of a statement does not count, or returns "".
func (sh *shell) goesOn(decides bool) string {
	return unless(decides || sh.errexit, "the script goes on after it fails, without set -e")
}

func (sh *shell) call(s *syntax.Stmt, c *syntax.CallExpr, decides bool) {
	ignored := sh.goesOn(decides)
	if len(c.Args) == 0 {
		sh.under(Always, "", ignored, func() {
			for _, a := range c.Assigns {
				sh.assign(a, false)
			}
		})
		return
	}
	if c.Args[0].Lit() == "echo" && slices.Contains(sh.filesWritten(s), "GITHUB_ENV") {
		if name, value, ok := strings.Cut(strings.Join(sh.fields(c.Args[1:]), " "), "="); ok {
			sh.setForJob(name, value)
			return
		}
	}
	if sh.isInert(c) {
		if !sh.isEvaluated(c) {
			sh.plainStep(s)
		}
		return
	}
	args := sh.fields(c.Args)
	if len(args) == 0 || sh.builtin(args) {
		return
	}
	scope := sh
	if len(c.Assigns) > 0 {
		scope = sh.subshell()
	}
	for _, a := range c.Assigns {
		scope.assign(a, true)
	}
	if f, ok := sh.functions[args[0]]; ok {
		scope.callFunction(f, args[1:], decides)
	} else {
		sh.under(Always, "", ignored, func() { sh.invokeOnce(invocation{sh.textOf(c), int(c.Pos().Line()), args, scope.env()}) })
	}
}

// isInert reports whether a command starts nothing.
func (sh *shell) isInert(command syntax.Command) bool {
	if c, ok := command.(*syntax.CallExpr); ok && len(c.Args) > 0 {
		name := c.Args[0].Lit()
		return slices.Contains(inert, name) && sh.functions[name].body == nil
	}
	_, isTest := command.(*syntax.TestClause)
	return isTest
}

func (sh *shell) callFunction(f function, args []string, decides bool) {
	if sh.depth > maxDepth {
		return
	}
	called := *sh
	called.source, called.at.Path, called.at.Line = f.source, f.path, f.line
	called.args, called.depth = append([]string{sh.args[0]}, args...), sh.depth+1
	called.statement(f.body, decides || sh.errexit)
}
