package report

import (
	"cmp"
	"go/token"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	maxLines = 8   // of each side
	maxWidth = 160 // in characters
	tab      = "    "
)

// excerpt returns the lines that differ between before and after, marked "- "
// and "+ ", and clipped so that a finding can be judged at a glance.
func excerpt(before, after string) []string {
	if lines := sourceLines(before); slices.Equal(lines, sourceLines(after)) { // What changed is around them.
		return clip("  ", lines, make([]int, len(lines)))
	}
	removed, added := differing(sourceLines(before), sourceLines(after))
	// Where both sides are long lines, show the part in which they differ.
	starts := make([]int, max(len(removed), len(added)))
	for i := range min(len(removed), len(added), maxLines+1) {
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
	return slices.Concat(clip("- ", removed, starts), clip("+ ", added, starts))
}

// look is the same for two lines that a reader could not tell apart, as when
// they differ in a trailing blank, a no-break space or the encoding of an accent.
func look(line string) string {
	return strings.TrimRight(norm.NFKC.String(strings.ReplaceAll(line, "\t", tab)), " ")
}

func sourceLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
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

func clip(mark string, lines []string, starts []int) []string {
	var shown []string
	for i, line := range lines {
		if i == maxLines && len(lines) > maxLines+1 {
			return append(shown, "  ... "+Number(len(lines)-maxLines)+" more lines")
		}
		runes := []rune(cmp.Or(line, "(an empty line)"))
		if starts[i] > 0 {
			runes = append([]rune("..."), runes[starts[i]:]...)
		}
		if len(runes) > maxWidth {
			runes = append(runes[:maxWidth], []rune("...")...)
		}
		shown = append(shown, mark+strings.ReplaceAll(string(runes), "\t", tab))
	}
	return shown
}
