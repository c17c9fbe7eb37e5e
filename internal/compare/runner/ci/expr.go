package ci

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// routine is the value of a fact that workflows test in order to save work on
// forks, drafts and changes to docs. Whatever is asked of it holds.
const routine = unresolvedMark + "routine›"

// A context gives the value of a name in an expression, such as github.ref or CI_COMMIT_TAG.
type context func(name string) string

// notGo matches what the expressions of GitHub and GitLab write differently from Go's.
var notGo = LazyRegexp(`'(?:[^']|'')*'|"[^"]*"|[=!]~\s*(?:/(?:\\.|[^/])*/i?)?|\$\{\w+\}|\$?[A-Za-z_][\w.*-]*`)

// indexed matches the ['b'] of a['b'], which is a.b.
var indexed = LazyRegexp(`\['([\w-]+)'\]`)

// evaluate returns the value of a GitHub or GitLab expression, with false as "false".
func evaluate(source string, lookup context) string {
	source = strings.TrimSpace(source)
	cached, ok := expressions.Load(source)
	if !ok {
		cached = parseExpression(source)
		expressions.Store(source, cached)
	}
	expr, _ := cached.(ast.Expr)
	if value := lookup.eval(expr); value == routine || !IsUnresolved(value) {
		return value
	}
	return unresolved(source)
}

var expressions sync.Map // ast.Expr by source, as each is evaluated for every event and matrix row

// parseExpression returns nil for invalid source. The forges' grammars are near enough to Go's for
// its parser to read them, once each name is an index of _ and the matching operators are % and ^.
func parseExpression(source string) ast.Expr {
	rewritten := notGo().ReplaceAllStringFunc(indexed().ReplaceAllString(strings.ReplaceAll(source, "\n", " "), ".$1"), func(token string) string {
		switch token[0] {
		case '\'', '"':
			return strconv.Quote(strings.ReplaceAll(token[1:len(token)-1], "''", "'"))
		case '=', '!':
			operator := map[byte]string{'=': "%", '!': "^"}[token[0]]
			if pattern := strings.TrimSpace(token[2:]); pattern != "" {
				return operator + strconv.Quote(pattern)
			}
			return operator
		}
		return "_[" + strconv.Quote(strings.Trim(token, "${}")) + "]"
	})
	expr, err := parser.ParseExpr(rewritten)
	if err != nil {
		return nil
	}
	return expr
}

// nameOf returns x for _["x"].
func nameOf(e ast.Expr) string {
	if index, ok := e.(*ast.IndexExpr); ok && types.ExprString(index.X) == "_" {
		return strings.Trim(types.ExprString(index.Index), `"`)
	}
	return ""
}

func (lookup context) eval(e ast.Expr) string {
	switch name := nameOf(e); name {
	case "":
	case "true", "false":
		return name
	case "null":
		return ""
	default:
		return lookup(name)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return lookup.eval(e.X)
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return text
		}
		return e.Value
	case *ast.UnaryExpr:
		return apply(func(x, _ string) bool { return !truthy(x) }, lookup.eval(e.X), "")
	case *ast.BinaryExpr:
		return binary(e.Op, lookup.eval(e.X), lookup.eval(e.Y))
	case *ast.CallExpr:
		name := strings.ToLower(nameOf(e.Fun))
		if result, ok := map[string]string{"always": "true", "cancelled": "false", "hashfiles": routine}[name]; ok {
			return result
		}
		if name == "success" || name == "failure" {
			return lookup(name + "()")
		}
		if test := map[string]func(string, string) bool{"contains": strings.Contains, "startswith": strings.HasPrefix, "endswith": strings.HasSuffix}[name]; test != nil && len(e.Args) == 2 {
			return apply(test, lookup.eval(e.Args[0]), lookup.eval(e.Args[1]))
		}
		// A list is its items with commas between them.
		if len(e.Args) == 1 && (name == "fromjson" || name == "join" || name == "tojson" && strings.HasPrefix(nameOf(e.Args[0]), "needs")) {
			return lookup.eval(e.Args[0])
		}
		if name == "join" && len(e.Args) == 2 {
			return strings.ReplaceAll(lookup.eval(e.Args[0]), ",", lookup.eval(e.Args[1]))
		}
	}
	return unresolvedMark
}

func binary(op token.Token, x, y string) string {
	switch op {
	case token.LAND:
		if holds(x) == Never || holds(x) == Sometimes && holds(y) != Never || x == routine && y == "true" {
			return x
		}
		return y
	case token.LOR:
		if holds(x) == Always || holds(x) == Sometimes && (y != "true" && y != routine) {
			return x
		}
		return y
	case token.EQL, token.NEQ:
		return apply(func(x, y string) bool {
			return (strings.EqualFold(x, y) || !truthy(x) && !truthy(y) && x+y == "false") == (op == token.EQL)
		}, x, y)
	case token.REM, token.XOR:
		return apply(func(x, y string) bool { return matchesSlashed(y, x) == (op == token.REM) }, x, y)
	}
	return unresolvedMark
}

// apply tests two values, unless either is known only at run time.
func apply(test func(x, y string) bool, x, y string) string {
	switch {
	case x == routine || y == routine:
		return routine
	case IsUnresolved(x + y):
		return unresolvedMark
	}
	return strconv.FormatBool(test(x, y))
}

// matchesSlashed matches text against a pattern written /like this/ or /this/i.
func matchesSlashed(pattern, text string) bool {
	if rest, ok := strings.CutSuffix(pattern, "/i"); ok {
		pattern = "(?i)" + strings.TrimPrefix(rest, "/")
	}
	ok, _ := regexp.MatchString(strings.TrimSuffix(strings.TrimPrefix(pattern, "/"), "/"), text) // a bad pattern matches nothing
	return ok
}

func truthy(value string) bool { return value != "" && value != "false" && value != "0" }

// holds returns how often a condition with the given value lets a command run.
func holds(value string) When {
	switch {
	case value != routine && IsUnresolved(value):
		return Sometimes
	case truthy(value):
		return Always
	}
	return Never
}

// both returns x && y if and, else x || y.
func both(and bool, x, y string) string {
	if and {
		return binary(token.LAND, x, y)
	}
	return binary(token.LOR, x, y)
}
