package testdiff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/finding"
)

// compareInputs reports a case whose inputs were replaced, and whether that makes it another case.
func (c *comparison) compareInputs(u *unit) (replacedCase bool) {
	h := u.twin
	renamed := !u.keepsName() || u.Label == ""
	staysHere := len(u.items) == 0 || slices.ContainsFunc(u.items, func(b *item) bool {
		return b.match == nil || b.match.unit.root() == h.root() && (b.match.unit == h || u.Row == nil)
	})
	if u.Row != nil && h.Row != nil && u.Row.Hash == h.Row.Hash && !slices.ContainsFunc(u.items, func(b *item) bool { return b.match != nil && !b.isNoError() && len(b.outline().arguments()) > 0 }) {
		return false
	}
	if u.Kind == "" || !staysHere || u.Row == nil && (!renamed || len(u.children) > 0) {
		return false
	}
	had := u.rowInputs()
	if u.Row == nil {
		for _, b := range u.items {
			if b.match != nil && !b.isNoError() || len(u.items) == 1 {
				had = append(had, b.outline().arguments()...)
			}
		}
		if all := leaves(u.Steps...); 3*len(c.lostValues(u, all)) > len(all) {
			had = append(had, all...)
		}
	}
	lost := c.lostValues(u, had)
	if u.Row == nil && slices.ContainsFunc(u.Steps, func(step *term.Term) bool {
		return step.Op == term.Field && step.Args[0].Rank <= term.Named && u.At.Encloses(step.At) && !slices.Contains(h.own().fields, step.Name) && !c.symbols.gone(step.Name)
	}) {
		c.loseCase(u)
		return true
	}
	if len(lost) == 0 && (u.Row == nil || h.Row == nil || !changesZeroInput(u)) {
		return false
	}
	l := loss{rule: finding.CaseRemoved, unit: u, at: h.At, old: u.At, before: u.At.Text(), after: h.At.Text()}
	l.note = len(lost) > 0 && !slices.ContainsFunc(lost, func(value *term.Term) bool { return !carriedOver(value, u) })
	if u.Row == nil {
		if !l.note {
			c.loseCase(u)
		}
		return !l.note
	}
	if c.isSetUpRow(u) && !slices.ContainsFunc(u.items, func(b *item) bool { return !b.isNoError() }) {
		return false
	}
	if !renamed && !slices.ContainsFunc(lost, func(value *term.Term) bool { return isPlainInput(value, u) }) && len(lost) > 0 {
		l.note = true // a fixture within a row that keeps its name
	}
	if l.before == l.after {
		c.showEdit(&l)
	}
	l.message = fmt.Sprintf("%s has other inputs in the case %s", u.parent.Name, describe(u))
	if renamed && !l.note {
		l.message = fmt.Sprintf("%s lost the case %s", u.parent.Name, describe(u))
	}
	c.lose(l)
	return !l.note && renamed
}

// lostValues returns the values that a case's twin no longer uses, under any spelling.
func (c *comparison) lostValues(u *unit, values []*term.Term) []*term.Term {
	var fresh, unused []*term.Term
	if u.twin.Row != nil { // still in the row, on a path that no longer needs it
		unused = slices.DeleteFunc(leaves(u.twin.Row), func(value *term.Term) bool {
			return value.Wanted || slices.ContainsFunc(u.items, func(b *item) bool {
				return !b.isNoError() && b.match != nil && slices.ContainsFunc(b.outline().arguments(), sameAs(value))
			})
		})
	}
	return slices.DeleteFunc(slices.Clone(values), func(value *term.Term) bool {
		if value.IsZero() || u.twin.feeds(value) || u.own().values[value.Hash] == nil || slices.ContainsFunc(unused, sameAs(value)) {
			return true
		}
		if fresh == nil {
			fresh = freshValues(u)
		}
		return value.Op == term.Name && c.symbols.gone(value.Name) || slices.ContainsFunc(fresh, func(other *term.Term) bool {
			kind := replaced
			if value.Op == term.Name && other.Op == term.Name {
				kind = renamed
			}
			return c.keepsValue(edit{kind: kind, old: value, new: other})
		})
	})
}

// freshValues returns the inputs of a case's twin that the case did not have.
func freshValues(u *unit) []*term.Term {
	fresh := []*term.Term{}
	for _, value := range u.twin.own().values {
		if !u.feeds(value) {
			fresh = append(fresh, value)
		}
	}
	return fresh
}

// changesZeroInput reports whether a row whose only inputs were zero values, such as "" or 0, now has others.
func changesZeroInput(u *unit) bool {
	if squashed(u.At) == squashed(u.twin.At) {
		return false
	}
	return slices.ContainsFunc(editsBetween(u.Row, u.twin.Row), func(e edit) bool {
		return e.kind == replaced && e.old != nil && e.new != nil && e.old.IsBlank() && !e.old.Is(false) && !e.new.IsBlank() && !e.new.Wanted &&
			e.new.Rank == term.Constant && slices.ContainsFunc(leaves(e.new), u.twin.feeds) && isArgument(e.old, u)
	})
}

func isArgument(value *term.Term, u *unit) bool {
	return slices.ContainsFunc(u.Steps, func(step *term.Term) bool { return step.Op == term.Call && slices.Contains(step.Args[1:], value) })
}

// carriedOver reports whether an input only gained words, or was replaced throughout its test.
func carriedOver(value *term.Term, u *unit) bool {
	if slices.ContainsFunc(freshValues(u), func(other *term.Term) bool { return extends(other, value) }) {
		return true
	}
	replacedTokens := tokens(value).minus(tokens(u.twin.rowInputs()...))
	if u.Row == nil || len(replacedTokens) == 0 {
		return false
	}
	uses := 0
	for _, row := range u.parent.children {
		if replacedTokens.meets(tokens(row.rowInputs()...)) {
			if uses++; row.settled || row.twin == nil || replacedTokens.meets(tokens(row.twin.rowInputs()...)) {
				return false
			}
		}
	}
	return uses > 1
}

// isPlainInput reports whether a value is a column of its row, or an element
// of one, and not a detail of a fixture.
func isPlainInput(value *term.Term, u *unit) bool {
	if text, _ := value.Text(); strings.Count(text, "\n") > maxPlainLines && !u.At.Encloses(value.At) {
		return false
	}
	isColumn := func(column *term.Term) bool {
		if column.Op == term.Field {
			// A column that left the table was a part of a signature or of the set-up.
			if u.twin.Row != nil && columnsOf(u.twin.Row).Layout != nil && term.Member(columnsOf(u.twin.Row), column.Name).Op == term.Select &&
				len(columnsOf(u.twin.Row).Layout.Fields.List) < len(columnsOf(u.Row).Layout.Fields.List) {
				return false
			}
			column = column.Args[0]
		}
		for column = column.Origin(); wrappedIn(column) != nil; {
			column = wrappedIn(column)
		}
		return column == value || column.Op == term.List && slices.Contains(column.Args, value) ||
			slices.Contains(leaves(column), value) && slices.ContainsFunc(u.items, func(b *item) bool {
				call := b.outline().call()
				return call != nil && !column.HasFunc && len(leaves(column)) <= maxPlainValues &&
					slices.ContainsFunc(call.Args[1:], func(arg *term.Term) bool { return arg.Core == column.Core })
			})
	}
	columns := columnsOf(u.Row)
	if columns.Op != term.List && columns.Layout == nil {
		return isColumn(columns) || slices.ContainsFunc(columns.Args, func(field *term.Term) bool { return len(field.Args) == 1 && field.Args[0] == value })
	}
	return slices.ContainsFunc(columns.Args, isColumn) || u.Row.Op == term.Pair && u.Row.Args[1] == value
}

// An argument is a fixture if it is made of more values than this, or is a longer text that is declared apart from its row.
const maxPlainValues, maxPlainLines = 6, 10

func columnsOf(row *term.Term) *term.Term {
	if row.Op == term.Pair {
		row = row.Args[0]
	}
	return row.Origin()
}

// noteArguments notes a check outside a table that calls the code with other constants than before.
func (c *comparison) noteArguments(b, h *item) {
	if b.unit.Row != nil || b.isNoError() || b.Subject.Core == h.Subject.Core || b.unit.twin == nil {
		return
	}
	old, current := b.outline().call(), h.outline().call()
	now := h.outline().arguments()
	gone := slices.DeleteFunc(b.outline().arguments(), func(value *term.Term) bool {
		return slices.ContainsFunc(now, sameAs(value))
	})
	if current != nil && len(gone) > 0 && old.At.Node != nil && current.At.Node != nil && slices.ContainsFunc(c.realEdits(old, current), isConstantEdit) {
		l := loss{rule: finding.CaseRemoved, note: true, unit: b.unit, at: current.At, old: old.At, before: old.At.Text(), after: current.At.Text(), content: old.String() + current.String(),
			message: fmt.Sprintf("%s calls %s with other arguments", b.unit.Name, old.Args[0].Name)}
		if l.before == l.after {
			c.showEdit(&l)
		}
		c.lose(l)
	}
}
