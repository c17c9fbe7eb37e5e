package check

import (
	"cmp"
	"go/ast"
	"go/token"
	"maps"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// canUnroll reports whether a loop of that many rounds is run row by row.
func (e *evaluator) canUnroll(rounds int) bool {
	return e.budget > maxWork/4 && (e.rounds == 1 || e.rounds*rounds <= maxRounds)
}

func (e *evaluator) ranges(s *ast.RangeStmt, label string) {
	over := e.expr(s.X)
	bind := func(key, value *term.Term) {
		for i, place := range []ast.Expr{s.Key, s.Value} {
			switch v := []*term.Term{key, value}[i]; {
			case place == nil:
			case s.Tok == token.DEFINE:
				e.bind(rootName(place), v).isRow = true
			default:
				e.store(place, v)
			}
		}
	}
	at := e.at(span{s, s.X})
	if _, name := over.Callee(); name == "Values" && over.IsPure() || name == "Keys" && over.IsPure() {
		over = collect(over)
		inner := bind
		bind = func(_, value *term.Term) { inner(value, value) }
	}
	if _, name := over.Callee(); reflectedLists[name] != "" && len(over.Args) == 1 && s.Value == nil && e.file.Imports["reflect"] == "reflect" {
		method := func(name string, args ...*term.Term) *term.Term {
			return term.New(term.Call, "", append([]*term.Term{term.New(term.Select, name, over.Args[0].Args[0])}, args...)...)
		}
		one := reflectedLists[name]
		e.count(term.Int(0), method("Num"+one), s.Body, at, label, func(i *term.Term) { bind(method(one, i), nil) })
		return
	}
	if pkg, name := over.Callee(); pkg == "slices" && name == "Backward" && len(over.Args) == 2 {
		list := over.Args[1]
		e.countDown(list, s.Body, at, label, func(i *term.Term) { bind(i, term.Element(list, i)) })
		return
	}
	if table := tableOf(over); table != nil && e.canUnroll(len(table.Args)) {
		e.unroll(table, 0, rowGuards(over, at), s.Body, at, label, bind)
		return
	}
	if over.IsNumber() || isLength(over) {
		e.count(term.Int(0), over, s.Body, at, label, func(i *term.Term) { bind(i, i) })
		return
	}
	key := term.New(term.Key, "", over)
	e.repeat(term.Not(term.Relate(term.Empty, over)), s.Body, at, label, func() {
		if s.Value == nil && s.Key != nil && isChannel(over) {
			key = term.New(term.Operator, "<-", over)
		}
		bind(key, term.New(term.Index, "", over, key))
		if v := e.root(s.Value); v != nil && isPath(s.X) && over.Rank == term.Observed {
			v.among = s.X
		}
	})
}

// reflectedLists are the iterators of reflect.Type, each with the method that gives one element.
var reflectedLists = map[string]string{"Fields": "Field", "Methods": "Method", "Ins": "In", "Outs": "Out"}

func isChannel(t *term.Term) bool {
	_, name := t.Origin().Callee()
	return name == "make" && len(t.Origin().Args) > 1 && t.Origin().Args[1].Name == "chan"
}

func isLength(t *term.Term) bool {
	pkg, name := t.Callee()
	return pkg == "builtin" && name == "len" && len(t.Args) == 2
}

// tableOf returns the list or map that a loop goes through row by row, or nil.
func tableOf(t *term.Term) *term.Term {
	return term.OverArms(t, plainTableOf, func(_, a, b *term.Term) *term.Term { // rows that are added under a condition
		if a == nil || b == nil {
			return nil
		}
		if len(b.Args) > len(a.Args) {
			a, b = b, a
		}
		if !slices.Equal(a.Args[:len(b.Args)], b.Args) {
			return nil
		}
		return a
	})
}

func plainTableOf(t *term.Term) *term.Term {
	switch origin := t.Origin(); {
	case t.Op == term.Nil || t.Op == term.List || t.Op == term.Map:
		return t
	case (origin.Op == term.List || origin.Op == term.Map) && len(origin.Args) > 0 && !t.IsGathered():
		return origin
	}
	return nil
}

// rowGuards returns the condition under which a table has each of the rows that are added in a branch.
func rowGuards(t *term.Term, loop analyzer.Source) map[*term.Term]*guard {
	if t.Op != term.Choice {
		return nil
	}
	holds, longer, shorter := t.Args[2], t.Args[0], t.Args[1]
	if len(tableOf(shorter).Args) > len(tableOf(longer).Args) {
		holds, longer, shorter = term.Not(holds), shorter, longer
	}
	guards := map[*term.Term]*guard{}
	maps.Copy(guards, rowGuards(shorter, loop))
	for _, row := range tableOf(longer).Args[len(tableOf(shorter).Args):] {
		guards[row] = &guard{holds: holds, kind: Loop, at: cmp.Or(t.Args[2].At, loop)}
	}
	return guards
}

// counts runs a three-clause loop.
func (e *evaluator) counts(s *ast.ForStmt, label string) {
	e.stmt(s.Init, "")
	at := e.at(span{s, s.Body})
	if s.Cond != nil {
		at = e.at(span{s, s.Cond})
	}
	step, isStep := s.Post.(*ast.IncDecStmt)
	limit, isLimit := s.Cond.(*ast.BinaryExpr)
	if isStep && isLimit && step.Tok == token.INC && (limit.Op == token.LSS || limit.Op == token.LEQ) {
		if counter, ok := limit.X.(*ast.Ident); ok && counter.Name == rootName(step.X) {
			high := e.expr(limit.Y)
			if limit.Op == token.LEQ {
				high = term.Binary(token.ADD, high, term.Int(1))
			}
			e.count(e.unconverted(e.expr(counter)), high, s.Body, at, label, func(i *term.Term) { e.bind(counter.Name, i) })
			return
		}
	}
	if isStep && isLimit && step.Tok == token.DEC && limit.Op == token.GEQ {
		counter, ok := limit.X.(*ast.Ident)
		if ok && counter.Name == rootName(step.X) && e.expr(limit.Y).IsZero() {
			if list := listEndingAt(e.expr(counter)); list != nil {
				e.countDown(list, s.Body, at, label, func(i *term.Term) { e.bind(counter.Name, i) })
				return
			}
		}
	}
	e.unsettle(s)
	holds := term.Bool(true)
	if s.Cond != nil {
		holds = e.expr(s.Cond)
		e.frame.breaks[len(e.frame.breaks)-1].polls = isDeadline(holds)
	}
	e.repeat(holds, s.Body, at, label, func() {})
}

// listEndingAt returns x when t is len(x) - 1, or nil.
func listEndingAt(t *term.Term) *term.Term {
	if t.Op == term.Operator && t.Name == "-" && len(t.Args) == 2 && isLength(t.Args[0]) && t.Args[1].Hash == term.Int(1).Hash {
		return t.Args[0].Args[1]
	}
	return nil
}

// countDown runs body for each index of a list, from the last.
func (e *evaluator) countDown(list *term.Term, body *ast.BlockStmt, at analyzer.Source, label string, bind func(*term.Term)) {
	index := term.New(term.Key, "", standardCall("slices", "Backward", list))
	e.repeat(term.Not(term.Relate(term.Empty, list)), body, at, label, func() { bind(index) })
}

// unconverted returns the number that t converts to a type of the repository, or else t.
func (e *evaluator) unconverted(t *term.Term) *term.Term {
	if t.Op == term.Call && len(t.Args) == 2 && t.Args[1].IsNumber() && e.declaredType(t.Args[0]) != nil {
		return t.Args[1]
	}
	return t
}

// count runs body for each integer from low up to high.
func (e *evaluator) count(low, high *term.Term, body *ast.BlockStmt, at analyzer.Source, label string, bind func(*term.Term)) {
	from, fromKnown := low.Integer()
	if to, toKnown := high.Integer(); toKnown && fromKnown && e.canUnroll(to-from) {
		// A bound that was folded from len(table) makes this a loop over the table's rows.
		if table := high.Find(func(t *term.Term) bool { return t.Op == term.List }); table != nil && 0 <= from && from <= to && to <= len(table.Args) {
			e.unroll(table.Rebuilt(table.Args[from:to]), from, nil, body, at, label, func(i, _ *term.Term) { bind(i) })
			return
		}
	}
	counter, entered := term.New(term.Span, "", low, high), term.Binary(token.LSS, low, high)
	switch {
	case !low.IsZero() || high.IsNumber():
	case isLength(high):
		counter = term.New(term.Key, "", high.Args[1])
	default: // as range reads it, which cannot tell a number from a list
		counter, entered = term.New(term.Key, "", high), term.Not(term.Relate(term.Empty, high))
	}
	first := len(e.checks)
	e.repeat(entered, body, at, label, func() { bind(counter) })
	if rounds, isConstant := term.Binary(token.SUB, high, low).Integer(); isConstant {
		for _, check := range e.checks[first:] {
			check.Rounds = cmp.Or(check.Rounds, rounds)
		}
	}
}

// repeat runs body once for all the rounds of a loop that cannot be unrolled.
func (e *evaluator) repeat(entered *term.Term, body *ast.BlockStmt, at analyzer.Source, label string, bind func()) {
	if entered.Is(false) {
		e.bypass(e.at(body), at)
		return
	}
	if entered.Is(true) {
		entered = term.New(term.Unknown, "repeats")
	}
	mark := len(e.journal)
	e.unsettle(body)
	unsettled := slices.Clone(e.journal[mark:])
	g := &guard{holds: entered, kind: Loop, at: at}
	if entered.Op == term.Unknown {
		g.conditions = []*Condition{}
	}
	from, depth := len(e.checks), len(e.path)
	defer func() {
		for _, check := range e.checks[from:] {
			check.Repeated = true
		}
	}()
	result := e.branch(g, func() {
		bind()
		e.within(&e.frame.rounds, label, func() { e.block(body.List) })
	})
	if exit := e.earlyExit(entered, depth); exit != nil {
		for _, check := range e.checks[from:] {
			check.Conditions = append(slices.Clip(check.Conditions), exit)
		}
	}
	for _, w := range result.writes {
		value := term.Touch(w.old)
		if slices.ContainsFunc(unsettled, func(u write) bool { return u.variable == w.variable }) {
			value = term.Gather(w.old)
		}
		// A flag that a search sets, such as found, is true just when some round sets it.
		if i := slices.IndexFunc(unsettled, func(u write) bool { return u.variable == w.variable }); i >= 0 {
			if _, isFlag := unsettled[i].old.Truth(); isFlag && w.old.Op == term.Operator && len(w.old.Args) == 2 && w.old.Args[1] == w.variable.value {
				value = forSome(w.old.Args[0])
			}
			// A variable that keeps what a search finds is nil unless some round finds it, as a helper's result is.
			if start := unsettled[i].old; start.Op == term.Nil && w.old.Op == term.Choice && w.old.Args[1] == w.variable.value && !w.old.Args[0].IsGrown() {
				value = w.old.Rebuilt([]*term.Term{w.old.Args[0], start, w.old.Args[2]})
			}
		}
		e.set(w.variable, value)
	}
}

// earlyExit returns the condition on each round of a loop over results that an earlier round may have left, or nil.
func (e *evaluator) earlyExit(entered *term.Term, depth int) *Condition {
	if entered.Op == term.Unknown || isDeadline(entered) {
		return nil
	}
	for _, g := range e.path[min(depth, len(e.path)):] {
		if g.kind == Exit {
			early := term.New(term.Unknown, "early round")
			if isCounted(g.holds) {
				early = term.New(term.Holds, string(term.Equal), early, g.holds)
			}
			return &Condition{AnyOf: []Claim{claimOf(early, false)}, Kind: Exit, At: cmp.Or(g.exit, g.at)}
		}
	}
	return nil
}

// isCounted reports whether a boolean only holds a loop's counter against a number.
func isCounted(t *term.Term) bool {
	for t.Op == term.Operator && t.Name == "!" {
		t = t.Args[0]
	}
	isCounter := func(operand *term.Term) bool { return operand.Op == term.Key || operand.Op == term.Span }
	return t.Op == term.Holds && slices.ContainsFunc(t.Args, isCounter) && slices.ContainsFunc(t.Args, (*term.Term).IsNumber)
}

// unsettle makes the variables that a loop assigns uncertain, since a later round sees what an earlier one left.
func (e *evaluator) unsettle(loop ast.Node) {
	e.budget -= int(loop.End()-loop.Pos()) / 32 // about its number of expressions
	for _, v := range append(assignedIn(loop, e.env), e.buildersIn(loop)...) {
		e.set(v, term.Gather(v.value))
	}
}

// unroll runs body for each row of a table. A row that checks something is a case.
func (e *evaluator) unroll(table *term.Term, offset int, guards map[*term.Term]*guard, body *ast.BlockStmt, at analyzer.Source, label string, bind func(key, value *term.Term)) {
	if len(table.Args) == 0 {
		e.bypass(e.at(body), at)
	}
	parent, env, depth := e.current, e.env, len(e.path)
	defer func(outer int) { e.rounds = outer }(e.rounds)
	e.rounds *= len(table.Args)
	for i, row := range table.Args {
		key, value := keyAndValue(row, offset+i)
		value.Origin().IsRow = true
		c := e.newChild("", at)
		if c.Row = row; row.At.Node != nil {
			c.At = row.At
		}
		if e.stopped != nil {
			c.Bypassed = []Bypass{{e.at(body), e.stopAt}}
			continue
		}
		mark, path := len(e.journal), e.path
		if e.current = c; guards[row] != nil {
			e.push(guards[row])
		}
		bind(key, value)
		e.noteFinalRow(env, key, table, offset)
		e.within(&e.frame.rounds, label, func() {
			e.block(body.List)
			if c.Conditions == nil {
				c.Conditions = conditionsOf(e.path)
			}
		})
		e.current, e.env = parent, env
		// Whether one row may leave early says nothing of the next, but a skip ends them all.
		e.drop(func(g *guard) bool {
			return g == guards[row] || g.kind == Exit && len(c.Checks) > 0 && !slices.Contains(path, g)
		})
		e.mergeExits(depth)
		if c.Subtest || len(c.Checks)+len(c.Children) > 0 {
			e.forget(mark)
		}
	}
	// A loop in which no row checks anything is set-up, and a helper's loop over its arguments is no table.
	rows := parent.Children[len(parent.Children)-len(table.Args):]
	if !slices.ContainsFunc(rows, func(c *Case) bool {
		return c.Subtest || len(c.Children) > 0 || len(c.Checks) > 0 && (e.frame.helpers == 0 || c.Row.Origin().Layout != nil || c.Row.Op == term.Pair)
	}) {
		for _, c := range rows {
			parent.absorb(c)
		}
		parent.Children = parent.Children[:len(parent.Children)-len(rows)]
	}
}

func keyAndValue(row *term.Term, index int) (key, value *term.Term) {
	if row.Op == term.Pair {
		return row.Args[1], row.Args[0]
	}
	return term.Int(index), row
}

func (c *Case) absorb(row *Case) {
	for _, check := range row.Checks {
		check.Case, check.Step = c, check.Step+len(c.Steps)
	}
	c.Checks, c.Steps = append(c.Checks, row.Checks...), append(c.Steps, row.Steps...)
	c.Bypassed, c.HandedOn = append(c.Bypassed, row.Bypassed...), append(c.HandedOn, row.HandedOn...)
}

// each returns the term for every element of a collection in turn.
func each(collection *term.Term) *term.Term {
	return term.New(term.Index, "", collection, term.New(term.Key, "", collection))
}

// forSome reads a test of each element, which one element is enough to pass, as HasElement where it is one.
func forSome(holds *term.Term) *term.Term {
	if holds.Op == term.Holds && holds.Name == string(term.Equal) && len(holds.Args) == 2 {
		for i, operand := range holds.Args {
			if operand.Op == term.Index && operand.Args[1].Op == term.Key {
				return term.Relate(term.HasElement, operand.Args[0], holds.Args[1-i])
			}
			if text := searchedText(operand, holds.Args[1-i]); text != nil {
				return term.Relate(term.Contains, text, holds.Args[1-i])
			}
		}
	}
	return holds
}
