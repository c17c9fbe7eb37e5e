package textdiff

import (
	"slices"
	"strings"
)

// Readable is Lines, with each run of lines that could start in several places put where git would put it.
func Readable(before, after string) []Edit { return readable(Split(before), Split(after), Squash) }

// readable moves the runs that only remove or only add. Left alone, a new function may start with the brace that ends the one above.
func readable(old, current []string, key func(string) string) (edits []Edit) {
	all := compare(old, current, key)
	for n, e := range all {
		floor, ceiling := 0, len(old)
		if len(edits) > 0 {
			floor = edits[len(edits)-1].oldEnd()
		}
		if n+1 < len(all) {
			ceiling = all[n+1].OldAt
		}
		up, down := e.OldAt-floor, ceiling-e.oldEnd()
		lines, start, size := old, e.OldAt, len(e.Old)
		if size == 0 {
			lines, start, size = current, e.NewAt, len(e.New)
		}
		shift := 0
		if isOneSided := len(e.Old) == 0 || len(e.New) == 0; isOneSided {
			first, last := leeway(lines, start, size, up, down, key)
			switch {
			case n > 0 && first == -up: // Beside another edit, the two read as one.
				shift = first
			case n+1 < len(all) && last == down:
				shift = last
			default:
				shift = outermost(lines, start, size, first, last)
			}
		}
		oldAt, newAt, oldEnd, newEnd := e.OldAt+shift, e.NewAt+shift, e.oldEnd()+shift, e.NewAt+len(e.New)+shift
		if n > 0 && oldAt == floor {
			above := edits[len(edits)-1]
			oldAt, newAt, edits = above.OldAt, above.NewAt, edits[:len(edits)-1]
		}
		edits = append(edits, Edit{old[oldAt:oldEnd:oldEnd], current[newAt:newEnd:newEnd], oldAt, newAt})
	}
	return edits
}

func (e Edit) oldEnd() int { return e.OldAt + len(e.Old) }

// leeway returns the least and the greatest shift, of at most up and down lines, that leaves a run the same edit.
func leeway(lines []string, start, size, up, down int, key func(string) string) (first, last int) {
	for first > -up && key(lines[start+first-1]) == key(lines[start+first+size-1]) {
		first--
	}
	for last < down && key(lines[start+last]) == key(lines[start+last+size]) {
		last++
	}
	return first, last
}

// outermost returns the shift at which a run cuts into the fewest blocks, and of those the last.
func outermost(lines []string, start, size, first, last int) int {
	cost := func(shift int) int { return depthAt(lines, start+shift) + depthAt(lines, start+shift+size) }
	best := last
	for shift := last - 1; shift >= first; shift-- {
		if cost(shift) < cost(best) {
			best = shift
		}
	}
	return best
}

// maxBlank bounds how many blank lines depthAt looks past.
const maxBlank = 20

// depthAt says how deep in its blocks a text is cut above a line. Indentation counts most, and then that no blank line is above.
func depthAt(lines []string, at int) (depth int) {
	if at > 0 && !isBlank(lines[at-1]) {
		depth++
	}
	below := lines[at:min(len(lines), at+maxBlank)]
	if i := slices.IndexFunc(below, func(line string) bool { return !isBlank(line) }); i >= 0 {
		depth += 2 * indentOf(below[i])
		if strings.ContainsRune(")]}", rune(below[i][indentOf(below[i])])) { // It ends a block that lies deeper.
			depth += 2
		}
	}
	return depth
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
