package prove

import (
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/correspond"
)

// NewCondition returns a condition of the head that none of the base's implies, or nil.
// It serves what runs without being a check: a case, or the runner of a suite.
func (p *Prover) NewCondition(base, head *check.Case, had, has []*check.Condition) *check.Condition {
	nothing := check.Claim{Subject: term.New(term.Unknown, ""), Want: term.New(term.Nil, "")}
	return p.attempt(&check.Check{Claim: nothing, Case: base, Incidental: true}, &check.Check{Claim: nothing, Case: head}).newCondition(had, has)
}

func (a *attempt) newCondition(base, head []*check.Condition) *check.Condition {
	for _, current := range head {
		if !slices.ContainsFunc(base, current.Equals) && !a.isImplied(base, head, current) && !a.isHarmless(current) {
			return current
		}
	}
	return nil
}

// isImplied holds a condition against those of the base that left or are about its subject. One that asks the same
// is the likeliest, and goes first: the arms of a long switch are each a condition of all that follow.
func (a *attempt) isImplied(base, head []*check.Condition, current *check.Condition) bool {
	asksTheSame := func(old *check.Condition) bool {
		return slices.EqualFunc(old.AnyOf, current.AnyOf, func(x, y check.Claim) bool {
			return x.Relation == y.Relation && x.Not == y.Not && x.Want.Core == y.Want.Core
		})
	}
	implies := func(old *check.Condition) bool {
		pair := [2]*check.Condition{old, current} // The checks of a case share their conditions, and so the answers.
		if _, known := a.conditions[pair]; !known {
			isAboutIt := len(old.AnyOf) > 0 && slices.ContainsFunc(current.AnyOf, func(c check.Claim) bool { return c.Subject.Core == old.AnyOf[0].Subject.Core })
			a.conditions[pair] = (isAboutIt || !slices.ContainsFunc(head, old.Equals)) && a.conditionImplies(old, current)
		}
		return a.conditions[pair]
	}
	return slices.ContainsFunc(base, func(old *check.Condition) bool { return asksTheSame(old) && implies(old) }) || slices.ContainsFunc(base, implies)
}

// escapesAsConditions returns a check's conditions. To fail when a && b is to check b only when a.
func escapesAsConditions(c *check.Check) []*check.Condition {
	if len(c.Or) == 0 {
		return c.Conditions
	}
	conditions := slices.Clone(c.Conditions)
	for _, claim := range c.Claims() {
		conditions = append(conditions, &check.Condition{AnyOf: []check.Claim{claim.Negated()}})
	}
	return conditions
}

// conditionImplies shows that where the head's condition fails, the base's did too.
func (a *attempt) conditionImplies(old, current *check.Condition) bool {
	if (old.Kind == check.Swallow) != (current.Kind == check.Swallow) {
		return false
	}
	if a.asksOnlyOfSetUp(old) && a.asksOnlyOfSetUp(current) && old.Kind == current.Kind && old.At.Text() == current.At.Text() {
		a.SetUpDiffers = true
		return a.use(sameBranch)
	}
	a.strict, a.inCondition = current.Kind == check.Skip, current.Kind != check.Loop
	defer func() { a.strict, a.inCondition = false, false }()
	return a.try(func() bool {
		return !slices.ContainsFunc(alternatives(old.AnyOf), func(was check.Claim) bool {
			return !slices.ContainsFunc(alternatives(current.AnyOf), func(is check.Claim) bool {
				return a.implies(was.Negated(), is.Negated()).gap == 0
			})
		})
	})
}

// asksOnlyOfSetUp reports whether a branch or a loop depends on nothing but values that the test built.
func (a *attempt) asksOnlyOfSetUp(c *check.Condition) bool {
	return c.Kind != check.Skip && len(c.AnyOf) > 0 && !slices.ContainsFunc(c.AnyOf, func(claim check.Claim) bool {
		subject := claim.Subject
		if subject.Op == term.Index && subject.Args[1].Rank == term.Observed && !isKey(subject.Args[1]) { // a result is looked up in a list of the test's
			return true
		}
		call := CallOf(subject)
		return call != nil && call.Rank == term.Observed || subject.Op == term.Name
	})
}

// isHarmless reports whether a new condition keeps no old check from running.
func (a *attempt) isHarmless(c *check.Condition) bool {
	switch {
	case len(c.AnyOf) == 0 || c.Kind == check.Swallow:
		return false
	case slices.ContainsFunc(c.AnyOf, a.holdsAsWritten):
		return a.use(trueOfRow)
	case slices.ContainsFunc(c.AnyOf, a.holdsWithNewOptionsOff):
		return a.use(newOption)
	case c.Kind == check.Skip:
		return false
	case c.Kind == check.Loop && c.AwaitsDeadline():
		return a.use(polls)
	case c.Kind == check.Loop && goesThrough(a.head.Subject, c.AnyOf[0].Subject) && a.base.Subject.Find(isKey) != nil:
		return a.use(forEach)
	case a.head.Callback && c.Kind != check.Branch && c.Kind != check.Loop && c.AnyOf[0].Subject.Core != a.head.Subject.Core:
		return a.use(otherRequest)
	case a.head.IsNoError() && len(a.base.Case.Checks)+len(a.base.Case.Children) > 1 && !precedes(CallOf(a.head.Subject), c):
		a.SetUpDiffers = true
		return a.use(withItsCall)
	}
	return false
}

func isKey(t *term.Term) bool { return t.Op == term.Key }

// goesThrough reports whether a subject is each element of a collection in turn, or a part of it.
func goesThrough(subject, collection *term.Term) bool {
	return slices.ContainsFunc(Spine(subject), func(t *term.Term) bool {
		return (isKey(t) || t.Op == term.Index && isKey(t.Args[1])) && t.Args[0].Hash == collection.Hash
	})
}

// alternatives spells a search of a list that the test wrote as one comparison for each element.
func alternatives(claims []check.Claim) (all []check.Claim) {
	for _, c := range claims {
		if c.Relation != term.Within || c.Not || c.Want.Origin().Op != term.List {
			all = append(all, c)
			continue
		}
		for _, element := range c.Want.Origin().Args {
			all = append(all, check.Claim{Subject: c.Subject, Aspect: c.Aspect, Relation: term.Equal, Want: element})
		}
	}
	return all
}

// precedes reports whether a call is made before a condition is asked.
func precedes(call *term.Term, c *check.Condition) bool {
	return call != nil && call.At.Node != nil && c.At.Node != nil && call.At.File == c.At.File && call.At.Node.Pos() < c.At.Node.Pos()
}

// holdsAsWritten reports whether a claim is true of what the row spells out, and of the production code's constants.
func (a *attempt) holdsAsWritten(c check.Claim) bool {
	if made := c.Subject.Origin(); c.Relation == term.HasType && made.Op == term.Struct && made.Name == c.Want.Name {
		return !c.Not
	}
	row := a.head.Case
	for row != nil && row.Row == nil {
		row = row.Parent
	}
	// A constant by itself is a switch, which could be thrown later with no edit to a test.
	tellsApart := c.Subject.Op == term.Name && c.Want.Op == term.Name
	if !tellsApart && (row == nil || CallOf(c.Subject) != nil) {
		return false
	}
	asWritten := func(t *term.Term) *term.Term {
		if tellsApart && a.isConstant(t) {
			return a.valueOf(a.objects.Head, t)
		}
		if t.Op != term.After || row == nil {
			return nil
		}
		value := t.Origin()
		if value.Op == term.Struct && value.At.Node == nil && len(value.Args) == 1 { // one field, cut from its struct
			value = value.Args[0].Args[0]
		}
		if value.At.Node != nil && row.At.Encloses(value.At) && !value.IsBlank() && len(builders(t)) == 0 {
			return t.Origin()
		}
		return t
	}
	subject := term.Replace(c.Subject, asWritten)
	if c.Want = term.Replace(c.Want, asWritten); c.Aspect == check.Length {
		subject = term.Len(subject)
	}
	return c.Aspect != check.Message && c.Of(subject).Is(true)
}

// isConstant tells a constant of the head's production code from a variable, which may have been given another value.
func (a *attempt) isConstant(name *term.Term) bool {
	if d := correspond.Declaration(a.objects.Head, RefOf(name)); d != nil {
		_, isGroup := d.Node.(*ast.GenDecl)
		return isGroup
	}
	return false
}
