// Package census lists the tests in package folders, as a table or as JSON.
package census

import (
	"errors"
	"path/filepath"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/load/folder"
)

// A Census is what testcount -json prints. Fields may be added, never changed.
type Census struct {
	Files []File `json:"files"`
}

// A File is one test file.
type File struct {
	Path    string `json:"path"`
	Package string `json:"package,omitempty"`
	Build   string `json:"build,omitempty"` // its constraint, from its name and build lines
	Error   string `json:"error,omitempty"` // why its tests are unknown
	Tests   []Test `json:"tests"`
}

// A Test is one test, suite method, spec, example, fuzz target or benchmark.
type Test struct {
	Name   string        `json:"name"`
	Kind   analyzer.Kind `json:"kind"`
	Line   int           `json:"line"`
	Cases  int           `json:"cases"`  // its innermost subtests, rows and seeds, or 1 if it has none
	Checks int           `json:"checks"` // in all its cases and helpers
	// NotRun says why a plain go test on this platform does not run it.
	NotRun string `json:"not_run,omitempty"`
	// MaySkip is the condition of the first skip that it may reach.
	MaySkip string `json:"may_skip,omitempty"`
	// Truncated says that it is too large to follow to its end, so that its counts are too low.
	Truncated bool `json:"truncated,omitempty"`
	// Runs holds its cases and checks, if they were asked for: once, but for a spec that is declared in a loop.
	Runs []Case `json:"runs,omitempty"`
}

// Take lists the folders' tests, with paths as seen from dir. A file that
// cannot be read is listed with its error, and is also part of the error returned.
func Take(dir string, folders []folder.Folder, withChecks bool) (Census, error) {
	files, err := folder.Collect(folders, func(f folder.Folder) (files []File, failures error) {
		code := f.Load()
		survey := newSurvey(check.Run(code), dir, withChecks)
		for _, name := range f.Asked {
			if !analyzer.IsTestFile(name) {
				continue
			}
			file := File{Path: folder.Relative(dir, filepath.Join(f.Dir, name)), Tests: []Test{}}
			if parsed, err := code.File(name); err != nil {
				file.Error, failures = err.Error(), errors.Join(failures, err)
			} else {
				file.Package, file.Build = parsed.Package, parsed.Constraint.String()
				for _, test := range parsed.Tests {
					file.Tests = append(file.Tests, survey.describe(test))
				}
			}
			files = append(files, file)
		}
		return files, failures
	})
	return Census{Files: append([]File{}, files...)}, err
}
