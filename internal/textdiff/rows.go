package textdiff

import (
	"slices"
	"strings"
)

// A Row is a line of a unified diff.
type Row struct {
	Mark     Mark
	Text     string
	Old, New int // its line on each side, from 0; on a side that lacks it, the line that follows
}

// A Mark says which sides have a row.
type Mark string

// The marks, as they start a line of an excerpt.
const (
	Kept    Mark = "  "
	Removed Mark = "- "
	Added   Mark = "+ "
)

// Gap stands in an excerpt for lines that it leaves out.
const Gap = string(Kept) + "..."

// Rows returns the whole unified diff of two texts, less their blank lines. It takes no notice of indentation or padding.
func Rows(before, after string) []Row {
	rows := rowsBy(before, after, func(line string) string { return strings.Join(strings.Fields(line), " ") })
	return slices.DeleteFunc(rows, func(r Row) bool { return isBlank(r.Text) })
}

// ExactRows returns the whole unified diff of two texts, spacing included.
func ExactRows(before, after string) []Row { return rowsBy(before, after, exactly) }

func rowsBy(before, after string, key func(string) string) (rows []Row) {
	old, current := Split(before), Split(after)
	i, j := 0, 0
	for _, e := range append(readable(old, current, key), Edit{OldAt: len(old)}) {
		for ; i < e.OldAt; i, j = i+1, j+1 {
			rows = append(rows, Row{Kept, current[j], i, j})
		}
		for ; i < e.oldEnd(); i++ {
			rows = append(rows, Row{Removed, old[i], i, j})
		}
		for _, line := range e.New {
			rows = append(rows, Row{Added, line, i, j})
			j++
		}
	}
	return rows
}

// Says reports whether a row has more than brackets or a comment.
func (r Row) Says() bool {
	return strings.ContainsFunc(r.Text, isWordPart) && !strings.HasPrefix(strings.TrimSpace(r.Text), "//")
}

// Indent counts the blanks that a row starts with.
func (r Row) Indent() int { return indentOf(r.Text) }

// Block returns the bounds of the edited rows around one. A bracket that both sides happen to share does not part them.
func Block(rows []Row, i int) (start, end int) {
	start, end = i, i+1
	for j := i - 1; j >= 0 && (rows[j].Mark != Kept || !rows[j].Says()); j-- {
		if rows[j].Mark != Kept {
			start = j
		}
	}
	for j := i + 1; j < len(rows) && (rows[j].Mark != Kept || !rows[j].Says()); j++ {
		if rows[j].Mark != Kept {
			end = j + 1
		}
	}
	return start, end
}

// Likeness returns the share of their words that two texts have in common.
func Likeness(a, b string) float64 {
	words := func(text string) []string {
		all := slices.DeleteFunc(Fields(text), func(field string) bool { return !IsWord(field) })
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	some, others := words(a), words(b)
	total := len(some) + len(others)
	common := slices.DeleteFunc(some, func(word string) bool { _, found := slices.BinarySearch(others, word); return !found })
	return 2 * float64(len(common)) / float64(max(total, 1))
}
