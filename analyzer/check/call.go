package check

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A site is one call being evaluated.
type site struct {
	*ast.CallExpr
	at        analyzer.Source
	statement bool         // its result is not used
	name      string       // of the function or method
	typeArgs  []*term.Term // where the type is the point of the call
	instance  []ast.Expr   // any other type arguments
	receiver  *term.Term   // nil unless it is a method
}

func (e *evaluator) call(n *ast.CallExpr, statement bool) *term.Term {
	s := site{CallExpr: n, at: e.at(n), statement: statement}
	fun := ast.Unparen(n.Fun)
	if generic, ok := fun.(*ast.IndexExpr); ok && e.root(generic) == nil {
		if fun = generic.X; slices.Contains([]string{"TypeFor", "AsType"}, analyzer.TypeName(fun)) {
			s.typeArgs = []*term.Term{e.typeTerm(generic.Index)}
		} else {
			s.instance = []ast.Expr{generic.Index}
		}
	}
	if generic, ok := fun.(*ast.IndexListExpr); ok {
		fun, s.instance = generic.X, generic.Indices
	}
	if selector, ok := fun.(*ast.SelectorExpr); ok && e.importPath(selector.X) == "" {
		s.name, s.receiver = selector.Sel.Name, e.expr(selector.X)
		return e.callMethod(s, selector.X)
	}
	if len(n.Args) == 1 && e.isConversion(fun) {
		return e.convert(fun, e.expr(n.Args[0]))
	}
	return e.callValue(s, e.expr(fun))
}

func (e *evaluator) callValue(s site, fun *term.Term) *term.Term {
	switch c := e.closures[fun.Origin()]; {
	case c != nil && c.decl != nil && e.isDeepComparison(c.decl):
		return e.callUnknown(s, term.NewName("", c.decl.Key()), e.args(s))
	case c != nil && e.canFollow(c):
		return e.follow(s, c, e.args(s))
	}
	if fun.Op == term.Select && fun.Args[0].Origin().Op == term.Handle { // a method value, such as t.Errorf
		s.name, s.receiver = fun.Name, fun.Args[0]
		return e.callMethod(s, nil)
	}
	if fun.Op != term.Name {
		return e.callUnknown(s, fun, e.args(s))
	}
	s.name = fun.Name
	if result := e.callKnown(s, fun); result != nil {
		return result
	}
	args := e.args(s)
	// Other code is never read: what is not given the test's handle is seldom a helper.
	mayBeHelper := slices.ContainsFunc(args, isHandle) || IsSupportPackage(fun.Pkg) && (e.suite != nil || soundsLikeCheck(fun.Name))
	// What one shared helper has another package make for it is set-up twice removed, and is compared there when it changes.
	isFarSetUp := !e.file.IsTest() && (fun.Pkg != "" || e.hasMovedFar()) && !s.statement && !soundsLikeCheck(fun.Name) && e.followed[oneSidedKey(fun.Name)] == nil
	if mayBeHelper && !isFarSetUp || e.followed[fun.Name] != nil {
		paths := []string{fun.Pkg}
		if fun.Pkg == "" {
			paths = append(paths, e.file.DotImports...)
		}
		for _, path := range paths {
			d := e.linker.Library(e.file, path, fun.Name)
			isTestCode := d != nil && (d == e.followed[fun.Name] || mayBeHelper && !isFarSetUp && e.isHelper(d))
			if isTestCode && !e.isDeepComparison(d) && e.canFollow(declClosure(d)) {
				return e.follow(s, declClosure(d), args)
			}
		}
	}
	if fun.Pkg == "slices" && fun.Name == "ContainsFunc" && len(args) == 2 {
		return forSome(e.apply(s, args[1], each(args[0])))
	}
	if len(args) == 1 && givesPointer(fun) {
		return pointerTo(args[0])
	}
	if fun.Pkg == "builtin" && fun.Name == "make" && len(args) > 0 {
		typ := e.typeOf(s.Args[0]).expr
		if _, isSpelledOut := s.Args[0].(*ast.ChanType); !isSpelledOut && len(args) == 1 {
			typ = cmp.Or(e.declaredType(args[0]), typ)
		}
		if _, isMap := typ.(*ast.MapType); isMap {
			return term.New(term.Map, "")
		} else if len(args) > 1 && args[1].IsZero() && args[0].Name != "chan" {
			return term.New(term.List, "")
		}
	}
	if !strings.Contains(fun.Pkg, ".") {
		if result := foldStandard(fun, args); result != nil {
			return result
		}
	}
	return e.callUnknown(s, fun, args)
}

// pointerPackages have a function for each basic type, such as String, that returns the address of its argument.
var pointerPackages = wordSet(`google.golang.org/protobuf/proto github.com/golang/protobuf/proto github.com/gogo/protobuf/proto
	github.com/aws/aws-sdk-go/aws github.com/aws/aws-sdk-go-v2/aws github.com/aws/smithy-go/ptr k8s.io/utils/pointer`)

// givesPointer reports whether a function of another package is one that does what new does with a value.
func givesPointer(fun *term.Term) bool {
	isOfLibrary := pointerPackages[fun.Pkg] || strings.HasPrefix(fun.Pkg, "github.com/google/go-github/")
	return fun.Pkg != "" && strings.HasSuffix(fun.Name, "Ptr") || fun.Name == "To" && strings.HasSuffix(fun.Pkg, "/ptr") ||
		isOfLibrary && isBasicType[strings.ToLower(fun.Name)] && fun.Name != "Error"
}

// apply calls a function value that the standard library was given.
func (e *evaluator) apply(s site, fun, arg *term.Term) *term.Term {
	if c := e.closures[fun]; c != nil {
		return e.invoke(c, []*term.Term{arg})
	}
	method := site{CallExpr: &ast.CallExpr{}, at: s.at}
	if fun.Op == term.Select {
		method.receiver = fun.Args[0]
	}
	return e.callUnknown(method, fun, []*term.Term{arg})
}

// callKnown evaluates a function of a test library or one that ends the process, or returns nil.
func (e *evaluator) callKnown(s site, fun *term.Term) *term.Term {
	if library := libraryOf(fun.Pkg); library != "" {
		return e.callLibrary(s, library, fun)
	}
	if e.printsToBuilder(s, fun) {
		return e.passed(s)
	}
	if e.copiesMap(s, fun) {
		return e.passed(s)
	}
	if result := e.callCopy(s, fun); result != nil {
		return result
	}
	return e.callProcess(s, fun)
}

func (e *evaluator) callMethod(s site, receiver ast.Expr) *term.Term {
	if d := e.method(s.receiver, s.name); d != nil && s.name != "EXPECT" && e.canFollow(declClosure(d)) {
		return e.follow(s, declClosure(d).on(e.self(receiver, s.receiver)), e.args(s))
	}
	if d := e.oneSidedMethod(s); d != nil && e.canFollow(declClosure(d)) {
		return e.follow(s, declClosure(d).on(e.self(receiver, s.receiver)), e.args(s))
	}
	if result := e.callBuilder(s, receiver); result != nil {
		return result
	}
	if result := e.callSync(s); result != nil {
		return result
	}
	if result := e.callHandle(s); result != nil {
		return result
	}
	if s.statement && len(s.Args) > 1 && e.isChecker(s.Args[1]) { // a fixture that embeds the library's handle
		e.checker(s, s.Args)
		if method, ok := s.Fun.(*ast.SelectorExpr); ok && s.name != "Assert" && s.name != "Check" {
			delete(e.discarded, method)
			delete(e.discarded, method.Sel)
		}
		return e.passed(s)
	}
	if result := e.callPending(s); result != nil {
		return result
	}
	if result := e.callMock(s); result != nil {
		return result
	}
	// A field can hold a function, as rows often do.
	if field := term.Member(s.receiver, s.name); field.Op == term.Func || field.Op == term.Name || s.receiver.Origin().Sets(s.name) {
		return e.callValue(site{CallExpr: s.CallExpr, at: s.at, statement: s.statement}, field)
	}
	if s.name == "Error" && len(s.Args) == 0 {
		return term.Message(s.receiver)
	}
	e.escape(s.receiver)
	result := e.callUnknown(s, term.New(term.Select, s.name, s.receiver), e.args(s))
	if v := e.root(receiver); v != nil && result.Op == term.Call && s.receiver.Op != term.Literal {
		switch _, whole := receiver.(*ast.Ident); {
		case whole && s.statement:
			e.set(v, after(v.value, result))
		case whole || !v.isRow:
			e.set(v, after(v.value))
		case s.statement && isPath(receiver) && s.receiver.Origin().Op == term.Struct:
			e.store(receiver, after(s.receiver, result))
		}
	}
	return result
}

// self returns a method's receiver, which is the caller's own variable where it has one.
func (e *evaluator) self(receiver ast.Expr, value *term.Term) *variable {
	if name, ok := receiver.(*ast.Ident); ok && e.variable(name.Name) != nil {
		return e.variable(name.Name)
	}
	return &variable{value: value}
}

func (e *evaluator) args(s site) []*term.Term {
	args := append(s.typeArgs, e.exprs(s.Args)...)
	if len(args) == 1 && args[0].Op == term.Tuple {
		return args[0].Args
	}
	if last := len(args) - 1; s.Ellipsis != token.NoPos {
		if list := args[last]; list.Op == term.List || list.Op == term.Nil {
			return append(args[:last], list.Args...)
		}
		args[last] = term.New(term.Operator, spread, args[last])
	}
	return args
}

// follow runs a function of test code in place of the call to it.
func (e *evaluator) follow(s site, c *closure, args []*term.Term) *term.Term {
	if n := c.typ.Params.NumFields(); n > 1 && len(s.Args) == 1 && len(args) == 1 && args[0].Op == term.Call && !isVariadic(c.typ) {
		args = e.results(s.Args[0], args[0], n) // f(g())
	}
	e.countCall()
	called := *c
	called.pointees, called.typeArgs = map[int]*variable{}, e.typeArguments(s)
	for i, arg := range s.Args {
		if address, ok := arg.(*ast.UnaryExpr); ok && address.Op == token.AND {
			arg = address.X
		}
		if name, ok := arg.(*ast.Ident); ok && len(s.Args) == len(args) && args[i].Op != term.Nil {
			called.pointees[i] = e.variable(name.Name)
		}
	}
	result := e.invokeAt(&called, args, s.at)
	if e.suite == nil && !slices.ContainsFunc(args, isHandle) && c.decl != nil && result.Rank == term.Observed {
		e.touchArguments(s, nil)
	}
	return result
}

func isVariadic(typ *ast.FuncType) bool {
	_, ok := typ.Params.List[len(typ.Params.List)-1].Type.(*ast.Ellipsis)
	return ok
}

// callUnknown evaluates a call to code out of sight: the code under test, mostly.
func (e *evaluator) callUnknown(s site, fun *term.Term, args []*term.Term) *term.Term {
	for i, arg := range args {
		args[i] = e.escape(arg)
	}
	if holds := comparison(fun, s.receiver, args); holds != nil {
		if IsPredicate(fun.Pkg, fun.Name) {
			e.discardSpelling(s)
		}
		return holds
	}
	args = e.expectChained(s, fun, args)
	if len(s.instance) > 0 && fun.Op == term.Name {
		args = append(args, term.New(term.Tuple, TypeArguments, e.typeArguments(s)...))
	}
	result := term.New(term.Call, "", append([]*term.Term{fun}, args...)...)
	result.At = s.at
	if result.IsPure() || libraryOf(fun.Pkg) != "" && libraryOf(fun.Pkg) != testing && !s.statement {
		return result
	}
	if !s.statement {
		result.Results = 1
	}
	// The same call, made again, may well give something else.
	if !e.inData {
		c := e.current
		if isRound := c.Row != nil && c.Row.Op == term.Literal && !c.Subtest; isRound && s.receiver != nil { // of a sequence, on one receiver
			c = c.Parent
		}
		again := c.calls[result.Hash]
		if c.calls == nil {
			c.calls = map[uint64]uint64{}
		}
		c.calls[result.Hash]++
		result.Hash += again
	}
	if e.opaque(s, result) {
		return e.passed(s)
	}
	e.step(result)
	e.noteWrite(result)
	e.noteCall(s, fun, args)
	e.touchArguments(s, result)
	return result
}

// TypeArguments names the Tuple that ends the arguments of a call which spells its type arguments out.
const TypeArguments = "type arguments"

func (e *evaluator) typeArguments(s site) (names []*term.Term) {
	for _, typ := range s.instance {
		names = append(names, e.typeTerm(typ))
	}
	return names
}

func (e *evaluator) isConversion(fun ast.Expr) bool {
	switch fun := fun.(type) {
	case *ast.ArrayType, *ast.StructType, *ast.MapType, *ast.ChanType, *ast.FuncType, *ast.InterfaceType:
		return true
	case *ast.StarExpr:
		return e.root(fun) == nil
	case *ast.Ident:
		_, named := e.namedType(typeRef{file: e.file, env: e.env}, fun.Name)
		return named || isBasicType[fun.Name] && e.local(fun.Name) == nil
	}
	return false
}

// convert keeps the value, so that a change of type alone changes nothing, unless a number may lose digits by it.
func (e *evaluator) convert(typ ast.Expr, value *term.Term) *term.Term {
	if name, isName := typ.(*ast.Ident); isName && isNumericType[name.Name] && mayLoseDigits(name.Name, value) {
		return standardCall("builtin", name.Name, value)
	}
	if _, isPointer := typ.(*ast.StarExpr); isPointer && value.Op == term.Nil {
		value.Name = analyzer.TypeName(typ)
	}
	if _, isNamed := ast.Unparen(typ).(*ast.Ident); isNamed && value.Op == term.Literal {
		value.Name = analyzer.TypeName(typ) // not hashed: reflect.TypeOf reads it
	}
	if decl := e.typeOf(typ).decl; decl != nil {
		converted := *value
		converted.Type = decl
		e.closures[&converted] = e.closures[value]
		return &converted
	}
	return value
}

func mayLoseDigits(typ string, value *term.Term) bool {
	if value.IsNumber() {
		_, isWhole := value.Integer()
		return !isWhole && !strings.HasPrefix(typ, "float")
	}
	return value.Origin().Rank == term.Observed && !isLength(value) && value.Op != term.Span && value.Op != term.Key
}

// passed returns the result of a call that asserts or steers: what follows matters only if it held.
func (e *evaluator) passed(s site) *term.Term {
	if s.statement {
		return e.always
	}
	return term.Bool(true)
}
