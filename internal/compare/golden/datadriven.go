package golden

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/sets"
)

// A block is one case of a file that github.com/cockroachdb/datadriven runs.
type block struct {
	command       string
	line, end     int // its first line and its last, from 1
	input, result []string
}

// blocksOf reads a file as the library does. Within a block, comments and spacing are content.
func blocksOf(text string) (blocks []block) {
	const separator = "----"
	lines := strings.Split(text, "\n")
	next := 0
	// until returns the lines before the first at which the rest ends a part, and steps over so many more.
	until := func(over int, ends func(rest []string) bool) []string {
		start := min(next, len(lines))
		for next = start; next < len(lines) && !ends(lines[next:]); {
			next++
		}
		part := lines[start:next]
		next += over
		return part
	}
	for next < len(lines) {
		b := block{command: strings.TrimSpace(lines[next]), line: next + 1}
		if next++; b.command == "" || b.command[0] == '#' {
			continue
		}
		for ; strings.HasSuffix(b.command, `\`) && next < len(lines); next++ {
			b.command = strings.TrimSuffix(b.command, `\`) + " " + strings.TrimSpace(lines[next])
		}
		if b.command = strings.Join(strings.Fields(b.command), " "); b.verb() != "subtest" {
			b.input = until(1, func(rest []string) bool { return rest[0] == separator })
			if next < len(lines) && lines[next] == separator { // A result with blank lines has two separators at each end.
				next++
				b.result = until(2, func(rest []string) bool { return len(rest) > 1 && rest[0] == separator && rest[1] == separator })
			} else {
				b.result = until(1, func(rest []string) bool { return strings.TrimSpace(rest[0]) == "" })
			}
		}
		b.end = min(next, len(lines))
		blocks = append(blocks, b)
	}
	return blocks
}

func (b block) verb() string {
	verb, _, _ := strings.Cut(b.command, " ")
	return verb
}

func (b block) asksAs(other block) bool {
	return b.command == other.command && slices.Equal(b.input, other.input)
}

func (b block) equals(other block) bool {
	return b.asksAs(other) && slices.Equal(b.result, other.result)
}

// extends reports whether b is old with more input, and still expects all that old did.
func (b block) extends(old block) bool {
	return b.command == old.command && len(b.input) > len(old.input) && keepsLines(old.input, b.input) && keepsLines(old.result, b.result)
}

// judgeBlocks reports whether an edit of a data-driven file is a finding, and completes l. The file may gain whole blocks.
func (c *comparison) judgeBlocks(l *loss, before, after string) bool {
	old, now := blocksOf(before), blocksOf(after)
	isFinding := !isSubsequence(old, now, block.equals)
	if isFinding && !isSubsequence(old, now, func(b, was block) bool { return b.equals(was) || b.extends(was) }) {
		l.what = stepIsLost
		if l.view != nil {
			l.view.lost, l.view.gained = lostBlocks(old, now), without(now, old, block.question)
		}
		if isSubsequence(old, now, block.asksAs) {
			l.what = "a step of the script expects another result"
			if c.isExplained(before, after) {
				l.tier = finding.Routine
			}
		}
		return true
	}
	// The commands are the project's own, so one that may end the run is known only by its name.
	for _, b := range now {
		if len(old) == 0 {
			break
		} else if b.equals(old[0]) || b.extends(old[0]) {
			old = old[1:]
		} else if slices.Contains(endingCommands, strings.ToLower(b.verb())) {
			l.focus(endsEarly, b.line, nil, []string{b.command})
			return true
		}
	}
	if isFinding {
		l.severity, l.what = finding.Note, "a step of the script has more input, and still expects all that it did"
	}
	return isFinding
}

func (b block) question() string { return b.command + "\n" + strings.Join(b.input, "\n") }

func (b block) text() string { return b.question() + "\n----\n" + strings.Join(b.result, "\n") }

// lostBlocks returns the old blocks that the head lacks. If it no longer asks some of them at all, it returns only those.
func lostBlocks(old, now []block) []block {
	if lost := without(old, now, block.question); len(lost) > 0 {
		return lost
	}
	return without(old, now, block.text)
}

// without returns the blocks of which there are fewer among the others. Of several that read alike it returns all: the diff tells which one left.
func without(blocks, others []block, key func(block) string) []block {
	count := map[string]int{}
	for _, b := range others {
		count[key(b)]++
	}
	for _, b := range blocks {
		count[key(b)]--
	}
	return sets.Where(blocks, func(b block) bool { return count[key(b)] < 0 })
}
