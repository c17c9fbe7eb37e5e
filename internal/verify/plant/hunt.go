package plant

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/verify/plant/bug"
	"github.com/testguard/testguard/internal/verify/plant/lab"
)

// A hunt is the search for a witness to one Loss.
type hunt struct {
	Loss
	old     *unit
	started bool
	done    bool     // nothing is left to try, or the old tests cannot be trusted
	waiting []*trial // what the old tests reach, the likeliest first
	hopeful []*trial // they caught it once, and the head's tests missed it once
	witness *trial
	probes  []*trial // the lines that they reach in every run
	tried   int
}

func (h *hunt) isOver() bool { return h.done || h.witness != nil }

// closest returns the packages without whose tests nothing is said of a bug: its own, the
// old test's, and those to which the change may have moved that test.
func (s *search) closest(h *hunt, t *trial) []string {
	return slices.AppendSeq([]string{t.dir, h.Dir}, maps.Keys(s.Edited))
}

// advance checks a hunt's witness against any suite that was opened since, and without one tries some more bugs.
func (s *search) advance(ctx context.Context, h *hunt, batch int) error {
	if !h.started && !h.done {
		if err := s.start(ctx, h); err != nil {
			return err
		}
	}
	if err := s.elect(ctx, h); err != nil || h.witness != nil {
		return err
	}
	if err := s.confirmProbes(ctx, h); err != nil || h.done {
		return err
	}
	bugs := h.waiting[:min(batch, len(h.waiting))]
	var mu sync.Mutex
	hopeful := map[*trial]bool{}
	err := s.tryAll(ctx, bugs, func(ctx context.Context, t *trial) error {
		ok, err := h.catches(ctx, t, false)
		if ok {
			err = s.ask(ctx, t)
		}
		mu.Lock()
		defer mu.Unlock()
		if hopeful[t] = ok; err == nil {
			h.tried++
		}
		return err
	})
	if err != nil {
		return err
	}
	h.waiting, h.hopeful = h.waiting[len(bugs):], sets.Where(bugs, func(t *trial) bool { return hopeful[t] })
	err = s.elect(ctx, h)
	h.done = h.done || err == nil && h.witness == nil && len(h.waiting) == 0
	return err
}

// start learns what the old tests reach, and orders those bugs.
func (s *search) start(ctx context.Context, h *hunt) error {
	if err := cmp.Or(h.old.survey(ctx), s.open(ctx, h.Dir)); err != nil {
		return err
	}
	reach := h.old.usual.Reach
	for n := 1; h.old.needsRepeat(n); n++ {
		again, err := h.old.repeat(ctx)
		if err != nil {
			return err
		}
		maps.DeleteFunc(reach, func(id int, _ bool) bool { return !again[id] })
	}
	if h.started = true; h.old.flaky || h.old.usual.Ending != lab.Passed {
		h.done = true
		return nil
	}
	for _, t := range s.bugs {
		switch {
		case !reach[t.ID]:
		case t.Kind == bug.Probe:
			h.probes = append(h.probes, t)
		default:
			h.waiting = append(h.waiting, t)
		}
	}
	// What few new tests reach is the likeliest to be missed. The rest prefers what a reviewer will understand.
	sortByRank(h.waiting, func(t *trial) []int {
		name := t.Function[strings.LastIndexByte(t.Function, '.')+1:]
		return []int{len(s.reaching(t)), penalty(t.Incidental), penalty(!strings.Contains(h.Text, name)), penalty(t.dir != h.Dir), int(t.Kind)}
	})
	return nil
}

// sortByRank puts the lowest first. It asks for each rank once, since other trials may change them meanwhile.
func sortByRank[T comparable](items []T, rankOf func(T) []int) {
	ranks := map[T][]int{}
	for _, item := range items {
		ranks[item] = rankOf(item)
	}
	slices.SortStableFunc(items, func(a, b T) int { return slices.Compare(ranks[a], ranks[b]) })
}

func penalty(is bool) int {
	if is {
		return 1
	}
	return 0
}

// catches reports whether the lost check fails with a bug that may yet be a witness.
func (h *hunt) catches(ctx context.Context, t *trial, alone bool) (bool, error) {
	if t.fate != missed {
		return false, nil
	}
	t.ran = true
	fate, failures, err := h.old.try(ctx, t.ID, alone)
	return fate == caught && h.Fits(failures), err
}

// elect keeps the witness if it still stands, or else takes the first hopeful bug that does.
func (s *search) elect(ctx context.Context, h *hunt) error {
	if t := h.witness; t != nil {
		if err := s.confirm(ctx, t, nil); err != nil || t.fate == missed {
			return err
		}
	}
	for h.witness = nil; len(h.hopeful) > 0 && h.witness == nil && !h.done; h.hopeful = h.hopeful[1:] {
		t := h.hopeful[0]
		if err := s.confirm(ctx, t, s.closest(h, t)); err != nil {
			return err
		}
		stands := s.unnoticed(t, s.closest(h, t)) != nil
		for n := 0; stands && h.old.needsRepeat(n); n++ {
			_, errWithout := h.old.repeat(ctx)
			again, err := h.catches(ctx, t, true)
			if err := cmp.Or(errWithout, err); err != nil {
				return err
			}
			stands, h.done = again && !h.old.flaky, h.old.flaky
		}
		if stands {
			h.witness = t
		}
	}
	return nil
}

// confirmProbes keeps the lines that only the old tests reach.
func (s *search) confirmProbes(ctx context.Context, h *hunt) error {
	for _, t := range h.probes {
		if err := s.confirm(ctx, t, s.closest(h, t)); err != nil {
			return err
		}
	}
	h.probes = slices.DeleteFunc(h.probes, func(t *trial) bool { return t.fate != missed })
	return nil
}

// claims returns what would be reported for a hunt now.
func (h *hunt) claims() []*trial {
	switch {
	case h.witness != nil:
		return []*trial{h.witness}
	case h.old == nil || h.old.flaky:
		return nil
	}
	return h.probes
}

func (s *search) evidence(h *hunt) Evidence {
	e := Evidence{Tried: h.tried}
	for _, t := range h.claims() {
		u := s.unnoticed(t, s.closest(h, t))
		if u != nil && e.Unnoticed == nil {
			e.Unnoticed = u
		}
		if u != nil && u.Path == e.Unnoticed.Path {
			e.Unnoticed.Lines = append(e.Unnoticed.Lines, t.Lines...)
		}
	}
	if u := e.Unnoticed; u != nil && len(u.Lines) > 0 {
		u.Lines = slices.Compact(slices.Sorted(slices.Values(u.Lines)))
		u.Line = u.Lines[0]
	}
	e.Unfinished = e.Unnoticed == nil && !h.done
	return e
}
