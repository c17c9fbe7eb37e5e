package ci

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// mayMatter is false if a script has loops or functions, which are costly to follow, and no
// command of it can start one that is recorded or set a variable for the job. It is only skimmed.
func (sh *shell) mayMatter(program *syntax.File, source string) bool {
	matters, known := sh.matters[program]
	if known || sh.trial != nil {
		return matters || sh.trial != nil
	}
	matters, costly := strings.Contains(source, "GITHUB_ENV") || isAboutCoverage(source), false
	syntax.Walk(program, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CallExpr:
			matters = matters || len(n.Args) > 0 && mayStart(n.Args[0].Lit())
		case *syntax.FuncDecl, *syntax.ForClause:
			costly = true
		}
		return !matters
	})
	matters = matters || !costly
	sh.matters[program] = matters
	return matters
}

// mayStart reports whether invoke or builtin may follow a command of this name, which is "" if it is not a literal.
func mayStart(name string) bool {
	name = strings.TrimSuffix(name, ".exe")
	isPathOrComputed := name == "" || strings.ContainsAny(name, `/\{`+unresolvedMark)
	isFollowed := strings.HasPrefix(name, "go") || isAny(name, "richgo", "ginkgo", "guard", "make", "gmake", "eval", "source", ".")
	runsOthers := isShell(name) || slices.Contains(wrappers, name) || slices.Contains(taskRunners, name)
	return isPathOrComputed || isFollowed || runsOthers
}

// skim records each command of a script once, without following its loops and functions.
func (sh *shell) skim(program *syntax.File) {
	syntax.Walk(program, func(n syntax.Node) bool {
		s, ok := n.(*syntax.Stmt)
		if !ok {
			return sh.err == nil
		}
		switch c := s.Cmd.(type) {
		case *syntax.CallExpr:
			for _, a := range c.Assigns {
				sh.assign(a, false)
			}
			sh.plainStep(s)
		case *syntax.TestClause, *syntax.DeclClause:
			sh.plainStep(s)
		case *syntax.ForClause:
			sh.step(int(s.Pos().Line()), append([]string{"for"}, strings.Fields(sh.filledIn(c.Loop))...), nil)
		}
		sh.redirections(s)
		return sh.spend()
	})
}
