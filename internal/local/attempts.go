package local

import (
	"context"
	"errors"
	"fmt"

	"github.com/testguard/testguard/internal/git/worktree"
)

// offer says that work was saved, and how to get it back.
func (l *Loop) offer(what string, a worktree.Attempt) {
	l.Say("%s To get it back:", what)
	l.Say("    guard attempts restore %s", a.ID)
}

// ListAttempts prints each attempt's id, message and files, the newest first.
func (l *Loop) ListAttempts() error {
	all, err := l.Attempts()
	if err != nil {
		return err
	}
	if len(all) == 0 {
		l.Say("No attempt is saved.")
	}
	for _, a := range all {
		files, err := l.Taken(a)
		if err != nil {
			return err
		}
		l.Say("%s  %s: %s", a.ID, a.Message, Few(worktree.Paths(files)))
	}
	return nil
}

// RestoreAttempt brings back all of an attempt that later work is not in the way of.
func (l *Loop) RestoreAttempt(ctx context.Context, id string) error {
	a, err := l.FindAttempt(id)
	if err != nil {
		return err
	}
	unlock, err := l.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := l.idle(); err != nil {
		return err
	}
	r, err := l.Restore(ctx, a)
	if errors.Is(err, worktree.ErrHalfDone) {
		return err
	} else if err != nil {
		return fmt.Errorf("%w. Nothing was restored", err)
	}
	l.sayOf(r.Restored, "Restored: %s.")
	l.sayOf(r.Conflicted, "Merged with later commits, with conflicts to resolve: %s.")
	l.sayOf(r.Left, "Not restored, since later work is in the way: %s.")
	if len(r.Left) > 0 {
		l.Say("Move that work away or commit it, and restore again. To see the attempt: git show %s", a.Ref())
	}
	if len(r.Conflicted)+len(r.Left) > 0 {
		return ErrRefused
	}
	return nil
}

// DeleteAttempts removes attempts for good: all those named, or none if a name is wrong.
func (l *Loop) DeleteAttempts(ids []string) error {
	var found []worktree.Attempt
	for _, id := range ids {
		a, err := l.FindAttempt(id)
		if err != nil {
			return err
		}
		found = append(found, a)
	}
	for _, a := range found {
		if err := l.Delete(a); err != nil {
			return err
		}
		l.Say("Deleted %s.", a.ID)
	}
	return nil
}
