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

// withoutShortcuts returns the search for a part of a text within a boolean, if the tests around that never change its answer.
// Those may only compare the text with the part, and its length with 0 or the part's, so a few samples cover every text.
func withoutShortcuts(holds *term.Term) *term.Term {
	if holds.Op != term.Operator {
		return holds
	}
	search := holds.Find(func(t *term.Term) bool { return t.Op == term.Holds && t.Name == string(term.Contains) })
	if search == nil || !onlyMeasures(holds, search) {
		return holds
	}
	text, part := search.Args[0], search.Args[1]
	parts := []string{"", "a", "ab"}
	if constant, isConstant := part.Text(); isConstant {
		parts = []string{constant}
	}
	for _, sought := range parts {
		filler := strings.Repeat("\x00", len(sought))
		for _, sample := range []string{"", "\x00", filler, filler + "\x00", sought, sought + "\x00"} {
			samples := map[*term.Term]*term.Term{text: term.String(sample), part: term.String(sought)}
			if !term.Replace(holds, func(t *term.Term) *term.Term { return samples[t] }).Is(strings.Contains(sample, sought)) {
				return holds
			}
		}
	}
	return search
}

// onlyMeasures reports whether a boolean is made of such comparisons and the search alone.
func onlyMeasures(t, search *term.Term) bool {
	text, part := search.Args[0], search.Args[1]
	isOneOf := func(t *term.Term, terms ...*term.Term) bool {
		return slices.ContainsFunc(terms, func(other *term.Term) bool { return other.Hash == t.Hash })
	}
	areAll := func(terms ...*term.Term) bool {
		return !slices.ContainsFunc(t.Args, func(operand *term.Term) bool { return !isOneOf(operand, terms...) })
	}
	switch relation := term.Relation(t.Name); {
	case t.Op == term.Operator && slices.Contains([]string{"&&", "||", "!"}, t.Name):
		return !slices.ContainsFunc(t.Args, func(operand *term.Term) bool { return !onlyMeasures(operand, search) })
	case t.Op != term.Holds:
		return false
	case relation == term.Empty, relation == term.Equal && areAll(text, part):
		return areAll(text, part)
	case relation == term.Equal, relation == term.Less:
		return areAll(term.Int(0), term.Len(text), term.Len(part))
	}
	return t.Hash == search.Hash
}
