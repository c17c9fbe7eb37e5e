package pair

import (
	"cmp"
	"iter"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
)

// A Unit is a case, with what the comparison has learned about it.
type Unit struct {
	*check.Case
	Dir      string
	Parent   *Unit
	Children []*Unit
	Items    []*Item
	Runs     []*check.Check // of suites, which are compared apart
	Twin     *Unit          // on the other side; several base units may share one
	Settled  bool           // it is the same on both sides, or repeats a sibling

	content  uint64       // of all that it does, cases within it included, but not its names
	names    uint64       // of the variables that its checks are about
	itself   uint64       // both, without the cases within it
	inputs   []*term.Term // see RowInputs
	spare    []*Item      // see SpareItems
	bypassed []bypassed   // see BypassOf
	known    []uint64     // see features
}

// An Item is a check, with what the comparison has learned about it.
type Item struct {
	*check.Check
	Unit  *Unit
	Prior uint64 // the step before it
	setUp uint64 // all the steps before it
	Match *Item  // on the other side

	text, shape uint64 // see ByText and byShape
	judged      *Item  // the last check that it was held against, with the verdict
	verdict     prove.Verdict
	gaps        map[*Item]prove.Gap // of all the verdicts so far
}

// All yields the units and the cases within them, parents first.
func All(roots []*Unit) iter.Seq[*Unit] {
	var walk func(units []*Unit, yield func(*Unit) bool) bool
	walk = func(units []*Unit, yield func(*Unit) bool) bool {
		return !slices.ContainsFunc(units, func(u *Unit) bool { return !yield(u) || !walk(u.Children, yield) })
	}
	return func(yield func(*Unit) bool) { walk(roots, yield) }
}

// All yields u and the cases within it, parents first.
func (u *Unit) All() iter.Seq[*Unit] { return All([]*Unit{u}) }

// HoldsUnfollowed reports whether a row has a subtest that is the same on both sides, and so was not looked into.
func (u *Unit) HoldsUnfollowed() bool {
	for part := range u.All() {
		if part.Digest != 0 && u.Row != nil {
			return true
		}
	}
	return false
}

// SpareItems returns the checks of a head case that answer for none of the base's. It serves once they are all matched.
func (u *Unit) SpareItems() []*Item {
	if u.spare == nil {
		u.spare = append([]*Item{}, Unmatched(u.Items)...)
	}
	return u.spare
}

// keepOnlyHash frees a test that is too large to follow. It is the same on both sides, or it cannot be compared.
func (u *Unit) keepOnlyHash() {
	u.Children, u.Items, u.Case.Children, u.Checks, u.Steps, u.Bypassed = nil, nil, nil, nil, nil, nil
}

// Root returns the test that u is part of.
func (u *Unit) Root() *Unit {
	for u.Parent != nil {
		u = u.Parent
	}
	return u
}

// TwinSource returns where the twin stands, or the zero Source.
func (u *Unit) TwinSource() analyzer.Source {
	if u.Twin == nil {
		return analyzer.Source{}
	}
	return u.Twin.At
}

// IsProtected reports whether the check can fail its test, so that losing it matters.
// One that is skipped counts until the skip goes: it is there to be run again.
func (i *Item) IsProtected() bool {
	if i.Incidental || i.Relation == term.Anything {
		return false
	}
	never := check.Never(i.Conditions)
	return never == nil || never.Kind == check.Skip && i.Unit.Twin != nil && check.Never(i.Unit.Twin.Conditions) != nil
}

func newUnit(c *check.Case, parent *Unit, dir string) *Unit {
	u := &Unit{Case: c, Dir: dir, Parent: parent, Settled: c.Digest != 0}
	setUp := append(make([]uint64, 0, len(c.Steps)+1), c.Digest)
	if c.Row != nil {
		setUp[0] += c.RowHash()
	}
	for i, step := range c.Steps {
		setUp = append(setUp, term.Mix(setUp[i], step.Hash))
	}
	u.content = term.Mix(setUp[len(c.Steps)], check.ConditionsHash(c.Conditions)+c.ReactionsHash())
	if c.Truncated { // what was not followed is not known to be the same
		u.content = term.Mix(u.content, c.At.TextHash())
	}
	for _, ch := range c.Checks {
		if ch.Relation == term.Runs {
			u.Runs = append(u.Runs, ch)
			continue
		}
		i := &Item{Check: ch, Unit: u, setUp: setUp[ch.Step]}
		if ch.Step > 0 {
			i.Prior = c.Steps[ch.Step-1].Core
		}
		u.Items = append(u.Items, i)
		u.content += term.Mix(i.WholeHash(), i.setUp)
		u.names += term.Mix(i.Demand(), byVariable(i))
	}
	u.itself = term.Mix(u.content, u.names)
	for _, child := range c.Children {
		part := newUnit(child, u, dir)
		u.Children, u.content, u.names = append(u.Children, part), u.content+term.Mix(part.content, 1), u.names+part.names
	}
	return u
}

// InTest returns where the check stands in its test's own text.
func InTest(i *Item) analyzer.Source {
	if i.Via.Node != nil {
		return i.Via
	}
	return i.At
}

// HasOwnTwin reports whether a case's twin can be shown as its new version: it is not another's, and no mere look-alike in another test.
func (u *Unit) HasOwnTwin() bool {
	if u.Twin == nil || u.Twin.Twin != nil && u.Twin.Twin != u {
		return false
	}
	if u.Kind == "" && u.Decl.Key() == "_" { // Its name says nothing.
		return u.Decl.File.Path == u.Twin.Decl.File.Path
	}
	return u.Root().Twin == nil || u.Root().Twin.Root() == u.Twin.Root()
}

// Heir returns a case's twin, or else the head's case that took in a part of it, or nil.
func (u *Unit) Heir() *Unit {
	for part := range u.All() {
		switch {
		case part.Twin != nil && part == u:
			return part.Twin
		case part.Twin != nil:
			return cmp.Or(part.Twin.Parent, part.Twin)
		}
	}
	return nil
}
