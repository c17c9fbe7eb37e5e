package worktree

import (
	"bytes"
	"strings"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/sets"
)

// Without returns tree with HEAD's version of each path.
func (w *Worktree) Without(tree string, paths []string) (string, error) {
	return w.mix(tree, "HEAD", paths)
}

// mix returns tree with the other tree's version of each path.
func (w *Worktree) mix(tree, other string, paths []string) (string, error) {
	if len(paths) == 0 {
		return tree, nil
	}
	return w.edit(tree, func(index string) error { return w.copyEntries(index, other, paths) })
}

// With returns tree with a file of that name and content.
func (w *Worktree) With(tree, name string, content []byte) (string, error) {
	cmd := w.Repo.Command("hash-object", "-w", "--stdin")
	cmd.Stdin = bytes.NewReader(content)
	id, err := git.Output(cmd)
	if err != nil {
		return "", err
	}
	return w.edit(tree, func(index string) error { return w.setEntries(index, []string{"100644 " + id + "\t" + name}) })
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

// stage makes the checkout's own index agree with tree at paths, in one step.
func (w *Worktree) stage(tree string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	if err := w.copyEntries(w.index, tree, paths); err != nil {
		return err
	}
	_, _ = w.Git("update-index", "-q", "--refresh") // Any git status would do the same.
	return nil
}

// copyEntries makes an index agree with tree at exactly these paths. To git reset, each would name a folder too.
func (w *Worktree) copyEntries(index, tree string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	listing, err := w.Git("ls-tree", "-r", "-z", tree)
	if err != nil {
		return err
	}
	var entries []string
	for _, name := range paths {
		entries = append(entries, "0 "+git.EmptyTree+"\t"+name) // Mode 0 removes it, whatever the id.
	}
	wanted := sets.Of(paths)
	for _, entry := range git.Records(listing) {
		if _, name, _ := strings.Cut(entry, "\t"); wanted[name] {
			entries = append(entries, entry)
		}
	}
	return w.setEntries(index, entries)
}

// setEntries takes entries as git ls-tree prints them.
func (w *Worktree) setEntries(index string, entries []string) error {
	_, err := w.git(index, entries, "update-index", "-z", "--index-info")
	return err
}
