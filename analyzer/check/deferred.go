package check

import (
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// This file runs the code whose time is not that of its place: callbacks, goroutines and deferred calls.

// escape hands a value to code out of sight, which is taken to call each
// closure in it. It returns the value, with a closure's result filled in.
func (e *evaluator) escape(value *term.Term) *term.Term {
	if !value.HasFunc {
		return value
	}
	term.Walk(func(t *term.Term) bool {
		// A function of the test's own is looked into where it is called, or else as a unit.
		if c := e.closures[t]; c != nil && c.escapedIn != e.current && (c.decl == nil || t == value) {
			c.escapedIn = e.current
			if !e.standsInForListed(t) {
				e.concurrently(func() { c.result = e.callback(c) })
			}
		}
		return t.HasFunc && t.Op != term.Call
	}, value)
	if c := e.closures[value]; c != nil && c.result != nil && c.typ.Results != nil {
		withResult := term.New(term.Func, "", c.result)
		withResult.At = value.At
		e.closures[withResult] = c
		return withResult
	}
	return value
}

func (e *evaluator) callback(c *closure) *term.Term {
	outer, inData := e.frame, e.inData
	inner := *outer
	// A closure that is given the test's handle is the test itself, inside a wrapper.
	if !slices.ContainsFunc(c.typ.Params.List, func(p *ast.Field) bool { return handleLibrary(c.file, p.Type) != "" }) {
		inner.callback, inner.callbackDepth = true, len(e.path)
	}
	e.frame, e.inData = &inner, false
	if inner.callback {
		e.shareCaptured(c)
	}
	result := e.invoke(c, nil)
	e.frame, e.inData = outer, inData
	return result
}

// concurrently runs code whose time is not known, so the variables that it assigns stay uncertain.
func (e *evaluator) concurrently(body func()) {
	mark := len(e.journal)
	body()
	for _, w := range e.undo(mark) {
		w.variable.shared = w.variable.shared || w.old.Core != w.variable.value.Core
		start := Initial(w.variable.value)
		if e.set(w.variable, w.old); w.old.Origin().Op == term.Literal && start.Op == term.Literal && start.Hash != w.old.Origin().Hash {
			e.set(w.variable, after(w.variable.value, term.New(term.Tuple, initially, start)))
		}
	}
}

// initially names the effect which records what a variable holds if the code that assigns to it never runs.
const initially = "initially"

// Initial returns what a variable holds until other code changes it.
func Initial(value *term.Term) *term.Term {
	for t := value; t.Op == term.After; t = t.Args[0] {
		if effect := t.Args[len(t.Args)-1]; effect.Op == term.Tuple && effect.Name == initially {
			return effect.Args[0]
		}
	}
	return value.Origin()
}

// inBackground runs code beside the test. Its checks count only if the test then waits for something.
func (e *evaluator) inBackground(at analyzer.Source, body func()) {
	c, from := e.current, len(e.checks)
	e.concurrently(body)
	if started, steps, checks := e.checks[from:], len(c.Steps), len(c.Checks); len(started) > 0 && c.Kind != "" && c.Row == nil && !e.frame.callback && e.frame.helpers == 0 {
		e.atEnd = append(e.atEnd, func() {
			if c.Parent == nil && len(c.Children) == 0 && !slices.ContainsFunc(c.Steps[steps:], waits) && !slices.ContainsFunc(c.Checks[checks:], (*Check).waits) {
				swallow(started, at)
			}
		})
	}
}

// waits reports whether a step may block until other code is done: any that is given something but constants can.
func waits(step *term.Term) bool {
	pkg, _ := step.Callee()
	return step.Op != term.Call || pkg == "time" || slices.ContainsFunc(step.Args, func(t *term.Term) bool { return t.Rank > term.Named }) || step.Args[0].Name == "Wait"
}

func (c *Check) waits() bool {
	return c.Timing != 0 || c.Relation == term.Ready || c.Relation == term.Delivers || c.Relation == term.Closed
}

func swallow(checks []*Check, at analyzer.Source) *Condition {
	swallowed := &Condition{Kind: Swallow, At: at}
	for _, check := range checks {
		check.Conditions = append(slices.Clip(check.Conditions), swallowed)
	}
	return swallowed
}

// fixArguments binds anew the variables that hold constants and are a deferred call's arguments, since Go reads those at once.
func (e *evaluator) fixArguments(call *ast.CallExpr) {
	if _, isLiteral := call.Fun.(*ast.FuncLit); isLiteral { // its body may name the variables themselves
		return
	}
	for _, arg := range call.Args {
		if name, ok := arg.(*ast.Ident); ok && e.variable(name.Name) != nil {
			if value := e.ident(name.Name); value.Op == term.Literal && !value.Pointer {
				e.bind(name.Name, value)
			}
		}
	}
}

// postpone runs call at the end of f, under the conditions that hold now.
func (e *evaluator) postpone(f *frame, at analyzer.Source, call func()) {
	file, env, path, current, failed, from := e.file, e.env, e.path, e.current, e.failed, len(e.checks)
	f.deferred = append(f.deferred, func() {
		outerPath, outerCase, outerFailed, before := e.path, e.current, e.failed, len(e.checks)
		e.file, e.env, e.path, e.current, e.failed, f.recovered = file, env, path, current, failed, false
		call()
		// Recovering a panic without checking it hides what the checks after it would have found.
		if f.recovered && len(e.checks) == before {
			current.Conditions = append(slices.Clip(current.Conditions), swallow(e.checks[from:], at))
		}
		e.path, e.current, e.failed = outerPath, outerCase, outerFailed
	})
}
