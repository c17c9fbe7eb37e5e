package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/git/change"
)

// A Reversion is what Revert did.
type Reversion struct {
	Attempt  Attempt  // zero if nothing was saved
	Reverted []string // now as HEAD has them, on disk and in the index
	Left     []string // because a nested repository, or a file that is to stay, is in the way
}

// Revert undoes files, which are differences from HEAD to tree, a snapshot of
// the disk. It moves them to a new attempt. After any error but ErrHalfDone,
// the checkout is as it was.
func (w *Worktree) Revert(ctx context.Context, tree string, files []change.File, message string) (r Reversion, err error) {
	var swaps, filtered []swap
	for _, f := range files {
		s := swap{name: f.Path, filled: f.Base.Exists()}
		if f.Head.Exists() {
			if s.old, err = w.top().look(f.Path); err != nil {
				return r, err
			}
		}
		if isSubmodule(f) || s.old.exists() != f.Head.Exists() { // A sparse checkout has files that are not on disk.
			r.Left = append(r.Left, f.Path)
			continue
		}
		swaps = append(swaps, s)
		if s.old.exists() && s.old.mode.IsRegular() && s.old.id != f.Head.ID {
			filtered = append(filtered, s)
		}
	}
	swaps, blocked := w.feasible(swaps)
	r.Left = slices.Concat(r.Left, blocked)
	if len(swaps) == 0 {
		return r, nil
	}
	r.Reverted = namesOf(swaps)
	err = w.withScratch(func(scratch folder) error {
		// All that is slow, or runs the user's filters, comes before the first move.
		next := folder(scratch.path("next"))
		if err := w.checkout("HEAD", r.Reverted, next); err != nil {
			return err
		}
		for _, s := range swaps {
			if err := next.inherit(s.name, s.old); err != nil {
				return err
			}
		}
		j, err := w.journalOf(tree, r.Reverted, filtered)
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		a, err := w.save(j, message)
		if err != nil {
			return fmt.Errorf("cannot save the attempt, so nothing was reverted: %w", err)
		}
		r.Attempt = a
		e := exchange{top: w.top(), next: next, aside: w.folderOf(a)}
		return e.run(ctx, swaps, func() error { return w.stage("HEAD", r.Reverted) })
	})
	return r, err
}

func isSubmodule(f change.File) bool {
	return f.Base.Kind == change.Submodule || f.Head.Kind == change.Submodule
}

// journalOf describes the revert of names. It fails unless the disk still holds
// tree: so the states that were read before it are those that were tested.
func (w *Worktree) journalOf(tree string, names []string, filtered []swap) (j journal, err error) {
	j.work = tree
	var entries []string
	for _, s := range filtered {
		id, err := w.Git("hash-object", "-w", "--no-filters", "--", s.name)
		if err != nil {
			return j, err
		}
		entries = append(entries, "100644 "+id+"\t"+s.name)
	}
	if len(entries) > 0 {
		if j.unfiltered, err = w.edit(git.EmptyTree, func(index string) error { return w.setEntries(index, entries) }); err != nil {
			return j, err
		}
	}
	if j.kept, err = w.Without(tree, names); err != nil {
		return j, err
	}
	if j.staged, err = w.Staged(); err != nil {
		return j, err
	}
	now, err := w.Snapshot()
	if err == nil && now.Tree != tree {
		err = errors.New("a file has just been edited")
	}
	return j, err
}
