package check

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"slices"
	"strings"
	"sync"

	"github.com/testguard/testguard/analyzer/term"
)

// A template is a row of libraries.go, parsed.
type template struct {
	holds     ast.Expr
	arity     int
	variadic  bool
	called    []int // the operands that are functions for it to call
	timing    Timing
	explained bool // a matcher's further operands are a message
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
			if call, ok := holds.(*ast.CallExpr); ok {
				switch rootName(call.Fun) {
				case "eventually":
					t = template{holds: call.Args[0], timing: AtSomePoint}
				case "throughout":
					t = template{holds: call.Args[0], timing: Throughout}
				case "explained":
					t = template{holds: call.Args[0], explained: true}
				}
			}
			ast.Inspect(holds, func(n ast.Node) bool {
				if id, ok := n.(*ast.Ident); ok {
					t.arity = max(t.arity, 1+operandIndex(id.Name))
					t.variadic = t.variadic || id.Name == "more"
				}
				if call, ok := n.(*ast.CallExpr); ok && slices.Contains([]string{"recovered", "returns", "completes"}, rootName(call.Fun)) {
					t.called = append(t.called, operandIndex(rootName(call.Args[0])))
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

func operandIndex(name string) int { return slices.Index([]string{"a", "b", "c", "d", "e"}, name) }

// of applies the template, or returns nil if it does not understand the operands or would leave one out.
func (t template) of(operands []*term.Term) *term.Term {
	if len(operands) < t.arity || len(operands) > t.arity && !t.variadic {
		return nil
	}
	understood := true
	var build func(x ast.Expr) *term.Term
	build = func(x ast.Expr) *term.Term {
		switch x := x.(type) {
		case *ast.BasicLit:
			return term.NewLiteral(constant.MakeFromLiteral(x.Value, x.Kind, 0))
		case *ast.UnaryExpr:
			return term.Not(build(x.X))
		case *ast.BinaryExpr:
			return term.Binary(x.Op, build(x.X), build(x.Y))
		case *ast.SelectorExpr:
			return imported(rootName(x.X), x.Sel.Name)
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
			if result := apply(rootName(x.Fun), args); result != nil {
				return result
			}
			understood = false
			return term.New(term.Unknown, "")
		}
		switch name := rootName(x); name {
		case "nil":
			return term.New(term.Nil, "")
		case "zero":
			return term.New(term.Zero, "")
		case "true", "false":
			return term.Bool(name == "true")
		default:
			return operands[operandIndex(name)]
		}
	}
	if holds := build(t.holds); understood {
		return holds
	}
	return nil
}
