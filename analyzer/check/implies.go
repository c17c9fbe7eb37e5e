package check

import (
	"go/token"
	"slices"

	"github.com/testguard/testguard/analyzer/term"
)

// Implies reports whether weaker holds whenever c does, given that the two are
// about one subject.
func (c Claim) Implies(weaker Claim) bool {
	switch {
	case weaker.Relation == term.Anything || c.Demand() == weaker.Demand():
		return true
	case c.Not && weaker.Not && weaker.Negated().Implies(c.Negated()):
		return true
	case c.isBound() && weaker.isBound():
		return c.Aspect == weaker.Aspect && c.tightens(weaker)
	case weaker.Not && weaker.Aspect == Whole && weaker.isBlankness() && c.rulesOutBlank(weaker):
		return true
	case c.Not:
		return c.Aspect == weaker.Aspect && weaker.Not && c.isBlankness() && weaker.isBlankness() && c.Want.Op == term.Literal
	case c.Relation == term.Equal && len(c.Options) == 0 && weaker.holdsOf(c.Want, c.Aspect):
		return true
	case c.Relation == term.Permutes && !weaker.dependsOnOrder() && weaker.holdsOf(c.Want, c.Aspect):
		return true
	case c.Relation == term.Empty && weaker.Aspect == Whole && weaker.Not && weaker.Relation == term.Contains:
		return true
	}
	return !weaker.Not && c.Aspect == weaker.Aspect && c.outranks(weaker)
}

// weakerRelations lists what each relation implies of the same expected value.
var weakerRelations = map[term.Relation][]term.Relation{
	term.Same:   {term.Equal, term.Resembles, term.Is},
	term.Equal:  {term.Resembles, term.Near, term.Permutes, term.Is, term.Prefix, term.Suffix, term.Contains, term.Includes},
	term.Prefix: {term.Contains},
	term.Suffix: {term.Contains},
	// Linters rewrite err == ErrX to errors.Is, so the two count as equals.
	term.Is:       {term.Equal},
	term.Permutes: {term.Includes},
}

// outranks compares two claims that are not negated.
func (c Claim) outranks(weaker Claim) bool {
	sameWant := c.Want.Hash == weaker.Want.Hash
	switch {
	case c.Relation == term.Empty:
		// An empty slice need not be nil.
		return (weaker.Relation == term.Equal || weaker.Relation == term.Permutes) && weaker.Want.IsBlank() && weaker.Want.Op != term.Nil
	case c.Relation == term.Near && weaker.Relation == term.Near:
		return sameWant && len(c.Options) == 1 && len(weaker.Options) == 1 &&
			term.Binary(token.LEQ, c.Options[0], weaker.Options[0]).Is(true)
	case c.Relation == term.Called && weaker.Relation == term.Called:
		return slices.EqualFunc(weaker.Want.Args, c.Want.Args, accepts)
	case c.Relation == term.Includes && weaker.Relation == term.Contains:
		return term.Has(c.Want, weaker.Want).Is(true)
	case c.Relation == term.Within && weaker.Relation == term.Within:
		return term.Relate(term.Includes, weaker.Want, c.Want).Is(true)
	case c.Relation == weaker.Relation && sameWant:
		return !slices.ContainsFunc(c.Options, func(option *term.Term) bool {
			return !slices.ContainsFunc(weaker.Options, func(o *term.Term) bool { return o.Hash == option.Hash })
		})
	case c.Relation != weaker.Relation && !slices.Contains(weakerRelations[c.Relation], weaker.Relation) || len(c.Options) > 0:
		return false
	}
	// A longer prefix, suffix, substring or subset holds the shorter one.
	partial := []term.Relation{term.Prefix, term.Suffix, term.Contains, term.Includes}
	return sameWant || slices.Contains(partial, weaker.Relation) && term.Relate(weaker.Relation, c.Want, weaker.Want).Is(true)
}

// holdsOf reports whether c is true of a subject whose given aspect has that value.
func (c Claim) holdsOf(value *term.Term, known Aspect) bool {
	switch {
	case c.Aspect == known:
	case known != Whole:
		return false
	case c.Aspect == Length:
		value = term.Len(value.Origin())
	case c.Aspect == Message:
		value = term.Message(value)
	}
	return c.Of(value).Is(true)
}

// Of returns the claim as a boolean, with value in place of the subject's aspect.
func (c Claim) Of(value *term.Term) *term.Term {
	var holds *term.Term
	switch c.Relation {
	case term.Empty, term.Ready, term.Runs:
		holds = term.Relate(c.Relation, value)
	case term.Greater:
		holds = term.Relate(term.Less, c.Want, value)
	case term.Within:
		holds = term.Relate(term.Contains, c.Want, value)
	default:
		holds = term.Relate(c.Relation, value, c.Want)
	}
	if c.Not {
		return term.Not(holds)
	}
	return holds
}

func (c Claim) dependsOnOrder() bool {
	return c.Aspect == Whole && (c.Relation == term.Equal || c.Relation == term.Prefix || c.Relation == term.Suffix)
}

// isBlankness reports whether the claim, but for Not, is that the subject is nil, zero or empty.
func (c Claim) isBlankness() bool {
	return c.Relation == term.Empty || c.Relation == term.Equal && c.Want.IsZero()
}

// rulesOutBlank reports whether c shows its subject not to be blank in the way that other means.
func (c Claim) rulesOutBlank(other Claim) bool {
	onlyNil := other.Relation == term.Equal && other.Want.Op == term.Nil
	switch {
	case c.Aspect == Message: // a nil error has none
		return true
	case c.isBound():
		lower, strict := c.bound()
		return lower && term.Binary(token.GEQ, c.Want, term.Int(0)).Is(true) && (strict || !c.Want.IsZero())
	case c.Not:
		return c.Relation == term.Empty
	case c.Relation == term.Empty || c.Relation == term.Within || c.Relation == term.Satisfies || c.Relation == term.Anything:
		return false
	}
	return !c.Want.IsBlank() || onlyNil && c.Aspect == Whole && c.Want.IsComposite()
}

func (c Claim) isBound() bool { return c.Relation == term.Less || c.Relation == term.Greater }

func (c Claim) bound() (lower, strict bool) { return (c.Relation == term.Greater) != c.Not, !c.Not }

// tightens reports whether the bound c leaves no more room than the bound looser.
func (c Claim) tightens(looser Claim) bool {
	lower, strict := c.bound()
	looserLower, looserStrict := looser.bound()
	if lower != looserLower {
		return false
	}
	if c.Want.Hash == looser.Want.Hash {
		return strict || !looserStrict
	}
	if lower {
		return term.Binary(token.GTR, c.Want, looser.Want).Is(true)
	}
	return term.Binary(token.LSS, c.Want, looser.Want).Is(true)
}
