package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/testguard/testguard/internal/change"
	"github.com/testguard/testguard/internal/repo"
)

// Attempts is where reverted work is kept.
const Attempts = "refs/guard/attempts/"

// Record makes a commit on no branch. It needs neither the user's identity nor a signing key.
func (w *Worktree) Record(tree, message string, parents ...string) (string, error) {
	args := []string{"-c", "user.name=guard", "-c", "user.email=guard@localhost", "commit-tree", "--no-gpg-sign", "-m", message}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return w.Git(append(args, tree)...)
}

// Save keeps a snapshot under a new ref, which it returns. As in a stash, the
// second parent holds the index, whose content may be nowhere else.
func (w *Worktree) Save(tree, message string) (string, error) {
	staged, err := w.Staged()
	if err != nil {
		return "", err
	}
	index, err := w.Record(staged, "index of "+message, "HEAD")
	if err != nil {
		return "", err
	}
	id, err := w.Record(tree, message, "HEAD", index)
	if err != nil {
		return "", err
	}
	ref := Attempts + time.Now().UTC().Format("20060102-150405-") + id[:7]
	_, err = w.Git("update-ref", ref, id)
	return ref, err
}

// Revert undoes files, which are differences from HEAD to a saved snapshot, on
// disk and in the index. It destroys nothing that the snapshot lacks: it returns
// the paths that it left alone because of an ignored file or a nested repository.
func (w *Worktree) Revert(files []change.File) (left []string, err error) {
	if err := w.unstage(w.index, Paths(files)); err != nil {
		return nil, err
	}
	// Ignore rules go first: a file that only the attempt stopped ignoring is not the attempt's to lose.
	for _, rules := range []bool{true, false} {
		var added, restored []string
		for _, f := range files {
			switch {
			case (path.Base(f.Path) == ".gitignore") != rules:
			case f.Base.Kind == change.Submodule || f.Head.Kind == change.Submodule:
				left = append(left, f.Path)
			case !f.Base.Exists():
				added = append(added, f.Path)
			default:
				restored = append(restored, f.Path)
			}
		}
		ignored, err := w.remove(added)
		if err != nil {
			return nil, err
		}
		left = append(left, ignored...)
		restored = slices.DeleteFunc(restored, func(name string) bool {
			saved := slices.ContainsFunc(files, func(f change.File) bool { return f.Path == name && f.Head.Exists() })
			if saved || w.isFree(name) {
				return false
			}
			left = append(left, name)
			return true
		})
		if _, err := w.git(w.index, restored, "checkout-index", "--force", "--index", "-z", "--stdin"); err != nil {
			return nil, err
		}
	}
	return left, nil
}

// unstage makes an index agree with HEAD at paths.
func (w *Worktree) unstage(index string, paths []string) error {
	if len(paths) == 0 {
		return nil // git would take that for all
	}
	_, err := w.git(index, paths, "--literal-pathspecs", "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
	return err
}

// remove deletes files and the folders that this empties. It spares and returns the ignored ones.
func (w *Worktree) remove(names []string) ([]string, error) {
	var asked, ignored []string
	for _, name := range names {
		asked = append(asked, "./"+name) // so that a leading colon is no pathspec magic
	}
	out, err := w.git(w.index, asked, "check-ignore", "--no-index", "-z", "--stdin")
	if failure, ok := errors.AsType[*repo.GitError](err); err != nil && (!ok || failure.Code != 1) {
		return nil, err
	}
	matched := records(out)
	for i, name := range names {
		if slices.Contains(matched, asked[i]) {
			ignored = append(ignored, name)
			continue
		}
		if err := os.Remove(w.Path(name)); err != nil {
			return nil, err
		}
		for dir := path.Dir(name); dir != "." && os.Remove(w.Path(dir)) == nil; {
			dir = path.Dir(dir)
		}
	}
	return ignored, nil
}

// isFree reports whether writing a file at name would replace nothing.
func (w *Worktree) isFree(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(w.Path(dir)); err == nil && !info.IsDir() {
			return false
		}
	}
	_, err := os.Lstat(w.Path(name))
	return errors.Is(err, fs.ErrNotExist)
}

// Without returns tree with HEAD's version of each path.
func (w *Worktree) Without(tree string, paths []string) (result string, err error) {
	if len(paths) == 0 {
		return tree, nil
	}
	err = w.withIndex(func(index string) error {
		if _, err := w.git(index, nil, "read-tree", tree); err != nil {
			return err
		}
		if err := w.unstage(index, paths); err != nil {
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
	err = w.withIndex(func(index string) error {
		if _, err := w.git(index, nil, "read-tree", "--reset", "-i", tree); err != nil {
			return err
		}
		summary, err = w.git(index, nil, "commit", "--message", message)
		return err
	})
	if err != nil {
		return "", err
	}
	return summary, w.unstage(w.index, Paths(files))
}

// Busy names the operation that git is in the middle of, or returns "".
func (w *Worktree) Busy() string {
	for _, state := range [][2]string{
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"},
	} {
		if _, err := os.Stat(filepath.Join(w.GitDir, state[0])); err == nil {
			return state[1]
		}
	}
	if out, _ := w.Git("ls-files", "--unmerged"); out != "" {
		return "conflict"
	}
	return ""
}
