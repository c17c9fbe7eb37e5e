package verify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/verify/plan"
)

// The parts of Ginkgo's JSON report that say how each spec ended.
type (
	specReport struct {
		ContainerHierarchyTexts     []string
		ContainerHierarchyLocations []specLocation
		LeafNodeType, LeafNodeText  string
		LeafNodeLocation            specLocation
		State                       string
		Failure                     struct {
			Message, ForwardedPanic string
			Location                specLocation
		}
	}
	specLocation struct {
		FileName   string
		LineNumber int
	}
)

// ginkgoFlags selects specs by their place, since a spec's text may be computed.
func (p *process) ginkgoFlags() []string {
	tests, all := p.of(plan.Ginkgo)
	if len(tests) == 0 {
		return nil
	}
	_ = os.Remove(p.specReport) // An earlier run's, if there is one.
	flags := []string{"-ginkgo.json-report=" + p.specReport, "-ginkgo.no-color"}
	if all {
		return flags
	}
	for _, place := range places(tests) {
		if p.side == head { // The lines are others there.
			place, _, _ = strings.Cut(place, ":")
		}
		flags = append(flags, "-ginkgo.focus-file="+place)
	}
	// A container would run again the specs that are being run apart from it.
	isApart := func(t *plan.Test) bool {
		return p.side != head && t.Style == plan.Ginkgo && !t.Group && !slices.Contains(tests, t)
	}
	for _, place := range places(sets.Where(p.pkg.tried(), isApart)) {
		flags = append(flags, "-ginkgo.skip-file="+place)
	}
	return flags
}

// places returns a filter "FILE:LINE,LINE" for each file that holds any of tests.
func places(tests []*plan.Test) (filters []string) {
	lines := map[string][]string{}
	for _, t := range tests {
		lines[t.File.Path] = append(lines[t.File.Path], fmt.Sprint(t.Line()))
	}
	for name, numbers := range lines {
		filters = append(filters, "/"+regexp.QuoteMeta(path.Base(name))+"$:"+strings.Join(numbers, ","))
	}
	return filters
}

func (p *process) addGinkgo(o outcome) {
	tests, _ := p.of(plan.Ginkgo)
	text, err := os.ReadFile(p.specReport)
	var suites []struct{ SpecReports []specReport }
	// A suite that crashed has written none, and its runner has failed.
	if len(tests) == 0 || err != nil || json.Unmarshal(text, &suites) != nil || len(suites) == 0 {
		return
	}
	runner := tests[0].Runners[0]
	statuses := map[string]gotool.Status{"passed": gotool.Passed, "skipped": gotool.Skipped, "pending": gotool.Skipped}
	for _, spec := range suites[0].SpecReports {
		if spec.LeafNodeType != "It" { // A suite's set-up fails its runner.
			continue
		}
		owner := p.owner(plan.Ginkgo, runner, func(t *plan.Test) bool {
			return slices.ContainsFunc(append(spec.ContainerHierarchyLocations, spec.LeafNodeLocation), func(at specLocation) bool {
				return at.LineNumber == t.Line() && path.Base(at.FileName) == path.Base(t.File.Path)
			})
		})
		r := result{owner: cmp.Or(owner, o.results[runner].owner), status: cmp.Or(statuses[spec.State], gotool.Failed)}
		name := strings.Join(append(spec.ContainerHierarchyTexts, spec.LeafNodeText), " ")
		if failure := spec.Failure; r.status == gotool.Failed {
			r.output = fmt.Sprintf("%s:%d: %s\n%s", path.Base(failure.Location.FileName), failure.Location.LineNumber, failure.Message, failure.ForwardedPanic)
		}
		// Specs may share a text, and none may hide another's result.
		key := runner + "/" + name
		for o.results[key].status != "" {
			key += "'"
		}
		if r.status != gotool.Skipped || slices.Contains(tests, owner) { // What a filter leaves out is reported as skipped.
			o.results[key] = r
		}
	}
}
