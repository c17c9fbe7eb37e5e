package judge

import (
	"fmt"
	"slices"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/compare/review"
	"github.com/testguard/testguard/internal/finding"
)

// A case is its inputs as much as its checks. One that gets others is another case, and the old one is gone.

// isReplaced reports a case whose inputs were replaced, and whether nothing of it is left to compare.
func (c *comparison) isReplaced(u *pair.Unit) bool {
	h := u.Twin
	staysHere := len(u.Items) == 0 || slices.ContainsFunc(u.Items, func(b *pair.Item) bool {
		return b.Match == nil || b.Match.Unit.Root() == h.Root() && (b.Match.Unit == h || u.Row == nil)
	})
	onlyHoldsRows := len(u.Items)+len(u.Steps) == 0 && len(u.Children) > 0 && u.Children[0].Row != nil // each of which answers for itself
	renamed := !u.KeepsName() || u.Label == ""
	switch {
	case u.Kind == "" || !staysHere, onlyHoldsRows:
		return false
	case u.Row != nil:
		c.replaced[u] = c.judgeRow(u, renamed)
		return c.replaced[u] && renamed
	case renamed && len(u.Children) == 0 && c.isAnotherTest(u):
		c.replaced[u] = true
		c.review.LoseCase(u)
		return true
	}
	return false
}

// isAnotherTest reports whether a case that has another name also calls the code with other constants.
func (c *comparison) isAnotherTest(u *pair.Unit) bool {
	var had []*term.Term
	for _, b := range u.Items {
		if b.Match != nil && !b.IsNoError() || len(u.Items) == 1 {
			had = append(had, slices.DeleteFunc(pair.ArgumentsOf(b), func(value *term.Term) bool { return !isOperand(value, b) })...)
		}
	}
	if all := prove.Leaves(u.Steps...); 3*len(c.lostValues(u, all)) > len(all) {
		had = append(had, all...)
	}
	isDropped := func(step *term.Term) bool {
		isSetting := step.Op == term.Field && step.Args[0].Rank <= term.Named && u.At.Encloses(step.At)
		return isSetting && !c.Prover.Inputs(u.Twin.Case).Sets(step.Name) && !c.Objects.Left(prove.RefOf(step))
	}
	return slices.ContainsFunc(c.lostValues(u, had), func(value *term.Term) bool { return !c.isExtended(value, u) }) || slices.ContainsFunc(u.Steps, isDropped)
}

// isOperand tells a constant that a check's call is given by itself from a field of something larger.
func isOperand(value *term.Term, b *pair.Item) bool {
	return slices.ContainsFunc(prove.Operands(prove.CallOf(b.Subject)), func(operand *term.Term) bool { return holdsDirectly(operand, value, false) })
}

// judgeRow reports a row that no longer gives the code a constant that it did, and whether that stops the change.
// Any other edit to a row is one to the set-up.
func (c *comparison) judgeRow(u *pair.Unit, renamed bool) (stops bool) {
	h := u.Twin
	isSameRow := h.Row != nil && u.Row.Hash == h.Row.Hash
	hasArguments := func(b *pair.Item) bool { return b.Match != nil && !b.IsNoError() && len(pair.ArgumentsOf(b)) > 0 }
	onlyPrepares := c.isSetUpRow(u) && !slices.ContainsFunc(u.Items, func(b *pair.Item) bool { return !b.IsNoError() })
	if isSameRow && !slices.ContainsFunc(u.Items, hasArguments) || onlyPrepares {
		return false
	}
	lost := c.lostValues(u, c.RowInputs(u))
	if !renamed || u.At.ReadsAs(h.At) {
		lost = slices.DeleteFunc(lost, func(value *term.Term) bool { return !c.isGivenStraight(value, u) })
	}
	if lost = append(lost, c.replacedColumns(u)...); len(lost) == 0 {
		return false
	}
	l := review.Loss{Rule: finding.CaseRemoved, Unit: u, At: h.At, Old: u.At, Before: u.At.Text(), After: h.At.Text()}
	l.Note = !slices.ContainsFunc(lost, func(value *term.Term) bool { return !c.isCarriedOver(value, u) })
	l.Message = fmt.Sprintf("%s has other values in the case %s", u.Parent.Name, review.Describe(u))
	switch {
	case l.Note || l.Before == l.After:
	case len(lost) == 1 && lost[0] == review.Description(u):
		l.Message = fmt.Sprintf("%s renames the case %s, and that name may be an input", u.Parent.Name, review.Describe(u))
	case !u.HasOwnTwin() || u.Label != h.Label:
		l.Message = fmt.Sprintf("%s may have lost the case %s", u.Parent.Name, review.Describe(u))
	}
	if l.Before == l.After {
		c.review.ShowEdit(&l)
	}
	c.review.Lose(l)
	return !l.Note
}

// lostValues returns the values that a case's twin no longer uses, under any spelling.
func (c *comparison) lostValues(u *pair.Unit, values []*term.Term) []*term.Term {
	return slices.DeleteFunc(slices.Clone(values), func(value *term.Term) bool {
		cameAlong := func(b *pair.Item) bool {
			return b.Match != nil && b.Match.Unit != u.Twin && u.Row == nil && c.Prover.Feeds(b.Match.Case, value)
		}
		if value.IsZero() || c.Prover.Feeds(u.Twin.Case, value) || slices.ContainsFunc(u.Items, cameAlong) || !c.Prover.Feeds(u.Case, value) || c.isKeptUnused(value, u) {
			return true
		}
		return value.Op == term.Name && c.Objects.Left(prove.RefOf(value)) ||
			slices.ContainsFunc(c.freshValues(u), func(other *term.Term) bool { return c.Prover.Same(value, other) })
	})
}

// isKeptUnused reports whether a value is still in its row, on a path that no longer needs it.
func (c *comparison) isKeptUnused(value *term.Term, u *pair.Unit) bool {
	if u.Twin.Row == nil || !slices.ContainsFunc(prove.Leaves(u.Twin.Row), func(t *term.Term) bool { return t.Core == value.Core && !t.Wanted }) {
		return false
	}
	return !slices.ContainsFunc(u.Items, func(b *pair.Item) bool {
		return !b.IsNoError() && b.Match != nil && slices.ContainsFunc(pair.ArgumentsOf(b), pair.SameAs(value))
	})
}

// freshValues returns some inputs of a case's twin that the case did not have.
func (c *comparison) freshValues(u *pair.Unit) (fresh []*term.Term) {
	for part := range u.Twin.All() {
		for _, value := range c.Prover.Inputs(part.Case).Values {
			if len(fresh) < pair.MaxCandidates && !c.Prover.Feeds(u.Case, value) {
				fresh = append(fresh, value)
			}
		}
	}
	return fresh
}

// replacedColumns returns the constants that a row wrote as arguments and that now have others in their place.
// That finds those which lostValues cannot: zero values, and values that the row has twice.
func (c *comparison) replacedColumns(u *pair.Unit) (lost []*term.Term) {
	if u.Twin.Row == nil || u.Twin.Twin != u || u.At.ReadsAs(u.Twin.At) {
		return nil
	}
	differences := c.Prover.Compare(u.Row, u.Twin.Row)
	isSwapped := func(d prove.Difference) bool {
		isReverse := func(other prove.Difference) bool {
			return other.Old != nil && other.New != nil && other.Old.Hash == d.New.Hash && other.New.Hash == d.Old.Hash
		}
		return u.RowHash() == u.Twin.RowHash() && slices.ContainsFunc(differences, isReverse) && c.isGivenStraight(d.Old, u)
	}
	for _, d := range differences {
		isConstantEdit := d.Old != nil && d.New != nil && d.Old.Origin().Rank == term.Constant && d.New.Origin().Rank == term.Constant && (d.Old.IsBlank() || d.Old.Op == d.New.Op)
		if isConstantEdit && !d.Old.Wanted && d.Old.At.Node != nil && u.At.Encloses(d.Old.At) && (isColumn(d.Old, u) && isArgument(d.Old, u) || isSwapped(d)) {
			lost = append(lost, d.Old)
		}
	}
	return lost
}

func isArgument(value *term.Term, u *pair.Unit) bool {
	return slices.ContainsFunc(u.Steps, func(step *term.Term) bool {
		return step.Op == term.Call && !prove.IsStandard(step) && slices.Contains(step.Args[1:], value)
	})
}

// isCarriedOver reports whether an input lives on: with more words, or through one
// substitution that its expected value also gets, or that every row does.
func (c *comparison) isCarriedOver(value *term.Term, u *pair.Unit) bool {
	isFollowed := func(b *pair.Item) bool {
		if b.Match == nil || !c.Proves(b, b.Match) {
			return false
		}
		v := c.Verdict(b, b.Match)
		isExpectedBack := u.KeepsName() && v.IsReadOffSetUp() && slices.Contains(prove.Leaves(b.Want), value)
		return isExpectedBack || slices.ContainsFunc(v.Differences, func(d prove.Difference) bool {
			return d.Old != nil && d.New != nil && prove.Words{}.Add(prove.Leaves(d.Old)...).Minus(prove.Words{}.Add(prove.Leaves(d.New)...)).Meets(prove.Words{}.Add(value))
		})
	}
	return c.isExtended(value, u) || slices.ContainsFunc(u.Items, isFollowed) || c.isReplacedThroughout(value, u)
}

func (c *comparison) isExtended(value *term.Term, u *pair.Unit) bool {
	return slices.ContainsFunc(c.freshValues(u), func(other *term.Term) bool { return prove.Extends(other, value) })
}

// isReplacedThroughout reports whether what left a value has left each of the several rows that had it.
func (c *comparison) isReplacedThroughout(value *term.Term, u *pair.Unit) bool {
	replaced := prove.Words{}.AddMarks(value).Minus(c.wordsOf(u.Twin))
	if len(replaced) == 0 || value.IsZero() {
		return false
	}
	isShared := false
	for word := range replaced {
		use := c.usesOfWords(u.Parent)[word]
		if use.stays {
			return false
		}
		isShared = isShared || use.rows > 1
	}
	return isShared
}

// wordsOf returns the words and marks in a row's inputs.
func (c *comparison) wordsOf(row *pair.Unit) prove.Words {
	if c.words[row] == nil {
		inputs := c.RowInputs(row)
		if row.HoldsUnfollowed() { // which may give the code any of its values
			inputs = slices.DeleteFunc(row.RowValues(), func(t *term.Term) bool { return t.Wanted })
		}
		c.words[row] = prove.Words{}.AddMarks(prove.Leaves(inputs...)...)
	}
	return c.words[row]
}

// A wordUse says how many rows of a table have a word in their inputs, and whether any is not seen to lose it.
type wordUse struct {
	rows  int
	stays bool
}

func (c *comparison) usesOfWords(table *pair.Unit) map[string]wordUse {
	if c.uses[table] == nil {
		c.uses[table] = map[string]wordUse{}
		for _, row := range table.Children {
			for word := range c.wordsOf(row) {
				use := c.uses[table][word]
				c.uses[table][word] = wordUse{use.rows + 1, use.stays || row.Settled || row.Twin == nil || c.wordsOf(row.Twin)[word] > 0}
			}
		}
	}
	return c.uses[table]
}

// isGivenStraight reports whether a value is a column of its row, or a part of one
// that is handed as it is to the function under test, and not a detail of a fixture.
func (c *comparison) isGivenStraight(value *term.Term, u *pair.Unit) bool {
	for _, column := range pair.ColumnsOf(u) {
		held := column
		if column.Op == term.Field {
			if held = column.Args[0]; leftTheTable(column, u) {
				continue
			}
		}
		if holdsDirectly(held, value, false) || holdsDirectly(held, value, true) && isTested(held, u) {
			return true
		}
	}
	return false
}

func isColumn(value *term.Term, u *pair.Unit) bool {
	return slices.ContainsFunc(pair.ColumnsOf(u), func(column *term.Term) bool {
		return column == value || column.Op == term.Field && column.Args[0] == value
	})
}

// leftTheTable reports whether a column was a part of a signature or of the set-up, which no row has now.
func leftTheTable(column *term.Term, u *pair.Unit) bool {
	if u.Twin.Row == nil {
		return false
	}
	was, is := pair.ValueOfRow(u), pair.ValueOfRow(u.Twin)
	return was.Layout != nil && is.Layout != nil && term.Member(is, column.Name).Op == term.Select && is.Layout.Fields.NumFields() < was.Layout.Fields.NumFields()
}

// holdsDirectly reports whether t is the value, a conversion or a list of it, or with asField a struct that has it as a field.
func holdsDirectly(t, value *term.Term, asField bool) bool {
	switch t = t.Origin(); {
	case t == value:
		return true
	case t.Op == term.List, t.Op == term.Call && len(t.Args) == 2 && t.Args[0].Op == term.Name:
		return slices.ContainsFunc(t.Args, func(part *term.Term) bool { return holdsDirectly(part, value, asField) })
	case asField && (t.Op == term.Struct || t.Op == term.Map):
		return slices.ContainsFunc(t.Args, func(part *term.Term) bool {
			return slices.ContainsFunc(part.Args, func(held *term.Term) bool { return holdsDirectly(held, value, false) })
		})
	}
	return false
}

// isTested reports whether a column is an operand of the call that some check is about.
func isTested(column *term.Term, u *pair.Unit) bool {
	return slices.ContainsFunc(u.Items, func(b *pair.Item) bool {
		call := prove.CallOf(b.Subject)
		return call != nil && slices.ContainsFunc(prove.Operands(call), func(operand *term.Term) bool { return operand.Core == column.Core })
	})
}
