package verify

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plan"
)

// A result is how one test, subtest, suite method or spec ended.
type result struct {
	owner  *plan.Test // nil if it is no selected test's
	sub    string     // its name below its owner's
	status gotool.Status
	output string
}

// An outcome is what a run of some of a package's tests showed.
type outcome struct {
	// results are named as go test would name them if every style were made of subtests.
	results  map[string]result
	notBuilt string // the go tool's errors
}

// status returns "" for a test of which nothing ran.
func (o outcome) status(t *plan.Test) gotool.Status {
	for _, status := range []gotool.Status{gotool.Failed, gotool.Passed, gotool.Skipped} {
		for _, r := range o.results {
			if r.owner == t && r.status == status {
				return status
			}
		}
	}
	return ""
}

// subtests returns how the parts of a test ended, by their names below it.
func (o outcome) subtests(t *plan.Test) map[string]gotool.Status {
	subs := map[string]gotool.Status{}
	for _, r := range o.results {
		if r.owner == t && r.sub != "" {
			subs[r.sub] = r.status
		}
	}
	return subs
}

// allGreen returns o with each failure as a pass.
func (o outcome) allGreen() outcome {
	for name, r := range o.results {
		if r.status == gotool.Failed {
			r.status = gotool.Passed
			o.results[name] = r
		}
	}
	return o
}

func (o outcome) hasFailure() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(o.results)), func(r result) bool { return r.status == gotool.Failed })
}

// parents returns the names of the results that hold the one called name, the innermost first.
func parents(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := strings.LastIndexByte(name, '/'); end > 0 && yield(name[:end]); end = strings.LastIndexByte(name[:end], '/') {
		}
	}
}

// failingBelow returns the names of the results that hold a failure which counts. A table may have thousands.
func (o outcome) failingBelow(counts func(outer, inner result) bool) map[string]bool {
	names := map[string]bool{}
	for name, r := range o.results {
		for parent := range parents(name) {
			names[parent] = names[parent] || r.status == gotool.Failed && counts(o.results[parent], r)
		}
	}
	return names
}

func anyFailure(_, _ result) bool { return true }
