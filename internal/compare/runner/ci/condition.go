package ci

import (
	"cmp"
	"regexp"
	"slices"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// truth returns how often a condition comes out as wanted. Commands are taken to succeed.
func (sh *shell) truth(s *syntax.Stmt, wanted bool) When {
	value := sh.condition(s)
	if !wanted {
		value = negate(value)
	}
	return holds(value)
}

// jqFails matches what makes jq's status depend on its input.
var jqFails = LazyRegexp(`\s-\w*e\w*\s|--exit-status|error`)

func (sh *shell) condition(s *syntax.Stmt) string {
	value := "true"
	switch c := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		switch c.Op {
		case syntax.AndStmt:
			value = and(sh.condition(c.X), sh.condition(c.Y))
		case syntax.OrStmt:
			value = or(sh.condition(c.X), sh.condition(c.Y))
		default:
			value = unresolvedMark
		}
	case *syntax.TestClause:
		value = sh.testExpr(c.X)
	case *syntax.CallExpr:
		switch name := programOf(c); name {
		case "false":
			value = name
		case "[", "test":
			value = test(slices.DeleteFunc(sh.fields(c.Args[1:]), func(arg string) bool { return arg == "]" }))
		case "grep", "git", "diff":
			value = unresolvedMark
		case "jq":
			if jqFails().MatchString(sh.textOf(c)) {
				value = unresolvedMark
			}
		}
	}
	if s.Negated {
		return negate(value)
	}
	return value
}

func (sh *shell) testExpr(e syntax.TestExpr) string {
	switch e := e.(type) {
	case *syntax.Word:
		return test([]string{sh.word(e)})
	case *syntax.ParenTest:
		return sh.testExpr(e.X)
	case *syntax.UnaryTest:
		if operand, ok := e.X.(*syntax.Word); ok && e.Op != syntax.TsNot {
			return test([]string{e.Op.String(), sh.word(operand)})
		}
		return negate(sh.testExpr(e.X))
	case *syntax.BinaryTest:
		x, xOK := e.X.(*syntax.Word)
		y, yOK := e.Y.(*syntax.Word)
		switch {
		case e.Op == syntax.AndTest:
			return and(sh.testExpr(e.X), sh.testExpr(e.Y))
		case e.Op == syntax.OrTest:
			return or(sh.testExpr(e.X), sh.testExpr(e.Y))
		case xOK && yOK:
			return test([]string{sh.word(x), e.Op.String(), sh.word(y)})
		}
	}
	return unresolvedMark
}

// test evaluates the arguments of test(1).
func test(args []string) string {
	switch {
	case len(args) > 1 && args[0] == "!":
		return negate(test(args[1:]))
	case len(args) < 2:
		return test([]string{"-n", cmp.Or(args...)})
	case len(args) == 2 && (args[0] == "-n" || args[0] == "-z"):
		return apply(func(x, _ string) bool { return (x == "") == (args[0] == "-z") }, args[1], "")
	case len(args) == 2:
		return "true" // a file that a script looks for is usually there
	case len(args) > 3 && slices.Contains(args, "-o"):
		return or(test(args[:slices.Index(args, "-o")]), test(args[slices.Index(args, "-o")+1:]))
	case len(args) > 3 && slices.Contains(args[1:], "-a"):
		i := 1 + slices.Index(args[1:], "-a")
		return and(test(args[:i]), test(args[i+1:]))
	case len(args) == 3 && args[1] == "=~":
		return apply(func(x, y string) bool { return matchesSlashed("/"+y+"/", x) }, args[0], args[2])
	case len(args) == 3 && isAny(args[1], "=", "==", "-eq", "!=", "-ne"):
		return apply(func(x, y string) bool { return matchesPattern(y, x) != (args[1] == "!=" || args[1] == "-ne") }, args[0], args[2])
	}
	return unresolvedMark
}

func matchesPattern(glob, text string) bool {
	if !pattern.HasMeta(glob, 0) {
		return glob == text
	}
	expr, err := pattern.Regexp(glob, pattern.EntireString)
	ok, _ := regexp.MatchString(expr, text) // valid unless err is set
	return ok && err == nil
}
