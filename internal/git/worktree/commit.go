package worktree

import (
	"bytes"

	"github.com/testguard/testguard/internal/git"
)

// Without returns tree with HEAD's version of each path.
func (w *Worktree) Without(tree string, paths []string) (result string, err error) {
	if len(paths) == 0 {
		return tree, nil
	}
	return w.edit(tree, func(index string) error { return w.unstage(index, paths) })
}

// With returns tree with a file of that name and content.
func (w *Worktree) With(tree, name string, content []byte) (result string, err error) {
	cmd := w.Repo.Command("hash-object", "-w", "--stdin")
	cmd.Stdin = bytes.NewReader(content)
	id, err := git.Output(cmd)
	if err != nil {
		return "", err
	}
	return w.edit(tree, func(index string) error {
		_, err := w.git(index, nil, "update-index", "--add", "--cacheinfo", "100644,"+id+","+name)
		return err
	})
}

// edit returns the tree that f makes of tree, in an index of its own.
func (w *Worktree) edit(tree string, f func(index string) error) (result string, err error) {
	err = w.withIndex(func(index string) error {
		if _, err := w.git(index, nil, "read-tree", "--reset", "-i", tree); err != nil {
			return err
		}
		if err := f(index); err != nil {
			return err
		}
		result, err = w.git(index, nil, "write-tree")
		return err
	})
	return result, err
}

// Commit commits exactly tree with git commit, so the user's hooks and signing
// apply. The index changes only after that has worked, and only where tree differs from HEAD.
func (w *Worktree) Commit(tree, message string) (summary string, err error) {
	head, err := w.Head()
	if err != nil {
		return "", err
	}
	files, err := w.Diff(head, tree)
	if err != nil {
		return "", err
	}
	_, err = w.edit(tree, func(index string) error {
		summary, err = w.git(index, nil, "commit", "--message", message)
		return err
	})
	if err != nil {
		return "", err
	}
	return summary, w.unstage(w.index, Paths(files))
}
