package check

import (
	"bytes"
	"iter"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/testguard/testguard/analyzer"
)

// Analyzer's result is a *Model of the pass's files alone. It reports no diagnostics.
var Analyzer = NewAnalyzer(func(_ *analysis.Pass, files []*analyzer.File) (Package, error) { return folder(files), nil })

// A Package is the code around the files of a pass.
type Package interface {
	Linker
	// Tests returns the test files of the folder, of any package and platform.
	Tests() []*analyzer.File
}

// NewAnalyzer is Analyzer for a driver that can read more than the files of one build.
func NewAnalyzer(open func(*analysis.Pass, []*analyzer.File) (Package, error)) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:     "checks",
		Doc:      "expand each test into its cases and checks",
		Requires: []*analysis.Analyzer{analyzer.Analyzer},
		Run: func(pass *analysis.Pass) (any, error) {
			files := pass.ResultOf[analyzer.Analyzer].(*analyzer.Inventory).Files
			around, err := open(pass, files)
			return &Model{Package: around, Files: files}, err
		},
		RunDespiteErrors: true,
		ResultType:       reflect.TypeFor[*Model](),
	}
}

// Run runs the pass on a package's test files, which are inventoried already.
func Run(p Package) *Model {
	a := NewAnalyzer(func(*analysis.Pass, []*analyzer.File) (Package, error) { return p, nil })
	inventory := &analyzer.Inventory{Files: p.Tests()}
	model, _ := a.Run(&analysis.Pass{Analyzer: a, ResultOf: map[*analysis.Analyzer]any{analyzer.Analyzer: inventory}}) // only opening can fail
	return model.(*Model)
}

// A Model gives the cases and checks of a pass's files. They are large, so it makes them when asked and keeps none.
type Model struct {
	Package
	Files []*analyzer.File
}

// Cases returns what Expand does.
func (m *Model) Cases(d *analyzer.Decl) []*Case { return Expand(d, m) }

// Roots yields each test of the files, with its cases and checks.
func (m *Model) Roots() iter.Seq[*Case] {
	return func(yield func(*Case) bool) {
		for _, file := range m.Files {
			for _, d := range file.Decls {
				if !IsRoot(d) {
					continue
				}
				for _, root := range m.Cases(d) {
					if root.Kind != "" && !yield(root) {
						return
					}
				}
			}
		}
	}
}

// Mentioning implements Searcher for the one folder.
func (m *Model) Mentioning(_ string, words ...string) (decls []*analyzer.Decl) {
	holdsWord := func(text []byte) bool {
		return slices.ContainsFunc(words, func(word string) bool { return word != "" && bytes.Contains(text, []byte(word)) })
	}
	for _, file := range m.Tests() {
		if !holdsWord(file.Src) {
			continue
		}
		for _, d := range file.Decls {
			if holdsWord(d.Bytes()) && d.Open() == nil {
				decls = append(decls, d)
			}
		}
	}
	return decls
}

func (f folder) Tests() []*analyzer.File {
	return slices.DeleteFunc(slices.Clone(f), func(file *analyzer.File) bool { return !file.IsTest() })
}
