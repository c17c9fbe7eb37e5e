// Package worktree turns a checkout into git trees and back. Package git only
// reads; this one writes objects, and is the only code that changes a user's files.
package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/testguard/testguard/internal/git"
)

// A Worktree is one checkout of a repository.
type Worktree struct {
	Repo      *git.Repo
	Root      string
	GitDir    string   // this checkout's own
	CommonDir string   // shared by every checkout of the clone
	index     string   // in a hook, the one that is being committed
	env       []string // ties git to a copy, whatever repository a hook's variables name
}

// Open finds the checkout that r was opened in.
func Open(r *git.Repo) (*Worktree, error) {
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
	cmd.Env = append(cmd.Environ(), w.env...)
	if index != w.index {
		cmd.Env = append(cmd.Environ(), "GIT_INDEX_FILE="+index)
	}
	if len(paths) > 0 {
		cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	}
	return git.Output(cmd)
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
	return head.TreeID(), err
}

// Staged returns the tree that a commit made now would hold.
func (w *Worktree) Staged() (string, error) { return w.Git("write-tree") }

// Branch returns the checked-out branch, or "".
func (w *Worktree) Branch() string {
	name, _ := w.Git("symbolic-ref", "--quiet", "--short", "HEAD") // fails when HEAD is detached
	return name
}

// HasOwnIndex reports whether the index is the checkout's own, and not one that
// git made for commit -a or commit PATH.
func (w *Worktree) HasOwnIndex() bool { return filepath.Base(w.index) == "index" }

// Busy names the operation that git is in the middle of, or returns "".
func (w *Worktree) Busy() string {
	for _, state := range [][2]string{{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"}} {
		if _, err := os.Stat(filepath.Join(w.GitDir, state[0])); err == nil {
			return state[1]
		}
	}
	// These are refs, which need not be files.
	for _, state := range [][2]string{{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}} {
		if c, _ := w.Repo.Lookup(state[0]); c.Exists() {
			return state[1]
		}
	}
	if out, _ := w.Git("ls-files", "--unmerged"); out != "" {
		return "conflict"
	}
	return ""
}
