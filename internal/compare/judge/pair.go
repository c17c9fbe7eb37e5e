package judge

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
type pairKey func(*unit) uint64

func text(s ...string) uint64 { return term.HashString(strings.Join(s, "\x00")) }

func byContent(u *unit) uint64 {
	if len(u.items)+len(u.Steps)+len(u.children) == 0 {
		_, body, _ := bytes.Cut(squash(u.At), []byte("{"))
		return term.Mix(u.content, term.HashBytes(body))
	}
	return u.content
}

func byPlace(u *unit) uint64 {
	return text(u.dir, u.Decl.File.Package, u.Name, u.Decl.File.Constraint.String())
}
func byFolder(u *unit) uint64 { return text(u.dir, u.Name) }
func byName(u *unit) uint64   { return text(u.Name) }

// byLabel lets a suite or a container be renamed.
func byLabel(u *unit) uint64 {
	if u.Label == "" {
		return 0
	}
	if u.parent == nil && u.Decl.Recv != "" {
		return text(u.Decl.Names[0])
	}
	return text(u.Label)
}

// keepsName reports whether a case's twin has its label, or a test's twin has that with more words.
func (u *unit) keepsName() bool {
	more, extended := strings.CutPrefix(u.twin.Label, u.Label)
	return byLabel(u) == byLabel(u.twin) || u.parent == nil && extended && u.Kind == analyzer.Function && analyzer.HasTestPrefix(more, "")
}

func (c *comparison) byRowInputs(u *unit) (sum uint64) {
	for _, value := range c.rowInputs(u) {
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

func byRow(u *unit) uint64 {
	if u.Row == nil {
		return 0
	}
	return u.Row.Hash
}

func bySource(u *unit) uint64 { return squashed(u.At) }

// butForRenames keys a test by the words of its body, but for the names that left or came in the production code.
func (c *comparison) butForRenames(u *unit) uint64 {
	if u.Decl.Func() == nil || u.Decl.Func().Body == nil {
		return 0
	}
	var words []string
	for n := range ast.Preorder(u.Decl.Func().Body) {
		switch n := n.(type) {
		case *ast.BasicLit:
			words = append(words, n.Value)
		case *ast.Ident:
			if !c.objects.IsGoneFromProduction(n.Name) && !c.objects.IsNewInProduction(n.Name) {
				words = append(words, n.Name)
			}
		}
	}
	return text(words...)
}

func inFolder(u *unit) uint64 { return text(u.dir) }

// asExpectation matches the rows of a list of expected values, which have no inputs to tell them apart.
func (c *comparison) asExpectation(u *unit) uint64 {
	if u.Row == nil || u.Label != "" || len(c.rowInputs(u)) > 0 {
		return 0
	}
	return 1
}

func unpaired(units []*unit) []*unit {
	return slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return u.twin != nil || u.settled })
}

// pairBy pairs the units that have equal keys, in order, trying each key in turn.
func pairBy(base, head []*unit, keys ...pairKey) {
	for _, key := range keys {
		if base, head = unpaired(base), unpaired(head); len(base) == 0 || len(head) == 0 {
			return
		}
		waiting := map[uint64][]*unit{}
		for _, h := range head {
			if k := key(h); k != 0 {
				waiting[k] = append(waiting[k], h)
			}
		}
		for _, b := range base {
			if k := key(b); len(waiting[k]) > 0 {
				b.twin, waiting[k][0].twin, waiting[k] = waiting[k][0], b, waiting[k][1:]
			}
		}
	}
}

// pairCases finds each base case's twin: among the tests first, then within each pair, then anywhere.
func (c *comparison) pairCases() {
	isTest := func(u *unit) bool { return u.Kind != "" }
	baseTests, baseOthers := partition(c.base.roots, isTest)
	headTests, headOthers := partition(c.head.roots, isTest)
	pairBy(baseOthers, headOthers, mixed(byPlace, byContent), byPlace, byFolder)
	pairBy(baseTests, headTests, mixed(byPlace, byContent), mixed(byName, byContent), mixed(inFolder, byContent),
		byPlace, byFolder, byContent, mixed(inFolder, byLabel), mixed(inFolder, c.butForRenames))
	for _, b := range c.base.roots {
		c.pairWithin(b)
	}
	// What is left was renamed and edited, or moved into or out of a table.
	for range 2 {
		base, head := unpaired(slices.Collect(all(baseTests))), unpaired(slices.Collect(all(headTests)))
		pairBy(base, head, func(u *unit) uint64 {
			if u.Row != nil {
				return byContent(u)
			}
			return 0
		})
		pairSimilar(unpaired(base), unpaired(head))
		pairBy(base, head, func(u *unit) uint64 {
			if u.parent == nil {
				return byName(u)
			}
			return 0
		})
		for _, b := range base {
			c.pairWithin(b)
		}
	}
}

func partition(units []*unit, test func(*unit) bool) (yes, no []*unit) {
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
func asWritten(u *unit) uint64 {
	var variables []string
	if u.Row != nil && u.Row.Rank == term.Observed {
		variables = []string{u.Row.Var}
	}
	return term.Mix(u.content, text(append(variables, strings.Replace(string(squash(u.At)), strings.Join(strings.Fields(u.Label), ""), "", 1))...))
}

func (c *comparison) pairWithin(b *unit) {
	h := b.twin
	if h == nil || b.settled {
		return
	}
	if b.content == h.content && b.names == h.names && (b.parent == nil || b.parent.twin == h.parent) {
		for u := range all([]*unit{b, h}) {
			u.settled = true
		}
		return
	}
	pairBy(b.children, h.children, mixed(byLabel, byContent), asWritten, byContent,
		mixed(bySource, byLabel), mixed(bySource, byRow), mixed(byLabel, c.byRowInputs), c.byRowInputs)
	settleDuplicates(b.children)
	pairBy(b.children, h.children, byLabel, c.asExpectation, bySource)
	pairSimilar(unpaired(b.children), unpaired(h.children))
	for _, child := range b.children {
		c.pairWithin(child)
	}
}

// settleDuplicates lets identical rows of one table count once.
func settleDuplicates(rows []*unit) {
	left := unpaired(rows)
	if len(left) == 0 {
		return
	}
	present := map[uint64]bool{}
	for _, row := range rows {
		if row.Row != nil && row.twin != nil {
			present[asWritten(row)] = true
		}
	}
	for _, row := range left {
		if present[asWritten(row)] {
			for u := range row.all() {
				u.settled = true
			}
		}
	}
}

const (
	// alike is the share of what two cases use that they must have in common.
	alike = 0.5
	// labelWeight is what having one name adds to that.
	labelWeight = 0.25
	// A feature that more cases than this have cannot single one out, and is too slow to follow.
	commonplace = 50
)

// pairSimilar pairs the units that use much the same values and functions, the closest first.
func pairSimilar(base, head []*unit) {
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
		b, h  *unit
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
			if score := similarity(b, head[i]); score >= alike {
				candidates = append(candidates, candidate{b, head[i], score})
			}
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(y.score, x.score) })
	for _, c := range candidates {
		if c.b.twin == nil && c.h.twin == nil {
			c.b.twin, c.h.twin = c.h, c.b
		}
	}
}

// similarity counts what the base case had more than what the head case gained.
func similarity(b, h *unit) float64 {
	had, has := b.features(), h.features()
	common := 0
	for _, feature := range had {
		if _, found := slices.BinarySearch(has, feature); found {
			common++
		}
	}
	score := float64(common) / (float64(len(had)) + float64(len(has)-common)/4)
	if byLabel(b) != 0 && byLabel(b) == byLabel(h) {
		score += labelWeight
	}
	if (len(b.children) == 0) != (len(h.children) == 0) {
		score -= 0.1
	}
	return score
}
