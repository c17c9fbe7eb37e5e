package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/account"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/compare/review"
	"github.com/testguard/testguard/internal/compare/treediff"
	"github.com/testguard/testguard/internal/finding"
)

// markProof tells the account which source a proof covers.
func (c *comparison) markProof(b, h *pair.Item, v prove.Verdict) {
	var reasons []string
	for _, r := range v.Rewrites {
		reasons = append(reasons, r.Name+": "+r.Why)
	}
	role, reason := account.Proved, cmp.Or(strings.Join(reasons, "; "), "the head's check implies the base's")
	if v.SetUpDiffers {
		role = account.OtherSetUp
		c.Base.Marks.Add(b.Via, role, reason)
	}
	if b.Demand() != h.Demand() {
		c.Base.Marks.Add(b.Want.At, role, reason)
		for _, leaf := range prove.Leaves(b.Want) {
			c.Base.Marks.Add(leaf.At, role, reason)
		}
	}
	if b.Hash() != h.Hash() || v.SetUpDiffers {
		c.Base.Marks.Add(b.At, role, reason)
	}
}

// accountForEdits gives each edit to the old tests its entry, and makes a loss of each that nothing explains.
func (c *comparison) accountForEdits() (edits []finding.Edit) {
	c.review.MarkLosses()
	c.markFedLabels()
	ledger := account.Ledger{Objects: c.Objects, Prover: c.Prover, Base: &c.Base.Marks, Head: &c.Head.Marks}
	for _, entry := range ledger.Account(c.pairDecls()) {
		l := review.Loss{Rule: entry.Rule, Note: entry.Severity == finding.Note, At: entry.At(), Old: entry.Old, Before: entry.Before(), After: entry.After(), Test: entry.In}
		if entry.Rule != "" {
			l.Message, l.Content = fmt.Sprintf("%s: %s", entry.In, entry.Reason), entry.Old.Text()+entry.New.Text()
			if l.Rule == finding.ExpectationChanged && c.review.ExplainsSource(entry.Old.Text(), entry.New.Text()) {
				l.Tier = finding.Routine
			}
			c.review.Lose(l)
		}
		path, line := c.review.Locate(l)
		edits = append(edits, finding.Edit{Path: path, Line: line, In: entry.In, Before: l.Before, After: l.After, Severity: entry.Severity, Reason: entry.Reason})
	}
	slices.SortStableFunc(edits, func(a, b finding.Edit) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line)) })
	return edits
}

// pairDecls pairs the declarations that differ: tests as their cases were paired, and the rest by their names and their text.
func (c *comparison) pairDecls() []treediff.Pair {
	inBase := map[*analyzer.Decl]bool{}
	for _, d := range c.Base.Decls {
		inBase[d] = true
	}
	inBoth := map[*analyzer.Decl]bool{}
	head := slices.DeleteFunc(slices.Clone(c.Head.Decls), func(d *analyzer.Decl) bool { inBoth[d] = inBase[d]; return inBase[d] })
	base := slices.DeleteFunc(slices.Clone(c.Base.Decls), func(d *analyzer.Decl) bool { return inBoth[d] })
	twins := map[*analyzer.Decl]*analyzer.Decl{}
	for _, u := range c.Base.Roots {
		if u.Twin != nil && u.Twin.Parent == nil && u.Decl.Test != nil {
			twins[u.Decl] = u.Twin.Decl
		}
	}
	return treediff.Pairs(base, head, twins)
}

// markFedLabels tells the account of each row whose name also goes to the code, and so is an input.
func (c *comparison) markFedLabels() {
	for u := range pair.All(c.Base.Roots) {
		if !u.Settled && u.Row != nil && u.Label != "" && c.Prover.Feeds(u.Case, term.String(u.Label)) {
			c.Base.Marks.Add(u.At, account.FedLabel, "")
		}
	}
}
