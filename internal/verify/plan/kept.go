package plan

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/settings"
)

// A Kept is a folder's tests that a change may keep from running, although they are still there.
type Kept struct {
	Base, Head Package
	// Successors gives a test of the base the head's one of that name, or else all those with new names.
	Successors map[*Test][]*Test
}

var (
	skips    = regexp.MustCompile(`Skip(f|Now|If\w*|Unless\w*)?\(`)
	bailsOut = regexp.MustCompile(`\breturn\b|Exit\(0\)`)
)

// Kept returns the selected tests that the head still has, and in packages whose code changes, those that can skip.
func (plan Plan) Kept(c change.Change, s settings.Settings) (kept []Kept, _ error) {
	base, head := load.Sides(c)
	old, now := newPlanner(c, s, base, head), newPlanner(c, s, head, base)
	selected := map[string][]*Test{}
	for _, p := range plan.Packages {
		selected[p.Dir] = p.Tests
	}
	for _, f := range c.Files {
		if dir := path.Dir(f.Path); isCode(f.Path) && !plan.Old[f.Path] && !s.Excludes(f.Path) && old.folders[dir] == nil {
			old.touch(slices.DeleteFunc(slices.Clone(old.folder(dir).pieces), func(p *piece) bool {
				return !skips.Match(p.Bytes()) && (p.decl.Key() != "TestMain" || !bailsOut.Match(p.Bytes()))
			}), Cause{Path: f.Path})
			selected[dir] = append(slices.Clip(selected[dir]), slices.DeleteFunc(old.selected(old.folder(dir)), func(t *Test) bool {
				return slices.ContainsFunc(selected[dir], t.isNamesake)
			})...)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(selected)) {
		k := Kept{Package{Dir: dir}, Package{Dir: dir}, map[*Test][]*Test{}}
		before, after := old.folder(dir).tests(), now.folder(dir).tests()
		for _, t := range selected[dir] {
			successors := slices.DeleteFunc(slices.Clone(after), func(other *Test) bool { return !t.isNamesake(other) })
			if len(successors) == 0 {
				successors = slices.DeleteFunc(slices.Clone(after), func(other *Test) bool { return slices.ContainsFunc(before, other.isNamesake) })
			}
			if len(successors) > 0 && !t.Group {
				k.Base.Tests, k.Successors[t] = append(k.Base.Tests, t), successors
			}
		}
		all := slices.Concat(slices.Collect(maps.Values(k.Successors))...)
		if k.Head.Tests = slices.DeleteFunc(after, func(t *Test) bool { return !slices.Contains(all, t) }); len(all) > 0 {
			kept = append(kept, k)
		}
	}
	return kept, cmp.Or(base.Err(), head.Err())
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
