package worktree

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/sets"
)

// A Restoration is what Restore did.
type Restoration struct {
	Restored   []string // now as the attempt had them, or merged with later commits
	Conflicted []string // merged, with conflict markers
	Left       []string // because later work is in the way
}

// Restore brings an attempt back, and keeps it. It replaces only files that are
// as HEAD has them, so it can be run again once later work is out of the way.
func (w *Worktree) Restore(ctx context.Context, a Attempt) (result Restoration, err error) {
	files, err := w.Taken(a)
	if err != nil {
		return result, err
	}
	files = slices.DeleteFunc(files, isSubmodule) // No attempt takes one away.
	since, err := w.Diff(a.Ref()+"~1", "HEAD")
	if err != nil {
		return result, err
	}
	err = w.withScratch(func(scratch folder) error {
		r := restorer{
			Worktree: w, attempt: a, later: map[string]change.Entry{},
			base: folder(scratch.path("base")), head: folder(scratch.path("head")), next: folder(scratch.path("next")),
		}
		for _, f := range since {
			r.later[f.Path] = f.Head
		}
		swaps, err := r.plan(files)
		if err != nil {
			return err
		}
		staged, err := r.staged()
		if err != nil {
			return err
		}
		result = r.Restoration
		e := exchange{top: w.top(), next: r.next, aside: folder(scratch.path("aside"))}
		return e.run(ctx, swaps, func() error { return w.stage(a.Ref()+"~2", staged) })
	})
	return result, err
}

// A restorer prepares the files that are to come back.
type restorer struct {
	*Worktree
	Restoration
	attempt Attempt
	later   map[string]change.Entry // what HEAD holds, where commits have changed it since
	// The files as the revert left them, as HEAD has them, and as they are to be.
	base, head, next folder
}

func (r *restorer) plan(files []change.File) (swaps []swap, err error) {
	if err := r.layOut(files); err != nil {
		return nil, err
	}
	var there []string // already with the attempt's bytes
	for _, f := range files {
		old, err := r.top().look(f.Path)
		if err != nil {
			return nil, err
		}
		merged, err := r.prepare(f, old)
		want, wantErr := r.next.look(f.Path)
		atHead, headErr := r.head.look(f.Path)
		if err := errors.Join(err, wantErr, headErr); err != nil {
			return nil, err
		}
		if old.id == want.id {
			there = append(there, f.Path)
		}
		switch isCommitted := old.id == atHead.id || old.id == r.committed(f).ID; {
		case !merged, old.exists() && !isCommitted && !want.exists():
			r.Left = append(r.Left, f.Path)
		case !isCommitted: // It comes back if nothing is there.
			swaps = append(swaps, swap{name: f.Path, filled: want.exists()})
		case old != want:
			swaps = append(swaps, swap{f.Path, old, want.exists()})
		}
	}
	swaps, blocked := r.feasible(swaps)
	r.Left = sets.Without(append(r.Left, blocked...), there)
	r.Conflicted = sets.Without(r.Conflicted, r.Left)
	r.Restored = sets.Without(Paths(files), slices.Concat(r.Left, r.Conflicted))
	return swaps, nil
}

func (r *restorer) committed(f change.File) change.Entry {
	if e, ok := r.later[f.Path]; ok {
		return e
	}
	return f.Base
}

// layOut fills the three folders. The attempt's own files are the best source,
// and its ref has those that were never moved.
func (r *restorer) layOut(files []change.File) error {
	moved := r.folderOf(r.attempt)
	var unmoved, changed []string
	for _, f := range files {
		if _, ok := r.later[f.Path]; ok {
			changed = append(changed, f.Path)
		}
		switch {
		case !f.Head.Exists():
		case moved.stat(f.Path) == nil:
			unmoved = append(unmoved, f.Path)
		default:
			if err := errors.Join(r.next.makeDirs(f.Path, moved), copyFile(moved.path(f.Path), r.next.path(f.Path))); err != nil {
				return err
			}
		}
	}
	return errors.Join(
		r.checkout(r.attempt.Ref()+"~1", changed, r.base),
		r.checkout("HEAD", Paths(files), r.head),
		r.checkout(r.attempt.Ref(), unmoved, r.next),
		r.unfilter(unmoved),
	)
}

// unfilter gives files that came from the ref the bytes that git's filters had changed.
func (r *restorer) unfilter(names []string) error {
	tree, err := r.Repo.Lookup(r.attempt.Ref() + "~2^2")
	if err != nil || !tree.Exists() {
		return err
	}
	entries, err := r.Files(tree.ID)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if info := r.next.stat(e.Path); info == nil || !info.Mode().IsRegular() || !slices.Contains(names, e.Path) {
			continue
		}
		data, err := r.Read(e)
		if err := errors.Join(err, os.WriteFile(r.next.path(e.Path), data, 0)); err != nil {
			return err
		}
	}
	return nil
}

// prepare finishes one file of next. It returns false if a later commit changed it in a way that cannot be merged.
func (r *restorer) prepare(f change.File, old state) (bool, error) {
	if r.folderOf(r.attempt).stat(f.Path) == nil {
		if err := r.next.inherit(f.Path, old); err != nil {
			return false, err
		}
	}
	switch now := r.committed(f); {
	case !now.Exists(), now.ID == f.Base.ID, now.ID == f.Head.ID:
		return true, nil
	case now.Kind != change.Regular, f.Head.Kind != change.Regular, f.Base.Kind == change.Symlink:
		return false, nil
	}
	base := r.base.path(f.Path)
	if !f.Base.Exists() {
		base = os.DevNull
	}
	var merged bytes.Buffer
	cmd := r.Repo.Command("merge-file", "--stdout", "-L", "HEAD", "-L", "base", "-L", "attempt", r.head.path(f.Path), base, r.next.path(f.Path))
	cmd.Stdout = &merged
	_ = cmd.Run() // Its status is the number of conflicts, up to 127. It refuses a binary file.
	switch conflicts := cmd.ProcessState.ExitCode(); {
	case conflicts < 0 || conflicts > 127:
		return false, nil
	case conflicts > 0:
		r.Conflicted = append(r.Conflicted, f.Path)
	}
	name := r.next.path(f.Path)
	mode := r.next.stat(f.Path).Mode()
	return true, errors.Join(os.Remove(name), os.WriteFile(name, merged.Bytes(), 0o600), os.Chmod(name, mode))
}

// staged returns the restored paths that the attempt had staged, unless later work is staged or committed there.
func (r *restorer) staged() ([]string, error) {
	then, err := r.Diff(r.attempt.Ref()+"~1", r.attempt.Ref()+"~2")
	if err != nil {
		return nil, err
	}
	index, err := r.Staged()
	if err != nil {
		return nil, err
	}
	now, err := r.Diff("HEAD", index)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(sets.Only(Paths(then), r.Restored), func(name string) bool {
		_, isCommitted := r.later[name]
		return isCommitted || slices.ContainsFunc(now, func(f change.File) bool {
			competes := strings.HasPrefix(name, f.Path+"/") || strings.HasPrefix(f.Path, name+"/")
			return f.Path == name || competes && f.Head.Exists()
		})
	}), nil
}
