package analyzer

import (
	"go/parser"
	"go/token"
)

// ParseHeader runs Analyzer on a file down to its imports, so without declarations
// or tests. It costs next to nothing, however long the file is.
func ParseHeader(name string, src []byte) (*File, error) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, name, src, parser.ImportsOnly|parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	return inventory(fset, syntax, src)
}
