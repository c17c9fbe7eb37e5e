package judge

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
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
)

func isGo(entry change.Entry) bool {
	return (entry.Kind == change.Regular || entry.Kind == change.Symlink) && strings.HasSuffix(entry.Path, ".go") && analyzer.IsVisible(entry.Path)
}

// read returns one side of each file that is Go code and passes the filter, by path.
func (s *side) read(files []change.File, entryOf func(change.File) change.Entry, keep func(path string) bool) map[string]*load.File {
	var entries []change.Entry
	for _, f := range files {
		if entry := entryOf(f); isGo(entry) && keep(f.Path) {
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
func (c *comparison) readChanged() {
	heads := c.head.read(c.change.Files, headEntry, func(string) bool { return true })
	isTestCode := func(name string) bool {
		return analyzer.IsTestFile(name) || heads[name] != nil && (check.IsSupportPackage(path.Dir(name)) || mayHoldHelpers(heads[name].Data))
	}
	bases := c.base.read(c.change.Files, baseEntry, isTestCode)
	var changed []*versions
	for _, f := range c.change.Files {
		if head := heads[f.Path]; head != nil && !analyzer.IsTestFile(f.Path) {
			c.head.code = append(c.head.code, head)
		}
		if isTestCode(f.Path) {
			changed = append(changed, &versions{{file: bases[f.Path]}, {file: heads[f.Path]}})
		}
	}
	// While the changed files are parsed, git has time for the others in their folders.
	c.reading.Go(func() {
		for _, v := range changed {
			if head := v[1].file; head != nil && analyzer.IsTestFile(head.Path) && !v.onlyGrows() {
				c.head.TestFiles(path.Dir(head.Path))
			}
		}
	})
	inParallel(2*len(changed), func(i int) { changed[i/2][i%2].parse(changed[i/2][1-i%2].file) })
	for _, v := range changed {
		c.addFile(v)
	}
}

// versions are a file in the base and in the head.
type versions [2]version

// onlyGrows reports whether the head seems to have all the base's functions, with more after them.
func (v *versions) onlyGrows() bool {
	if v[0].file == nil {
		return true
	}
	_, functions, found := bytes.Cut(v[0].file.Data, []byte("\nfunc "))
	return found && bytes.Contains(v[1].file.Data, functions)
}

type version struct {
	file    *load.File // nil if it is absent
	summary *analyzer.File
	err     error
}

// parse opens the functions that the other version does not have word for word, and so finds any new syntax error.
func (v *version) parse(other *load.File) {
	if v.file == nil {
		return
	}
	if v.summary, v.err = v.file.Outline(); v.err != nil {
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
			v.summary, v.err = nil, d.Open()
			return
		}
	}
}

func mayHoldHelpers(src []byte) bool {
	header := src
	if end := bytes.Index(src, []byte("\nfunc ")); end >= 0 {
		header = src[:end]
	}
	for i, piece := range bytes.Split(header, []byte(`"`)) {
		if i > 0 && check.IsTestLibrary(string(piece)) {
			return true
		}
	}
	return speaksOfHandle(src)
}

// addFile takes in the two versions of a file, of which one may be nil.
// What cannot be read is neither passed nor taken for removed.
func (c *comparison) addFile(v *versions) {
	base, old, oldErr := v[0].file, v[0].summary, v[0].err
	head, current, err := v[1].file, v[1].summary, v[1].err
	var syntax scanner.ErrorList
	switch {
	case oldErr != nil && head == nil:
		c.lose(loss{rule: finding.TestFileDeleted, path: base.Path, line: 1, message: path.Base(base.Path) + " is deleted", content: base.ID})
	case err != nil && !analyzer.IsTestFile(head.Path): // the build fails by itself
	case err != nil && (base != nil || head.Kind != change.Symlink):
		l := loss{rule: finding.Unreadable, path: head.Path, line: 1, content: head.ID}
		if errors.As(err, &syntax) {
			l.line, err = syntax[0].Pos.Line, errors.New(syntax[0].Msg)
			l.after = lineOf(head.Data, syntax[0].Pos.Offset)
		}
		l.message = path.Base(head.Path) + " cannot be read, so its tests cannot be compared: " + err.Error()
		c.lose(l)
	case oldErr != nil && !errors.As(oldErr, &syntax) && analyzer.IsTestFile(base.Path):
		c.lose(loss{rule: finding.Unreadable, path: head.Path, line: 1, content: base.ID + head.ID,
			message: "the base's " + path.Base(base.Path) + " cannot be read, so its tests cannot be compared: " + oldErr.Error()})
	default:
		c.base.addTestCode(old)
		c.head.addTestCode(current)
	}
}

func (s *side) addTestCode(file *analyzer.File) {
	if file != nil && file.Package != "documentation" {
		s.testCode = append(s.testCode, file)
	}
}

func lineOf(src []byte, offset int) string {
	offset = min(offset, len(src))
	line, _, _ := bytes.Cut(src[bytes.LastIndexByte(src[:offset], '\n')+1:], []byte("\n"))
	return string(bytes.TrimSpace(line))
}

// changed returns the change to the file at a path.
func (c *comparison) changed(name string) (change.File, bool) {
	i, found := slices.BinarySearchFunc(c.change.Files, name, func(f change.File, name string) int { return cmp.Compare(f.Path, name) })
	if !found {
		return change.File{}, false
	}
	return c.change.Files[i], true
}
