package ci

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/testguard/testguard/internal/git/change"
)

// files gives the readers of one tree its folders and texts. It keeps the first error, and reads nothing after it.
type files struct {
	tree     change.Tree
	folders  map[string][]change.Entry
	texts    map[string]string       // by path; a link's is its target
	programs map[string]*syntax.File // by source; nil if it does not parse
	matters  map[*syntax.File]bool   // see mayMatter
	covers   map[string]bool         // by source; see isAboutCoverage
	lines    map[string][]makeLine   // of Makefiles, by path
	err      error
}

func newFiles(tree change.Tree) *files {
	return &files{
		tree: tree, folders: map[string][]change.Entry{}, texts: map[string]string{}, covers: map[string]bool{},
		programs: map[string]*syntax.File{}, matters: map[*syntax.File]bool{}, lines: map[string][]makeLine{},
	}
}

func (f *files) list(dir string) []change.Entry {
	entries, ok := f.folders[dir]
	if ok || f.err != nil {
		return entries
	}
	if dir == "." || f.lookUp(dir).Kind == change.Dir {
		entries, f.err = f.tree.List(dir)
		f.folders[dir] = entries
	}
	return entries
}

func (f *files) lookUp(name string) change.Entry {
	if path.IsAbs(name) || name == "." {
		return change.Entry{}
	}
	return change.Search(f.list(path.Dir(name)), name)
}

func (f *files) matching(pattern string) (names []string) {
	for _, e := range f.list(path.Dir(pattern)) {
		if ok, _ := path.Match(pattern, e.Path); ok && e.Kind != change.Dir {
			names = append(names, e.Path)
		}
	}
	return names
}

// load reads files in one round trip. One that is too large counts as empty, so its commands are missed, not trusted.
func (f *files) load(names ...string) {
	var entries []change.Entry
	for _, name := range names {
		if _, loaded := f.texts[name]; !loaded {
			if e := f.lookUp(name); e.Kind == change.Regular || e.Kind == change.Symlink {
				entries = append(entries, e)
			}
		}
	}
	if len(entries) == 0 || f.err != nil {
		return
	}
	var blobs []change.Blob
	blobs, f.err = f.tree.Read(entries...)
	for i, blob := range blobs {
		f.texts[entries[i].Path] = strings.ReplaceAll(strings.TrimPrefix(string(blob.Data), "\ufeff"), "\r\n", "\n")
	}
}
