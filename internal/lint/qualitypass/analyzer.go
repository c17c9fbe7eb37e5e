// Package qualitypass offers the test-quality rules to the lint drivers: as a
// go/analysis pass over folders on disk, with switches to choose them.
package qualitypass

import (
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/quality"
	"github.com/testguard/testguard/internal/load/folder"
)

// modelPass reads the folder's other test files from disk, since a helper may be in a
// file for another platform, and a suite's runner among the external tests.
var modelPass = check.NewAnalyzer(func(pass *analysis.Pass, files []*analyzer.File) (check.Package, error) {
	if !slices.ContainsFunc(files, func(file *analyzer.File) bool { return quality.Examines(file.Path) }) {
		return folder.Folder{}.Load(), nil
	}
	f, err := folder.Open(folder.Visited(pass))
	return f.Load(files...), err
})

// NewAnalyzer returns the pass that applies rules to the files of a build.
func NewAnalyzer(rules []*quality.Rule) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:             "quality",
		Doc:              "find tests that never run, cannot fail, or lean on what they should not",
		Requires:         []*analysis.Analyzer{modelPass},
		Run:              func(pass *analysis.Pass) (any, error) { return nil, run(pass, rules) },
		RunDespiteErrors: true,
	}
}

func run(pass *analysis.Pass, rules []*quality.Rule) error {
	model := pass.ResultOf[modelPass].(*check.Model)
	var decls []*analyzer.Decl
	for _, file := range model.Files {
		if quality.Examines(file.Path) {
			decls = append(decls, file.Decls...)
		}
	}
	if len(decls) == 0 || len(rules) == 0 {
		return nil
	}
	for _, found := range quality.Check(quality.FolderOf(model), decls, rules) {
		if !slices.Contains(model.Files, found.At.File) { // in a helper that this build leaves out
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
