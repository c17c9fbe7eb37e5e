package plant

import (
	"slices"
	"testing"
	"time"

	"github.com/testguard/testguard/internal/verify/plant/bug"
	"github.com/testguard/testguard/internal/verify/plant/lab"
)

// surveyed returns a unit that reaches the bug with the number 1.
func surveyed(ending lab.Ending, took time.Duration) *unit {
	return &unit{usual: lab.Run{Ending: ending, Reach: map[int]bool{1: true}, Usage: lab.Usage{CPU: took, Wall: took}}}
}

func TestTheWholeSuiteStandsInForUnitsThatHangOrAreSlower(t *testing.T) {
	a, b, c := surveyed(lab.Passed, time.Second), surveyed(lab.Passed, time.Second), surveyed(lab.Passed, time.Second)
	quick, slow, red := surveyed(lab.Passed, time.Second), surveyed(lab.Passed, time.Minute), surveyed(lab.Failed, time.Second)
	for name, tt := range map[string]struct {
		suite
		want []*unit
	}{
		"a unit does not reach the bug": {suite{units: []*unit{a, {}}}, []*unit{a}},
		"a unit hangs":                  {suite{units: []*unit{surveyed(lab.Contained, 0), a}, whole: slow}, []*unit{a, slow}},
		"the whole is quicker":          {suite{units: []*unit{a, b, c}, whole: quick, isQuick: true}, []*unit{a, quick}},
		"the whole is slower":           {suite{units: []*unit{a, b, c}, whole: slow, isQuick: true}, []*unit{a, b, c}},
		"the whole fails":               {suite{units: []*unit{a, b, c}, whole: red, isQuick: true}, []*unit{a, b, c}},
	} {
		planted := &trial{Bug: &bug.Bug{ID: 1}}
		if got := tt.shorten(tt.reaching(planted), planted); !slices.Equal(got, tt.want) {
			t.Errorf("%s: got %v, want %v", name, got, tt.want)
		}
	}
}

func TestABugIsCalledUnnoticedOnlyAsFarAsItWasSurelyMissed(t *testing.T) {
	const unsaid = -1
	own, user := &suite{usable: true}, &suite{usable: true}
	s := &search{suites: map[string]*suite{"own": own, "user": user}}
	s.graph.testers = func(string) []string { return []string{"own", "user"} }
	for name, c := range map[string]struct {
		asked  map[*suite]depth
		fate   fate
		needed []string
		notRun int
	}{
		"all have missed it":            {asked: map[*suite]depth{own: surely, user: surely}},
		"a far suite missed it once":    {asked: map[*suite]depth{own: surely, user: once}, needed: []string{"own"}, notRun: 1},
		"a needed suite missed it once": {asked: map[*suite]depth{own: once, user: surely}, needed: []string{"own"}, notRun: unsaid},
		"none was asked":                {notRun: unsaid},
		"it hung":                       {asked: map[*suite]depth{own: surely, user: surely}, fate: undecided, notRun: unsaid},
	} {
		got := unsaid
		if u := s.unnoticed(&trial{Bug: &bug.Bug{}, fate: c.fate, asked: c.asked}, c.needed); u != nil {
			got = u.PackagesNotRun
		}
		if got != c.notRun {
			t.Errorf("%s: got %d, want %d", name, got, c.notRun)
		}
	}
}

func TestABugThatAFlakyTestReachesIsUndecided(t *testing.T) {
	planted := &trial{Bug: &bug.Bug{ID: 1}}
	if err := planted.meet(t.Context(), []*unit{{flaky: true}}); err != nil || planted.fate != undecided || planted.ran {
		t.Errorf("got %+v, %v", planted, err)
	}
}
