package golden

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
)

// A side is the base or the head. Its methods leave errors in the comparison,
// so that the judging code reads as a list of conditions.
type side struct {
	tree    change.Tree
	err     *error
	folders map[string][]change.Entry
	readers map[string]*readers
	parsed  map[change.Entry]*analyzer.File // shared with the other side; nil for a file that does not parse
}

func (c *comparison) newSide(tree change.Tree) *side {
	return &side{tree: tree, err: &c.err, folders: map[string][]change.Entry{}, readers: map[string]*readers{}, parsed: c.parsed}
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

// packageOf returns the nearest folder with tests above a file.
func (s *side) packageOf(name string) string {
	dir := path.Dir(name)
	if i := strings.Index("/"+name, "/testdata/"); i >= 0 {
		dir = path.Clean(name[:i])
	}
	for dir != "." && len(s.testFiles(dir)) == 0 {
		dir = path.Dir(dir)
	}
	return dir
}

func (s *side) readersOf(name string) *readers { return s.readersIn(s.packageOf(name)) }

func (s *side) readersIn(dir string) *readers {
	if s.readers[dir] == nil {
		s.readers[dir] = newReaders(dir, s.parse(s.testFiles(dir)))
	}
	return s.readers[dir]
}

func (s *side) testFiles(dir string) []change.Entry {
	return slices.DeleteFunc(slices.Clone(s.list(dir)), func(e change.Entry) bool { return !isTestFile(e.Path) })
}

// parse inventories Go files. One that does not parse is another rule's finding, and is left out.
func (s *side) parse(entries []change.Entry) (files []*analyzer.File) {
	unread := slices.DeleteFunc(slices.Clone(entries), func(e change.Entry) bool { _, ok := s.parsed[e]; return ok })
	for i, source := range s.read(unread) {
		s.parsed[unread[i]], _ = analyzer.Parse(unread[i].Path, []byte(source.text))
	}
	for _, e := range entries {
		if file := s.parsed[e]; file != nil {
			files = append(files, file)
		}
	}
	return files
}

func isTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }
