package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/git/change"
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

// Save keeps a snapshot under a new ref, which it returns. Its commit changes
// just the paths that are to be reverted, so a cherry-pick brings them back
// without overwriting later work. Two commits below is the index, whose content may be nowhere else.
func (w *Worktree) Save(tree string, reverted []string, message string) (string, error) {
	staged, err := w.Staged()
	if err != nil {
		return "", err
	}
	kept, err := w.Without(tree, reverted)
	if err != nil {
		return "", err
	}
	id := "HEAD"
	for _, layer := range [][2]string{{staged, "index of " + message}, {kept, "kept from " + message}, {tree, message}} {
		if id, err = w.Record(layer[0], layer[1], id); err != nil {
			return "", err
		}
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
		var added, deleted, restored []string
		for _, f := range files {
			switch {
			case (path.Base(f.Path) == ".gitignore") != rules:
			case f.Base.Kind == change.Submodule || f.Head.Kind == change.Submodule:
				left = append(left, f.Path)
			case !f.Base.Exists():
				added = append(added, f.Path)
			case !f.Head.Exists():
				deleted = append(deleted, f.Path)
			default:
				restored = append(restored, f.Path)
			}
		}
		ignored, err := w.remove(added)
		if err != nil {
			return nil, err
		}
		left = append(left, ignored...)
		for _, name := range deleted {
			if w.isFree(name) {
				restored = append(restored, name)
			} else {
				left = append(left, name)
			}
		}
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
	if failure, ok := errors.AsType[*git.GitError](err); err != nil && (!ok || failure.Code != 1) {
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
