package golden

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/sets"
)

// A side is the base or the head. A failure to read it stays in its Err, so
// that the judging code reads as a list of conditions.
type side struct {
	*load.Side
	readers   map[string]*readers                  // by folder
	libraries map[string]string                    // see libraryOf
	generates map[string]bool                      // see isSource
	stems     map[string]map[string][]change.Entry // see byStem
}

func newSide(code *load.Side) *side {
	return &side{
		Side: code, readers: map[string]*readers{}, libraries: map[string]string{},
		generates: map[string]bool{}, stems: map[string]map[string][]change.Entry{},
	}
}

// A content is a file's text with Unix line endings, or else a line that describes the file.
type content struct {
	text   string
	isText bool
}

// read returns the content of each entry, in one round trip. Absent entries have none.
func (s *side) read(entries []change.Entry) []content {
	readable := func(e change.Entry) bool { return e.Kind == change.Regular || e.Kind == change.Symlink }
	blobs := s.Blobs(sets.Where(entries, readable)...)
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
		var decls []*analyzer.Decl
		for _, f := range s.TestFiles(dir) {
			if file, err := f.Summary(); err == nil { // An error is another rule's finding.
				decls = append(decls, file.Decls...)
			}
		}
		s.readers[dir] = newReaders(s.Side, dir, decls)
	}
	return s.readers[dir]
}

// libraryOf returns the library that runs a file as a script, or "". It first asks
// the tests that name the file, which spares a large package the expansion of the rest.
func (s *side) libraryOf(name string) string {
	dir := s.packageOf(name)
	if s.readers[dir] == nil && s.libraries[name] == "" && len(s.libraries) < maxCandidates {
		naming := s.Mentioning(dir, relative(dir, name), `"`+relative(dir, path.Dir(name))+`"`)
		s.libraries[name] = newReaders(s.Side, dir, sets.Where(naming, check.IsRoot)).libraryOf(name)
	}
	if s.libraries[name] != "" {
		return s.libraries[name]
	}
	return s.readersIn(dir).libraryOf(name)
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
	return sets.Where(entries, func(e change.Entry) bool { return e.Kind == change.Regular })
}
