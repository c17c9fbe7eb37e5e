package review

import (
	"bytes"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/finding"
)

// Locate returns the head's line for a loss. What is gone is shown where it would stand.
func (w *Writer) Locate(l Loss) (string, int) {
	file := l.At.File
	current := w.InHead(file)
	if !slices.Contains(w.Base.Files, file) || slices.Contains(w.Head.Files, file) {
		return file.Path, l.At.Line()
	}
	if current == nil {
		if l.Unit != nil && l.Unit.Root().HasOwnTwin() && l.Unit.Root().At.Encloses(l.At) && l.Rule != finding.TestFileDeleted {
			h := l.Unit.Root().Twin
			return h.At.File.Path, h.At.Line() + linesAfterEdit(l.Unit.Root().At.Bytes(), h.At.Bytes())[l.At.Line()-l.Unit.Root().At.Line()] - 1
		}
		return file.Path, l.At.Line()
	}
	if w.lines[file] == nil {
		w.lines[file] = linesAfterEdit(file.Src, current.Src)
	}
	return file.Path, w.lines[file][min(l.At.Line(), len(w.lines[file]))-1]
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
		buffer = analyzer.AppendSquashed(buffer[:0], line)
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
