package pair

import (
	"strings"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
)

// These are the keys by which the rounds of match.go bring two checks together.

// BySubject gives the same key to checks of one value, whatever set it up.
func BySubject(i *Item) uint64 { return i.Subject.Core }

func byDemand(i *Item) uint64   { return i.Demand() }
func byVariable(i *Item) uint64 { return text(prove.VariableOf(i.Subject)) }
func byPrior(i *Item) uint64    { return i.Prior + 1 }
func bySetUp(i *Item) uint64    { return i.setUp + 1 }
func anywhere(*Item) uint64     { return 1 }

// ByText gives the same key to checks that are written alike. That says nothing of a no-error check.
func ByText(i *Item) uint64 {
	if i.IsNoError() {
		return 0
	}
	if i.text == 0 {
		i.text = term.Mix(i.At.TextHash(), i.Via.TextHash())
	}
	return i.text
}

// byQuestion gives the same key to checks that are written alike and are about one value, where only one answer can be right.
func byQuestion(i *Item) uint64 {
	switch {
	case i.Unit.Row != nil && i.Relation == term.Equal:
		return term.Mix(i.Subject.Hash, i.At.TextHash())
	case i.Relation == term.Satisfies:
		return mixed(BySubject, ByText)(i)
	}
	return 0
}

// byShape hashes the names along a subject's spine, which edits to set-up and signatures leave alone.
func byShape(i *Item) uint64 {
	if i.shape == 0 {
		i.shape = 1
		for _, t := range prove.Spine(i.Subject) {
			if t.Op == term.Index && t.Args[1].Rank <= term.Named {
				i.shape = term.Mix(i.shape, t.Args[1].Core)
			} else if t.Name != "" && !t.IsComposite() && t.Op != term.After {
				i.shape = term.Mix(i.shape, text(t.Name))
			}
		}
	}
	return i.shape
}

// byConstants hashes the constants that a subject is made from, which a rename leaves alone.
func byConstants(i *Item) (sum uint64) {
	term.WalkOrigins(func(t *term.Term) bool {
		if t.Op == term.Literal {
			sum += t.Hash
		}
		return t.Op != term.Literal && !i.IsNoError()
	}, i.Subject)
	return sum
}

// FocusOf returns the field or function that a check's subject comes from, or nil.
func FocusOf(i *Item) *term.Term {
	for _, t := range prove.Spine(i.Subject) {
		if t.Op == term.Select || t.Op == term.Name || t.Op == term.Call && !t.IsPure() {
			return t
		}
	}
	return nil
}

func byFocus(i *Item) uint64 {
	if focus := FocusOf(i); focus != nil {
		return text(prove.RefOf(focus).Name)
	}
	return 0
}

// pinsValue is for a check that says exactly what its subject is. Two of those cannot both hold of one value.
func pinsValue(i *Item) uint64 {
	isEquality := i.Relation == term.Equal && !i.Not && len(i.Or)+len(i.Conditions) == 0
	if isEquality && i.Subject.Rank >= term.Built && i.Want.Rank <= term.Named && !i.Callback {
		return term.Mix(i.Subject.Hash, text(string(i.Aspect)))
	}
	return 0
}

// asksIfNil is for a check that its subject is nil, or that it is not.
func asksIfNil(i *Item) uint64 {
	if (i.IsNil() || i.Negated().IsNil()) && len(i.Or)+len(i.Conditions) == 0 && !i.Callback {
		return i.Subject.Hash
	}
	return 0
}

// asksForPartOf reports whether a check looks for a text that the other's holds. It is likely the same one, cut down.
func asksForPartOf(b, h *Item) bool {
	whole, _ := b.Want.Text()
	part, _ := h.Want.Text()
	return b.Relation == term.Contains && SameKind(b, h) && 2*len(part) > len(whole) && strings.Contains(whole, part)
}

// SameKind reports whether two checks ask in the same way, whatever they expect.
func SameKind(b, h *Item) bool {
	return b.Relation == h.Relation && b.Aspect == h.Aspect && b.Not == h.Not
}
