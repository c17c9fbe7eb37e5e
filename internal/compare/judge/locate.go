package judge

import (
	"bytes"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/finding"
)

// locate returns the head's line for a loss. What is gone is shown where it would stand.
func (c *comparison) locate(l loss) (string, int) {
	file := l.at.File
	current := c.inHead(file)
	if !slices.Contains(c.base.testCode, file) || slices.Contains(c.head.testCode, file) {
		return file.Path, l.at.Line()
	}
	if current == nil {
		if l.unit != nil && l.unit.root().hasOwnTwin() && l.unit.Decl.Encloses(l.at) && l.rule != finding.TestFileDeleted {
			h := l.unit.root().twin
			return h.At.File.Path, h.At.Line() + lineAfterEdit(linesOf(l.unit.root().At.Bytes()), linesOf(h.At.Bytes()), l.at.Line()-l.unit.root().At.Line()+1) - 1
		}
		return file.Path, l.at.Line()
	}
	return file.Path, lineAfterEdit(c.linesOf(file), c.linesOf(current), l.at.Line())
}

// inHead returns the head's version of a changed file, or nil.
func (c *comparison) inHead(file *analyzer.File) *analyzer.File {
	if i := slices.IndexFunc(c.head.testCode, func(f *analyzer.File) bool { return f.Path == file.Path }); i >= 0 {
		return c.head.testCode[i]
	}
	return nil
}

// lines are a text's, hashed without their spaces.
type lines struct {
	hashes []uint64
	only   map[uint64]int // where each is, or -1 if it is repeated
}

func linesOf(src []byte) lines {
	l := lines{only: make(map[uint64]int, len(src)/64)}
	var buffer []byte
	for line := range bytes.Lines(src) {
		buffer = appendSquashed(buffer[:0], line)
		hash := term.HashBytes(buffer)
		if _, repeated := l.only[hash]; repeated {
			l.only[hash] = -1
		} else {
			l.only[hash] = len(l.hashes)
		}
		l.hashes = append(l.hashes, hash)
	}
	return l
}

func (c *comparison) linesOf(file *analyzer.File) lines {
	if _, known := c.lines[file]; !known {
		c.lines[file] = linesOf(file.Src)
	}
	return c.lines[file]
}

// lineAfterEdit maps a line of old to current, from the nearest line above it that both have just once.
func lineAfterEdit(old, current lines, line int) int {
	was, is := old.hashes, current.hashes
	for i := min(line-2, len(was)-1); i >= 0; i-- {
		if j, ok := current.only[was[i]]; ok && j >= 0 && old.only[was[i]] >= 0 {
			for i+1 < line-1 && j+1 < len(is) && was[i+1] == is[j+1] {
				i, j = i+1, j+1
			}
			return min(j+2, len(is))
		}
	}
	return 1
}
