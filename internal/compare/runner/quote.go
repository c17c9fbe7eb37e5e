package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/textdiff"
)

// A command is often weakened by a line far from its own: a variable, a
// condition, another job. So a finding quotes the edit that fits it best.
// The choice is by likeness, and decides only what is shown.

// shownLines is how many lines of each side a finding quotes.
const shownLines = 5

// A hunk is a run of edited lines.
type hunk struct {
	path           string
	removed, added side
}

// A side is a hunk's lines in one tree.
type side struct {
	start int
	lines []string
	words [][]string // of each line, each once; a comment has none
}

func sideOf(start int, lines []string) side {
	words := make([][]string, len(lines))
	for i, line := range lines {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			words[i] = slices.Collect(maps.Keys(wordsOf(line)))
		}
	}
	return side{start, lines, words}
}

// A spot is some lines of a file, in one tree.
type spot struct {
	path        string
	line, lines int
}

func spotOf(c *ci.Command) spot {
	if c == nil {
		return spot{}
	}
	return spot{c.Path, c.Line, strings.Count(c.Text, "\n") + 1}
}

// A clue is what is known of the edit behind a finding.
type clue struct {
	was, is spot   // of the command or step, if its own text is what changed
	near    []spot // other places on the way to it, in either tree
	words   string // that the edit may hold
	// command is named in the message if the edit does not show it.
	command *ci.Command
}

func (w *comparison) hunks() []*hunk {
	if w.edits == nil {
		w.edits = []*hunk{}
		for _, f := range w.files {
			t := w.textsOf(f)
			for _, e := range textdiff.ExactLines(t.before, t.after) {
				w.edits = append(w.edits, &hunk{f.Path, sideOf(e.OldAt+1, e.Old), sideOf(e.NewAt+1, e.New)})
			}
		}
	}
	return w.edits
}

func (s side) end() int { return s.start + len(s.lines) }

// atSpot is what a line scores for being the command's own. It outweighs any likeness of words.
const atSpot = 100

// A fit is one side of a hunk, held against a clue.
type fit struct {
	*side
	from, to int // the lines that lie in the clue's spot
	wanted   map[string]bool
}

func (s *side) fit(path string, at spot, words map[string]bool) fit {
	if path != at.path {
		return fit{side: s, wanted: words}
	}
	return fit{s, max(at.line-s.start, 0), min(at.line+at.lines-s.start, len(s.lines)), words}
}

func (f fit) isAtSpot() bool { return f.from < f.to }

func (f fit) score(line int) (score int) {
	if f.from <= line && line < f.to {
		score = atSpot
	}
	for _, word := range f.words[line] {
		if f.wanted[word] {
			score++
		}
	}
	return score
}

// best returns the first of the lines that fit best.
func (f fit) best() (line, score int) {
	from, to := 0, len(f.lines)
	if f.isAtSpot() {
		from, to = f.from, f.to
	}
	for i := from; i < to; i++ {
		if s := f.score(i); s > score {
			line, score = i, s
		}
	}
	return line, score
}

// excerpt returns a few lines from the best one on, or all if they are few, and the number of the best.
func (f fit) excerpt() (text string, line int) {
	best, _ := f.best()
	lines := f.lines
	if len(lines) > shownLines {
		end := best + 1
		for end < min(len(lines), best+shownLines) && f.score(end) > 0 {
			end++
		}
		lines = lines[best:end]
	}
	for _, line := range lines {
		text += strings.TrimSpace(line) + "\n"
	}
	return strings.TrimSpace(text), f.start + best
}

func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
		words[word] = true
	}
	return words
}

// quote moves a finding to the edit that fits the clue best, and gives it that edit's lines.
// It leaves a finding as it is if no edit fits, as when a new folder is the cause.
func (w *comparison) quote(f *finding.Finding, c clue) {
	words := wordsOf(c.words)
	fits := func(h *hunk) (was, is fit) {
		return h.removed.fit(h.path, c.was, words), h.added.fit(h.path, c.is, words)
	}
	var candidates []*hunk
	for _, h := range w.hunks() {
		if was, is := fits(h); was.isAtSpot() || is.isAtSpot() {
			candidates = append(candidates, h)
		}
	}
	if len(candidates) == 0 {
		candidates = w.hunks()
	}
	bestScore, bestDistance := 0, 0
	for _, h := range candidates {
		was, is := fits(h)
		_, wasScore := was.best()
		_, isScore := is.best()
		score, distance := 2*max(wasScore, isScore), change.MaxSize
		for _, at := range c.near {
			if at.path == h.path {
				score, distance = score|1, min(distance, max(at.line-h.added.end(), h.added.start-at.line, 0))
			}
		}
		if cmp.Or(cmp.Compare(score, bestScore), cmp.Compare(bestDistance, distance)) > 0 {
			bestScore, bestDistance, f.Path = score, distance, h.path
			f.Before, f.Line = was.excerpt()
			if f.After = ""; w.headTests.Entry(h.path).Exists() {
				f.After, f.Line = is.excerpt()
			}
			// Beside a part of a long run, lines that do not fit would seem to replace it.
			if isScore == 0 && wasScore > 0 && len(was.lines) > shownLines {
				f.After = ""
			}
		}
	}
	if c.command != nil && f.Severity == finding.Stop {
		line, _, _ := strings.Cut(strings.TrimSpace(c.command.Text), "\n")
		if !strings.Contains(f.Before+"\n"+f.After, line) {
			f.Message += fmt.Sprintf("; the command is at %s:%d: `%.120s`", c.command.Path, c.command.Line, line)
		}
	}
}
