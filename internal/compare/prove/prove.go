// Package prove shows that a check of the head answers for one of the base, or says why it cannot.
//
// Nothing is taken on likeness. Two terms are the same only if they are built
// alike, or if a named Rewrite turns the one into the other, so a gap in this
// package costs a false stop and never a silent pass.
//
// Its words:
//
//	subject    the value that a check is about
//	spine      the chain from a subject inwards: len(x.A()), x.A(), x.A, x
//	set-up     what lies beneath the spine: arguments, receivers and the values that the test builds
//	expected   what the subject is held against, with the constants that say where in a result to look
//	inputs     the values that a case gives to the code under test
//
// The spine and the expected side must be proved the same. The set-up may
// differ, which the Verdict says, since only running can tell what that does.
package prove

import (
	"path"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/correspond"
)

// A Prover holds what the proofs of one change share. It belongs to one goroutine.
type Prover struct {
	objects    *correspond.Objects
	inputs     map[*check.Case]*Inputs
	shifts     map[[2]*check.Case]*shift
	swaps      map[[2]*check.Case][]swap
	reaches    map[*check.Case][]uint64      // see reachOf
	bodies     map[*analyzer.Decl]*term.Term // see bodyOf
	conditions map[[2]*check.Condition]bool  // whether the base's implies the head's
	unfoldings map[unfolding]*term.Term
	values     map[variable]*term.Term
	grown      map[string]Words // see gainedByFile
}

// New returns a Prover for the change whose objects are given.
func New(objects *correspond.Objects) *Prover {
	return &Prover{
		objects: objects, inputs: map[*check.Case]*Inputs{}, shifts: map[[2]*check.Case]*shift{}, values: map[variable]*term.Term{},
		swaps: map[[2]*check.Case][]swap{}, reaches: map[*check.Case][]uint64{}, grown: map[string]Words{},
		bodies: map[*analyzer.Decl]*term.Term{}, unfoldings: map[unfolding]*term.Term{}, conditions: map[[2]*check.Condition]bool{},
	}
}

// A Gap is the way in which a check of the head falls short. The later, the further.
type Gap uint8

// The gaps. The zero Gap is none.
const (
	Conditional  Gap = iota + 1 // it runs less often
	Changed                     // it expects something else
	Weakened                    // it accepts more
	OtherSubject                // it is about something else
)

// A Verdict says what became of a check.
type Verdict struct {
	Gap Gap
	// Rewrites are those that the proof used.
	Rewrites []*Rewrite
	// Differences are those on the expected side. With no Gap, they follow the inputs.
	Differences []Difference
	// SetUpDiffers says that the subject is reached from other values than before.
	SetUpDiffers bool
	Cause        *term.Term       // what the head newly does to the result
	Condition    *check.Condition // what the head newly needs in order to check at all
}

// IsReadOffSetUp reports whether the expected value is another, and is taken for one that the test gives to the code.
func (v Verdict) IsReadOffSetUp() bool { return slices.Contains(v.Rewrites, readOffSetUp) }

// An attempt is one proof under way.
type attempt struct {
	*Prover
	base, head *check.Check
	Verdict

	strict      bool        // the constants given to any call count as expected, as they do in a skip's condition
	inCondition bool        // it is two conditions that are compared
	claim       check.Claim // of the base, in hand
	retyped     bool        // its subject has another type in the head
	unfolded    int         // how many functions are being looked through
	compared    map[[2]*term.Term]bool
	observed    map[[2]*term.Term]bool
	matched     [][2]*term.Term // those of observed that are the same, in order
}

func (p *Prover) attempt(base, head *check.Check) *attempt {
	a := &attempt{Prover: p, base: base, head: head}
	if base != nil {
		a.claim = base.Claim
	}
	return a
}

// try runs a step of a proof, and forgets the rewrites and differences of one that fails.
func (a *attempt) try(step func() bool) bool {
	rewrites, differences, matched := len(a.Rewrites), len(a.Differences), len(a.matched)
	if step() {
		return true
	}
	a.Rewrites, a.Differences = a.Rewrites[:rewrites], a.Differences[:differences]
	for _, pair := range a.matched[matched:] { // since what they recorded is gone
		delete(a.observed, pair)
	}
	a.matched = a.matched[:matched]
	return false
}

func (a *attempt) use(r *Rewrite) bool {
	if !slices.Contains(a.Rewrites, r) {
		a.Rewrites = append(a.Rewrites, r)
	}
	return true
}

// Check proves that each way to pass the head's check is a way to pass the base's.
func (p *Prover) Check(base, head *check.Check) Verdict {
	a := p.attempt(base, head)
	if a.Gap = a.claims(head.Claims()); a.Gap != 0 && !a.provesEachElement() {
		if never := check.Never(head.Conditions); never != nil && check.Never(base.Conditions) == nil && a.Gap < OtherSubject {
			return Verdict{Gap: Conditional, Condition: never}
		}
		return a.Verdict
	}
	switch cause := hollowedBy(base, head); {
	case a.swappedFunction() != nil:
		a.Gap = OtherSubject
	case cause != nil:
		a.Gap, a.Cause = Weakened, cause
	case !head.HoldsAsLongAs(base) && !a.waitsInVirtualTime(), becameStub(base, head):
		a.Gap = Weakened
	default:
		if a.Condition = a.newCondition(escapesAsConditions(base), head.Conditions); a.Condition != nil {
			a.Gap = Conditional
		}
	}
	return a.Verdict
}

// claims holds each of the head's alternatives to the base's. One at least must
// be about what the base claimed, and not only about a branch around it.
func (a *attempt) claims(alternatives []check.Claim) Gap {
	claims, escapes := a.base.Claims(), a.base.Escapes()
	onPoint, allProved, nearest := false, true, shortfall{gap: OtherSubject}
	heirs := make([]*term.Term, len(escapes))
	for _, current := range alternatives {
		proved := false
		for i, old := range escapes {
			if other := heirs[i]; other != nil && other.Core != current.Subject.Core { // two values cannot both be the old one
				continue
			}
			short := a.implies(old, current)
			if proved = short.gap == 0; proved {
				onPoint, heirs[i] = onPoint || i < len(claims), current.Subject
				break
			}
			if i < len(claims) && short.gap < nearest.gap {
				nearest = short
			}
		}
		allProved = allProved && proved
	}
	if a.Cause = nil; onPoint && allProved {
		return 0
	}
	a.Differences, a.Cause = nearest.differences, nearest.cause
	if gainedWayOut := len(a.head.Or) > len(a.base.Or); onPoint && (gainedWayOut || nearest.gap == OtherSubject) {
		return Weakened
	}
	return nearest.gap
}

// provesEachElement tries again where the head searches a list that it wrote out, with one comparison for each element.
func (a *attempt) provesEachElement() bool {
	if a.head.Relation != term.Within {
		return false
	}
	again := a.attempt(a.base, a.head)
	if again.claims(alternatives(a.head.Claims())) != 0 {
		return false
	}
	*a = *again
	return a.use(oneOf)
}

// waitsInVirtualTime reports whether the head lets every goroutine of its bubble come to rest before it looks.
func (a *attempt) waitsInVirtualTime() bool {
	isInBubble := func(step *term.Term) bool {
		pkg, name := step.Callee()
		return path.Base(pkg) == "synctest" && (name == "Wait" || a.head.Timing == check.Throughout)
	}
	return slices.ContainsFunc(a.head.Case.Steps, isInBubble) && a.use(virtualTime)
}

// becameStub reports whether a call that a mock had to receive is now only allowed.
func becameStub(base, head *check.Check) bool {
	return base.Relation == term.Called && head.Incidental && !base.Incidental
}

// RulesOut reports whether one of the head's checks requires, of the very same value, what keeps
// the base's check from failing, as when it requires the error that the base only allowed for.
func (p *Prover) RulesOut(base *check.Check, heads []*check.Check) bool {
	for _, escape := range base.Escapes()[1:] {
		for _, head := range heads {
			if len(head.Or) > 0 || len(head.Conditions) > len(base.Conditions) {
				continue
			}
			isSameError := escape.Subject.IsError && escape.Subject.At.Text() == head.Subject.At.Text() && p.attempt(base, head).observes(escape.Subject, head.Subject)
			isSameValue := escape.Subject.Hash == head.Subject.Hash || isSameError
			if isSameValue && head.Implies(escape) && p.attempt(base, head).newCondition(base.Conditions, head.Conditions) == nil {
				return true
			}
		}
	}
	return false
}
