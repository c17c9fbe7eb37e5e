package report

import (
	"go/token"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/testguard/testguard/internal/textdiff"
)

const (
	maxLines = 8   // of each side
	maxWidth = 160 // in characters
	tab      = "    "
)

// excerpt returns the lines that differ between before and after, marked "- "
// and "+ ", and clipped so that a finding can be judged at a glance.
func excerpt(before, after string) []string {
	if lines := textdiff.Split(before); slices.Equal(lines, textdiff.Split(after)) { // What changed is around them.
		return fitted(marked(textdiff.Kept, lines))
	}
	removed, added := differing(textdiff.Split(before), textdiff.Split(after))
	if !isBlank(strings.Join(slices.Concat(removed, added), "")) {
		removed, added = slices.DeleteFunc(removed, isBlank), slices.DeleteFunc(added, isBlank)
	}
	return fitted(slices.Concat(marked(textdiff.Removed, removed), marked(textdiff.Added, added)))
}

// spacingExcerpt is excerpt for texts that differ only in what cannot be seen.
func spacingExcerpt(before, after string) []string {
	var removed, added []string
	for _, edit := range textdiff.ExactLines(before, after) {
		removed, added = append(removed, edit.Old...), append(added, edit.New...)
	}
	for _, lines := range [][]string{removed, added} {
		for i, line := range lines {
			if isBlank(line) {
				lines[i] = strconv.Quote(line)
			}
		}
	}
	return fitted(slices.Concat(marked(textdiff.Removed, removed), marked(textdiff.Added, added)))
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// fitted makes the lines of a diff fit the report's width, so that each still shows how it differs from its counterpart.
func fitted(diff []string) (lines []string) {
	for _, line := range diff {
		width := maxWidth
		if other := counterpart(line, diff); other != "" {
			mark, text := line[:len(textdiff.Added)], line[len(textdiff.Added):]
			switch width *= 3; {
			case text != other && look(text) == look(other):
				line = mark + strconv.QuoteToASCII(text)
			case max(len(text), len(other)) > maxWidth*3/2: // Below that, a cut saves little and may take what tells two lines apart.
				line = mark + textdiff.Abridge(text, other, maxWidth/4)
			}
		}
		lines = append(lines, strings.ReplaceAll(shorten(line, len(textdiff.Added)+width), "\t", tab))
	}
	return lines
}

// counterpart returns the text of the line on the other side of a diff that is most like this one, or "".
func counterpart(line string, diff []string) (best string) {
	text, isRemoved := strings.CutPrefix(line, string(textdiff.Removed))
	opposite := textdiff.Added
	if !isRemoved {
		var isAdded bool
		if text, isAdded = strings.CutPrefix(line, string(textdiff.Added)); !isAdded {
			return ""
		}
		opposite = textdiff.Removed
	}
	bestScore := -1.0
	for _, other := range diff {
		switch other, isOpposite := strings.CutPrefix(other, string(opposite)); {
		case !isOpposite:
		case look(text) == look(other):
			return other
		default:
			if score := textdiff.Likeness(text, other); score > bestScore {
				best, bestScore = other, score
			}
		}
	}
	return best
}

// look is the same for two lines that a reader could not tell apart, as when
// they differ in a trailing blank, a no-break space or the encoding of an accent.
func look(line string) string {
	return strings.TrimRight(norm.NFKC.String(strings.ReplaceAll(line, "\t", tab)), " ")
}

// differing drops the lines that both sides have. If that leaves none, the
// change is one of order or spacing, and only the equal ends are dropped.
func differing(before, after []string) (removed, added []string) {
	removed, added = without(before, after), without(after, before)
	if len(removed)+len(added) > 0 {
		dedent(removed, added, slices.Concat(before[:min(len(before), 1)], after[:min(len(after), 1)])...)
		return removed, added
	}
	for before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	return before, after
}

// without subtracts other from lines as multisets, ignoring layout.
func without(lines, other []string) []string {
	count := map[string]int{}
	for _, line := range other {
		count[withoutLayout(line)]++
	}
	var left []string
	for _, line := range lines {
		key := withoutLayout(line)
		if count[key]--; count[key] < 0 {
			left = append(left, line)
		}
	}
	return left
}

// withoutLayout drops a line's indentation, and the padding by which gofmt aligns a field's value.
func withoutLayout(line string) string {
	line = strings.TrimSpace(line)
	if field, value, ok := strings.Cut(line, ":  "); ok && token.IsIdentifier(field) {
		return field + ": " + strings.TrimSpace(value)
	}
	return line
}

// dedent removes the indentation that the lines of both sides share. Source text
// starts at its first token, so one of firsts that has none has no say.
func dedent(removed, added []string, firsts ...string) {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	shared := math.MaxInt
	for _, line := range slices.Concat(removed, added) {
		if !isBlank(line) && (indent(line) > 0 || !slices.Contains(firsts, line)) {
			shared = min(shared, indent(line))
		}
	}
	for _, lines := range [][]string{removed, added} {
		for i, line := range lines {
			lines[i] = line[min(shared, indent(line)):]
		}
	}
}

func marked(mark textdiff.Mark, lines []string) (shown []string) {
	for i, line := range lines {
		if i == maxLines && len(lines) > maxLines+1 {
			return append(shown, textdiff.Gap+" "+Number(len(lines)-maxLines)+" more lines")
		}
		shown = append(shown, string(mark)+line)
	}
	return shown
}
