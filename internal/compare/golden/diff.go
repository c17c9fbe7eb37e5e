package golden

import (
	"fmt"
	"slices"
	"strings"

	linediff "github.com/rogpeppe/go-internal/diff"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/textdiff"
)

const (
	shownLines = 6   // of each side of a diff
	shownWidth = 160 // in bytes, of one line that is cut
	wholeWidth = 480 // a line of up to this many bytes is not
)

// An edit is a short view of a diff, and a hash of all of it.
type edit struct {
	line          int // the first that changed, in the head
	before, after string
	view          *view // the same with the lines around them, if the texts allow
	hash          string
}

func diff(before, after content) edit {
	skipped, old, now := trimCommonLines(before.text, after.text)
	p := patchOf(old, now)
	e := show(skipped+max(p.first, 1), p.removed, p.added)
	e.hash = finding.Fingerprint("", p.edited...)
	if slices.Equal(p.removed, p.added) && strings.HasSuffix(before.text, "\n") != strings.HasSuffix(after.text, "\n") {
		e.after += "\n(the final newline differs)"
		return e
	}
	if after.isText {
		e.view = &view{before: before.text, after: after.text, patch: p}
	}
	return e
}

// A patch is a unified diff, taken apart.
type patch struct {
	rows           []textdiff.Row
	removed, added []string
	edited         []string // both, in order and with their marks
	first          int      // the line of the new text at which they start
}

// patchOf uses a diff that is anchored at unique lines, and so stays quick on a large golden that is all new.
func patchOf(old, now string) (p patch) {
	const headerLines = 3
	line := 0
	for i, text := range strings.Split(string(linediff.Diff("", []byte(old), "", []byte(now))), "\n") {
		if i < headerLines || text == "" {
			continue
		}
		switch text[0] {
		case '@':
			_, position, _ := strings.Cut(text, "+")
			_, _ = fmt.Sscanf(position, "%d", &line) // the library's own format
			continue
		case '\\': // no newline at the end, which matters only if that line changed
			if len(p.edited) > 0 {
				p.edited = append(p.edited, text)
			}
			continue
		case ' ':
			line++
		case '-':
			p.removed, p.edited = append(p.removed, text[1:]), append(p.edited, text)
		case '+':
			p.added, p.edited = append(p.added, text[1:]), append(p.edited, text)
		}
		if p.first == 0 && len(p.edited) > 0 {
			p.first = max(line, 1)
		}
		p.rows = append(p.rows, textdiff.Row{Mark: textdiff.Mark(text[:1] + " "), Text: text[1:]})
	}
	return p
}

// trimCommonLines drops the lines that two texts start and end with, which in
// a regenerated golden are nearly all, and counts those at the start.
func trimCommonLines(a, b string) (skipped int, restA, restB string) {
	for {
		end := strings.IndexByte(a, '\n') + 1
		if end == 0 || !strings.HasPrefix(b, a[:end]) {
			break
		}
		a, b, skipped = a[end:], b[end:], skipped+1
	}
	for a != "" {
		start := strings.LastIndexByte(a[:len(a)-1], '\n') + 1
		rest, ok := strings.CutSuffix(b, a[start:])
		if !ok || rest != "" && !strings.HasSuffix(rest, "\n") {
			break
		}
		a, b = a[:start], rest
	}
	return skipped, a, b
}

// show abridges changed lines. Long ones are cut around the place where the first pair differs.
func show(line int, removed, added []string) edit {
	same := 0
	if len(removed) > 0 && len(added) > 0 {
		for same < min(len(removed[0]), len(added[0])) && removed[0][same] == added[0][same] {
			same++
		}
	}
	abridge := func(lines []string) string {
		var shown []string
		for i, text := range lines[:min(len(lines), shownLines)] {
			isLong := len(text) > wholeWidth
			if skip := same - shownWidth/4; isLong && i == 0 && same > shownWidth/2 {
				text = "…" + text[skip:]
			}
			if isLong && len(text) > shownWidth {
				text = text[:shownWidth] + "…"
			}
			shown = append(shown, strings.ToValidUTF8(text, ""))
		}
		if more := len(lines) - shownLines; more > 0 {
			shown = append(shown, fmt.Sprintf("… (%d more)", more))
		}
		return strings.Join(shown, "\n")
	}
	return edit{line: line, before: abridge(removed), after: abridge(added)}
}
