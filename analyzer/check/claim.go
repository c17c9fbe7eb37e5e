package check

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
)

// An Aspect is the part of a subject that a claim is about. Keeping it apart
// lets a claim on x be compared with one on len(x).
type Aspect string

// The aspects.
const (
	Whole   Aspect = ""
	Length  Aspect = "length"
	Message Aspect = "message" // of an error
	Calls   Aspect = "calls"   // how often a mock's method is called
)

// A Claim is one relation between a subject and an expected value.
type Claim struct {
	Subject  *term.Term
	Aspect   Aspect
	Not      bool
	Relation term.Relation
	Want     *term.Term   // Nil when the relation has none
	Options  []*term.Term // a tolerance, or options that loosen the comparison

	typer Typer
}

// Demand hashes what is required of the subject.
func (c Claim) Demand() uint64 {
	h := term.Mix(term.HashString(string(c.Relation)), term.Mix(term.HashString(string(c.Aspect)), c.Want.Hash))
	if c.Not {
		h = term.Mix(h, 1)
	}
	for _, option := range c.Options {
		h += option.Hash
	}
	return h
}

// Hash covers the whole claim.
func (c Claim) Hash() uint64 { return term.Mix(c.Subject.Hash, c.Demand()) }

// IsNil reports whether the claim is that its subject is nil.
func (c Claim) IsNil() bool {
	return c.Relation == term.Equal && c.Want.Op == term.Nil && !c.Not && c.Aspect == Whole
}

// IsNoError reports whether the claim is only that a call returned no error.
func (c Claim) IsNoError() bool { return c.IsNil() && c.Subject.IsError }

// Converse returns the same claim with its two sides exchanged, if its relation allows that.
func (c Claim) Converse() (Claim, bool) {
	converse := converses[c.Relation]
	for relation, other := range converses {
		if other == c.Relation && converse == "" {
			converse = relation
		}
	}
	if c.Aspect == Calls {
		return c, false
	}
	looked := c.Whole()
	c.Subject, c.Aspect = aspectOf(c.Want)
	c.Relation, c.Want = converse, looked
	return c, converse != ""
}

// Whole returns the subject together with its aspect, as in len(x).
func (c Claim) Whole() *term.Term {
	switch c.Aspect {
	case Length:
		return term.Len(c.Subject)
	case Message:
		return term.Message(c.Subject)
	}
	return c.Subject
}

// isAskedBy reports whether a branch asks for this very claim, either way round.
func (c Claim) isAskedBy(branch *Condition) bool {
	if branch.Kind == Skip || len(branch.AnyOf) != 1 {
		return false
	}
	asked := branch.AnyOf[0]
	if asked.Subject.Hash == c.Want.Hash && c.Relation == term.Equal {
		asked, _ = asked.Converse()
	}
	return asked.Hash() == c.Hash()
}

// About returns the same claim of another value, in normal form. It fails if that takes more than one claim.
func (c Claim) About(value *term.Term) (Claim, bool) {
	normal := clauses(c.Of(value), false)
	if len(c.Options) > 0 || len(normal) != 1 || len(normal[0]) != 1 {
		return c, false
	}
	return normal[0][0], true
}

// Negated returns the opposite claim.
func (c Claim) Negated() Claim {
	if value, known := c.Want.Truth(); known && c.Relation == term.Equal && !c.Not {
		c.Want = term.Bool(!value)
	} else {
		c.Not = !c.Not
	}
	return c
}

// String spells the claim out, for fingerprints and debugging.
func (c Claim) String() string {
	words := []string{c.Subject.String(), string(c.Aspect), string(c.Relation), c.Want.String()}
	if c.Not {
		words[2] = "not " + words[2]
	}
	for _, option := range c.Options {
		words = append(words, option.String())
	}
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
}

// maxClauses bounds the normal form, which can double with each operator.
const maxClauses = 16

// clauses returns a boolean, or its negation, as clauses that must all hold,
// each of claims of which one must.
func clauses(t *term.Term, not bool) [][]Claim {
	budget := 8 * maxClauses
	var visit func(t *term.Term, not bool) [][]Claim
	visit = func(t *term.Term, not bool) [][]Claim {
		budget--
		if value, known := t.Truth(); known || t.Op == term.Zero {
			if value != not {
				return nil
			}
			return [][]Claim{nil}
		}
		if t.Op == term.Operator && t.Name == "!" {
			return visit(t.Args[0], !not)
		}
		if t.Op == term.Operator && (t.Name == "&&" || t.Name == "||") && budget > 0 {
			left, right := visit(t.Args[0], not), visit(t.Args[1], not)
			if (t.Name == "&&") != not {
				return append(left, right...)
			}
			if len(left)*len(right) <= maxClauses {
				var product [][]Claim
				for _, l := range left {
					for _, r := range right {
						product = append(product, slices.Concat(l, r))
					}
				}
				return product
			}
		}
		return [][]Claim{{claimOf(t, not)}}
	}
	return visit(t, not)
}

var converses = map[term.Relation]term.Relation{
	term.Equal: term.Equal, term.Same: term.Same, term.Resembles: term.Resembles, term.Near: term.Near,
	term.Permutes: term.Permutes, term.Less: term.Greater, term.Is: term.Is,
	term.Equivalent: term.Equivalent, term.JSON: term.JSON, term.YAML: term.YAML, term.XML: term.XML,
	term.Contains: term.Within, term.HasKey: term.Within, term.HasElement: term.Within,
}

// claimOf takes the more constant operand for the expected side, wherever it stands.
func claimOf(t *term.Term, not bool) Claim {
	c := Claim{Subject: t, Not: not, Relation: term.Equal}
	switch {
	case t.Op != term.Holds:
		c.Not, c.Want = false, term.Bool(!not)
	case len(t.Args) == 1:
		c.Subject, c.Relation, c.Want = t.Args[0], term.Relation(t.Name), term.New(term.Nil, "")
	default:
		c.Subject, c.Relation, c.Want, c.Options = t.Args[0], term.Relation(t.Name), t.Args[1], t.Args[2:]
		converse := converses[c.Relation]
		if converse != "" && moreConstant(c.Subject, c.Want) && (converse != term.Within || c.Subject.Rank <= term.Named || c.Subject.Wanted) {
			c.Subject, c.Relation, c.Want = c.Want, converse, c.Subject
		}
	}
	if value, known := c.Want.Truth(); known && c.Relation == term.Equal && c.Not {
		c.Not, c.Want = false, term.Bool(!value)
	}
	c.Subject, c.Aspect = aspectOf(c.Subject)
	if _, wantsText := c.Want.Text(); wantsText && c.Aspect == Whole && c.Subject.IsError { // printed with fmt
		c.Aspect = Message
	}
	return c
}

// aspectOf returns x and which part of it t is, when t is len(x) or x.Error(). Otherwise it returns t as a whole.
func aspectOf(t *term.Term) (*term.Term, Aspect) {
	switch _, name := t.Callee(); {
	case isLength(t):
		return t.Args[1], Length
	case name == "Error" && len(t.Args) == 1 && t.Args[0].Op == term.Select:
		return t.Args[0].Args[0], Message
	}
	return t, Whole
}

func moreConstant(a, b *term.Term) bool {
	if constancy(a) != constancy(b) || a.Rank != term.Observed {
		return constancy(a) < constancy(b)
	}
	// Of two results, one that only tells the time is not the one under test. Nor is a row's own, beside that of a call which can fail.
	onlyTellsTime := a.Find(isClock) != nil && a.Find(isOwnCode) == nil && b.Find(isOwnCode) != nil
	return onlyTellsTime || askedOf(a).Given && !askedOf(b).Given && (askedOf(b).Results > 1 || askedOf(b).Op == term.Result)
}

// askedOf returns x when t is x.Method(), and otherwise t.
func askedOf(t *term.Term) *term.Term {
	if t.Op == term.Call && len(t.Args) == 1 && t.Args[0].Op == term.Select && !t.Given {
		return t.Args[0].Args[0]
	}
	return t
}

// isOwnCode reports whether t comes from other code than the standard library's.
func isOwnCode(t *term.Term) bool {
	return t.Op == term.Unknown || t.Op == term.After && t.Origin().IsBlank() ||
		t.Op == term.Call && t.Args[0].Op == term.Name && (t.Args[0].Pkg == "" || strings.Contains(t.Args[0].Pkg, "."))
}

// constancy is a term's rank, with the test's own word for it breaking ties.
func constancy(t *term.Term) int {
	if t.Wanted {
		return 2*int(min(t.Rank, term.Named)) - 1
	}
	if t.DecodedFrom() != nil || isColumn(t) {
		return 2 * int(term.Built)
	}
	if t.Op == term.After && t.Rank == term.Built && len(t.Args) > 1 && t.Args[1].Op == term.Call { // the code has had it to work on
		return 2*int(t.Rank) + 1
	}
	if isSpelledOut(t) {
		return 2*int(t.Rank) - 1
	}
	return 2 * int(t.Rank)
}

// isSpelledOut reports whether t only asks a value that a row wrote out for another form, as row.out.String() does.
func isSpelledOut(t *term.Term) bool {
	receiver := askedOf(t)
	return receiver != t && receiver.Given && receiver.IsComposite()
}

// isColumn reports whether t is a field of a row that was only handed over, or whose methods were only asked for something.
func isColumn(t *term.Term) bool {
	return t.Op == term.Select && t.Args[0].Op == term.After && len(t.Args[0].Args) == 1 && t.Args[0].Origin().IsRow
}
