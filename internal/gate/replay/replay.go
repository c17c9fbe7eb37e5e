// Package replay runs the comparison over merged history, so that a team can
// learn what guard would cost before turning it on.
package replay

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/internal/compare"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/settings"
)

// DefaultCount is how many commits are replayed when nothing else limits them.
const DefaultCount = 300

// Options say which commits to replay.
type Options struct {
	Dir   string
	Range string       // a revision or A..B; HEAD if empty
	Count int          // at most this many, if above zero
	Since string       // a date as git reads it
	Tier  finding.Tier // if set, only its stops are listed
}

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

// Select lists the first-parent commits that have a parent. All are judged by
// today's settings, so that a setting can be tried before it is committed.
func Select(ctx context.Context, o Options) (History, error) {
	r, err := git.Open(ctx, o.Dir)
	if err != nil {
		return History{}, err
	}
	defer r.Close()
	h := History{dir: o.Dir, tier: o.Tier}
	if h.IDs, err = list(r, o); err != nil {
		return History{}, err
	}
	if n := len(h.IDs); n > 0 {
		oldest, err := r.Lookup(h.IDs[n-1])
		if err != nil {
			return History{}, err
		}
		parent, err := r.Lookup(oldest.ID + "^")
		if err != nil {
			return History{}, err
		}
		if !parent.Exists() {
			h.IDs, h.Shallow = h.IDs[:n-1], len(oldest.Parents) > 0
		}
	}
	h.settings, err = presentSettings(r)
	// Advice on tests that were merged long ago says nothing of what guard would cost.
	h.settings.Rules = maps.Collect(maps.All(h.settings.Rules))
	h.settings.Rules[finding.TestQuality] = finding.Off
	return h, err
}

func list(r *git.Repo, o Options) ([]string, error) {
	from, to, isRange := strings.Cut(strings.Replace(o.Range, "...", "..", 1), "..")
	tip, err := r.Resolve(cmp.Or(to, from, "HEAD"))
	if isRange && to == "" {
		tip, err = r.Resolve("HEAD")
	}
	if err != nil {
		return nil, err
	}
	args := []string{"rev-list", "--first-parent", tip.ID}
	if isRange {
		start, err := r.Resolve(cmp.Or(from, "HEAD"))
		if err != nil {
			return nil, err
		}
		args = append(args, "^"+start.ID)
	}
	if o.Since != "" {
		age, err := since(r, o.Since)
		if err != nil {
			return nil, err
		}
		args = append(args, age)
	} else if !isRange {
		o.Count = cmp.Or(o.Count, DefaultCount)
	}
	if o.Count > 0 {
		args = append(args, "--max-count="+strconv.Itoa(o.Count))
	}
	out, err := r.Git(append(args, "--")...)
	return strings.Fields(out), err
}

// since returns rev-list's flag for a date. Its own --since would take nonsense
// to mean now, and a bare day to mean this hour of that day.
func since(r *git.Repo, date string) (string, error) {
	if _, err := time.Parse(time.DateOnly, date); err == nil {
		date += " 00:00:00"
	}
	seconds, err := r.Git("-c", "guard.since="+date, "config", "--type=expiry-date", "guard.since")
	if err != nil {
		return "", fmt.Errorf("--since %q is not a date: write it as 2026-01-31 or '3 months ago'", date)
	}
	return "--max-age=" + seconds, nil
}

func presentSettings(r *git.Repo) (settings.Settings, error) {
	if _, err := r.Root(); err == nil {
		tree, err := r.WorkTree()
		if err != nil {
			return settings.Settings{}, err
		}
		return settings.Load(tree)
	}
	head, err := r.Lookup("HEAD")
	if err != nil {
		return settings.Settings{}, err
	}
	return settings.Load(r.Tree(head))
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
