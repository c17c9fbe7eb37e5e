package check

import (
	"bytes"
	"go/ast"
	"path"
	"slices"
	"strconv"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A closure is a function of test code, with the scope that it was made in.
type closure struct {
	typ  *ast.FuncType
	body *ast.BlockStmt
	file *analyzer.File
	env  *binding
	decl *analyzer.Decl // nil for a literal
	self *variable      // a method's receiver

	typeArgs []*term.Term      // those that the call spells out
	pointees map[int]*variable // by parameter: the caller's variables that it is given pointers to

	escapedIn *Case
	result    *term.Term // of that run
}

func declClosure(d *analyzer.Decl) *closure {
	return &closure{typ: d.Func().Type, body: d.Func().Body, file: d.File, decl: d}
}

func (c *closure) on(receiver *variable) *closure {
	c.self = receiver
	return c
}

func (e *evaluator) funcTerm(c *closure) *term.Term {
	t := term.New(term.Func, "")
	e.closures[t] = c
	return t
}

// A frame is one call of a closure.
type frame struct {
	closure        *closure
	caller         *frame
	helpers        int // how many declared functions are being followed
	depth          depth
	via            analyzer.Source // the outermost call to one
	end            *target
	breaks, rounds []*target
	returned       []returned
	named          []*variable
	deferred       []func()
	recovered      bool
	awaited        *guard // what last ended a loop that polls
	// returnsOutOfSight is set when no call in the test takes its results.
	returnsOutOfSight bool

	// callback is set within a closure that other code calls, such as a stub.
	callback      bool
	callbackDepth int // of the path at its start
}

type returned struct {
	when   *term.Term
	values []*term.Term
}

// canFollow stops at recursion, and at helpers that nest too deeply.
func (e *evaluator) canFollow(c *closure) bool {
	for f := e.frame; f != nil; f = f.caller {
		if f.closure != nil && f.closure.body == c.body {
			return false
		}
	}
	depth := e.depthIn(c.decl)
	if depth.tests > maxDepth { // It is recorded as a check, which costs as much as following it.
		e.countCall()
	}
	tooDeep := depth.exceedsLimit()
	e.cutShort = e.cutShort || tooDeep
	return c.body != nil && !tooDeep
}

func (e *evaluator) countCall() {
	if e.calls += 1 / float64(e.rounds); e.calls > maxCalls {
		e.budget = -1
	}
}

// A depth counts calls in test files apart from those in other files, so that
// a new helper in the one does not move the limit in the other.
type depth struct{ tests, others int }

func (e *evaluator) depthIn(callee *analyzer.Decl) depth {
	d := e.frame.depth
	switch {
	case callee == nil:
	case callee.File.IsTest():
		d.tests++
	case e.isHelper(callee):
		d.others++
	default: // a package for tests can hold a whole interpreter, whose inner workings say little about one test
		d.others += maxDepth / 2
	}
	return d
}

func (e *evaluator) isHelper(d *analyzer.Decl) bool {
	is, known := e.helpers[d]
	if !known {
		is = IsHelper(d)
		e.helpers[d] = is
	}
	return is
}

// isDeepComparison reports whether a helper calls itself on the parts that reflection gives it. What it
// checks then depends on types that are not in sight, so a call to it says more than its insides do.
func (e *evaluator) isDeepComparison(d *analyzer.Decl) bool {
	is, known := e.reflective[d]
	if !known {
		body := analyzer.Source{File: d.File, Node: d.Func()}.Bytes()
		is = e.isHelper(d) && soundsLikeCheck(d.Key()) && bytes.Contains(body, []byte("reflect.ValueOf(")) && bytes.Count(body, []byte(d.Key()+"(")) > 1
		e.reflective[d] = is
	}
	return is
}

func (d depth) exceedsLimit() bool { return max(d.tests, d.others) > maxDepth }

// invoke runs a closure. Parameters beyond args can be anything.
func (e *evaluator) invoke(c *closure, args []*term.Term) *term.Term {
	return e.invokeAt(c, args, analyzer.Source{})
}

func (e *evaluator) invokeAt(c *closure, args []*term.Term, call analyzer.Source) *term.Term {
	if !e.canFollow(c) {
		return term.New(term.Unknown, "")
	}
	outer, file, env, inData := e.frame, e.file, e.env, e.inData
	f := &frame{closure: c, caller: outer, helpers: outer.helpers, depth: outer.depth, via: outer.via, end: e.newTarget(), callback: outer.callback, callbackDepth: outer.callbackDepth}
	if c.decl != nil && call.Node != nil {
		if f.helpers, f.depth = f.helpers+1, e.depthIn(c.decl); f.via.Node == nil {
			f.via = call
		}
	} else if e.current.Decl != nil && e.current.Decl.Encloses(analyzer.Source{File: c.file, Node: c.body}) {
		f.via = analyzer.Source{} // back in the test's own text
	}
	f.returnsOutOfSight = call.Node == nil
	e.frame, e.file, e.env = f, c.file, c.env
	e.bindParameters(c, args)
	e.block(c.body.List)
	e.stopped = nil
	e.reach(f.end)
	mark := len(e.journal)
	for len(f.deferred) > 0 {
		last := f.deferred[len(f.deferred)-1]
		f.deferred = f.deferred[:len(f.deferred)-1]
		last()
	}
	for i, v := range f.named { // a deferred call may set a named result
		if slices.ContainsFunc(e.journal[mark:], func(w write) bool { return w.variable == v }) {
			for _, r := range f.returned {
				r.values[i] = term.Choose(term.New(term.Unknown, "deferred"), v.value, r.values[i])
			}
		}
	}
	result := e.resultOf(f)
	e.frame, e.file, e.env, e.inData = outer, file, env, inData
	return result
}

func (e *evaluator) bindParameters(c *closure, args []*term.Term) {
	if c.decl != nil && c.decl.Recv != "" && len(c.decl.Func().Recv.List[0].Names) > 0 {
		if c.self == nil {
			c.self = &variable{value: e.receiver(c.decl)}
		}
		e.env = &binding{name: c.decl.Func().Recv.List[0].Names[0].Name, variable: c.self, outer: e.env}
	}
	e.bindTypeParameters(c)
	i, unknowns := 0, 0
	for _, field := range c.typ.Params.List {
		_, variadic := field.Type.(*ast.Ellipsis)
		library := handleLibrary(c.file, field.Type)
		for _, name := range field.Names {
			var value *term.Term
			switch {
			case variadic && args != nil:
				value = variadicList(args[min(i, len(args)):])
			case library != "" && (i >= len(args) || !isThrowaway(args[i])):
				value = handle(library)
			case i < len(args):
				value = args[i]
			default:
				value = term.New(term.Unknown, strconv.Itoa(unknowns))
				unknowns++
				value.Type = e.typeOf(field.Type).decl
			}
			if _, isPointer := field.Type.(*ast.StarExpr); isPointer && library == "" && c.pointees[i] != nil {
				e.env = &binding{name: name.Name, variable: c.pointees[i], outer: e.env}
			} else {
				// A helper's name for what the test observed says little about it.
				wanted := value.Wanted
				e.bind(name.Name, value).isRow = true
				value.Wanted = wanted || value.Wanted && (value.Rank < term.Observed || value.Op == term.Unknown)
			}
			i++
		}
		if field.Names == nil {
			i++
		}
	}
	if c.typ.Results != nil {
		for _, field := range c.typ.Results.List {
			for _, name := range field.Names {
				e.frame.named = append(e.frame.named, e.bind(name.Name, e.zero(field.Type)))
			}
		}
	}
}

func (e *evaluator) bindTypeParameters(c *closure) {
	if c.typ.TypeParams == nil {
		return
	}
	rest := c.typeArgs
	for _, field := range c.typ.TypeParams.List {
		for _, name := range field.Names[:min(len(field.Names), len(rest))] {
			e.env, rest = &binding{name: name.Name, typeArg: rest[0].Name, outer: e.env}, rest[1:]
		}
	}
}

const spread = "..."

func variadicList(args []*term.Term) *term.Term {
	switch {
	case len(args) == 0:
		return term.New(term.Nil, "")
	case len(args) == 1 && args[0].Op == term.Operator && args[0].Name == spread:
		return args[0].Args[0]
	}
	return term.New(term.List, "", args...)
}

func (e *evaluator) returns(s *ast.ReturnStmt) {
	f := e.frame
	values := e.values(s.Results, f.closure.typ.Results.NumFields())
	if len(s.Results) == 0 {
		for i, v := range f.named {
			values[i] = v.value
		}
	}
	if results := f.closure.typ.Results; f.returnsOutOfSight && len(s.Results) > 0 && results.NumFields() > 0 && analyzer.TypeName(results.List[len(results.List)-1].Type) == "error" {
		e.current.HandedOn = append(e.current.HandedOn, values[len(values)-1])
	}
	for _, value := range values {
		takeAsAnswer(value)
	}
	e.noteReturn(values, s)
	if f.callback && f.returnsOutOfSight && len(values) > 0 {
		e.refuses(values[len(values)-1])
	}
	if when, _ := e.since(f.end); !e.failed {
		f.returned = append(f.returned, returned{when, values})
	}
	e.leave(f.end, Exit, e.at(s))
}

// refuses reads a callback that makes up an error, when what it is given or fetches is not equal to something, as a check of that.
func (e *evaluator) refuses(err *term.Term) {
	pkg, name := err.Callee()
	last := e.lastGuard()
	if path.Base(pkg) != "errors" || name != "New" && name != "Errorf" || last < 0 || e.path[last].kind != Branch {
		return
	}
	g := e.path[last]
	isGiven := func(t *term.Term) bool {
		return t.Op == term.Unknown || t.Op == term.Call && t.Results > 1 && !t.IsPure()
	}
	isExpectation := func(clause []Claim) bool {
		return len(clause) == 1 && clause[0].Relation == term.Equal && !clause[0].Not && !clause[0].Want.IsZero() && clause[0].Subject.Find(isGiven) != nil
	}
	for _, clause := range clauses(g.holds, true) {
		if isExpectation(clause) && !clause[0].Want.Is(true) {
			e.emit(clause, g.at, e.path[:last])
		}
	}
}

// takeAsAnswer makes err == nil, when a function returns it, a result like any other, and no longer a way to require success.
func takeAsAnswer(value *term.Term) {
	if value.Op == term.Holds && len(value.Args) == 2 && value.Args[1].Op == term.Nil {
		value.Args[0].IsError = false
	}
}

// isAboutError reports whether a condition asks which error a call gave.
func isAboutError(condition, err *term.Term) bool {
	return err.Rank == term.Observed && condition.Find(func(t *term.Term) bool {
		return t.Op == term.Holds && len(t.Args) > 1 && t.Args[1].Op != term.Nil && t.Args[0].Find(func(part *term.Term) bool { return part == err }) != nil
	}) != nil
}

// givesOwnVerdict reports whether a helper makes up an error at one return, or a later one, where it may also end with none.
func givesOwnVerdict(err, later *term.Term) bool {
	pkg, _ := err.Callee()
	return (pkg == "errors" || pkg == "fmt") && later.Op == term.Nil || later.Op == term.Choice
}

// resultOf joins a call's return statements.
func (e *evaluator) resultOf(f *frame) *term.Term {
	if len(f.returned) == 0 || len(f.returned[0].values) == 0 {
		return term.New(term.Unknown, "")
	}
	declared := f.closure.typ.Results.List
	endsInBool := analyzer.TypeName(declared[len(declared)-1].Type) == "bool"
	results := slices.Clone(f.returned[len(f.returned)-1].values)
	for _, r := range slices.Backward(f.returned[:len(f.returned)-1]) {
		succeeds := len(r.values) > 1 && r.values[len(r.values)-1].Op == term.Nil && analyzer.TypeName(declared[len(declared)-1].Type) == "error"
		for i, value := range r.values {
			switch last := i == len(results)-1; {
			case !last && value.IsBlank() && !succeeds: // beside an error or a false, it means nothing
			case last && endsInBool, succeeds && i > 0 && isAboutError(r.when, results[i]): // it depends on where it returned
				results[i] = term.Choose(r.when, value, results[i])
			case last && i > 0 && !f.returnsOutOfSight && givesOwnVerdict(value, results[i]):
				results[i] = term.Choose(r.when, value, results[i])
			case last && i > 0 && results[i].Rank == term.Observed: // what the helper is there to return
			case last && i > 0 && value.Op != term.Literal:
				results[i] = value
			case !last && results[i].IsBlank():
				results[i] = value
			default:
				results[i] = term.Choose(r.when, value, results[i])
			}
		}
	}
	if origin := results[0].Origin(); origin.Type == nil && origin.Rank == term.Observed {
		origin.Type = e.typeOf(f.closure.typ.Results.List[0].Type).decl
	}
	if len(results) == 1 && endsInBool {
		return withoutShortcuts(results[0])
	}
	if len(results) == 1 {
		return results[0]
	}
	return term.New(term.Tuple, "", results...)
}
