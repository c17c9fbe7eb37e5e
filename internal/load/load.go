// Package load reads the Go code on one side of a change, or on disk, and only
// as much of it as is asked for. It links one file's summary to the others, and
// tells types and objects.
package load

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
)

// A Side is the Go code of one tree. It is safe for concurrent use. After a
// failure to read the tree it answers with nothing, and Err says why.
type Side struct {
	tree  change.Tree
	files *memo[change.Entry, *File] // shared with the other side

	listings memo[string, []change.Entry]
	folders  memo[folderKey, []*File]
	indexes  memo[folderKey, map[uint64][]*File]
	modules  memo[string, Module]
	roots    memo[string, map[string]string]
	imported memo[*analyzer.File, map[string]string]
	objects  memo[*analyzer.Decl, []*Object]
	checked  memo[*analyzer.Decl, *typed]

	mu  sync.Mutex
	err error
}

type folderKey struct {
	dir   string
	tests bool
}

// Sides returns the two sides of a change, which read and parse what they have in common once.
func Sides(c change.Change) (base, head *Side) {
	if b, ok := c.Base.(sharedTree); ok {
		if h, ok := c.Head.(sharedTree); ok {
			return b.side, h.side
		}
	}
	files := &memo[change.Entry, *File]{}
	return &Side{tree: c.Base, files: files}, &Side{tree: c.Head, files: files}
}

// Shared returns c such that every call of Sides on it gives the same two.
func Shared(c change.Change) change.Change {
	base, head := Sides(c)
	c.Base, c.Head = sharedTree{base.tree, base}, sharedTree{head.tree, head}
	return c
}

type sharedTree struct {
	change.Tree
	side *Side
}

// Err returns the first failure to read the tree.
func (s *Side) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

func (s *Side) note(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.err = err
	}
}

// A File is a Go file, or a go.mod, that has been read, and is parsed when that is first needed.
type File struct {
	change.Entry
	Data []byte
	// Outline is Summary with the functions' bodies not yet opened.
	Outline func() (*analyzer.File, error)

	names  func() []uint64
	module func() analyzer.Module // if it is a go.mod
}

func newFile(entry change.Entry, blob change.Blob) *File {
	f := &File{Entry: entry, Data: blob.Data}
	f.names = sync.OnceValue(func() []uint64 { return topLevelKeys(f.Data) })
	f.module = sync.OnceValue(func() analyzer.Module {
		module, _ := analyzer.ParseModule(entry.Path, f.Data) // One that does not parse still marks a module, and fails the build by itself.
		return module
	})
	f.Outline = sync.OnceValues(func() (*analyzer.File, error) {
		switch {
		case blob.TooLarge:
			return nil, fmt.Errorf("it is over the limit of %d MiB", change.MaxSize>>20)
		case entry.Kind == change.Symlink:
			return nil, errors.New("it is a symbolic link")
		}
		return analyzer.Outline(entry.Path, blob.Data)
	})
	return f
}

// Summary fails for a file that does not parse, is too large or is a link.
func (f *File) Summary() (*analyzer.File, error) {
	file, err := f.Outline()
	if err != nil {
		return nil, err
	}
	if err := file.Open(); err != nil {
		return nil, err
	}
	return file, nil
}

// Read returns the files at the entries, in one round trip for those not read before.
func (s *Side) Read(entries ...change.Entry) []*File {
	var unread []change.Entry
	for _, entry := range entries {
		if f := recent.find(entry); f != nil {
			s.files.get(entry, func() *File { return f })
		} else if !s.files.has(entry) {
			unread = append(unread, entry)
		}
	}
	blobs := s.Blobs(unread...)
	for i, entry := range unread {
		s.files.get(entry, func() *File { return newFile(entry, blobs[i]) })
	}
	files := make([]*File, len(entries))
	for i, entry := range entries {
		if files[i] = s.files.get(entry, nil); s.Err() == nil && entry.ID != "" {
			recent.keep(files[i])
		}
	}
	return files
}

// TestFiles returns the test files directly in dir.
func (s *Side) TestFiles(dir string) []*File { return s.folder(folderKey{dir, true}) }

func (s *Side) folder(key folderKey) []*File {
	return s.folders.get(key, func() []*File {
		var entries []change.Entry
		for _, entry := range s.List(key.dir) {
			name := path.Base(entry.Path)
			if entry.Kind == change.Regular && strings.HasSuffix(name, ".go") && analyzer.IsVisible(name) && analyzer.IsTestFile(name) == key.tests {
				entries = append(entries, entry)
			}
		}
		return s.Read(entries...)
	})
}

// Mentioning returns the declarations of the test files in dir whose text holds any of the words.
func (s *Side) Mentioning(dir string, words ...string) (decls []*analyzer.Decl) {
	for _, f := range s.TestFiles(dir) {
		if !Mentions(f.Data, words...) {
			continue
		}
		if file, err := f.Outline(); err == nil {
			for _, d := range file.Decls {
				if Mentions(d.Bytes(), words...) && d.Open() == nil {
					decls = append(decls, d)
				}
			}
		}
	}
	return decls
}
