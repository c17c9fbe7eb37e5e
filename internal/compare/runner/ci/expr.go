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
		return negate(lookup.eval(e.X))
	case *ast.BinaryExpr:
		return binary(e.Op, lookup.eval(e.X), lookup.eval(e.Y))
	case *ast.CallExpr:
		return lookup.call(strings.ToLower(nameOf(e.Fun)), e.Args)
	}
	return unresolvedMark
}

var textTests = map[string]func(text, part string) bool{"contains": strings.Contains, "startswith": strings.HasPrefix, "endswith": strings.HasSuffix}

// call evaluates one of GitHub's functions. A list is its items with commas between them.
func (lookup context) call(name string, args []ast.Expr) string {
	switch {
	case name == "always" || name == "cancelled":
		return strconv.FormatBool(name == "always")
	case name == "success" || name == "failure":
		return lookup(name + "()")
	case name == "hashfiles":
		return routine
	case len(args) == 2 && textTests[name] != nil:
		return apply(textTests[name], lookup.eval(args[0]), lookup.eval(args[1]))
	case len(args) == 2 && name == "join":
		return strings.ReplaceAll(lookup.eval(args[0]), ",", lookup.eval(args[1]))
	case len(args) != 1:
	case name == "fromjson", name == "join", name == "tojson" && strings.HasPrefix(nameOf(args[0]), "needs"):
		return lookup.eval(args[0])
	}
	return unresolvedMark
}

func binary(op token.Token, x, y string) string {
	switch op {
	case token.LAND:
		return and(x, y)
	case token.LOR:
		return or(x, y)
	case token.EQL, token.NEQ:
		return apply(func(x, y string) bool {
			isFalseAndNull := x+y == "false" && (x == "" || y == "")
			return (strings.EqualFold(x, y) || isFalseAndNull) == (op == token.EQL)
		}, x, y)
	case token.REM, token.XOR:
		return apply(func(x, y string) bool { return matchesSlashed(y, x) == (op == token.REM) }, x, y)
	}
	return unresolvedMark
}

// matchesSlashed matches text against a pattern written /like this/ or /this/i.
func matchesSlashed(pattern, text string) bool {
	if rest, ok := strings.CutSuffix(pattern, "/i"); ok {
		pattern = "(?i)" + strings.TrimPrefix(rest, "/")
	}
	ok, _ := regexp.MatchString(strings.TrimSuffix(strings.TrimPrefix(pattern, "/"), "/"), text) // a bad pattern matches nothing
	return ok
}
