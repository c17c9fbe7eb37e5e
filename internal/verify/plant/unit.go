package plant

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/testguard/testguard/internal/verify/plant/lab"
)

// repeats is how often a result must show before it counts. A test that fails by the toss of a
// coin, five times with a bug and never in five without, comes once in a thousand.
const repeats = 5

// A unit is tests that run in one process, with what they do when no bug is on.
type unit struct {
	program *lab.Program
	flags   []string
	tests   []string   // of a suite's unit
	limit   *lab.Usage // on runs with no bug: a test may hang apart from the others
	usual   lab.Run
	flaky   bool

	mu    sync.Mutex
	kills map[string]int // bugs caught, by function
}

func (u *unit) survey(ctx context.Context) (err error) {
	u.usual, err = u.program.Run(ctx, lab.Trial{Flags: u.flags, Usual: u.limit})
	return err
}

// needsRepeat reports whether n runs are too few to go by. Two must do for slow tests.
func (u *unit) needsRepeat(n int) bool {
	isQuick := u.usual.Usage.Wall < patience/repeats
	return !u.flaky && !u.hangs() && (n < 2 || n < repeats && isQuick)
}

// repeat runs u again with no bug, and returns what that reached. Another result than the usual one makes it flaky.
func (u *unit) repeat(ctx context.Context) (map[int]bool, error) {
	run, err := u.program.Run(ctx, lab.Trial{Flags: u.flags, Usual: u.limit, Alone: true})
	if err == nil && (run.Ending != u.usual.Ending || !slices.Equal(run.Failures(), u.usual.Failures())) {
		u.flaky = true
	}
	return run.Reach, err
}

// steady finds out whether a unit that failed always fails so. The first failure may have come from a neighbour.
func (u *unit) steady(ctx context.Context) (err error) {
	if u.usual, err = u.program.Run(ctx, lab.Trial{Flags: u.flags, Usual: u.limit, Alone: true}); err != nil {
		return err
	}
	for n := 1; u.needsRepeat(n); n++ {
		reach, err := u.repeat(ctx)
		if err != nil {
			return err
		}
		maps.Copy(u.usual.Reach, reach)
	}
	return nil
}

// try runs u with a bug on. Where tests fail anyway, only a new failure catches it.
func (u *unit) try(ctx context.Context, id int, alone bool) (fate, []string, error) {
	flags := u.flags
	if u.usual.Ending == lab.Passed && u.tests != nil {
		flags = append([]string{"-failfast"}, flags...)
	}
	run, err := u.program.Run(ctx, lab.Trial{Flags: flags, Bug: id, Usual: &u.usual.Usage, Alone: alone})
	failures, usual := run.Failures(), u.usual.Failures()
	isNew := func(failure string) bool { return !slices.Contains(usual, failure) }
	switch {
	case err != nil:
		return missed, nil, err
	case run.Ending == lab.Contained:
		return undecided, nil, nil
	case run.Ending == lab.Failed && (u.usual.Ending == lab.Passed || slices.ContainsFunc(failures, isNew)):
		return caught, failures, nil
	}
	return missed, nil, nil
}

// score adds to the number of bugs that u has caught in a function, and returns it.
func (u *unit) score(function string, more int) int {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.kills == nil {
		u.kills = map[string]int{}
	}
	u.kills[function] += more
	return u.kills[function]
}

// surveyOnce is for a unit that is surveyed only if it is needed. If it hangs twice, it decides nothing.
func (u *unit) surveyOnce(ctx context.Context) error {
	if u.usual.Reach != nil {
		return nil
	}
	err := u.survey(ctx)
	if err == nil && u.usual.Ending != lab.Passed {
		err = u.steady(ctx)
	}
	u.flaky = u.flaky || u.hangs()
	return err
}
