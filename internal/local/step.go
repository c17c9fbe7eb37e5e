package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/local/e2e"
)

// A step is the uncommitted work, as it was before the tests ran.
type step struct {
	head     git.Commit
	disk     worktree.Snapshot
	changes  []change.File // from head to disk
	deposits e2e.Deposits
}

// begin refuses the states in which a commit of everything, or a revert, would take more than the user's own edits.
func (l *Loop) begin() (s step, err error) {
	if err := l.idle(); err != nil {
		return s, err
	}
	if s.head, err = l.Repo.Lookup("HEAD"); err != nil {
		return s, err
	}
	if !s.head.Exists() {
		return s, errors.New("there is no commit to go back to: make the first one with guard test and git commit")
	}
	if s.disk, err = l.Snapshot(); err != nil {
		return s, err
	}
	if hidden, err := l.Diff(s.disk.Visible, s.disk.Tree); err != nil || len(hidden) > 0 {
		return s, cmp.Or(err, fmt.Errorf("assume-unchanged or skip-worktree hides edits to %s: clear it with git update-index, or use guard test --staged and git commit", Few(worktree.Paths(hidden))))
	}
	if s.changes, err = l.Diff(s.head.ID, s.disk.Tree); err == nil {
		s.deposits, err = e2e.Read(l.Root)
	}
	return s, err
}

// settle calls act, if the checkout is as the step found it and nobody has asked
// to stop. Meanwhile, no other guard changes the checkout.
func (l *Loop) settle(ctx context.Context, s step, act func() error) error {
	unlock, err := l.Lock(ctx)
	if err != nil {
		return untouched(err)
	}
	defer unlock()
	if err := cmp.Or(context.Cause(ctx), l.still(s)); err != nil {
		return untouched(err)
	}
	return act()
}

func (l *Loop) still(s step) error {
	if head, err := l.Repo.Git("rev-parse", "HEAD"); err != nil || head != s.head.ID {
		return cmp.Or(err, errors.New("HEAD moved while the tests ran"))
	}
	return cmp.Or(l.idle(), l.unchanged(s.disk.Tree))
}

func (l *Loop) idle() error {
	if operation := l.Busy(); operation != "" {
		return fmt.Errorf("git is in the middle of a %s: finish or abort it first", operation)
	}
	return nil
}

// commit commits tree, unless guard stops it against HEAD.
func (l *Loop) commit(ctx context.Context, s step, tree, message string, reason Reason) error {
	id, err := l.Record(tree, message, s.head.ID)
	if err != nil {
		return untouched(err)
	}
	stops, err := l.Stops(ctx, s.head.ID, id)
	if err != nil {
		return untouched(err)
	}
	if stops = l.Accepted().Without(stops); len(stops) > 0 {
		l.Show(stops)
		return l.Refuse("The tests pass, but they check less than at HEAD. Nothing was committed or reverted. If that is intended, a person runs guard accept.")
	}
	if message, err = l.Explain(message, reason); err != nil {
		return untouched(err)
	}
	return l.settle(ctx, s, func() error {
		c, err := l.Commit(tree, message)
		if c.Summary == "" {
			return untouched(err)
		}
		if len(c.Untracked) > 0 { // Every one, since any may be a secret.
			l.Say("Untracked until now: %s.", strings.Join(c.Untracked, ", "))
		}
		if c.Attempt.ID != "" {
			l.offer("Other content was staged for "+Few(c.Replaced)+", and is saved.", c.Attempt)
		}
		l.Say("Committed %s", c.Summary)
		return err
	})
}

func untouched(err error) error { return fmt.Errorf("%w. Nothing was committed or reverted", err) }
