package testdiff

import (
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// sharedMatch returns a head check that answers for b although it may answer for another too, or nil.
func (c *comparison) sharedMatch(b *item) *item {
	for around := b.unit.twin; around != nil; around = around.parent {
		for _, h := range around.items {
			if h.Incidental || len(h.Or) > 0 {
				continue
			}
			// A check that stood beside b all along answers for it only if nothing happens between the two.
			looped := h.match != nil && h.Repeated && !b.Repeated && !h.match.Repeated
			if h.match != nil && h.match.unit == b.unit && byText(h.match) == byText(h) && h.match.Step != b.Step && !looped {
				continue
			}
			sameSubject := h.Subject.Core == b.Subject.Core || byShape(h) == byShape(b) && (h.match == nil || h.match.Subject.Core == b.Subject.Core)
			// Equal checks count once only where cases were merged, or a check moved out of a loop.
			merged := (h.match == nil || h.match.unit != b.unit || looped) && !b.isNoError()
			if sameSubject && (merged || h.Demand() != b.Demand()) && c.judge(b, h).kept() {
				return h
			}
			if part := projection(b, h); part != nil && c.judge(b, part).kept() {
				return part
			}
		}
	}
	return nil
}

// projection returns what a check of a whole value says of the part that b is about, or nil.
func projection(b, whole *item) *item {
	rewritten := whole.match == nil || byText(whole.match) != byText(whole)
	part := *whole.Check
	if b.Not && b.Want.Op == term.Nil && rewritten && whole.Subject.Core != b.Subject.Core {
		// Reaching into a value shows that it is not nil.
		if slices.ContainsFunc(whole.outline().parts()[1:], func(t *term.Term) bool { return t.Core == b.Subject.Core }) {
			part.Claim = b.Claim
			return &item{Check: &part, unit: whole.unit}
		}
	}
	if whole.Relation != term.Equal || whole.Not || whole.Aspect != check.Whole || len(whole.Options) > 0 {
		return nil
	}
	spine := b.outline().parts()
	i := slices.IndexFunc(spine, func(t *term.Term) bool {
		return t.Core == whole.Subject.Core || t.Op == term.Call && shapeOf(t).hash == byShape(whole)
	})
	if i < 0 || len(whole.outline().normalisers()) > 0 {
		return nil
	}
	known := func(t *term.Term) *term.Term {
		if t.Core == spine[i].Core {
			return whole.Want.Origin()
		}
		return nil
	}
	part.Subject, part.Want = b.Subject, term.Replace(b.Subject, known)
	if b.Aspect == check.Length {
		part.Aspect, part.Want = b.Aspect, term.Len(part.Want)
	}
	if term.Replace(b.Want, known).Core == part.Want.Core {
		part.Want = b.Want
	}
	return &item{Check: &part, unit: whole.unit}
}
