package check

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// callProcess evaluates what ends or steers the test binary as a whole, or returns nil.
func (e *evaluator) callProcess(s site, fun *term.Term) *term.Term {
	switch fun.Pkg + "." + fun.Name {
	case "builtin.panic":
		if e.current.Kind != "" && !e.frame.callback { // what a fake panics with is an input
			e.discardReport(s)
		} else if e.frame.callback {
			e.step(standardCall("builtin", "panic", e.args(s)...))
		}
		e.noteCall(s, fun, []*term.Term{e.always})
		e.abort(s)
	case "log.Fatal", "log.Fatalf", "log.Fatalln", "log.Panic", "log.Panicf":
		e.discardReport(s)
		e.abort(s)
	case "builtin.recover":
		if e.frame.caller != nil {
			e.frame.caller.recovered = true
		}
		return recovered()
	case "os.Exit", "syscall.Exit":
		if args := e.args(s); len(args) == 1 {
			e.exit(s, args[0])
		}
	case "time.AfterFunc":
		var timer *term.Term
		e.inBackground(s.at, func() { timer = e.callUnknown(s, fun, e.args(s)) })
		return timer
	case "github.com/rogpeppe/go-internal/testscript.Run":
		e.runScripts(s)
	case "runtime.Goexit":
		e.leave(e.frame.end, Exit, s.at)
	case "flag.Set":
		args := e.args(s)
		if len(args) == 2 && strings.Contains(` "test.run" "test.skip" "test.short" "test.list" "test.count" `, " "+args[0].String()+" ") {
			e.push(&guard{holds: term.Not(term.New(term.Call, "", fun, args[0], args[1])), kind: Skip, at: s.at, until: e.test})
		}
		return e.callUnknown(s, fun, args)
	default:
		return nil
	}
	return term.New(term.Unknown, "")
}

// runScripts reads testscript.Run as one case for the folder or the files that it runs.
func (e *evaluator) runScripts(s site) {
	for _, params := range e.args(s)[min(1, len(s.Args)):] {
		where := term.New(term.List, "", term.Member(params, "Dir"), term.Member(params, "Files"))
		where.At = s.at
		e.step(e.escape(params))
		c := e.newChild("", s.at)
		c.Row, c.Steps, c.Conditions = where, []*term.Term{where}, conditionsOf(e.path)
		e.inCase(c, func() { e.emitOpaque(s, s.name, nil) })
	}
}

func recovered() *term.Term { return term.New(term.Call, "", term.NewName("builtin", "recover")) }

// abort ends the process with a failure. Stubs and set-up do so for what they cannot go on without.
func (e *evaluator) abort(s site) {
	if e.current.Kind != "" && e.frame.helpers == 0 && !e.frame.callback {
		e.fail(s.at)
	} else {
		e.incidentally(func() { e.fail(s.at) })
	}
	for f := e.frame; f != nil; f = f.caller {
		f.recovered = false
	}
	e.stopped, e.stopAt = e.frame.end, s.at
}

// exitStatus is what m.Run returns. It is taken to report failure, to see what TestMain does with that.
func exitStatus() *term.Term { return term.Int(1) }

// exit ends the process with a status.
func (e *evaluator) exit(s site, status *term.Term) {
	switch {
	case status.IsZero():
		e.hideFailures(s)
		e.leave(e.test, Skip, s.at)
	case status.Hash == exitStatus().Hash:
		// Where the runs of this branch end, no later exit can hide their status.
		depth := len(conditionsOf(e.path))
		e.unreported = slices.DeleteFunc(slices.Clone(e.unreported), func(run *Check) bool { return len(run.Conditions) >= depth })
		e.stopped, e.stopAt = e.frame.end, s.at
	default:
		if !reportsFailure(status) {
			e.hideFailures(s)
		}
		e.abort(s)
	}
}

// reportsFailure reports whether an exit status is not zero once the tests have failed, or is worked out from their result by other code.
func reportsFailure(status *term.Term) bool {
	switch status = status.Origin(); status.Op {
	case term.Literal:
		return !status.IsZero()
	case term.Choice:
		return term.OverArms(status, reportsFailure, func(_ *term.Term, then, otherwise bool) bool { return then && otherwise })
	case term.Call, term.Operator:
		isResult := func(t *term.Term) bool { return isHandle(t) || resultIn(t.Origin()).Hash == exitStatus().Hash }
		return status.Name != "*" && status.Name != "&" && slices.ContainsFunc(status.Args, isResult)
	}
	return false
}

// hideFailures records that the process may end well here, whatever has failed before.
func (e *evaluator) hideFailures(s site) {
	if len(e.unreported) > 0 && !e.failed {
		swallow(e.unreported, s.at)
	}
}

// The subjects of Runs checks, beside the name of one suite's type.
const (
	PackageTests  = "the package's tests"
	GocheckSuites = "the gocheck suites"
	GinkgoSpecs   = "the Ginkgo specs"
)

// Startup returns what a package's init functions, BeforeSuite blocks and TestMain, which may
// be nil, do with its tests: a Runs check for each time that they are run.
func Startup(inits []*analyzer.Decl, testMain *analyzer.Decl, linker Linker) *Case {
	all := inits
	if testMain != nil {
		all = append(inits[:len(inits):len(inits)], testMain)
	}
	root := &Case{Name: "TestMain", Label: "TestMain"}
	if len(all) > 0 {
		root.Decl, root.At = all[len(all)-1], all[len(all)-1].Source
	}
	e := newEvaluator(&analyzer.Decl{Source: root.At}, linker)
	root.Discarded = e.discarded
	e.inCase(root, func() {
		for _, d := range all {
			e.startingUp = d.Key() == "init"
			if spec, ok := d.Node.(*ast.ValueSpec); ok {
				e.file = d.File
				e.exprs(spec.Values)
			} else {
				e.invoke(declClosure(d), nil)
			}
		}
		if testMain == nil {
			e.runs(PackageTests, root.At)
		}
	})
	for _, finish := range e.atEnd {
		finish()
	}
	return root
}

func (e *evaluator) runs(suite string, at analyzer.Source) {
	run := e.emit([]Claim{claimOf(term.Relate(term.Runs, term.NewName("", suite)), false)}, at, e.path)
	e.unreported = append(e.unreported, run)
	if root := e.current.Root(); suite == PackageTests {
		e.atEnd = append(e.atEnd, func() { e.dropChildConditions(root, at.File) })
	}
}

// noteWrite records a file that is written when no flag or variable asks for it.
func (e *evaluator) noteWrite(call *term.Term) {
	if pkg, name := call.Callee(); name != "WriteFile" || pkg != "os" && pkg != "io/ioutil" || len(call.Args) < 2 {
		return
	}
	for _, g := range e.path {
		if g.kind != Loop && g.kind != Skip && !term.Replace(g.holds, byDefault).Is(true) {
			return
		}
	}
	e.current.Writes = append(e.current.Writes, call)
}

func byDefault(t *term.Term) *term.Term {
	switch pkg, name := t.Callee(); {
	case pkg == "flag" && name == "Bool" && len(t.Args) > 2:
		return t.Args[2]
	case pkg == "os" && name == "Getenv":
		return term.String("")
	}
	return nil
}
