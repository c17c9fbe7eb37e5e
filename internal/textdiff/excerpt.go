package textdiff

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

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

// contextLines is how many unchanged lines stand above an edit.
const contextLines = 2

// Overview returns an excerpt of the first edits, with up to n lines of each run and about three times as many in all.
func Overview(rows []Row, n int) []string { return Counted(rows, FirstEdits(rows, n)) }

// FirstEdits returns the rows that an Overview shows. Those are all the edits, if they take little more room.
func FirstEdits(rows []Row, n int) (shown []int) {
	count := Unshown(rows, nil)
	fitsWhole := max(count[Removed], count[Added]) <= 3*n/2
	run, isFull := 0, false
	for i, r := range rows {
		if run++; i == 0 || r.Mark != rows[i-1].Mark {
			run = 1
		}
		switch {
		case r.Mark == Kept:
			isFull = len(shown) >= 2*n
		case fitsWhole || !isFull && run <= n:
			for j := max(i-contextLines, 0); j <= i; j++ {
				isContext := rows[j].Mark == Kept && rows[j].Text != ""
				if (j == i || isContext) && (len(shown) == 0 || j > shown[len(shown)-1]) {
					shown = append(shown, j)
				}
			}
		}
	}
	return shown
}

// Counted returns an Excerpt, and below it how many edited rows it leaves out.
func Counted(rows []Row, shown []int) []string {
	return append(Excerpt(rows, shown), NotShown(Unshown(rows, shown))...)
}

// Unshown counts the edited rows that an Excerpt leaves out, by their marks.
func Unshown(rows []Row, shown []int) map[Mark]int {
	count := map[Mark]int{}
	for i, r := range rows {
		if r.Mark != Kept && !slices.Contains(shown, i) && !FillsGap(shown, i) {
			count[r.Mark]++
		}
	}
	return count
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
