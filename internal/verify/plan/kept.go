package plan

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/settings"
)

var (
	skips    = regexp.MustCompile(`Skip(f|Now|If\w*|Unless\w*)?\(`)
	bailsOut = regexp.MustCompile(`\breturn\b|Exit\(0\)`)
)

// Kept returns the selected tests that the head still has, and in packages whose code changes, those that can skip.
// Each comes with the head's test of its name, or else those with new names that hold most of its lines.
func (plan Plan) Kept(c change.Change, s settings.Settings) (map[*Test][]*Test, error) {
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
	kept := map[*Test][]*Test{}
	for dir, tests := range selected {
		before, after := old.folder(dir).tests(), now.folder(dir).tests()
		renamed := slices.DeleteFunc(slices.Clone(after), func(t *Test) bool { return slices.ContainsFunc(before, t.isNamesake) })
		for _, t := range tests {
			successors := slices.DeleteFunc(slices.Clone(after), func(other *Test) bool { return !t.isNamesake(other) })
			if len(successors) == 0 {
				successors = slices.DeleteFunc(slices.Clone(renamed), func(other *Test) bool { return !other.holdsMostOf(t) })
			}
			if len(successors) > 0 && !t.Group {
				kept[t] = successors
			}
		}
	}
	return kept, cmp.Or(base.Err(), head.Err())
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
