package check

import (
	"go/token"
	"slices"

	"github.com/testguard/testguard/analyzer/term"
)

// Implies reports whether weaker holds whenever c does, given that the two are
// about one subject. Where it is so only in practice, the rule says why.
func (c Claim) Implies(weaker Claim) bool {
	if weaker.Relation == term.Anything || c.Demand() == weaker.Demand() {
		return true
	}
	switch c, weaker = byType(c, weaker); {
	case c.Demand() == weaker.Demand():
		return true
	case c.Relation == term.Anything, c.missesWrapped(weaker):
		return false
	case c.isBound() && weaker.isBound():
		return c.Aspect == weaker.Aspect && c.tightens(weaker)
	case c.determines(weaker):
		return true
	case weaker.Not:
		return c.excludes(weaker.Negated())
	case c.Not:
		return false
	case c.Aspect != weaker.Aspect:
		// Equality with an error from errors.New is kept as that of its text, and linters rewrite it to errors.Is.
		isSentinel := c.Relation == term.Is && c.Aspect == Whole && weaker.Aspect == Message && weaker.Relation == term.Equal
		return isSentinel && term.Message(c.Want).Hash == weaker.Want.Hash
	}
	return c.outranks(weaker)
}

// Entails is Implies, or else asks whether c must fail wherever weaker does.
func (c Claim) Entails(weaker Claim) bool {
	_, wasFlag := weaker.Want.Truth()
	_, isFlag := c.Want.Truth()
	// A claim on a message and its negation both need an error, and a value that is not true need not be false.
	hasOpposite := (weaker.Aspect != Message || c.Aspect == Message) && (isFlag || !wasFlag)
	return c.Implies(weaker) || hasOpposite && c.Relation != term.Anything && !c.missesWrapped(weaker) && weaker.Negated().Implies(c.Negated())
}

// missesWrapped reports whether c only rules out an error as it is, where weaker rules it out in any wrapping.
func (c Claim) missesWrapped(weaker Claim) bool {
	unwraps := weaker.Relation == term.Is || weaker.Relation == term.As
	return c.Not && weaker.Not && unwraps && slices.Contains(standIns[weaker.Relation], c.Relation)
}

var weakerThanEqual = []term.Relation{
	term.Equivalent, term.Resembles, term.JSON, term.YAML, term.XML, term.Near, term.NearInRatio,
	term.Permutes, term.Is, term.Prefix, term.Suffix, term.Includes,
}

// weakerRelations lists what each relation implies of the same expected value.
var weakerRelations = map[term.Relation][]term.Relation{
	term.Same:       append([]term.Relation{term.Equal}, weakerThanEqual...),
	term.Equal:      weakerThanEqual,
	term.Equivalent: {term.Near, term.NearInRatio},
	term.Prefix:     {term.Contains},
	term.Suffix:     {term.Contains},
	term.Permutes:   {term.Includes},
	term.OfType:     {term.HasType, term.As},
	term.Implements: {term.HasType, term.As},
	term.HasKey:     {term.Contains},
	term.HasElement: {term.Contains},
	term.Delivers:   {term.Ready},
	term.Closed:     {term.Ready},
	// A type assertion is one of the first two, as the type in it is concrete or an interface.
	term.HasType: {term.OfType, term.Implements, term.As},
}

// standIns lists what a relation does not strictly imply, but is put in the place of by
// migrations that check no less in practice. They do not chain.
var standIns = map[term.Relation][]term.Relation{
	// Linters rewrite err == ErrX and err.(*T), since Go's convention is that an error may be wrapped.
	term.Is: {term.Equal, term.Same},
	term.As: {term.HasType},
	// One assertion serves for keys and elements, and the subject's type says which is meant.
	term.Contains: {term.HasKey, term.HasElement},
	// A plain receive does not ask whether a value came or the channel was closed, since the code under test does only one.
	term.Ready: {term.Delivers, term.Closed},
}

// outranks compares two claims on one aspect that are not negated.
func (c Claim) outranks(weaker Claim) bool {
	sameWant := c.Want.Hash == weaker.Want.Hash
	if c.Relation == weaker.Relation {
		return sameWant && c.isLessLoose(weaker) || len(c.Options) == 0 && c.narrows(weaker)
	}
	if len(c.Options) > 0 {
		return false
	}
	if sameWant && (slices.Contains(weakerRelations[c.Relation], weaker.Relation) || slices.Contains(standIns[c.Relation], weaker.Relation)) {
		return true
	}
	switch c.Relation {
	case term.Empty: // a text, a number or a struct has only one way to be empty, but an empty slice need not be nil
		isOnlyBlank := weaker.Want.IsBlank() && !weaker.Want.Pointer && (weaker.Want.Op == term.Literal || weaker.Want.Op == term.Struct)
		return isOnlyBlank && (weaker.Relation == term.Equal || weaker.Relation == term.Equivalent) && !c.isAboutInterface()
	case term.JSON: // testifylint's rewrite, which gives up only layout, unless the text is laid out over lines
		return weaker.Relation == term.Equal && !term.IsLaidOut(weaker.Want) && term.CanonicalJSON(weaker.Want).Hash == c.Want.Hash
	case term.Equal: // a text contains itself
		return sameWant && weaker.Relation == term.Contains && !c.Want.IsNumber() && !c.Want.Origin().IsComposite()
	case term.Prefix, term.Suffix:
		return weaker.Relation == term.Contains && c.narrows(weaker)
	case term.Includes:
		return (weaker.Relation == term.Contains || weaker.Relation == term.HasElement) && weaker.Of(c.Want).Is(true)
	case term.Permutes:
		onlySorts := len(weaker.Options) == 1 && isCmpOption(weaker.Options[0], "SortSlices")
		return sameWant && weaker.Relation == term.Equal && onlySorts
	}
	return false
}

// isLessLoose compares the options of two claims that are otherwise the same.
func (c Claim) isLessLoose(weaker Claim) bool {
	switch c.Relation {
	case term.Near, term.NearInRatio:
		return len(c.Options) == 1 && len(weaker.Options) == 1 && atLeast(weaker.Options[0], c.Options[0])
	case term.Is: // NoFileExists and NoDirExists each stand for os.IsNotExist, but not for the other
		return len(c.Options) == 0 || len(weaker.Options) == 0
	case term.Equal, term.Permutes:
		return !slices.ContainsFunc(c.Options, func(option *term.Term) bool {
			return !slices.ContainsFunc(weaker.Options, func(o *term.Term) bool { return o.Hash == option.Hash })
		})
	}
	return false
}

// narrows reports whether c's expected value lets less through weaker's relation than weaker's own.
func (c Claim) narrows(weaker Claim) bool {
	switch weaker.Relation {
	case term.Prefix, term.Suffix, term.Contains: // a longer text holds the shorter one
		return (!c.Want.IsComposite() || weaker.Relation == term.Prefix) && !c.mayAskForMember() && weaker.Of(c.Want).Is(true)
	case term.Includes:
		return weaker.Of(c.Want).Is(true)
	case term.Within:
		return term.Relate(term.Includes, members(weaker.Want), members(c.Want)).Is(true)
	case term.Called:
		return slices.EqualFunc(weaker.Want.Args, c.Want.Args, acceptsAsMuch)
	}
	return false
}

// members returns what a value must be among to be within t: the keys, if t is a map.
func members(t *term.Term) *term.Term {
	if t.Op != term.Map {
		return t
	}
	return collect(standardCall("maps", "Keys", t))
}

// determines reports whether c says enough of the subject's value for other to be worked out, and found true.
func (c Claim) determines(other Claim) bool {
	if c.Not || len(c.Options) > 0 {
		return false
	}
	isInequality := other.Not && other.Relation == term.Equal
	switch c.Relation {
	case term.Equal, term.Same:
		if other.Relation == term.Same && !other.Not { // a copy is equal too
			return false
		}
	case term.Equivalent: // its type is open
		if !isInequality && !other.isBound() && other.Relation != term.Empty {
			return false
		}
	case term.Permutes: // its order is open
		if !other.ignoresOrder() {
			return false
		}
	default:
		return false
	}
	return other.holdsOf(c.Want, c.Aspect)
}

func (c Claim) ignoresOrder() bool {
	return c.Aspect == Length || slices.Contains([]term.Relation{term.Contains, term.HasElement, term.Includes, term.Permutes, term.Empty}, c.Relation)
}

// holdsOf reports whether c is true of a subject whose given aspect has that value.
func (c Claim) holdsOf(value *term.Term, known Aspect) bool {
	switch {
	case c.Aspect == known:
	case known != Whole:
		return false
	case c.Aspect == Length:
		value = length(value)
	case c.Aspect == Message:
		value = term.Message(value)
	default:
		return false
	}
	return c.Of(value).Is(true)
}

// Of returns the claim as a boolean, with value in place of the subject's aspect.
func (c Claim) Of(value *term.Term) *term.Term {
	var holds *term.Term
	switch c.Relation {
	case term.Empty, term.Ready, term.Delivers, term.Closed, term.Runs:
		holds = term.Relate(c.Relation, value)
	case term.Greater:
		holds = term.Relate(term.Less, c.Want, value)
	case term.Within:
		holds = term.Relate(term.Contains, c.Want, value)
	default:
		holds = term.Relate(c.Relation, append([]*term.Term{value, c.Want}, c.Options...)...)
	}
	if c.Not {
		return term.Not(holds)
	}
	return holds
}

// excludes reports whether c and other, which is not negated, cannot both hold.
func (c Claim) excludes(other Claim) bool {
	switch {
	case c.Not && other.Implies(c.Negated()), other.determines(c.Negated()):
		return true
	case other.Aspect == Message && c.Aspect == Message && other.Relation == term.Empty:
		c.Aspect = Whole
		return c.rulesOutEmpty()
	case other.Aspect != Whole || len(other.Options) > 0:
		return false
	case other.Relation == term.Equal && other.Want.Op == term.Nil:
		return c.rulesOutNil() || c.rulesOutEmpty()
	case other.Relation == term.Empty || other.Relation == term.Equal && other.Want.IsZero():
		return c.rulesOutEmpty()
	}
	return other.isMembership() && !other.Want.IsZero() && c.Relation == term.Empty && !c.Not && c.Aspect == Whole
}

// rulesOutNil reports whether no nil subject can satisfy c, though an empty one may.
func (c Claim) rulesOutNil() bool {
	if c.Not || c.Aspect != Whole {
		return false
	}
	switch want := c.Want.Origin(); c.Relation {
	case term.OfType, term.HasType, term.Implements, term.As, term.Contains:
		return true
	case term.Equal, term.Same, term.Is, term.Equivalent, term.Resembles:
		// A name is taken for a sentinel, and a constructor's result for what it says it makes.
		isMade := want.Op == term.Name || want.Op == term.Call && want.Rank <= term.Built
		return isMade || want.Pointer || want.IsComposite() && (len(c.Options) == 0 || !want.IsBlank())
	}
	return false
}

// rulesOutEmpty reports whether no subject that is nil, zero or empty can satisfy c.
func (c Claim) rulesOutEmpty() bool {
	switch {
	case c.Aspect == Message: // a nil error has none
		return true
	case c.isBound() || c.Aspect == Length:
		return c.Of(term.Int(0)).Is(false)
	case c.Not:
		return c.Relation == term.Empty
	}
	switch c.Relation {
	case term.HasKey, term.HasElement, term.JSON:
		return true
	case term.Matches:
		return c.Of(term.String("")).Is(false)
	case term.Is:
		return c.Want.Op == term.Name || c.Want.IsFilled()
	case term.Equal, term.Same, term.Equivalent, term.Permutes, term.Includes, term.Prefix, term.Suffix, term.Contains:
		return len(c.Options) == 0 && c.Want.IsFilled()
	}
	return false
}

func (c Claim) isBound() bool { return c.Relation == term.Less || c.Relation == term.Greater }

// bound returns which side c bounds, and where. A count is whole, so a strict bound on one is the next that is not.
func (c Claim) bound() (lower, strict bool, limit *term.Term) {
	lower, strict = (c.Relation == term.Greater) != c.Not, !c.Not
	if n, isWhole := c.Want.Integer(); isWhole && strict && (c.Aspect == Length || c.Aspect == Calls) {
		if lower {
			return lower, false, term.Int(n + 1)
		}
		return lower, false, term.Int(n - 1)
	}
	return lower, strict, c.Want
}

// tightens reports whether the bound c leaves no more room than the bound looser.
func (c Claim) tightens(looser Claim) bool {
	lower, strict, limit := c.bound()
	looserLower, looserStrict, looserLimit := looser.bound()
	switch {
	case lower != looserLower:
		return false
	case limit.Hash == looserLimit.Hash:
		return strict || !looserStrict
	case lower:
		return term.Binary(token.GTR, limit, looserLimit).Is(true)
	}
	return term.Binary(token.LSS, limit, looserLimit).Is(true)
}
