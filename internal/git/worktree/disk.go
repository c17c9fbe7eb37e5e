package worktree

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/git/change"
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
func (w *Worktree) Snapshot() (Snapshot, error) { return w.snapshot(nil, nil) }

// Survey is Snapshot, but only hashes the large files that git lacks, so that a
// stray dump is not copied into the repository. Its tree can be compared, but not checked out.
func (w *Worktree) Survey() (Snapshot, error) {
	const largeSize = 1 << 20
	large, err := w.largerThan(largeSize, "--others", "--modified", "--deduplicate")
	if err != nil {
		return Snapshot{}, err
	}
	large = slices.DeleteFunc(large, func(name string) bool { return path.Ext(name) == ".go" }) // Go files are read from the tree.
	return w.snapshot(large, large)
}

// SnapshotWithoutDumps leaves out the untracked files that are too large for a comparison to read, unless they matter all the same.
func (w *Worktree) SnapshotWithoutDumps(matters func(name string) bool) (Snapshot, error) {
	dumps, err := w.largerThan(change.MaxSize, "--others")
	if err != nil {
		return Snapshot{}, err
	}
	return w.snapshot(slices.DeleteFunc(dumps, matters), nil)
}

// largerThan returns those of the files that ls-files lists which have more bytes than size.
func (w *Worktree) largerThan(size int64, flags ...string) ([]string, error) {
	out, err := w.Git(append([]string{"ls-files", "-z", "--exclude-standard"}, flags...)...)
	return slices.DeleteFunc(git.Records(out), func(name string) bool {
		info, err := os.Lstat(w.Path(name))
		return err != nil || !info.Mode().IsRegular() || info.Size() <= size
	}), err
}

// snapshot does not store the files in unstored. Those of them in hashOnly are in its tree all the same.
func (w *Worktree) snapshot(unstored, hashOnly []string) (s Snapshot, err error) {
	var pathspec []string // An empty one means everything.
	for _, name := range unstored {
		pathspec = append(pathspec, ":(exclude,literal)"+name)
	}
	var listing string
	var listed errgroup.Group
	listed.Go(func() (err error) {
		listing, err = w.Git("ls-files", "-z", "-v")
		return err
	})
	err = w.withIndex(func(index string) error {
		add := func() (string, error) {
			if _, err := w.git(index, pathspec, "-c", "core.safecrlf=false", "add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
				return "", err
			}
			if len(hashOnly) == 0 {
				return w.git(index, nil, "write-tree")
			}
			if _, err := w.git(index, hashOnly, "-c", "core.safecrlf=false", "update-index", "--add", "--replace", "--info-only", "-z", "--stdin"); err != nil {
				return "", err
			}
			return w.git(index, nil, "write-tree", "--missing-ok")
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
	for _, record := range git.Records(listing) {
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

// Outside is what the disk holds that no tree does.
type Outside struct {
	Ignored []string // files, and with a final slash the folders that a pattern names as a whole
	Folders []string // untracked ones, empty ones too, with a final slash
	Dirty   []string // submodules with uncommitted work
}

// Outside lists what a Snapshot leaves out.
func (w *Worktree) Outside() (o Outside, err error) {
	var listed errgroup.Group
	listed.Go(func() error {
		out, err := w.Git("ls-files", "-z", "--others", "--directory", "--exclude-standard")
		o.Folders = slices.DeleteFunc(git.Records(out), func(name string) bool { return !strings.HasSuffix(name, "/") })
		return err
	})
	out, err := w.Git("--no-optional-locks", "status", "-z", "--porcelain=v2", "--no-renames",
		"--untracked-files=normal", "--ignored=matching", "--ignore-submodules=none")
	for _, record := range git.Records(out) {
		// For a submodule, the third field is S, and then a letter each for a new commit, edits and untracked files.
		if name, ok := strings.CutPrefix(record, "! "); ok {
			o.Ignored = append(o.Ignored, name)
		} else if fields := strings.SplitN(record, " ", 9); fields[0] == "1" && strings.ContainsAny(fields[2], "MU") {
			o.Dirty = append(o.Dirty, fields[8])
		}
	}
	err = cmp.Or(err, listed.Wait())
	return o, err
}
