package testdiff

import (
	"bytes"
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/finding"
)

// A verdict says what became of a check's claim. The zero verdict is that it is as strong as before.
type verdict struct {
	rule  finding.Rule
	note  bool
	edits []edit     // to the expected value
	cause *term.Term // what hides a difference in the subject
}

func (v verdict) kept() bool { return v.rule == "" || v.note }

// covers reports whether each way to pass the head's check is a way to pass the base's.
func covers(head, base []check.Claim) bool {
	return !slices.ContainsFunc(head, func(h check.Claim) bool {
		return !slices.ContainsFunc(base, func(b check.Claim) bool {
			return h.Subject.Core == b.Subject.Core && h.Implies(b) && (h.Subject.Hash == b.Subject.Hash || newNormaliser(b, h) == nil)
		})
	})
}

// judge compares two checks that are taken to be about one thing: subjects
// leniently, relations and expected values strictly.
func (c *comparison) judge(b, h *item) verdict {
	switch {
	case turnsToAnother(b, h):
		return verdict{rule: finding.ExpectationChanged}
	case b.Timing == check.Throughout && h.Timing == check.AtSomePoint:
		return verdict{rule: finding.AssertionWeakened}
	case implied(b, h) && (plantedResult(h) == nil || plantedResult(b) != nil):
		return verdict{}
	case b.isNoError() && h.isNoError() && squashed(b.At) == squashed(h.At): // the rest is what its helper does on the way
		return verdict{}
	case len(h.Or) > 0 && len(h.Or) == len(b.Or) && squashed(b.At) == squashed(h.At):
		v := c.judgeClaim(b.Claim, h.Claim, b, h)
		for i := 0; i < len(b.Or) && v.kept() && bytes.Contains(b.At.Bytes(), []byte("&&")); i++ {
			v = c.judgeClaim(b.Or[i], h.Or[i], b, h)
		}
		return v
	case len(h.Or) > len(b.Or) && len(h.Escapes()) > len(b.Escapes()) || becameStub(b, h):
		return verdict{rule: finding.AssertionWeakened}
	}
	// Each way to pass the head's check is held to the base's that it comes closest to.
	var worst verdict
	for _, current := range h.Claims() {
		best := c.judgeClaim(b.Claim, current, b, h)
		for _, old := range b.Escapes()[1:] {
			if shapeOf(old.Subject).hash != shapeOf(current.Subject).hash || len(b.Or) == 0 && !old.Subject.IsError {
				continue
			}
			if v := c.judgeClaim(old, current, b, h); v.rule == "" || v.kept() && !best.kept() {
				best = v
			}
		}
		if worst.rule == "" || worst.kept() && !best.kept() {
			worst = best
		}
	}
	return worst
}

func (c *comparison) judgeClaim(old, current check.Claim, b, h *item) verdict {
	weakened := verdict{rule: finding.AssertionWeakened}
	// Which side is the expected one can be a toss-up.
	isSubject := func(t *term.Term) bool {
		return t.Core == old.Subject.Core || t.Op == term.Call && !t.Wanted && shapeOf(t).hash == shapeOf(old.Subject).hash
	}
	if current.Relation == term.Equal && current.Aspect == check.Whole && current.Subject.Core != old.Subject.Core &&
		(current.Want.Core == old.Subject.Core || isSubject(current.Want) && !isSubject(current.Subject)) {
		current.Subject, current.Want = current.Want, current.Subject
	}
	if weakened.cause = newNormaliser(old, current); weakened.cause != nil || cannotFail(current) && !cannotFail(old) && old.Subject.Core != old.Want.Core {
		return weakened
	}
	if weakened.cause = plantedResult(h); weakened.cause != nil && plantedResult(b) == nil {
		return weakened
	}
	weakened.cause = nil
	if old.Aspect != current.Aspect || old.Relation == term.Empty || current.Relation == term.Empty {
		old, current = asLength(old), asLength(current)
	}
	if v := c.judgeSubject(old, current, b, h); v.rule != "" {
		return v
	}
	if current.Implies(old) {
		return verdict{}
	}
	aligned := current
	drift, edits := c.driftOf(old.Want, current.Want, b, h)
	if drift != unmoved && ignoresOrder(old) && ignoresOrder(current) && sameElements(old.Want, current.Want) {
		drift = unmoved
	}
	if drift != moved {
		aligned.Want = old.Want
	}
	aligned.Options = slices.Clone(current.Options)
	for i, option := range aligned.Options {
		if j := slices.IndexFunc(old.Options, func(o *term.Term) bool { return c.loosensNoMore(o, option) }); j >= 0 {
			aligned.Options[i] = old.Options[j]
		}
	}
	flipped := old.Relation == current.Relation && old.Not != current.Not || old.IsNil() || current.IsNil()
	switch {
	case aligned.Implies(old) || drift == followed && current.Relation == term.Is && old.Aspect == check.Message:
		if drift == followed {
			return verdict{rule: finding.ExpectationChanged, note: true, edits: edits}
		}
		return verdict{}
	case old.Want.Origin().IsComposite() && current.Subject.Core != old.Subject.Core && slices.ContainsFunc(shapeOf(current.Subject).parts()[1:], func(t *term.Term) bool { return t.Core == old.Subject.Core }):
		return weakened // of the whole, only a part
	case old.Implies(current) || old.Implies(aligned) && !flipped:
		weakened.edits = edits
		return weakened
	case flipped || old.Relation == current.Relation && old.Aspect == current.Aspect && drift == moved || current.Relation == term.Equal && current.Aspect == old.Aspect:
		return verdict{rule: finding.ExpectationChanged, edits: edits}
	}
	return weakened
}

// judgeSubject finds the expectation in a subject: where in a result to look, or an expected value that is handed to a predicate.
func (c *comparison) judgeSubject(old, current check.Claim, b, h *item) verdict {
	if old.Subject.Core == current.Subject.Core || b.isNoError() {
		return verdict{}
	}
	// An example that prints a constant where it printed a result.
	if old.Subject.Op == term.Tuple && len(current.Subject.Args) >= len(old.Subject.Args) && observed(current.Subject) < observed(old.Subject) {
		return verdict{rule: finding.AssertionWeakened}
	}
	was, is := shapeOf(old.Subject), shapeOf(current.Subject)
	if edits := c.realEdits(old.Subject, current.Subject); old.Subject.IsComposite() && old.Want.Op == term.Name && len(edits) > 0 {
		return verdict{rule: finding.ExpectationChanged, edits: edits} // held against a variable of the code
	}
	if len(was.spine) != len(is.spine) {
		return verdict{}
	}
	for i, t := range was.spine {
		other := is.spine[i]
		for j := 1; j < len(t.Args) && len(t.Args) == len(other.Args); j++ {
			isKey := t.Op == term.Index && other.Op == term.Index && t.Args[j].Op == term.Literal && other.Args[j].Op == term.Literal && b.setUp == h.setUp
			isWanted := i == 0 && t.Op == term.Call && other.Op == term.Call && t.Args[j].Wanted && other.Args[j].Wanted && old.Want.Op == term.Literal
			if edits := c.realEdits(t.Args[j], other.Args[j]); (isKey || isWanted) && slices.ContainsFunc(edits, isConstantEdit) {
				return verdict{rule: finding.ExpectationChanged, edits: edits}
			}
		}
	}
	return verdict{}
}

// plantedResult returns the step, right before a check, that assigns to the field that is checked.
func plantedResult(i *item) *term.Term {
	if i.Step > 0 {
		if step := i.unit.Steps[i.Step-1]; step.Op == term.Field && i.Subject.Op == term.Select && step.Name == i.Subject.Name {
			return step
		}
	}
	return nil
}

// asLength reads a claim on x.Len() as one on len(x).
func asLength(c check.Claim) check.Claim {
	if _, name := c.Subject.Callee(); len(c.Subject.Args) == 1 && c.Subject.Args[0].Op == term.Select && (name == "Len" || name == "Size" || name == "Count") {
		c.Subject, c.Aspect = c.Subject.Args[0].Args[0], check.Length
		if c.Relation == term.Equal && c.Want.IsZero() || c.Relation == term.Empty {
			c.Relation, c.Aspect, c.Want = term.Empty, check.Whole, term.New(term.Nil, "")
		}
	}
	return c
}

func observed(t *term.Term) int {
	return len(slices.DeleteFunc(slices.Clone(t.Args), func(arg *term.Term) bool { return arg.Rank < term.Built }))
}

// newNormaliser returns what the head does to the result, before comparing it, that the base did not.
func newNormaliser(old, current check.Claim) *term.Term {
	orderMatters := old.Aspect == check.Whole && old.Relation != term.Permutes && old.Relation != term.Empty && old.Want.Op != term.Nil
	had, has := shapeOf(old.Subject).normalisers(), shapeOf(current.Subject).normalisers()
	if len(has) <= len(had) || !orderMatters {
		return nil
	}
	for _, t := range has {
		// A choice hides the result only if the result is one of its sides.
		hides := t.Op != term.Choice || t.Args[0].Core == old.Subject.Core || t.Args[1].Core == old.Subject.Core
		if hides && !slices.ContainsFunc(had, func(other *term.Term) bool { return other.Core == t.Core }) {
			return t
		}
	}
	return nil
}

func cannotFail(c check.Claim) bool {
	return c.Relation == term.Anything || !c.Not && (c.Subject.Core == c.Want.Core && c.Subject.Origin().Rank == term.Observed || c.Subject == c.Want) || c.Subject.Rank == term.Constant && c.Want.Rank == term.Constant
}

// loosensNoMore reports whether an option of the head's check is the base's, or less of it.
func (c *comparison) loosensNoMore(old, current *term.Term) bool {
	_, was := old.Callee()
	_, is := current.Callee()
	return was == is && !slices.ContainsFunc(editsBetween(old, current), func(e edit) bool {
		return e.new != nil && (e.kind == signature || !c.keepsValue(e) && !isRunTimeEdit(e))
	})
}

func ignoresOrder(c check.Claim) bool {
	return c.Relation == term.Permutes || c.Relation == term.Includes || c.Relation == term.Within ||
		slices.ContainsFunc(c.Options, func(option *term.Term) bool { _, name := option.Callee(); return name == "SortSlices" })
}

// sameElements reports whether two values are equal but for the order of their lists.
func sameElements(a, b *term.Term) bool {
	unordered := func(t *term.Term) uint64 {
		var replace func(t *term.Term) *term.Term
		replace = func(t *term.Term) *term.Term {
			if t.Op != term.List {
				return nil
			}
			elements := make([]*term.Term, len(t.Args))
			for i, element := range t.Args {
				elements[i] = term.Replace(element, replace)
			}
			return term.New(term.Map, "", elements...) // which hashes its parts in any order
		}
		return term.Replace(t, replace).Core
	}
	return unordered(a) == unordered(b)
}
