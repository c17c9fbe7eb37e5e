package testdiff

import (
	"slices"
	"strings"
	"unicode"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// newCondition returns a condition of the head that none of the base's implies, or nil.
func (c *comparison) newCondition(base, head []*check.Condition, matters func(*check.Condition) bool) *check.Condition {
	for _, current := range head {
		same := func(old *check.Condition) bool {
			return old.Kind == current.Kind && slices.EqualFunc(old.AnyOf, current.AnyOf, func(a, b check.Claim) bool { return a.Hash() == b.Hash() })
		}
		if !slices.ContainsFunc(base, same) && matters(current) && !slices.ContainsFunc(base, func(old *check.Condition) bool { return c.conditionImplies(old, current) }) {
			return current
		}
	}
	return nil
}

func skipsOrSwallows(c *check.Condition) bool { return c.Kind == check.Skip || c.Kind == check.Swallow }

// mattersTo says which new conditions make a check run less often.
func (c *comparison) mattersTo(b, h *item) func(*check.Condition) bool {
	// In a helper that is written and called as before, only the set-up can have moved a branch.
	sameHelper := func() bool {
		return h.Via.Node != nil && byText(b) == byText(h) && byRow(b.unit) == byRow(h.unit) && !c.isEdited(declAround(h.At))
	}
	return func(condition *check.Condition) bool {
		switch {
		case len(condition.AnyOf) == 0 || condition.Kind == check.Swallow:
			return true
		case h.unit.Row != nil && slices.ContainsFunc(condition.AnyOf, h.unit.holdsForRow), slices.ContainsFunc(condition.AnyOf, tellsConstantsApart):
			return false
		case condition.Kind == check.Skip:
			return true
		case condition.At.Node != nil && !h.unit.Decl.Encloses(condition.At) && !c.isEdited(declAround(condition.At)) && sameHelper():
			return false
		case condition.Kind == check.Loop: // a loop around a check is there to run it more
			return false
		case h.Callback && condition.Kind != check.Branch: // a stub learned to answer one more request
			return false
		case h.isNoError(): // it goes where its call goes
			call := h.outline().call()
			return call != nil && call.At.File == condition.At.File && call.At.Node != nil && call.At.Node.Pos() < condition.At.Node.Pos()
		}
		return true
	}
}

// holdsForRow reports whether a claim is true of what the row spells out, although other code has had it since.
func (u *unit) holdsForRow(c check.Claim) bool {
	asWritten := func(t *term.Term) *term.Term {
		if t.Op != term.After {
			return nil
		}
		value := t.Origin()
		if value.Op == term.Struct && value.At.Node == nil && len(value.Args) == 1 { // one field, cut from its struct
			value = value.Args[0].Args[0]
		}
		if u.At.Encloses(value.At) && !value.IsBlank() && len(effectsOn(t)) == 0 {
			return t.Origin()
		}
		return t
	}
	c.Subject, c.Want = term.Replace(c.Subject, asWritten), term.Replace(c.Want, asWritten)
	return c.Aspect == check.Whole && c.Of(c.Subject).Is(true) || tellsConstantsApart(c)
}

// tellsConstantsApart reports whether a claim is only that two members of one enumeration differ, as StatusOK and StatusGone do.
func tellsConstantsApart(c check.Claim) bool {
	a, b := c.Subject, c.Want
	if !c.Not || c.Relation != term.Equal || a.Op != term.Name || b.Op != term.Name || a.Pkg != b.Pkg || a.Name == b.Name {
		return false
	}
	second := strings.IndexFunc(a.Name[1:], unicode.IsUpper) + 1
	return second > 1 && strings.HasPrefix(b.Name, a.Name[:second])
}

func (c *comparison) conditionImplies(old, current *check.Condition) bool {
	if (old.Kind == check.Swallow) != (current.Kind == check.Swallow) {
		return false
	}
	// A branch that is written as before asks the same question, whatever became of the set-up that it reads.
	if old.Kind == current.Kind && old.Kind != check.Skip && len(old.AnyOf) > 0 && len(current.AnyOf) > 0 && squashed(old.At) == squashed(current.At) &&
		!slices.ContainsFunc(current.AnyOf, func(c check.Claim) bool {
			return c.Subject.Find(asksEnvironment) != nil && c.Subject.Find(isCodeUnderTest) == nil
		}) {
		return true
	}
	return !slices.ContainsFunc(old.AnyOf, func(was check.Claim) bool {
		return !slices.ContainsFunc(current.AnyOf, func(is check.Claim) bool {
			if was.Subject.Core == is.Subject.Core && was.Relation == term.Equal && is.Relation == term.Equal && !was.Not && is.Not &&
				was.Want.Op == term.Name && is.Want.Op == term.Name && was.Want.Hash != is.Want.Hash {
				return true // another case of a switch
			}
			if len(c.realEdits(was.Want, is.Want)) == 0 || was.Want.Rank == term.Observed && is.Want.Rank == term.Observed {
				is.Want = was.Want
			}
			return was.Implies(is) && c.sameQuestion(was.Subject, is.Subject, current.Kind == check.Skip || was.Subject.Find(asksEnvironment) != nil)
		})
	})
}

// sameQuestion reports whether two conditions look at the same thing. What decides on a skip must not be edited.
func (c *comparison) sameQuestion(old, current *term.Term, strict bool) bool {
	was, is := shapeOf(old), shapeOf(current)
	if old.Core == current.Core || !c.related(was, is) {
		return old.Core == current.Core
	}
	if !strict || was.hash == is.hash && probes(old) == 0 && probes(current) == 0 {
		return true
	}
	return probes(old) == probes(current) && !slices.ContainsFunc(c.realEdits(old, current), func(e edit) bool {
		return isConstantEdit(e) || e.kind == renamed || e.new != nil && (e.new.Op == term.Holds || e.new.Op == term.Operator || e.new.Op == term.Literal)
	})
}

// probes counts the ways in which a value depends on the platform, the flags or the environment.
func probes(t *term.Term) int {
	seen := map[uint64]bool{}
	term.Walk(func(part *term.Term) bool {
		if asksEnvironment(part) {
			seen[part.Hash] = true
		}
		return true
	}, t)
	return len(seen)
}

func isCodeUnderTest(t *term.Term) bool {
	return t.Op == term.Call && !t.IsPure() && !asksEnvironment(t.Args[0])
}

func asksEnvironment(t *term.Term) bool {
	return t.Pkg == "runtime" || t.Pkg == "flag" || t.Pkg == "testing" || t.Pkg == "os" && (t.Name == "Getenv" || t.Name == "LookupEnv")
}

// narrowedLoop returns the head's loop around a check, if it covers less than the base's did.
func (c *comparison) narrowedLoop(b, h *item) (old, current *check.Condition) {
	loops := func(i *item) []*check.Condition {
		return slices.DeleteFunc(slices.Clone(i.Conditions), func(c *check.Condition) bool { return c.Kind != check.Loop || len(c.AnyOf) != 1 })
	}
	was, is := loops(b), loops(h)
	for i := range was {
		if len(was) != len(is) {
			break
		}
		over, now := was[i].AnyOf[0].Subject, is[i].AnyOf[0].Subject
		sliced := now.Op == term.Slice && over.Op != term.Slice
		lostRow := slices.ContainsFunc(c.realEdits(over, now), func(e edit) bool {
			return e.kind == replaced && e.new == nil && e.old.Op != term.Field && e.old.Rank <= term.Built
		})
		if sliced && squashed(was[i].At) != squashed(is[i].At) || lostRow && b.Via.Node == nil && !b.isNoError() && !over.IsGathered() && over.Rank < term.Observed {
			return was[i], is[i]
		}
	}
	return nil, nil
}

// narrowedSpan returns the range of numbers that a subject is tried with, before and after, if it shrank.
func narrowedSpan(b, h *item) (old, current *term.Term) {
	if b.isNoError() && len(b.unit.items) > 1 {
		return nil, nil
	}
	if old, current = spanIn(b), spanIn(h); old == nil || current == nil {
		return nil, nil
	}
	less := func(a, b *term.Term) bool { return term.Relate(term.Less, a, b).Is(true) }
	if less(old.Args[0], current.Args[0]) || less(current.Args[1], old.Args[1]) {
		return old, current
	}
	return nil, nil
}

// conditionsOn returns a check's conditions. To fail when a && b is to check b only when a.
func conditionsOn(i *item) []*check.Condition {
	conditions := slices.Clone(i.Conditions)
	for _, claim := range i.Claims() {
		if len(i.Or) > 0 {
			conditions = append(conditions, &check.Condition{AnyOf: []check.Claim{claim.Negated()}})
		}
	}
	return conditions
}

// isRuledOut reports whether the head requires what keeps a base check from failing, as when
// it requires the error that the base only allowed for.
func isRuledOut(b *item) bool {
	if b.unit.twin == nil || len(b.Escapes()) == 1 {
		return false
	}
	escapes := b.Escapes()[1:]
	return slices.ContainsFunc(b.unit.twin.items, func(h *item) bool {
		return h.isProtected() && len(h.Or) == 0 && len(h.Conditions) <= len(b.Conditions) && slices.ContainsFunc(escapes, func(escape check.Claim) bool {
			return (escape.Subject.Hash == h.Subject.Hash || escape.Subject.IsError && escape.Subject.Core == h.Subject.Core && h.Step <= b.Step) && h.Implies(escape)
		})
	})
}

// spanIn returns the loop counter that the code under test is called with, or nil.
func spanIn(i *item) (span *term.Term) {
	if call := i.outline().call(); call != nil && i.Via.Node == nil {
		term.Walk(func(t *term.Term) bool {
			if t.Op == term.Span {
				span = t
			}
			return t.Op == term.Operator || t.Op == term.Call
		}, call.Args[1:]...)
	}
	return span
}
