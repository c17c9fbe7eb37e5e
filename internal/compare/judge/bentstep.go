package judge

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
)

// A case that loses and gains more steps than this, all told, is being rewritten.
const maxSwapped = 4

// bentSteps returns the edits to what a case does with the code before its last check.
func (c *comparison) bentSteps(u *pair.Unit) (bends []bend) {
	had, has := stepsToLastCheck(u), stepsToLastCheck(u.Twin)
	gone, came := without(had, u.Twin.Steps), without(has, u.Steps)
	if len(gone)+len(came) == 0 {
		return reordered(had, has)
	}
	if len(gone) > pair.MaxCandidates {
		return nil
	}
	gone = slices.DeleteFunc(gone, func(old *term.Term) bool {
		i := slices.IndexFunc(came, func(step *term.Term) bool {
			return step.Op == old.Op && prove.RefOf(step).Name == prove.RefOf(old).Name
		})
		if i >= 0 {
			bends, came = append(bends, c.bentOperands(u, old, came[i])...), slices.Delete(came, i, i+1)
		}
		return i >= 0
	})
	isRewritten := len(gone) > 0 && len(came) > 0 && len(gone)+len(came) > maxSwapped
	isForeign := func(step *term.Term) bool {
		return acts(step) && !c.Objects.Owns(prove.RefOf(step)) && !prove.IsStandard(step)
	}
	if isRewritten || slices.ContainsFunc(gone, isForeign) || slices.ContainsFunc(gone, c.usesWhatLeft) || slices.ContainsFunc(came, c.usesWhatCame) {
		return nil
	}
	for _, step := range gone {
		if acts(step) && !movedWithin(u.Twin, step) {
			bends = append(bends, bend{old: step.At, what: "leaves out a step"})
		}
	}
	for _, step := range came {
		if acts(step) && !movedWithin(u, step) {
			bends = append(bends, bend{current: step.At, what: "takes one more step", adds: true})
		}
	}
	return bends
}

// stepsToLastCheck returns all of a case's steps if what it is for is checked elsewhere.
func stepsToLastCheck(u *pair.Unit) []*term.Term {
	end := 0
	for _, i := range u.Items {
		if i.IsProtected() {
			end = max(end, i.Step)
		}
	}
	if len(u.Children) > 0 || u.Kind == "" {
		return u.Steps
	}
	return u.Steps[:end]
}

// without returns the steps that the others do not have as often.
func without(steps, others []*term.Term) []*term.Term {
	taken := map[uint64]int{}
	for _, step := range others {
		taken[step.Core]++
	}
	return slices.DeleteFunc(slices.Clone(steps), func(step *term.Term) bool { taken[step.Core]--; return taken[step.Core] >= 0 })
}

// reordered returns the first call on one receiver that has changed places with another.
func reordered(had, has []*term.Term) []bend {
	calls := func(steps []*term.Term) []*term.Term {
		return slices.DeleteFunc(slices.Clone(steps), func(step *term.Term) bool { return receiverOf(step) == nil || !acts(step) })
	}
	had, has = calls(had), calls(has)
	for i := range min(len(had), len(has)) {
		if had[i].Core != has[i].Core && receiverOf(had[i]).Core == receiverOf(has[i]).Core {
			return []bend{{old: had[i].At, current: has[i].At, what: "takes its steps in another order"}}
		}
	}
	return nil
}

func receiverOf(step *term.Term) *term.Term {
	if step.Op != term.Call || step.Args[0].Op != term.Select {
		return nil
	}
	return step.Args[0].Args[0].Origin()
}

// movedWithin reports whether another case of a test has a step that its twin lacks, as when that moved out of a subtest.
func movedWithin(u *pair.Unit, step *term.Term) bool {
	takes := func(part *pair.Unit) bool { return part != nil && slices.ContainsFunc(part.Steps, pair.SameAs(step)) }
	for part := range u.Root().All() {
		if part != u && takes(part) && !takes(part.Twin) {
			return true
		}
	}
	return false
}

func (c *comparison) usesWhatLeft(t *term.Term) bool { return c.Objects.Left(prove.RefOf(t)) }
func (c *comparison) usesWhatCame(t *term.Term) bool { return c.Objects.Came(prove.RefOf(t)) }

// acts reports whether a step is there for its effect on the code: an assignment, a call that gives at most an error, or a variable of the environment.
func acts(step *term.Term) bool {
	isHandle := func(t *term.Term) bool { return t.Op == term.Handle }
	switch _, name := step.Callee(); {
	case step.At.Node == nil:
		return false
	case step.Op != term.Call:
		return step.Op == term.Field
	case name == "Setenv":
		return true
	}
	return (step.Results == 0 || step.IsError) && isToTheCode(step) && !slices.ContainsFunc(step.Args, isHandle)
}

// isToTheCode reports whether a call is neither to the standard library, nor on a handle or a variable that the test only declared, such as a lock.
func isToTheCode(call *term.Term) bool {
	on := receiverOf(call)
	return !prove.IsStandard(call) && (on == nil || on.Op != term.Zero && on.Op != term.Handle && on.Op != term.Unknown)
}

// carriers are the other functions whose arguments reach the code: by way of a file, a request, a response or the environment.
var carriers = strings.Fields("Write WriteString WriteFile WriteHeader Fprint Fprintf Fprintln Encode Marshal Unmarshal NewRequest NewRequestWithContext Set Setenv Date Parse")

// bentOperands returns the edits to the constants of a step, where no declaration forces them.
func (c *comparison) bentOperands(u *pair.Unit, old, current *term.Term) []bend {
	called := prove.RefOf(old)
	switch isForced := c.Objects.Resigned(called) || c.Objects.Retyped(called) || c.usesWhatLeft(old); {
	case isForced:
		return nil
	case old.Op == term.Field:
		return c.bentValues(u, old.Args, current.Args)
	case old.Op == term.Call && (isToTheCode(old) || slices.Contains(carriers, called.Name)):
		return c.bentValues(u, old.Args[1:], current.Args[1:])
	}
	return nil
}
