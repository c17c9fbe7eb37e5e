package quality

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// cannotFail reports tests that pass whatever the code does:
//
//	if got != want { t.Logf("got %d, want %d", got, want) }   // and only errors are checked besides
//	reflect.DeepEqual(got, want)                              // as a statement
//	func TestMain(m *testing.M) { m.Run(); os.Exit(0) }
//	func TestCart(t *testing.T) {}                            // with no comment to explain it
var cannotFail = &Rule{
	Name:    "cannot-fail",
	Summary: "checks that only log, a discarded comparison, a TestMain that hides the result, an empty test",
	find: func(u *unit) {
		if logs := u.loggedMismatches(); len(logs) > 0 && !u.checksResults() {
			u.reportLogged(logs, "%s only logs this mismatch, so no wrong result can fail it")
		}
		u.findDiscarded()
		u.findHiddenResult()
		u.findEmpty()
	},
}

// checksResults reports whether the unit can fail for more than an error on the way.
func (u *unit) checksResults() bool {
	return slices.ContainsFunc(checksOf(u.roots()...), func(c *check.Check) bool {
		return c.Relation == term.Satisfies || isPurpose(c) && (!c.IsNil() || !c.Subject.IsError)
	})
}

func (u *unit) findDiscarded() {
	// A benchmark, a count of allocations or a test for a panic wants only the call.
	if !u.File.IsTest() || u.Test != nil && u.Test.Kind == analyzer.Benchmark {
		return
	}
	for s := range nodes[ast.Stmt](u.Node) {
		var discarded ast.Expr
		switch s := s.(type) {
		case *ast.ExprStmt:
			discarded = s.X
		case *ast.AssignStmt:
			if id, ok := s.Lhs[0].(*ast.Ident); ok && id.Name == "_" && len(s.Lhs) == 1 {
				discarded = s.Rhs[0]
			}
		}
		call, ok := discarded.(*ast.CallExpr)
		// An option of go-cmp may be there to record what it visits.
		if !ok || len(call.Args) > 2 || !u.isComparison(call) || mentions(u.Node, "B", "AllocsPerRun", "recover", "Panics", "NotPanics") {
			continue
		}
		// An assignment to _ shows intent, which is believed if something else is checked.
		if _, explicit := s.(*ast.AssignStmt); !explicit || u.isTest() && !u.checksResults() {
			u.report(u.at(s), nil, "the result of %s is discarded, so a mismatch cannot fail the test: check it", u.at(call.Fun).Text())
		}
	}
}

// isComparison leaves out errors.As, which also assigns; what vet's unusedresult
// reports; and a package's own functions, which are the code under test.
func (u *unit) isComparison(call *ast.CallExpr) bool {
	owner, name := callee(call)
	path := u.File.Imports[owner]
	vetReportsIt := path == "slices" || path == "maps"
	return name != nil && check.IsPredicate(path, name.Name) && name.Name != "As" && !vetReportsIt && !u.isOwn(path)
}

func (u *unit) findHiddenResult() {
	main := u.startup()
	if main == nil {
		return
	}
	for _, run := range checksOf(main) {
		for _, condition := range run.Conditions {
			exit, ok := condition.At.Node.(*ast.CallExpr)
			if !ok || run.Relation != term.Runs || condition.Kind != check.Swallow || u.leavesBetween(run.At, condition.At) {
				continue
			}
			var fix *Fix
			// Only with nothing between them, such as clean-up, can one be put inside the other.
			if body := u.Func().Body.List; len(body) > 1 && callIn(body[len(body)-1]) == exit && run.At.Node == callIn(body[len(body)-2]) {
				fix = &Fix{"Exit with the result of m.Run", span{run.At.Node, exit}, u.at(exit.Fun).Text() + "(" + run.At.Text() + ")"}
			}
			u.report(condition.At, fix, "TestMain exits with 0 whatever m.Run returned, so failing tests pass: exit with the result of m.Run")
		}
	}
}

// leavesBetween reports whether TestMain may end after one call and before
// another, as it does when the second belongs to a subprocess that runs no tests.
func (u *unit) leavesBetween(first, second analyzer.Source) bool {
	for s := range nodes[ast.Stmt](u.Node) {
		if first.File != u.File || s.End() < first.Node.End() || s.End() > second.Node.Pos() {
			continue
		}
		if _, returns := s.(*ast.ReturnStmt); returns || callIn(s) != nil && mentions(callIn(s).Fun, "Exit") {
			return true
		}
	}
	return false
}

// span is a run of nodes as one.
type span struct{ first, last ast.Node }

func (s span) Pos() token.Pos { return s.first.Pos() }
func (s span) End() token.Pos { return s.last.End() }

// unfinished matches a comment that is a reminder, or code that was commented out.
var unfinished = pattern(`(?i)\b(todo|fixme|xxx|tbd|wip)\b|not (yet )?implemented|\b(t|c|s|assert|require)\.[A-Z]\w+\(| := |\bExpect\(`)

func (u *unit) findEmpty() {
	if u.isTest() && u.isUnexplained(u.Func().Body, u.Func().Doc) && !u.blanksInheritedTest() {
		u.report(u.at(u.Func().Name), nil, "%s is empty, so it always passes: write it, skip it with a reason, or delete it", u.Key())
	}
	if u.Test != nil || !u.File.Uses(analyzer.IsGinkgo) {
		return
	}
	for _, spec := range u.File.Tests {
		if call, ok := spec.Node.(*ast.CallExpr); ok && u.Encloses(spec.Source) {
			_, name := callee(call)
			body, ok := call.Args[len(call.Args)-1].(*ast.FuncLit)
			if node := analyzer.Ginkgo(name.Name); ok && node.Role == analyzer.Leaf && !node.Pending && u.isUnexplained(body.Body, nil) {
				u.report(spec.Source, nil, "the spec %q is empty, so it always passes: write it, make it pending, or delete it", spec.Name)
			}
		}
	}
}

// isUnexplained reports whether a body does nothing, and no comment says why
// that is enough, as it can be for a test of linking or of init.
func (u *unit) isUnexplained(body *ast.BlockStmt, doc *ast.CommentGroup) bool {
	for _, s := range body.List {
		call := callIn(s)
		if call == nil {
			return false
		}
		if _, name := callee(call); name.Name != "Parallel" || len(call.Args) > 0 {
			return false
		}
	}
	var said string
	for _, group := range u.File.Comments() {
		if group == doc || u.at(body).Encloses(u.at(group)) {
			said += group.Text()
		}
	}
	return said == "" || unfinished().MatchString(said)
}
