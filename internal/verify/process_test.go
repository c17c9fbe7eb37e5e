package verify

import (
	"slices"
	"testing"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plan"
)

func plain(name string) *plan.Test { return &plan.Test{Name: name, Runners: []string{name}} }

func method(name string) *plan.Test {
	return &plan.Test{Name: "Cart." + name, Style: plan.Testify, Method: name, Runners: []string{"TestCart"}}
}

func processOf(s side, tests ...*plan.Test) *process {
	return &process{pkg: newPkg(plan.Package{Tests: tests}), side: s, tests: tests, finished: true}
}

func TestOutcome(t *testing.T) {
	const passed, failed, skipped, notRun = gotool.Passed, gotool.Failed, gotool.Skipped, gotool.Status("")
	type statuses = []gotool.Status
	ran := func(name string, status gotool.Status) gotool.Test { return gotool.Test{Name: name, Status: status} }
	suite := []*plan.Test{method("TestAdd"), method("TestEmpty")}
	for _, c := range []struct {
		name    string
		side    side
		tests   []*plan.Test
		program gotool.Status
		ran     []gotool.Test
		want    statuses // of the tests, and then of the program itself
	}{
		{
			name: "every subtest skips", tests: []*plan.Test{plain("TestFee")},
			program: passed, ran: []gotool.Test{ran("TestFee", passed), ran("TestFee/low", skipped)}, want: statuses{skipped, passed},
		},
		{
			name: "the program fails after its tests", tests: []*plan.Test{plain("TestFee")},
			program: failed, ran: []gotool.Test{ran("TestFee", passed)}, want: statuses{passed, failed},
		},
		{
			name: "an ordinary test is named TestMain", tests: []*plan.Test{plain("TestMain")},
			program: passed, ran: []gotool.Test{ran("TestMain", passed)}, want: statuses{passed, notRun},
		},
		{
			name: "a suite's method fails", tests: suite, program: failed,
			ran:  []gotool.Test{ran("TestCart", failed), ran("TestCart/TestAdd", passed), ran("TestCart/TestEmpty", failed)},
			want: statuses{passed, failed, notRun},
		},
		{
			name: "a suite's set-up fails", tests: suite,
			program: failed, ran: []gotool.Test{ran("TestCart", failed)}, want: statuses{failed, notRun, notRun},
		},
		{
			name: "a suite's set-up fails on the head", side: head, tests: suite,
			program: failed, ran: []gotool.Test{ran("TestCart", failed)}, want: statuses{notRun, notRun, notRun},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := processOf(c.side, c.tests...)
			o := p.outcome(gotool.Outcome{Status: c.program, Tests: c.ran})
			var got statuses
			for _, test := range append(slices.Clone(c.tests), p.pkg.process) {
				got = append(got, o.status(test))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTestifyFlags(t *testing.T) {
	if got := processOf(mixed, method("TestAdd"), method("TestEmpty")).testifyFlags(); !slices.Equal(got, []string{"-testify.m=^(TestAdd|TestEmpty)$"}) {
		t.Errorf("two methods are selected with %q", got)
	}
	if got := processOf(mixed, method("TestAdd"), plain("TestCart")).testifyFlags(); got != nil {
		t.Errorf("a selected runner must run all its methods, but gets %q", got)
	}
}
