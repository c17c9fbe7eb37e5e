package judge

import (
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/cancel"
	"github.com/testguard/testguard/internal/compare/pair"
)

// suites tells what runs the tests of one side.
type suites struct {
	*cancel.Side
	runs     map[*analyzer.Decl][]*check.Check // in the runners read so far
	startups map[string]*check.Case            // by folder
}

func newSuites(s *cancel.Side) *suites {
	return &suites{s, map[*analyzer.Decl][]*check.Check{}, map[string]*check.Case{}}
}

var runnerWords = map[string]string{check.GocheckSuites: "TestingT", check.GinkgoSpecs: "RunSpecs"}

// runners returns what runs a suite in a folder.
func (s *suites) runners(dir, suite string) (found []*check.Check) {
	decls := s.Mentioning(dir, runnerWords[suite], suite)
	var helpers []string // such as a constructor of the suite
	for _, d := range decls {
		if !check.IsRoot(d) && d.Recv == "" && d.Key() != suite {
			helpers = append(helpers, d.Names...)
		}
	}
	for _, d := range slices.Concat(decls, s.Mentioning(dir, helpers...), s.Decls) {
		if check.IsRoot(d) && d.Recv == "" && d.File.Dir() == dir {
			found = append(found, s.runsIn(d, suite)...)
		}
	}
	return found
}

func (s *suites) runsIn(d *analyzer.Decl, suite string) []*check.Check {
	if _, done := s.runs[d]; !done {
		s.runs[d] = nil
		for _, root := range check.Expand(d, s) {
			for c := range root.All() {
				s.runs[d] = append(s.runs[d], slices.DeleteFunc(slices.Clone(c.Checks), func(c *check.Check) bool { return c.Relation != term.Runs })...)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(s.runs[d]), func(c *check.Check) bool { return c.Subject.Name != suite })
}

// suitesOf returns what must be run for the tests of a declaration to run.
func suitesOf(d *analyzer.Decl) []string {
	switch {
	case d.Test != nil && d.Test.Kind == analyzer.Method && d.Func().Type.Params.NumFields() == 1:
		return []string{d.Recv, check.GocheckSuites}
	case d.Test != nil && d.Test.Kind == analyzer.Method:
		return []string{d.Recv}
	case slices.ContainsFunc(d.File.Tests, func(t *analyzer.Test) bool { return t.Kind == analyzer.Spec && d.Encloses(t.Source) }):
		return []string{check.GinkgoSpecs}
	}
	return nil
}

// hasTests reports whether a folder has tests that need the suite to be run.
func (s *suites) hasTests(dir, suite string) bool {
	word := map[string]string{check.GocheckSuites: "C", check.GinkgoSpecs: "func"}[suite]
	return slices.ContainsFunc(s.Mentioning(dir, word, suite), func(d *analyzer.Decl) bool { return slices.Contains(suitesOf(d), suite) })
}

// unrun returns a suite that a test needs and that nothing in its folder runs, or "".
func (s *suites) unrun(u *pair.Unit) string {
	for _, suite := range suitesOf(u.Decl) {
		embedded := slices.ContainsFunc(s.Mentioning(u.Dir, suite), func(d *analyzer.Decl) bool { return d.Func() == nil && d.Key() != suite && d.Key() != "_" })
		if !embedded && !slices.ContainsFunc(s.runners(u.Dir, suite), func(c *check.Check) bool { return check.Never(c.Conditions) == nil }) {
			return suite
		}
	}
	if !slices.ContainsFunc(s.startup(u.Dir).Checks, func(c *check.Check) bool { return c.Relation == term.Runs && check.Never(c.Conditions) == nil }) {
		return check.PackageTests
	}
	return ""
}

func (s *suites) startup(dir string) *check.Case {
	if s.startups[dir] == nil {
		var inits []*analyzer.Decl
		var testMain *analyzer.Decl
		for _, d := range s.Mentioning(dir, "func TestMain", "func init", "BeforeSuite", "SynchronizedBeforeSuite") {
			switch {
			case !cancel.IsStartup(d):
			case d.Key() != "TestMain":
				inits = append(inits, d)
			case testMain == nil || slices.Contains(s.Decls, d):
				testMain = d
			}
		}
		s.startups[dir] = check.Startup(inits, testMain, s)
	}
	return s.startups[dir]
}
