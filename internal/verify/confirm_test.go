package verify

import (
	"testing"
	"time"

	"github.com/testguard/testguard/internal/gotool"
)

func TestNumberOfRuns(t *testing.T) {
	for name, c := range map[string]struct {
		options Options
		each    time.Duration
		want    int
	}{
		"a quick test":          {Options{}, time.Second, 5},
		"a test of middle size": {Options{}, 12 * time.Second, 3},
		"a slow test":           {Options{}, time.Minute, 2},
		"in haste":              {Options{Hasty: true}, time.Second, 2},
	} {
		n := 0
		for c.options.repeats(n, time.Duration(n)*c.each) {
			n++
		}
		if n != c.want {
			t.Errorf("%s: %d runs, want %d", name, n, c.want)
		}
	}
}

func TestWeigh(t *testing.T) {
	test := plain("TestFee")
	f := &failure{result: result{owner: test}, name: "TestFee/low"}
	for name, c := range map[string]struct {
		side   side
		n      int
		ran    string
		status gotool.Status
		want   doubt
	}{
		"it passes on the base":              {base, 0, f.name, gotool.Passed, confirmed},
		"it has another name on the base":    {base, 0, "TestFee/cheap", gotool.Passed, confirmed},
		"it is skipped on the base":          {base, 0, f.name, gotool.Skipped, unproven},
		"it fails on the base at once":       {base, 0, f.name, gotool.Failed, alreadyRed},
		"it fails on the base later":         {base, 4, f.name, gotool.Failed, flaky},
		"it fails again on the new code":     {mixed, 1, f.name, gotool.Failed, confirmed},
		"it passes once on the new code":     {mixed, 4, f.name, gotool.Passed, flaky},
		"another case fails on the new code": {mixed, 1, "TestFee/high", gotool.Failed, flaky},
		"the head's own test fails too":      {head, 4, f.name, gotool.Failed, shown},
		"the head's own test passes":         {head, 4, f.name, gotool.Passed, confirmed},
	} {
		o := outcome{results: map[string]result{c.ran: {owner: test, status: c.status}}}
		if got := f.weigh(c.side, c.n, o); got != c.want {
			t.Errorf("%s: doubt %d, want %d", name, got, c.want)
		}
	}
}
