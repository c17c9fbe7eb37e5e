package worktree

import (
	"os"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A Snapshot is the files on disk, with untracked ones and without ignored ones.
type Snapshot struct {
	Tree string
	// Visible is Tree without the edits that assume-unchanged or skip-worktree hide from git add.
	Visible string
	// Sparse is set if the disk lacks files of Tree, as a sparse checkout does.
	Sparse bool
}

// Snapshot records the files on disk. It leaves the index alone.
func (w *Worktree) Snapshot() (s Snapshot, err error) {
	var listing string
	var listed errgroup.Group
	listed.Go(func() (err error) {
		listing, err = w.Git("ls-files", "-z", "-v")
		return err
	})
	err = w.withIndex(func(index string) error {
		add := func() (string, error) {
			if _, err := w.git(index, nil, "-c", "core.safecrlf=false", "add", "--all"); err != nil {
				return "", err
			}
			return w.git(index, nil, "write-tree")
		}
		if s.Visible, err = add(); err != nil {
			return err
		}
		s.Tree = s.Visible
		err := listed.Wait()
		hidden, absent := w.hidden(listing)
		s.Sparse = absent
		if err != nil || len(hidden) == 0 {
			return err
		}
		for _, flag := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
			if _, err := w.git(index, hidden, "update-index", flag, "-z", "--stdin"); err != nil {
				return err
			}
		}
		s.Tree, err = add()
		return err
	})
	return s, err
}

// hidden returns the files on disk that ls-files -z -v tags as assume-unchanged
// or skip-worktree, and whether it tags any that is not on disk.
func (w *Worktree) hidden(listing string) (names []string, absent bool) {
	for _, record := range records(listing) {
		if !strings.Contains("hsS", record[:1]) {
			continue
		}
		if _, err := os.Lstat(w.Path(record[2:])); err == nil {
			names = append(names, record[2:])
		} else {
			absent = true
		}
	}
	return names, absent
}

// IsDirty reports whether a submodule holds uncommitted work.
func (w *Worktree) IsDirty(submodule string) bool {
	out, _ := w.Git("--no-optional-locks", "--literal-pathspecs", "status", "--porcelain=v2", "--ignore-submodules=none", "--", submodule)
	fields := strings.Fields(out) // the third is S, and then a letter each for a new commit, edits and untracked files
	return len(fields) > 2 && strings.ContainsAny(fields[2], "MU")
}
