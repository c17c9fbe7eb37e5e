package textdiff

import (
	"fmt"
	"math"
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
func Rows(before, after string) (rows []Row) {
	old, current := Split(before), Split(after)
	i, j := 0, 0
	add := func(mark Mark, text string) {
		if strings.TrimSpace(text) != "" {
			rows = append(rows, Row{mark, text, i, j})
		}
	}
	edits := compare(old, current, func(line string) string { return strings.Join(strings.Fields(line), " ") })
	for _, e := range append(edits, Edit{OldAt: len(old)}) {
		for ; i < e.OldAt; i, j = i+1, j+1 {
			add(Kept, current[j])
		}
		for ; i < e.OldAt+len(e.Old); i++ {
			add(Removed, old[i])
		}
		for _, line := range e.New {
			add(Added, line)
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
func (r Row) Indent() int { return len(r.Text) - len(strings.TrimLeft(r.Text, " \t")) }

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

// Excerpt returns the rows with the given indexes, in order, marked and without the indentation that they share.
func Excerpt(rows []Row, shown []int) (lines []string) {
	shown = slices.Compact(slices.Sorted(slices.Values(shown)))
	shared := math.MaxInt
	for _, i := range shown {
		if rows[i].Text != "" {
			shared = min(shared, rows[i].Indent())
		}
	}
	for n, i := range shown {
		from := i
		if n > 0 {
			from = shown[n-1] + 1
		}
		switch skipped := rows[from:i]; {
		case len(skipped) == 1: // It takes no more room than a gap.
			lines = append(lines, string(skipped[0].Mark)+skipped[0].Text[min(shared, skipped[0].Indent()):])
		case len(skipped) > 0:
			lines = append(lines, Gap)
		}
		lines = append(lines, string(rows[i].Mark)+rows[i].Text[min(shared, len(rows[i].Text)):])
	}
	return lines
}

// ContextLines is how many unchanged lines an Overview shows above an edit.
const ContextLines = 2

// Overview returns an excerpt of the first edits, with up to n lines of each run and about three times as many in all.
func Overview(rows []Row, n int) []string {
	var shown []int
	left := map[Mark]int{}
	run, isFull := 0, false
	for i, r := range rows {
		if run++; i == 0 || r.Mark != rows[i-1].Mark {
			run = 1
		}
		switch {
		case r.Mark == Kept:
			isFull = len(shown) >= 2*n
		case isFull || run > n:
			left[r.Mark]++
		default:
			for j := max(i-ContextLines, 0); j <= i; j++ {
				isContext := rows[j].Mark == Kept && rows[j].Text != ""
				if (j == i || isContext) && !slices.Contains(shown, j) {
					shown = append(shown, j)
				}
			}
		}
	}
	for i := range rows {
		if rows[i].Mark != Kept && left[rows[i].Mark] > 0 && FillsGap(shown, i) {
			left[rows[i].Mark]--
		}
	}
	return append(Excerpt(rows, shown), NotShown(left)...)
}

// FillsGap reports whether an Excerpt has a row only because it lies between two that are shown.
func FillsGap(shown []int, i int) bool {
	return !slices.Contains(shown, i) && slices.Contains(shown, i-1) && slices.Contains(shown, i+1)
}

// NotShown returns the last line of an excerpt that leaves out so many edited lines, or nothing.
func NotShown(count map[Mark]int) []string {
	var sides []string
	if count[Removed] > 0 {
		sides = append(sides, fmt.Sprint(count[Removed], " removed"))
	}
	if count[Added] > 0 {
		sides = append(sides, fmt.Sprint(count[Added], " added"))
	}
	if len(sides) == 0 {
		return nil
	}
	return []string{Gap + " lines not shown here: about " + strings.Join(sides, " and ")}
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
