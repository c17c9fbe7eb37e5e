package judge

import (
	"iter"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
)

// A unit is a case, with what the comparison has learned about it.
type unit struct {
	*check.Case
	dir      string
	parent   *unit
	children []*unit
	items    []*item
	runs     []*check.Check // of suites, which runners.go compares

	content   uint64                       // of all that it does, cases within it included, but not its names
	names     uint64                       // of the variables that its checks are about
	itself    uint64                       // both, without the cases within it
	twin      *unit                        // on the other side; several base units may share one
	settled   bool                         // it is the same on both sides, or repeats a sibling
	inputs    []*term.Term                 // see rowInputs
	words     prove.Words                  // see wordsOf
	uses      map[string]wordUse           // see usesOfWords
	edit      *shownEdit                   // see showEdit
	spare     []*item                      // see spareItems
	keptAt    map[[2]analyzer.Source]*item // see editedCheck
	unchecked map[callee][]*term.Term      // see uncheckedCalls
	bypassed  []bypassed                   // see bypassOf
	demands   []*check.Check               // see isRuledOut
	known     []uint64                     // see features
}

// An item is a check, with what the comparison has learned about it.
type item struct {
	*check.Check
	unit  *unit
	prior uint64 // the step before it
	setUp uint64 // all the steps before it
	match *item  // on the other side

	text, shape uint64 // see byText and byShape
	judged      *item  // the last check that it was held against, with the verdict
	verdict     prove.Verdict
	gaps        map[*item]prove.Gap // of all the verdicts so far
}

func all(roots []*unit) iter.Seq[*unit] {
	var walk func(units []*unit, yield func(*unit) bool) bool
	walk = func(units []*unit, yield func(*unit) bool) bool {
		return !slices.ContainsFunc(units, func(u *unit) bool { return !yield(u) || !walk(u.children, yield) })
	}
	return func(yield func(*unit) bool) { walk(roots, yield) }
}

func (u *unit) all() iter.Seq[*unit] { return all([]*unit{u}) }

// holdsUnfollowed reports whether a row has a subtest that is the same on both sides, and so was not looked into.
func (u *unit) holdsUnfollowed() bool {
	for part := range u.all() {
		if part.Digest != 0 && u.Row != nil {
			return true
		}
	}
	return false
}

// spareItems returns the checks of a head case that answer for none of the base's. It serves once they are all matched.
func (u *unit) spareItems() []*item {
	if u.spare == nil {
		u.spare = append([]*item{}, unmatched(u.items)...)
	}
	return u.spare
}

// keepOnlyHash frees a test that is too large to follow. It is the same on both sides, or it cannot be compared.
func (u *unit) keepOnlyHash() {
	u.children, u.items, u.Children, u.Checks, u.Steps, u.Bypassed = nil, nil, nil, nil, nil, nil
}

func (u *unit) root() *unit {
	for u.parent != nil {
		u = u.parent
	}
	return u
}

func (u *unit) twinSource() analyzer.Source {
	if u.twin == nil {
		return analyzer.Source{}
	}
	return u.twin.At
}

// isProtected reports whether the check can fail its test, so that losing it matters.
// One that is skipped counts until the skip goes: it is there to be run again.
func (i *item) isProtected() bool {
	if i.Incidental || i.Relation == term.Anything {
		return false
	}
	never := check.Never(i.Conditions)
	return never == nil || never.Kind == check.Skip && i.unit.twin != nil && check.Never(i.unit.twin.Conditions) != nil
}

func newUnit(c *check.Case, parent *unit, dir string) *unit {
	u := &unit{Case: c, dir: dir, parent: parent, settled: c.Digest != 0}
	setUp := append(make([]uint64, 0, len(c.Steps)+1), c.Digest)
	if c.Row != nil {
		setUp[0] += c.RowHash()
	}
	for i, step := range c.Steps {
		setUp = append(setUp, term.Mix(setUp[i], step.Hash))
	}
	u.content = term.Mix(setUp[len(c.Steps)], check.ConditionsHash(c.Conditions))
	if c.Truncated { // what was not followed is not known to be the same
		u.content = term.Mix(u.content, squashed(c.At))
	}
	for _, ch := range c.Checks {
		if ch.Relation == term.Runs {
			u.runs = append(u.runs, ch)
			continue
		}
		i := &item{Check: ch, unit: u, setUp: setUp[ch.Step]}
		if ch.Step > 0 {
			i.prior = c.Steps[ch.Step-1].Core
		}
		u.items = append(u.items, i)
		u.content += term.Mix(i.WholeHash(), i.setUp)
		u.names += term.Mix(i.Demand(), byVariable(i))
	}
	u.itself = term.Mix(u.content, u.names)
	for _, child := range c.Children {
		part := newUnit(child, u, dir)
		u.children, u.content, u.names = append(u.children, part), u.content+term.Mix(part.content, 1), u.names+part.names
	}
	return u
}
