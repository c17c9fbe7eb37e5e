package ci

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// builtin runs a command that changes the shell itself, and reports whether args is one.
func (sh *shell) builtin(args []string) bool {
	last := args[len(args)-1]
	switch args[0] {
	case "set":
		sh.set(args[1:])
	case "cd", "pushd", "popd":
		if last == "-" || last == "popd" {
			last = sh.vars["OLDPWD"].value
		}
		sh.vars["OLDPWD"], sh.at.Dir = variable{value: path.Join(root, sh.at.Dir)}, sh.locate(sh.at.Dir, last)
	case "shift":
		sh.args = slices.Delete(slices.Clone(sh.args), 1, min(2, len(sh.args)))
	case "read", "mapfile", "readarray":
		for _, name := range args[1:] {
			if syntax.ValidName(name) {
				sh.forget(name)
			}
		}
	case "unset":
		delete(sh.vars, last)
	case "exit", "return":
		if args[0] == "exit" && len(args) > 1 {
			at := sh.at
			if sh.depth == 0 && !strings.HasPrefix(at.Ignored, "continue-on-error") { // no || catches an exit
				at.Ignored = ""
			}
			sh.trial.mayFail(at, holds(last))
		}
		if last == "0" && sh.at.When > Never && sh.at.Condition != "" {
			sh.afterExit = min(sh.afterExit, Sometimes)
		} else if last == "0" && sh.at.When > Never {
			sh.afterExit = Never
		}
	case "trap":
		if last == "EXIT" && len(args) == 3 && strings.HasSuffix(args[1], "exit 0") {
			sh.errexit = false
		}
	case ".", "source":
		defer func(old shell) {
			sh.at.Path, sh.at.Line, sh.source, sh.depth, sh.afterExit = old.at.Path, old.at.Line, old.source, old.depth, old.afterExit
		}(*sh)
		sh.depth, sh.isSourced = sh.depth+1, true
		if !sh.runFile(sh.script(args[min(1, len(args)-1)]), nil) {
			sh.step(1, args, nil)
		}
	default:
		return false
	}
	return true
}

// setForJob sets a variable for the later steps of a GitHub job.
func (sh *shell) setForJob(name, value string) {
	sh.effects++
	if sh.jobEnv != nil && sh.at.When > Never {
		sh.jobEnv[name] = value
	}
}

// set applies options such as -euo pipefail.
func (sh *shell) set(options []string) {
	on := true
	for _, option := range options {
		switch {
		case option == "pipefail":
			sh.pipefail = on
		case option == "errexit":
			sh.errexit = on
		case strings.HasPrefix(option, "--"):
		case strings.HasPrefix(option, "-") || strings.HasPrefix(option, "+"):
			if on = option[0] == '-'; strings.Contains(option, "e") {
				sh.errexit = on
			}
		}
	}
}
