package testdiff

import (
	"fmt"
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/load"
)

// compareColumns takes a row's word for it that a column such as want is an
// expected value, where it reaches its check by a way that cannot be followed.
func (c *comparison) compareColumns(u *unit) {
	h := u.twin
	if h == nil || u.Row == nil || h.Row == nil || u.Row.Hash == h.Row.Hash || u.Kind == "" || check.Never(u.Conditions) != nil {
		return
	}
	was, is := columnsOf(u.Row), columnsOf(h.Row)
	for _, column := range was.Args {
		if column.Op != term.Field || !check.SoundsExpected(column.Name) || !is.Sets(column.Name) {
			continue
		}
		old, current := column.Args[0], term.Member(is, column.Name)
		if old.Hash == current.Hash || old.HasFunc || u.isJudged(column) {
			continue
		}
		about := func(u *unit) *item {
			return &item{unit: u, Check: &check.Check{Claim: check.Claim{Subject: term.NewName("", column.Name), Want: old}, At: u.At}}
		}
		drift, edits := c.driftOf(old, current, about(u), about(h))
		if drift == moved && slices.ContainsFunc(edits, isConstantEdit) {
			c.lose(loss{rule: finding.ExpectationChanged, unit: u, at: h.At, old: u.At, before: u.At.Text(), after: h.At.Text(),
				message: fmt.Sprintf("%s has another value for %s", u.Name, column.Name)})
			return
		}
	}
}

// isJudged reports whether a column is the expected side of a check or decides on one, or its row has no use for it.
func (u *unit) isJudged(column *term.Term) bool {
	value := column.Args[0].Origin()
	if _, isFlag := value.Truth(); isFlag {
		return true
	}
	for part := range u.all() {
		if slices.ContainsFunc(part.items, func(i *item) bool { return i.Want.Origin() == value }) ||
			slices.ContainsFunc(part.Bypassed, func(b check.Bypass) bool { return load.Mentions(b.Code.Bytes(), column.Name) }) {
			return true
		}
	}
	return false
}
