package ci

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A shell walks a script as far as its text tells, and keeps track of two
// things: how often each command is reached, and whether its failure counts.
type shell struct {
	*reader
	at        Command // what a command at this point inherits; Line is where source starts
	source    string
	vars      map[string]variable
	functions map[string]function
	args      []string // $0 and on
	jobEnv    map[string]string
	piped     []string // the packages that the left side of a pipe lists
	makeDir   string   // where the make that started it runs, if one did
	depth     int

	errexit, pipefail bool
	isSourced         bool // so its variables and functions outlive it
	feedsPipe, inPipe bool
	// afterExit is how often the commands after an "exit 0" are still reached.
	afterExit When
}

// Reasons to ignore a failure that do not hold in a loop which fails once its tries are used up.
const (
	beforeAnd     = "a failure before && does not end the script"
	onlyCondition = "it is only the condition of an if"
)

// A function keeps the place of its declaration, since it may be called from another file.
type function struct {
	body   *syntax.Stmt
	source string
	path   string
	line   int
}

func (r *reader) newShell(at Command) *shell {
	return &shell{reader: r, at: at, vars: map[string]variable{}, functions: map[string]function{}, args: []string{"sh"}, afterExit: Always}
}

// child returns the shell of a program that sh starts.
func (sh *shell) child(env map[string]string) *shell {
	child := sh.newShell(sh.at)
	child.export(env)
	child.jobEnv, child.makeDir, child.depth = sh.jobEnv, sh.makeDir, sh.depth+1
	return child
}

func (sh *shell) subshell() *shell {
	sub := *sh
	sub.vars = maps.Clone(sh.vars)
	return &sub
}

// runFile runs a shell script of the repository, and reports whether name is one.
func (sh *shell) runFile(name string, args []string) bool {
	text, ok := sh.text(name)
	first, _, _ := strings.Cut(text, "\n")
	shebang := strings.Fields(first)
	isForOtherProgram := strings.HasPrefix(first, "#!") && !slices.ContainsFunc(shebang, isShell)
	if !ok || strings.Contains(text, "\x00") || isForOtherProgram {
		return false
	}
	if strings.HasPrefix(first, "#!") {
		sh.set(slices.DeleteFunc(shebang, func(word string) bool { return word != "pipefail" && word[0] != '-' }))
	}
	if sh.args[0] == "sh" { // not sourced
		sh.args = append([]string{root + "/" + name}, args...)
	}
	sh.at.Path, sh.at.Line = name, 1
	sh.vars["BASH_SOURCE"] = variable{list: []string{root + "/" + name}}
	sh.run(text)
	return true
}

func (sh *shell) run(source string) {
	program, ok := sh.programs[source]
	if !ok && len(source) <= maxScript {
		var err error
		if program, err = syntax.NewParser().Parse(strings.NewReader(source), ""); err != nil {
			program = nil
		}
		sh.programs[source] = program
	}
	switch {
	case sh.depth > maxDepth:
	case program != nil && !sh.isSourced && !sh.mayMatter(program, source):
		sh.source = source
		sh.skim(program)
	case program != nil:
		sh.source = source
		sh.list(program.Stmts, true)
	case !containsAny(source, "go test", "gotestsum"):
		sh.step(1, []string{strings.Join(strings.Fields(source), " ")}, nil)
	case len(source) > maxScript:
		sh.err = cmp.Or(sh.err, ErrTooComplex)
	default: // PowerShell, for one
		sh.emit(Unknown, source, 1, strings.Fields(source), nil)
	}
}

func (sh *shell) textOf(n syntax.Node) string {
	return sh.source[min(int(n.Pos().Offset()), len(sh.source)):min(int(n.End().Offset()), len(sh.source))]
}

// list runs statements in turn. If final, the status of the last is that of the whole.
func (sh *shell) list(statements []*syntax.Stmt, final bool) {
	for i, s := range statements {
		decides := final && i == len(statements)-1
		if i+1 < len(statements) {
			next := sh.textOf(statements[i+1])
			decides = containsAny(next, "$?", "PIPESTATUS") || next == "exit"
			if strings.Contains(next, "PIPESTATUS") {
				defer func(old bool) { sh.pipefail = old }(sh.pipefail)
				sh.pipefail = true
			}
		}
		sh.statement(s, decides)
		sh.tryStatus(s, decides)
	}
}

// under runs f with a further limit on how often it is reached, and a further reason to ignore a failure.
func (sh *shell) under(when When, condition, ignored string, f func()) {
	if sh.nesting > maxNesting {
		sh.err = cmp.Or(sh.err, ErrTooComplex)
		return
	}
	sh.nesting++
	defer func() { sh.nesting-- }()
	oldWhen, oldCondition, oldIgnored := sh.at.When, sh.at.Condition, sh.at.Ignored
	sh.at.limit(when, condition)
	sh.at.ignore(ignored)
	f()
	sh.at.When, sh.at.Condition, sh.at.Ignored = oldWhen, oldCondition, oldIgnored
}

// statement runs s. If decides, its status is used even without set -e.
func (sh *shell) statement(s *syntax.Stmt, decides bool) {
	if !sh.spend() {
		return
	}
	ignored := unless(!s.Negated, "its status is negated") + unless(!s.Background || strings.Contains(sh.source, "wait "), "it runs in the background")
	sh.under(sh.afterExit, "an earlier exit", ignored, func() {
		sh.recordFloors(s, decides)
		sh.command(s, decides || s.Background)
		sh.redirections(s)
	})
}

func (sh *shell) command(s *syntax.Stmt, decides bool) {
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		sh.call(s, c, decides)
	case *syntax.TestClause, *syntax.ArithmCmd:
		if !sh.isEvaluated(c) {
			sh.plainStep(s)
		}
	case *syntax.DeclClause:
		for _, a := range c.Args {
			sh.assign(a, c.Variant.Value == "export")
			if a.Value != nil && strings.Contains(sh.textOf(c), " -n ") { // another name for a variable, through which it may be set
				sh.forget(sh.word(a.Value))
			}
		}
	case *syntax.BinaryCmd:
		sh.binary(c, decides)
	case *syntax.Block:
		sh.list(c.Stmts, decides)
	case *syntax.Subshell:
		sh.subshell().list(c.Stmts, decides || sh.errexit)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			sh.statement(c.Stmt, decides)
		}
	case *syntax.FuncDecl:
		if c.Name != nil {
			sh.functions[c.Name.Value] = function{c.Body, sh.source, sh.at.Path, sh.at.Line}
		}
	case *syntax.IfClause:
		sh.ifClause(c, decides)
	case *syntax.CaseClause:
		sh.caseClause(c, decides)
	case *syntax.WhileClause:
		start := len(sh.commands)
		for _, test := range c.Cond {
			sh.statement(plain(test), true)
		}
		sh.rounds(c.Do, decides)
		sh.retriedInLoop(c, start, false)
	case *syntax.ForClause:
		sh.forClause(c, decides)
	}
}

func (sh *shell) binary(c *syntax.BinaryCmd, decides bool) {
	switch c.Op {
	case syntax.AndStmt:
		// set -e does not see a failure on the left of &&.
		sh.under(Always, "", unless(decides || len(sh.floorsIn(c.X)) > 0 && sh.fails(c.Y, 0), beforeAnd), func() { sh.statement(c.X, true) })
		sh.under(sh.truth(c.X, true), sh.textOf(c.X), "", func() { sh.statement(c.Y, decides) })
	case syntax.OrStmt:
		before := len(sh.commands)
		sh.under(Always, "", unless(sh.fails(c.Y, 0), "|| "+sh.textOf(c.Y)), func() { sh.statement(c.X, true) })
		when, middle := sh.truth(c.X, false), len(sh.commands)
		if middle > before && when == Never {
			when = Always // a retry stands for the first try
		}
		sh.under(when, sh.textOf(c.X)+" fails", "", func() { sh.statement(c.Y, decides) })
		sh.retriedAfter(before, middle, []*syntax.Stmt{c.Y})
	default:
		right := sh.textOf(c.Y)
		keeps := sh.pipefail || containsAny(right, "-set-exit-code", "tparse", "gotestfmt", "gotestsum") // these fail when what they read says so
		sh.under(Always, "", unless(keeps, "| "+right+", without pipefail"), func() {
			writing := sh.subshell()
			writing.inPipe, writing.feedsPipe = true, true
			writing.statement(c.X, decides)
		})
		reading := sh.subshell()
		reading.inPipe, reading.piped = true, sh.packageList(c.X)
		reading.statement(c.Y, decides)
	}
}
