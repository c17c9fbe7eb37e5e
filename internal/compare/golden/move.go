package golden

import (
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/settings"
)

// maxCandidates bounds the new places tried for one file, which keeps a mass move of equal files linear.
const maxCandidates = 16

// followMoves pairs each deleted file that is no part of a regression layout with its new place, if it has one.
func (c *comparison) followMoves(deleted []pair, added []change.Entry, edited []pair) []pair {
	gone := sets.Where(deleted, func(p pair) bool { return p.kind != suite && p.kind != suiteGolden })
	pairs := c.match(gone, added)
	// A script may also be merged into another one, whose own steps are judged apart.
	for i, p := range pairs {
		if p.kind != script || p.head.Exists() {
			continue
		}
		var hosts []change.Entry
		for _, host := range slices.Concat(edited, pairs) {
			isBeside := host.head.Exists() && path.Dir(host.head.Path) == path.Dir(p.base.Path)
			if host.kind == script && isBeside && len(hosts) < maxCandidates {
				hosts = append(hosts, host.head)
			}
		}
		pairs[i].head = c.scriptHost(p.base, hosts)
	}
	c.findSuccessors(pairs, added)
	return pairs
}

// match gives each file that is gone an arrived file of its own, which the
// tests reach: one with the same content, or else a likely successor, to be judged as an edit.
func (c *comparison) match(gone []pair, arrived []change.Entry) []pair {
	taken := map[string]bool{}
	by := func(key func(change.Entry) string) {
		index := map[string][]change.Entry{}
		for _, e := range arrived {
			if !taken[e.Path] {
				index[key(e)] = append(index[key(e)], e)
			}
		}
		for i, p := range gone {
			if p.head.Exists() || len(index) == 0 {
				continue
			}
			k := key(p.base)
			candidates := index[k]
			if j := slices.IndexFunc(candidates[:min(len(candidates), maxCandidates)], func(e change.Entry) bool { return c.reached(p, e) }); j >= 0 {
				gone[i].head, taken[candidates[j].Path] = candidates[j], true
				c.renamed[caseOf(p.base.Path)] = caseOf(candidates[j].Path)
				if from := path.Dir(p.base.Path); len(c.head.List(from)) == 0 {
					c.renamed[from] = path.Dir(candidates[j].Path)
				}
				index[k] = slices.Delete(candidates, j, j+1)
			}
		}
	}
	by(func(e change.Entry) string { return e.ID + inTestdata(e.Path) })
	by(func(e change.Entry) string { return e.ID + path.Base(e.Path) })
	by(func(e change.Entry) string { return e.ID })
	by(func(e change.Entry) string { return e.ID }) // again, for the companions of what has now moved
	by(func(e change.Entry) string { return inTestdata(e.Path) })
	by(func(e change.Entry) string { return path.Base(e.Path) })
	for i, p := range gone {
		if p.head.Exists() {
			continue
		}
		if gone[i].kind = c.refine(p.kind, p.base.Path); gone[i].kind != script && p.kind != suite {
			continue
		}
		var hosts []change.Entry
		for _, e := range arrived {
			if len(hosts) == maxCandidates {
				break
			}
			isAlike := p.kind == suite || path.Ext(e.Path) == path.Ext(p.base.Path) || kindOf(c.settings, e.Path) == script
			if !taken[e.Path] && isAlike && c.reached(gone[i], e) {
				hosts = append(hosts, e)
			}
		}
		gone[i].head = c.scriptHost(p.base, hosts)
		taken[gone[i].head.Path] = true
	}
	return gone
}

// scriptHost returns the first of hosts that has all the steps of old, or the zero Entry.
func (c *comparison) scriptHost(old change.Entry, hosts []change.Entry) change.Entry {
	if len(hosts) == 0 {
		return change.Entry{}
	}
	before := c.base.read([]change.Entry{old})[0]
	for i, after := range c.head.read(hosts) {
		if before.isText && after.isText && !c.judgeScript(&loss{path: old.Path}, old.Path, before.text, after.text) {
			return hosts[i]
		}
	}
	return change.Entry{}
}

// inTestdata returns the part of a path that is below testdata, or all of it.
func inTestdata(name string) string {
	if _, rest, ok := strings.Cut("/"+name, "/testdata/"); ok {
		return rest
	}
	return name
}

// caseOf returns a path without its extensions, which x.md and x.golden share.
func caseOf(name string) string { return path.Join(path.Dir(name), stem(name)) + "." }

// reached reports whether the head's tests read a file at its new place as the base's did at the old one.
func (c *comparison) reached(p pair, to change.Entry) bool {
	from := p.base.Path
	old := c.base.readersOf(from)
	stayed, owner := c.head.readersIn(old.dir), c.head.readersOf(to.Path)
	oldRest, wasListed := old.listing(from)
	isListed := func(r *readers) bool {
		rest, ok := r.listing(to.Path)
		return ok && rest == oldRest
	}
	sameExt := path.Ext(from) == path.Ext(to.Path) || path.Ext(from) == ".txt" && path.Ext(to.Path) == ".txtar"
	staysListed := sameExt && (isListed(owner) || isListed(stayed))
	followsCase := c.renamed[caseOf(from)] == caseOf(to.Path)
	followsFolder := c.renamed[path.Dir(from)] == path.Dir(to.Path) && path.Base(from) == path.Base(to.Path)
	switch named := old.names(from); {
	case to.Kind == change.Symlink && inTestdata(from) != inTestdata(to.Path):
		return false // the same link points elsewhere from another folder
	case p.kind == corpus:
		was, is := path.Base(path.Dir(from)), path.Base(path.Dir(to.Path))
		return path.Dir(to.Path) == path.Join(owner.dir, "testdata/fuzz", is) && owner.tests[is] &&
			(!stayed.tests[was] || path.Dir(from) == path.Dir(to.Path))
	case p.kind == suite:
		return !wasListed || isListed(owner)
	case stayed.spells(from):
		return false // a test still asks for the old path
	case owner.spells(to.Path) || stayed.spells(to.Path) || c.isRespelled(from, to.Path):
		return true
	case staysListed && (wasListed || !stayed.names(from)):
		return true
	case wasListed || named:
		return slices.ContainsFunc([]*readers{owner, stayed}, func(r *readers) bool {
			return r.names(to.Path) && (named || !old.names(to.Path)) && c.followedBy(r, old, from, to.Path)
		})
	case sameExt && (followsCase || followsFolder):
		return true
	case sameExt && p.kind == script && path.Dir(from) == path.Dir(to.Path), settings.Matches(c.settings.Scripts, to.Path):
		return true // scripts are run by the folder
	}
	return c.followedBy(owner, old, from, to.Path) || c.followedBy(stayed, old, from, to.Path)
}
