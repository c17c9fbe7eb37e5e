package check

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A guard is a boolean that holds on the path to the current statement.
type guard struct {
	holds *term.Term
	kind  ConditionKind
	at    analyzer.Source
	exit  analyzer.Source
	until *target // for an exit: where it stops mattering

	conditions []*Condition // the same, in normal form, once needed
}

// A target is where an exit leads: the end of a test, a function, a loop or one of its rounds.
type target struct {
	depth int // of the path at its start
	label string
	polls bool // it ends a loop that runs until a deadline
}

func (e *evaluator) newTarget() *target { return &target{depth: len(e.path)} }

func conditionsOf(path []*guard) (all []*Condition) {
	for _, g := range path {
		if g.conditions == nil {
			for _, clause := range clauses(g.holds, false) {
				g.conditions = append(g.conditions, &Condition{AnyOf: clause, Kind: g.kind, At: g.at, Exit: g.exit})
			}
		}
		all = append(all, g.conditions...)
	}
	return all
}

func (e *evaluator) push(g *guard) { e.path = append(slices.Clip(e.path), g) }

func (e *evaluator) drop(match func(*guard) bool) {
	if slices.ContainsFunc(e.path, match) {
		e.path = slices.DeleteFunc(slices.Clone(e.path), match)
	}
}

// since returns the condition for getting from the start of t to here, and where its innermost part stands.
func (e *evaluator) since(t *target) (holds *term.Term, at analyzer.Source) {
	outside, holds := e.always, e.always // of the innermost loop, and within it
	var loop *guard
	for _, g := range e.path[min(t.depth, len(e.path)):] {
		switch {
		case g.kind == Loop:
			loop, outside, holds = g, term.And(outside, holds), e.always
		case g.until == nil, g.kind == Exit && g.until != t:
			holds, at = term.And(holds, g.holds), g.at
		}
	}
	switch {
	case loop == nil:
		return holds, at
	case holds.Is(true) && outside.Is(true):
		return loop.holds, loop.at
	}
	return term.And(outside, forSome(holds)), at
}

// leave exits to the end of t. What follows runs only when the path to here was not taken.
func (e *evaluator) leave(t *target, kind ConditionKind, at analyzer.Source) {
	taken, guardAt := e.since(t)
	if kind == Exit {
		e.stopped, e.stopAt = t, at
	}
	var exit analyzer.Source
	if guardAt.Node != nil {
		at, exit = guardAt, at
	}
	// The code after a skip is still read, so that its checks count as disabled and not as gone.
	if !e.failed && (kind == Skip || !taken.Is(true)) {
		e.push(&guard{holds: term.Not(taken), kind: kind, at: at, exit: exit, until: t})
	}
}

// mergeExits keeps the path beyond a depth short, since each skip or early return is a condition
// of all that follows. The older ones give way to one that is known only by their hashes.
func (e *evaluator) mergeExits(depth int) {
	if len(e.path) < depth+2*maxExits {
		return
	}
	older := e.path[depth : depth+maxExits]
	merged, hash := *older[0], uint64(0)
	for _, g := range older {
		if g.until == nil || g.until != merged.until || g.kind != merged.kind {
			return
		}
		if hash = term.Mix(hash, g.holds.Hash); g.holds.Is(false) {
			merged = *g
		}
	}
	if !merged.holds.Is(false) {
		merged.holds, merged.conditions = term.New(term.Unknown, strconv.FormatUint(hash, 16)), nil
	}
	e.path = slices.Concat(e.path[:depth], []*guard{&merged}, e.path[depth+maxExits:])
}

// reach arrives at the end of t.
func (e *evaluator) reach(t *target) {
	if e.stopped == t {
		e.stopped = nil
	}
	e.drop(func(g *guard) bool { return g.until == t })
}

// lastGuard returns the index of the guard that decides whether the current statement is reached, or -1.
func (e *evaluator) lastGuard() int {
	last := len(e.path) - 1
	for last >= 0 && (e.path[last].kind == Skip || e.path[last].kind == Swallow) {
		last--
	}
	if last < e.frame.callbackDepth {
		return -1
	}
	return last
}

// fail fails the test here, which makes a check of the last guard on the way.
func (e *evaluator) fail(at analyzer.Source) {
	last := e.lastGuard()
	if last < 0 {
		e.require(term.Bool(false), at, e.path)
		return
	}
	// Running out of time in a loop is the failure of what the loop waits for.
	if last > 0 && isDeadline(e.path[last].holds) && len(e.frame.rounds) > 0 && e.path[last-1].kind != Skip && e.path[last-1].holds.Op != term.Unknown {
		e.require(term.Not(e.path[last-1].holds), e.path[last-1].at, e.path[:last-1])
		e.failed = true
		return
	}
	g := e.path[last]
	// So is finding, after such a loop, that the time has run out.
	if awaited := e.frame.awaited; awaited != nil && isDeadline(g.holds) {
		e.incidentally(func() { e.require(awaited.holds, awaited.at, e.path[:last]) })
	}
	check := func() { e.require(term.Not(g.holds), g.at, slices.Delete(slices.Clone(e.path), last, last+1)) }
	if g.kind == Otherwise && (e.frame.callback || e.convertsByType(g)) || isDeadline(g.holds) && len(e.frame.rounds) > 0 {
		e.incidentally(check) // a stub that refuses what it has no answer for, or a wait
	} else {
		check()
	}
	e.failed = e.failed || g.until == nil
}

// convertsByType reports whether a guard ends a switch on the type of a parameter, in a function that gives something for each type it knows.
func (e *evaluator) convertsByType(g *guard) bool {
	header, _ := g.at.Node.(span)
	_, isArm := header.first.(*ast.CaseClause)
	asked := term.Not(g.holds)
	isOfParameter := asked.Op == term.Holds && asked.Name == string(term.HasType) && asked.Args[0].Op == term.Unknown
	return isArm && isOfParameter && e.frame.closure != nil && e.frame.closure.typ.Results.NumFields() > 0
}

// isDeadline reports whether a boolean only asks what time it is.
func isDeadline(holds *term.Term) bool {
	hasClock := false
	term.WalkOrigins(func(t *term.Term) bool { hasClock = hasClock || isClock(t); return !hasClock }, holds)
	return hasClock && holds.Find(isOwnCode) == nil
}

// AwaitsDeadline reports whether a condition only asks that some time, which has just begun, is not yet over.
func (c *Condition) AwaitsDeadline() bool {
	if len(c.AnyOf) != 1 || c.AnyOf[0].Relation != term.Less && c.AnyOf[0].Relation != term.Greater {
		return false
	}
	both := term.New(term.Tuple, "", c.AnyOf[0].Subject, c.AnyOf[0].Want)
	isPast := func(t *term.Term) bool { return t.IsNumber() && !term.Relate(term.Less, term.Int(0), t).Is(true) }
	return isDeadline(both) && both.Find((*term.Term).IsNumber) != nil && both.Find(isPast) == nil
}

func isClock(t *term.Term) bool {
	return t.Pkg == "time" || t.Pkg == "context" && strings.HasPrefix(t.Name, "With")
}

// An outcome is how one branch ended.
type outcome struct {
	writes  []write
	stopped *target
	failed  bool
}

// branch runs body under a guard, and undoes what it assigns.
func (e *evaluator) branch(g *guard, body func()) outcome {
	mark, failed, env := len(e.journal), e.failed, e.env
	e.push(g)
	body()
	e.drop(func(other *guard) bool { return other == g })
	result := outcome{writes: e.undo(mark), stopped: e.stopped, failed: e.failed}
	e.stopped, e.failed, e.env = nil, failed, env
	return result
}

// setAside takes off the path what it has gained since it was before, and returns that.
func (e *evaluator) setAside(before []*guard) (gained []*guard) {
	if n := len(before); len(e.path) > n && slices.Equal(e.path[:n], before) {
		gained, e.path = e.path[n:], before
	}
	return gained
}

// either runs both sides of a condition that is not constant, and joins what they assign.
func (e *evaluator) either(holds *term.Term, at analyzer.Source, then, otherwise func()) {
	all, own := len(e.checks), len(e.current.Checks)
	before := e.path
	a := e.branch(&guard{holds: holds, kind: Branch, at: at}, then)
	exits := e.setAside(before) // which cannot have been taken on the other side
	b := e.branch(&guard{holds: term.Not(holds), kind: Otherwise, at: at}, otherwise)
	if len(exits) > 0 {
		at := min(len(before), len(e.path))
		e.path = slices.Concat(e.path[:at], exits, e.path[at:])
	}
	// Where both sides fail, the condition only chooses the message, and it is getting here that fails.
	if last := e.lastGuard(); a.failed && b.failed && !e.failed && last >= 0 && e.path[last].kind != Loop {
		e.checks, e.current.Checks = e.checks[:all], e.current.Checks[:own]
		e.fail(at)
	}
	carriesOn := func(o outcome) bool { return !o.failed && o.stopped != e.frame.end }
	valueAfter := func(o outcome, v *variable) *term.Term {
		if i := slices.IndexFunc(o.writes, func(w write) bool { return w.variable == v }); i >= 0 {
			return o.writes[i].old
		}
		return v.value
	}
	joined := map[*variable]bool{}
	for _, w := range slices.Concat(a.writes, b.writes) {
		if joined[w.variable] {
			continue
		}
		joined[w.variable] = true
		x, y := valueAfter(a, w.variable), valueAfter(b, w.variable)
		switch {
		case !carriesOn(a):
			e.set(w.variable, y)
		case !carriesOn(b) || x.Core == y.Core && x.Op == term.After:
			e.set(w.variable, x)
		case x.Core == y.Core:
			e.set(w.variable, y)
		case x.IsGrown():
			e.set(w.variable, term.Choose(term.And(e.withinRound(), holds), x, y))
		default:
			e.set(w.variable, term.Choose(holds, x, y))
		}
	}
	switch { // only a run that has failed gets past a return on the one side and a failure on the other
	case a.stopped == e.frame.end && b.failed && !e.failed && e.frame.helpers > 0:
		b.stopped = a.stopped
	case b.stopped == e.frame.end && a.failed && !e.failed && e.frame.helpers > 0:
		a.stopped = b.stopped
	}
	if a.stopped != nil && b.stopped != nil {
		if e.stopped = a.stopped; b.stopped.depth > a.stopped.depth || a.stopped == e.frame.end {
			e.stopped = b.stopped
		}
	}
}

// ifReached returns a list or a sum that grows, as one that does so only in the rounds that get here. Within a branch, either sees to that.
func (e *evaluator) ifReached(grown, before *term.Term) *term.Term {
	isGrowth := grown.IsGrown() && (grown.Op == term.Call || len(grown.Args) == len(before.Args)+1) || grown.Op == term.Operator && grown.Name == "+" && grown.Args[0] == before
	if last := e.lastGuard(); !isGrowth || last < 0 || e.path[last].kind != Exit {
		return grown
	}
	return term.Choose(e.withinRound(), grown, before)
}

// withinRound returns the condition for no continue or break to have ended the rounds under way, nor a return the callback.
func (e *evaluator) withinRound() *term.Term {
	holds := e.always
	for _, g := range e.path {
		endsCallback := e.frame.callback && g.until == e.frame.end
		if g.kind == Exit && (endsCallback || slices.Contains(e.frame.rounds, g.until) || slices.Contains(e.frame.breaks, g.until)) {
			holds = term.And(holds, g.holds)
		}
	}
	return holds
}

func (e *evaluator) bypass(code, cause analyzer.Source) {
	if !e.failed {
		e.current.Bypassed = append(e.current.Bypassed, Bypass{code, cause})
	}
}
