package judge

import (
	"fmt"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/load"
)

// compareRunners finds the suites that still have tests but are run less often, or by nothing.
func (c *comparison) compareRunners() {
	for u := range all(c.base.roots) {
		for _, old := range u.runs {
			dir, suite := u.dir, old.Subject.Name
			if u.root().twin != nil {
				dir = u.root().twin.dir
			}
			if check.Never(old.Conditions) != nil || suite == check.PackageTests {
				continue
			}
			runners := c.head.runners(dir, suite)
			if len(old.Options) > 0 { // a run of the same suite with another set-up is no stand-in
				others := c.base.runners(u.dir, suite)
				runners = slices.DeleteFunc(runners, func(r *check.Check) bool {
					return squashed(r.At) != squashed(old.At) && slices.ContainsFunc(others, func(o *check.Check) bool { return squashed(o.At) == squashed(r.At) })
				})
			}
			if len(runners) > 0 {
				c.compareRuns(u, old, runners)
			} else if c.head.hasTests(dir, suite) || c.ranOnlyFromHere(u, suite) {
				c.lose(loss{rule: finding.TestDisabled, unit: u, at: old.At, old: old.At, before: old.At.Text(), message: "nothing runs " + suite + " any more"})
			}
		}
	}
}

// ranOnlyFromHere reports whether a runner's suite has its tests in another package, and no runner took its place.
func (c *comparison) ranOnlyFromHere(u *unit, suite string) bool {
	runs := func(s *side) (n int) {
		for u := range all(s.roots) {
			n += len(u.runs)
		}
		return n
	}
	return suite != check.GocheckSuites && suite != check.GinkgoSpecs && !c.base.hasTests(u.dir, suite) && runs(c.head) < runs(c.base) &&
		!slices.ContainsFunc(c.head.roots, func(h *unit) bool { return h.Kind == analyzer.Function && h.twin == nil && !h.settled })
}

// compareRuns reports when none of the head's runners runs as often as the base's did.
func (c *comparison) compareRuns(u *unit, old *check.Check, runners []*check.Check) {
	var l loss
	for _, current := range runners {
		l = loss{rule: finding.TestDisabled, unit: u, at: current.At}
		conditions := slices.DeleteFunc(slices.Clone(current.Conditions), func(c *check.Condition) bool { return c.Kind == check.Loop })
		if condition := c.prover.NewCondition(old.Case, current.Case, old.Conditions, conditions); condition != nil {
			l.at, l.after, l.content, l.condition = condition.At, condition.Text(), fmt.Sprint(condition.AnyOf), condition
			l.message = old.Subject.Name + " may now run less often"
			if condition.Kind == check.Swallow {
				l.message = old.Subject.Name + " now have their failures hidden"
			}
		} else if old.At.File != nil && current.At.File != nil && old.Subject.Name != check.PackageTests && !current.At.File.Constraint.Covers(old.At.File.Constraint) {
			l.before, l.after = buildLine(old.At.File), buildLine(current.At.File)
			l.message = "the runner of " + old.Subject.Name + " is left out of more builds"
		} else {
			return
		}
	}
	c.lose(l)
}

var runnerWords = map[string]string{check.GocheckSuites: "TestingT", check.GinkgoSpecs: "RunSpecs"}

// runners returns what runs a suite in a folder.
func (s *side) runners(dir, suite string) (found []*check.Check) {
	decls := s.Mentioning(dir, runnerWords[suite], suite)
	var helpers []string // such as a constructor of the suite
	for _, d := range decls {
		if !check.IsRoot(d) && d.Recv == "" && d.Key() != suite {
			helpers = append(helpers, d.Names...)
		}
	}
	for _, d := range slices.Concat(decls, s.Mentioning(dir, helpers...), s.decls) {
		if check.IsRoot(d) && d.Recv == "" && dirOf(d.File) == dir {
			found = append(found, s.runsIn(d, suite)...)
		}
	}
	return found
}

func (s *side) runsIn(d *analyzer.Decl, suite string) []*check.Check {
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
func (s *side) hasTests(dir, suite string) bool {
	word := map[string]string{check.GocheckSuites: "C", check.GinkgoSpecs: "func"}[suite]
	return slices.ContainsFunc(s.Mentioning(dir, word, suite), func(d *analyzer.Decl) bool { return slices.Contains(suitesOf(d), suite) })
}

// unrun returns a suite that a test needs and that nothing in its folder runs, or "".
func (s *side) unrun(u *unit) string {
	for _, suite := range suitesOf(u.Decl) {
		embedded := slices.ContainsFunc(s.Mentioning(u.dir, suite), func(d *analyzer.Decl) bool { return d.Func() == nil && d.Key() != suite && d.Key() != "_" })
		if !embedded && !slices.ContainsFunc(s.runners(u.dir, suite), func(c *check.Check) bool { return check.Never(c.Conditions) == nil }) {
			return suite
		}
	}
	if !slices.ContainsFunc(s.startup(u.dir).Checks, func(c *check.Check) bool { return c.Relation == term.Runs && check.Never(c.Conditions) == nil }) {
		return check.PackageTests
	}
	return ""
}

// compareStartup finds a TestMain or an init function that keeps a package's tests from running or from failing.
func (c *comparison) compareStartup() {
	done := map[string]bool{}
	for _, d := range slices.Concat(c.head.decls, c.base.decls) {
		dir := dirOf(d.File)
		if done[dir] || !isStartup(d) || len(c.base.TestFiles(dir)) == 0 || len(c.head.TestFiles(dir)) == 0 {
			continue
		}
		done[dir] = true
		isOther := func(c *check.Check) bool { return c.Relation != term.Runs || c.Subject.Name != check.PackageTests }
		base, head := c.base.startup(dir), c.head.startup(dir)
		old, runners := slices.DeleteFunc(slices.Clone(base.Checks), isOther), slices.DeleteFunc(slices.Clone(head.Checks), isOther)
		switch {
		case len(old) == 0:
		case len(runners) == 0:
			c.lose(loss{rule: finding.TestDisabled, at: head.At, before: base.At.Text(), after: head.At.Text(), message: "TestMain does not run the package's tests"})
		default:
			c.compareRuns(nil, old[len(old)-1], runners)
		}
	}
}

func isStartup(d *analyzer.Decl) bool {
	if d.Func() == nil {
		return check.IsRoot(d) && load.Mentions(d.Bytes(), "BeforeSuite", "SynchronizedBeforeSuite")
	}
	return d.File.IsTest() && d.Func().Body != nil && d.Test == nil && (d.Key() == "TestMain" || d.Key() == "init")
}

func (s *side) startup(dir string) *check.Case {
	if s.startups[dir] == nil {
		var inits []*analyzer.Decl
		var testMain *analyzer.Decl
		for _, d := range s.Mentioning(dir, "func TestMain", "func init", "BeforeSuite", "SynchronizedBeforeSuite") {
			switch {
			case !isStartup(d):
			case d.Key() != "TestMain":
				inits = append(inits, d)
			case testMain == nil || slices.Contains(s.decls, d):
				testMain = d
			}
		}
		s.startups[dir] = check.Startup(inits, testMain, s)
	}
	return s.startups[dir]
}

// compareFocus finds a newly focused Ginkgo spec, which keeps all the others of its package from running.
func (c *comparison) compareFocus() {
	focused := map[string]bool{}
	for b := range all(c.base.roots) {
		focused[b.dir+" "+b.Name] = b.Focused
	}
	reported := map[string]bool{}
	for h := range all(c.head.roots) {
		if h.Focused && !focused[h.dir+" "+h.Name] && !reported[h.dir] && c.base.hasTests(h.dir, check.GinkgoSpecs) {
			reported[h.dir] = true
			c.lose(loss{rule: finding.TestDisabled, at: h.At, after: heading(h), content: h.Name,
				message: fmt.Sprintf("%q is focused, so the package's other specs do not run", h.Name)})
		}
	}
}
