package plant

import (
	"context"
	"slices"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/verify/plant/bug"
	"github.com/testguard/testguard/internal/verify/plant/lab"
)

// A fate is what tests made of a bug.
type fate uint8

const (
	missed    fate = iota // by those that were asked so far
	caught                // a probe is caught by being reached
	undecided             // it hung or the like, or a flaky test reaches it
)

// A depth is how thoroughly a suite has missed a bug.
type depth uint8

const (
	once depth = iota + 1
	surely
)

// A trial is a bug, and what the head's tests have made of it.
type trial struct {
	*bug.Bug
	dir   string
	fate  fate
	asked map[*suite]depth
	ran   bool // it was switched on, on either side
}

// shallow returns the open suites that hold a bug, and have not missed it to some depth.
func (s *search) shallow(t *trial, d depth) (suites []*suite) {
	for _, dir := range s.graph.testers(t.dir) {
		if open := s.suites[dir]; open != nil && open.usable && t.asked[open] < d {
			suites = append(suites, open)
		}
	}
	return suites
}

// reaching returns the units of the open suites that reach a bug.
func (s *search) reaching(t *trial) (units []*unit) {
	for _, open := range s.shallow(t, surely+1) {
		units = append(units, open.reaching(t)...)
	}
	return units
}

// ask puts a bug once to each open suite.
func (s *search) ask(ctx context.Context, t *trial) error {
	for _, open := range s.shallow(t, once) {
		units := open.reaching(t)
		// The likeliest first: what caught a bug nearby, what the change edits, and what reaches little else.
		sortByRank(units, func(u *unit) []int {
			isEdited := slices.ContainsFunc(u.tests, func(test string) bool { return slices.Contains(s.Edited[t.dir], test) })
			return []int{-u.score(t.Function, 0), penalty(!isEdited), len(u.usual.Reach)}
		})
		if err := t.meet(ctx, open.shorten(units, t)); err != nil {
			return err
		}
		t.asked[open] = once
	}
	return nil
}

// meet runs units until one of them decides a bug's fate.
func (t *trial) meet(ctx context.Context, units []*unit) (err error) {
	for _, u := range units {
		switch {
		case t.fate != missed:
			return nil
		case t.Kind == bug.Probe:
			t.fate = caught
		case !u.flaky:
			t.ran = true
			if t.fate, _, err = u.try(ctx, t.ID, false); err != nil {
				return err
			}
			if t.fate == caught {
				u.score(t.Function, 1)
			}
		}
	}
	if t.fate == missed && slices.ContainsFunc(units, func(u *unit) bool { return u.flaky }) {
		t.fate = undecided
	}
	return nil
}

// confirm opens those of dirs that hold a bug, and makes sure that the open suites miss it. A test may
// catch it only now and then, or only after another test has run.
func (s *search) confirm(ctx context.Context, t *trial, dirs []string) error {
	for _, dir := range s.graph.testers(t.dir) {
		if err := s.ask(ctx, t); err != nil || t.fate != missed {
			return err
		}
		if slices.Contains(dirs, dir) {
			if err := s.open(ctx, dir); err != nil {
				return err
			}
		}
	}
	if err := s.ask(ctx, t); err != nil {
		return err
	}
	for _, open := range s.shallow(t, surely) {
		if t.fate != missed {
			break
		}
		units := open.reaching(t)
		if whole := open.whole; whole != nil {
			if err := whole.surveyOnce(ctx); err != nil {
				return err
			}
			if whole.usual.Reach[t.ID] && whole.usual.Ending == lab.Passed {
				units = []*unit{whole}
			} else if whole.usual.Reach[t.ID] && !whole.flaky {
				units = append(units, whole)
			}
		}
		if err := t.meet(ctx, slices.Repeat(units, 2)); err != nil {
			return err
		}
		t.asked[open] = surely
	}
	return nil
}

// unnoticed describes a bug if it is surely missed, by the suites in dirs among others.
func (s *search) unnoticed(t *trial, dirs []string) *finding.Unnoticed {
	u := &finding.Unnoticed{Path: t.Path, Line: t.Line, Before: t.Before, After: t.After}
	testers := s.graph.testers(t.dir)
	for _, dir := range testers {
		if t.asked[s.suites[dir]] == surely {
			continue
		}
		if u.PackagesNotRun++; slices.Contains(dirs, dir) || u.PackagesNotRun == len(testers) {
			return nil
		}
	}
	if t.fate != missed {
		return nil
	}
	return u
}
