package check

import (
	"go/token"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
)

// Tests often have their own version of strings.Contains. This file reads one as that.

// searchedText returns s when window is s[i:i+len(part)], for each i at which that fits, or nil.
func searchedText(window, part *term.Term) *term.Term {
	if window.Op != term.Slice || window.Args[1].Op != term.Key {
		return nil
	}
	text, start, width := window.Args[0], window.Args[1], term.Len(part)
	places := term.Binary(token.ADD, term.Binary(token.SUB, term.Len(text), width), term.Int(1))
	if start.Args[0].Hash != places.Hash || window.Args[2].Hash != term.Binary(token.ADD, start, width).Hash {
		return nil
	}
	return text
}

// withoutShortcuts returns the search for a constant text within a boolean, if the tests around that never change its answer.
// Those may only compare the text with the constant, and its length with 0 or the constant's, so a few samples cover every text.
func withoutShortcuts(holds *term.Term) *term.Term {
	search := holds.Find(func(t *term.Term) bool { return t.Op == term.Holds && t.Name == string(term.Contains) })
	if holds.Op != term.Operator || search == nil {
		return holds
	}
	text := search.Args[0]
	part, _ := search.Args[1].Text()
	if part == "" || strings.Contains(part, "\x00") || !onlyMeasures(holds, text, part) {
		return holds
	}
	filler := strings.Repeat("\x00", len(part))
	for _, sample := range []string{"", filler[1:], filler, filler + filler, part, part + filler} {
		answer := term.Replace(holds, func(t *term.Term) *term.Term {
			if t == text {
				return term.String(sample)
			}
			return nil
		})
		if !answer.Is(strings.Contains(sample, part)) {
			return holds
		}
	}
	return search
}

// onlyMeasures reports whether a boolean is made of such comparisons and searches alone.
func onlyMeasures(t, text *term.Term, part string) bool {
	constants := []uint64{term.Int(0).Hash, term.Int(len(part)).Hash, term.String(part).Hash}
	switch {
	case t == text, isLength(t) && t.Args[1] == text, t.Op == term.Nil, slices.Contains(constants, t.Hash):
		return true
	case t.Op == term.Operator && slices.Contains([]string{"&&", "||", "!"}, t.Name):
	case t.Op == term.Holds && slices.Contains([]term.Relation{term.Equal, term.Less, term.Empty, term.Contains}, term.Relation(t.Name)):
		if term.Relation(t.Name) == term.Less && slices.Contains(t.Args, text) || term.Relation(t.Name) == term.Contains && t.Args[0] != text {
			return false
		}
	default:
		return false
	}
	return !slices.ContainsFunc(t.Args, func(operand *term.Term) bool { return !onlyMeasures(operand, text, part) })
}
