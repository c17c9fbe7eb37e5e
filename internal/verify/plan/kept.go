package plan

import (
	"cmp"
	"go/ast"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/settings"
)

// A Kept is what the head has of one of the base's tests.
type Kept struct {
	// Successors are the head's test of its name, or else those with new names that hold most of its lines.
	Successors []*Test
	// PicksSubtests is set if the changed code may have a say in which subtests start.
	PicksSubtests bool
	// Spelled holds, for such a test, the texts that its source has on both sides, as go test would print them in a name.
	Spelled []string
}

// Kept returns those that the head still has of the selected tests, and of the tests that the changed code could keep from running.
func (plan Plan) Kept(c change.Change, s settings.Settings) (map[*Test]Kept, error) {
	base, head := load.Sides(c)
	old, now := newPlanner(c, s, base, head), newPlanner(c, s, head, base)
	old.follows = func(name string) bool { return importsTesting(old.base.file(name)) }
	gated, picking := old.gates(old.changedCode(plan))
	old.touch(gated, Cause{})
	picks := reach(picking, old.users)
	selected := map[string][]*Test{}
	for _, p := range plan.Packages {
		selected[p.Dir] = p.Tests
	}
	for dir, f := range old.folders {
		isSelected := func(t *Test) bool { return slices.ContainsFunc(selected[dir], t.isNamesake) }
		if more := slices.DeleteFunc(old.selected(f), isSelected); len(more) > 0 {
			selected[dir] = slices.Concat(selected[dir], more)
		}
	}
	kept := map[*Test]Kept{}
	for dir, tests := range selected {
		before, after := old.folder(dir), now.folder(dir)
		known, current := before.tests(), after.tests()
		renamed := slices.DeleteFunc(slices.Clone(current), func(t *Test) bool { return slices.ContainsFunc(known, t.isNamesake) })
		for _, t := range tests {
			k := Kept{Successors: sets.Where(current, t.isNamesake)}
			if len(k.Successors) == 0 {
				k.Successors = sets.Where(renamed, func(other *Test) bool { return other.holdsMostOf(t) })
			}
			if len(k.Successors) == 0 || t.Group {
				continue
			}
			k.PicksSubtests = slices.ContainsFunc(picks, func(p *piece) bool { return p.test != nil && p.test.Dir() == dir && t.isNamesake(p.test) })
			if k.PicksSubtests {
				was, is := before.texts(t.Name), after.texts(k.Successors[0].Name)
				maps.DeleteFunc(was, func(text string, n int) bool { return is[text] < n })
				k.Spelled = slices.Sorted(maps.Keys(was))
			}
			kept[t] = k
		}
	}
	return kept, cmp.Or(base.Err(), head.Err())
}

// texts counts the string literals of the declaration called key, and of those in f that it uses.
func (f *folder) texts(key string) map[string]int {
	counts := map[string]int{}
	for _, p := range reach(f.declaring[key], f.usedBy) {
		for n := range ast.Preorder(p.Node) {
			if literal, ok := n.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				text, _ := strconv.Unquote(literal.Value) // The parser has accepted it.
				counts[strings.ReplaceAll(text, " ", "_")]++
			}
		}
	}
	return counts
}

func (f *folder) usedBy(p *piece) (used []*piece) {
	for name := range p.mentions {
		used = append(used, f.declaring[name]...)
	}
	return used
}

// Dir returns the folder of t's package.
func (t *Test) Dir() string { return path.Dir(t.File.Path) }

func (t *Test) holdsMostOf(other *Test) bool {
	lines, text := strings.Split(strings.ReplaceAll(other.Text(), other.Name, t.Name), "\n"), t.Text()
	all := len(lines)
	return 2*len(slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(text, strings.TrimSpace(line)) })) < all
}

func (t *Test) isNamesake(other *Test) bool { return t.Name == other.Name }

// tests returns a folder's tests that can be asked for by name.
func (f *folder) tests() (tests []*Test) {
	for _, p := range f.pieces {
		if p.test != nil && p.test.Node == p.Node && !p.test.Group {
			tests = append(tests, p.test)
		}
	}
	return tests
}
