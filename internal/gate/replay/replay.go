// Package replay runs the comparison over merged history, so that a team can
// learn what guard would cost before turning it on.
package replay

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/internal/compare"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/settings"
)

// A Commit is the verdict on one commit against its first parent.
type Commit struct {
	ID       string            `json:"head"`
	Parent   string            `json:"base"`
	Date     time.Time         `json:"date"`
	Subject  string            `json:"subject"`
	Verdict  report.Verdict    `json:"verdict"`
	Findings []finding.Finding `json:"findings"`

	isWhole bool // every stop is to be listed
}

// A History is the commits to replay, newest first.
type History struct {
	IDs []string
	// Shallow means that the clone ends before the commits that were asked for.
	Shallow bool

	dir      string
	tier     finding.Tier
	settings settings.Settings
}

// Run judges the commits in parallel, and hands them to visit in order. Only a
// few are held at a time, however long the history.
func (h History) Run(ctx context.Context, visit func(Commit) error) error {
	type task struct {
		id     string
		result chan Commit
	}
	workers := min(runtime.GOMAXPROCS(0)+1, 8, len(h.IDs)) // One more, since each also waits for its git.
	tasks, ordered := make(chan task), make(chan task, 16*workers)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(tasks)
		defer close(ordered)
		for _, id := range h.IDs {
			t := task{id, make(chan Commit, 1)}
			for _, queue := range []chan task{ordered, tasks} {
				select {
				case queue <- t:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
		}
		return nil
	})
	for range workers {
		group.Go(func() error {
			r, err := git.Open(ctx, h.dir)
			if err != nil {
				return err
			}
			defer r.Close()
			for t := range tasks {
				commit, err := h.judge(r, t.id)
				if err != nil {
					return fmt.Errorf("commit %.12s: %w", t.id, err)
				}
				t.result <- commit
			}
			return nil
		})
	}
	group.Go(func() error {
		for t := range ordered {
			select {
			case commit := <-t.result:
				if err := visit(commit); err != nil {
					return err
				}
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	return group.Wait()
}

func (h History) judge(r *git.Repo, id string) (Commit, error) {
	head, err := r.Resolve(id)
	if err != nil {
		return Commit{}, err
	}
	base, err := r.Parent(head)
	if err != nil {
		return Commit{}, err
	}
	change, err := r.Diff(r.Tree(base), r.Tree(head))
	if err != nil {
		return Commit{}, err
	}
	result, err := compare.Run(change, h.settings)
	commit := Commit{ID: id, Parent: base.ID, Date: head.Time, Subject: head.Subject, Verdict: report.Pass, Findings: result.Findings}
	if len(finding.Stops(result.Findings)) > 0 {
		commit.Verdict = report.Stop
	}
	return commit, err
}
