package background

import (
	"cmp"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/production"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/lazy"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file chooses the edits to the code that stand under a stop. A reader takes them for its cause,
// so each needs a tie to the stop that can be seen in the report. That the test reaches it is not enough.

const (
	maxHunks = 2   // for one finding
	maxLead  = 3   // lines, above the one that matters
	maxLines = 40  // of each side of a hunk
	minAlike = 0.3 // the share of their words that two sides have in common, to be shown as one edit
)

// A tie is what an edit to the code has to do with a stop.
type tie struct {
	finding.Hunk
	in     analyzer.Source // the declaration by which the test comes to it, if it does
	weight int             // the words that both edits take out or put in, and one more if the stop names that declaration or is its package's golden
	alike  float64         // the two texts are
}

// wordsOf returns the telling words that a stop takes out and puts in.
func wordsOf(f *finding.Finding) production.Words {
	if f.Rule == finding.TestRetired { // The message names what is gone.
		return telling(production.WordsOf(f.Message, ""))
	}
	return telling(production.WordsOf(f.Before, f.After))
}

// An overlap is what a stop and a hunk have in common.
type overlap struct {
	removed, added int  // words
	makesTheEdit   bool // the hunk has most of the stop's words
	isQuoted       bool // the stop has most of the hunk's
}

func overlapOf(words production.Words, h production.Hunk) overlap {
	removed, added := countIn(words.Removed, h.Words.Removed), countIn(words.Added, h.Words.Added)
	shared := removed + added
	isLarge := size(h.Words) >= 20*shared // and so shares words with anything
	return overlap{removed, added, 2*shared >= size(words) && !isLarge, 2*shared > size(h.Words)}
}

// mayBearFromAfar reports whether bearingOn can take a hunk that the test does not use directly. If not, no way to one need be sought.
func mayBearFromAfar(f *finding.Finding, hunks []production.Hunk) bool {
	words := wordsOf(f)
	return len(hunks) <= maxHunks || goneName().MatchString(f.Message) || slices.ContainsFunc(hunks, func(h production.Hunk) bool {
		common := overlapOf(words, h)
		return common.makesTheEdit || common.isQuoted
	})
}

// bearingOn returns the edit that has the closest tie to a stop, and another if that is in the same declaration and as close.
func bearingOn(f *finding.Finding, hunks []production.Hunk, routes map[int]route) (shown []finding.Hunk) {
	words := wordsOf(f)
	edits := map[analyzer.Source]int{}
	for _, way := range routes {
		edits[way.in]++
	}
	var ties []tie
	for i, h := range hunks {
		if gone, isFound := goneFunction(f, h); isFound && routes[i].in.Node != nil {
			gone.Place = within(h, routes[i].in).Place
			return []finding.Hunk{gone}
		}
		common := overlapOf(words, h)
		// Guard does not see every way to the code. Where it sees none, a mere use of the same name is too little.
		isTied := common.makesTheEdit && f.Tier != finding.Lost && (f.Test == "" || min(common.removed, common.added) > 0)
		way, isReached := routes[i]
		t := tie{in: way.in, weight: common.removed + common.added}
		if f.Test == "" && strings.HasPrefix(f.Path, path.Dir(h.Path)+"/") {
			t.weight++
		}
		if isReached {
			isNamed := way.distance == 0 && names(f, way.in.NearestDecl(), h)
			isAllItsEdit := isNamed && edits[way.in] <= maxHunks || len(hunks) <= maxHunks
			isTied = common.makesTheEdit && (f.Tier != finding.Lost || way.distance == 0) || common.isQuoted || isAllItsEdit
			if isNamed {
				t.weight++
			}
		}
		if isHelper := h.Path == f.Path || strings.Contains(f.Diff, "("+h.Path+"):"); isTied && !isHelper && !hasMoved(way.in, h, hunks) {
			t.Hunk = cut(within(h, way.in), f, words)
			t.alike = textdiff.Likeness(t.Before+"\n"+t.After, f.Before+"\n"+f.After)
			ties = append(ties, t)
		}
	}
	slices.SortStableFunc(ties, func(a, b tie) int { return cmp.Or(b.weight-a.weight, cmp.Compare(b.alike, a.alike)) })
	for i, t := range ties[:min(len(ties), maxHunks)] {
		if i == 0 || t.in.Node != nil && t.in == ties[0].in && t.weight == ties[0].weight && 2*t.alike >= ties[0].alike {
			shown = append(shown, t.Hunk)
		}
	}
	return shown
}

// names reports whether a stop names what a hunk edits in a declaration.
func names(f *finding.Finding, d *analyzer.Decl, h production.Hunk) bool {
	lines := cmp.Or(f.Diff, f.Before+"\n"+f.After)
	return slices.ContainsFunc(d.Names, func(name string) bool {
		isEdited := len(d.Names) == 1 || load.Mentions([]byte(h.Before), name) // of a block of constants
		isUsed := d.Func() == nil || strings.Contains(lines, name+"(")         // A field may have a function's name.
		return isEdited && (load.Mentions([]byte(f.Message), name) || isUsed && load.Mentions([]byte(lines), name))
	})
}

// goneFunction returns a hunk from the first line of the function that a stop calls gone, if the hunk takes that out.
// What a diff puts in its place is mostly another function, and is left out.
func goneFunction(f *finding.Finding, h production.Hunk) (_ finding.Hunk, isFound bool) {
	gone := goneName().FindStringSubmatch(f.Message)
	if gone == nil {
		return finding.Hunk{}, false
	}
	name, owner := gone[2]+gone[4], gone[1]+gone[3]
	lines := textdiff.Split(h.Before)
	start := slices.IndexFunc(lines, func(line string) bool {
		receiver, _, isNamed := strings.Cut(line, " "+name+"(")
		return isNamed && strings.HasPrefix(line, "func") && (owner == "" && receiver == "func" || owner != "" && load.Mentions([]byte(receiver), owner))
	})
	if start < 0 {
		return finding.Hunk{}, false
	}
	if n := slices.Index(lines[start:], "}"); n >= 0 {
		lines = lines[:start+n+1]
	}
	return finding.Hunk{Before: firstLines(lines[start:]), After: orGap("", h.After)}, true
}

// goneName finds in a message the code that is gone, after its type if it has one.
var goneName = lazy.Regexp(`(?:(\w+)\.)?(\w+) is gone from the code|along with (?:(\w+)\.)?(\w+)$`)

// hasMoved reports whether a hunk takes out the first line of a declaration, and another puts it in.
func hasMoved(d analyzer.Source, h production.Hunk, hunks []production.Hunk) bool {
	if d.Node == nil || d.Line() < h.First || d.Line() > h.Last {
		return false
	}
	heading, _, _ := strings.Cut(d.Text(), "\n")
	return slices.ContainsFunc(hunks, func(other production.Hunk) bool {
		return other.Place != h.Place && strings.Contains(other.After, heading)
	})
}

// cut returns the lines of a hunk that have most to do with a stop and its words.
func cut(h finding.Hunk, f *finding.Finding, words production.Words) finding.Hunk {
	if lead(h.Before) == h.Before && lead(h.After) == h.After {
		return h
	}
	whole := h
	removed, added := countIn(wordsIn(h.Before), words.Removed), countIn(wordsIn(h.After), words.Added)
	// Two cuts from a long edit need not be versions of each other, so a side without the stop's words follows the other.
	switch {
	case f.Rule == finding.TestRetired && h.Before != "":
		h.Before, h.After = linesAbout(h.Before, words.Removed, f.Before), ""
	case min(removed, added) > 0:
		h.Before, h.After = linesAbout(h.Before, words.Removed, f.Before), linesAbout(h.After, words.Added, f.After)
	case added > 0 || h.Before == "":
		h.After = linesAbout(h.After, words.Added, f.After)
		h.Before = versionOf(h.After, h.Before)
	default:
		h.Before = linesAbout(h.Before, words.Removed, f.Before)
		h.After = versionOf(h.Before, h.After)
	}
	h.Before, h.After = orGap(h.Before, whole.Before), orGap(h.After, whole.After)
	return h
}

// orGap keeps a side of which nothing is shown from passing for an empty one.
func orGap(shown, side string) string {
	if shown == "" && side != "" {
		return gap
	}
	return shown
}

// gap stands in a hunk for lines that it leaves out.
const gap = "..."

// versionOf returns the lines of one side of a hunk that are much like a cut from the other, or "".
func versionOf(lines, side string) string {
	if version := linesAbout(side, wordsIn(lead(lines)), lead(lines)); textdiff.Likeness(lead(lines), lead(version)) > minAlike {
		return version
	}
	return ""
}

// wordsIn returns the words of a text, sorted and each once.
func wordsIn(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(sets.Where(textdiff.Fields(text), textdiff.IsWord))))
}

// lead returns the lines that a report shows of one side.
func lead(side string) string {
	lines := textdiff.Split(side)
	return strings.Join(lines[:min(len(lines), maxLead+1)], "\n")
}

// withoutNoise leaves out the edits to imports, and lines that only move: alone, those would seem to be deleted or new.
// The rest keep only their telling words.
func withoutNoise(hunks []production.Hunk) (rest []production.Hunk) {
	removed, added := map[string]bool{}, map[string]bool{}
	for _, h := range hunks {
		for line := range strings.Lines(h.Before) {
			removed[textdiff.Squash(line)] = true
		}
		for line := range strings.Lines(h.After) {
			added[textdiff.Squash(line)] = true
		}
	}
	for _, h := range hunks {
		lines := textdiff.Split(strings.TrimSpace(h.Before + "\n" + h.After))
		moved := sets.Where(lines, func(line string) bool { return removed[textdiff.Squash(line)] && added[textdiff.Squash(line)] })
		isMove := (h.Before == "" || h.After == "") && len(lines) > maxLead && 3*len(moved) > 2*len(lines)
		if !isMove && len(sets.Where(lines, importLine().MatchString)) < len(lines) {
			h.Words = telling(h.Words)
			rest = append(rest, h)
		}
	}
	return rest
}

var importLine = lazy.Regexp(`^\s*(import )?([\w.]+ )?"[\w./-]+"$`)

// telling returns the words of an edit that say something, sorted and each once.
func telling(w production.Words) production.Words {
	of := func(words []string) []string {
		return slices.Compact(slices.Sorted(slices.Values(sets.Where(words, isTelling))))
	}
	return production.Words{Removed: of(w.Removed), Added: of(w.Added)}
}

// isTelling reports whether a word is not in nearly all Go code.
func isTelling(word string) bool {
	isOfTheLanguage := token.IsKeyword(word) || types.Universe.Lookup(word) != nil
	return len(word) > 1 && !isOfTheLanguage && word != "err" && word != "ctx"
}

func size(w production.Words) int { return len(w.Removed) + len(w.Added) }

// countIn counts the words that are among the sorted others.
func countIn(words, sorted []string) (n int) {
	for _, word := range words {
		if _, found := slices.BinarySearch(sorted, word); found {
			n++
		}
	}
	return n
}

// within leaves out the removed lines above the declaration, if there is one, by which a test comes to a hunk.
func within(h production.Hunk, d analyzer.Source) finding.Hunk {
	if d.Node != nil && h.First < d.Line() && h.Last >= d.Line() {
		lines := textdiff.Split(string(d.Lines()))
		if h.Before = production.Code(lines[:min(len(lines), h.Last-d.Line()+1)]); h.First == 1 && h.After == "" { // The file is gone.
			h.Line = d.Line()
		}
	}
	return h.Hunk
}

// linesAbout returns one side of a hunk. A long one starts at the line that has most of the sorted words, and then is most like a text.
func linesAbout(side string, words []string, text string) string {
	lines := textdiff.Split(side)
	start, best := 0, 0.0
	for i, line := range lines {
		if n := countIn(wordsIn(line), words); n > 0 && n >= int(best) {
			if score := float64(n) + textdiff.Likeness(line, text[:min(len(text), maxCompared)])/2; score > best {
				start, best = i, score
			}
		}
	}
	if start > maxLead {
		lines = append([]string{gap}, lines[start:]...)
	}
	return firstLines(lines)
}

func firstLines(lines []string) string { return strings.Join(lines[:min(len(lines), maxLines)], "\n") }

// maxCompared bounds the bytes of a stop's text that each line is compared with.
const maxCompared = 400
