package setup

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A place is where a file really is: below root, with no link on the way.
type place struct{ root, name string }

// locate follows the links on the way to a file, which need not exist. A file of
// the project must stay among the project's files; a hook may be in git's folder too.
func (p *plan) locate(path string) (place, error) {
	roots := []string{p.Root}
	if _, isHook := below(p.CommonDir, path); isHook {
		roots = []string{p.CommonDir, p.Root}
	}
	target, err := resolve(path)
	for _, root := range roots {
		root, rootErr := filepath.EvalSymlinks(root)
		name, inside := below(root, target)
		isInGitFolder := slices.Contains(strings.Split(filepath.ToSlash(name), "/"), ".git")
		if err == nil && rootErr == nil && inside && !isInGitFolder {
			return place{root, name}, nil
		}
	}
	return place{}, errors.New("a link on the way to it leads to no file of this repository")
}

func below(root, path string) (string, bool) {
	name, err := filepath.Rel(root, path)
	return name, err == nil && filepath.IsLocal(name)
}

// resolve is filepath.EvalSymlinks for a path whose last parts are still to be made.
func resolve(path string) (string, error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return filepath.EvalSymlinks(path)
	}
	dir, err := resolve(filepath.Dir(path))
	return filepath.Join(dir, filepath.Base(path)), err
}

// removes is false for a link, which would be left leading nowhere.
func (e edit) removes() bool { return e.new == "" && !isLink(e.path) }

// write makes a whole draft of every file before it renames any into place, so
// that a full disk changes nothing and an interrupt cuts no file short.
func write(edits []edit) (err error) {
	var finish []func() error
	suffix := ".guard-" + rand.Text()
	for _, e := range edits {
		root, err := os.OpenRoot(e.place.root) // It refuses a link that has appeared since.
		if err != nil {
			return err
		}
		defer root.Close() //nolint:errcheck // Nothing is written through the folder's own handle.
		name, draft := e.place.name, e.place.name+suffix
		if e.removes() {
			finish = append(finish, func() error { return root.Remove(name) })
			continue
		}
		defer root.Remove(draft) //nolint:errcheck // It is gone unless another error is on its way.
		if err := e.draft(root, draft); err != nil {
			return fmt.Errorf("cannot write %s: %w. Nothing was changed", name, err)
		}
		finish = append(finish, func() error { return root.Rename(draft, name) })
	}
	for _, step := range finish {
		err = errors.Join(err, step())
	}
	return err
}

// draft writes the new text beside the file, with the file's own mode if it exists.
func (e edit) draft(root *os.Root, name string) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, e.perm)
	if err != nil {
		return err
	}
	if old, missing := root.Stat(e.place.name); missing == nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = file.WriteString(e.new)
	}
	return errors.Join(err, file.Sync(), file.Close())
}
