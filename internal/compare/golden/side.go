package golden

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
)

// A side is the base or the head. A failure to read it stays in its Err, so
// that the judging code reads as a list of conditions.
type side struct {
	*load.Side
	readers map[string]*readers // by folder
}

// A content is a file's text with Unix line endings, or else a line that describes the file.
type content struct {
	text   string
	isText bool
}

// read returns the content of each entry, in one round trip. Absent entries have none.
func (s *side) read(entries []change.Entry) []content {
	readable := func(e change.Entry) bool { return e.Kind == change.Regular || e.Kind == change.Symlink }
	blobs := s.Blobs(only(entries, readable)...)
	contents := make([]content, len(entries))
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

// packageOf returns the nearest folder with tests above a file.
func (s *side) packageOf(name string) string {
	dir := path.Dir(name)
	if i := strings.Index("/"+name, "/testdata/"); i >= 0 {
		dir = path.Clean(name[:i])
	}
	for dir != "." && len(s.TestFiles(dir)) == 0 {
		dir = path.Dir(dir)
	}
	return dir
}

func (s *side) readersOf(name string) *readers { return s.readersIn(s.packageOf(name)) }

func (s *side) readersIn(dir string) *readers {
	if s.readers[dir] == nil {
		s.readers[dir] = newReaders(s.Side, dir)
	}
	return s.readers[dir]
}

// sources returns the text of each Go file. The other rules read the same files, so this costs no round trip.
func (s *side) sources(files []change.Entry) []string {
	texts := map[string]string{}
	for _, f := range s.Read(regular(files)...) {
		texts[f.Path] = strings.ReplaceAll(string(f.Data), "\r\n", "\n")
	}
	all := make([]string, len(files))
	for i, e := range files {
		all[i] = texts[e.Path]
	}
	return all
}

func regular(entries []change.Entry) []change.Entry {
	return only(entries, func(e change.Entry) bool { return e.Kind == change.Regular })
}

// only returns the items for which keep holds.
func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
