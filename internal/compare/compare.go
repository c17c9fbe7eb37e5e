// Package compare is the one function behind every interface: from a change
// and the settings to findings.
package compare

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/internal/compare/aware"
	"github.com/testguard/testguard/internal/compare/golden"
	"github.com/testguard/testguard/internal/compare/judge"
	"github.com/testguard/testguard/internal/compare/runner"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/settings"
)

// A Result is what a comparison found, and what it looked at.
type Result struct {
	Findings []finding.Finding // sorted, never nil
	Edits    []finding.Edit    // to the old tests, by position
	Files    int               // changed files
	Tests    finding.Count     // in the changed test files
	Cases    finding.Count     // in the tests that changed
	Checks   finding.Count     // in the tests that changed
}

// fileRules judge what is not test code. Each returns findings with a severity
// and a fingerprint.
var fileRules = []func(change.Change, settings.Settings) ([]finding.Finding, error){
	aware.Compare,
	golden.Compare,
	runner.Compare,
}

// Run compares the two sides of c. It is safe for concurrent use.
func Run(c change.Change, s settings.Settings) (Result, error) {
	c.Files = slices.DeleteFunc(slices.Clone(c.Files), func(f change.File) bool { return s.Excludes(f.Path) })
	c = load.Shared(c)
	var group errgroup.Group
	others := make([][]finding.Finding, len(fileRules))
	for i, rule := range fileRules {
		group.Go(func() (err error) {
			others[i], err = rule(c, s)
			return err
		})
	}
	tests, err := judge.Compare(c, !s.IsOff(finding.TestQuality))
	if err := cmp.Or(group.Wait(), err); err != nil {
		return Result{}, err
	}
	result := Result{Edits: tests.Edits, Files: len(c.Files), Tests: tests.Tests, Cases: tests.Cases, Checks: tests.Checks}
	found := slices.Concat(append(others, tests.Findings)...)
	retireGoldens(found, c)
	result.Findings = withoutEchoes(s.Apply(found))
	for i, f := range result.Findings {
		if f.Before == f.After { // The change does not edit these lines.
			result.Findings[i].Before, result.Findings[i].After = "", ""
		}
		if f.Rule == finding.Unreadable {
			result.Findings[i].Message = strings.TrimSuffix(f.Message+"; "+load.OutdatedFor(c.Head, f.Path), "; ")
		}
	}
	return result, nil
}

// withoutEchoes drops the setup-changed notes on the lines that test-aware-code reports. A
// production file that imports testing is read as test code too, and so gives both.
func withoutEchoes(found []finding.Finding) []finding.Finding {
	type line struct {
		path   string
		number int
	}
	aware := map[line]bool{}
	for _, f := range found {
		if f.Rule == finding.TestAwareCode {
			aware[line{f.Path, f.Line}] = true
		}
	}
	return slices.DeleteFunc(found, func(f finding.Finding) bool { return f.Rule == finding.SetUpChanged && aware[line{f.Path, f.Line}] })
}
