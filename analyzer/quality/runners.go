package quality

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// A runner is the function with which a plain test starts a library's suites.
type runner struct {
	name   string
	suites string // the subject of the check that a call makes
}

var (
	ginkgoRunner  = runner{"RunSpecs", check.GinkgoSpecs}
	gocheckRunner = runner{"TestingT", check.GocheckSuites}
)

// hasRunner reports whether some test may start a library's suites. Reading the calls spares most folders an expansion.
func (s *surroundings) hasRunner(r runner) bool {
	found, known := s.runners[r]
	if !known {
		mayStart := func(d *analyzer.Decl) bool {
			if d.Test == nil || d.Test.Kind != analyzer.Function {
				return false
			}
			roots := s.unit(d).roots()
			return Starts(roots, r.suites) || onlyDelegates(roots)
		}
		found = slices.ContainsFunc(s.folder.Mentioning(r.name), r.isCalledIn) ||
			slices.ContainsFunc(s.folder.Mentioning("func Test"), func(file *analyzer.File) bool { return slices.ContainsFunc(file.Decls, mayStart) })
		s.runners[r] = found
	}
	return found
}

func (r runner) isCalledIn(file *analyzer.File) bool {
	for call := range nodes[*ast.CallExpr](file.Syntax) {
		if _, name := callee(call); name != nil && strings.HasPrefix(name.Name, r.name) {
			return true
		}
	}
	return false
}

// Starts reports whether a test, or a helper that it calls in any package of
// the repository, starts the suites named check.GinkgoSpecs or check.GocheckSuites.
func Starts(test []*check.Case, suites string) bool {
	return slices.ContainsFunc(checksOf(test...), func(c *check.Check) bool { return c.Relation == term.Runs && c.Subject.Name == suites })
}

// onlyDelegates reports whether a test does nothing but hand its t to code out of sight.
func onlyDelegates(test []*check.Case) bool {
	if checks := checksOf(test...); len(checks) > 0 {
		return !slices.ContainsFunc(checks, func(c *check.Check) bool { return c.Relation != term.Satisfies })
	}
	return slices.ContainsFunc(stepsOf(test...), func(step *term.Term) bool {
		return step.Op == term.Call && step.Args[0].Op == term.Name && takesHandle(step)
	})
}
