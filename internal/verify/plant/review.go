package plant

import (
	"cmp"
	"context"
	"slices"

	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/verify/plant/bug"
)

// maxGaps is how many are reported, each in another function.
const maxGaps = 5

// A review is the search for gaps.
type review struct {
	waiting, tried []*trial
}

func (s *search) isChanged(b *bug.Bug) bool {
	return b.Kind != bug.Probe && !b.Incidental && b.Touches(s.Changed[b.Path])
}

// changedBugs returns the bugs in changed lines, in an order that gives every function its turn early.
func (s *search) changedBugs() []*trial {
	bugs := sets.Where(s.bugs, func(t *trial) bool { return s.isChanged(t.Bug) })
	slices.SortStableFunc(bugs, func(a, b *trial) int { return cmp.Compare(a.Kind, b.Kind) })
	turn, seen := map[*trial]int{}, map[[2]string]int{}
	for _, t := range bugs {
		turn[t] = seen[t.place()]
		seen[t.place()]++
	}
	// One package at a time, since each must be built first.
	slices.SortStableFunc(bugs, func(a, b *trial) int { return cmp.Or(cmp.Compare(a.dir, b.dir), turn[a]-turn[b]) })
	return bugs
}

func (t *trial) place() [2]string { return [2]string{t.dir, t.Function} }

func (r *review) missed() []*trial {
	return sets.Where(r.tried, func(t *trial) bool { return t.fate == missed })
}

// reviewMore tries some more bugs, puts the missed ones to any suite that was opened since, and confirms the gaps to report.
func (s *search) reviewMore(ctx context.Context, batch int) error {
	r := &s.review
	bugs := r.waiting[:min(batch, len(r.waiting))]
	for _, t := range bugs {
		if err := s.open(ctx, t.dir); err != nil {
			return err
		}
	}
	r.waiting, r.tried = r.waiting[len(bugs):], append(r.tried, bugs...)
	if err := s.tryAll(ctx, r.missed(), s.ask); err != nil {
		return err
	}
	_, err := s.gaps(func(t *trial) error { return s.confirm(ctx, t, nil) })
	return err
}

// gaps returns the most telling of the bugs that are surely missed, and calls confirm on each that it considers.
func (s *search) gaps(confirm func(*trial) error) (gaps []Gap, _ error) {
	bugs := s.review.missed()
	sortByRank(bugs, func(t *trial) []int { return []int{int(t.Kind), penalty(!t.ran)} })
	shown := map[[2]string]bool{}
	for _, t := range bugs {
		if shown[t.place()] || len(gaps) == maxGaps {
			continue
		}
		if err := confirm(t); err != nil {
			return nil, err
		}
		if u := s.unnoticed(t, []string{t.dir}); u != nil {
			shown[t.place()], gaps = true, append(gaps, Gap{*u, t.Function})
		}
	}
	return gaps, nil
}

func (s *search) concludeReview() {
	r := &s.result
	r.Gaps, _ = s.gaps(func(*trial) error { return nil })
	r.Left = len(s.review.waiting)
	for _, t := range s.review.tried {
		testers := s.graph.testers(t.dir)
		switch {
		case t.fate == caught:
			r.Caught++
		case t.fate == undecided || slices.ContainsFunc(testers, func(dir string) bool { return s.suites[dir] != nil && !s.suites[dir].usable }):
			r.Undecided++
		case len(t.asked) < len(testers): // It is not missed until all have missed it.
			r.Left++
		default:
			r.Missed++
		}
	}
}
