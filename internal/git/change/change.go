// Package change describes two versions of a repository's files, without
// saying where they come from. It is all that the comparison sees.
package change

import (
	"path"
	"slices"
	"strings"
)

// MaxSize is the size in bytes above which a file's content is not loaded.
const MaxSize = 16 << 20

// A Change is the difference between two trees.
type Change struct {
	Base, Head Tree
	// Files lists, sorted by path, each file whose content or kind differs.
	// A move appears as one deleted and one added file.
	Files []File
}

// A File is one path on both sides. An absent side is the zero Entry.
type File struct {
	Path       string
	Base, Head Entry
}

// Kind says what a path holds.
type Kind uint8

// The kinds of entry.
const (
	Absent Kind = iota
	Regular
	Symlink // its content is the link's target
	Dir
	Submodule
)

// An Entry is one path in one tree.
type Entry struct {
	Path string // slash-separated, from the repository's root
	Kind Kind
	// ID identifies a file's content: equal IDs mean equal bytes, in any tree.
	ID string
}

// Exists reports whether the path is in the tree.
func (e Entry) Exists() bool { return e.Kind != Absent }

// A Blob is a file's content.
type Blob struct {
	Data     []byte // shared, so never modified; nil when TooLarge
	TooLarge bool   // over MaxSize
}

// A Tree is one side of a change. It is safe for concurrent use.
type Tree interface {
	// List returns the entries directly in dir ("." is the root), sorted by
	// path. A missing folder has none.
	List(dir string) ([]Entry, error)
	// Read returns the content of each regular file or symlink, in one round trip.
	Read(entries ...Entry) ([]Blob, error)
}

// Find returns the entry at name, or the zero Entry.
func Find(t Tree, name string) (Entry, error) {
	entries, err := t.List(path.Dir(name))
	return Search(entries, name), err
}

// Search returns the entry at name in a folder's listing, or the zero Entry.
func Search(listing []Entry, name string) Entry {
	if i, ok := slices.BinarySearchFunc(listing, name, func(e Entry, name string) int { return strings.Compare(e.Path, name) }); ok {
		return listing[i]
	}
	return Entry{}
}

// ReadFile returns the content of the regular file at name, or the zero Blob.
func ReadFile(t Tree, name string) (Blob, error) {
	entry, err := Find(t, name)
	if err != nil || entry.Kind != Regular {
		return Blob{}, err
	}
	blobs, err := t.Read(entry)
	if err != nil {
		return Blob{}, err
	}
	return blobs[0], nil
}

// Sides returns the entries of files in the base and in the head.
func Sides(files []File) (bases, heads []Entry) {
	for _, f := range files {
		bases, heads = append(bases, f.Base), append(heads, f.Head)
	}
	return bases, heads
}
