// Package qualitypass offers the test-quality rules to the lint drivers: as a
// go/analysis pass over folders on disk, with switches to choose them.
package qualitypass

import (
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/quality"
	"github.com/testguard/testguard/internal/load/folder"
)

// NewAnalyzer returns the pass that applies rules to the files of a build.
//
// It reads the folder's other test files from disk, since a helper may be in a
// file for another platform, and a suite's runner among the external tests.
func NewAnalyzer(rules []*quality.Rule) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:             "quality",
		Doc:              "find tests that never run, cannot fail, or lean on what they should not",
		Requires:         []*analysis.Analyzer{analyzer.Analyzer},
		Run:              func(pass *analysis.Pass) (any, error) { return nil, run(pass, rules) },
		RunDespiteErrors: true,
	}
}

func run(pass *analysis.Pass, rules []*quality.Rule) error {
	files := pass.ResultOf[analyzer.Analyzer].(*analyzer.Inventory).Files
	var decls []*analyzer.Decl
	for _, file := range files {
		if quality.Examines(file.Path) {
			decls = append(decls, file.Decls...)
		}
	}
	if len(decls) == 0 || len(rules) == 0 {
		return nil
	}
	f, err := folder.Open(folder.Visited(pass))
	if err != nil {
		return err
	}
	for _, found := range quality.Check(f.Load(files...), decls, rules) {
		if !slices.Contains(files, found.At.File) { // in a helper that this build leaves out
			continue
		}
		d := analysis.Diagnostic{Pos: found.At.Node.Pos(), Category: found.Rule.Name, Message: found.Rule.Name + ": " + found.Message}
		if fix := found.Fix; fix != nil {
			edit := analysis.TextEdit{Pos: fix.Old.Pos(), End: fix.Old.End(), NewText: []byte(fix.New)}
			d.SuggestedFixes = []analysis.SuggestedFix{{Message: fix.Title, TextEdits: []analysis.TextEdit{edit}}}
		}
		pass.Report(d)
	}
	return nil
}
