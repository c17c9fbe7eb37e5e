package plan

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/quality"
	"github.com/testguard/testguard/internal/sets"
)

// findTests gives each piece that can be run its Test.
func (f *folder) findTests(linker check.Linker) {
	leadingTo := func(runner string) []*piece {
		return reach(sets.Where(f.pieces, func(p *piece) bool { return p.calls(runner) }), f.users)
	}
	gocheck, ginkgo := leadingTo("TestingT"), leadingTo("RunSpecs")
	// An interface may be called TestingT too.
	gocheck = slices.DeleteFunc(gocheck, func(p *piece) bool { return !p.File.Uses(isGocheck) })
	if len(ginkgo) == 0 && f.imports(analyzer.IsGinkgo) {
		ginkgo = f.starting(check.GinkgoSpecs, linker)
	}
	if len(gocheck) == 0 && f.imports(isGocheck) {
		gocheck = f.starting(check.GocheckSuites, linker)
	}
	for _, p := range f.pieces {
		if p.File.IsTest() {
			f.findTest(p, gocheck, ginkgo)
		}
	}
	for _, p := range f.pieces {
		registersInInit := p.decl.Key() == "init" && p.calls("Suite")
		if len(gocheck) > 0 && (p.registers() || registersInInit) {
			for _, suite := range f.suitesOf(p) {
				if mayInherit(suite) {
					suite.test = newTest(suite, suite.decl.Key(), Gocheck, gocheck)
					suite.test.Suites, suite.test.Group = []string{suite.decl.Key()}, true
				}
			}
		}
	}
	// Of a suite that cannot be asked for single tests, such as Ginkgo 1's, the runner is the test.
	known := map[Style]bool{Plain: true, Gocheck: true, Testify: f.imports(isTestifySuite), Ginkgo: f.imports(isGinkgo2)}
	for _, p := range f.pieces {
		if p.test != nil && !known[p.test.Style] && len(p.test.Runners) > 0 {
			p.test = f.declaring[p.test.Runners[0]][0].test
		}
	}
}

// starting returns the tests that start a library's suites, even through a helper of another package. It is costly.
func (f *folder) starting(suites string, linker check.Linker) []*piece {
	return sets.Where(f.pieces, func(p *piece) bool {
		return p.isTestFunction() && quality.Starts(check.Expand(p.decl, linker), suites)
	})
}

func (f *folder) imports(isLibrary func(imported string) bool) bool {
	return slices.ContainsFunc(f.pieces, func(p *piece) bool { return p.File.Uses(isLibrary) })
}

func isTestifySuite(imported string) bool {
	return check.IsTestLibrary(imported) && path.Base(imported) == "suite"
}

func isGinkgo2(imported string) bool {
	return analyzer.IsGinkgo(imported) && strings.Contains(imported+"/", "/v2/")
}

// mayInherit reports whether a type can have methods that are declared on another.
func mayInherit(suite *piece) bool {
	fields, ok := suite.Node.(*ast.TypeSpec).Type.(*ast.StructType)
	return !ok || slices.ContainsFunc(fields.Fields.List, func(f *ast.Field) bool { return f.Names == nil })
}

func isGocheck(imported string) bool { return strings.Contains(path.Base(imported), "check") }

func (f *folder) findTest(p *piece, gocheck, ginkgo []*piece) {
	switch d := p.decl; {
	case p.parent != nil:
		p.test = newTest(p, "a container of specs", Ginkgo, ginkgo)
		i := slices.IndexFunc(p.File.Tests, func(t *analyzer.Test) bool { return t.Node == p.Node })
		if p.test.Group = i < 0; i >= 0 {
			p.test.Name = p.File.Tests[i].Name
		}
	case d.Test == nil || d.Test.Kind == analyzer.Benchmark:
	case d.Test.Kind != analyzer.Method:
		p.test = newTest(p, d.Key(), Plain, []*piece{p})
	default:
		near := reach(f.declaring[d.Recv], f.users)
		if p.test = newTest(p, d.Key(), Testify, near); d.Func().Type.Params.NumFields() > 0 {
			p.test = newTest(p, d.Key(), Gocheck, gocheck)
		}
		// A type that embeds the suite runs the method too.
		p.test.Method, p.test.Suites = d.Names[0], []string{d.Recv}
		for _, other := range near {
			if _, ok := other.Node.(*ast.TypeSpec); ok && other.decl.Key() != d.Recv {
				p.test.Suites = append(p.test.Suites, other.decl.Key())
			}
		}
	}
}

// newTest takes the test's runners from among the pieces near.
func newTest(p *piece, name string, style Style, near []*piece) *Test {
	t := &Test{Source: p.Source, Name: name, Style: style}
	for _, runner := range near {
		if style == Plain || runner.isTestFunction() {
			t.Runners = append(t.Runners, runner.decl.Key())
		}
	}
	return t
}
