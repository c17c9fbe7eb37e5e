package judge

import (
	"bytes"
	"maps"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/quality"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/parallel"
)

// qualityNotes returns the default test-quality findings on the tests that the
// change adds. A test that it edits, moves or renames is not new.
func (c *comparison) qualityNotes() []finding.Finding {
	old := map[string]bool{}
	for _, d := range c.Base.Decls {
		for _, mark := range marksOf(d) {
			old[mark] = true
		}
	}
	added := map[string][]*analyzer.Decl{}
	for _, d := range c.Head.Decls {
		marks := marksOf(d)
		isNew := !slices.ContainsFunc(marks, func(mark string) bool { return old[mark] })
		if d.Key() == "_" { // it holds specs, of which one new is enough
			isNew = slices.ContainsFunc(marks, func(mark string) bool { return !old[mark] })
		}
		if isNew && quality.Examines(d.File.Path) {
			added[d.File.Dir()] = append(added[d.File.Dir()], d)
		}
	}
	expanded := map[*analyzer.Decl][]*check.Case{}
	for _, root := range c.Head.Roots {
		expanded[root.Decl] = append(expanded[root.Decl], root.Case)
	}
	dirs := slices.Sorted(maps.Keys(added))
	notes := make([][]finding.Finding, len(dirs))
	rules := quality.Default()
	parallel.For(len(dirs), func(i int) {
		for _, flaw := range quality.Check(headFolder{c.Objects.Head, dirs[i], expanded}, added[dirs[i]], rules) {
			if slices.ContainsFunc(specsOf(flaw.Decl), func(spec *analyzer.Test) bool { return old[spec.Name] && spec.Encloses(flaw.At) }) {
				continue
			}
			notes[i] = append(notes[i], finding.Finding{
				Rule: finding.TestQuality, Severity: finding.Note, Path: flaw.At.File.Path, Line: flaw.At.Line(),
				Test: flaw.Decl.Key(), Message: flaw.Rule.Name + ": " + flaw.Message,
				Fingerprint: finding.Fingerprint(finding.TestQuality, flaw.Rule.Name, dirs[i], flaw.Decl.Key(), flaw.At.Text()),
			})
		}
	})
	return slices.Concat(notes...)
}

// marksOf returns what a declaration can be recognised by: its name, a function's body, or the names of its specs.
func marksOf(d *analyzer.Decl) (marks []string) {
	if d.Key() == "_" {
		for _, spec := range specsOf(d) {
			marks = append(marks, spec.Name)
		}
		return marks
	}
	if fn := d.Func(); fn != nil && fn.Body != nil {
		marks = append(marks, analyzer.Source{File: d.File, Node: fn.Body}.Text())
	}
	return append(marks, d.Key())
}

func specsOf(d *analyzer.Decl) []*analyzer.Test {
	if d.Func() != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(d.File.Tests), func(test *analyzer.Test) bool { return !d.Encloses(test.Source) })
}

// headFolder is a quality.Folder that parses only the files that are asked for.
type headFolder struct {
	*load.Side
	dir      string
	expanded map[*analyzer.Decl][]*check.Case // by the comparison
}

func (f headFolder) Expanded(d *analyzer.Decl) []*check.Case { return f.expanded[d] }

func (f headFolder) Mentioning(word string) (files []*analyzer.File) {
	for _, candidate := range f.TestFiles(f.dir) {
		if bytes.Contains(candidate.Data, []byte(word)) {
			if file, err := candidate.Summary(); err == nil {
				files = append(files, file)
			}
		}
	}
	return files
}
