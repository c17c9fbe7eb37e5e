package check

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

func (e *evaluator) expr(x ast.Expr) *term.Term {
	if e.budget--; e.budget < 0 {
		return term.New(term.Unknown, "")
	}
	t := e.evaluate(x)
	if t.At.Node == nil {
		t.At = e.at(x)
	}
	return t
}

func (e *evaluator) evaluate(x ast.Expr) *term.Term {
	switch x := x.(type) {
	case *ast.BasicLit:
		return term.NewLiteral(constant.MakeFromLiteral(x.Value, x.Kind, 0))
	case *ast.Ident:
		return e.ident(x.Name)
	case *ast.ParenExpr:
		return e.expr(x.X)
	case *ast.StarExpr:
		return pointee(e.expr(x.X))
	case *ast.TypeAssertExpr:
		return e.expr(x.X)
	case *ast.SelectorExpr:
		if path := e.importPath(x.X); path != "" {
			if value := e.exported(path, x.Sel.Name); value != nil {
				return value
			}
			return imported(path, x.Sel.Name)
		}
		owner := e.expr(x.X)
		if e.isInnerSuite(owner, x.Sel.Name) {
			return owner
		}
		if d := e.method(owner, x.Sel.Name); d != nil {
			return e.funcTerm(declClosure(d).on(e.self(x.X, owner)))
		}
		member := term.Member(owner, x.Sel.Name)
		noteName(x.Sel.Name, member)
		member.Wanted = member.Wanted || owner.Wanted && member.Op != term.Literal && member.Op != term.Name && member.Rank < term.Observed
		return member
	case *ast.IndexExpr:
		operand := e.expr(x.X)
		if operand.Op == term.Func { // instantiated
			return operand
		}
		return term.Element(operand, e.expr(x.Index))
	case *ast.IndexListExpr:
		return e.expr(x.X)
	case *ast.SliceExpr:
		bound := func(x ast.Expr) *term.Term {
			if x == nil {
				return term.New(term.Nil, "")
			}
			return e.expr(x)
		}
		return term.Cut(e.expr(x.X), bound(x.Low), bound(x.High))
	case *ast.UnaryExpr:
		return e.unary(x)
	case *ast.BinaryExpr:
		a, b := e.expr(x.X), e.expr(x.Y)
		if x.Op == token.EQL || x.Op == token.NEQ {
			a.TypeChecked, b.TypeChecked = true, true
		}
		return term.Binary(x.Op, a, b)
	case *ast.CompositeLit:
		return e.composite(x, typeRef{})
	case *ast.FuncLit:
		return e.funcTerm(&closure{typ: x.Type, body: x.Body, file: e.file, env: e.env})
	case *ast.CallExpr:
		return e.call(x, false)
	}
	return typeTerm(x)
}

// typeTerm names a type. Only named types are told apart.
func typeTerm(typ ast.Expr) *term.Term {
	if _, isChannel := typ.(*ast.ChanType); isChannel {
		return term.NewName("", "chan")
	}
	if name := analyzer.TypeName(typ); name != "" {
		return term.NewName("", name)
	}
	return term.NewName("", strings.ReplaceAll(types.ExprString(typ), "interface{}", "any"))
}

// typeTerm is the function typeTerm, with a type parameter replaced by its argument.
func (e *evaluator) typeTerm(typ ast.Expr) *term.Term {
	if b := e.local(analyzer.TypeName(typ)); b != nil && b.typeArg != "" {
		return term.NewName("", b.typeArg)
	}
	return typeTerm(typ)
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

const (
	numericTypes = "byte complex64 complex128 float32 float64 int int8 int16 int32 int64 rune uint uint8 uint16 uint32 uint64 uintptr"
	basicTypes   = numericTypes + " any bool error string"
)

// IsConversion reports whether t converts its one argument to a predeclared type of number.
func IsConversion(t *term.Term) bool {
	pkg, name := t.Callee()
	return pkg == "builtin" && isNumericType[name] && len(t.Args) == 2
}

var (
	isNumericType = wordSet(numericTypes)
	isBasicType   = wordSet(basicTypes)
	predeclared   = wordSet(basicTypes + " true false nil append cap clear close complex copy delete imag len make new panic print println real recover")
)

func (e *evaluator) ident(name string) *term.Term {
	if v := e.variable(name); v != nil {
		return v.value
	}
	switch {
	case name == "nil":
		return term.New(term.Nil, "")
	case name == "true" || name == "false":
		return term.Bool(name == "true")
	case predeclared[name]:
		return term.NewName("builtin", name)
	}
	if d := e.lookup(e.file, name); d != nil && d.Func() != nil && d.Func().Body != nil {
		return e.funcTerm(declClosure(d))
	}
	for _, path := range e.file.DotImports {
		if exports(path, name) {
			return imported(path, name)
		}
	}
	if name == "min" || name == "max" {
		return term.NewName("builtin", name)
	}
	return term.NewName("", name)
}

func (e *evaluator) importPath(x ast.Expr) string {
	if id, ok := x.(*ast.Ident); ok && e.file.Imports[id.Name] != "" && e.local(id.Name) == nil {
		return e.file.Imports[id.Name]
	}
	return ""
}

// synonyms are the names of the standard library that are defined as others. A text and its bytes are one term.
var synonyms = map[[2]string][2]string{
	{"reflect", "Ptr"}:           {"reflect", "Pointer"},
	{"reflect", "PtrTo"}:         {"reflect", "PointerTo"},
	{"io/ioutil", "TempDir"}:     {"os", "MkdirTemp"},
	{"io/ioutil", "TempFile"}:    {"os", "CreateTemp"},
	{"bytes", "NewBufferString"}: {"bytes", "NewBuffer"},
}

func imported(path, name string) *term.Term {
	literal := ""
	if other, ok := synonyms[[2]string{path, name}]; ok {
		path, name = other[0], other[1]
	}
	if !strings.Contains(path, ".") {
		literal = wellKnown(path + "." + name)
	}
	if literal == "" {
		return term.NewName(path, name)
	}
	if text, err := strconv.Unquote(literal); err == nil {
		return term.String(text)
	}
	digits, negative := strings.CutPrefix(literal, "-")
	t := term.NewLiteral(constant.MakeFromLiteral(digits, token.INT, 0))
	if negative {
		t = term.Binary(token.SUB, term.Int(0), t)
	}
	return t
}

func (e *evaluator) unary(x *ast.UnaryExpr) *term.Term {
	operand := e.expr(x.X)
	switch {
	case x.Op == token.NOT:
		return term.Not(operand)
	case x.Op == token.SUB && operand.IsNumber():
		return term.NewLiteral(constant.UnaryOp(token.SUB, operand.Value, 0))
	case x.Op == token.ADD:
		return operand
	case x.Op == token.AND:
		return e.address(x.X, operand)
	}
	t := term.New(term.Operator, x.Op.String(), operand)
	if x.Op == token.ARROW {
		t.Rank = term.Observed
		// A test that waits for a value fails without one, if only by timing out.
		e.incidentally(func() { e.require(term.Relate(term.Ready, operand), e.at(x), e.path) })
		e.step(t)
	}
	return t
}

func (e *evaluator) address(place ast.Expr, value *term.Term) *term.Term {
	if v := e.root(place); v != nil && !v.isRow && !e.isRow(place) {
		v.shared = true
		e.set(v, v.value)
		// In a row, &n is just a way to write the constant.
		if !e.inData || value.Op != term.Literal || value.At.Node == nil {
			return e.expr(place)
		}
	}
	return pointerTo(value)
}

func pointee(pointer *term.Term) *term.Term {
	if !pointer.IsAddress() {
		return pointer
	}
	value := *pointer
	value.Pointer = false
	return &value
}

func pointerTo(value *term.Term) *term.Term {
	if value.Op == term.Zero || value.Op == term.Nil {
		return term.Touch(value)
	}
	if value.Rank == term.Observed {
		return value
	}
	pointer := *value
	pointer.Pointer = true
	return &pointer
}

func (e *evaluator) exprs(list []ast.Expr) []*term.Term {
	terms := make([]*term.Term, len(list))
	for i, x := range list {
		terms[i] = e.expr(x)
	}
	return terms
}

// values evaluates the right side of an assignment to n places.
func (e *evaluator) values(list []ast.Expr, n int) []*term.Term {
	values := e.exprs(list)
	if len(list) == 1 && n > 1 {
		values = e.results(ast.Unparen(list[0]), values[0], n)
	}
	for len(values) < n {
		values = append(values, term.New(term.Unknown, ""))
	}
	return values[:n]
}

func (e *evaluator) results(x ast.Expr, first *term.Term, n int) []*term.Term {
	if first.Op == term.Tuple {
		return first.Args
	}
	switch x := x.(type) {
	case *ast.TypeAssertExpr:
		return []*term.Term{first, term.Relate(term.HasType, first, e.typeTerm(x.Type))}
	case *ast.IndexExpr:
		if first.Op == term.Index {
			return []*term.Term{first, term.Has(first.Args[0], first.Args[1])}
		}
		if first.Op == term.Holds && first.Name == string(term.HasKey) { // in a set, whose values are all true
			return []*term.Term{first, first}
		}
		return []*term.Term{first, term.Bool(first.Op != term.Zero)}
	}
	// The first result stands for the call and the last is known as such, so
	// both stay the same when a signature gains or loses one.
	if first.Results = uint8(n); first.IsPure() { // it can fail, so it is a step
		e.step(first)
	}
	values := []*term.Term{first}
	for i := 1; i < n; i++ {
		name := strconv.Itoa(i)
		if i == n-1 {
			name = "last"
		}
		values = append(values, term.New(term.Result, name, first))
		values[i].At = first.At
	}
	return values
}
