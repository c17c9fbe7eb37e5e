package judge

import (
	"fmt"
	"slices"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
)

// A case is its inputs as much as its checks. One that gets others is another case, and the old one is gone.

// isReplaced reports a case whose inputs were replaced, and whether nothing of it is left to compare.
func (c *comparison) isReplaced(u *unit) bool {
	h := u.twin
	staysHere := len(u.items) == 0 || slices.ContainsFunc(u.items, func(b *item) bool {
		return b.match == nil || b.match.unit.root() == h.root() && (b.match.unit == h || u.Row == nil)
	})
	onlyHoldsRows := len(u.items)+len(u.Steps) == 0 && len(u.children) > 0 && u.children[0].Row != nil // each of which answers for itself
	renamed := !u.keepsName() || u.Label == ""
	switch {
	case u.Kind == "" || !staysHere, onlyHoldsRows:
		return false
	case u.Row != nil:
		return c.judgeRow(u, renamed) && renamed
	case renamed && len(u.children) == 0 && c.isAnotherTest(u):
		c.loseCase(u)
		return true
	}
	return false
}

// isAnotherTest reports whether a case that has another name also calls the code with other constants.
func (c *comparison) isAnotherTest(u *unit) bool {
	var had []*term.Term
	for _, b := range u.items {
		if b.match != nil && !b.IsNoError() || len(u.items) == 1 {
			had = append(had, slices.DeleteFunc(argumentsOf(b), func(value *term.Term) bool { return !isOperand(value, b) })...)
		}
	}
	if all := prove.Leaves(u.Steps...); 3*len(c.lostValues(u, all)) > len(all) {
		had = append(had, all...)
	}
	isDropped := func(step *term.Term) bool {
		isSetting := step.Op == term.Field && step.Args[0].Rank <= term.Named && u.At.Encloses(step.At)
		return isSetting && !c.prover.Inputs(u.twin.Case).Sets(step.Name) && !c.objects.Left(prove.RefOf(step))
	}
	return slices.ContainsFunc(c.lostValues(u, had), func(value *term.Term) bool { return !c.isExtended(value, u) }) || slices.ContainsFunc(u.Steps, isDropped)
}

// isOperand tells a constant that a check's call is given by itself from a field of something larger.
func isOperand(value *term.Term, b *item) bool {
	return slices.ContainsFunc(prove.Operands(prove.CallOf(b.Subject)), func(operand *term.Term) bool { return holdsDirectly(operand, value, false) })
}

// argumentsOf returns the constants that the test passes straight to the call that a subject comes from.
func argumentsOf(i *item) (found []*term.Term) {
	if call := prove.CallOf(i.Subject); call != nil {
		for _, operand := range prove.Operands(call) {
			if operand.Origin().Rank <= term.Built {
				found = append(found, prove.Leaves(operand.Origin())...)
			}
		}
	}
	return found
}

// judgeRow reports a row that no longer gives the code a constant that it did, and whether that stops the change.
// Any other edit to a row is one to the set-up.
func (c *comparison) judgeRow(u *unit, renamed bool) (stops bool) {
	h := u.twin
	isSameRow := h.Row != nil && u.Row.Hash == h.Row.Hash
	hasArguments := func(b *item) bool { return b.match != nil && !b.IsNoError() && len(argumentsOf(b)) > 0 }
	onlyPrepares := c.isSetUpRow(u) && !slices.ContainsFunc(u.items, func(b *item) bool { return !b.IsNoError() })
	if isSameRow && !slices.ContainsFunc(u.items, hasArguments) || onlyPrepares {
		return false
	}
	lost := c.lostValues(u, c.rowInputs(u))
	if !renamed {
		lost = slices.DeleteFunc(lost, func(value *term.Term) bool { return !c.isGivenStraight(value, u) })
	}
	if lost = append(lost, c.replacedColumns(u)...); len(lost) == 0 {
		return false
	}
	l := loss{rule: finding.CaseRemoved, unit: u, at: h.At, old: u.At, before: u.At.Text(), after: h.At.Text()}
	l.note = !slices.ContainsFunc(lost, func(value *term.Term) bool { return !c.isCarriedOver(value, u) })
	l.message = fmt.Sprintf("%s has other values in the case %s", u.parent.Name, describe(u))
	switch {
	case l.note || l.before == l.after:
	case len(lost) == 1 && lost[0] == u.description():
		l.message = fmt.Sprintf("%s renames the case %s, and that name may be an input", u.parent.Name, describe(u))
	case !u.hasOwnTwin() || u.Label != h.Label:
		l.message = fmt.Sprintf("%s may have lost the case %s", u.parent.Name, describe(u))
	}
	if l.before == l.after {
		c.showEdit(&l)
	}
	c.lose(l)
	return !l.note
}

// rowInputs returns the values of a row that reach the code under test.
func (c *comparison) rowInputs(u *unit) []*term.Term {
	if u.Row != nil && u.inputs == nil {
		isUnused := func(t *term.Term) bool { return t.IsZero() || !c.prover.Feeds(u.Case, t) }
		u.inputs = slices.DeleteFunc(append([]*term.Term{}, prove.Leaves(u.Row)...), isUnused)
		if u.Row.HasFunc { // what its functions return is in no term of the row
			isElsewhere := func(t *term.Term) bool {
				return t.IsZero() || t.At.Node == nil || !u.At.Encloses(t.At) || slices.Contains(u.inputs, t)
			}
			u.inputs = append(u.inputs, slices.DeleteFunc(slices.Clone(c.prover.Inputs(u.Case).Values), isElsewhere)...)
		}
	}
	return u.inputs
}

// lostValues returns the values that a case's twin no longer uses, under any spelling.
func (c *comparison) lostValues(u *unit, values []*term.Term) []*term.Term {
	return slices.DeleteFunc(slices.Clone(values), func(value *term.Term) bool {
		cameAlong := func(b *item) bool {
			return b.match != nil && b.match.unit != u.twin && u.Row == nil && c.prover.Feeds(b.match.Case, value)
		}
		if value.IsZero() || c.prover.Feeds(u.twin.Case, value) || slices.ContainsFunc(u.items, cameAlong) || !c.prover.Feeds(u.Case, value) || c.isKeptUnused(value, u) {
			return true
		}
		return value.Op == term.Name && c.objects.Left(prove.RefOf(value)) ||
			slices.ContainsFunc(c.freshValues(u), func(other *term.Term) bool { return c.prover.Same(value, other) })
	})
}

// isKeptUnused reports whether a value is still in its row, on a path that no longer needs it.
func (c *comparison) isKeptUnused(value *term.Term, u *unit) bool {
	if u.twin.Row == nil || !slices.ContainsFunc(prove.Leaves(u.twin.Row), func(t *term.Term) bool { return t.Core == value.Core && !t.Wanted }) {
		return false
	}
	return !slices.ContainsFunc(u.items, func(b *item) bool {
		return !b.IsNoError() && b.match != nil && slices.ContainsFunc(argumentsOf(b), sameAs(value))
	})
}

// freshValues returns some inputs of a case's twin that the case did not have.
func (c *comparison) freshValues(u *unit) (fresh []*term.Term) {
	for part := range u.twin.all() {
		for _, value := range c.prover.Inputs(part.Case).Values {
			if len(fresh) < maxCandidates && !c.prover.Feeds(u.Case, value) {
				fresh = append(fresh, value)
			}
		}
	}
	return fresh
}

// replacedColumns returns the constants that a row wrote as arguments and that now have others in their place.
// That finds those which lostValues cannot: zero values, and values that the row has twice.
func (c *comparison) replacedColumns(u *unit) (lost []*term.Term) {
	if u.twin.Row == nil || u.twin.twin != u || squashed(u.At) == squashed(u.twin.At) {
		return nil
	}
	differences := c.prover.Compare(u.Row, u.twin.Row)
	isSwapped := func(d prove.Difference) bool {
		isReverse := func(other prove.Difference) bool {
			return other.Old != nil && other.New != nil && other.Old.Hash == d.New.Hash && other.New.Hash == d.Old.Hash
		}
		return u.RowHash() == u.twin.RowHash() && slices.ContainsFunc(differences, isReverse) && c.isGivenStraight(d.Old, u)
	}
	for _, d := range differences {
		isConstantEdit := d.Old != nil && d.New != nil && d.Old.Origin().Rank == term.Constant && d.New.Origin().Rank == term.Constant && (d.Old.IsBlank() || d.Old.Op == d.New.Op)
		if isConstantEdit && !d.Old.Wanted && d.Old.At.Node != nil && u.At.Encloses(d.Old.At) && (isColumn(d.Old, u) && isArgument(d.Old, u) || isSwapped(d)) {
			lost = append(lost, d.Old)
		}
	}
	return lost
}

func isArgument(value *term.Term, u *unit) bool {
	return slices.ContainsFunc(u.Steps, func(step *term.Term) bool {
		return step.Op == term.Call && !prove.IsStandard(step) && slices.Contains(step.Args[1:], value)
	})
}

// isCarriedOver reports whether an input lives on: with more words, or through one
// substitution that its expected value also gets, or that every row does.
func (c *comparison) isCarriedOver(value *term.Term, u *unit) bool {
	isFollowed := func(b *item) bool {
		return b.match != nil && c.proves(b, b.match) && slices.ContainsFunc(c.verdict(b, b.match).Differences, func(d prove.Difference) bool {
			return d.Old != nil && d.New != nil && prove.Words{}.Add(prove.Leaves(d.Old)...).Minus(prove.Words{}.Add(prove.Leaves(d.New)...)).Meets(prove.Words{}.Add(value))
		})
	}
	return c.isExtended(value, u) || slices.ContainsFunc(u.items, isFollowed) || c.isReplacedThroughout(value, u)
}

func (c *comparison) isExtended(value *term.Term, u *unit) bool {
	return slices.ContainsFunc(c.freshValues(u), func(other *term.Term) bool { return prove.Extends(other, value) })
}

// isReplacedThroughout reports whether what left a value has left each of the several rows that had it.
func (c *comparison) isReplacedThroughout(value *term.Term, u *unit) bool {
	replaced := prove.Words{}.AddMarks(value).Minus(c.wordsOf(u.twin))
	if len(replaced) == 0 || value.IsZero() {
		return false
	}
	isShared := false
	for word := range replaced {
		use := c.usesOfWords(u.parent)[word]
		if use.stays {
			return false
		}
		isShared = isShared || use.rows > 1
	}
	return isShared
}

// wordsOf returns the words and marks in a row's inputs.
func (c *comparison) wordsOf(row *unit) prove.Words {
	if row.words == nil {
		inputs := c.rowInputs(row)
		if row.holdsUnfollowed() { // which may give the code any of its values
			inputs = slices.DeleteFunc(row.RowValues(), func(t *term.Term) bool { return t.Wanted })
		}
		row.words = prove.Words{}.AddMarks(prove.Leaves(inputs...)...)
	}
	return row.words
}

// A wordUse says how many rows of a table have a word in their inputs, and whether any is not seen to lose it.
type wordUse struct {
	rows  int
	stays bool
}

func (c *comparison) usesOfWords(table *unit) map[string]wordUse {
	if table.uses == nil {
		table.uses = map[string]wordUse{}
		for _, row := range table.children {
			for word := range c.wordsOf(row) {
				use := table.uses[word]
				table.uses[word] = wordUse{use.rows + 1, use.stays || row.settled || row.twin == nil || c.wordsOf(row.twin)[word] > 0}
			}
		}
	}
	return table.uses
}

// isGivenStraight reports whether a value is a column of its row, or a part of one
// that is handed as it is to the function under test, and not a detail of a fixture.
func (c *comparison) isGivenStraight(value *term.Term, u *unit) bool {
	for _, column := range columnsOf(u) {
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

func isColumn(value *term.Term, u *unit) bool {
	return slices.ContainsFunc(columnsOf(u), func(column *term.Term) bool {
		return column == value || column.Op == term.Field && column.Args[0] == value
	})
}

// leftTheTable reports whether a column was a part of a signature or of the set-up, which no row has now.
func leftTheTable(column *term.Term, u *unit) bool {
	if u.twin.Row == nil {
		return false
	}
	was, is := valueOfRow(u), valueOfRow(u.twin)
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
func isTested(column *term.Term, u *unit) bool {
	return slices.ContainsFunc(u.items, func(b *item) bool {
		call := prove.CallOf(b.Subject)
		return call != nil && slices.ContainsFunc(prove.Operands(call), func(operand *term.Term) bool { return operand.Core == column.Core })
	})
}

func valueOfRow(u *unit) *term.Term {
	if u.Row.Op == term.Pair {
		return u.Row.Args[0].Origin()
	}
	return u.Row.Origin()
}

// columnsOf returns a row's fields or elements, or the row itself if it has neither, and its key if it has one.
func columnsOf(u *unit) []*term.Term {
	columns := []*term.Term{valueOfRow(u)}
	if columns[0].Op == term.Struct || columns[0].Op == term.List {
		columns = slices.Clip(columns[0].Args)
	}
	if u.Row.Op == term.Pair {
		columns = append(columns, u.Row.Args[1])
	}
	return columns
}

func sameAs(value *term.Term) func(*term.Term) bool {
	return func(t *term.Term) bool { return t.Core == value.Core }
}
