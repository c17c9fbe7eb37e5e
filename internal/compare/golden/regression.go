package golden

import (
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/settings"
)

// A slot is a file's place in a regression layout.
type slot struct {
	layout *settings.Regression
	name   string // "x/y", for suites/x/y.yaml and for exports/x/y.json
}

func regressionKind(s settings.Settings, name string) (slot, kind) {
	for i := range s.Regression {
		layout := &s.Regression[i]
		within := func(folder string) (slot, bool) {
			rest, ok := strings.CutPrefix(name, path.Clean(folder)+"/")
			return slot{layout, strings.TrimSuffix(rest, path.Ext(rest))}, ok
		}
		if at, ok := within(layout.Suites); ok && (path.Ext(name) == ".yaml" || path.Ext(name) == ".yml") {
			return at, suite
		}
		for _, folder := range layout.Goldens {
			if at, ok := within(folder); ok && !housekeeping(name) {
				return at, suiteGolden
			}
		}
	}
	return slot{}, unwatched
}

func (at slot) hasSuite(s *side) bool {
	name := path.Join(at.layout.Suites, at.name)
	return s.Entry(name+".yaml").Exists() || s.Entry(name+".yml").Exists()
}

// followSuites pairs the regression suites that are gone from their place, and
// their goldens. A harness records a golden that it does not find, so a suite
// that moves must take its goldens along, and must not gain any.
func (c *comparison) followSuites(deleted []pair, added []change.Entry) []pair {
	slotOf := func(name string) slot { at, _ := regressionKind(c.settings, name); return at }
	gone := sets.Where(deleted, func(p pair) bool { return p.kind == suite })
	arrived := sets.Where(added, func(e change.Entry) bool { return kindOf(c.settings, e.Path) == suite })
	pairs := c.match(gone, arrived)

	expected := map[string]bool{} // goldens that a moved suite brings along
	moved, origin, removed := map[slot]bool{}, map[slot]bool{}, map[slot]bool{}
	var goldens []pair
	for _, p := range pairs {
		from := slotOf(p.base.Path)
		if !p.head.Exists() {
			removed[from] = true
			continue
		}
		to := slotOf(p.head.Path)
		moved[to], origin[from] = true, from != to
		for _, folder := range from.layout.Goldens {
			old := c.base.Entry(path.Join(folder, from.name) + ".json")
			if name := path.Join(folder, to.name) + ".json"; old.Exists() && from != to {
				expected[name] = true
				goldens = append(goldens, pair{kind: suiteGolden, base: old, head: c.head.Entry(name)})
			}
		}
	}
	for _, p := range deleted {
		at := slotOf(p.base.Path)
		isPaired := origin[at] && path.Ext(p.base.Path) == ".json"
		// The loss of a suite stands for the loss of its goldens.
		if p.kind == suiteGolden && !removed[at] && !isPaired {
			goldens = append(goldens, p)
		}
	}
	hasNewSuite := func(at slot) bool { return !moved[at] && !at.hasSuite(c.base) && at.hasSuite(c.head) }
	unearned := sets.Where(added, func(e change.Entry) bool {
		at, k := regressionKind(c.settings, e.Path)
		return k == suiteGolden && !expected[e.Path] && !hasNewSuite(at)
	})
	for batch := range slices.Chunk(unearned, batchSize) {
		for i, after := range c.head.read(batch) {
			c.losses = append(c.losses, loss{
				rule: finding.GoldenChanged, severity: finding.Stop, path: batch[i].Path,
				what: "a regression golden was added without a new suite", edit: diff(content{}, after),
			})
		}
	}
	return append(pairs, goldens...)
}

// judgeSuite reports whether an edit of a suite is a finding, and completes l.
// The goldens pin a suite's outcome, so a step that is edited but checks nothing is a note.
func judgeSuite(l *loss, before, after string) bool {
	old, now := suiteSteps(before), suiteSteps(after)
	lost, _ := align(old, now)
	switch {
	case len(lost) == 0:
		return false
	case len(now) == 0:
		l.rule, l.what = finding.SuiteRemoved, "the regression suite was emptied"
	case len(now) < len(old) || slices.ContainsFunc(lost, func(s step) bool { return s.checks }):
		l.what = "a step of the regression suite was changed or removed"
	default:
		l.severity, l.what = finding.Note, "an input of the regression suite changed"
	}
	return true
}

// suiteSteps returns a suite's lines. Those of a YAML document that asserts something are checks.
func suiteSteps(text string) []step {
	var steps []step
	for document := range strings.SplitSeq("\n"+strings.TrimPrefix(text, "\ufeff"), "\n---") {
		lines := codeLines(document)
		checks := slices.ContainsFunc(lines, func(s step) bool {
			return containsAny(words(s.text), append([]string{"check", "checks", "assert", "asserts"}, expectedWords...))
		})
		for _, s := range lines {
			s.checks = checks
			steps = append(steps, s)
		}
	}
	return steps
}
