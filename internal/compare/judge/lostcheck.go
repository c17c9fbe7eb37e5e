package judge

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/textdiff"
)

func (c *comparison) loseCheck(b *item) {
	u := b.unit
	if h := takenFrom(b); h != nil && !c.proves(b, h) {
		c.loseStrength(b, h)
		return
	}
	l := loss{rule: finding.AssertionRemoved, unit: u, was: b, at: b.At, old: b.At, content: b.String()}
	// When the call to a helper is what left, that is the place, and not the helper.
	if b.Via.Node != nil && !c.calls(u, b.Via) {
		l.at, l.old = b.Via, b.Via
	}
	verb := "may have lost a check of"
	if c.onlyLosesLines(u, l.old) {
		verb = "lost a check of"
	}
	l.before, l.message = l.old.Text(), fmt.Sprintf("%s %s %s", u.title(), verb, subjectOf(b))
	if l.old == b.At && !u.Decl.Encloses(b.At) {
		l.message += ", in " + declAround(b.At).Key()
	}
	bypass := bypassOf(u.twin, l.old)
	if old := bypassOf(u, l.old); old != nil && bypass != nil && squashed(old.Cause) == squashed(bypass.Cause) {
		bypass = nil // another check that is written alike
	}
	list := listOf(b)
	switch {
	case bypass != nil && u.Row != nil && u.RowHash() != u.twin.RowHash() && slices.ContainsFunc(u.twin.items, (*item).isProtected):
		l.at, l.old, l.before, l.after = u.twin.At, u.At, u.At.Text(), u.twin.At.Text()
	case bypass != nil:
		l.rule, l.at, l.old, l.before, l.after = finding.TestDisabled, bypass.Cause, analyzer.Source{}, "", bypass.Cause.Text()
		l.message = fmt.Sprintf("%s no longer reaches its check of %s", u.title(), subjectOf(b))
		if u.Row != nil && u.RowHash() != u.twin.RowHash() {
			l.at, l.before, l.after = u.twin.At, u.At.Text(), u.twin.At.Text()
		} else if c.isInBase(bypass.Cause) {
			l.message = fmt.Sprintf("%s may no longer reach its check of %s", u.title(), subjectOf(b))
			c.showEdit(&l)
		}
	case focusOf(b) != nil && c.goneAt(focusOf(b)).Name != "":
		name := prove.RefOf(focusOf(b)).Name
		l.rule, l.together = finding.TestRetired, "checks are gone, along with "+name
		l.message += "; " + name + " is gone from the code"
	case focusOf(b) != nil && c.hasLeft(prove.RefOf(focusOf(b))):
		l.message += "; " + prove.RefOf(focusOf(b)).Name + " is now " + c.staysAt(focusOf(b))
	case c.isInHead(l.old, u):
		c.showEdit(&l)
	case list != nil:
		l.is, l.rule, l.at, l.after, l.content = list, finding.AssertionWeakened, list.At, list.At.Text(), fmt.Sprint(b.Claims(), list.Claims())
		l.message = u.title() + " lets its list of complaints grow longer"
	case l.old == b.At: // of a condition with several parts, the rest may have stayed
		if h := editedCheck(b); h != nil {
			l.is, l.at, l.after, l.message = h, h.At, h.At.Text(), fmt.Sprintf("%s may no longer check all that it did of %s", u.title(), subjectOf(b))
		}
	}
	c.lose(l)
}

// editedCheck returns the head's version of a check that stands where b does, if that is written otherwise, or nil.
func editedCheck(b *item) *item {
	u := b.unit
	if u.keptAt == nil {
		u.keptAt = map[[2]analyzer.Source]*item{}
		for _, other := range slices.Backward(u.items) {
			if h := other.match; h != nil && h.unit == u.twin && squashed(h.At) != squashed(other.At) {
				u.keptAt[[2]analyzer.Source{other.At, other.Via}] = h
			}
		}
	}
	return u.keptAt[[2]analyzer.Source{b.At, b.Via}]
}

// takenFrom returns the same check in a row's twin, if that was matched with another row's, or nil.
func takenFrom(b *item) *item {
	if b.unit.Row == nil || b.unit.twin == nil || byText(b) == 0 {
		return nil
	}
	for _, h := range b.unit.twin.items {
		if h.match != nil && h.match.unit != b.unit && byText(h) == byText(b) {
			return h
		}
	}
	return nil
}

// onlyLosesLines reports whether a check's lines are deleted, and its case gains no line or check that could stand for it.
func (c *comparison) onlyLosesLines(u *unit, at analyzer.Source) bool {
	p, indexes := c.newHunk(u, 0).rowsOf(at)
	isAdded := func(r textdiff.Row) bool { return r.Mark == textdiff.Added && r.Says() }
	gainsCheck := u.twin != nil && slices.ContainsFunc(u.twin.spareItems(), (*item).isProtected)
	return slices.ContainsFunc(indexes, p.isEdited) && !slices.ContainsFunc(p.rows, isAdded) && !gainsCheck
}

// calls reports whether the head's version of a case still calls the helper that is called at via.
func (c *comparison) calls(u *unit, via analyzer.Source) bool {
	count := func(u *unit) int {
		callee, _, _ := bytes.Cut(via.Bytes(), []byte("("))
		return bytes.Count(u.root().At.Bytes(), append(slices.Clip(callee), '('))
	}
	return u.twin != nil && count(u.twin) >= count(u)
}

// bypassOf returns what keeps a head case from reaching code that is still there, or nil.
func bypassOf(h *unit, code analyzer.Source) *check.Bypass {
	wanted := squash(code)
	for ; h != nil; h = h.parent {
		if h.bypassed == nil {
			h.bypassed = distinctBypasses(h)
		}
		for _, b := range h.bypassed {
			if bytes.Contains(b.text, wanted) {
				return b.Bypass
			}
		}
	}
	return nil
}

// A bypassed is code that a case does not reach, with its text squashed.
type bypassed struct {
	*check.Bypass
	text []byte
}

// distinctBypasses lists each piece of code once, though a helper passes over it at every call.
func distinctBypasses(u *unit) []bypassed {
	all, seen := []bypassed{}, map[analyzer.Source]bool{}
	for i, b := range u.Bypassed {
		if b.Cause.Node != nil && !seen[b.Code] {
			all, seen[b.Code] = append(all, bypassed{&u.Bypassed[i], squash(b.Code)}), true
		}
	}
	return all
}

// listOf returns the head's new check of the list of complaints through which b failed its test, or nil.
func listOf(b *item) *item {
	if b.unit.twin == nil {
		return nil
	}
	for _, h := range b.unit.twin.spareItems() {
		if h.Aspect == check.Length && h.Subject.Op == term.Choice && h.Subject.Args[0].IsGrown() && load.Mentions(b.At.Bytes(), "len", "Empty", "BeEmpty") {
			return h
		}
	}
	return nil
}
