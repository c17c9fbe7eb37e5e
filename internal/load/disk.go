package load

import (
	"os"
	"path"
	"path/filepath"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
)

// OnDisk returns the code around one folder's test files, which the caller has
// parsed. Its paths are theirs, with forward slashes. What cannot be read stays out of sight.
func OnDisk(dir string, tests []*analyzer.File) *Side {
	s := &Side{tree: disk{}, files: &memo[change.Entry, *File]{}}
	s.folders.get(folderKey{filepath.ToSlash(dir), true}, func() (files []*File) {
		for _, file := range tests {
			files = append(files, parsedFile(file))
		}
		return files
	})
	return s
}

func parsedFile(file *analyzer.File) *File {
	f := &File{Entry: change.Entry{Path: filepath.ToSlash(file.Path), Kind: change.Regular}, Data: file.Src}
	f.Outline = func() (*analyzer.File, error) { return file, nil }
	var keys []uint64
	for _, d := range file.Decls {
		for _, key := range d.Keys() {
			keys = append(keys, keyHash(key))
		}
	}
	f.names = func() []uint64 { return keys }
	return f
}

// disk is the file system as a change.Tree. Its entries have no ID, and a link is what it points to.
type disk struct{}

func (disk) List(dir string) (entries []change.Entry, _ error) {
	listing, _ := os.ReadDir(filepath.FromSlash(dir))
	for _, e := range listing {
		entry := change.Entry{Path: path.Join(dir, e.Name()), Kind: change.Regular}
		if e.IsDir() {
			entry.Kind = change.Dir
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func (disk) Read(entries ...change.Entry) ([]change.Blob, error) {
	blobs := make([]change.Blob, len(entries))
	for i, e := range entries {
		name := filepath.FromSlash(e.Path)
		switch info, err := os.Stat(name); {
		case err != nil, !info.Mode().IsRegular():
		case info.Size() > change.MaxSize:
			blobs[i].TooLarge = true
		default:
			blobs[i].Data, _ = os.ReadFile(name)
		}
	}
	return blobs, nil
}
