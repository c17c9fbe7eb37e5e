// Package carry makes the base's tests compile against the head's code, with as
// little of the change's own edits to them as will do.
//
// Every edit starts undone. Where the old text has a type error, edits are made
// until it has none (grow.go), and each is then undone again if it can be
// (shrink.go). What is left is forced. Code that the head has no version of gets
// the replacements that were forced elsewhere (learn.go), and a value that a forced
// edit took with it is put back (restore.go). A declaration that has no version
// that compiles is lost.
//
// Each line of the base keeps its number, so that failures point into the base.
package carry

import (
	"context"
	"go/ast"
	"path"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/sets"
)

// A Port holds which edits have been made. Packages share one, as they share helpers.
type Port struct {
	*Code
	studied map[string][]*analyzer.File // by folder: see Study
	moves   map[string][]string         // for each folder, those whose tests come to it
	files   map[string]*file            // by their path in the tree that is built
	roles   roles
	watched map[fileLine][]untypedCall // in the base
}

// Port starts with no edit made.
func (c *Code) Port() *Port {
	return &Port{Code: c, studied: map[string][]*analyzer.File{}, moves: map[string][]string{}, files: map[string]*file{}, roles: roles{}, watched: map[fileLine][]untypedCall{}}
}

// Move has the tests that the change takes from one folder to another carried there too.
func (p *Port) Move(from, to string) {
	if !slices.Contains(p.moves[to], from) {
		p.moves[to] = append(p.moves[to], from)
	}
}

// Imports returns what the carried tests in dirs and their helpers may import, besides what the old ones there do.
func (p *Port) Imports(dirs []string) (imports []string) {
	for name, f := range p.head {
		if !gotool.IsTest(name) {
			imports = append(imports, importsOf(f)...)
		}
	}
	for _, dir := range dirs {
		imports = append(imports, p.testImports(dir)...)
	}
	return imports
}

// testImports returns what the head's tests in dir import, and the old ones that come to it.
func (p *Port) testImports(dir string) (imports []string) {
	for name, f := range p.head {
		if path.Dir(name) == dir {
			imports = append(imports, importsOf(f)...)
		}
	}
	for _, from := range p.moves[dir] {
		for _, f := range p.studied[from] {
			imports = append(imports, importsOf(f)...)
		}
	}
	return imports
}

func importsOf(f *analyzer.File) (imports []string) {
	for _, spec := range f.Syntax.Imports {
		imports = append(imports, importPath(spec))
	}
	return imports
}

// A Package is one folder's old tests, carried.
type Package struct {
	*Port
	build *Build
	dir   string
	files []*file // its tests, and the changed helpers that they may import
	decls []*decl
	// newTypes are those that a value has taken on which goes through any.
	newTypes map[string]bool
}

// Carry ports the tests that lie in dir, in a build of the old tests and the new code.
// Study must have seen them on the base.
func (p *Port) Carry(ctx context.Context, b *Build, dir string) (*Package, error) {
	pkg := &Package{Port: p, build: b, dir: dir, newTypes: map[string]bool{}}
	pkg.open()
	pkg.fit(ctx)
	if pkg.learn() {
		pkg.reset()
		pkg.fit(ctx)
	}
	pkg.keepCompanions(ctx)
	pkg.restoreValues(ctx)
	for e := range pkg.edits() {
		e.fixed = e.made
	}
	return pkg, ctx.Err()
}

func (p *Package) fit(ctx context.Context) {
	p.grow(ctx)
	p.shrink(ctx)
}

// Carried reports whether the old tests needed any of the change's edits, or another folder.
func (p *Package) Carried() bool {
	return len(p.Made()) > 0 || slices.ContainsFunc(p.files, (*file).moved)
}

// Made returns the edits that the carried tests need.
func (p *Package) Made() []*Edit {
	return slices.DeleteFunc(slices.Collect(p.edits()), func(e *Edit) bool { return !e.made || e.leavesOut })
}

// Lost returns why the code on a line of the base could not be carried, or "".
func (p *Package) Lost(name string, line int) string {
	i := slices.IndexFunc(p.files, func(f *file) bool { return f.Path == name && !f.isGuest })
	if i < 0 || p.files[i].declAt(line) == nil {
		return ""
	}
	d := p.files[i].declAt(line)
	for _, e := range d.edits {
		// A spec is a statement of its container.
		_, isStatement := e.Old.Node.(*ast.ExprStmt)
		if removesSpec := isStatement && e.New.Node == nil && !d.isTest; removesSpec && e.made && Spans(e.Old.Source, line) {
			return e.why
		}
	}
	return d.lost
}

// Undone returns the edits that the carried tests do without, in the order of the source.
func (p *Package) Undone() []*Edit {
	return sets.Where(slices.Collect(p.edits()), func(e *Edit) bool { return e.isOpen() && (e.within == nil || e.within.made) })
}

// Texts returns, by path, the files that differ from the base's when some more
// edits are made, with those others that they cannot compile without.
func (p *Package) Texts(ctx context.Context, more ...*Edit) map[string][]byte {
	defer p.save()()
	for _, e := range more {
		e.set(true)
		e.fixed = true
	}
	p.fit(ctx)
	mends := map[string][]mend{}
	for _, problem := range p.build.check(p.dir, p.overlay(), everything).problems {
		if problem.mend != nil {
			mends[problem.path] = append(mends[problem.path], *problem.mend)
		}
	}
	texts := map[string][]byte{}
	for _, f := range p.files {
		if f.isEdited() || len(mends[f.path]) > 0 {
			texts[f.path] = mended(f.text(), mends[f.path])
		}
	}
	return texts
}
