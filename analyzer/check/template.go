package check

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"sync"

	"github.com/testguard/testguard/analyzer/term"
)

// A template is a row of libraries.go, parsed.
type template struct {
	holds    ast.Expr
	arity    int
	variadic bool
}

func index(rows []row) func() map[string]template {
	return sync.OnceValue(func() map[string]template {
		byName := map[string]template{}
		for _, r := range rows {
			holds, err := parser.ParseExpr(r.holds)
			if err != nil {
				panic(err)
			}
			t := template{holds: holds}
			ast.Inspect(holds, func(n ast.Node) bool {
				if id, ok := n.(*ast.Ident); ok {
					t.arity = max(t.arity, 1+operandIndex(id.Name))
					t.variadic = t.variadic || id.Name == "more"
				}
				return true
			})
			for name := range strings.FieldsSeq(r.names) {
				byName[name] = t
			}
		}
		return byName
	})
}

// A table parses each library's rows when they are first needed.
type table[K comparable] map[K]func() map[string]template

func newTable[K comparable](rows map[K][]row) table[K] {
	t := table[K]{}
	for key := range rows {
		t[key] = index(rows[key])
	}
	return t
}

func (t table[K]) find(key K, name string) (template, bool) {
	if t[key] == nil {
		return template{}, false
	}
	found, ok := t[key]()[name]
	return found, ok
}

var assertionTable, matcherTable, predicateTable = newTable(assertions), newTable(matchers), newTable(predicates)

func assertionNamed(l library, name string) (template, bool) {
	if l == testifySuite {
		l = testify
	}
	if t, ok := assertionTable.find(l, name); ok || l != testify {
		return t, ok
	}
	return assertionTable.find(l, strings.TrimSuffix(name, "f"))
}

func operandIndex(name string) int { return slices.Index([]string{"a", "b", "c"}, name) }

// of applies the template to at least t.arity operands.
func (t template) of(operands []*term.Term) *term.Term {
	var build func(x ast.Expr) *term.Term
	build = func(x ast.Expr) *term.Term {
		switch x := x.(type) {
		case *ast.BasicLit:
			return term.NewLiteral(constant.MakeFromLiteral(x.Value, x.Kind, 0))
		case *ast.UnaryExpr:
			return term.Not(build(x.X))
		case *ast.BinaryExpr:
			a, b := build(x.X), build(x.Y)
			if x.Op == token.EQL && operands[0].Pkg == "" && isMatcher(b) {
				return match(a, b, nil)
			}
			return term.Binary(x.Op, a, b)
		case *ast.IndexExpr:
			return term.Element(build(x.X), build(x.Index))
		case *ast.CallExpr:
			if method, ok := x.Fun.(*ast.SelectorExpr); ok {
				return term.Message(build(method.X))
			}
			var args []*term.Term
			for _, arg := range x.Args {
				if rootName(arg) == "more" {
					args = append(args, operands[t.arity:]...)
				} else {
					args = append(args, build(arg))
				}
			}
			return apply(rootName(x.Fun), args)
		}
		switch name := rootName(x); name {
		case "nil":
			return term.New(term.Nil, "")
		case "true", "false":
			return term.Bool(name == "true")
		case "a", "b", "c":
			return operands[operandIndex(name)]
		default:
			return term.NewName("", name)
		}
	}
	return build(t.holds)
}

// apply evaluates a function that a template may call.
func apply(name string, args []*term.Term) *term.Term {
	if name == "list" {
		if len(args) == 1 && (args[0].Origin().Op == term.List || args[0].Rank >= term.Built && args[0].Wanted) {
			return args[0]
		}
		return variadicList(args)
	}
	if len(args) == 0 {
		return term.New(term.Unknown, "")
	}
	switch a := args[0]; name {
	case "len":
		return length(a)
	case "noError":
		a.IsError = true
		return term.Relate(term.Equal, a, term.New(term.Nil, ""))
	case "stat":
		return term.New(term.Result, "last", term.New(term.Call, "", term.NewName("os", "Stat"), a))
	case "recovered":
		return recovered()
	case "returns":
		return resultIn(a)
	case "format":
		if len(args) > 1 {
			return sprintf(args)
		}
		return a
	case "succeeds": // a comparison, an error or a boolean
		if isMatcher(a) && len(a.Args) > 1 {
			return match(a.Args[1], a.Args[0], a.Args[2:])
		}
		if a.IsError {
			return apply("noError", args)
		}
		return resultIn(a)
	case "isOrSays":
		if _, isText := args[1].Text(); isText {
			return term.Relate(term.Equal, term.Message(a), args[1])
		}
		if isMatcher(args[1]) {
			return match(term.Message(a), args[1], nil)
		}
		return term.Relate(term.Is, args...)
	case string(term.HasType):
		return term.Relate(term.HasType, a, typeNamed(args[1]))
	case string(term.Differs):
		return term.New(term.Holds, name, slices.DeleteFunc(args, loosensNothing)...)
	case string(term.Equal):
		args = slices.DeleteFunc(args, loosensNothing)
		if option := args[len(args)-1]; len(args) == 3 && len(option.Args) == 3 && option.Args[0].Name == "EquateApprox" && option.Args[1].IsZero() {
			return term.Relate(term.Near, args[0], args[1], option.Args[2])
		}
	}
	return term.Relate(term.Relation(name), args...)
}

// loosensNothing reports whether an option of go-cmp only lets it look at more.
func loosensNothing(option *term.Term) bool {
	pkg, name := option.Callee()
	if name == "Comparer" && len(option.Args) == 2 { // one that defers to the type's own Equal
		result := resultIn(option.Args[1])
		return result.Op == term.Holds && result.Name == string(term.Equal) && result.Args[0].Op == term.Unknown || strings.HasPrefix(result.Name, "Equal")
	}
	return strings.Contains(pkg, "cmp") && slices.Contains([]string{"AllowUnexported", "Exporter", "Transform", "EquateComparable"}, name)
}

func resultIn(t *term.Term) *term.Term {
	if t.Op == term.Func && len(t.Args) == 1 {
		if t.Args[0].Op == term.Tuple {
			return t.Args[0].Args[0]
		}
		return t.Args[0]
	}
	return t
}

// typeNamed returns the type that a sample value stands for.
func typeNamed(sample *term.Term) *term.Term {
	switch origin := sample.Origin(); {
	case origin.Type != nil:
		return term.NewName("", origin.Type.Key())
	case origin.Name != "" && (origin.IsComposite() || origin.IsZero()):
		return term.NewName("", origin.Name)
	case origin.IsZero():
		return origin
	}
	return sample
}
