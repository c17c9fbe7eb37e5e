package verify

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/verify/plan"
)

// A process is one run of a package's test program. It turns tests into flags,
// and what comes back into results.
type process struct {
	pkg        *pkg
	side       side
	tests      []*plan.Test
	specReport string                      // where Ginkgo writes its report
	printed    map[string]*strings.Builder // by gocheck's runners
	finished   bool                        // the testing package gave its own verdict
	green      bool                        // go test said ok, even if a TestMain dropped a failure
}

func (p *process) print(test, text string) {
	if line := strings.TrimSpace(text); test == "" && (line == "PASS" || line == "FAIL") {
		p.finished = true
	}
	p.green = p.green || test == "" && strings.HasPrefix(text, "ok  \t")
	if b := p.printed[test]; b != nil {
		b.WriteString(text)
	}
}

// of returns the tests of one style, and whether their runner is to run all that it has.
func (p *process) of(style plan.Style) (tests []*plan.Test, all bool) {
	tests = sets.Where(p.tests, func(t *plan.Test) bool { return t.Style == style })
	return tests, slices.ContainsFunc(p.tests, func(runner *plan.Test) bool {
		return runner.Style == plan.Plain && slices.ContainsFunc(tests, func(t *plan.Test) bool { return slices.Contains(t.Runners, runner.Name) })
	})
}

// selection returns the flags that run p's tests and as few others as can be.
func (p *process) selection(given []string) []string {
	var runners []string
	for _, t := range p.tests {
		runners = append(runners, t.Runners...)
	}
	own, _ := gotool.Flag(given, "run")
	return slices.Concat([]string{"-run=" + runPattern(runners, own)}, p.testifyFlags(), p.gocheckFlags(), p.ginkgoFlags())
}

func (p *process) testifyFlags() []string {
	tests, all := p.of(plan.Testify)
	var methods []string
	for _, t := range tests {
		methods = append(methods, t.Method)
	}
	if all || len(tests) == 0 {
		return nil
	}
	return []string{"-testify.m=^(" + strings.Join(methods, "|") + ")$"}
}

// owner returns the first selected test of a style that runner runs and that fits. A group comes last.
func (p *process) owner(style plan.Style, runner string, fits func(*plan.Test) bool) *plan.Test {
	var group *plan.Test
	for _, t := range p.pkg.Tests {
		if t.Style == style && slices.Contains(t.Runners, runner) && fits(t) {
			if !t.Group {
				return t
			}
			group = t
		}
	}
	return group
}

func (p *process) outcome(ran gotool.Outcome) outcome {
	o, checked := outcome{results: map[string]result{}}, passedSomething(ran)
	for _, t := range ran.Tests {
		runner, sub, _ := strings.Cut(t.Name, "/")
		r := result{p.owner(plan.Plain, runner, func(t *plan.Test) bool { return slices.Contains(p.tests, t) }), sub, t.Status, t.Output}
		parts := strings.Split(sub, "/")
		for i, part := range slices.Backward(parts) {
			if method := p.owner(plan.Testify, runner, func(t *plan.Test) bool { return t.Method == part }); method != nil {
				r.owner, r.sub = method, strings.Join(parts[i+1:], "/")
			}
		}
		// A test whose subtests all skip has checked nothing.
		if t.Status == gotool.Passed && !checked[t.Name] {
			r.status = gotool.Skipped
		}
		o.results[t.Name] = r
	}
	p.addGocheck(o)
	p.addGinkgo(o)
	failed, failsBelow := false, o.failingBelow(anyFailure)
	for _, t := range ran.Tests {
		failed = failed || t.Status == gotool.Failed
		// On the head, a guess at the culprit would excuse a test that may not even be there.
		if t.Status == gotool.Failed && !failsBelow[t.Name] && o.results[t.Name].owner == nil && p.side != head {
			p.blame(o, t)
		}
	}
	switch {
	case ran.Status == gotool.Failed && !failed:
		o.results["TestMain"] = result{owner: p.pkg.process, status: gotool.Failed, output: ran.Output}
	case ran.Status != gotool.Failed && o.results["TestMain"].status == "": // With a *testing.T, TestMain is an ordinary test.
		o.results["TestMain"] = result{owner: p.pkg.process, status: gotool.Passed}
	}
	if !p.finished { // A crash is printed outside the test that it ended.
		failsBelow = o.failingBelow(anyFailure)
		for name, r := range o.results {
			isInnermost := r.status == gotool.Failed && r.owner != p.pkg.process && !failsBelow[name]
			if isInnermost && !strings.Contains(r.output, "panic: ") {
				r.output += "the test process ended during this test\n" + withoutVerdict(ran.Output)
				o.results[name] = r
			}
		}
	}
	return o
}

// passedSomething returns the tests that are, or hold, an innermost one that passed.
func passedSomething(ran gotool.Outcome) map[string]bool {
	names := map[string]bool{}
	for _, leaf := range ran.Leaves(gotool.Passed) {
		names[leaf.Name] = true
		for parent := range parents(leaf.Name) {
			names[parent] = true
		}
	}
	return names
}

// blame gives a runner's own failure, as in a suite's set-up, to the first of its tests that it kept from running.
func (p *process) blame(o outcome, runner gotool.Test) {
	members := sets.Where(p.tests, func(t *plan.Test) bool { return slices.Contains(t.Runners, runner.Name) })
	if len(members) == 0 {
		return
	}
	i := slices.IndexFunc(members, func(t *plan.Test) bool { return !t.Group && o.status(t) != gotool.Passed })
	t := members[max(i, 0)]
	o.results[runner.Name+"/"+t.Name] = result{owner: t, status: gotool.Failed, output: runner.Output}
}

func withoutVerdict(output string) string {
	return regexp.MustCompile(`(?m)^(FAIL|PASS|ok)\b.*\n?`).ReplaceAllString(output, "")
}
