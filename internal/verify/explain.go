package verify

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plan"
)

// explaining returns the indexes of the stops that are about a confirmed failure's
// case, or else its test, or else a file or helper through which the change reaches it.
func (p *pkg) explaining(found []finding.Finding, f *failure) []int {
	t := f.owner
	onTest := func(stop finding.Finding) (name string, ok bool) {
		if t.Style == plan.Ginkgo { // A finding may be on a container, and puts a slash before an entry.
			words := strings.NewReplacer("/", " ")
			return "", stop.Test != "" && path.Dir(stop.Path) == p.Dir && strings.HasPrefix(words.Replace(t.Name)+" ", words.Replace(stop.Test)+" ")
		}
		rest, ok := strings.CutPrefix(stop.Test+"/", t.Name+"/")
		return strings.ReplaceAll(strings.TrimSuffix(rest, "/"), " ", "_"), ok && path.Dir(stop.Path) == p.Dir
	}
	for _, explains := range []func(finding.Finding) bool{
		func(stop finding.Finding) bool {
			name, ok := onTest(stop)
			return ok && name != "" && gotool.Within(f.sub, name)
		},
		func(stop finding.Finding) bool {
			name, ok := onTest(stop)
			// A stop on a case that ran under its own name, and is not this one, explains nothing.
			return ok && (name == "" || f.sub == "" || !slices.ContainsFunc(slices.Collect(maps.Values(p.first.results)), func(r result) bool { return r.owner == t && r.sub == name }))
		},
		func(stop finding.Finding) bool {
			name, _, _ := strings.Cut(stop.Test, "/")
			_, ownCase := onTest(stop)
			return !ownCase && slices.ContainsFunc(t.Causes, func(c plan.Cause) bool {
				inside := c.From <= stop.Line && stop.Line <= c.To
				return (stop.Path == c.Path || slices.Contains(stop.Also, c.Path)) && (c.Name == "" || name == "" || name == c.Name || inside) && p.fits(f, c)
			})
		},
	} {
		var stops []int
		for i, stop := range found {
			if f.doubt == confirmed && stop.Severity == finding.Stop && explains(stop) {
				stops = append(stops, i)
			}
		}
		if len(stops) > 0 {
			return stops
		}
	}
	return nil
}

// fits is false for a data file that is named after another subtest than the one that failed.
func (p *pkg) fits(f *failure, c plan.Cause) bool {
	named := func(sub string) bool {
		stem, _, _ := strings.Cut(path.Base(c.Path), ".")
		name, _, _ := strings.Cut(path.Base(sub), ".")
		return stem == name
	}
	return c.Name != "" || f.sub == "" || named(f.sub) ||
		!slices.ContainsFunc(slices.Collect(maps.Values(p.first.results)), func(r result) bool { return r.owner == f.owner && r.sub != "" && named(r.sub) })
}
