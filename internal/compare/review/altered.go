package review

import (
	"fmt"
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
)

// LoseStrength reports how a check's match in the head falls short of it.
func (w *Writer) LoseStrength(b, h *pair.Item) {
	u, v := b.Unit, w.Verdict(b, h)
	if v.Gap == prove.Conditional {
		l := w.disabled(u, h.Unit, v.Condition)
		l.was, l.is = b, h
		w.Lose(l)
		return
	}
	l := w.Altered(b, h, v)
	l.Tier = w.tierOf(b, h, v)
	l.Rule = finding.AssertionWeakened
	if v.Gap == prove.Changed || v.Gap == prove.OtherSubject {
		l.Rule = finding.ExpectationChanged
	}
	l.Message = fmt.Sprintf("%s %s %s", Title(u), verbFor(b, h, v), SubjectOf(b))
	w.Lose(l)
}

const (
	checksLess = "may no longer check all that it did of" // true of any check that has no proof
	hasCheck   = "has a check that now "                  // starts a fact, which is never about the whole test
)

// verbFor says how h differs from b, as far as the two show it.
func verbFor(b, h *pair.Item, v prove.Verdict) string {
	isPlain := isPlainEdit(b, h) && (b.Unit.Row == nil || ownName(b.Unit) == ownName(h.Unit))
	isLooser := b.Subject.Core == h.Subject.Core && b.Implies(h.Claim) && b.Relation != term.Called // A mock asks for a count too.
	isChanged, isSameSubject := v.Gap == prove.Changed, SubjectOf(b) == SubjectOf(h)
	isWrittenAlike := b.At.ReadsAs(h.At) && !b.Unit.HasEditedRow()
	wantsTheSame := b.IsNoError() && h.IsNoError() || b.Want.Hash == h.Want.Hash && pair.SameKind(b, h) && len(v.Differences) == 0
	switch {
	case v.Gap == prove.OtherSubject:
		return "may check something else in place of"
	case isChanged && (wantsTheSame || isWrittenAlike && !isSameSubject):
		return checksLess
	case isChanged && (!isSameSubject || b.IsNoError() != h.IsNoError()):
		return "may expect something else in its check of"
	case isChanged && (!isPlain || !surelyDiffer(b, h, v) || !isValue(SubjectOf(b))): // Then either side may be the input.
		return "may expect another value from"
	case isChanged && b.Relation == term.Contains:
		return hasCheck + "looks for something else in"
	case isChanged && b.Aspect == check.Length:
		return hasCheck + "expects another length from"
	case isChanged:
		return hasCheck + "expects another value from"
	case isLooser && isPlain && v.Cause == nil && isSurelyLooser(b, h):
		return hasCheck + "accepts more from"
	case !isAbout(h, SubjectOf(b)):
		return "may check less, or something else, in place of"
	case isLooser || v.Cause != nil && b.Want.Hash == h.Want.Hash || len(h.Or) > len(b.Or):
		return "may accept more from"
	}
	return "may accept other values from"
}

// isSurelyLooser reports whether the source shows that h, which follows from b, asks for less.
func isSurelyLooser(b, h *pair.Item) bool {
	switch {
	case h.Implies(b.Claim): // The doubt is in how or when the claim is asked.
		return false
	case b.Want.Op == term.Nil, b.Aspect != h.Aspect && h.Aspect == check.Message: // Nil gives way to empty when a pointer becomes a value, and an error to its text.
		return false
	case len(h.Options) > len(b.Options): // An option may only say how to compare what could not be compared before.
		return false
	case b.At.ReadsAs(h.At) && h.Want.Origin().Op != term.Literal: // It is only guard's reading that the value allows more.
		return false
	}
	return !gainsCheck(b.Unit)
}

// isAbout reports whether a check looks at what a message calls subject, or at something made of it.
func isAbout(i *pair.Item, subject string) bool {
	return SubjectOf(i) == subject || i.Subject.Find(func(t *term.Term) bool { return spelling(t) == subject }) != nil
}

// isPlainEdit reports whether two checks are single claims that guard understands, and the head's needs no more conditions.
// A missing proof shows no loss, so a message states one as a fact only of such a pair.
func isPlainEdit(b, h *pair.Item) bool {
	return len(b.Or)+len(h.Or) == 0 && b.Relation != term.Satisfies && len(h.Conditions) <= len(b.Conditions)
}

// surelyDiffer reports whether two expected values differ in a constant or in an entry, and are asked for in the same
// way after the same step. Two names or calls may give the same, a call need not change what it is handed, and two moments need not agree.
func surelyDiffer(b, h *pair.Item, v prove.Verdict) bool {
	if !pair.SameKind(b, h) || b.Prior != h.Prior || b.Want.Origin().Hash == h.Want.Origin().Hash {
		return false
	}
	isConstant := func(t *term.Term) bool {
		return t == nil || t.Origin().Rank == term.Constant && (t.Origin().Op != term.Literal || len(t.Origin().Args) == 0) // not one that the model worked out
	}
	old, current := partsOf(b), partsOf(h)
	isSure := func(d prove.Difference) bool {
		return isConstant(d.Old) && isConstant(d.New) && (old[d.Old] || current[d.New])
	}
	return isConstant(b.Want) && isConstant(h.Want) || slices.ContainsFunc(v.Differences, isSure)
}

// partsOf returns the values that a check's expected one is made of. What goes into a lookup, into other code than the
// standard library's, or into a helper need not come out.
func partsOf(i *pair.Item) map[*term.Term]bool {
	parts := map[*term.Term]bool{}
	term.Walk(func(t *term.Term) bool {
		parts[t] = true
		at := t.At
		if sum, ok := at.Node.(*ast.BinaryExpr); ok { // To find where a long one starts takes a step for each operand.
			at.Node = sum.Y
		}
		d := at.Decl()
		isInHelper := d != nil && d.Func() != nil && d != i.At.Decl() && d != i.Case.Decl && d != i.Unit.At.Decl()
		return !isInHelper && t.Op != term.Index && t.Op != term.Select && t.Op != term.Choice && (t.Op != term.Call || prove.IsStandard(t))
	}, i.Want)
	return parts
}

// Altered returns a loss that shows the text which changed. That may be far from the assertion.
func (w *Writer) Altered(b, h *pair.Item, v prove.Verdict) Loss {
	u := b.Unit
	l := Loss{Unit: u, At: h.At, Old: b.At, Before: b.At.Text(), After: h.At.Text(), Content: fmt.Sprint(b.Claims(), h.Claims())}
	l.was, l.is, l.differences = b, h, v.Differences
	l.covers = []analyzer.Source{b.At, h.At, b.Want.At, h.Want.At}
	for _, d := range v.Differences {
		for _, t := range []*term.Term{d.Old, d.New} {
			if t != nil {
				l.covers = append(l.covers, t.At)
			}
		}
	}
	old, current := editedSource(v.Differences, b, h)
	isElsewhere := old.Node != nil && current.Node != nil && (!b.At.Encloses(old) || !h.At.Encloses(current))
	switch {
	case v.Cause != nil && v.Cause.At.Node != nil && !h.At.Encloses(v.Cause.At):
		l.At, l.After = v.Cause.At, v.Cause.At.Text()+"\n"+l.After
	case isElsewhere && (l.Before == l.After || len(v.Differences) == 1 && pair.SameKind(b, h)):
		l.At, l.Old, l.Before, l.After = current, old, old.Text(), current.Text()
	case u.HasEditedRow():
		l.At, l.Old, l.Before, l.After = u.Twin.At, u.At, u.At.Text(), u.Twin.At.Text()
	case l.Before == l.After && b.Via.Node != nil && h.Via.Node != nil && !b.Via.ReadsAs(h.Via):
		l.At, l.Old, l.Before, l.After = h.Via, b.Via, b.Via.Text(), h.Via.Text()
	case l.Before == l.After:
		w.ShowEdit(&l)
	}
	return l
}

// editedSource returns the smallest pieces of source that hold all the edits to an expected value.
func editedSource(edits []prove.Difference, b, h *pair.Item) (old, current analyzer.Source) {
	candidates := [][2]*term.Term{{b.Want, h.Want}}
	if len(edits) == 1 && edits[0].Old != nil && edits[0].New != nil {
		candidates = [][2]*term.Term{{edits[0].Old, edits[0].New}, {b.Want, h.Want}}
		if b.Want.Op != h.Want.Op { // a part of one would be held against the whole of the other
			slices.Reverse(candidates)
		}
	}
	if len(edits) == 0 && len(b.Options) == 1 && len(h.Options) == 1 {
		candidates = [][2]*term.Term{{b.Options[0], h.Options[0]}}
	}
	for _, pair := range candidates {
		old, current := pair[0].Origin(), pair[1].Origin()
		// A value that was folded stands where its parts do.
		for old.Op == term.Literal && current.Op == term.Literal && len(old.Args) == len(current.Args) && old.At.Text() == current.At.Text() {
			i := 0
			for i < len(old.Args) && old.Args[i].Hash == current.Args[i].Hash {
				i++
			}
			if i == len(old.Args) {
				break
			}
			old, current = old.Args[i], current.Args[i]
		}
		if old.At.Node != nil && current.At.Node != nil && old.At.Text() != current.At.Text() && !old.IsZero() && !current.IsZero() {
			return old.At, current.At
		}
	}
	return analyzer.Source{}, analyzer.Source{}
}

// Disable reports that a case, as h, runs only under a new condition.
func (w *Writer) Disable(u, h *pair.Unit, condition *check.Condition) {
	w.Lose(w.disabled(u, h, condition))
}

// maySkip reports whether a case has a skip on the way to its end, or to a check.
func maySkip(u *pair.Unit) bool {
	isSkip := func(c *check.Condition) bool { return c.Kind == check.Skip }
	return slices.ContainsFunc(u.Conditions, isSkip) || slices.ContainsFunc(u.Items, func(i *pair.Item) bool { return slices.ContainsFunc(i.Conditions, isSkip) })
}

func (w *Writer) disabled(u, h *pair.Unit, condition *check.Condition) Loss {
	l := Loss{Rule: finding.TestDisabled, Unit: u, Condition: condition, At: condition.At, After: condition.Text(), Content: fmt.Sprint(condition.AnyOf)}
	isOld := w.Base.Stands(condition.At) // Then it is only guard's reading that it has a new effect.
	switch {
	case condition.Kind == check.Swallow:
		l.Message = Title(u) + " may now have its failures hidden"
	case h.Kind == analyzer.Example && h.Decl.Test == nil:
		l.Message = Title(u) + " no longer runs, as it has no Output comment"
	case len(condition.AnyOf) == 0 && condition.Kind != check.Skip:
		l.Message = Title(u) + " may no longer reach a check"
	case len(condition.AnyOf) == 0 && isOld && !u.HasEditedRow():
		l.Message = Title(u) + " may no longer run to its end"
	case len(condition.AnyOf) == 0:
		l.Message = Title(u) + " no longer runs to its end"
	case condition.Kind == check.Skip && (maySkip(u) || isOld):
		l.Message = Title(u) + " may now be skipped under other conditions"
	case condition.Kind == check.Skip:
		l.Message = Title(u) + " can now be skipped"
	default: // Without a proof, the new condition may as well be the wider one.
		l.Message = Title(u) + " may now reach a check under other conditions"
	}
	if isOld {
		w.ShowEdit(&l)
	}
	if u.Row != nil && h.Row != nil && u.RowHash() != h.RowHash() && len(condition.AnyOf) == 0 {
		l.At, l.Before, l.After = h.At, u.At.Text(), h.At.Text()
	}
	return l
}
