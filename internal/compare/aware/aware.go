// Package aware finds production code that starts to know about its tests: it
// asks whether it is under test (probe.go), or it branches on a value that only
// the tests had (special.go).
package aware

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/settings"
)

// A comparison holds the state of one call of Compare.
type comparison struct {
	base, head         *load.Side
	old, now           []*load.File    // the changed production code
	oldTests, newTests []change.Entry  // the changed test files
	oldLines           map[uint64]bool // the hashes of those in old
	outlines           map[*load.File]*analyzer.File
	literals           map[*load.File]*literals
	searches           map[*load.File]int
	branches           map[waypoint]*branch // see through
	viewers            map[view][]*load.File
	findings           []finding.Finding
}

// Compare reports the production code that c makes aware of its tests.
func Compare(c change.Change, _ settings.Settings) ([]finding.Finding, error) {
	a := &comparison{
		oldLines: map[uint64]bool{}, outlines: map[*load.File]*analyzer.File{}, literals: map[*load.File]*literals{},
		searches: map[*load.File]int{}, branches: map[waypoint]*branch{}, viewers: map[view][]*load.File{},
	}
	a.base, a.head = load.Sides(c)
	bases, heads := change.Sides(c.Files)
	a.oldTests, a.newTests = goFilesAmong(bases, true), goFilesAmong(heads, true)
	if a.now = a.head.Read(productionAmong(heads)...); len(a.now) > 0 {
		a.old = a.base.Read(productionAmong(bases)...)
		a.findProbes()
		a.findSpecialCases()
	}
	if err := cmp.Or(a.base.Err(), a.head.Err()); err != nil {
		return nil, err
	}
	return a.findings, nil
}

func productionAmong(entries []change.Entry) []change.Entry { return goFilesAmong(entries, false) }

func goFilesAmong(entries []change.Entry, tests bool) []change.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e change.Entry) bool {
		isBuilt := e.Kind == change.Regular && path.Ext(e.Path) == ".go" && analyzer.IsVisible(e.Path)
		return !isBuilt || analyzer.IsTestFile(e.Path) != tests
	})
}

// outline returns nil for a file of helpers, which may know about tests, and
// for one that does not parse, which fails the build by itself.
func (c *comparison) outline(f *load.File) *analyzer.File {
	file, known := c.outlines[f]
	if !known {
		if file, _ = f.Outline(); file != nil && slices.ContainsFunc(file.Decls, check.IsHelper) {
			file = nil
		}
		c.outlines[f] = file
	}
	return file
}

// refuseIfTooLarge stops on a file that may ask package testing, and cannot be looked into.
func (c *comparison) refuseIfTooLarge(f *load.File) {
	if !bytes.Contains(f.Data, []byte(`"testing"`)) {
		return
	}
	if _, err := f.Outline(); errors.Is(err, analyzer.ErrTooLarge) {
		c.findings = append(c.findings, finding.Finding{
			Rule: finding.Unreadable, Severity: finding.Stop, Path: f.Path, Line: 1,
			Message:     path.Base(f.Path) + " imports testing, and cannot be read: " + err.Error(),
			Fingerprint: finding.Fingerprint(finding.Unreadable, f.Path, f.ID),
		})
	}
}

// report ties the finding to the whole declaration, so that an approval covers what the code does about it too.
// It shows the lines of edited, which are new.
func (c *comparison) report(at, edited analyzer.Source, what string) {
	d := at.Decl()
	c.findings = append(c.findings, finding.Finding{
		Rule: finding.TestAwareCode, Severity: finding.Stop, Path: edited.File.Path, Line: edited.Line(),
		Message: d.Key() + " " + what, After: string(bytes.TrimSpace(edited.Lines())),
		Fingerprint: finding.Fingerprint(finding.TestAwareCode, at.File.Path, at.Text(), d.Text()),
	})
}
