package prove

import (
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/load"
)

// A shared helper often gains an option for the sake of a new test. The old tests leave it off, and run as before.

// withNewOptionsOff returns a claim of the head with each option in it that the test leaves off read as off, and whether it has any.
func (a *attempt) withNewOptionsOff(c check.Claim) (holds *term.Term, hasOption bool) {
	holds = c.Of(c.Whole())
	term.Walk(func(t *term.Term) bool { // Nearly no claim has one, and to look costs far less than to rebuild.
		hasOption = hasOption || a.isLeftOff(t)
		return !hasOption && t.Op != term.After
	}, holds)
	if !hasOption {
		return holds, false
	}
	var settle func(t *term.Term) *term.Term
	settle = func(t *term.Term) *term.Term {
		switch {
		case a.isLeftOff(t):
			return term.Member(t.Args[0].Origin(), t.Name)
		case t.Op == term.Choice && t.Args[2].Find(a.isLeftOff) != nil:
			return term.Choose(term.Replace(t.Args[2], settle), term.Replace(t.Args[0], settle), term.Replace(t.Args[1], settle))
		case t.Op == term.After:
			return t
		}
		return nil
	}
	return term.Replace(holds, settle), true
}

// isLeftOff reports whether t is a field that came with the change in the tests' own code, and that nothing in the head's case can have set.
func (a *attempt) isLeftOff(t *term.Term) bool {
	if t.Op != term.Select || t.Args[0].Op != term.After || t.Args[0].Origin().Op != term.Struct || a.head.Case == nil {
		return false
	}
	if !term.Member(t.Args[0].Origin(), t.Name).IsZero() || len(builders(t.Args[0])) > 0 || !a.objects.IsNewInTests(t.Name) {
		return false
	}
	return !a.around(a.head.Case, func(in *Inputs) bool {
		for part := range in.terms {
			if part.Op == term.Call && a.maySet(RefOf(part), t.Name) {
				return true
			}
		}
		return false
	})
}

// maySet reports whether a function that the model did not follow is new, or names a field.
func (a *attempt) maySet(function correspond.Ref, field string) bool {
	if !a.objects.IsInChangedFile(function.Name) {
		return false
	}
	d := correspond.Declaration(a.objects.Head, function)
	return a.objects.Came(function) || d != nil && load.Mentions(d.Bytes(), field)
}

// dropNewOptions is withNewOptionsOff as a rewrite of claims.
func (a *attempt) dropNewOptions(_, current check.Claim) (check.Claim, bool) {
	holds, hasOption := a.withNewOptionsOff(current)
	if !hasOption || len(current.Options) > 0 {
		return current, false
	}
	return check.Claim{Relation: term.Equal, Want: term.Bool(true)}.About(holds)
}

// holdsWithNewOptionsOff reports whether a claim is true for that reason alone.
func (a *attempt) holdsWithNewOptionsOff(c check.Claim) bool {
	holds, hasOption := a.withNewOptionsOff(c)
	return hasOption && holds.Is(true)
}
