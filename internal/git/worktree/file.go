package worktree

import (
	"crypto/rand"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/testguard/testguard/internal/git"
)

// A folder is the top of some files on disk: a checkout, an attempt, or work in
// progress. Its methods take slash-separated names. None follows a symbolic link
// in a name, and none replaces a file.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

// stat returns nil if there is nothing at name.
func (f folder) stat(name string) fs.FileInfo {
	if dir := path.Dir(name); dir != "." && !f.isDir(dir) {
		return nil
	}
	info, _ := os.Lstat(f.path(name)) // What cannot be seen cannot be moved or replaced either.
	return info
}

func (f folder) isDir(name string) bool {
	info := f.stat(name)
	return info != nil && info.IsDir()
}

// A state is all that would be lost with a file or a link. It is zero for anything else.
type state struct {
	mode fs.FileMode
	id   string // of a blob with the very bytes, which git's filters may not keep
}

func (s state) exists() bool { return s.id != "" }

func (f folder) look(name string) (state, error) {
	switch info := f.stat(name); {
	case info == nil:
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(f.path(name))
		return state{fs.ModeSymlink, git.BlobID([]byte(filepath.ToSlash(target)))}, err
	case info.Mode().IsRegular():
		file, err := os.Open(f.path(name))
		if err != nil {
			return state{}, err
		}
		hash := sha1.New()
		_, _ = fmt.Fprintf(hash, "blob %d\x00", info.Size())
		_, err = io.Copy(hash, file)
		return state{info.Mode(), hex.EncodeToString(hash.Sum(nil))}, errors.Join(err, file.Close())
	}
	return state{}, nil
}

// create makes the folder itself if need be, for its owner's eyes only.
func (f folder) create() error {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o777); err != nil {
		return err
	}
	return os.MkdirAll(string(f), 0o700)
}

// makeDirs makes the folders above name, as private as they are in like.
func (f folder) makeDirs(name string, like folder) error {
	dir := path.Dir(name)
	if dir == "." {
		return f.create()
	}
	if f.isDir(dir) {
		return nil
	}
	if err := f.makeDirs(dir, like); err != nil {
		return err
	}
	if err := os.Mkdir(f.path(dir), 0o777); err != nil || !like.isDir(dir) {
		return err
	}
	return os.Chmod(f.path(dir), like.stat(dir).Mode()|0o700)
}

// removeEmpty removes the folder at name, if it holds nothing but folders.
func (f folder) removeEmpty(name string) {
	if !f.isDir(name) {
		return
	}
	entries, _ := os.ReadDir(f.path(name))
	for _, entry := range entries {
		f.removeEmpty(path.Join(name, entry.Name()))
	}
	_ = syscall.Rmdir(f.path(name)) // Unlike os.Remove, it cannot take a file.
}

// prune removes the empty folders above name, but not the one that the user's shell is in.
func (f folder) prune(name string) {
	here, _ := os.Stat(".")
	for dir := path.Dir(name); dir != "." && f.isDir(dir) && !os.SameFile(here, f.stat(dir)); dir = path.Dir(dir) {
		_ = syscall.Rmdir(f.path(dir))
	}
}

// moveOut moves a file to a folder of guard's own. Its first step is a rename,
// so a save at any moment ends either in the moved file or in a new one.
func (f folder) moveOut(name string, to folder) error {
	if err := to.makeDirs(name, f); err != nil || os.Rename(f.path(name), to.path(name)) == nil {
		return err
	}
	// The two may be on different devices.
	held := beside(f.path(name))
	if err := os.Rename(f.path(name), held); err != nil {
		return err
	}
	if err := copyFile(held, to.path(name)); err != nil {
		return errors.Join(err, renameNew(held, f.path(name)))
	}
	return os.Remove(held)
}

// moveIn moves a file from a folder of guard's own.
func (f folder) moveIn(name string, from folder) error {
	if err := f.makeDirs(name, from); err != nil {
		return err
	}
	f.removeEmpty(name)
	if err := renameNew(from.path(name), f.path(name)); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// The two may be on different devices.
	if err := copyFile(from.path(name), f.path(name)); err != nil {
		return err
	}
	return os.Remove(from.path(name))
}

// beside returns an unused name in the folder of a file.
func beside(file string) string { return filepath.Join(filepath.Dir(file), ".guard-"+rand.Text()) }

// renameNew is os.Rename, but fails if the new name is taken.
func renameNew(from, to string) error {
	target, err := os.Readlink(from)
	if err == nil {
		err = os.Symlink(target, to)
	} else {
		err = os.Link(from, to)
	}
	if err == nil {
		return os.Remove(from)
	}
	if _, absent := os.Lstat(to); absent == nil {
		return &fs.PathError{Op: "create", Path: to, Err: fs.ErrExist}
	}
	return os.Rename(from, to) // The file system may have no links.
}

// copyFile copies a file with its mode, or a link, to a new name. The copy appears whole or not at all.
func copyFile(from, to string) error {
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close() //nolint:errcheck // It is only read.
	info, err := source.Stat()
	if err != nil {
		return err
	}
	draft, err := os.OpenFile(beside(to), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // After a success it is gone.
	_, err = io.Copy(draft, source)
	if err := errors.Join(err, draft.Chmod(info.Mode()), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return renameNew(draft.Name(), to)
}

// inherit gives a file that git wrote the permissions of the one that it is to
// replace, since git knows only whether it is executable.
func (f folder) inherit(name string, old state) error {
	info := f.stat(name)
	if info == nil || !info.Mode().IsRegular() || !old.exists() || !old.mode.IsRegular() {
		return nil
	}
	perm := old.mode.Perm()
	switch isProgram, wasProgram := info.Mode()&0o100 != 0, perm&0o100 != 0; {
	case isProgram && !wasProgram:
		perm |= perm & 0o444 >> 2
	case wasProgram && !isProgram:
		perm &^= 0o111
	}
	return os.Chmod(f.path(name), perm)
}
