package check

import (
	"go/ast"
	"go/constant"
	"go/token"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A pending is Gomega's Expect, Eventually or Consistently until it meets its matcher. By itself it checks nothing.
type pending struct {
	values    []*term.Term // the matcher is for one of them, and the others must be zero
	spread    bool         // they are written as one call, which may have more results
	lastOnly  bool         // Error() has turned the matcher on the last
	arguments []*term.Term // for the function that is polled
	timing    Timing
	watch     Watch
}

var gomegaTimings = map[string]Timing{"Ω": 0, "Expect": 0, "Eventually": AtSomePoint, "Consistently": Throughout}

// callGomega evaluates a function of Gomega, which may also be called as a method of its handle, or returns nil.
func (e *evaluator) callGomega(s site) *term.Term {
	name, hasOffset := strings.CutSuffix(s.name, "WithOffset")
	if timing, starts := gomegaTimings[name]; starts {
		written := s.Args
		if hasOffset && len(written) > 0 {
			e.discard(DiscardMessage, written[0])
			written = written[1:]
		}
		if len(written) == 0 {
			return nil
		}
		e.discardSpelling(s)
		return e.startPending(timing, written)
	}
	if len(s.Args) != 1 {
		return nil
	}
	switch s.name {
	case "InterceptGomegaFailure", "InterceptGomegaFailures":
		return e.swallowing(s, func() { e.runBody(e.expr(s.Args[0])) })
	case "RegisterFailHandler":
		if handler := e.closures[e.expr(s.Args[0])]; handler != nil && !e.fails(handler) {
			e.push(&guard{holds: term.Bool(false), kind: Swallow, at: s.at, until: e.test})
		}
	case "SetDefaultEventuallyTimeout", "SetDefaultEventuallyPollingInterval":
		e.discard(DiscardDeadline, s.CallExpr)
	case "SetDefaultConsistentlyDuration":
		// It also holds for tests that this evaluation does not see, so it is a check of its own.
		e.consistently = e.expr(s.Args[0])
		e.emit([]Claim{{Subject: term.NewName("", "Consistently"), Not: true, Relation: term.Less, Want: e.consistently}}, s.at, e.path)
	default:
		return nil
	}
	return e.passed(s)
}

// fails reports whether a handler of failures, whatever else it does, always fails the test.
func (e *evaluator) fails(handler *closure) bool {
	isFailure := func(c *Check) bool { return c.Subject.Op == term.Unknown && len(c.Conditions) == 0 }
	return slices.ContainsFunc(e.aside(handler), isFailure)
}

func (e *evaluator) startPending(timing Timing, written []ast.Expr) *term.Term {
	p := &pending{values: e.exprs(written), timing: timing}
	if timing != 0 {
		e.readIntervals(p, written)
	} else if len(written) == 1 {
		_, p.spread = ast.Unparen(written[0]).(*ast.CallExpr)
	}
	return e.await(p)
}

// await returns the term that stands for p.
func (e *evaluator) await(p *pending) *term.Term {
	t := term.New(term.Operator, "Expect", p.values...)
	e.pending[t] = p
	return t
}

// readIntervals sorts out the operands of Eventually([ctx,] polled [, timeout [, interval]] [, ctx]).
func (e *evaluator) readIntervals(p *pending, written []ast.Expr) {
	values, polled := p.values, 0
	if p.timing == Throughout {
		p.watch = Watch{For: e.consistently, Every: nanoseconds(10 * time.Millisecond)}
		if p.watch.For == nil {
			p.watch.For = nanoseconds(100 * time.Millisecond)
		}
	}
	switch {
	case len(values) == 1 || values[0].Op == term.Func || values[1].Op == term.Literal || isContext(values[1]):
	case isContext(values[0]) || values[1].Op == term.Func:
		polled = 1
	default: // either may be the one that is polled, so both stay
		values[1], polled = term.New(term.Tuple, "polled", values[0], values[1]), 1
	}
	p.values = values[polled : polled+1]
	setters := []func(*pending, ast.Expr, *term.Term){e.setTimeout, e.setInterval}
	for i := polled + 1; i < len(values) && len(setters) > 0; i++ {
		if !isContext(values[i]) {
			setters[0](p, written[i], interval(values[i]))
			setters = setters[1:]
		}
	}
}

func (e *evaluator) setTimeout(p *pending, written ast.Expr, d *term.Term) {
	if p.timing == Throughout {
		p.watch.For = d
	} else {
		e.discard(DiscardDeadline, written)
	}
}

func (e *evaluator) setInterval(p *pending, written ast.Expr, d *term.Term) {
	if p.timing == Throughout {
		p.watch.Every = d
	} else {
		e.discard(DiscardDeadline, written)
	}
}

func nanoseconds(d time.Duration) *term.Term { return term.NewLiteral(constant.MakeInt64(int64(d))) }

// interval reads a duration as Gomega does: a text is parsed, and a number that has no unit counts seconds.
func interval(t *term.Term) *term.Term {
	if text, isText := t.Text(); isText {
		if d, err := time.ParseDuration(text); err == nil {
			return nanoseconds(d)
		}
	}
	if t.IsNumber() && t.Find(hasUnit) == nil {
		return term.Binary(token.MUL, t, nanoseconds(time.Second))
	}
	return t
}

// hasUnit reports whether a constant is written with a name from package time.
func hasUnit(t *term.Term) bool {
	name, ok := t.At.Node.(*ast.SelectorExpr)
	return ok && t.At.File.Imports[rootName(name)] == "time"
}

// isContext reports whether t is sure to be a context: one that package context or the test's handle gave.
func isContext(t *term.Term) bool {
	origin := t.Origin()
	pkg, name := origin.Callee()
	return pkg == "context" || name == "Context" && origin.Args[0].Op == term.Select && isHandle(origin.Args[0].Args[0])
}

// verdicts says of the methods that take the matcher whether they negate it.
var verdicts = map[string]bool{"To": false, "Should": false, "ToNot": true, "NotTo": true, "ShouldNot": true}

// callPending evaluates a method of what Expect or Eventually returned, or returns nil.
func (e *evaluator) callPending(s site) *term.Term {
	negated, isVerdict := verdicts[s.name]
	isVerdict = isVerdict && len(s.Args) > 0
	p := e.pending[s.receiver.Origin()]
	if p == nil && isVerdict && e.file.Uses(func(p string) bool { return libraryOf(p) == gomega }) {
		p = &pending{values: []*term.Term{s.receiver}} // code out of sight started it
	}
	switch {
	case p == nil:
		return nil
	case isVerdict:
		e.discardSpelling(s)
		e.discard(DiscardMessage, s.Args[1:]...)
		matcher := e.matcher(s.Args[0])
		e.timed(p.timing, p.watch, func() { e.conclude(s, p, matcher, negated) })
		return e.passed(s)
	case e.configure(s, p):
		e.discardSpelling(s)
	default: // what it does is not known, so it becomes part of the subject
		unknown := term.New(term.Select, s.name, e.poll(p, nil)[0])
		p.values, p.arguments = []*term.Term{term.New(term.Call, "", append([]*term.Term{unknown}, e.args(s)...)...)}, nil
	}
	return s.receiver
}

// matcher evaluates a matcher as data: the calls that make it say what is expected, and are no inputs to the test.
func (e *evaluator) matcher(x ast.Expr) *term.Term {
	inData := e.inData
	if call, isCall := x.(*ast.CallExpr); !isCall || analyzer.TypeName(call.Fun) != "Equal" { // whose operand is a plain value
		e.inData = true
	}
	matcher := e.expr(x)
	e.inData = inData
	return e.escape(matcher)
}

// configure applies a chained call to p, and reports whether it is a known one.
func (e *evaluator) configure(s site, p *pending) bool {
	switch {
	case s.name == "Error":
		p.lastOnly = true
	case s.name == "WithArguments":
		p.arguments = e.args(s)
	case len(s.Args) != 1:
		return false
	case s.name == "WithOffset":
		e.discard(DiscardMessage, s.Args[0])
	case s.name == "WithContext":
		e.expr(s.Args[0])
	case s.name == "WithTimeout" || s.name == "Within":
		e.setTimeout(p, s.Args[0], e.expr(s.Args[0]))
	case s.name == "WithPolling" || s.name == "ProbeEvery":
		e.setInterval(p, s.Args[0], e.expr(s.Args[0]))
	case s.name == "MustPassRepeatedly":
		p.watch.InARow = e.expr(s.Args[0])
	default:
		return false
	}
	return true
}

// conclude adds the checks of a pending assertion that has met its matcher.
func (e *evaluator) conclude(s site, p *pending, matcher *term.Term, negated bool) {
	accepted := func(value *term.Term) *term.Term {
		if negated {
			return term.Not(match(value, matcher, nil))
		}
		return match(value, matcher, nil)
	}
	if c := e.closures[p.values[0]]; p.timing != 0 && c != nil && c.typ.Results.NumFields() == 0 {
		// The matcher is given the failure of the function's own assertions.
		if accepted(term.New(term.Nil, "")).Is(true) {
			e.poll(p, matcher)
		} else {
			e.assert(accepted(e.swallowing(s, func() { e.poll(p, matcher) })), s.at)
		}
		return
	}
	values := e.poll(p, matcher)
	counted := true
	if p.spread && len(values) == 1 && values[0].Op == term.Call {
		values, counted = e.resultsOf(values[0])
	}
	subject := 0
	if p.lastOnly {
		subject = len(values) - 1
		if !counted {
			values[0], counted = term.New(term.Result, "last", values[0]), true
		}
	}
	holds := accepted(values[subject])
	if !counted && !values[0].IsError { // if the call does return an error too, that must be nil
		e.incidentally(func() { e.require(noError(term.New(term.Result, "last", values[0])), s.at, e.path) })
	}
	for i, extra := range values {
		if zero := isUnset(extra); i != subject && !zero.Is(true) {
			e.require(zero, s.at, e.path)
		}
	}
	e.assert(holds, s.at)
}

// isUnset returns whether a value is nil or zero, in the form that other checks of it are likely to have.
func isUnset(t *term.Term) *term.Term {
	if t.IsError || t.Op == term.Result && t.Name == "last" {
		return term.Relate(term.Equal, t, term.New(term.Nil, ""))
	}
	return term.Relate(term.Equal, t, term.New(term.Zero, ""))
}

// resultsOf returns each result of a call, or only the first if its function is not in the repository.
func (e *evaluator) resultsOf(call *term.Term) (results []*term.Term, counted bool) {
	var d *analyzer.Decl
	if fun := call.Args[0]; fun.Op == term.Name && (fun.Pkg == "" || strings.Contains(fun.Pkg, ".")) {
		d = e.linker.Library(e.file, fun.Pkg, fun.Name)
	}
	if d == nil || d.Func() == nil {
		return []*term.Term{call}, call.Args[0].Pkg == "builtin"
	}
	if n := d.Func().Type.Results.NumFields(); n > 1 {
		return e.results(nil, call, n), true
	}
	return []*term.Term{call}, true
}

// poll returns the values that p is about, running the function that gives them if it polls one.
func (e *evaluator) poll(p *pending, matcher *term.Term) []*term.Term {
	first := p.values[0]
	switch c := e.closures[first]; {
	case p.timing == 0:
		first = e.escape(first)
	case c != nil && len(p.arguments) > 0: // they follow any Gomega and context
		args := p.arguments
		for len(args) < c.typ.Params.NumFields() && !isVariadic(c.typ) {
			args = slices.Insert(slices.Clone(args), 0, term.New(term.Unknown, ""))
		}
		first = e.invoke(c, args)
	case c != nil:
		c.escapedIn = nil // it runs anew for each assertion
		e.escape(first)
		first = c.result
	case len(p.arguments) > 0 || (first.Op == term.Name || first.Op == term.Select) && !watchesValue(matcher):
		first = term.New(term.Call, "", append([]*term.Term{first}, p.arguments...)...)
		e.step(first)
	case first.Op == term.Call && p.timing == Throughout && !watchesValue(matcher): // it may be a function, or one value
		first = term.New(term.Call, "", first)
	}
	if first.Op == term.Tuple && first.Name == "" {
		return slices.Concat(first.Args, p.values[1:])
	}
	return slices.Concat([]*term.Term{first}, p.values[1:])
}

// watchesValue reports whether a matcher is for what changes without being called: a channel, a buffer or a process.
func watchesValue(matcher *term.Term) bool {
	return matcher != nil && matcher.Find(func(t *term.Term) bool {
		isAddOn := path.Base(t.Pkg) == "gbytes" || path.Base(t.Pkg) == "gexec"
		return libraryOf(t.Pkg) == gomega && (isAddOn || t.Name == "Receive" || t.Name == "BeClosed" || t.Name == "BeSent")
	}) != nil
}
