package prove

import (
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/load"
)

// The set-up may differ, but a check must not turn to something else that was there all along.
// Two variables, values or functions that both versions have are two things, however alike they are.

// turnsToAnother reports whether two values are two variables that both versions have, such as stdout and stderr.
func (a *attempt) turnsToAnother(old, current *term.Term) bool {
	was, is := VariableOf(old), VariableOf(current)
	if isInHelper := a.base.Via.Node != nil || a.head.Via.Node != nil; isInHelper { // whose own names say nothing
		was, is = holderOf(old), holderOf(current)
	}
	if was == is || was == "" || is == "" {
		return false
	}
	isSameResult := old.Hash == current.Hash && (old.Op == term.Call && old.Var == was || isJustMade(old, a.base) && isJustMade(current, a.head))
	isReadFromIt := slices.ContainsFunc(Spine(current), func(t *term.Term) bool { return t.Var == was })
	// Of two buffers, the second may be new. The first must still be the test's own, and no namesake in a helper.
	areBuffers := old.Op == term.Call && holderOf(old) == was && holderOf(current) == is && load.Mentions(a.head.Case.At.Bytes(), was)
	return !isSameResult && !isReadFromIt && a.hasVariable(a.head.Case, was) && (areBuffers || a.hasVariable(a.base.Case, is))
}

// isJustMade reports whether a value is read off the last step before a check, and so cannot be one from an earlier moment.
func isJustMade(value *term.Term, c *check.Check) bool {
	return c.Case != nil && c.Step > 0 && holderOf(value) == "" && slices.Contains(Spine(value), c.Case.Steps[c.Step-1])
}

// holderOf returns the variable of the test that a subject is read from, or "".
func holderOf(subject *term.Term) string {
	t := subject
	for t.Op == term.Select || t.Op == term.Index || t.Op == term.Call && len(t.Args) == 1 {
		t = t.Args[0]
	}
	if t.Op == term.After && isState(t) {
		return t.Origin().Var
	}
	return ""
}

// areBothSetUp reports whether two values differ, and each version makes them both.
func (a *attempt) areBothSetUp(old, current *term.Term) bool {
	areInBoth := old.Core != current.Core && a.setsUp(a.head.Case, old) && a.setsUp(a.base.Case, current)
	return areInBoth && !isMadeFrom(current, old) && !isMadeFrom(old, current)
}

// isOtherHolder reports whether the head reads its subject from another receiver or container than the base did.
func (a *attempt) isOtherHolder(old, current *term.Term) bool {
	was, is := old.Origin(), current.Origin()
	return a.isOtherField(was, is) || a.turnsToAnother(old, current) || a.areBothSetUp(was, is)
}

// isOtherField reports whether two values are two fields of one result, which both stay.
func (a *attempt) isOtherField(old, current *term.Term) bool {
	areFields := old.Op == term.Select && current.Op == term.Select && old.Name != current.Name && old.Args[0].Core == current.Args[0].Core
	return areFields && CallOf(old) != nil && !a.isSetUp(old.Args[0], a.base.Case) && !a.objects.Left(RefOf(old)) && !a.objects.Came(RefOf(current))
}

// isRepaired reports whether the head newly puts a result through a function that was there before, on its way to the checked call.
func (a *attempt) isRepaired(old, current *term.Term) bool {
	made := CallOf(old)
	if made == nil || IsStandard(made) || current.Op != term.Call || a.isSetUp(old, a.base.Case) || a.hasChanged(RefOf(made)) {
		return false
	}
	if pkg, _ := current.Callee(); pkg == "context" { // which keeps all that its parent has
		return false
	}
	isIt := func(operand *term.Term) bool { return operand.Core == old.Core }
	return old.Core != current.Core && slices.ContainsFunc(Operands(current), isIt) && !check.IsConversion(current) && !a.objects.Came(RefOf(current))
}

// A swap is a call that the head makes in place of one to another function, with the same operands.
type swap struct{ old, current *term.Term }

// swappedFunction returns the head's call to another function than the one that gave the base's check its subject, or nil.
func (a *attempt) swappedFunction() *term.Term {
	if a.base.IsNoError() {
		return nil
	}
	for base, head := a.base.Case, a.head.Case; base != nil && head != nil; base, head = base.Parent, head.Parent {
		for _, s := range a.swapsBetween(base, head) {
			spine := Spine(a.base.Subject)
			isGiven := func(t *term.Term) bool {
				return t.Rank >= term.Built && slices.ContainsFunc(s.old.Args[1:], func(arg *term.Term) bool { return arg.Core == t.Core })
			}
			isLastStep := a.base.Step > 0 && a.base.Case.Steps[a.base.Step-1] == s.old
			givesIt := func(t *term.Term) bool {
				return t == s.old || t.Op == term.Call && len(t.Args) == 2 && t.Args[1] == s.old
			}
			if slices.ContainsFunc(spine, givesIt) || slices.ContainsFunc(spine, isGiven) || isLastStep && RefOf(a.base.Subject).Name == "recover" {
				return s.current
			}
		}
	}
	return nil
}

func (a *attempt) swapsBetween(base, head *check.Case) []swap {
	key := [2]*check.Case{base, head}
	if swaps, known := a.swaps[key]; known {
		return swaps
	}
	gone, came := callsOnlyIn(base, head), callsOnlyIn(head, base)
	var swaps []swap
	for _, old := range gone[:min(len(gone), maxSearch)] {
		i := slices.IndexFunc(came[:min(len(came), maxSearch)], func(current *term.Term) bool {
			sameOperands := slices.EqualFunc(Operands(old), Operands(current), func(x, y *term.Term) bool { return x.Core == y.Core })
			proof := a.attempt(a.base, a.head)
			return sameOperands && a.bothStay(old, current) && (!proof.observes(old, current) || len(proof.Differences) > 0)
		})
		if i >= 0 {
			swaps = append(swaps, swap{old, came[i]})
		}
	}
	a.swaps[key] = swaps
	return swaps
}

// bothStay reports whether two calls are to functions that the production code has in both versions.
func (a *attempt) bothStay(old, current *term.Term) bool {
	areOwn := declarationOf(a.objects.Base, old) != nil && declarationOf(a.objects.Head, current) != nil
	return areOwn && !a.objects.Left(RefOf(old)) && !a.objects.Resigned(RefOf(old)) && !a.objects.Came(RefOf(current))
}

// callsOnlyIn returns a case's calls to the functions that the other case does not call.
func callsOnlyIn(c, other *check.Case) []*term.Term {
	called := map[string]bool{"": true}
	for _, step := range other.Steps {
		_, name := step.Callee()
		called[name] = true
	}
	return slices.DeleteFunc(slices.Clone(c.Steps), func(step *term.Term) bool { _, name := step.Callee(); return called[name] || IsStandard(step) })
}
