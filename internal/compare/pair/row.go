package pair

import (
	"slices"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
)

// RowInputs returns the values of a row that reach the code under test.
func (c *Change) RowInputs(u *Unit) []*term.Term {
	if u.Row != nil && u.inputs == nil {
		isUnused := func(t *term.Term) bool {
			return t.IsZero() || !c.Prover.Feeds(u.Case, t) || t.Is(true) && !c.Prover.FeedsItself(u.Case, t)
		}
		u.inputs = slices.DeleteFunc(append([]*term.Term{}, prove.Leaves(u.Row)...), isUnused)
		if u.Row.HasFunc { // what its functions return is in no term of the row
			isElsewhere := func(t *term.Term) bool {
				return t.IsZero() || t.At.Node == nil || !u.At.Encloses(t.At) || slices.Contains(u.inputs, t)
			}
			u.inputs = append(u.inputs, slices.DeleteFunc(slices.Clone(c.Prover.Inputs(u.Case).Values), isElsewhere)...)
		}
	}
	return u.inputs
}

// ArgumentsOf returns the constants that the test passes straight to the call that a subject comes from.
func ArgumentsOf(i *Item) (found []*term.Term) {
	if call := prove.CallOf(i.Subject); call != nil {
		for _, operand := range prove.Operands(call) {
			if operand.Origin().Rank <= term.Built {
				found = append(found, prove.Leaves(operand.Origin())...)
			}
		}
	}
	return found
}

// ValueOfRow returns a row as it is written, without its key if the table is a map.
func ValueOfRow(u *Unit) *term.Term {
	if u.Row.Op == term.Pair {
		return u.Row.Args[0].Origin()
	}
	return u.Row.Origin()
}

// ColumnsOf returns a row's fields or elements, or the row itself if it has neither, and its key if it has one.
func ColumnsOf(u *Unit) []*term.Term {
	columns := []*term.Term{ValueOfRow(u)}
	if columns[0].Op == term.Struct || columns[0].Op == term.List {
		columns = slices.Clip(columns[0].Args)
	}
	if u.Row.Op == term.Pair {
		columns = append(columns, u.Row.Args[1])
	}
	return columns
}

// SameAs returns a test for the terms that are that value, whatever happened to it since it was made.
func SameAs(value *term.Term) func(*term.Term) bool {
	return func(t *term.Term) bool { return t.Core == value.Core }
}

// HasEditedRow reports whether a row and its twin differ in more than their names and layout.
func (u *Unit) HasEditedRow() bool {
	hasRows := u.Row != nil && u.Twin != nil && u.Twin.Row != nil
	return hasRows && !u.At.ReadsAs(u.Twin.At) && u.RowHash() != u.Twin.RowHash()
}
