package judge

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
)

// bentValues returns the constants that are replaced in some inputs, dropped from them or added to them.
func (c *comparison) bentValues(u *pair.Unit, had, has []*term.Term) (bends []bend) {
	for _, d := range c.Prover.Compare(asWritten(had, u), asWritten(has, u.Twin)) {
		isSpelledOut := func(t *term.Term) bool { return t.Rank <= term.Built && t.At.Node != nil }
		switch {
		case d.Old != nil && (!isSpelledOut(d.Old) || c.usesWhatLeft(d.Old) || c.Objects.Retyped(prove.RefOf(d.Old))):
		case d.New != nil && (!isSpelledOut(d.New) || c.usesWhatCame(d.New)):
		case d.New == nil:
			bends = append(bends, bend{old: d.Old.At, what: "drops a part of an input"})
		case d.Old == nil:
			bends = append(bends, bend{current: d.New.At, what: "adds to an input", adds: true})
		case areTwoValues(d.Old, d.New) && (u.Row == nil || !c.isReplacedThroughout(d.Old, u)):
			bends = append(bends, bend{old: d.Old.At, current: d.New.At, what: "replaces an input", adds: prove.Extends(d.New, d.Old)})
		}
	}
	return bends
}

// asWritten returns values as the test wrote them, without what other steps give, which is compared at those steps.
func asWritten(values []*term.Term, u *pair.Unit) *term.Term {
	isStep := func(t *term.Term) bool {
		for around := u; around != nil && t.Op == term.Call; around = around.Parent {
			if slices.Contains(around.Steps, t) {
				return true
			}
		}
		return false
	}
	var plain func(t *term.Term) *term.Term
	plain = func(t *term.Term) *term.Term {
		switch {
		case isStep(t.Origin()):
			return term.New(term.Unknown, "")
		case t.Op == term.After:
			return term.Replace(t.Origin(), plain)
		}
		return nil
	}
	return term.Replace(term.New(term.List, "", values...), plain)
}

// areTwoValues reports whether two inputs are known to differ, and the second is not a document that only grew.
func areTwoValues(old, current *term.Term) bool {
	if old.Op == term.Name || current.Op == term.Name { // which may stand for anything, but for its neighbour
		return old.Op == current.Op && old.Pkg == current.Pkg
	}
	was, _ := old.Text()
	is, _ := current.Text()
	onlyGrew := strings.Contains(was, "\n") && prove.IsSubsequence([]byte(was), []byte(is))
	areAlike := old.Op == current.Op || old.IsBlank() || current.IsBlank()
	return areAlike && old.Rank == term.Constant && current.Rank == term.Constant && !onlyGrew
}
