package judge

import (
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
)

// bentReactions returns the edits by which a fake or a callback refuses fewer calls, records less of them, or gives another answer.
func (c *comparison) bentReactions(u *pair.Unit) (bends []bend) {
	if u.ReactionsHash() == u.Twin.ReactionsHash() || len(u.Reactions) > pair.MaxCandidates {
		return nil
	}
	for _, old := range u.Reactions {
		isOther := func(r check.Reaction) bool { return r.Record != old.Record }
		peers, heirs := slices.DeleteFunc(slices.Clone(u.Reactions), isOther), slices.DeleteFunc(slices.Clone(u.Twin.Reactions), isOther)
		if old.Record == check.Answer {
			if len(peers) == 1 && len(heirs) == 1 && len(old.Value.Args) == len(heirs[0].Value.Args) {
				bends = append(bends, c.bentValues(u, old.Value.Args, heirs[0].Value.Args)...)
			}
			continue
		}
		keeps := func(r check.Reaction) bool {
			return c.Prover.NewCondition(u.Case, u.Twin.Case, old.Conditions, r.Conditions) == nil && !blurs(old.Value, r.Value)
		}
		if slices.ContainsFunc(heirs, keeps) || old.Record != "" && len(heirs) == 0 || c.asksOfWhatLeft(old) {
			continue
		}
		b := bend{old: old.At, what: "refuses fewer calls"}
		if old.Record != "" {
			b.current, b.what = heirs[0].At, "records less in "+old.Record
		}
		for _, r := range heirs {
			if condition := c.Prover.NewCondition(u.Case, u.Twin.Case, old.Conditions, r.Conditions); condition != nil && r.At.ReadsAs(old.At) {
				b.current = condition.At
			}
		}
		if n := len(old.Conditions); n > 0 && old.Record == "" {
			b.old = old.Conditions[n-1].At
		}
		bends = append(bends, b)
	}
	return bends
}

// asksOfWhatLeft reports whether a reaction depends on something that the head no longer has.
func (c *comparison) asksOfWhatLeft(r check.Reaction) bool {
	return slices.ContainsFunc(r.Conditions, func(condition *check.Condition) bool {
		return slices.ContainsFunc(condition.AnyOf, func(claim check.Claim) bool {
			return slices.ContainsFunc(append(prove.Spine(claim.Subject), claim.Want), c.usesWhatLeft)
		})
	})
}

// blurs reports whether a record is now worked on before it is kept, or is a constant where it grew with each call.
func blurs(old, current *term.Term) bool {
	grew := old.IsGrown() && old.Op == term.Call || old.Op == term.Operator && old.Name == "+"
	if grew && current.Rank == term.Constant {
		return true
	}
	if old.IsGrown() && current.IsGrown() {
		old, current = old.Args[len(old.Args)-1], current.Args[len(current.Args)-1]
	}
	isOld := func(t *term.Term) bool { return t.Core == old.Core }
	return old.Rank == term.Observed && !isOld(current) && current.IsPure() && !check.IsConversion(current) && current.Find(isOld) != nil
}
