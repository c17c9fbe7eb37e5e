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
func excerpt(before, after string) []string { return excerptOf(before, after, maxLines) }

// excerptOf is excerpt with room for so many lines of each side.
func excerptOf(before, after string, room int) []string {
	if lines := textdiff.Split(before); slices.Equal(lines, textdiff.Split(after)) { // What changed is around them.
		return clip("  ", lines, make([]int, len(lines)), room)
	}
	removed, added := differing(textdiff.Split(before), textdiff.Split(after))
	if isBlank := func(line string) bool { return strings.TrimSpace(line) == "" }; !isBlank(strings.Join(slices.Concat(removed, added), "")) {
		removed, added = slices.DeleteFunc(removed, isBlank), slices.DeleteFunc(added, isBlank)
	}
	// Where both sides are long lines, show the part in which they differ.
	starts := make([]int, max(len(removed), len(added)))
	for i := range min(len(removed), len(added), room+1) {
		if removed[i] != added[i] && look(removed[i]) == look(added[i]) {
			removed[i], added[i] = strconv.QuoteToASCII(removed[i]), strconv.QuoteToASCII(added[i])
		}
		a, b := []rune(removed[i]), []rune(added[i])
		same := 0
		for same < min(len(a), len(b)) && a[same] == b[same] {
			same++
		}
		if same > maxWidth*3/4 && max(len(a), len(b)) > maxWidth {
			starts[i] = same - maxWidth/4
		}
	}
	return slices.Concat(clip("- ", removed, starts, room), clip("+ ", added, starts, room))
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
		if strings.TrimSpace(line) != "" && (indent(line) > 0 || !slices.Contains(firsts, line)) {
			shared = min(shared, indent(line))
		}
	}
	for _, lines := range [][]string{removed, added} {
		for i, line := range lines {
			lines[i] = line[min(shared, indent(line)):]
		}
	}
}

func clip(mark string, lines []string, starts []int, room int) []string {
	var shown []string
	for i, line := range lines {
		if i == room && len(lines) > room+1 {
			return append(shown, "  ... "+Number(len(lines)-room)+" more lines")
		}
		if starts[i] > 0 {
			line = "..." + string([]rune(line)[starts[i]:])
		}
		shown = append(shown, mark+strings.ReplaceAll(shorten(line, maxWidth), "\t", tab))
	}
	return shown
}
