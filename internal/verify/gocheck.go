package verify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plan"
)

func (p *process) gocheckFlags() []string {
	tests, all := p.of(plan.Gocheck)
	var choices []string
	for _, t := range tests {
		choices = append(choices, "^("+strings.Join(t.Suites, "|")+`)\.`+cmp.Or(t.Method, ".*")+"$")
		for _, runner := range t.Runners {
			p.printed[runner] = &strings.Builder{}
		}
	}
	switch {
	case len(tests) == 0:
		return nil
	case all:
		return []string{"-check.v"}
	}
	return []string{"-check.v", "-check.f=" + strings.Join(choices, "|")}
}

// addGocheck reads the line that gocheck prints for each method, and the log below a failure.
func (p *process) addGocheck(o outcome) {
	header := regexp.MustCompile(`(?m)(PASS|FAIL EXPECTED|SKIP|MISS|FAIL|PANIC): .+?:\d+: (\w+)\.(\w+).*$|^(?:OOPS|OK): \d+ passed.*$`)
	statuses := map[string]gotool.Status{"PASS": gotool.Passed, "FAIL EXPECTED": gotool.Passed, "SKIP": gotool.Skipped, "MISS": gotool.Skipped}
	for runner, printed := range p.printed {
		text := printed.String()
		headers := header.FindAllStringIndex(text, -1)
		for i, at := range headers {
			m, end := header.FindStringSubmatch(text[at[0]:at[1]]), len(text)
			if i+1 < len(headers) {
				end = headers[i+1][0]
			}
			suite, method := m[2], m[3]
			if !strings.HasPrefix(method, "Test") { // A fixture's failure is the runner's.
				continue
			}
			owner := p.owner(plan.Gocheck, runner, func(t *plan.Test) bool { return slices.Contains(t.Suites, suite) && (t.Group || t.Method == method) })
			owner = cmp.Or(owner, o.results[runner].owner)
			o.results[runner+"/"+suite+"."+method] = result{owner: owner, status: cmp.Or(statuses[m[1]], gotool.Failed), output: strings.TrimRight(text[at[0]:end], "-\n")}
		}
	}
}
