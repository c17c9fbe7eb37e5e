package golden

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/change"
)

// A side is the base or the head. Its methods leave errors in the comparison,
// so that the judging code reads as a list of conditions.
type side struct {
	tree    change.Tree
	err     *error
	folders map[string][]change.Entry
	readers map[string]*readers
}

func (c *comparison) newSide(tree change.Tree) *side {
	return &side{tree: tree, err: &c.err, folders: map[string][]change.Entry{}, readers: map[string]*readers{}}
}

// A content is a file's text with Unix line endings, or else a line that describes the file.
type content struct {
	text   string
	isText bool
}

// read returns the content of each entry, in one round trip. Absent entries have none.
func (s *side) read(entries []change.Entry) []content {
	readable := func(e change.Entry) bool { return e.Kind == change.Regular || e.Kind == change.Symlink }
	wanted := slices.DeleteFunc(slices.Clone(entries), func(e change.Entry) bool { return !readable(e) })
	contents := make([]content, len(entries))
	var blobs []change.Blob
	if len(wanted) > 0 && *s.err == nil {
		blobs, *s.err = s.tree.Read(wanted...)
	}
	if *s.err != nil {
		return contents
	}
	for i, e := range entries {
		if readable(e) {
			contents[i], blobs = contentOf(e, blobs[0]), blobs[1:]
		} else if e.Exists() {
			contents[i].text = "(submodule at " + e.ID + ")\n"
		}
	}
	return contents
}

func contentOf(e change.Entry, blob change.Blob) content {
	switch {
	case blob.TooLarge:
		return content{text: fmt.Sprintf("(over %d MiB, content %s)\n", change.MaxSize>>20, e.ID)}
	case e.Kind == change.Symlink:
		return content{text: fmt.Sprintf("(symbolic link to %s)\n", blob.Data)}
	case bytes.IndexByte(blob.Data, 0) >= 0:
		return content{text: fmt.Sprintf("(binary, %d bytes, content %s)\n", len(blob.Data), e.ID)}
	}
	return content{text: strings.ReplaceAll(string(blob.Data), "\r\n", "\n"), isText: true}
}

func (s *side) list(dir string) []change.Entry {
	entries, ok := s.folders[dir]
	if !ok {
		var err error
		entries, err = s.tree.List(dir)
		*s.err = cmp.Or(*s.err, err)
		s.folders[dir] = entries
	}
	return entries
}

func (s *side) find(name string) change.Entry {
	return change.Search(s.list(path.Dir(name)), name)
}

// walk returns the files below dir.
func (s *side) walk(dir string) []change.Entry {
	var files []change.Entry
	for _, e := range s.list(dir) {
		if e.Kind == change.Dir {
			files = append(files, s.walk(e.Path)...)
		} else {
			files = append(files, e)
		}
	}
	return files
}

// readersOf returns the tests of the nearest package above a file.
func (s *side) readersOf(name string) *readers {
	dir := path.Dir(name)
	if i := strings.Index("/"+name, "/testdata/"); i >= 0 {
		dir = path.Clean(name[:i])
	}
	for dir != "." && len(s.readersIn(dir).funcs) == 0 {
		dir = path.Dir(dir)
	}
	return s.readersIn(dir)
}

func (s *side) readersIn(dir string) *readers {
	if s.readers[dir] == nil {
		tests := slices.DeleteFunc(slices.Clone(s.list(dir)), func(e change.Entry) bool { return !isTestFile(e.Path) })
		s.readers[dir] = parseReaders(dir, s.read(tests))
	}
	return s.readers[dir]
}

func isTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }
