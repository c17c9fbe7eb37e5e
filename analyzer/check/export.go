package check

import (
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A Locator is a Linker that can tell the folder of the repository that an import leads to.
type Locator interface {
	Folder(from *analyzer.File, importPath string) (dir string, ok bool)
}

// exported returns what the inner tests of a package give a name for its outer tests, as export_test.go does, or nil.
func (e *evaluator) exported(importPath, name string) *term.Term {
	inner, isOuter := strings.CutSuffix(e.file.Package, "_test")
	locator, canLocate := e.linker.(Locator)
	if !isOuter || !canLocate || e.shallow || !strings.Contains(importPath, "/") {
		return nil
	}
	key := link{e.file, importPath + "." + name}
	d, known := e.linked[key]
	if !known {
		if dir, isOurs := locator.Folder(e.file, importPath); isOurs && dir == e.file.Dir() {
			d = e.linker.TestCode(&analyzer.File{Path: e.file.Path, Package: inner, Constraint: e.file.Constraint}, name)
		}
		e.linked[key] = d
	}
	if d == nil {
		return nil
	}
	file, env := e.file, e.env
	e.file, e.env = d.File, nil
	defer func() { e.file, e.env = file, env }()
	return e.ident(name)
}
