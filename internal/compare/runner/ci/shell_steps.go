package ci

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// printers are harmless unless what they print goes to a file or another command.
var printers = []string{"echo", "printf", "ls", "cat"}

func (sh *shell) step(line int, words []string, env map[string]string) {
	at := sh.at
	at.Line += line - 1
	sh.addStep(at, words, env)
}

// plainStep records a command or a test that starts nothing.
func (sh *shell) plainStep(s *syntax.Stmt) {
	if sh.at.When == Never || sh.onlyPrints(s) && !sh.feedsPipe {
		return
	}
	call, isCall := s.Cmd.(*syntax.CallExpr)
	if !isCall {
		sh.step(int(s.Pos().Line()), strings.Fields(sh.filledIn(s.Cmd)), nil)
		return
	}
	var words []string
	sh.under(Always, "", "it is only an argument", func() { words = sh.fields(call.Args) })
	if len(words) > 0 {
		sh.step(int(s.Pos().Line()), words, nil)
	}
}

var fileTest = LazyRegexp(`\s-[a-mp-yA-Z]\s`)

// isEvaluated reports whether a command is a test of values, which shows in how often other
// commands run. A test of files does not: it is taken to hold.
func (sh *shell) isEvaluated(command syntax.Command) bool {
	call, isCall := command.(*syntax.CallExpr)
	isTest := !isCall || call.Args[0].Lit() == "[" || call.Args[0].Lit() == "test"
	return isTest && !fileTest().MatchString(sh.textOf(command)) && !strings.Contains(sh.textOf(command), "$(")
}

// programOf returns the name that a command starts with, or "" for an assignment or a name that is computed.
func programOf(call *syntax.CallExpr) string {
	if len(call.Args) == 0 {
		return ""
	}
	return call.Args[0].Lit()
}

func (sh *shell) onlyPrints(s *syntax.Stmt) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && slices.Contains(printers, programOf(call)) && len(sh.filesWritten(s)) == 0
}

// filesWritten returns where a statement's redirections send its output, but for the log.
func (sh *shell) filesWritten(s *syntax.Stmt) (names []string) {
	for _, r := range s.Redirs {
		if !slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll}, r.Op) {
			continue
		}
		if name := sh.word(r.Word); !strings.HasPrefix(name, "/dev/") && !strings.Contains(name, "GITHUB_STEP_SUMMARY") {
			names = append(names, name)
		}
	}
	return names
}

// redirections records the files that a statement writes, and the text that it is fed.
func (sh *shell) redirections(s *syntax.Stmt) {
	for _, name := range sh.filesWritten(s) {
		if name != "GITHUB_ENV" { // what writes to it is a step, or else shows in later ones
			sh.step(int(s.Pos().Line()), []string{">", name}, nil)
		}
	}
	for _, r := range s.Redirs {
		if r.Hdoc != nil && !sh.onlyPrints(s) {
			sh.step(int(s.Pos().Line()), []string{"<<", sh.filledIn(r.Hdoc)}, nil)
		}
	}
}
