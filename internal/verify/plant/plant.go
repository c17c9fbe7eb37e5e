// Package plant asks which small bugs a change's tests would miss.
//
// A bug is caught if a test fails with it and not without. A witness to a loss is a
// bug that the old test catches and the head's tests miss. A gap is a bug in a changed
// line that they miss. A run reaches a bug if the bug would have changed a value in it.
//
// Package bug puts all bugs into the code at once, and package lab builds and runs it.
// Finding nothing proves nothing, so every doubt is settled by claiming less.
package plant

import (
	"context"
	"errors"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/verify/plant/lab"
)

// A Job says what to look for, and where.
type Job struct {
	// Tool builds, and Runner runs the change's code. With any Losses, their tree
	// holds the old tests and the head's code at first; otherwise the head.
	Tool, Runner gotool.Runner
	Temp         string
	// ToHead moves the old tests' tree to a folder that it returns, and puts the head in its place.
	ToHead func(context.Context) (oldRoot string, err error)

	Losses  []Loss
	Changed map[string]map[int]bool // the change's own lines, by path
	// Edited has the folders whose tests the change touches, with those of the test functions that are known.
	Edited map[string][]string
	Spares func(path string) bool // files to plant nothing in

	Budget time.Duration
	Say    func(format string, args ...any)
}

// A Loss is some old tests of one package that pass, and that the head checks less than.
type Loss struct {
	Dir   string
	Flags []string // for go test, to select them
	Text  string   // what was lost; the functions that it names are tried first
	// Fits reports whether a failure, as lab.Run.Failures describes it, is that of the lost check.
	Fits func(failures []string) bool
}

// A Result is what was found before the budget ran out.
type Result struct {
	Evidence []Evidence // for each Loss
	Gaps     []Gap
	// Of the bugs in changed lines, how many were caught and missed, hung or met a flaky test, and were not got to.
	Caught, Missed, Undecided, Left int
	// Run counts the bugs that were switched on, and Withdrawn those that did not compile.
	Run, Withdrawn int
	OutOfTime      bool
	// Troubles says why tests could not be asked.
	Troubles []string
}

// Evidence is the result for one Loss.
type Evidence struct {
	Unnoticed  *finding.Unnoticed
	Tried      int
	Unfinished bool
}

// A Gap is a bug in a changed line that the head's tests miss.
type Gap struct {
	finding.Unnoticed
	Function string
}

// A search is the state of one Job.
type search struct {
	Job
	lab     *lab.Lab
	graph   graph
	files   []*file
	bugs    []*trial // by ID, less one
	suites  map[string]*suite
	hunts   []*hunt
	review  review
	result  Result
	lastSay time.Time
}

// Run carries out a job. An error means that it could not go on; the Result holds what it had found.
func Run(ctx context.Context, job Job) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, job.Budget)
	defer cancel()
	s := &search{Job: job, suites: map[string]*suite{}, lastSay: time.Now()}
	for _, loss := range job.Losses {
		s.hunts = append(s.hunts, &hunt{Loss: loss})
	}
	err := s.prepare(ctx)
	// Each question gets a turn in each round, so that one without an answer starves no other.
	for batch, busy := 2*runtime.GOMAXPROCS(0), true; busy && err == nil; batch = min(2*batch, 256) {
		busy, err = s.round(ctx, batch)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		s.result.OutOfTime, err = true, nil
	}
	s.conclude()
	return s.result, err
}

func (s *search) round(ctx context.Context, batch int) (busy bool, err error) {
	for _, h := range s.hunts {
		if err := s.advance(ctx, h, batch); err != nil {
			return false, err
		}
		busy = busy || !h.isOver()
	}
	if err := s.reviewMore(ctx, 4*batch); err != nil {
		return false, err
	}
	widened, err := s.widen(ctx)
	return busy || widened || len(s.review.waiting) > 0, err
}

// widen opens the nearest suite that could still catch a bug that would be reported, if there is one.
func (s *search) widen(ctx context.Context) (bool, error) {
	standing := s.review.missed()
	for _, h := range s.hunts {
		standing = append(standing, h.claims()...)
	}
	for _, t := range standing {
		for _, dir := range s.graph.testers(t.dir) {
			if s.suites[dir] == nil {
				return true, s.open(ctx, dir)
			}
		}
	}
	return false, nil
}

func (s *search) conclude() {
	for _, h := range s.hunts {
		s.result.Evidence = append(s.result.Evidence, s.evidence(h))
	}
	s.concludeReview()
	s.result.Run = s.countRun()
}

func (s *search) countRun() int { return len(sets.Where(s.bugs, func(t *trial) bool { return t.ran })) }

// tryAll calls try for each bug, on every core, and then says how far the search is.
func (s *search) tryAll(ctx context.Context, bugs []*trial, try func(context.Context, *trial) error) error {
	err := each(ctx, bugs, try)
	if time.Since(s.lastSay) > 2*time.Second {
		deadline, _ := ctx.Deadline()
		s.Say("Planting bugs: %d tried, %v left at most", s.countRun(), time.Until(deadline).Round(time.Second))
		s.lastSay = time.Now()
	}
	return err
}

// each keeps more going than there are cores, since a bug that hangs needs none. The lab shares them out.
func each[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4 * runtime.GOMAXPROCS(0))
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}
