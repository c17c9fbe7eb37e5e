package ci

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/testguard/testguard/internal/git/change"
)

var (
	// inert commands do not run their arguments.
	inert = strings.Fields(": true false echo printf cat grep sed awk git gh cp mv rm mkdir chmod ls test [ which type curl tar apt-get apk brew npm yarn pnpm")
	// wrappers run the rest of their arguments.
	wrappers = strings.Fields("env time timeout sudo nice exec command xargs xvfb-run retry travis_retry stdbuf docker podman docker-compose nix nix-shell mise devbox")
	// taskRunners run what a file says that is not read from here.
	taskRunners = strings.Fields("mage task just bazel bazelisk earthly dagger docker docker-compose podman python python3 pwsh")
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
	return name == "" || strings.ContainsAny(name, `/\{`+unresolvedMark) || strings.HasPrefix(name, "go") || isShell(name) ||
		slices.Contains([]string{"richgo", "ginkgo", "guard", "make", "gmake", "eval", "source", "."}, name) || slices.Contains(wrappers, name) || slices.Contains(taskRunners, name)
}

func isShell(word string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ash"}, path.Base(word))
}

// mentionsTests goes by whole words: "latest" and "testnet" say nothing.
func mentionsTests(text string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains([]string{"test", "tests", "gotest", "gotestsum", "ginkgo", "unittest", "unittests"}, word) {
			return true
		}
	}
	return false
}

// namesGuard recognises guard's repository, wherever it is hosted.
func namesGuard(source string) bool {
	return slices.Contains(strings.FieldsFunc(source, func(r rune) bool { return strings.ContainsRune("/ .", r) }), "testguard")
}

// An invocation is a simple command after expansion.
type invocation struct {
	text string
	line int // in the shell's source
	args []string
	env  map[string]string
}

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

func (sh *shell) callFunction(f function, args []string, decides bool) {
	if sh.depth > maxDepth {
		return
	}
	called := *sh
	called.source, called.at.Path, called.at.Line = f.source, f.path, f.line
	called.args, called.depth = append([]string{sh.args[0]}, args...), sh.depth+1
	called.statement(f.body, decides || sh.errexit)
}

// invoke records a program that runs tests or guard, or follows one that runs others.
func (sh *shell) invoke(in invocation) {
	name, rest := strings.TrimSuffix(path.Base(in.args[0]), ".exe"), in.args[1:]
	again := func(args ...string) {
		if in.args = args; len(args) > 0 {
			sh.invoke(in)
		}
	}
	defer func(retries int, how string) { sh.at.Retries, sh.at.Retried = retries, how }(sh.at.Retries, sh.at.Retried)
	switch {
	case name == "go" || name == "richgo" || name == "gotip" || strings.HasPrefix(name, "go1."):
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
	case strings.Contains(in.args[0], "/") && sh.nested(in).runFile(sh.script(in.args[0]), rest):
	case slices.Contains(wrappers, name) && sh.wrapped(rest) >= 0:
		start := sh.wrapped(rest)
		for _, arg := range rest[:start] {
			if key, value, ok := strings.Cut(arg, "="); ok && !strings.HasPrefix(key, "-") {
				in.env[key] = value
			}
		}
		if strings.HasSuffix(name, "retry") {
			sh.at.retry(1, name)
		}
		if !slices.Contains([]string{"env", "time", "timeout", "nice", "exec", "command", "xargs"}, name) { // it may be another machine, or another user
			sh.step(in.line, in.args[:start+1], nil)
		}
		if name == "xargs" && sh.piped == nil {
			sh.piped = []string{unresolved("xargs")}
		}
		again(append(slices.Clone(rest[start:]), sh.piped...)...)
	case IsUnresolved(name) && len(rest) > 0 && rest[0] == "test": // $GO test
		again(append([]string{"go"}, rest...)...)
	case (IsUnresolved(in.args[0]) || slices.Contains(taskRunners, name) || strings.Contains(in.args[0], "/")) && mentionsTests(strings.Join(in.args, " ")):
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

// wrapped returns where, in a wrapper's arguments, a command that matters starts, or -1.
func (sh *shell) wrapped(args []string) int {
	return slices.IndexFunc(args, func(arg string) bool {
		return slices.Contains([]string{"go", "gotestsum", "ginkgo", "guard", "make", "echo"}, path.Base(arg)) && !strings.Contains(arg, ":") || isShell(arg) ||
			strings.Contains(arg, "/") && formatOf(arg) == shellScript && sh.find(sh.script(arg)).Kind == change.Regular
	})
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
			if slices.Contains([]string{"gotestsum", "ginkgo", "guard"}, path.Base(program)) {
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
	isOwnFlag := func(name string) bool { return !strings.Contains(name, ".") }                                           // not a suite library's
	if tool == GoTest && (c.Rewrites() != "" || slices.ContainsFunc(slices.Collect(maps.Keys(c.Flags.Own)), isOwnFlag)) { // a later one may compare with what it wrote
		sh.step(line, append([]string{"go", "test"}, args...), c.Env)
	}
}
