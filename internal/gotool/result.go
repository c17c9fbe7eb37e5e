package gotool

import (
	"slices"

	"gotest.tools/gotestsum/testjson"
)

// Status is how a test or a package ended.
type Status string

// The statuses. A test that never ended, through a panic or a time-out, failed.
const (
	Passed   Status = "passed"    // for a package: a test passed, and none failed
	Failed   Status = "failed"    // for a package: a test failed, or the process did
	Skipped  Status = "skipped"   // for a package: no test passed, and none failed
	NotBuilt Status = "not built" // packages only: it did not load, compile or pass vet
)

// A Result is the outcome of each package of a run.
type Result []Outcome

// An Outcome is what happened in one package.
type Outcome struct {
	Module, ImportPath string
	Status             Status
	// Output is what was printed outside any test, or the build's errors.
	Output string
	// Tests holds each run of a test or subtest, in the order of starting.
	// One that never started is absent.
	Tests []Test
}

// A Test is one run of a test or subtest.
type Test struct {
	Name   string // "TestRefund/inactive_vault"
	Status Status
	Output string // without go test's own "=== RUN" lines; empty for a pass
}

// Failed reports whether any package failed or could not be built.
func (r Result) Failed() bool {
	return slices.ContainsFunc(r, func(p Outcome) bool { return p.Status == Failed || p.Status == NotBuilt })
}

// Count returns how many tests ended with status, leaving out those that only
// hold subtests: a test whose subtests all skip is reported as passed.
func (r Result) Count(status Status) int {
	n := 0
	for _, p := range r {
		n += len(p.Leaves(status))
	}
	return n
}

// FailedOutsideTests reports whether the process failed, and no test did.
func (p Outcome) FailedOutsideTests() bool { return p.Status == Failed && len(p.Leaves(Failed)) == 0 }

// Leaves returns the innermost tests that ended with status.
func (p Outcome) Leaves(status Status) []Test {
	parents := map[string]bool{}
	for _, t := range p.Tests {
		if t.Status == status || status == Passed {
			for name := testjson.TestName(t.Name).Parent(); name != ""; name = testjson.TestName(name).Parent() {
				parents[name] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Tests), func(t Test) bool { return t.Status != status || parents[t.Name] })
}
