package golden

import (
	"cmp"
	"path"
	"slices"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/sets"
)

// findSuccessors gives each file that is gone the new file that is most like it, if there is one. As for git, two
// files are alike if they share half of their content. In a mass deletion the search would cost too much.
func (c *comparison) findSuccessors(pairs []pair, added []change.Entry) {
	taken, left, came := map[string]bool{}, map[string]bool{}, map[string]change.Entry{}
	for _, p := range pairs {
		taken[p.head.Path], left[p.base.ID] = true, true
	}
	for _, f := range c.change.Files {
		if !f.Base.Exists() && !taken[f.Path] {
			came[f.Head.ID] = f.Head
		}
	}
	var gone []*pair
	var bases []change.Entry
	for i, p := range pairs {
		if p.head.Exists() {
			continue
		}
		if pairs[i].successor = came[p.base.ID]; !pairs[i].successor.Exists() {
			gone, bases = append(gone, &pairs[i]), append(bases, p.base)
		}
	}
	free := sets.Where(added, func(e change.Entry) bool { return !taken[e.Path] && !left[e.ID] })
	if len(gone) == 0 || len(free) == 0 || max(len(gone), len(free)) > batchSize {
		return
	}
	type match struct {
		pair     *pair
		to       change.Entry
		likeness float64
	}
	var matches []match
	before, after := lineSets(c.base.read(bases)), lineSets(c.head.read(free))
	for i, p := range gone {
		for j, e := range free {
			if path.Ext(e.Path) != path.Ext(p.base.Path) {
				continue
			}
			if share := likeness(before[i], after[j]); share >= 0.5 {
				matches = append(matches, match{p, e, share})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, m := range matches {
		if !m.pair.successor.Exists() && !taken[m.to.Path] {
			m.pair.successor, taken[m.to.Path] = m.to, true
		}
	}
}

func lineSets(files []content) (all []map[string]bool) {
	for _, file := range files {
		all = append(all, lineSet(file.text))
	}
	return all
}

// likeness returns the share of two files' bytes that are in lines which both have.
func likeness(a, b map[string]bool) float64 {
	shared, all := 0, 1
	for line := range a {
		if all += len(line); b[line] {
			shared += 2 * len(line)
		}
	}
	for line := range b {
		all += len(line)
	}
	return float64(shared) / float64(all)
}

// wordAsRename shows a deletion as the edit that leads to the file's successor, if it has one.
func (c *comparison) wordAsRename(l *loss, p pair, before content) {
	if isEmpty := before.isText && before.text == ""; isEmpty || !p.successor.Exists() { // Any two empty files are alike.
		return
	}
	const unread = ", and guard cannot tell that a test still reads it"
	what := "the " + c.refine(p.kind, p.base.Path).String()
	if p.successor.ID == p.base.ID {
		l.what, l.edit = what+" moved unchanged to "+p.successor.Path+unread, edit{line: 1, hash: l.hash}
		return
	}
	l.path, l.movedFrom = p.successor.Path, p.base.Path
	l.edit = diff(before, c.head.read([]change.Entry{p.successor})[0])
	l.what = what + " was renamed and edited"
	if !c.reached(p, p.successor) {
		l.what += unread
	} else if l.rule == finding.GoldenChanged {
		l.tier = finding.Changed
	}
}
