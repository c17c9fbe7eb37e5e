package load

import (
	"path"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
)

// List returns the entries of a folder. They are shared, so never modified.
func (s *Side) List(dir string) []change.Entry {
	return s.listings.get(dir, func() []change.Entry {
		entries, err := s.tree.List(dir)
		s.note(err)
		return entries
	})
}

// Entry returns the entry at a path, or the zero Entry.
func (s *Side) Entry(name string) change.Entry { return change.Search(s.List(path.Dir(name)), name) }

// Blobs returns the content of files of any kind, in one round trip, and does not keep it.
func (s *Side) Blobs(entries ...change.Entry) []change.Blob {
	if len(entries) == 0 {
		return nil
	}
	blobs, err := s.tree.Read(entries...)
	if err != nil {
		s.note(err)
		return make([]change.Blob, len(entries))
	}
	return blobs
}

// Below returns the files at any depth in dir, but for the folders that skip, which may be nil, turns down.
func (s *Side) Below(dir string, skip func(dir string) bool) (files []change.Entry) {
	for _, e := range s.List(dir) {
		if e.Kind != change.Dir {
			files = append(files, e)
		} else if skip == nil || !skip(e.Path) {
			files = append(files, s.Below(e.Path, skip)...)
		}
	}
	return files
}

// TestsBelow calls visit for each folder at or below dir that has test files, until it returns false.
func (s *Side) TestsBelow(dir string, visit func(dir string) bool) bool {
	visited := false
	for _, entry := range s.List(dir) {
		switch {
		case entry.Kind == change.Dir && analyzer.IsVisible(entry.Path+"/x"):
			if !s.TestsBelow(entry.Path, visit) {
				return false
			}
		case !visited && analyzer.IsTestFile(entry.Path):
			if visited = true; !visit(dir) {
				return false
			}
		}
	}
	return true
}
