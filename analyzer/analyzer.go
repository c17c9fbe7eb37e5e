// Package analyzer is the go/analysis pass that inventories tests.
//
// It summarises each file alone, from syntax only, so the same pass serves a
// lint driver's packages and a commit's blobs. References to other files are
// left unresolved: package check links summaries and expands tests into checks.
package analyzer

import (
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"

	"golang.org/x/tools/go/analysis"
)

// Analyzer's result is an *Inventory. It reports no diagnostics.
var Analyzer = &analysis.Analyzer{
	Name:             "inventory",
	Doc:              "list the tests in each file, as go test sees them",
	Run:              run,
	RunDespiteErrors: true,
	ResultType:       reflect.TypeFor[*Inventory](),
}

// An Inventory summarises the files of one pass, in the pass's order.
type Inventory struct {
	Files []*File
}

func run(pass *analysis.Pass) (any, error) {
	inventory := &Inventory{}
	for _, syntax := range pass.Files {
		lines := pass.Fset.File(syntax.FileStart)
		src, err := pass.ReadFile(lines.Name())
		if err != nil {
			return nil, err
		}
		inventory.Files = append(inventory.Files, summarise(syntax, lines, src))
	}
	return inventory, nil
}

// Parse runs Analyzer on one file, which need not be on disk. A syntax error
// gives no summary, because a partial tree silently loses later functions.
func Parse(name string, src []byte) (*File, error) {
	if err := checkSize(src); err != nil {
		return nil, err
	}
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, name, src, parseMode)
	if err != nil {
		return nil, err
	}
	return inventory(fset, syntax, src)
}

const parseMode = parser.ParseComments | parser.SkipObjectResolution

func inventory(fset *token.FileSet, syntax *ast.File, src []byte) (*File, error) {
	result, err := Analyzer.Run(&analysis.Pass{
		Analyzer: Analyzer,
		Fset:     fset,
		Files:    []*ast.File{syntax},
		ReadFile: func(string) ([]byte, error) { return src, nil },
	})
	if err != nil {
		return nil, err
	}
	return result.(*Inventory).Files[0], nil
}
