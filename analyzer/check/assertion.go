package check

import (
	"bytes"
	"go/ast"
	"go/token"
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
	ginkgo:       wordSet("RunSpecs Skip Fail By GinkgoT GinkgoTB GinkgoHelper GinkgoRecover DeferCleanup Pending Focus BeforeSuite SynchronizedBeforeSuite"),
	gomega: wordSet(`Expect Ω ExpectWithOffset Eventually EventuallyWithOffset Consistently ConsistentlyWithOffset NewWithT NewGomegaWithT
		Not And SatisfyAll Or SatisfyAny BeNumerically BeTemporally InterceptGomegaFailure InterceptGomegaFailures RegisterFailHandler HaveField WithTransform Receive BeClosed`),
	quicktest: wordSet("New Assert Check Not Commentf"),
	goconvey:  wordSet("So Convey SkipConvey SkipSo"),
	gomock:    wordSet("Any Eq"),
}

func (l library) exports(name string) bool {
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
	switch {
	case l == ginkgo:
		return e.callGinkgo(s)
	case s.name == "New" && (l == testify || l == quicktest), l == gomega && strings.HasSuffix(s.name, "WithT"):
		if len(s.Args) > 0 && isThrowaway(e.expr(s.Args[0])) {
			return term.New(term.Handle, string(l), e.expr(s.Args[0]))
		}
		return handle(l)
	case s.name == "InOrder" && (l == gomock || l == testifyMock):
		e.inOrder(s, e.args(s))
	case l == gomega && strings.HasPrefix(s.name, "InterceptGomegaFailure") && len(s.Args) == 1:
		return e.swallowing(s, func() { e.runBody(e.expr(s.Args[0])) })
	case l == gomega && s.name == "RegisterFailHandler" && len(s.Args) == 1:
		if handler := e.closures[e.expr(s.Args[0])]; handler != nil && !bytes.Contains(analyzer.Source{File: handler.file, Node: handler.body}.Bytes(), []byte("Fail")) {
			e.push(&guard{holds: term.Bool(false), kind: Swallow, at: s.at, until: e.test})
		}
	case l == gomega:
		return e.callHandleOf(s, l)
	case l == quicktest && (s.name == "Assert" || s.name == "Check") && len(s.Args) > 1:
		e.checker(s, s.Args[1:])
	case l == goconvey && s.name == "So":
		e.checker(s, s.Args)
	case l == goconvey && s.name == "SkipSo":
	case l == goconvey && strings.HasSuffix(s.name, "Convey") && len(s.Args) > 1:
		args := e.args(s)
		e.subtest(args[0], func() {
			if s.name == "SkipConvey" {
				e.leave(e.test, Skip, s.at)
			}
			e.runBody(args[len(args)-1])
		}, s.at)
	case l == gotestTools && s.name == "If" && len(s.Args) > 1:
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
	case l == gomega && (s.name == "Ω" || strings.HasPrefix(s.name, "Expect") || strings.HasPrefix(s.name, "Eventually") || strings.HasPrefix(s.name, "Consistently")):
		args := s.Args
		if strings.HasSuffix(s.name, "WithOffset") && len(args) > 0 {
			args = args[1:]
		}
		if len(args) == 0 {
			return nil
		}
		actual := e.escape(e.expr(args[0]))
		if s.name != "Ω" && !strings.HasPrefix(s.name, "Expect") {
			actual = resultIn(actual)
		}
		return term.New(term.Operator, expecting, actual, term.Bool(strings.HasPrefix(s.name, "Consistently")))
	}
	return nil
}

// expecting names the term that stands for Gomega's Expect(x) until it meets its
// matcher. Its second operand says whether the matcher must hold throughout.
const expecting = "Expect"

// assertion evaluates the operands that a template mentions, and requires what it says of them.
func (e *evaluator) assertion(s site, t template, args []ast.Expr) *term.Term {
	if len(args) < t.arity {
		return e.passed(s)
	}
	e.discardSpelling(s)
	if !t.variadic {
		e.discard(DiscardMessage, args[t.arity:]...)
		args = args[:t.arity]
	}
	operands := e.exprs(args)
	for i, operand := range operands {
		if operands[i] = e.escape(operand); operand.Op == term.Tuple {
			operands[i] = operand.Args[0]
		}
	}
	if t.arity == 0 {
		e.fail(s.at)
	} else {
		e.assert(t.of(operands), s.at)
	}
	return e.passed(s)
}

// checker evaluates Assert(value, Checker, arguments...), or Assert(Checker(value, arguments...)).
func (e *evaluator) checker(s site, args []ast.Expr) {
	args = slices.DeleteFunc(slices.Clone(args), func(x ast.Expr) bool { // what a failure message is made of is no input
		call, ok := x.(*ast.CallExpr)
		return ok && analyzer.TypeName(call.Fun) == "Commentf"
	})
	operands := slices.DeleteFunc(e.exprs(args), func(t *term.Term) bool { _, name := t.Callee(); return name == "Commentf" })
	for i, operand := range operands {
		operands[i] = e.escape(operand)
	}
	switch len(operands) {
	case 0:
	case 1:
		e.assert(matchInside(operands[0]), s.at)
	default:
		e.assert(match(operands[0], operands[1], operands[2:]), s.at)
	}
}

// isChecker reports whether x is written as a checker of gocheck or quicktest.
func (e *evaluator) isChecker(x ast.Expr) bool {
	if call, ok := x.(*ast.CallExpr); ok {
		x = call.Fun
	}
	if !isPath(x) || e.root(x) != nil {
		return false
	}
	l := libraryOf(e.expr(x).Pkg)
	return l == gocheck || l == quicktest
}

func matchInside(call *term.Term) *term.Term {
	switch _, name := call.Callee(); {
	case len(call.Args) < 2 || call.Op != term.Call:
		return call
	case name == "Not":
		return term.Not(matchInside(call.Args[1]))
	}
	return match(call.Args[1], call.Args[0], call.Args[2:])
}

// callMatcher evaluates a method of Gomega's Expect(x), or returns nil.
func (e *evaluator) callMatcher(s site) *term.Term {
	if s.receiver.Op != term.Operator || s.receiver.Name != expecting {
		return nil
	}
	actual := s.receiver.Args[0]
	if s.name == "Error" {
		return term.New(term.Operator, expecting, term.New(term.Result, "last", actual), s.receiver.Args[1])
	}
	negated, isVerdict := map[string]bool{"To": false, "Should": false, "ToNot": true, "NotTo": true, "ShouldNot": true}[s.name]
	if !isVerdict || len(s.Args) == 0 {
		return s.receiver // a time-out or the like
	}
	holds := match(actual, e.escape(e.expr(s.Args[0])), nil)
	if negated {
		holds = term.Not(holds)
	}
	from := len(e.checks)
	e.assert(holds, s.at)
	for _, check := range e.checks[from:] {
		if check.Timing = AtSomePoint; s.receiver.Args[1].Is(true) {
			check.Timing = Throughout
		}
	}
	return e.passed(s)
}

func isMatcher(t *term.Term) bool {
	pkg, _ := t.Callee()
	return matchers[libraryOf(pkg)] != nil
}

var numericComparisons = map[string]token.Token{"==": token.EQL, "<": token.LSS, "<=": token.LEQ, ">": token.GTR, ">=": token.GEQ}

// match returns whether a matcher accepts a value. The matcher's arguments are
// those of its call, if it is one, and then the given ones.
func match(value, matcher *term.Term, args []*term.Term) *term.Term {
	if value.Op == term.Tuple {
		value = value.Args[0]
	}
	fun, own := matcher, []*term.Term(nil)
	if matcher.Op == term.Call {
		fun, own = matcher.Args[0], matcher.Args[1:]
	}
	l := libraryOf(fun.Pkg)
	operands := slices.Concat([]*term.Term{value}, own, args)
	if l == quicktest && len(args) > 0 {
		operands = slices.Concat([]*term.Term{value}, args, own) // CmpEquals(options), want
	}
	if t, ok := matcherTable.find(l, fun.Name); ok && len(operands) >= t.arity {
		return t.of(operands)
	}
	if l == gomega && (fun.Name == "Receive" || fun.Name == "BeClosed") {
		ready := term.Relate(term.Ready, value)
		if last := len(own) - 1; last >= 0 && isMatcher(own[last]) {
			return term.And(ready, match(term.New(term.Operator, "<-", value), own[last], nil))
		}
		return ready
	}
	combine := func(join func(a, b *term.Term) *term.Term) *term.Term {
		holds := match(value, own[0], args)
		for _, other := range own[1:] {
			holds = join(holds, match(value, other, args))
		}
		return holds
	}
	if l != "" && len(own) > 0 {
		text, _ := own[0].Text()
		switch name := fun.Name; {
		case name == "Not":
			return term.Not(combine(term.And))
		case name == "And" || name == "SatisfyAll":
			return combine(term.And)
		case name == "Or" || name == "SatisfyAny":
			return combine(term.Or)
		case len(own) < 2:
		case name == "HaveField" && isMatcher(own[1]):
			return match(term.Member(value, text), own[1], nil)
		case name == "HaveField":
			return term.Relate(term.Equal, term.Member(value, text), own[1])
		case name == "WithTransform" && own[0].Op == term.Name:
			return match(term.New(term.Call, "", own[0], value), own[1], nil)
		case (name == "BeNumerically" || name == "BeTemporally") && numericComparisons[text] != 0:
			return term.Binary(numericComparisons[text], value, own[1])
		case name == "BeNumerically" || name == "BeTemporally":
			return term.Relate(term.Near, slices.Concat([]*term.Term{value}, own[1:])...)
		}
	}
	return term.Relate(term.Satisfies, value, term.New(term.Call, "", slices.Concat([]*term.Term{fun}, own, args)...))
}
