package finding

import (
	"cmp"
	"slices"
)

// A Tier says how close a look a stop deserves.
type Tier string

// The tiers.
const (
	Lost    Tier = "lost"    // a check is gone or may be weaker, and nothing explains it
	Changed Tier = "changed" // the same inputs are expected to give something else
	Routine Tier = "routine" // the change itself explains it
)

// Tiers lists the tiers, the most dangerous first.
var Tiers = []Tier{Lost, Changed, Routine}

// Rank returns t's place in Tiers. A note has no tier, and comes last.
func (t Tier) Rank() int {
	if i := slices.Index(Tiers, t); i >= 0 {
		return i
	}
	return len(Tiers)
}

// Tier returns the tier of a stop of which nothing more is known.
func (r Rule) Tier() Tier {
	switch r {
	case ExpectationChanged, GoldenChanged:
		return Changed
	case TestRetired:
		return Routine
	}
	return Lost
}

// Graded returns f with the tier that its rule and guard verify's evidence give it. That evidence only ever raises one.
func (f Finding) Graded() Finding {
	f.Tier = cmp.Or(f.Tier, f.Rule.Tier())
	switch {
	case f.Severity != Stop:
		f.Tier = ""
	case f.Unnoticed != nil:
		f.Tier = Lost
	case f.Failure != "" && f.Rule.Tier() != Changed: // Of an expectation that changed, a failure says nothing new.
		f.Tier = Lost
	}
	return f
}

// FollowsCode reports whether a change to production code can be what calls for a rule's findings.
func (r Rule) FollowsCode() bool {
	return !slices.Contains([]Rule{RunnerWeakened, GuardChanged, TestAwareCode, Unreadable}, r)
}
