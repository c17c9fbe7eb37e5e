package plant

import (
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/verify/plant/lab"
)

const (
	// A suite is cut into as many units as can be started in this time, up to maxUnits.
	startTime = 2 * time.Second
	maxUnits  = 100
	// patience is how long tests may take and still be run again for mere caution.
	patience = 10 * time.Second
)

// A suite is the head's tests of one package. One that cannot run is not usable.
type suite struct {
	usable  bool
	isQuick bool // see shorten
	units   []*unit
	whole   *unit // all the tests in one process, as go test runs them; surveyed when first needed
}

// open builds the suite in dir, unless it is open, and learns what each of its units reaches.
func (s *search) open(ctx context.Context, dir string) error {
	if s.suites[dir] != nil || !s.graph.packages[dir].HasTests() {
		return nil
	}
	opened := &suite{}
	s.Say("Building the new tests in %s with planted bugs", dir)
	program, err := s.build(ctx, dir)
	if err == nil && program != nil {
		err = s.survey(ctx, dir, opened, program)
	}
	if err == nil {
		s.suites[dir] = opened
	}
	return err
}

func (s *search) survey(ctx context.Context, dir string, opened *suite, program *lab.Program) error {
	listing, err := program.Run(ctx, lab.Trial{Flags: []string{"-list=."}})
	if err != nil {
		return err
	}
	if listing.Ending != lab.Passed {
		s.trouble("the tests in %s fail before any starts", dir)
		return nil
	}
	own, _ := s.Runner.Line().Value("run")
	names := slices.DeleteFunc(regexp.MustCompile(`(?m)^(Test|Example|Fuzz)[\pL\pN_]*$`).FindAllString(listing.Output, -1), func(name string) bool {
		whole, subtests := analyzer.MatchPattern(own, name)
		return own != "" && !whole && len(subtests) == 0
	})
	unitOf := func(tests ...string) *unit {
		return &unit{program: program, tests: tests, limit: lab.Waiting(patience), flags: []string{"-run=" + gotool.Pattern(tests...)}}
	}
	count := min(max(int(startTime/(listing.Usage.CPU+time.Millisecond)), 2), maxUnits)
	var units []*unit
	for tests := range slices.Chunk(names, min(len(names)/count+1, maxUnits)) {
		units = append(units, unitOf(tests...))
	}
	// A test that fails or hangs must not hide what the others of its unit catch.
	for len(units) > 0 {
		if err := each(ctx, units, func(ctx context.Context, u *unit) error { return u.survey(ctx) }); err != nil {
			return err
		}
		var singles []*unit
		for _, u := range units {
			if u.usual.Ending == lab.Passed || len(u.tests) == 1 {
				opened.units = append(opened.units, u)
				continue
			}
			for _, test := range u.tests {
				singles = append(singles, unitOf(test))
			}
		}
		units = singles
	}
	var took, waited time.Duration
	needsOrder := false
	for _, u := range opened.units {
		took, waited = took+u.usual.Usage.CPU, waited+u.usual.Usage.Wall
		if u.usual.Ending == lab.Failed {
			if err := u.steady(ctx); err != nil {
				return err
			}
		}
		needsOrder = needsOrder || u.usual.Ending != lab.Passed // It may pass after another test.
	}
	if opened.usable = true; needsOrder || len(opened.units) > 1 && took < patience {
		opened.whole = &unit{program: program, tests: names, limit: lab.Waiting(waited + patience), flags: []string{"-run=" + own}}
	}
	// Where starting a process is much of a unit's cost, the whole suite is soon cheaper than its parts.
	opened.isQuick = opened.whole != nil && !needsOrder && waited < patience && took < 4*time.Duration(len(opened.units))*listing.Usage.CPU
	if opened.isQuick || slices.ContainsFunc(opened.units, (*unit).hangs) {
		return opened.whole.surveyOnce(ctx)
	}
	return nil
}

// shorten puts the whole suite in place of all but the first of units, if that is quicker.
func (s *suite) shorten(units []*unit, t *trial) []*unit {
	canStandIn := s.isQuick && s.whole.usual.Ending == lab.Passed && !s.whole.flaky && s.whole.usual.Reach[t.ID]
	if !canStandIn || len(units) < 3 {
		return units
	}
	var apart lab.Usage
	for _, u := range units[1:] {
		apart.CPU, apart.Wall = apart.CPU+u.usual.Usage.CPU, apart.Wall+u.usual.Usage.Wall
	}
	if whole := s.whole.usual.Usage; whole.CPU < apart.CPU && whole.Wall < apart.Wall {
		return []*unit{units[0], s.whole}
	}
	return units
}

func (u *unit) hangs() bool { return u.usual.Ending == lab.Contained }

// reaching returns the units in which a bug would have an effect. The whole suite stands in for one that hangs.
func (s *suite) reaching(t *trial) []*unit {
	units := sets.Where(s.units, func(u *unit) bool { return u.usual.Reach[t.ID] })
	if slices.ContainsFunc(units, (*unit).hangs) {
		return append(slices.DeleteFunc(units, (*unit).hangs), s.whole)
	}
	return units
}
