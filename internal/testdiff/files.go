package testdiff

import (
	"bytes"
	"errors"
	"go/scanner"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/change"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/source"
)

func isGo(entry change.Entry) bool {
	return (entry.Kind == change.Regular || entry.Kind == change.Symlink) && strings.HasSuffix(entry.Path, ".go") && analyzer.IsVisible(entry.Path)
}

// read returns one side of each file that is Go code and passes the filter, by path.
func (s *side) read(files []change.File, entryOf func(change.File) change.Entry, keep func(path string) bool) map[string]*source.File {
	var entries []change.Entry
	for _, f := range files {
		if entry := entryOf(f); isGo(entry) && keep(f.Path) {
			entries = append(entries, entry)
		}
	}
	byPath := make(map[string]*source.File, len(entries))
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
	var parse []*source.File
	for _, f := range c.change.Files {
		if head := heads[f.Path]; head != nil && !analyzer.IsTestFile(f.Path) {
			c.head.code = append(c.head.code, head)
		}
		if isTestCode(f.Path) {
			parse = append(parse, bases[f.Path], heads[f.Path])
		}
	}
	inParallel(len(parse), func(i int) {
		if parse[i] != nil {
			_, _ = parse[i].Summary() // kept, with its error, for below
		}
	})
	for pair := range slices.Chunk(parse, 2) {
		c.addFile(pair[0], pair[1])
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
	return bytes.Contains(src, []byte(".Helper()"))
}

func summaryOf(f *source.File) (*analyzer.File, error) {
	if f == nil {
		return nil, nil
	}
	return f.Summary()
}

// addFile takes in the two versions of a file, of which one may be nil.
// What cannot be read is neither passed nor taken for removed.
func (c *comparison) addFile(base, head *source.File) {
	old, oldErr := summaryOf(base)
	current, err := summaryOf(head)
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
