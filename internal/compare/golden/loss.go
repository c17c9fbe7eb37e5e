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
	shownLines    = 6    // of each side of a diff
	shownWidth    = 160  // in bytes, of one line that is cut
	wholeWidth    = 480  // a line of up to this many bytes is not
	overviewWidth = 5000 // nor is one of an overview, which the report fits
	foldFrom      = 3    // files with the same edit
)

// A loss is what happened to one file.
type loss struct {
	rule            finding.Rule
	severity        finding.Severity
	tier            finding.Tier // if it is not the rule's
	path, movedFrom string
	what            string
	edit
}

// An edit is a short view of a diff, and a hash of all of it.
type edit struct {
	line          int // the first that changed, in the head
	before, after string
	overview      string // the same with the lines around them, if none is long
	hash          string
}

func diff(before, after content) edit {
	var removed, added, all []string
	first, line := 0, 0
	skipped, old, now := trimCommonLines(before.text, after.text)
	var rows []textdiff.Row
	for _, text := range strings.SplitN(after.text, "\n", skipped+1)[max(skipped-textdiff.ContextLines, 0):skipped] {
		rows = append(rows, textdiff.Row{Mark: textdiff.Kept, Text: text})
	}
	for i, text := range strings.Split(string(linediff.Diff("", []byte(old), "", []byte(now))), "\n") {
		if i < 3 || text == "" { // the header
			continue
		}
		if text[0] != '@' && text[0] != '\\' {
			rows = append(rows, textdiff.Row{Mark: textdiff.Mark(text[:1] + " "), Text: text[1:]})
		}
		switch text[0] {
		case '@':
			_, position, _ := strings.Cut(text, "+")
			_, _ = fmt.Sscanf(position, "%d", &line) // the library's own format
			continue
		case ' ':
			line++
			continue
		case '-':
			removed = append(removed, text[1:])
		case '+':
			added = append(added, text[1:])
		case '\\': // no newline at the end, which matters only if that line changed
			if len(all) == 0 {
				continue
			}
		}
		if all = append(all, text); first == 0 {
			first = max(line, 1)
		}
	}
	e := show(skipped+max(first, 1), removed, added)
	if slices.Equal(removed, added) && strings.HasSuffix(before.text, "\n") != strings.HasSuffix(after.text, "\n") {
		e.after += "\n(the final newline differs)"
	} else if lines := overview(rows, old, now); after.isText && !slices.ContainsFunc(lines, func(line string) bool { return len(line) > overviewWidth }) {
		e.overview = strings.ToValidUTF8(strings.Join(lines, "\n"), "")
	}
	e.hash = finding.Fingerprint("", all...)
	return e
}

// maxRealigned bounds the rows of a diff that overview makes again.
const maxRealigned = 2000

// overview shows a diff. If lines that are only aligned anew would crowd out the others, it takes no notice of spacing.
func overview(rows []textdiff.Row, old, now string) []string {
	count := func(rows []textdiff.Row) int {
		return len(slices.DeleteFunc(slices.Clone(rows), func(r textdiff.Row) bool { return r.Mark == textdiff.Kept || r.Text == "" }))
	}
	if count(rows) <= 2*shownLines || len(rows) > maxRealigned {
		return textdiff.Overview(rows, shownLines)
	}
	switch loose := textdiff.Rows(old, now); {
	case count(loose) == 0:
		return append(textdiff.Overview(rows, shownLines), "only the spacing differs")
	case 2*count(loose) <= count(rows):
		return append(textdiff.Overview(loose, shownLines), "other lines differ only in their spacing")
	}
	return textdiff.Overview(rows, shownLines)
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

// focus shows the given lines in place of the whole diff, which the hash still covers.
func (l *loss) focus(what string, line int, removed, added []string) {
	hash := l.hash
	l.what, l.edit = what, show(line, removed, added)
	l.hash = hash
}

// fold turns losses into findings, one for all the files that share an edit.
func fold(losses []loss) []finding.Finding {
	slices.SortStableFunc(losses, func(a, b loss) int { return strings.Compare(a.path, b.path) })
	key := func(l loss) [3]string { return [3]string{l.what, l.hash, string(l.tier)} }
	groups := map[[3]string][]loss{}
	for _, l := range losses {
		groups[key(l)] = append(groups[key(l)], l)
	}
	var found []finding.Finding
	for _, l := range losses {
		if group := groups[key(l)]; len(group) < foldFrom {
			found = append(found, findingOf([]loss{l}))
		} else if group[0].path == l.path {
			found = append(found, findingOf(group))
		}
	}
	return found
}

func findingOf(group []loss) finding.Finding {
	l := group[0]
	f := finding.Finding{Rule: l.rule, Severity: l.severity, Tier: l.tier, Path: l.path, Line: l.line, Message: l.what, Before: l.before, After: l.after}
	f.Diff = l.overview
	parts := []string{l.hash}
	for i, member := range group {
		parts = append(parts, member.movedFrom, member.path)
		if i > 0 {
			f.Also = append(f.Also, member.path)
		}
	}
	f.Fingerprint = finding.Fingerprint(l.rule, parts...)
	if l.movedFrom != "" {
		f.Message += " (moved from " + l.movedFrom + ")"
	}
	if more := len(f.Also); more > 0 {
		f.Message += fmt.Sprintf("; the same in %d more files: %s", more, strings.Join(f.Also[:foldFrom-1], ", "))
		if more >= foldFrom {
			f.Message += ", …"
		}
	}
	return f
}
