package review

import (
	"bytes"
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/textdiff"
)

// LoseCheck reports a check that has no match.
func (w *Writer) LoseCheck(b *pair.Item) {
	u := b.Unit
	switch h := takenFrom(b); {
	case h == nil:
	case u.Row != nil && !w.Proves(b, h):
		w.LoseStrength(b, h)
		return
	case u.At.ReadsAs(u.Twin.At) && w.isDeletedTest(h.Match.Unit): // The head has one check for two, and it is not this one that left.
		w.LoseCase(h.Match.Unit)
		return
	}
	l := Loss{Rule: finding.AssertionRemoved, Unit: u, was: b, At: b.At, Old: b.At, Content: b.String()}
	// When the call to a helper is what left, that is the place, and not the helper.
	if b.Via.Node != nil && !w.calls(u, b.Via) {
		l.At, l.Old = b.Via, b.Via
	}
	verb := "may have lost a check of"
	if w.onlyLosesLines(b, l.Old) && !isStillChecked(b) {
		verb = "lost a check of"
	}
	l.Before, l.Message = l.Old.Text(), fmt.Sprintf("%s %s %s", Title(u), verb, SubjectOf(b))
	if l.Old == b.At && !u.Decl.Encloses(b.At) && b.At.NearestDecl().Func() != nil && !strings.HasPrefix(SubjectOf(b), itsCall) {
		l.Message += ", in " + b.At.NearestDecl().Key()
	}
	bypass := u.Twin.BypassOf(l.Old)
	if old := u.BypassOf(l.Old); old != nil && bypass != nil && old.Cause.ReadsAs(bypass.Cause) {
		bypass = nil // another check that is written alike
	}
	list := listOf(b)
	switch {
	case bypass != nil && u.Row != nil && u.RowHash() != u.Twin.RowHash() && slices.ContainsFunc(u.Twin.Items, (*pair.Item).IsProtected):
		l.At, l.Old, l.Before, l.After = u.Twin.At, u.At, u.At.Text(), u.Twin.At.Text()
	case bypass != nil:
		l.Rule, l.At, l.Old, l.Before, l.After = finding.TestDisabled, bypass.Cause, analyzer.Source{}, "", bypass.Cause.Text()
		l.Message = fmt.Sprintf("%s no longer reaches its check of %s", Title(u), SubjectOf(b))
		if u.Row != nil && u.RowHash() != u.Twin.RowHash() {
			l.At, l.Before, l.After = u.Twin.At, u.At.Text(), u.Twin.At.Text()
		} else if w.Base.Stands(bypass.Cause) {
			l.Message = fmt.Sprintf("%s may no longer reach its check of %s", Title(u), SubjectOf(b))
			w.ShowEdit(&l)
		}
	case pair.FocusOf(b) != nil && w.goneAt(pair.FocusOf(b)).Name != "":
		name := w.nameOf(prove.RefOf(pair.FocusOf(b)))
		l.Rule, l.together = finding.TestRetired, "checks were about "+name+", which is gone from the code"
		l.Message += "; " + name + " is gone from the code"
	case pair.FocusOf(b) != nil && w.hasLeft(prove.RefOf(pair.FocusOf(b))):
		l.Message += "; " + prove.RefOf(pair.FocusOf(b)).Name + " is now " + w.staysAt(pair.FocusOf(b))
	case w.isInHead(l.Old, u):
		if standsIn(b) && u.HasOwnTwin() && !u.HasEditedRow() && !w.newHunk(u, 0).isEdited(b.At) {
			l.Message = fmt.Sprintf("%s still has its check of %s, but that may now check less", Title(u), SubjectOf(b))
		}
		w.ShowEdit(&l)
	case list != nil:
		l.is, l.Rule, l.At, l.After, l.Content = list, finding.AssertionWeakened, list.At, list.At.Text(), fmt.Sprint(b.Claims(), list.Claims())
		l.Message = Title(u) + " may let its list of complaints grow longer"
	case l.Old == b.At: // of a condition with several parts, the rest may have stayed
		if h := w.editedCheck(b); h != nil {
			l.is, l.At, l.After, l.Message = h, h.At, h.At.Text(), fmt.Sprintf("%s %s %s", Title(u), checksLess, SubjectOf(b))
		}
	}
	w.Lose(l)
}

// standsIn reports whether a check is written in its case, or in the loop over it, and not in a function that the case may call less often.
func standsIn(b *pair.Item) bool {
	u := b.Unit
	for u.Row != nil && u.Parent != nil {
		u = u.Parent
	}
	if b.Via.Node != nil || !u.At.Encloses(b.At) {
		return false
	}
	for n := range ast.Preorder(u.At.Node) {
		if _, closure := namedClosure(n); closure != nil && (analyzer.Source{File: u.At.File, Node: closure}).Encloses(b.At) {
			return false
		}
	}
	return true
}

// editedCheck returns the head's version of a check that stands where b does, if that is written otherwise, or nil.
func (w *Writer) editedCheck(b *pair.Item) *pair.Item {
	u := b.Unit
	if w.keptAt[u] == nil {
		w.keptAt[u] = map[[2]analyzer.Source]*pair.Item{}
		for _, other := range slices.Backward(u.Items) {
			if h := other.Match; h != nil && h.Unit == u.Twin && !h.At.ReadsAs(other.At) {
				w.keptAt[u][[2]analyzer.Source{other.At, other.Via}] = h
			}
		}
	}
	return w.keptAt[u][[2]analyzer.Source{b.At, b.Via}]
}

// takenFrom returns the same check in a case's twin, if that was matched with another case's, or nil.
func takenFrom(b *pair.Item) *pair.Item {
	if b.Unit.Twin == nil || pair.ByText(b) == 0 {
		return nil
	}
	for _, h := range b.Unit.Twin.Items {
		if h.Match != nil && h.Match.Unit != b.Unit && pair.ByText(h) == pair.ByText(b) {
			return h
		}
	}
	return nil
}

func (w *Writer) isDeletedTest(u *pair.Unit) bool {
	return u.Parent == nil && u.Decl.Test != nil && w.Head.TestCode(u.Decl.File, u.Decl.Key()) == nil
}

// onlyLosesLines reports whether a check's lines are deleted, and its case gains no line or check that could stand for it.
func (w *Writer) onlyLosesLines(b *pair.Item, at analyzer.Source) bool {
	u := b.Unit
	gainsLines := func(s analyzer.Source) bool { return w.gainsLines(u, s) }
	around := []analyzer.Source{at, u.At, pair.InTest(b)} // A helper's lines may have come into the case, or its call may reach another.
	return w.newHunk(u, 0).isEdited(at) && !slices.ContainsFunc(around, gainsLines) && !gainsCheck(u) && !w.mayHaveMoved(u)
}

// mayHaveMoved reports whether what a case loses could now be in a case around it, or in any helper, method or hook.
// Guard does not follow every call, so only a change that adds no line to any of those rules it out.
func (w *Writer) mayHaveMoved(u *pair.Unit) bool {
	h := w.newHunk(u, 0)
	gains := func(p *part, edited []int) bool {
		return slices.ContainsFunc(p.saying(edited), func(i int) bool { return p.rows[i].Mark == textdiff.Added })
	}
	if w.supportGains == nil {
		w.supportGains = new(slices.ContainsFunc(w.editedSupports(), func(d *analyzer.Decl) bool {
			p := h.partFor(w.versionsOf(d, false))
			return d.Func() != nil && gains(p, p.edited(span(0, len(p.rows))))
		}))
	}
	test := h.partFor(w.versionsOf(u.Root().Decl, true))
	return *w.supportGains || u.Kind != analyzer.Spec && gains(test, h.ownEdits(test, u))
}

// gainsCheck reports whether a case's twin has a check that answers for none of the base's, and so may make up for a loss.
func gainsCheck(u *pair.Unit) bool {
	return u.Twin != nil && slices.ContainsFunc(u.Twin.SpareItems(), (*pair.Item).IsProtected)
}

// gainsLines reports whether the change adds code to the case or the declaration around a piece of the base.
func (w *Writer) gainsLines(u *pair.Unit, at analyzer.Source) bool {
	p, _ := w.newHunk(u, 0).rowsOf(at)
	return slices.ContainsFunc(p.rows, func(r textdiff.Row) bool { return r.Mark == textdiff.Added && r.Says() })
}

// isStillChecked reports whether a case's twin has some check of what b is about, in the same words.
func isStillChecked(b *pair.Item) bool {
	return b.Unit.Twin != nil && slices.ContainsFunc(b.Unit.Twin.Items, func(h *pair.Item) bool { return h.Subject.Core == b.Subject.Core })
}

// calls reports whether the head's version of a case still calls the helper that is called at via.
func (w *Writer) calls(u *pair.Unit, via analyzer.Source) bool {
	count := func(u *pair.Unit) int {
		callee, _, _ := bytes.Cut(via.Bytes(), []byte("("))
		return bytes.Count(u.Root().At.Bytes(), append(slices.Clip(callee), '('))
	}
	return u.Twin != nil && count(u.Twin) >= count(u)
}

// listOf returns the head's new check of the list of complaints through which b failed its test, or nil.
func listOf(b *pair.Item) *pair.Item {
	if b.Unit.Twin == nil {
		return nil
	}
	for _, h := range b.Unit.Twin.SpareItems() {
		if h.Aspect == check.Length && h.Subject.Op == term.Choice && h.Subject.Args[0].IsGrown() && load.Mentions(b.At.Bytes(), "len", "Empty", "BeEmpty") {
			return h
		}
	}
	return nil
}
