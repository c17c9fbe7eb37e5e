package ci

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// An invocation is a simple command after expansion.
type invocation struct {
	text string
	line int // in the shell's source
	args []string
	env  map[string]string
}

// invoke records a program that runs tests or guard, or follows one that runs others.
func (sh *shell) invoke(in invocation) {
	name, rest := strings.TrimSuffix(path.Base(in.args[0]), ".exe"), in.args[1:]
	isPath := strings.Contains(in.args[0], "/")
	mayRunAnything := isPath || IsUnresolved(in.args[0]) || slices.Contains(taskRunners, name)
	defer func(retries int, how string) { sh.at.Retries, sh.at.Retried = retries, how }(sh.at.Retries, sh.at.Retried)
	switch {
	case isAny(name, "go", "richgo", "gotip") || strings.HasPrefix(name, "go1."):
		sh.goTool(in)
	case name == "gotestsum":
		sh.at.retryFlags(slices.DeleteFunc(slices.Clone(rest), func(arg string) bool { return strings.HasPrefix(arg, "-ginkgo.") }))
		sh.emit(GoTest, in.text, in.line, gotestsumArgs(rest), in.env)
	case name == "gotest":
		sh.emit(GoTest, in.text, in.line, rest, in.env)
	case name == "ginkgo":
		if args, runs := ginkgoArgs(rest); runs {
			sh.at.retryFlags(rest)
			sh.emit(GoTest, in.text, in.line, args, in.env)
		}
	case name == "guard":
		sh.emit(Guard, in.text, in.line, rest, in.env)
	case name == "make" || name == "gmake":
		sh.make(in)
	case name == "eval":
		sh.nested(in).run(strings.Join(rest, " "))
	case isShell(name):
		sh.startShell(in)
	case isPath && sh.nested(in).runFile(sh.script(in.args[0]), rest):
	case slices.Contains(wrappers, name) && sh.wrapped(rest) >= 0:
		sh.unwrap(name, in)
	case IsUnresolved(name) && len(rest) > 0 && rest[0] == "test": // $GO test
		sh.goTool(in)
	case mayRunAnything && mentionsTests(strings.Join(in.args, " ")):
		sh.emit(Unknown, in.text, in.line, in.args, nil)
		sh.other(in)
	default:
		sh.other(in)
	}
}

// other records a program that is not followed.
func (sh *shell) other(in invocation) {
	if in.args[0] != "jq" { // its status is read as a condition's
		sh.trial.mayFail(sh.at, Sometimes)
	}
	sh.floorsFromSettings(in.args[1:])
	sh.step(in.line, in.args, nil)
}

// nested returns the shell for what a command starts.
func (sh *shell) nested(in invocation) *shell {
	child := sh.child(in.env)
	child.at.Line += in.line - 1
	return child
}

func (sh *shell) startShell(in invocation) {
	child, args := sh.nested(in), in.args[1:]
	start := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") && arg != "pipefail" })
	if start < 0 {
		sh.other(in)
		return
	}
	child.set(args[:start])
	if start > 0 && strings.HasSuffix(args[start-1], "c") && !strings.HasPrefix(args[start-1], "--") {
		child.run(args[start])
	} else if !slices.Contains(args[:start], "-n") && !child.runFile(sh.script(args[start]), args[start+1:]) {
		if mentionsTests(args[start]) {
			sh.emit(Unknown, in.text, in.line, in.args, nil)
		}
		sh.other(in)
	}
}

func (sh *shell) goTool(in invocation) {
	args := in.args[1:]
	if len(args) > 2 && args[0] == "-C" {
		args = slices.Concat(args[2:3], args[:2], args[3:])
	}
	if len(args) == 0 {
		return
	}
	switch args[0] {
	case "test":
		sh.emit(GoTest, in.text, in.line, args[1:], in.env)
		return
	case "env":
		if name, value, ok := strings.Cut(args[len(args)-1], "="); ok && slices.Contains(args, "-w") {
			sh.export(map[string]string{name: value})
			sh.setForJob(name, value)
		}
		return
	case "vet":
		if line := strings.Join(args, " "); strings.Contains(line, "testcount") && strings.Contains(line, "-base") {
			sh.emit(Guard, in.text, in.line, nil, in.env)
		}
	case "run", "tool":
		for i, arg := range args[1:] {
			program, _, _ := strings.Cut(arg, "@")
			if isAny(path.Base(program), "gotestsum", "ginkgo", "guard") {
				in.args = append([]string{path.Base(program)}, args[i+2:]...)
				sh.invoke(in)
				return
			}
		}
		if args[0] == "run" && mentionsTests(strings.Join(args, " ")) {
			sh.emit(Unknown, in.text, in.line, in.args, nil)
		}
	}
	in.args = append([]string{"go"}, args...)
	sh.other(in)
}

func (sh *shell) emit(tool Tool, text string, line int, args []string, env map[string]string) {
	c := sh.at
	c.Tool, c.Text, c.Line, c.Args, c.Env = tool, text, c.Line+line-1, args, maps.Clone(env)
	if tool == GoTest {
		c.Flags = ParseFlags(args, env)
		c.Dir = sh.locate(c.Dir, c.Flags.dir)
		c.Flags.resolvePackages(c.Dir)
		c.retryFlags(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !strings.Contains(arg, "-ginkgo.") && strings.HasPrefix(arg, "-") }))
	}
	sh.record(c)
	if tool == GoTest && c.mayWrite() { // a later one may compare with what it wrote
		sh.step(line, append([]string{"go", "test"}, args...), c.Env)
	}
}
