package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A swap changes what lies at one path of the checkout.
type swap struct {
	name   string
	old    state // the file that is to leave, if any
	filled bool  // another is to come
}

func namesOf(swaps []swap) []string {
	names := make([]string, len(swaps))
	for i, s := range swaps {
		names[i] = s.name
	}
	return names
}

// ErrHalfDone means that a change to the checkout failed, and could not be wholly undone.
var ErrHalfDone = errors.New("some files could not be put back")

func (w *Worktree) top() folder { return folder(w.Root) }

// feasible sets apart the swaps that would touch what is not theirs: a nested
// repository, or anything in the way that no swap moves.
func (w *Worktree) feasible(swaps []swap) (free []swap, blocked []string) {
	leaving := map[string][]string{} // by lower-case name, since the file system may ignore case
	for _, s := range swaps {
		if key := strings.ToLower(s.name); s.old.exists() && !w.isNested(s.name) {
			leaving[key] = append(leaving[key], s.name)
		}
	}
	stays := func(name string) bool {
		info := w.top().stat(name)
		return info != nil && !info.IsDir() && !slices.ContainsFunc(leaving[strings.ToLower(name)], func(other string) bool {
			return os.SameFile(info, w.top().stat(other))
		})
	}
	for _, s := range swaps {
		if w.isNested(s.name) || s.filled && slices.ContainsFunc(w.around(s.name), stays) {
			blocked = append(blocked, s.name)
		} else {
			free = append(free, s)
		}
	}
	return free, blocked
}

// isNested reports whether name lies in another repository.
func (w *Worktree) isNested(name string) bool {
	dir := path.Dir(name)
	return dir != "." && (w.top().stat(dir+"/.git") != nil || w.isNested(dir))
}

// around returns the paths that a file at name competes with: its own, those above it and those below it.
func (w *Worktree) around(name string) (names []string) {
	for up := name; up != "."; up = path.Dir(up) {
		names = append(names, up)
	}
	if w.top().isDir(name) {
		_ = fs.WalkDir(os.DirFS(w.Root), name, func(below string, _ fs.DirEntry, _ error) error {
			names = append(names, below)
			return nil
		})
	}
	return names
}

// An exchange carries out swaps. It deletes no file, so even a kill loses none.
type exchange struct {
	top     folder // the checkout
	next    folder // holds the files that are to come
	aside   folder // takes those that leave
	undo    []func() error
	emptied []string
}

// run makes the swaps, and then calls finish. If ctx ends, a step fails or a
// file is not as its swap expects, it moves everything back.
func (e *exchange) run(ctx context.Context, swaps []swap, finish func() error) error {
	err := e.forward(ctx, swaps)
	if err == nil {
		err = finish()
	}
	if err != nil {
		for _, undo := range slices.Backward(e.undo) {
			if failure := undo(); failure != nil && !errors.Is(err, ErrHalfDone) {
				err = fmt.Errorf("%w, and %w from %s: %w", err, ErrHalfDone, e.aside, failure)
			}
		}
	}
	for _, name := range e.emptied {
		e.top.prune(name)
	}
	return err
}

// forward moves every old file before any new one, since a file and a folder may trade places.
func (e *exchange) forward(ctx context.Context, swaps []swap) error {
	for _, s := range swaps {
		if !s.old.exists() {
			continue
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := e.take(s.name, s.old, e.aside); err != nil {
			return err
		}
		e.undo = append(e.undo, func() error { return e.top.moveIn(s.name, e.aside) })
	}
	for _, s := range swaps {
		if !s.filled {
			continue
		}
		placed, err := e.next.look(s.name)
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		if err := e.top.moveIn(s.name, e.next); err != nil {
			return err
		}
		e.undo = append(e.undo, func() error { return e.take(s.name, placed, e.next) })
	}
	return context.Cause(ctx)
}

// take moves a file out of the checkout. Only then can it tell for sure that
// nobody has edited it; if somebody has, the file goes back.
func (e *exchange) take(name string, want state, to folder) error {
	if err := e.top.moveOut(name, to); err != nil {
		return err
	}
	e.emptied = append(e.emptied, name)
	got, err := to.look(name)
	if err == nil && got == want {
		return nil
	}
	if err := e.top.moveIn(name, to); err != nil {
		return fmt.Errorf("%w from %s: %w", ErrHalfDone, to, err)
	}
	return cmp.Or(err, fmt.Errorf("%s has just been edited", name))
}

// withScratch calls f with a new folder in the git folder, from which a rename usually reaches the checkout.
func (w *Worktree) withScratch(f func(scratch folder) error) error {
	dir, err := os.MkdirTemp(w.GitDir, "guard-swap-")
	if err != nil {
		return err
	}
	if err = f(folder(dir)); !errors.Is(err, ErrHalfDone) { // or else it may hold a file of the user's
		_ = os.RemoveAll(dir)
	}
	return err
}

// checkout writes those of names that tree holds to a new folder, as git would write them to the checkout.
func (w *Worktree) checkout(tree string, names []string, to folder) error {
	if len(names) == 0 {
		return nil
	}
	index := string(to) + ".index"
	if err := w.copyEntries(index, tree, names); err != nil {
		return err
	}
	_, err := w.git(index, nil, "checkout-index", "--all", "--prefix="+filepath.ToSlash(string(to))+"/")
	return err
}
