package golden

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/textdiff"
)

const (
	maxRealigned = 2000   // edited lines, of a diff that is made again
	maxViewed    = 15_000 // lines, of both texts
	maxViewWidth = 5000   // bytes, of one line; the report fits those that are shorter
	maxCompared  = 200    // new steps, with a lost one
	maxStepLines = 20     // of the steps that are shown whole
)

// A view chooses the lines of a file's diff that stand under its finding.
type view struct {
	before, after string
	patch         patch
	lost, gained  []block // the steps that the finding is about, and those that only the head asks
	line          int     // of the head, at which the first step that String shows stands
}

// String returns the lines, or "" if one of them is too long.
func (v *view) String() string {
	lines := v.lines()
	if slices.ContainsFunc(lines, func(line string) bool { return len(line) > maxViewWidth }) {
		return ""
	}
	return strings.ToValidUTF8(strings.Join(lines, "\n"), "")
}

// lines compares the texts again where that is cheap, since a patch calls a repeated line edited when it stands between two that are.
func (v *view) lines() []string {
	if len(v.patch.edited) > maxRealigned || strings.Count(v.before, "\n")+strings.Count(v.after, "\n") > maxViewed {
		return textdiff.Overview(realigned(v.patch.rows), shownLines)
	}
	rows := textdiff.ExactRows(v.before, v.after)
	if countEdits(rows) <= 2*shownLines {
		return v.excerpt(rows)
	}
	switch loose := textdiff.Rows(v.before, v.after); { // Lines that are only aligned anew would crowd out the others.
	case countEdits(loose) == 0:
		return append(v.excerpt(rows), "only the spacing differs")
	case 2*countEdits(loose) <= countEdits(rows):
		return append(v.excerpt(loose), "other lines differ only in their spacing")
	}
	return v.excerpt(rows)
}

func countEdits(rows []textdiff.Row) (n int) {
	for _, r := range rows {
		if r.Mark != textdiff.Kept && r.Text != "" {
			n++
		}
	}
	return n
}

// realigned makes the diff of each run of edits again, as far as a view may reach.
func realigned(rows []textdiff.Row) (all []textdiff.Row) {
	for len(rows) > 0 && len(all) < maxRealigned {
		n := slices.IndexFunc(rows, func(r textdiff.Row) bool { return r.Mark == textdiff.Kept })
		if n < 0 {
			n = len(rows)
		}
		run := rows[:max(n, 1)]
		if rows = rows[len(run):]; n > 0 && n <= maxRealigned/4 {
			sides := map[textdiff.Mark]string{}
			for _, r := range run {
				sides[r.Mark] += r.Text + "\n"
			}
			run = textdiff.ExactRows(sides[textdiff.Removed], sides[textdiff.Added])
		}
		all = append(all, run...)
	}
	return append(all, rows...)
}

// excerpt shows the first of the lost steps, each with the new one that is most like it, or else the first edits of the file.
func (v *view) excerpt(rows []textdiff.Row) []string {
	var shown []int
	for _, b := range v.lost {
		first, step := rowsOf(b, rows, textdiff.Removed)
		if countEdits(step) == 0 {
			continue
		}
		if len(shown) >= shownLines && len(shown)+len(step) > maxStepLines {
			break
		}
		if len(shown) == 0 {
			v.line = step[0].New + 1
		}
		shown = append(shown, linesOfStep(first, step)...)
		keepsCommand := slices.ContainsFunc(step, func(r textdiff.Row) bool { return r.Mark == textdiff.Kept && r.Old == b.line-1 })
		if next, isFound := v.successorOf(b); isFound && !keepsCommand {
			shown = append(shown, linesOfStep(rowsOf(next, rows, textdiff.Added))...)
		}
	}
	if len(shown) == 0 {
		return textdiff.Overview(rows, shownLines)
	}
	lines := textdiff.Counted(rows, shown)
	if isRemoved := rows[shown[0]].Mark == textdiff.Removed; isRemoved && len(v.gained) == 0 {
		lines = append(lines, "the file gains no step")
	}
	return lines
}

// successorOf returns the new step with the same command word that is most like a lost one.
func (v *view) successorOf(b block) (best block, isFound bool) {
	bestScore := 0.0
	for _, next := range v.gained[:min(len(v.gained), maxCompared)] {
		if score := 2*textdiff.Likeness(b.question(), next.question()) + textdiff.Likeness(b.text(), next.text()); next.verb() == b.verb() && score > bestScore {
			best, bestScore = next, score
		}
	}
	return best, bestScore > 0
}

// rowsOf returns the rows of a block of the side whose edits have the given mark, with the edited results of the other side that follow.
func rowsOf(b block, rows []textdiff.Row, own textdiff.Mark) (first int, step []textdiff.Row) {
	lineOf, other := func(r textdiff.Row) int { return r.Old }, textdiff.Added
	if own == textdiff.Added {
		lineOf, other = func(r textdiff.Row) int { return r.New }, textdiff.Removed
	}
	first, _ = slices.BinarySearchFunc(rows, b.line-1, func(r textdiff.Row, line int) int { return lineOf(r) - line })
	for first < len(rows) && rows[first].Mark == other {
		first++
	}
	end := first
	for end < len(rows) && lineOf(rows[end]) < b.end {
		end++
	}
	for end > first && (rows[end-1].Text == "" || rows[end-1].Mark == other) {
		end--
	}
	keepsLines := slices.ContainsFunc(rows[first:end], func(r textdiff.Row) bool { return r.Mark == textdiff.Kept })
	for keepsLines && end < len(rows) && rows[end].Mark != textdiff.Kept && rows[end].Text != "" {
		end++
	}
	return first, rows[first:end]
}

// linesOfStep returns all the rows of a short step, and of a long one its start and its first edits.
func linesOfStep(first int, step []textdiff.Row) (shown []int) {
	n := len(step)
	if n > maxStepLines {
		n, shown = shownLines/2, textdiff.FirstEdits(step, shownLines)
	}
	for i := range n {
		shown = append(shown, i)
	}
	for i := range shown {
		shown[i] += first
	}
	return shown
}
