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
			return ok && (name == "" || f.sub == "" || p.first.subtests(t)[name] == "")
		},
		func(stop finding.Finding) bool {
			name, _, _ := strings.Cut(stop.Test, "/")
			_, ownCase := onTest(stop)
			return !ownCase && slices.ContainsFunc(t.Causes, func(c plan.Cause) bool {
				onFile := stop.Path == c.Path || slices.Contains(stop.Also, c.Path)
				isWhole, inside := c.Name == "" || name == "", c.From <= stop.Line && stop.Line <= c.To
				return onFile && (isWhole || name == c.Name || inside) && p.fits(f, c)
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

// hides reports whether a test has a confirmed failure that no stop explains.
func (p *pkg) hides(t *plan.Test, found []finding.Finding) bool {
	return slices.ContainsFunc(p.worst(t), func(f *failure) bool { return f.doubt == confirmed && len(p.explaining(found, f)) == 0 })
}

// fits is false for a data file that is named after another subtest than the one that failed.
func (p *pkg) fits(f *failure, c plan.Cause) bool {
	named := func(sub string) bool {
		stem, _, _ := strings.Cut(path.Base(c.Path), ".")
		name, _, _ := strings.Cut(path.Base(sub), ".")
		return stem == name
	}
	isDataOfSubtest := c.Name == "" && f.sub != ""
	return !isDataOfSubtest || named(f.sub) || !slices.ContainsFunc(slices.Collect(maps.Keys(p.first.subtests(f.owner))), named)
}
