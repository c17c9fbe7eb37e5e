package quality

import (
	"fmt"
	"go/ast"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// NeverRuns reports tests that go test passes over in silence:
//
//	func TestMain(m *testing.M) { setUp() }   // m is neither run nor handed on
//	type CartSuite struct{ suite.Suite }      // has tests, and nothing else names it
//	var _ = Describe("cart", …)               // no test of the folder leads to RunSpecs, or TestingT for gocheck
//	func testCart(t *testing.T) { … }         // has checks and a test's name but for a prefix, and nothing names it
//	func TestCart(t *testing.T) { … }         // in cart_tests.go
var NeverRuns = &Rule{
	Name:    "never-runs",
	Summary: "a TestMain that runs no tests, a suite that nothing runs, a test that nothing calls",
	find: func(u *unit) {
		switch node := u.Node.(type) {
		case *ast.FuncDecl:
			if u.mainRunsNothing() {
				u.report(u.at(node.Name), nil, "TestMain never calls m.Run, so none of the package's tests run: call m.Run()")
			}
			u.findUncalled(node)
		case *ast.TypeSpec:
			if why, fix := u.whySuiteIsIdle(); why != "" {
				u.report(u.at(node.Name), nil, "the tests of %s never run, because %s: %s", u.Key(), why, fix)
			}
		case *ast.ValueSpec:
			if slices.ContainsFunc(u.File.Tests, func(t *analyzer.Test) bool { return t.Kind == analyzer.Spec && u.Encloses(t.Source) }) && !u.hasRunner(ginkgoRunner) {
				u.report(u.Source, nil, "these specs never run, because %s: add a test that does, as ginkgo bootstrap writes", noRunSpecs)
			}
		}
	},
}

const noRunSpecs = "no test calls RunSpecs"

// WhyIdle returns a function that says why never-runs takes one of a folder's
// tests for one that never runs, or "".
func WhyIdle(folder Folder) func(*check.Case) string {
	around := newSurroundings(folder, nil)
	noMain := slices.ContainsFunc(around.mains(), func(d *analyzer.Decl) bool {
		return d.File.Constraint.String() == "" && around.unit(d).mainRunsNothing()
	})
	bySuite := map[*analyzer.Decl]string{}
	return func(test *check.Case) string {
		if noMain {
			return "TestMain never calls m.Run"
		}
		if test.Kind == analyzer.Spec && !around.hasRunner(ginkgoRunner) {
			return noRunSpecs
		}
		suite := folder.TestCode(test.Decl.File, test.Decl.Recv)
		if _, known := bySuite[suite]; !known && suite != nil {
			bySuite[suite], _ = around.unit(suite).whySuiteIsIdle()
		}
		return bySuite[suite]
	}
}

// startup returns what the unit does with the package's tests if it is TestMain, or else nil.
func (u *unit) startup() *check.Case {
	isMain := u.Key() == "TestMain" && u.File.IsTest() && u.Test == nil // With a *testing.T it is a test.
	if !isMain || u.Func() == nil || u.Func().Body == nil {
		return nil
	}
	return check.Startup(nil, u.Decl, u.folder)
}

func (u *unit) mainRunsNothing() bool {
	main := u.startup()
	if main == nil {
		return false
	}
	runs := slices.DeleteFunc(checksOf(main), func(c *check.Check) bool { return c.Relation != term.Runs })
	if len(runs) > 0 {
		return !slices.ContainsFunc(runs, func(c *check.Check) bool { return check.Never(c.Conditions) == nil })
	}
	// Code out of sight that is given m is taken to run it.
	return !hasPart(func(t *term.Term) bool { return t.Op == term.Handle }, valuesOf(main)...)
}

func (u *unit) whySuiteIsIdle() (why, fix string) {
	spec, ok := u.Node.(*ast.TypeSpec)
	if !ok || !u.File.IsTest() || !u.isSuiteLike(spec) {
		return "", ""
	}
	users := u.users(u.File, u.Key())
	method := slices.IndexFunc(users, func(d *analyzer.Decl) bool {
		return d.Recv == u.Key() && d.Test != nil && d.Test.Kind == analyzer.Method && d.File.Package == u.File.Package
	})
	if method < 0 {
		return "", ""
	}
	gocheck := users[method].File.Uses(isGocheck) && users[method].Func().Type.Params.NumFields() == 1
	switch named := u.isNamedElsewhere(); {
	case !named && gocheck:
		return "the suite is not registered", fmt.Sprintf("add var _ = Suite(&%s{})", u.Key())
	case !named:
		return "no test runs the suite", fmt.Sprintf("add a test that calls suite.Run(t, new(%s))", u.Key())
	case gocheck && !u.hasRunner(gocheckRunner):
		return "no test calls TestingT", "add func Test(t *testing.T) { TestingT(t) }"
	}
	return "", ""
}

// isSuiteLike keeps out the stubs that merely have a method such as TestConnection.
func (u *unit) isSuiteLike(spec *ast.TypeSpec) bool {
	for id := range nodes[*ast.Ident](spec) {
		if strings.Contains(id.Name, "Suite") {
			return true
		}
	}
	return u.File.Uses(isGocheck)
}

func isGocheck(importPath string) bool {
	return strings.Contains(importPath, "check") && check.IsTestLibrary(importPath)
}

// isNamedElsewhere ignores the unit's own text, its methods, and var _ I = (*T)(nil).
// A base suite is named by the suites that embed it.
func (u *unit) isNamedElsewhere() bool {
	name := u.Names[0]
	return slices.ContainsFunc(u.users(u.File, name), func(d *analyzer.Decl) bool {
		spec, isVar := d.Node.(*ast.ValueSpec)
		own := d.File.Package == u.File.Package && (d.Key() == u.Key() || d.Recv == name)
		return !own && (!isVar || d.Key() != "_" || spec.Type == nil)
	})
}

var (
	// testLike matches the ways in which people misspell or switch off a test's
	// name. Testfoo is left to vet.
	testLike = pattern(`^(?:_*(?i:x+|f|no|not|dont|off|old|skip|skipped|disable|disabled|ignore|ignored|broken|todo|flaky|manual|pending)?_*[Tt]est|T(?:es|et|st|set|ets|esst|eest)|TEST|TEst)([A-Z_0-9].*)?$`)
	// misnamed matches a file that was meant to end in _test.go.
	misnamed = pattern(`(?i)^tests?[_.-]|[_.-]tests?(_.*)?\.go$|(?-i:[a-z]Tests?\.go$)`)
	// testingPackage matches a package that offers tests to others.
	testingPackage = pattern(`test|suite|conform|complian|contract|e2e|integration|harness`)
)

// Examines reports whether the rules look at the Go file at path.
func Examines(path string) bool {
	return strings.HasSuffix(path, "_test.go") || misnamed().MatchString(filepath.Base(path))
}

func (u *unit) findUncalled(fn *ast.FuncDecl) {
	name := testLike().FindStringSubmatch(fn.Name.Name)
	isShapedLikeTest := fn.Body != nil && fn.Type.Results.NumFields() == 0 && fn.Type.TypeParams == nil && u.takesOnlyHandle(fn)
	if name == nil || u.Test != nil || !isShapedLikeTest {
		return
	}
	wellNamed := strings.HasPrefix(fn.Name.Name, "Test")
	switch {
	case u.File.IsTest() && wellNamed: // a home-made runner may find a method by reflection
	case !u.File.IsTest() && (!wellNamed || u.Recv != "" || testingPackage().MatchString(u.File.Package)):
	case u.isNamedElsewhere() || mentions(fn.Body, "Helper"):
	case !u.File.IsTest():
		u.report(u.at(fn.Name), nil, "%s never runs, because %s does not end in _test.go: rename the file", u.Key(), filepath.Base(u.File.Path))
	case len(checksOf(u.roots()...)) > 0:
		// No fix is offered: it may have been switched off on purpose.
		u.report(u.at(fn.Name), nil, "%s is shaped like a test, but nothing runs or calls it: name it Test%s, or delete it", u.Key(), name[1])
	}
}

// takesOnlyHandle reports whether fn has the parameters of a test or of a suite's test method.
func (u *unit) takesOnlyHandle(fn *ast.FuncDecl) bool {
	if fn.Type.Params.NumFields() != 1 {
		return fn.Type.Params.NumFields() == 0 && u.Recv != ""
	}
	handle := analyzer.TypeName(fn.Type.Params.List[0].Type)
	return handle == "T" && u.Recv == "" || handle == "C" && u.Recv != ""
}
