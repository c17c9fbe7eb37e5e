package check

import (
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// An Exporter is a Linker that can also look from a package's outer tests into its inner ones.
type Exporter interface {
	// Exported returns the declaration of a name in the inner test files, if importPath is that of from's own folder, or nil.
	Exported(from *analyzer.File, importPath, name string) *analyzer.Decl
}

// exported returns what the inner tests of a package give a name for its outer tests, as export_test.go does, or nil.
func (e *evaluator) exported(importPath, name string) *term.Term {
	exporter, canExport := e.linker.(Exporter)
	if !canExport || e.shallow || !strings.HasSuffix(e.file.Package, "_test") {
		return nil
	}
	key := link{e.file, importPath + "." + name}
	d, known := e.linked[key]
	if !known {
		d = exporter.Exported(e.file, importPath, name)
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
