// Package pair expands test code into cases and checks, and finds for each of the base its counterpart in the head.
//
// Names and likeness choose the pairs. They never decide that a check is kept: only a proof does.
//
// Its words:
//
//	unit       a case, with what is known of it: a test, a subtest, a row or a seed
//	item       a check, likewise
//	twin       a unit's counterpart on the other side
//	match      an item's
//	settled    of a unit: the model is the same on both sides
//	protected  of an item: it can fail its test, so losing it matters
package pair

import (
	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/account"
	"github.com/testguard/testguard/internal/compare/cancel"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/compare/prove"
)

// A Change is a change with its cases and checks, each paired with its counterpart if it has one.
type Change struct {
	*cancel.Change
	Base, Head *Side
	Objects    *correspond.Objects
	Prover     *prove.Prover
}

// A Side is what the base or the head checks.
type Side struct {
	*cancel.Side
	Roots         []*Unit // what its declarations expand to, less what cancels then
	Cases, Checks int     // with what cancels
	Marks         account.Marks

	reached map[*analyzer.Decl]bool // what holds the checks
}

// New expands what is left of a change, and pairs it.
func New(left *cancel.Change, objects *correspond.Objects) *Change {
	c := &Change{
		Change: left, Objects: objects, Prover: prove.New(objects),
		Base: &Side{Side: left.Base, reached: map[*analyzer.Decl]bool{}},
		Head: &Side{Side: left.Head, reached: map[*analyzer.Decl]bool{}},
	}
	c.expand()
	c.pairCases()
	c.matchChecks()
	return c
}
