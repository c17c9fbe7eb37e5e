package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/account"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/compare/treediff"
	"github.com/testguard/testguard/internal/finding"
)

// marksOfUnits tells the account what the model made of the source, so that the terms need not be kept.
func marksOfUnits(roots []*unit) (marks account.Marks) {
	if len(roots) > 0 {
		marks.Discard(roots[0].Discarded)
	}
	for u := range all(roots) {
		if u.Kind != "" {
			marks.Add(u.At, account.Case, "")
		}
		for _, i := range u.items {
			role := account.Check
			switch {
			case i.Relation == term.Anything:
				role = account.IdleCheck
			case i.Incidental:
				role = account.Incidental
			case i.IsNoError():
				role = account.NoErrorCheck
			}
			marks.Add(i.At, role, "")
			marks.Add(i.Via, role, "")
		}
		if u.Row == nil {
			continue
		}
		for _, column := range columnsOf(u) {
			value := column
			if column.Op == term.Field {
				value = column.Args[0]
			}
			if label, _ := value.Text(); label != "" && label == u.Label {
				marks.Add(value.At, account.Label, "")
			} else if column.Op == term.Field && check.SoundsExpected(column.Name) {
				marks.Add(column.At, account.Expected, column.Name)
			}
		}
	}
	return marks
}

// markProof tells the account which source a proof covers.
func (c *comparison) markProof(b, h *item, v prove.Verdict) {
	var reasons []string
	for _, r := range v.Rewrites {
		reasons = append(reasons, r.Name+": "+r.Why)
	}
	role, reason := account.Proved, cmp.Or(strings.Join(reasons, "; "), "the head's check implies the base's")
	if v.SetUpDiffers {
		role = account.OtherSetUp
		c.base.marks.Add(b.Via, role, reason)
	}
	if b.Demand() != h.Demand() {
		c.base.marks.Add(b.Want.At, role, reason)
		for _, leaf := range prove.Leaves(b.Want) {
			c.base.marks.Add(leaf.At, role, reason)
		}
	}
	if b.Hash() != h.Hash() || v.SetUpDiffers {
		c.base.marks.Add(b.At, role, reason)
	}
}

// accountForEdits gives each edit to the old tests its entry, and makes a loss of each that nothing explains.
func (c *comparison) accountForEdits() (edits []finding.Edit) {
	c.markLosses()
	ledger := account.Ledger{Objects: c.objects, Prover: c.prover, Base: &c.base.marks, Head: &c.head.marks}
	for _, entry := range ledger.Account(c.pairDecls()) {
		l := loss{rule: entry.Rule, note: entry.Severity == finding.Note, at: entry.At(), old: entry.Old, before: entry.Before(), after: entry.After(), test: entry.In}
		if entry.Rule != "" {
			l.message, l.content = fmt.Sprintf("%s: %s", entry.In, entry.Reason), entry.Old.Text()+entry.New.Text()
			if l.rule == finding.ExpectationChanged && c.explainsSource(entry.Old.Text(), entry.New.Text()) {
				l.tier = finding.Routine
			}
			c.lose(l)
		}
		path, line := c.locate(l)
		edits = append(edits, finding.Edit{Path: path, Line: line, In: entry.In, Before: l.before, After: l.after, Severity: entry.Severity, Reason: entry.Reason})
	}
	slices.SortStableFunc(edits, func(a, b finding.Edit) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line)) })
	return edits
}

// markLosses tells the account which edits have a finding already.
func (c *comparison) markLosses() {
	for _, l := range c.losses {
		role := account.Stopped
		if l.note {
			role = account.Noted
		}
		for _, at := range append([]analyzer.Source{l.at, l.old}, l.covers...) {
			c.base.marks.Add(at, role, string(l.rule))
			c.head.marks.Add(at, role, string(l.rule))
		}
	}
	// A row's name that also goes to the code is an input.
	for u := range all(c.base.roots) {
		if !u.settled && u.Row != nil && u.Label != "" && c.prover.Feeds(u.Case, term.String(u.Label)) {
			c.base.marks.Add(u.At, account.FedLabel, "")
		}
	}
}

// pairDecls pairs the declarations that differ: tests as their cases were paired, and the rest by their names and their text.
func (c *comparison) pairDecls() []treediff.Pair {
	inBase := map[*analyzer.Decl]bool{}
	for _, d := range c.base.decls {
		inBase[d] = true
	}
	inBoth := map[*analyzer.Decl]bool{}
	head := slices.DeleteFunc(slices.Clone(c.head.decls), func(d *analyzer.Decl) bool { inBoth[d] = inBase[d]; return inBase[d] })
	base := slices.DeleteFunc(slices.Clone(c.base.decls), func(d *analyzer.Decl) bool { return inBoth[d] })
	twins := map[*analyzer.Decl]*analyzer.Decl{}
	for _, u := range c.base.roots {
		if u.twin != nil && u.twin.parent == nil && u.Decl.Test != nil {
			twins[u.Decl] = u.twin.Decl
		}
	}
	return treediff.Pairs(base, head, twins)
}
