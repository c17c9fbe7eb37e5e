package testdiff

import (
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// matchLeniently matches what is left of a case, within its twin and the new cases around that.
func (c *comparison) matchLeniently(u *unit) {
	base := unmatched(u.items)
	if len(base) == 0 {
		return
	}
	pool := slices.Clone(u.twin.items)
	for _, child := range unpaired(u.twin.children) {
		for h := range child.all() {
			if h.twin == nil {
				pool = append(pool, h.items...)
			}
		}
	}
	for around := u.twin.parent; around != nil; around = around.parent {
		pool = append(pool, slices.DeleteFunc(slices.Clone(around.items), func(h *item) bool {
			return around.twin != nil && slices.ContainsFunc(unmatched(around.twin.items), func(b *item) bool { return byShape(b) == byShape(h) })
		})...)
	}
	kept := func(b, h *item) bool { return c.judge(b, h).kept() }
	related := func(b, h *item) bool {
		if b.isNoError() {
			return b.outline().focus() == h.outline().focus() && b.outline().focus() != ""
		}
		return !h.isNoError() && c.related(b.outline(), h.outline())
	}
	matchBy(base, pool,
		tier{bySubject, kept},
		tier{mixed(bySubject, byText), nil},
		tier{mixed(byText, byVariable, byDemand), related},
		tier{bySubject, sameKind},
		tier{mixed(byShape, byText, byDemand), nil},
		tier{mixed(byShape, byDemand), nil},
		tier{mixed(byText, byDemand), nil},
		tier{mixed(byShape, byText), nil},
		tier{byShape, kept},
		tier{byText, nil},
		tier{anywhere, func(b, h *item) bool { return related(b, h) && kept(b, h) }},
		tier{byDemand, c.sameExpectation},
	)
	for _, b := range unmatched(base) {
		b.match = c.sharedMatch(b)
	}
	matchBy(base, pool,
		tier{bySubject, nil},
		tier{anywhere, func(b, h *item) bool {
			return slices.ContainsFunc(h.Or, func(other check.Claim) bool { return shapeOf(other.Subject).hash == byShape(b) })
		}},
		tier{byShape, func(b, h *item) bool { return !b.isNoError() || b.outline().focus() != "" }},
		tier{byVariable, func(b, h *item) bool {
			return b.Subject.Var != "" && b.Subject.Var == h.Subject.Var && !b.isNoError() && sameKind(b, h)
		}},
		tier{anywhere, func(b, h *item) bool {
			return !b.isNoError() && related(b, h) && b.outline().focus() != "" && h.outline().focus() != ""
		}},
	)
}

// sameExpectation pairs two checks by little but a telling expected value, as after a change of API.
// One that turns to another part of the same result is not the same check.
func (c *comparison) sameExpectation(b, h *item) bool {
	_, isFlag := b.Want.Truth()
	old, current := b.outline(), h.outline()
	sibling := len(old.names) > 0 && len(current.names) > 0 && slices.Equal(old.names[1:], current.names[1:]) && b.Subject.Op == term.Select
	return !isFlag && !b.Want.IsBlank() && h.Subject.Rank >= term.Built && !sibling
}
