package judge

import (
	"cmp"
	"fmt"
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/cancel"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/review"
	"github.com/testguard/testguard/internal/finding"
)

// compareRunners finds the suites that still have tests but are run less often, or by nothing.
func (c *comparison) compareRunners() {
	for u := range pair.All(c.Base.Roots) {
		for _, old := range u.Runs {
			dir, suite := u.Dir, old.Subject.Name
			if u.Root().Twin != nil {
				dir = u.Root().Twin.Dir
			}
			if check.Never(old.Conditions) != nil || suite == check.PackageTests {
				continue
			}
			runners := c.headSuites.runners(dir, suite)
			if len(old.Options) > 0 { // a run of the same suite with another set-up is no stand-in
				others := c.baseSuites.runners(u.Dir, suite)
				runners = slices.DeleteFunc(runners, func(r *check.Check) bool {
					return !r.At.ReadsAs(old.At) && slices.ContainsFunc(others, func(o *check.Check) bool { return o.At.ReadsAs(r.At) })
				})
			}
			if len(runners) > 0 {
				c.compareRuns(u, old, runners)
			} else if c.headSuites.hasTests(dir, suite) || c.ranOnlyFromHere(u, suite) {
				c.review.Lose(review.Loss{Rule: finding.TestDisabled, Unit: u, At: old.At, Old: old.At, Before: old.At.Text(), Message: "nothing runs " + suite + " any more"})
			}
		}
	}
}

// ranOnlyFromHere reports whether a runner's suite has its tests in another package, and no runner took its place.
func (c *comparison) ranOnlyFromHere(u *pair.Unit, suite string) bool {
	runs := func(s *pair.Side) (n int) {
		for u := range pair.All(s.Roots) {
			n += len(u.Runs)
		}
		return n
	}
	if suite == check.GocheckSuites || suite == check.GinkgoSpecs || c.baseSuites.hasTests(u.Dir, suite) || inheritsNothing(c.Base.TestCode(u.Decl.File, suite)) {
		return false
	}
	mayBeRunner := func(h *pair.Unit) bool { return h.Kind == analyzer.Function && h.Twin == nil && !h.Settled }
	return runs(c.Head) < runs(c.Base) && !slices.ContainsFunc(c.Head.Roots, mayBeRunner)
}

// inheritsNothing reports whether d declares a struct that embeds no other type.
func inheritsNothing(d *analyzer.Decl) bool {
	if d == nil {
		return false
	}
	spec, isType := d.Node.(*ast.TypeSpec)
	if !isType {
		return false
	}
	layout, isStruct := spec.Type.(*ast.StructType)
	return isStruct && !slices.ContainsFunc(layout.Fields.List, func(field *ast.Field) bool { return field.Names == nil })
}

// compareRuns reports when none of the head's runners runs as often as the base's did.
func (c *comparison) compareRuns(u *pair.Unit, old *check.Check, runners []*check.Check) {
	var l review.Loss
	for _, current := range runners {
		l = review.Loss{Rule: finding.TestDisabled, Unit: u, At: current.At}
		conditions := slices.DeleteFunc(slices.Clone(current.Conditions), func(c *check.Condition) bool { return c.Kind == check.Loop })
		if condition := c.Prover.NewCondition(old.Case, current.Case, old.Conditions, conditions); condition != nil {
			l.At, l.After, l.Content, l.Condition = condition.At, condition.Text(), fmt.Sprint(condition.AnyOf), condition
			l.Message = old.Subject.Name + " may now run less often"
			if c.Base.Stands(condition.At) { // The edit is to what it asks about.
				l.After = ""
			}
			if condition.Kind == check.Swallow {
				l.Message = old.Subject.Name + " now have their failures hidden"
			}
		} else if old.At.File != nil && current.At.File != nil && old.Subject.Name != check.PackageTests && !current.At.File.Constraint.Covers(old.At.File.Constraint) {
			l.Before, l.After = buildLine(old.At.File), buildLine(current.At.File)
			l.Message = "the runner of " + old.Subject.Name + " is left out of more builds"
		} else {
			return
		}
	}
	c.review.Lose(l)
}

// compareStartup finds a TestMain or an init function that keeps a package's tests from running or from failing.
func (c *comparison) compareStartup() {
	done := map[string]bool{}
	for _, d := range slices.Concat(c.Head.Decls, c.Base.Decls) {
		dir := d.File.Dir()
		if done[dir] || !cancel.IsStartup(d) || len(c.Base.TestFiles(dir)) == 0 || len(c.Head.TestFiles(dir)) == 0 {
			continue
		}
		done[dir] = true
		isOther := func(c *check.Check) bool { return c.Relation != term.Runs || c.Subject.Name != check.PackageTests }
		base, head := c.baseSuites.startup(dir), c.headSuites.startup(dir)
		old, runners := slices.DeleteFunc(slices.Clone(base.Checks), isOther), slices.DeleteFunc(slices.Clone(head.Checks), isOther)
		switch {
		case len(old) == 0:
		case len(runners) == 0:
			c.review.Lose(review.Loss{Rule: finding.TestDisabled, At: head.At, Before: base.At.Text(), After: head.At.Text(), Message: "TestMain does not run the package's tests"})
		default:
			c.compareRuns(nil, old[len(old)-1], runners)
			if i := slices.IndexFunc(old, checksForLeaks); i >= 0 && !slices.ContainsFunc(runners, checksForLeaks) {
				c.review.Lose(review.Loss{
					Rule: finding.AssertionRemoved, At: cmp.Or(head.At, base.At), Old: base.At, Before: base.At.Text(), After: head.At.Text(),
					Message: "the package's tests no longer run under VerifyTestMain, which fails them if a goroutine leaks",
				})
			}
		}
	}
}

// checksForLeaks reports whether it is goleak that runs a package's tests.
func checksForLeaks(run *check.Check) bool {
	call, isCall := run.At.Node.(*ast.CallExpr)
	return isCall && analyzer.TypeName(call.Fun) == "VerifyTestMain"
}

// compareFocus finds a newly focused Ginkgo spec, which keeps all the others of its package from running.
func (c *comparison) compareFocus() {
	focused := map[string]bool{}
	for b := range pair.All(c.Base.Roots) {
		focused[b.Dir+" "+b.Name] = b.Focused
	}
	reported := map[string]bool{}
	for h := range pair.All(c.Head.Roots) {
		if h.Focused && !focused[h.Dir+" "+h.Name] && !reported[h.Dir] && c.baseSuites.hasTests(h.Dir, check.GinkgoSpecs) {
			reported[h.Dir] = true
			c.review.Lose(review.Loss{Rule: finding.TestDisabled, At: h.At, After: review.Heading(h), Content: h.Name,
				Message: fmt.Sprintf("%q is focused, so the package's other specs do not run", h.Name)})
		}
	}
}
