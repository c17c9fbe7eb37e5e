package cancel

import (
	"bytes"
	"cmp"
	"errors"
	"go/scanner"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/parallel"
)

// isGo goes by the base's modules, so that a new go.mod does not make a hidden folder a place where tests count as run.
func (c *Change) isGo(entry change.Entry) bool {
	return (entry.Kind == change.Regular || entry.Kind == change.Symlink) && strings.HasSuffix(entry.Path, ".go") && c.Base.IsBuilt(entry.Path)
}

func isTestFile(name string) bool { return analyzer.IsTestFile(path.Base(name)) }

// read returns one side of each file that is Go code and passes the filter, by path.
func (c *Change) read(s *Side, entryOf func(change.File) change.Entry, keep func(path string) bool) map[string]*load.File {
	var entries []change.Entry
	for _, f := range c.files {
		if entry := entryOf(f); c.isGo(entry) && keep(f.Path) {
			entries = append(entries, entry)
		}
	}
	byPath := make(map[string]*load.File, len(entries))
	for _, file := range s.Read(entries...) {
		byPath[file.Path] = file
	}
	return byPath
}

func baseEntry(f change.File) change.Entry { return f.Base }
func headEntry(f change.File) change.Entry { return f.Head }

// readChanged parses the changed test code: test files, and other files that hold helpers.
func (c *Change) readChanged() {
	heads := c.read(c.Head, headEntry, func(string) bool { return true })
	isTestCode := func(name string) bool {
		return isTestFile(name) || heads[name] != nil && (check.IsSupportPackage(path.Dir(name)) || mayHoldHelpers(heads[name].Data))
	}
	bases := c.read(c.Base, baseEntry, isTestCode)
	var changed []*Versions
	for _, f := range c.files {
		if head := heads[f.Path]; head != nil && !isTestFile(f.Path) {
			c.Head.Production = append(c.Head.Production, head)
		}
		if isTestCode(f.Path) {
			changed = append(changed, &Versions{{File: bases[f.Path]}, {File: heads[f.Path]}})
		}
	}
	// While the changed files are parsed, git has time for the others in their folders.
	c.reading.Go(func() {
		for _, v := range changed {
			if head := v[1].File; head != nil && isTestFile(head.Path) && !v.onlyGrows() {
				c.Head.TestFiles(path.Dir(head.Path))
			}
		}
	})
	parallel.For(2*len(changed), func(i int) { changed[i/2][i%2].parse(changed[i/2][1-i%2].File) })
	for _, v := range changed {
		c.addFile(v)
	}
}

// Versions are a file in the base and in the head.
type Versions [2]Version

// onlyGrows reports whether the head seems to have all the base's functions, with more after them.
func (v *Versions) onlyGrows() bool {
	if v[0].File == nil {
		return true
	}
	_, functions, found := bytes.Cut(v[0].File.Data, []byte("\nfunc "))
	return found && bytes.Contains(v[1].File.Data, functions)
}

// A Version is one of those.
type Version struct {
	File    *load.File // nil if it is absent
	summary *analyzer.File
	Err     error
}

// parse opens the functions that the other version does not have word for word, and so finds any new syntax error.
func (v *Version) parse(other *load.File) {
	if v.File == nil {
		return
	}
	if v.summary, v.Err = v.File.Outline(); v.Err != nil {
		return
	}
	unchanged := map[uint64]bool{}
	if other != nil {
		if summary, err := other.Outline(); err == nil {
			for _, d := range summary.Decls {
				unchanged[term.HashBytes(d.Bytes())] = true
			}
		}
	}
	for _, d := range v.summary.Decls {
		if !unchanged[term.HashBytes(d.Bytes())] && d.Open() != nil {
			v.summary, v.Err = nil, d.Open()
			return
		}
	}
}

func mayHoldHelpers(src []byte) bool {
	header := src
	if end := bytes.Index(src, []byte("\nfunc ")); end >= 0 {
		header = src[:end]
	}
	for piece := range bytes.SplitSeq(header, []byte(`"`)) {
		if !bytes.ContainsAny(piece, " \n") && check.IsTestLibrary(string(piece)) {
			return true
		}
	}
	return speaksOfHandle(src)
}

// addFile takes in the two versions of a file. What cannot be read is neither passed nor taken for removed.
func (c *Change) addFile(v *Versions) {
	base, head := v[0], v[1]
	_, isSyntax := errors.AsType[scanner.ErrorList](base.Err)
	isDeleted := base.Err != nil && head.File == nil
	isNewLink := head.Err != nil && base.File == nil && head.File.Kind == change.Symlink
	hidesOldTests := base.Err != nil && !isSyntax && isTestFile(base.File.Path) // With a syntax error, they did not run.
	switch {
	case head.Err != nil && !isTestFile(head.File.Path): // the build fails by itself
	case isDeleted, head.Err != nil && !isNewLink, hidesOldTests:
		c.Unreadable = append(c.Unreadable, *v)
	default:
		c.Base.addTestCode(base.summary)
		c.Head.addTestCode(head.summary)
	}
}

func (s *Side) addTestCode(file *analyzer.File) {
	if file != nil && file.Package != "documentation" {
		s.Files = append(s.Files, file)
	}
}

// Changed returns the change to the file at a path.
func (c *Change) Changed(name string) (change.File, bool) {
	i, found := slices.BinarySearchFunc(c.files, name, func(f change.File, name string) int { return cmp.Compare(f.Path, name) })
	if !found {
		return change.File{}, false
	}
	return c.files[i], true
}
