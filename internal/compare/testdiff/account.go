package testdiff

import (
	"slices"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/finding"
)

// account names what became of a base case, of its checks and of the cases within it.
func (c *comparison) account(u *unit) {
	if u.parent == nil && u.twin != nil {
		c.compareReach(u, u.twin)
	}
	switch {
	case u.settled || u.Kind == "" && u.twin == nil && u.parent == nil:
		return
	case u.Truncated:
		c.lose(loss{rule: finding.Unreadable, unit: u, at: u.At, content: u.At.Text() + twinText(u),
			message: u.Name + " is too large to follow to its end, so it cannot be compared"})
	case c.isLost(u) && !c.outlivesItsChecks(u):
		c.loseCase(u)
		return
	case u.twin != nil:
		if c.compareInputs(u) {
			return
		}
		c.compareCase(u)
	}
	known := len(c.losses)
	for _, b := range u.items {
		switch {
		case !b.isProtected() && (b.match == nil || b.Relation != term.Called):
		case isRuledOut(b):
		case b.match != nil:
			c.compareMatch(b, b.match)
		case c.looserVersion(b) != nil:
			c.compareMatch(b, c.looserVersion(b))
		case !c.leftWithItsCall(b):
			c.loseCheck(b)
		}
	}
	for _, child := range u.children {
		c.account(child)
	}
	if !slices.ContainsFunc(c.losses[known:], func(l loss) bool { return !l.note }) {
		c.compareColumns(u)
	}
}

func twinText(u *unit) string {
	if u.twin == nil {
		return ""
	}
	return u.twin.At.Text()
}
