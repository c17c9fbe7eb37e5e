package check

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// span is a run of statements as one node.
type span struct{ first, last ast.Node }

func (s span) Pos() token.Pos { return s.first.Pos() }
func (s span) End() token.Pos { return s.last.End() }

func (e *evaluator) block(list []ast.Stmt) {
	env := e.env
	for i := 0; i < len(list); i++ {
		if e.stopped != nil {
			missed := list[i:]
			if label := slices.IndexFunc(missed, e.stopped.isLabel); label >= 0 {
				missed, e.stopped = missed[:label], nil
			}
			if len(missed) > 0 {
				e.bypass(e.at(span{missed[0], missed[len(missed)-1]}), e.stopAt)
			}
			i += len(missed) - 1
			continue
		}
		if e.stmt(list[i], ""); len(e.frame.breaks) == 0 { // no target lies deeper in the path
			e.mergeExits(e.frame.end.depth)
		}
	}
	e.env = env
}

func (e *evaluator) stmt(s ast.Stmt, label string) {
	if e.nesting++; e.nesting > maxNesting {
		e.budget = -1
	}
	if e.budget >= 0 {
		e.execute(s, label)
	}
	e.nesting--
}

func (e *evaluator) execute(s ast.Stmt, label string) {
	switch s := s.(type) {
	case *ast.ExprStmt:
		if call, ok := ast.Unparen(s.X).(*ast.CallExpr); ok {
			e.call(call, true)
		} else {
			e.expr(s.X)
		}
	case *ast.AssignStmt:
		e.assign(s)
	case *ast.IncDecStmt:
		e.update(s.X, term.Binary(s.Tok-token.INC+token.ADD, e.expr(s.X), term.Int(1)), s)
	case *ast.DeclStmt:
		e.declare(s.Decl.(*ast.GenDecl).Specs)
	case *ast.SendStmt:
		value := e.escape(e.expr(s.Value))
		e.step(term.New(term.Operator, "<-", e.expr(s.Chan), value))
		e.current.HandedOn = append(e.current.HandedOn, value)
	case *ast.GoStmt:
		e.inBackground(e.at(s), func() { e.call(s.Call, true) })
	case *ast.DeferStmt:
		env := e.env
		e.fixArguments(s.Call)
		e.postpone(e.frame, e.at(s), func() { e.call(s.Call, true) })
		e.env = env
	case *ast.ReturnStmt:
		e.returns(s)
	case *ast.BranchStmt:
		e.jump(s)
	case *ast.LabeledStmt:
		e.stmt(s.Stmt, s.Label.Name)
	case *ast.BlockStmt:
		e.block(s.List)
	case nil:
	default:
		env := e.env
		e.compound(s, label)
		e.env = env
	}
}

// compound runs a statement that has a scope of its own.
func (e *evaluator) compound(s ast.Stmt, label string) {
	switch s := s.(type) {
	case *ast.IfStmt:
		e.stmt(s.Init, "")
		arms := []arm{{test: func() *term.Term { return e.expr(s.Cond) }, at: e.at(ifHeader(s)), body: s.Body.List}}
		if s.Else != nil {
			arms = append(arms, arm{body: []ast.Stmt{s.Else}})
		}
		e.firstOf(arms)
	case *ast.SwitchStmt:
		e.stmt(s.Init, "")
		tag := term.Bool(true)
		if s.Tag != nil {
			tag = e.expr(s.Tag)
		}
		e.cases(s.Body, label, func(x ast.Expr) *term.Term {
			if s.Tag == nil {
				return e.expr(x)
			}
			return term.Relate(term.Equal, tag, e.expr(x))
		})
	case *ast.TypeSwitchStmt:
		e.stmt(s.Init, "")
		e.typeSwitch(s, label)
	case *ast.SelectStmt:
		e.breakable(label, func() { e.selects(s) })
	case *ast.RangeStmt:
		e.breakable(label, func() { e.ranges(s, label) })
	case *ast.ForStmt:
		e.breakable(label, func() { e.counts(s, label) })
	}
}

// ifHeader returns an if statement up to its opening brace.
func ifHeader(s *ast.IfStmt) ast.Node { return span{s, s.Cond} }

// An arm is one branch of an if, switch or select. The last may have no test.
type arm struct {
	test func() *term.Term
	at   analyzer.Source
	bind func()
	body []ast.Stmt
}

// firstOf runs the first arm whose test holds.
func (e *evaluator) firstOf(arms []arm) {
	if len(arms) == 0 {
		return
	}
	first, rest := arms[0], arms[1:]
	run := func() {
		if first.bind != nil {
			first.bind()
		}
		e.block(first.body)
	}
	if first.test == nil {
		run()
		return
	}
	holds := first.test()
	value, known := holds.Truth()
	// A test that is sure to fail has been misread: its operands must be less certain than they seem.
	if value && len(holds.Args) > 0 && slices.ContainsFunc(first.body, e.looksLikeFailure) && e.lastGuard() < 0 {
		holds, known = term.Not(term.New(term.Holds, string(term.Equal), term.Touch(holds.Args[0]), holds.Args[len(holds.Args)-1])), false
	}
	if !known && holds.Op != term.Zero {
		e.either(holds, first.at, run, func() { e.firstOf(rest) })
		return
	}
	if !value && len(holds.Args) > 0 && slices.ContainsFunc(first.body, e.looksLikeFailure) {
		e.emitTautology(holds, first.at, e.path)
	}
	missed := arms[:1]
	if value {
		missed = rest
	}
	for _, a := range missed {
		if len(a.body) > 0 {
			e.bypass(e.at(span{a.body[0], a.body[len(a.body)-1]}), first.at)
		}
	}
	if value {
		run()
	} else {
		e.firstOf(rest)
	}
}

func (e *evaluator) looksLikeFailure(s ast.Stmt) bool {
	statement, ok := s.(*ast.ExprStmt)
	if !ok {
		return false
	}
	call, ok := statement.X.(*ast.CallExpr)
	if !ok || !failures[analyzer.TypeName(call.Fun)] {
		return false
	}
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || !strings.HasPrefix(selector.Sel.Name, "Error") {
		return true
	}
	// testify's Error is an assertion.
	if owner, ok := selector.X.(*ast.CallExpr); ok {
		return analyzer.TypeName(owner.Fun) == "T"
	}
	v := e.root(selector.X)
	return v != nil && (!isHandle(v.value) || !slices.Contains([]library{testify, testifySuite}, library(v.value.Origin().Name)))
}

func (e *evaluator) cases(body *ast.BlockStmt, label string, matches func(ast.Expr) *term.Term) {
	var arms, otherwise []arm
	for i, s := range body.List {
		clause := s.(*ast.CaseClause)
		a := arm{body: clause.Body}
		for next := i + 1; next < len(body.List) && fallsThrough(a.body); next++ {
			a.body = slices.Concat(a.body[:len(a.body)-1], body.List[next].(*ast.CaseClause).Body)
		}
		if clause.List == nil {
			otherwise = []arm{a}
			continue
		}
		a.at = e.at(span{clause, clause.List[len(clause.List)-1]})
		a.test = func() *term.Term {
			holds := term.Bool(false)
			for _, x := range clause.List {
				holds = term.Or(holds, matches(x))
			}
			return holds
		}
		arms = append(arms, a)
	}
	e.breakable(label, func() { e.firstOf(append(arms, otherwise...)) })
}

func fallsThrough(body []ast.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	last, ok := body[len(body)-1].(*ast.BranchStmt)
	return ok && last.Tok == token.FALLTHROUGH
}

func (e *evaluator) typeSwitch(s *ast.TypeSwitchStmt, label string) {
	var value *term.Term
	switch assign := s.Assign.(type) {
	case *ast.ExprStmt:
		value = e.expr(assign.X)
	case *ast.AssignStmt:
		value = e.expr(assign.Rhs[0])
		e.bind(rootName(assign.Lhs[0]), value)
	}
	e.cases(s.Body, label, func(typ ast.Expr) *term.Term {
		if rootName(typ) == "nil" {
			return term.Relate(term.Equal, value, term.New(term.Nil, ""))
		}
		if e.isOtherStruct(value.Origin(), typ) {
			return term.Bool(false)
		}
		return term.Relate(term.HasType, value, e.typeTerm(typ))
	})
}

// isOtherStruct reports whether a value that the test wrote out is sure not to have a type.
func (e *evaluator) isOtherStruct(value *term.Term, typ ast.Expr) bool {
	if pointer, isPointer := typ.(*ast.StarExpr); isPointer {
		typ = pointer.X
	}
	if value.Op != term.Struct || value.Name == "" || value.Name == analyzer.TypeName(typ) {
		return false
	}
	_, isStruct := e.declaredType(e.expr(typ)).(*ast.StructType)
	_, isOwnStruct := e.declaredType(term.NewName(e.expr(typ).Pkg, value.Name)).(*ast.StructType) // and no alias of it
	return isStruct && isOwnStruct
}

func (e *evaluator) breakable(label string, body func()) {
	e.within(&e.frame.breaks, label, body)
}

// within runs body with a new innermost target on a stack.
func (e *evaluator) within(stack *[]*target, label string, body func()) {
	end := e.newTarget()
	end.label = label
	*stack = append(*stack, end)
	body()
	*stack = (*stack)[:len(*stack)-1]
	e.reach(end)
}

func (e *evaluator) jump(s *ast.BranchStmt) {
	stack := e.frame.breaks
	if s.Tok == token.CONTINUE {
		stack = e.frame.rounds
	}
	for _, t := range slices.Backward(stack) {
		if s.Tok != token.GOTO && (s.Label == nil || s.Label.Name == t.label) {
			if taken, at := e.since(t); s.Tok == token.BREAK && t.polls {
				e.frame.awaited = &guard{holds: taken, at: at}
			}
			e.leave(t, Exit, e.at(s))
			return
		}
	}
	// Only a goto that is always taken, and forwards, is followed.
	if taken, _ := e.since(e.frame.end); s.Tok == token.GOTO && taken.Is(true) && len(e.frame.rounds) == 0 {
		e.stopped, e.stopAt = &target{label: "goto " + s.Label.Name}, e.at(s)
	}
}

func (t *target) isLabel(s ast.Stmt) bool {
	labeled, ok := s.(*ast.LabeledStmt)
	return ok && t.label == "goto "+labeled.Label.Name
}
