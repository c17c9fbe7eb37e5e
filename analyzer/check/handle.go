package check

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

func handle(l library) *term.Term { return term.New(term.Handle, string(l)) }

func isHandle(t *term.Term) bool { return t.Origin().Op == term.Handle }

// isThrowaway reports whether t stands for testing.T but was made by the test, whose failures go nowhere.
func isThrowaway(t *term.Term) bool {
	return (t.Origin().IsComposite() || t.Origin().Op == term.Zero) && t.Find(isHandle) == nil
}

// handleLibrary returns the library through which a parameter of that type fails a test, or "".
func handleLibrary(file *analyzer.File, typ ast.Expr) library {
	if pointer, ok := typ.(*ast.StarExpr); ok {
		typ = pointer.X
	}
	name, paths := analyzer.TypeName(typ), file.DotImports
	if selector, ok := typ.(*ast.SelectorExpr); ok {
		paths = []string{file.Imports[rootName(selector.X)]}
	}
	for _, path := range paths {
		if l := libraryOf(path); slices.Contains(handleTypes[l], name) {
			if name == "M" {
				return testMain
			}
			return l
		}
	}
	// Many packages declare the part of testing.TB that they need.
	if name == "TB" || strings.HasSuffix(strings.TrimSuffix(name, "B"), "estingT") || name == "T" && len(paths) == 1 && strings.Contains(paths[0], "test") {
		return testing
	}
	return ""
}

var (
	failures = wordSet("Error Errorf Fatal Fatalf Fail FailNow")
	skips    = wordSet("Skip Skipf SkipNow")
	// Calls that only talk or time, whose arguments are no inputs.
	chatter = wordSet("Log Logf Helper Attr ResetTimer StartTimer StopTimer ReportAllocs")
)

// callHandle evaluates a method of testing.T or of something that stands for it, or returns nil.
func (e *evaluator) callHandle(s site) *term.Term {
	var l library
	switch receiver := s.receiver.Origin(); {
	case receiver.Op == term.Handle:
		if l = library(receiver.Name); len(receiver.Args) > 0 { // made from a throwaway
			s.receiver = handle(l)
			return e.swallowing(s, func() { e.callHandle(s) })
		}
	case receiver.Op == term.Select && (receiver.Name == "t" || receiver.Name == "tb" || receiver.Name == "T"):
		l = testing // kept in a field of a value from elsewhere
	case receiver.Op == term.Struct && slices.ContainsFunc(receiver.Args, isEmbeddedHandle), receiver.Op == term.Unknown && embedsHandle(receiver.Type):
		l = testing
	default:
		return nil
	}
	if a, ok := assertionNamed(l, s.name); ok {
		return e.assertion(s, a, s.Args)
	}
	switch {
	case l == testMain && s.name == "Run":
		e.runs(PackageTests, s.at)
		return exitStatus()
	case l == testifySuite && (s.name == "Require" || s.name == "Assert"):
		e.discardSpelling(s)
		return handle(testify)
	case l == testifySuite && s.name == "SetT" && len(s.Args) == 1 && isThrowaway(e.expr(s.Args[0])):
		e.push(&guard{holds: term.Bool(false), kind: Swallow, at: s.at, until: e.test})
	case l == testifySuite && s.name == "T":
		return handle(testing)
	case failures[s.name] && (s.statement || len(s.Args) > 0):
		e.discardReport(s)
		e.fail(s.at)
	case skips[s.name] || l == gocheck && (s.name == "SucceedNow" || s.name == "ExpectFailure"):
		e.discard(DiscardMessage, s.Args...)
		e.leave(e.test, Skip, s.at)
	case chatter[s.name]:
		e.discard(DiscardMessage, s.CallExpr)
	case s.name == "Loop" && l == testing: // as a loop up to b.N
		return term.Not(term.Relate(term.Empty, term.Member(s.receiver, "N")))
	case s.name == "Parallel":
		e.outliveLoops()
	case s.name == "Run" && len(s.Args) == 2:
		e.discard(DiscardName, s.Args[0])
		name, fn := e.expr(s.Args[0]), e.expr(s.Args[1])
		if c := e.subtest(name, s.at); !e.standsIn(c, fn) {
			e.inCase(c, func() { e.runBody(fn) })
		}
	case s.name == "Cleanup" && len(s.Args) == 1:
		e.cleanUp(e.expr(s.Args[0]), s.at)
	case s.name == "Fuzz" && len(s.Args) == 1:
		e.runBody(e.expr(s.Args[0]))
	case s.name == "Add" && l == testing:
		seed := e.newChild("", s.at)
		inData := e.inData
		e.inData = true
		seed.Row, seed.Conditions = term.New(term.List, "", e.args(s)...), conditionsOf(e.path)
		seed.Row.At, seed.Steps, e.inData = s.at, []*term.Term{seed.Row}, inData
	default:
		return e.callHandleOf(s, l)
	}
	return e.passed(s)
}

func embedsHandle(typ *analyzer.Decl) bool {
	return typ != nil && slices.ContainsFunc(embedded(typ), func(field ast.Expr) bool { return handleLibrary(typ.File, field) == testing })
}

func isEmbeddedHandle(field *term.Term) bool {
	return (field.Name == "T" || field.Name == "TB") && isHandle(field.Args[0])
}

// runBody runs a function that the testing package calls.
func (e *evaluator) runBody(fn *term.Term) {
	if c := e.closures[fn.Origin()]; c != nil {
		outer := e.frame
		inner := *outer
		inner.callback, inner.closure = false, nil
		inner.caller = outer
		e.frame = &inner
		e.invoke(c, nil)
		e.frame = outer
	} else {
		e.step(e.escape(fn))
	}
}

// cleanUp runs fn when the function of the current test ends.
func (e *evaluator) cleanUp(fn *term.Term, at analyzer.Source) {
	f := e.frame
	for f.caller != nil && f.caller.closure != nil {
		f = f.caller
	}
	if f.closure == nil {
		e.runBody(fn)
		return
	}
	e.postpone(f, at, func() { e.runBody(fn) })
}
