package git

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/internal/git/change"
)

// A diskFile is a file of the working tree that may differ from what git holds.
type diskFile struct {
	root, name string
	untracked  bool

	// Set by identify.
	entry    change.Entry
	tooLarge bool
	idWithLF string // the id with CRLF turned into LF, if it has any CRLF

	toLF bool // git would store it so
}

func (f diskFile) path() string { return filepath.Join(f.root, filepath.FromSlash(f.name)) }

func (f diskFile) exists() bool {
	_, err := os.Lstat(f.path())
	return err == nil
}

func (f diskFile) read() (change.Blob, error) {
	switch {
	case f.tooLarge:
		return change.Blob{TooLarge: true}, nil
	case f.entry.Kind == change.Symlink:
		target, err := os.Readlink(f.path())
		return change.Blob{Data: []byte(filepath.ToSlash(target))}, err
	}
	data, err := os.ReadFile(f.path())
	if f.toLF {
		data = withLF(data)
	}
	return change.Blob{Data: data}, err
}

func withLF(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }

// identify finds the file's kind and id. It keeps no content: most untracked files are never read.
func (f *diskFile) identify() error {
	info, err := os.Lstat(f.path())
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		f.entry = change.Entry{Path: f.name, Kind: change.Symlink}
	case info.Mode().IsRegular():
		f.entry = change.Entry{Path: f.name, Kind: change.Regular}
	default:
		return nil
	}
	if f.tooLarge = info.Size() > change.MaxSize; f.tooLarge {
		return f.identifyLarge(info)
	}
	blob, err := f.read()
	f.entry.ID = BlobID(blob.Data)
	if bytes.Contains(blob.Data, []byte("\r\n")) {
		f.idWithLF = BlobID(withLF(blob.Data))
	}
	return err
}

func (f *diskFile) identifyLarge(info fs.FileInfo) error {
	// A stray disk image must not cost seconds on every run.
	if f.untracked && info.Size() > 8*change.MaxSize {
		f.entry.ID = fmt.Sprintf("unread %s %d %d", f.name, info.Size(), info.ModTime().UnixNano())
		return nil
	}
	file, err := os.Open(f.path())
	if err != nil {
		return err
	}
	hasher := plumbing.NewHasher(plumbing.BlobObject, info.Size())
	_, err = io.Copy(hasher, file)
	f.entry.ID = hasher.Sum().String()
	return errors.Join(err, file.Close())
}

// readDisk adds to edits what the disk holds for files, as git would store it.
func (t *Tree) readDisk(files []diskFile, edits map[string]change.Entry) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range files {
		group.Go(files[i].identify)
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := t.convert(files); err != nil {
		return err
	}
	t.disk = map[string]diskFile{}
	for _, f := range files {
		edits[f.name] = f.entry
		if f.entry.Exists() && f.root != "" {
			t.disk[f.entry.ID] = f
		}
	}
	return nil
}

// convert undoes what checking out did to files: line endings, and filters such
// as LFS. Only git knows which apply, so it is asked for the ids that it would give.
func (t *Tree) convert(files []diskFile) error {
	filters := t.repo.hasFilters()
	var asked []*diskFile
	var committed []change.Entry
	var paths strings.Builder
	for i := range files {
		f := &files[i]
		if f.entry.Kind != change.Regular || f.idWithLF == "" && (!filters || f.untracked) {
			continue
		}
		entry, err := change.Find(t, f.name)
		if err != nil {
			return err
		}
		if entry != f.entry {
			asked, committed = append(asked, f), append(committed, entry)
			paths.WriteString(`"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(f.path()) + "\"\n")
		}
	}
	if len(asked) == 0 {
		return nil
	}
	cmd := t.repo.Command("hash-object", "--stdin-paths")
	cmd.Stdin = strings.NewReader(paths.String())
	out, err := Output(cmd)
	if err != nil {
		return err
	}
	for i, id := range slices.Collect(strings.FieldsSeq(out)) {
		switch f := asked[i]; id {
		case committed[i].ID:
			*f = diskFile{name: f.name, entry: committed[i]} // With no root, it is read from git.
		case f.idWithLF:
			f.entry.ID, f.toLF = id, true
		}
	}
	return nil
}

func (r *Repo) hasFilters() bool {
	config, _ := r.config() // Unreadable settings stop every other git command too.
	for key := range config {
		if strings.HasPrefix(key, "filter.") {
			return true
		}
	}
	return false
}

// BlobID returns the id of a file's content. It is several times faster than go-git's, which also looks for forged collisions.
func BlobID(data []byte) string {
	hash := sha1.New()
	_, _ = hash.Write(fmt.Appendf(nil, "blob %d\x00", len(data)))
	_, _ = hash.Write(data)
	return hex.EncodeToString(hash.Sum(nil))
}
