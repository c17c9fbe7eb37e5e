package judge

import (
	"cmp"
	"go/ast"
	"maps"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/production"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/textdiff"
)

// quote returns a loss as its finding shows it: with lines that the change really edits, and that bear on it.
// This has no part in the fingerprint, or in which edits are accounted for.
func (c *comparison) quote(l loss) loss {
	if isWholeCase := l.unit != nil && l.old == l.unit.At && l.after == "" && l.before == l.old.Text(); isWholeCase {
		if l.unit.Row == nil {
			l.before = cmp.Or(c.checksOf(l.unit), l.before)
		}
		return l
	}
	isInEditedRow := l.unit != nil && l.unit.hasEditedRow() && l.old.Node != nil && l.unit.At.Encloses(l.old) // A diff may pair its lines with another row's.
	staysBefore := l.before == l.old.Text() && !isInEditedRow && c.isUntouched(l.old, true)
	staysAfter := l.after == l.at.Text() && c.isUntouched(l.at, false)
	switch {
	case (staysBefore || l.before == "") && (staysAfter || l.after == "") && l.unit != nil: // The cause is elsewhere.
		l.before, l.after = "", ""
		if d := c.editedAround(l.at); d != nil {
			l.own, l.before, l.after = l.at, c.inBase(d).Text(), d.Text()
		} else if at := l.at; l.unit.root().twin != nil {
			c.showEdit(&l)
			l.at = at
		}
	case staysBefore:
		l.before = ""
	case staysAfter:
		l.after = ""
	}
	if l.own.Node != nil {
		c.narrow(&l)
	}
	return l
}

// narrow leaves, of the edits to a whole declaration, those that the loss's own source names. The others have their own findings.
func (c *comparison) narrow(l *loss) {
	own, u := l.own.Bytes(), l.unit
	for u.Row == nil && u.parent != nil {
		u = u.parent
	}
	switch {
	case u.Row == nil:
	case u.twin == nil && !c.isUntouched(u.At, true):
		l.old, l.before, l.after = u.At, u.At.Text(), ""
		return
	case u.twin == nil:
	case squashed(u.At) != squashed(u.twin.At):
		l.old, l.before, l.after = u.At, u.At.Text(), u.twin.At.Text()
		return
	default: // The row stands as it did.
		for _, d := range c.head.decls {
			if old := c.inBase(d); old.Node != nil && old.Text() != d.Text() && !old.Encloses(u.At) && load.Mentions(u.At.Bytes(), d.Names...) {
				l.at, l.old, l.before, l.after = firstDifference(old, d.Source), old, old.Text(), d.Text()
				break
			}
		}
		own = slices.Concat(own, u.At.Bytes())
	}
	edits := textdiff.Lines(l.before, l.after)
	isCommon := func(word string) bool {
		return len(word) < 2 || slices.Contains([]string{"require", "assert", "err", "nil", "if"}, word)
	}
	named := slices.DeleteFunc(slices.Clone(edits), func(e textdiff.Edit) bool {
		words := production.WordsOf(strings.Join(e.Old, "\n"), strings.Join(e.New, "\n"))
		return !load.Mentions(own, slices.DeleteFunc(slices.Concat(words.Removed, words.Added), isCommon)...)
	})
	if len(named) > 0 {
		edits = named
	}
	var before, after []string
	for _, e := range edits {
		before, after = append(before, e.Old...), append(after, e.New...)
	}
	if len(edits) > 0 { // Otherwise only the spacing differs, as it may inside a raw string.
		l.before, l.after = strings.Join(before, "\n"), strings.Join(after, "\n")
	}
}

// isUntouched reports whether the change leaves alone the lines of a piece of the base, or of the head.
func (c *comparison) isUntouched(s analyzer.Source, isOld bool) bool {
	if s.Node == nil {
		return false
	}
	f, changed := c.changed(s.File.Path)
	if !changed {
		return true
	}
	if !f.Base.Exists() || !f.Head.Exists() {
		return false
	}
	if _, known := c.diffs[f.Path]; !known {
		c.diffs[f.Path] = textdiff.Lines(string(c.base.Read(f.Base)[0].Data), string(c.head.Read(f.Head)[0].Data))
	}
	first := s.Line() - 1
	last := first + strings.Count(s.Text(), "\n")
	return !slices.ContainsFunc(c.diffs[f.Path], func(e textdiff.Edit) bool {
		if isOld { // What is put in between its lines edits it too.
			return e.OldAt <= last && e.OldAt+len(e.Old) > first
		}
		return e.NewAt <= last && e.NewAt+len(e.New) > first
	})
}

// maxCheckLines is how many lines a report has room for.
const maxCheckLines = 8

// checksOf returns the lines of a lost case that say what it checked: its first, its checks, and as room allows the
// calls that they are about and its rows. That a call gives no error is shown only if nothing else is checked.
func (c *comparison) checksOf(u *unit) string {
	var checks, calls, rows, noErrors []analyzer.Source
	for part := range u.all() {
		if part != u && part.description() != nil {
			rows = append(rows, part.nameAt())
		}
		for _, b := range part.items {
			call := prove.CallOf(b.Subject)
			switch {
			case !b.isProtected():
			case b.IsNoError():
				noErrors = append(noErrors, inTest(b))
			case call != nil:
				checks, calls = append(checks, inTest(b)), append(calls, call.At)
			default:
				checks = append(checks, inTest(b))
			}
		}
	}
	if len(checks) == 0 {
		checks = noErrors
		for _, b := range u.items {
			if call := prove.CallOf(b.Subject); call != nil {
				calls = append(calls, call.At)
			}
		}
	}
	lines := map[int]string{}
	addLines(lines, u.At, false)
	for i, sources := range [][]analyzer.Source{checks, calls, rows} {
		for _, s := range sources {
			if s.Node != nil && u.At.Encloses(s) && (i == 0 || len(lines) < maxCheckLines) {
				addLines(lines, s, i == 0)
			}
		}
	}
	var shown []string
	for _, number := range slices.Sorted(maps.Keys(lines)) {
		shown = append(shown, lines[number])
	}
	if len(checks) == 0 {
		return ""
	}
	return strings.Join(shown, "\n")
}

// addLines adds the line on which s starts, and for a check that is broken over lines the next ones too.
func addLines(lines map[int]string, s analyzer.Source, isCheck bool) {
	all, room := textdiff.Split(string(s.Lines())), 1
	if _, isCall := s.Node.(*ast.CallExpr); isCheck && isCall {
		room = 4
	}
	for i, line := range all[:min(len(all), room)] {
		lines[s.Line()+i] = strings.TrimSpace(line)
	}
}

const minLikeness = 0.3

// nearest returns the head's new test that is most like a lost one, or nil if none is much like it.
func (c *comparison) nearest(u *unit) *finding.Test {
	best, bestScore := u.twin, minLikeness
	for _, h := range c.head.roots {
		if u.twin != nil || h.twin != nil || h.dir != u.dir || h.Kind != u.Kind || h.Decl.Test != nil && c.base.TestCode(h.Decl.File, h.Decl.Key()) != nil {
			continue
		}
		score := similarity(u, h) + sharedWords(u.Name, h.Name)/2
		if h.At.File.Path == u.At.File.Path && score > 0 { // Here, anything in common will do.
			score += minLikeness
		}
		if score > bestScore {
			best, bestScore = h, score
		}
	}
	if best == nil || best.Name == u.Name {
		return nil
	}
	return &finding.Test{Name: best.Name, Place: finding.Place{Path: best.At.File.Path, Line: best.At.Line()}}
}

// sharedWords returns the share of a test's name that another has too.
func sharedWords(name, other string) float64 {
	words := camelWord().FindAllString(strings.TrimPrefix(name, "Test"), -1)
	shared := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !containsFold(other, word) })
	return float64(len(shared)) / float64(max(len(words), 1))
}

var camelWord = pattern(`[A-Z]?[a-z]{2,}|[A-Z]{2,}`)
