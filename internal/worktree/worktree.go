// Package worktree turns a checkout into git trees and back. Package repo only
// reads; this one writes objects, and is the only code that changes a user's files.
package worktree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/testguard/testguard/internal/change"
	"github.com/testguard/testguard/internal/repo"
)

// A Worktree is one checkout of a repository.
type Worktree struct {
	Repo      *repo.Repo
	Root      string
	GitDir    string // this checkout's own
	CommonDir string // shared by every checkout of the clone
	index     string // in a hook, the one that is being committed
}

// Open finds the checkout that r was opened in.
func Open(r *repo.Repo) (*Worktree, error) {
	out, err := r.Git("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--git-path", "index")
	if err != nil {
		return nil, err
	}
	paths := strings.Split(filepath.FromSlash(out), "\n")
	if len(paths) != 4 {
		return nil, errors.New("cannot locate the checkout: this command needs git 2.31 or later")
	}
	return &Worktree{Repo: r, Root: paths[0], GitDir: paths[1], CommonDir: paths[2], index: paths[3]}, nil
}

// Path returns where the slash-separated name lies on disk.
func (w *Worktree) Path(name string) string { return filepath.Join(w.Root, filepath.FromSlash(name)) }

// Git runs a git command in the top folder.
func (w *Worktree) Git(args ...string) (string, error) { return w.git(w.index, nil, args...) }

// git runs a command on the given index, with paths on its standard input.
func (w *Worktree) git(index string, paths []string, args ...string) (string, error) {
	cmd := w.Repo.Command(args...)
	cmd.Dir = w.Root
	if index != w.index {
		cmd.Env = append(cmd.Environ(), "GIT_INDEX_FILE="+index)
	}
	if len(paths) > 0 {
		cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	}
	return repo.Output(cmd)
}

func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// withIndex calls f with a copy of the index, which keeps git's record of unchanged files.
func (w *Worktree) withIndex(f func(index string) error) error {
	dir, err := os.MkdirTemp("", "guard-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // Only a temporary file.
	index := filepath.Join(dir, "index")
	info, err := os.Stat(w.index)
	if errors.Is(err, fs.ErrNotExist) {
		return f(index)
	}
	data, readErr := os.ReadFile(w.index)
	if err := errors.Join(err, readErr); err != nil {
		return err
	}
	// git trusts the record only for files that are older than the index itself.
	if err := errors.Join(os.WriteFile(index, data, 0o600), os.Chtimes(index, info.ModTime(), info.ModTime())); err != nil {
		return err
	}
	return f(index)
}

// Head returns the tree of HEAD, which is empty before the first commit.
func (w *Worktree) Head() (string, error) {
	head, err := w.Repo.Lookup("HEAD")
	if err != nil || !head.Exists() {
		return repo.EmptyTree, err
	}
	return w.Git("rev-parse", head.ID+"^{tree}")
}

// Staged returns the tree that a commit made now would hold.
func (w *Worktree) Staged() (string, error) { return w.Git("write-tree") }

// Unstaged lists the files on disk that are untracked, or may differ from the index.
func (w *Worktree) Unstaged() ([]string, error) {
	out, err := w.Git("ls-files", "-z", "-v", "--cached", "--modified", "--others", "--exclude-standard")
	var names []string
	for _, record := range records(out) {
		if record[0] != 'H' && (record[0] != 'S' || w.exists(record[2:])) {
			names = append(names, record[2:])
		}
	}
	return names, err
}

// IsDirty reports whether a submodule holds uncommitted work.
func (w *Worktree) IsDirty(submodule string) bool {
	out, _ := w.Git("--no-optional-locks", "--literal-pathspecs", "status", "--porcelain=v2", "--ignore-submodules=none", "--", submodule)
	fields := strings.Fields(out) // the third is S, and then a letter each for a new commit, edits and untracked files
	return len(fields) > 2 && strings.ContainsAny(fields[2], "MU")
}

// Branch returns the checked-out branch, or "".
func (w *Worktree) Branch() string {
	name, _ := w.Git("symbolic-ref", "--quiet", "--short", "HEAD") // fails when HEAD is detached
	return name
}

// HasOwnIndex reports whether the index is the checkout's own, and not one that
// git made for commit -a or commit PATH.
func (w *Worktree) HasOwnIndex() bool { return filepath.Base(w.index) == "index" }

// A Snapshot is the files on disk, with untracked ones and without ignored ones.
type Snapshot struct {
	Tree string
	// Visible is Tree without the edits that assume-unchanged or skip-worktree hide from git add.
	Visible string
}

// Snapshot records the files on disk. It leaves the index alone.
func (w *Worktree) Snapshot() (s Snapshot, err error) {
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
		out, err := w.git(index, nil, "ls-files", "-z", "-v")
		var hidden []string
		for _, record := range records(out) {
			if record[0] != 'H' && w.exists(record[2:]) {
				hidden = append(hidden, record[2:])
			}
		}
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

func (w *Worktree) exists(name string) bool {
	_, err := os.Lstat(w.Path(name))
	return err == nil
}

var kinds = map[string]change.Kind{"100644": change.Regular, "100755": change.Regular, "120000": change.Symlink, "160000": change.Submodule}

func entry(name, mode, id string) change.Entry {
	return change.Entry{Path: name, Kind: kinds[mode], ID: id}
}

// Files lists every file of a tree.
func (w *Worktree) Files(tree string) ([]change.Entry, error) {
	out, err := w.Git("ls-tree", "-r", "-z", tree)
	var files []change.Entry
	for _, record := range records(out) {
		header, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(header) // mode, type, id
		files = append(files, entry(name, fields[0], fields[2]))
	}
	return files, err
}

// Diff lists the files that differ between two trees, if only in their mode.
// A move is a deletion and an addition.
func (w *Worktree) Diff(base, head string) ([]change.File, error) {
	if base == head {
		return nil, nil
	}
	out, err := w.Git("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", base, head, "--")
	var files []change.File
	for fields := records(out); len(fields) > 1; fields = fields[2:] {
		h, name := strings.Fields(fields[0][1:]), fields[1] // two modes, two ids
		files = append(files, change.File{Path: name, Base: entry(name, h[0], h[2]), Head: entry(name, h[1], h[3])})
	}
	return files, err
}

// Paths returns the path of each file.
func Paths(files []change.File) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths
}

// Read returns a file as git stores it.
func (w *Worktree) Read(e change.Entry) ([]byte, error) {
	blobs, err := w.Repo.Tree(repo.Commit{}).Read(e)
	if err != nil {
		return nil, err
	}
	return blobs[0].Data, nil
}

// Export writes a tree to a temporary folder, which the caller removes.
func (w *Worktree) Export(tree string) (dir string, err error) {
	files, err := w.Files(tree)
	if err != nil {
		return "", err
	}
	// The folder is part of the build cache's key, so the same one is used when it is free.
	dir = filepath.Join(os.TempDir(), fmt.Sprintf("guard-tree-%.6x", sha256.Sum256([]byte(w.GitDir))))
	if os.Mkdir(dir, 0o700) != nil {
		if dir, err = os.MkdirTemp("", "guard-tree-"); err != nil {
			return "", err
		}
	}
	err = w.withIndex(func(index string) error {
		if _, err := w.git(index, nil, "read-tree", tree); err != nil {
			return err
		}
		_, err := w.git(index, nil, "checkout-index", "--all", "--prefix="+filepath.ToSlash(dir)+"/")
		return err
	})
	for _, f := range files {
		if link := filepath.Join(dir, filepath.FromSlash(f.Path)); f.Kind == change.Submodule && err == nil {
			err = errors.Join(os.Remove(link), os.Symlink(w.Path(f.Path), link))
		}
	}
	if err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return filepath.EvalSymlinks(dir)
}
