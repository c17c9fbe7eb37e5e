package plan

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/quality"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/sets"
)

// A folder is the test side of one package of the base: its tests and its helpers.
type folder struct {
	dir, importPath string
	pieces          []*piece
	declaring       map[string][]*piece // by declaration's key
	mentioning      map[string][]*piece
}

func (p *planner) folder(dir string) *folder {
	if f, ok := p.folders[dir]; ok {
		return f
	}
	f := &folder{dir: dir, importPath: p.base.ImportPath(dir), declaring: map[string][]*piece{}, mentioning: map[string][]*piece{}}
	p.folders[dir] = f
	for _, name := range p.base.code(dir) {
		// Helpers matter only as a way from a changed one to the tests, and they are costly to tell.
		if gotool.IsTest(name) || p.follows != nil && p.follows(name) {
			f.pieces = append(f.pieces, piecesOf(p.base.file(name))...)
		}
	}
	for _, piece := range f.pieces {
		if piece.parent == nil {
			for _, key := range piece.decl.Keys() {
				f.declaring[key] = append(f.declaring[key], piece)
			}
		}
		for name := range piece.mentions {
			f.mentioning[name] = append(f.mentioning[name], piece)
		}
	}
	f.findTests(p.base)
	return f
}

// users returns the pieces of f that may behave differently when p does.
func (f *folder) users(p *piece) []*piece {
	users := slices.Clone(p.children)
	switch d := p.decl; {
	case p.parent != nil:
	case p.registers():
		users = f.suitesOf(p)
	case d.Recv == "":
		for _, name := range d.Names {
			if name != "_" {
				users = slices.Concat(users, f.mentioning[name], f.mentioning[f.importPath+"."+name])
			}
		}
	case d.Test == nil && len(f.declaring[d.Recv]) > 0:
		// An interface or a suite runner can call it wherever its type goes.
		users = append(users, f.declaring[d.Recv]...)
	default:
		users = append(users, f.mentioning["."+d.Names[0]]...)
	}
	return users
}

// suitesOf returns the types that a piece mentions.
func (f *folder) suitesOf(p *piece) (types []*piece) {
	for name := range p.mentions {
		for _, declared := range f.declaring[name] {
			if _, ok := declared.Node.(*ast.TypeSpec); ok {
				types = append(types, declared)
			}
		}
	}
	return types
}

// users also looks in the packages that import a helper.
func (p *planner) users(of *piece) []*piece {
	f := p.folder(path.Dir(of.File.Path))
	users, runsFirst := f.users(of), of.runsFirst(f.pieces)
	if runsFirst {
		users = f.pieces
	}
	if of.File.IsTest() || of.parent != nil {
		return users
	}
	goesWithType := of.decl.Recv != "" && len(f.declaring[of.decl.Recv]) > 0 // A method is then followed through that.
	for _, name := range p.base.importers(f.dir) {
		for _, other := range p.folder(path.Dir(name)).pieces {
			uses := func(key string) bool {
				byName := other.mentions[f.importPath+"."+key] || other.mentions[key] && slices.Contains(other.File.DotImports, f.importPath)
				return byName || other.mentions["."+key] && !goesWithType
			}
			if other.File.Path == name && (runsFirst || slices.ContainsFunc(of.decl.Names, uses)) {
				users = append(slices.Clip(users), other)
			}
		}
	}
	return users
}

// reach returns the pieces from, their users, the users of those, and so on.
func reach(from []*piece, users func(*piece) []*piece) (reached []*piece) {
	seen := map[*piece]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if p := queue[0]; !seen[p] {
			seen[p] = true
			reached, queue = append(reached, p), append(queue, users(p)...)
		}
	}
	return reached
}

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
		if len(gocheck) > 0 && (p.registers() || p.decl.Key() == "init" && p.calls("Suite")) {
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
		isPlainTest := p.parent == nil && p.decl.Test != nil && p.decl.Test.Kind == analyzer.Function
		return isPlainTest && quality.Starts(check.Expand(p.decl, linker), suites)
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
		if d := runner.decl; d.Test != nil && runner.parent == nil && (style == Plain || d.Test.Kind == analyzer.Function) {
			t.Runners = append(t.Runners, d.Key())
		}
	}
	return t
}
