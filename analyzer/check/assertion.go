package check

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// otherExports are the functions without a row that a dot import can bring in.
var otherExports = map[library]map[string]bool{
	testing:      wordSet("Short Verbose"),
	testify:      wordSet("New"),
	testifySuite: wordSet("Run"),
	testifyMock:  wordSet("Anything AssertExpectationsForObjects"),
	gocheck:      wordSet("Suite TestingT Not Commentf"),
	ginkgo:       wordSet("RunSpecs Skip Fail By GinkgoT GinkgoTB GinkgoHelper GinkgoRecover DeferCleanup Pending Focus Label BeforeSuite SynchronizedBeforeSuite"),
	gomega: wordSet(`Expect Ω ExpectWithOffset Eventually EventuallyWithOffset Consistently ConsistentlyWithOffset NewWithT NewGomegaWithT
		InterceptGomegaFailure InterceptGomegaFailures RegisterFailHandler Not
		SetDefaultEventuallyTimeout SetDefaultEventuallyPollingInterval SetDefaultConsistentlyDuration
		BeASlice BeAnArray BeAssignableToError BeKeyOf BeSent ContainMap HaveCap HaveEach HaveExistingField
		HaveHTTPBody HaveHTTPHeaderWithValue HaveHTTPStatus Satisfy`),
	quicktest: wordSet("New Assert Check Not Commentf"),
	goconvey:  wordSet("So Convey SkipConvey SkipSo"),
	gomock:    wordSet("Any Eq"),
}

// exports reports whether a dot import of a test library brings in a name.
func exports(importPath, name string) bool {
	l := libraryOf(importPath)
	if l == gomega && path.Base(importPath) != "gomega" { // an add-on, whose matchers need no name to stay whole
		return false
	}
	_, asserts := assertionNamed(l, name)
	_, matches := matcherTable.find(l, name)
	return asserts || matches || otherExports[l][name] || l == ginkgo && analyzer.Ginkgo(name).Role != 0
}

// callLibrary evaluates a test library's function, or returns nil for one that has no special meaning.
func (e *evaluator) callLibrary(s site, l library, fun *term.Term) *term.Term {
	if a, ok := assertionNamed(l, s.name); ok && len(s.Args) > 0 && !strings.HasSuffix(fun.Pkg, "/cmp") {
		if isThrowaway(e.expr(s.Args[0])) {
			return e.swallowing(s, func() { e.assertion(s, a, s.Args[1:]) })
		}
		return e.assertion(s, a, s.Args[1:])
	}
	if t, ok := matcherTable.find(l, s.name); ok {
		return e.callMatcher(s, t, fun)
	}
	switch {
	case l == ginkgo:
		return e.callGinkgo(s)
	case l == gotestPoll:
		return e.callPoll(s)
	case l == gomega && path.Base(fun.Pkg) == "ghttp" && strings.HasPrefix(s.name, "Verify"): // a handler that asserts on its request
		want := term.New(term.Call, "", append([]*term.Term{fun}, e.args(s)...)...)
		e.emit([]Claim{{Subject: term.NewName("", "the request"), Relation: term.Satisfies, Want: e.escape(want)}}, s.at, e.path)
		return fun
	case s.name == "New" && (l == testify || l == quicktest), l == gomega && strings.HasSuffix(s.name, "WithT"):
		if len(s.Args) > 0 && isThrowaway(e.expr(s.Args[0])) {
			return term.New(term.Handle, string(l), e.expr(s.Args[0]))
		}
		return handle(l)
	case l == testifyMock && s.name == "AssertExpectationsForObjects":
		e.verified = true
		return nil
	case s.name == "InOrder" && (l == gomock || l == testifyMock):
		e.inOrder(s, e.args(s))
	case l == gomega:
		return e.callGomega(s)
	case l == quicktest && (s.name == "Assert" || s.name == "Check") && len(s.Args) > 1:
		e.checker(s, s.Args[1:])
	case l == goconvey && s.name == "So":
		e.checker(s, s.Args)
	case l == goconvey && s.name == "SkipSo":
	case l == goconvey && strings.HasSuffix(s.name, "Convey") && len(s.Args) > 1:
		e.discard(DiscardName, s.Args[0])
		args := e.args(s)
		e.inCase(e.subtest(args[0], s.at), func() {
			if s.name == "SkipConvey" {
				e.leave(e.test, Skip, s.at)
			}
			e.runBody(args[len(args)-1])
		})
	case l == gotestTools && s.name == "If" && len(s.Args) > 1:
		e.discard(DiscardMessage, s.Args[2:]...)
		e.either(resultIn(e.escape(e.expr(s.Args[1]))), s.at, func() { e.leave(e.test, Skip, s.at) }, func() {})
	case l == gocheck && s.name == "TestingT":
		e.runs(GocheckSuites, s.at)
	case l == gocheck && s.name == "Suite" && len(s.Args) == 1, l == testifySuite && s.name == "Run" && len(s.Args) == 2:
		suite := e.expr(s.Args[len(s.Args)-1])
		run := e.emit([]Claim{claimOf(term.Relate(term.Runs, term.NewName("", typeNamed(suite).String())), false)}, s.at, e.path)
		if origin := suite.Origin(); origin.Op == term.Struct && !origin.IsBlank() {
			run.Options = []*term.Term{origin} // it is set up in a way of its own
		}
	default:
		return nil
	}
	return e.passed(s)
}

// swallowing runs body, whose checks cannot fail the test.
func (e *evaluator) swallowing(s site, body func()) *term.Term {
	e.branch(&guard{holds: term.Bool(false), kind: Swallow, at: s.at}, body)
	return term.New(term.Unknown, "")
}

// callHandleOf evaluates the methods that are particular to one library's handle, or returns nil.
func (e *evaluator) callHandleOf(s site, l library) *term.Term {
	switch {
	case (l == gocheck || l == quicktest) && (s.name == "Assert" || s.name == "Check"), l == goconvey && s.name == "So":
		e.checker(s, s.Args)
		return e.passed(s)
	case l == gomega:
		return e.callGomega(s)
	}
	return nil
}

// assertion requires what a template says of its operands. Those after them are a wait's durations, and then a message.
func (e *evaluator) assertion(s site, t template, args []ast.Expr) *term.Term {
	e.discardSpelling(s)
	var rest []ast.Expr
	if !t.variadic && len(args) > t.arity {
		args, rest = args[:t.arity], args[t.arity:]
	}
	var watch Watch
	if t.timing != 0 {
		durations := rest[:min(2, len(rest))]
		if rest = rest[len(durations):]; t.timing == Throughout && len(durations) == 2 {
			watch = Watch{For: e.expr(durations[0]), Every: e.expr(durations[1])}
		} else {
			t.timing = AtSomePoint
			e.discard(DiscardDeadline, durations...)
		}
	}
	e.discard(DiscardMessage, rest...)
	if t.arity == 0 {
		e.fail(s.at)
		return e.passed(s)
	}
	e.timed(t.timing, watch, func() {
		operands := e.operands(s, args, t.arity)
		if holds := t.of(operands); holds != nil {
			e.assert(holds, s.at)
		} else {
			e.emitOpaque(s, s.name, operands)
		}
	})
	return e.passed(s)
}

// operands evaluates the arguments of an assertion that takes at least n.
func (e *evaluator) operands(s site, args []ast.Expr, n int) []*term.Term {
	operands := e.exprs(args)
	if len(args) == 1 && n > 1 { // s.Equal(f())
		operands = slices.Clone(e.results(args[0], operands[0], n))
	}
	for i, operand := range operands {
		if operands[i] = e.escape(operand); operand.Op == term.Tuple {
			operands[i] = operand.Args[0]
		}
	}
	if last := len(args) - 1; s.Ellipsis.IsValid() && last >= n && operands[last].Op != term.List && operands[last].Op != term.Nil {
		operands[last] = term.New(term.Operator, spread, operands[last])
	}
	return operands
}

// callPoll reads what a function answers to poll.WaitOn as whether the wait is over, or returns nil.
func (e *evaluator) callPoll(s site) *term.Term {
	switch {
	case s.name == "Success":
		return term.Bool(true)
	case s.name == "Continue" || s.name == "Error":
		if e.discard(DiscardMessage, s.Args...); s.name == "Error" {
			e.fail(s.at)
		}
		return term.Bool(false)
	case s.name == "Compare" && len(s.Args) == 1:
		return succeeds(e.escape(e.expr(s.Args[0])))
	}
	return nil
}
