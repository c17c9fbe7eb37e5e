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
		if l.unit != nil && l.unit.root().hasOwnTwin() && l.unit.root().At.Encloses(l.at) && l.rule != finding.TestFileDeleted {
			h := l.unit.root().twin
			return h.At.File.Path, h.At.Line() + linesAfterEdit(l.unit.root().At.Bytes(), h.At.Bytes())[l.at.Line()-l.unit.root().At.Line()] - 1
		}
		return file.Path, l.at.Line()
	}
	if c.lines[file] == nil {
		c.lines[file] = linesAfterEdit(file.Src, current.Src)
	}
	return file.Path, c.lines[file][min(l.at.Line(), len(c.lines[file]))-1]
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

// linesAfterEdit gives for each line of a text its number in the edited text, from the nearest line above it that both have just once.
func linesAfterEdit(before, after []byte) []int {
	old, current := linesOf(before), linesOf(after)
	numbers := make([]int, len(old.hashes))
	last, inStep := -1, false // the edited text's line for the one above, and whether the two have been equal since the one that both have once
	for i, hash := range old.hashes {
		numbers[i] = max(min(last+2, len(current.hashes)), 1)
		if j, ok := current.only[hash]; ok && j >= 0 && old.only[hash] >= 0 {
			last, inStep = j, true
		} else if inStep = inStep && last+1 < len(current.hashes) && current.hashes[last+1] == hash; inStep {
			last++
		}
	}
	return numbers
}
