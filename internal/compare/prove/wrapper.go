package prove

import (
	"slices"
	"strconv"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/load"
)

// This file looks through the functions of the production code that only hand something on.

type unfolding struct {
	by *analyzer.Decl
	of *term.Term
}

// unfold returns what t, a call or one of its results, is by the declaration d, or nil.
func (p *Prover) unfold(side *load.Side, d *analyzer.Decl, t *term.Term) *term.Term {
	if d == nil || !isWrapper(p.bodyOf(side, d)) {
		return nil
	}
	key, call := unfolding{d, t}, callIn(t)
	if _, known := p.unfoldings[key]; !known {
		p.unfoldings[key] = pick(check.Unfold(d, receiverOf(call), explicit(call.Args[1:]), side), t)
	}
	return p.unfoldings[key]
}

// bodyOf returns what a function gives for any arguments, or nil if it does more than give something.
func (p *Prover) bodyOf(side *load.Side, d *analyzer.Decl) *term.Term {
	if _, known := p.bodies[d]; !known {
		p.bodies[d] = check.Unfold(d, nil, nil, side)
	}
	return p.bodies[d]
}

// pick returns the one of a function's results that t stands for.
func pick(result, t *term.Term) *term.Term {
	call := callIn(t)
	switch {
	case result == nil || t == call && result.Op != term.Tuple:
		return result
	case result.Op != term.Tuple: // it returns all the results of another
		return term.New(term.Result, t.Name, result)
	case t == call:
		return result.Args[0]
	case t.Name == "last":
		return result.Args[len(result.Args)-1]
	}
	if i, err := strconv.Atoi(t.Name); err == nil && i < len(result.Args) {
		return result.Args[i]
	}
	return nil
}

// isWrapper reports whether a function only hands something on. One that computes is code under test, which no copy can stand in for.
func isWrapper(result *term.Term) bool {
	return result != nil && !slices.ContainsFunc(Spine(result), func(t *term.Term) bool {
		isLength := t.Op == term.Call && RefOf(t).Pkg == "builtin"
		isClamp := t.Name == "min" || t.Name == "max" // which stays in the subject, to be shown
		return t.Op == term.Operator && !isClamp || t.Op == term.Slice || t.Op == term.Choice || t.IsPure() && !isLength
	})
}

// callIn returns the call that t is, or is a later result of. Otherwise it returns t.
func callIn(t *term.Term) *term.Term {
	if t.Op == term.Result {
		return t.Args[0]
	}
	return t
}

func declarationOf(side *load.Side, t *term.Term) *analyzer.Decl {
	if call := callIn(t); call.Op == term.Call && !IsStandard(call) {
		return correspond.Declaration(side, RefOf(call))
	}
	return nil
}

func callsTheSame(a, b *term.Term) bool {
	x, y := RefOf(callIn(a)), RefOf(callIn(b))
	return callIn(a).Op == callIn(b).Op && x.Name == y.Name && x.Pkg == y.Pkg
}

// unfoldHead looks through the function that the head calls.
func (a *attempt) unfoldHead(old, current *term.Term) (was, is *term.Term) {
	if callsTheSame(old, current) {
		return nil, nil
	}
	return old, a.unfold(a.objects.Head, declarationOf(a.objects.Head, current), current)
}

// unfoldBase looks through the function that the base called: as the head declares it, if it still does.
func (a *attempt) unfoldBase(old, current *term.Term) (was, is *term.Term) {
	if callsTheSame(old, current) {
		return nil, nil
	}
	d := declarationOf(a.objects.Base, old)
	if d == nil {
		return nil, nil
	}
	if now := a.objects.Successor(d, RefOf(callIn(old)).Name); now != nil {
		return a.unfold(a.objects.Head, now, old), current
	}
	return a.unfold(a.objects.Base, d, old), current
}

// unfoldSubject is unfoldBase, but for a function that builds its result: that result is what is under test.
func (a *attempt) unfoldSubject(old, current *term.Term) (was, is *term.Term) {
	if was, is = a.unfoldBase(old, current); was != nil && was.IsComposite() {
		return nil, nil
	}
	return was, is
}

// unfoldClaim looks through an accessor that answers a question, as Len and Has do.
func (a *attempt) unfoldClaim(_, current check.Claim) (check.Claim, bool) {
	if current.Aspect != check.Whole {
		return current, false
	}
	result := a.unfold(a.objects.Head, declarationOf(a.objects.Head, current.Subject), current.Subject)
	if result == nil {
		return current, false
	}
	return current.About(result)
}

// OnlyComputes reports whether a step of the base is sure to change nothing: it calls a function that only computes from its arguments.
func (p *Prover) OnlyComputes(step *term.Term) bool {
	if step.IsPure() {
		return true
	}
	d := declarationOf(p.objects.Base, step)
	if d == nil {
		return false
	}
	result := p.bodyOf(p.objects.Base, d)
	return result != nil && result.Find(func(t *term.Term) bool { return t.Op == term.Call && !t.IsPure() }) == nil
}
