package quality

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
)

// loggedCheck is the milder form of cannot-fail's first pattern: the test does
// check other results, so the log may be a remark on purpose.
//
//	if got != want { t.Logf("got %d, want %d", got, want) }
var loggedCheck = &Rule{
	Name:     "logged-check",
	Summary:  "one check only logs, in a test that can fail elsewhere",
	Advisory: true,
	find: func(u *unit) {
		if logs := u.loggedMismatches(); len(logs) > 0 && u.checksResults() {
			u.reportLogged(logs, "%s only logs this mismatch, so it goes unnoticed")
		}
	},
}

var (
	mismatch = pattern(`(?i)\b(want|wanted|expected|expecting|mismatch|should (be|have|not))\b`)
	// excused matches a message that says why the outcome is fine.
	excused = pattern(`(?i)as expected|\(expected|got (the )?expected|expected (error|failure|behaviou?r)\b[^,;]*$|is expected|\b(may|might|ok|okay|acceptable|warning|note|retry|retrying|skip|skipping|ignor\w+|known|correctly|successfully|properly|flak\w+)\b`)
)

// loggedMismatches returns the calls that are all that a branch of a test does,
// and print what was expected.
func (u *unit) loggedMismatches() (logs []*ast.CallExpr) {
	// Other helpers log a difference for their caller to act on. A testFoo is a test's body.
	fn := u.Func()
	isNamedAsBody := fn != nil && u.File.IsTest() && strings.HasPrefix(fn.Name.Name, "test")
	if isBody := isNamedAsBody && fn.Type.Results == nil && check.IsHelper(u.Decl); !u.isTest() && !isBody {
		return nil
	}
	ast.Inspect(u.Node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return n.Type.Results == nil // or else it explains the verdict that it returns
		case *ast.IfStmt:
			call := onlyCall(n)
			logsMismatch := call != nil && u.prints(call) && slices.ContainsFunc(call.Args, saysMismatch)
			if logsMismatch && isDisagreement(n.Cond) && !mentions(n.Cond, "Verbose", "Failed") {
				logs = append(logs, call)
			}
		}
		return true
	})
	return logs
}

// isDisagreement reports whether a condition says that something differs or is
// missing. A branch that is taken on a match logs a success, whatever its words.
func isDisagreement(condition ast.Expr) bool {
	switch c := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		return c.Op == token.NOT
	case *ast.BinaryExpr:
		switch c.Op {
		case token.LAND, token.LOR:
			return isDisagreement(c.X) || isDisagreement(c.Y)
		case token.EQL:
			return slices.Contains([]string{"nil", "0", `""`, "false"}, types.ExprString(c.Y))
		}
		return true
	}
	return false
}

// onlyCall returns the call that is all that a branch does, or nil. A return may
// follow it, but a continue would mean a retry.
func onlyCall(branch *ast.IfStmt) *ast.CallExpr {
	body := branch.Body.List
	if len(body) == 2 {
		if _, returns := body[1].(*ast.ReturnStmt); returns {
			body = body[:1]
		}
	}
	if len(body) != 1 || branch.Else != nil {
		return nil
	}
	return callIn(body[0])
}

func (u *unit) prints(call *ast.CallExpr) bool {
	owner, name := callee(call)
	if path := u.File.Imports[owner]; path != "" {
		return (path == "fmt" || path == "log") && strings.HasPrefix(name.Name, "Print")
	}
	return name.Name == "Log" || name.Name == "Logf"
}

func saysMismatch(arg ast.Expr) bool {
	text, ok := arg.(*ast.BasicLit)
	return ok && mismatch().MatchString(strings.ReplaceAll(text.Value, `\n`, " ")) && !excused().MatchString(text.Value)
}

func (u *unit) reportLogged(logs []*ast.CallExpr, problem string) {
	for _, call := range logs {
		var fix *Fix
		advice := "t.Errorf"
		if _, name := callee(call); strings.HasPrefix(name.Name, "Log") && u.isOnHandle(call) {
			failing := "Error" + strings.TrimPrefix(name.Name, "Log")
			advice = strings.TrimSuffix(u.at(call.Fun).Text(), name.Name) + failing
			if !u.rule.Advisory {
				fix = &Fix{"Fail the test", name, failing}
			}
		}
		u.report(u.at(call), fix, problem+": use %s", u.Key(), advice)
	}
}

// isOnHandle tells t.Log and s.T().Log from a logger's Log, whose Error, if it has one, fails no test.
func (u *unit) isOnHandle(call *ast.CallExpr) bool {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	switch owner := selector.X.(type) {
	case *ast.CallExpr:
		return analyzer.TypeName(owner.Fun) == "T"
	case *ast.Ident:
		parameter, ok := u.declarationOf(owner).(*ast.Field)
		return ok && slices.Contains([]string{"T", "TB", "C"}, analyzer.TypeName(parameter.Type))
	}
	return false
}
