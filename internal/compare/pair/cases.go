package pair

import (
	"bytes"
	"cmp"
	"go/ast"
	"maps"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A pairKey gives the units that may be paired the same number, and 0 to those that it says nothing of.
type pairKey func(*Unit) uint64

func text(s ...string) uint64 { return term.HashString(strings.Join(s, "\x00")) }

func byContent(u *Unit) uint64 {
	if len(u.Items)+len(u.Steps)+len(u.Children) == 0 {
		_, body, _ := bytes.Cut(u.At.Squashed(), []byte("{"))
		return term.Mix(u.content, term.HashBytes(body))
	}
	return u.content
}

func byPlace(u *Unit) uint64 {
	return text(u.Dir, u.Decl.File.Package, u.Name, u.Decl.File.Constraint.String())
}
func byFolder(u *Unit) uint64 { return text(u.Dir, u.Name) }
func byName(u *Unit) uint64   { return text(u.Name) }

// ByLabel lets a suite or a container be renamed.
func ByLabel(u *Unit) uint64 {
	if u.Label == "" {
		return 0
	}
	if u.Parent == nil && u.Decl.Recv != "" {
		return text(u.Decl.Names[0])
	}
	return text(u.Label)
}

// KeepsName reports whether a case's twin has its label, or a test's twin has that with more words.
func (u *Unit) KeepsName() bool {
	more, extended := strings.CutPrefix(u.Twin.Label, u.Label)
	return ByLabel(u) == ByLabel(u.Twin) || u.Parent == nil && extended && u.Kind == analyzer.Function && analyzer.HasTestPrefix(more, "")
}

// ByRowInputs gives the same key to rows that give the code the same values.
func (c *Change) ByRowInputs(u *Unit) (sum uint64) {
	for _, value := range c.RowInputs(u) {
		sum += value.Core
	}
	return sum
}

// mixed returns the key that is equal when all of the keys are, and 0 when any is.
func mixed[T any](keys ...func(T) uint64) func(T) uint64 {
	return func(t T) (h uint64) {
		for _, key := range keys {
			k := key(t)
			if k == 0 {
				return 0
			}
			h = term.Mix(h, k)
		}
		return h
	}
}

func byRow(u *Unit) uint64 {
	if u.Row == nil {
		return 0
	}
	return u.Row.Hash
}

// byClaims tells apart the subtests that one helper runs under one name.
func byClaims(u *Unit) (sum uint64) {
	for _, i := range u.Items {
		sum += term.Mix(i.Subject.Core, i.Want.Core)
	}
	return sum
}

func bySource(u *Unit) uint64 { return u.At.TextHash() }

// butForRenames keys a test by the words of its body, but for the names that left or came in the production code.
func (c *Change) butForRenames(u *Unit) uint64 {
	if u.Decl.Func() == nil || u.Decl.Func().Body == nil {
		return 0
	}
	var words []string
	for n := range ast.Preorder(u.Decl.Func().Body) {
		switch n := n.(type) {
		case *ast.BasicLit:
			words = append(words, n.Value)
		case *ast.Ident:
			if !c.Objects.IsGoneFromProduction(n.Name) && !c.Objects.IsNewInProduction(n.Name) {
				words = append(words, n.Name)
			}
		}
	}
	return text(words...)
}

func inFolder(u *Unit) uint64 { return text(u.Dir) }

// AsExpectation matches the rows of a list of expected values, which have no inputs to tell them apart.
func (c *Change) AsExpectation(u *Unit) uint64 {
	if u.Row == nil || u.Label != "" || len(c.RowInputs(u)) > 0 {
		return 0
	}
	return 1
}

// Unpaired returns the units that have no twin and need one.
func Unpaired(units []*Unit) []*Unit {
	return slices.DeleteFunc(slices.Clone(units), func(u *Unit) bool { return u.Twin != nil || u.Settled })
}

// pairBy pairs the units that have equal keys, in order, trying each key in turn.
func pairBy(base, head []*Unit, keys ...pairKey) {
	for _, key := range keys {
		if base, head = Unpaired(base), Unpaired(head); len(base) == 0 || len(head) == 0 {
			return
		}
		waiting := map[uint64][]*Unit{}
		for _, h := range head {
			if k := key(h); k != 0 {
				waiting[k] = append(waiting[k], h)
			}
		}
		for _, b := range base {
			if k := key(b); len(waiting[k]) > 0 {
				b.Twin, waiting[k][0].Twin, waiting[k] = waiting[k][0], b, waiting[k][1:]
			}
		}
	}
}

// pairCases finds each base case's twin: among the tests first, then within each pair, then anywhere.
func (c *Change) pairCases() {
	isTest := func(u *Unit) bool { return u.Kind != "" }
	baseTests, baseOthers := partition(c.Base.Roots, isTest)
	headTests, headOthers := partition(c.Head.Roots, isTest)
	pairBy(baseOthers, headOthers, mixed(byPlace, byContent), byPlace, byFolder)
	pairBy(baseTests, headTests, mixed(byPlace, byContent), mixed(byName, byContent), mixed(inFolder, byContent),
		byPlace, byFolder, byContent, mixed(inFolder, ByLabel), mixed(inFolder, c.butForRenames))
	for _, b := range c.Base.Roots {
		c.pairWithin(b)
	}
	// What is left was renamed and edited, or moved into or out of a table.
	for range 2 {
		base, head := Unpaired(slices.Collect(All(baseTests))), Unpaired(slices.Collect(All(headTests)))
		pairBy(base, head, func(u *Unit) uint64 {
			if u.Row != nil {
				return byContent(u)
			}
			return 0
		})
		pairSimilar(Unpaired(base), Unpaired(head))
		pairBy(base, head, func(u *Unit) uint64 {
			if u.Parent == nil {
				return byName(u)
			}
			return 0
		})
		for _, b := range base {
			c.pairWithin(b)
		}
	}
}

func partition(units []*Unit, test func(*Unit) bool) (yes, no []*Unit) {
	for _, u := range units {
		if test(u) {
			yes = append(yes, u)
		} else {
			no = append(no, u)
		}
	}
	return yes, no
}

// asWritten tells rows apart by all but their names. Their text has the types and variables that their values lack.
func asWritten(u *Unit) uint64 {
	var variables []string
	if u.Row != nil && u.Row.Rank == term.Observed {
		variables = []string{u.Row.Var}
	}
	return term.Mix(u.content, text(append(variables, strings.Replace(string(u.At.Squashed()), strings.Join(strings.Fields(u.Label), ""), "", 1))...))
}

func (c *Change) pairWithin(b *Unit) {
	h := b.Twin
	if h == nil || b.Settled {
		return
	}
	if b.content == h.content && b.names == h.names && (b.Parent == nil || b.Parent.Twin == h.Parent) {
		for u := range All([]*Unit{b, h}) {
			u.Settled = true
		}
		return
	}
	pairBy(b.Children, h.Children, mixed(ByLabel, byContent), asWritten, byContent,
		mixed(bySource, ByLabel, byClaims), mixed(bySource, ByLabel), mixed(bySource, byRow), mixed(ByLabel, c.ByRowInputs), c.ByRowInputs)
	settleDuplicates(b.Children)
	pairBy(b.Children, h.Children, ByLabel, c.AsExpectation, bySource)
	pairSimilar(Unpaired(b.Children), Unpaired(h.Children))
	for _, child := range b.Children {
		c.pairWithin(child)
	}
}

// settleDuplicates lets identical rows of one table count once.
func settleDuplicates(rows []*Unit) {
	left := Unpaired(rows)
	if len(left) == 0 {
		return
	}
	present := map[uint64]bool{}
	for _, row := range rows {
		if row.Row != nil && row.Twin != nil {
			present[asWritten(row)] = true
		}
	}
	for _, row := range left {
		if present[asWritten(row)] {
			for u := range row.All() {
				u.Settled = true
			}
		}
	}
}

const (
	// alike is the share of what two cases use that they must have in common.
	alike = 0.5
	// labelWeight is what having one name adds to that.
	LabelWeight = 0.25
	// A feature that more cases than this have cannot single one out, and is too slow to follow.
	commonplace = 50
)

// pairSimilar pairs the units that use much the same values and functions, the closest first.
func pairSimilar(base, head []*Unit) {
	if len(base) == 0 || len(head) == 0 {
		return
	}
	having := map[uint64][]int{}
	for i, h := range head {
		for _, feature := range h.features() {
			having[feature] = append(having[feature], i)
		}
	}
	type candidate struct {
		b, h  *Unit
		score float64
	}
	var candidates []candidate
	for _, b := range base {
		near := map[int]bool{}
		for _, feature := range b.features() {
			if len(having[feature]) <= commonplace {
				for _, i := range having[feature] {
					near[i] = true
				}
			}
		}
		for _, i := range slices.Sorted(maps.Keys(near)) {
			if score := Similarity(b, head[i]); score >= alike {
				candidates = append(candidates, candidate{b, head[i], score})
			}
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(y.score, x.score) })
	for _, c := range candidates {
		if c.b.Twin == nil && c.h.Twin == nil {
			c.b.Twin, c.h.Twin = c.h, c.b
		}
	}
}

// Similarity counts what the base case had more than what the head case gained.
func Similarity(b, h *Unit) float64 {
	had, has := b.features(), h.features()
	common := 0
	for _, feature := range had {
		if _, found := slices.BinarySearch(has, feature); found {
			common++
		}
	}
	score := float64(common) / (float64(len(had)) + float64(len(has)-common)/4)
	if ByLabel(b) != 0 && ByLabel(b) == ByLabel(h) {
		score += LabelWeight
	}
	if (len(b.Children) == 0) != (len(h.Children) == 0) {
		score -= 0.1
	}
	return score
}
