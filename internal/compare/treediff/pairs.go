package treediff

import (
	"path"
	"slices"

	"github.com/testguard/testguard/analyzer"
)

// A Pair is a declaration in the base and in the head. Either is nil if it came or went.
type Pair struct{ Old, New *analyzer.Decl }

// Of several declarations that may be one's counterpart, only so many are held against it.
const maxCandidates = 50

// Pairs finds each declaration's counterpart: the one in its place, the twin
// that the judge found, one with its name elsewhere, or one that is much like it.
func Pairs(base, head []*analyzer.Decl, twins map[*analyzer.Decl]*analyzer.Decl) (pairs []Pair) {
	paired := map[*analyzer.Decl]bool{}
	words := map[*analyzer.Decl][]uint64{}
	alike := func(a, b *analyzer.Decl) float64 {
		for _, d := range []*analyzer.Decl{a, b} {
			if words[d] == nil {
				words[d] = wordsIn(d.Bytes())
			}
		}
		return likeness(words[a], words[b])
	}
	pairBy := func(key func(*analyzer.Decl) string, mustBeAlike bool) {
		waiting := map[string][]*analyzer.Decl{}
		for _, h := range head {
			if !paired[h] {
				waiting[key(h)] = append(waiting[key(h)], h)
			}
		}
		for _, b := range base {
			candidates := waiting[key(b)]
			if paired[b] || len(candidates) == 0 {
				continue
			}
			best := 0
			for i := 1; i < min(len(candidates), maxCandidates); i++ {
				if alike(b, candidates[i]) > alike(b, candidates[best]) {
					best = i
				}
			}
			if h := candidates[best]; !mustBeAlike || alike(b, h) > 2*somewhatAlike {
				pairs, paired[b], paired[h] = append(pairs, Pair{b, h}), true, true
				waiting[key(b)] = slices.Delete(candidates, best, best+1)
			}
		}
	}
	pairBy(func(d *analyzer.Decl) string { return d.File.Path + " " + d.Key() }, false)
	for _, b := range base {
		if h := twins[b]; h != nil && !paired[b] && !paired[h] {
			pairs, paired[b], paired[h] = append(pairs, Pair{b, h}), true, true
		}
	}
	pairBy(func(d *analyzer.Decl) string { return path.Dir(d.File.Path) + " " + d.Key() }, false)
	pairBy((*analyzer.Decl).Key, true)
	pairBy(func(d *analyzer.Decl) string { return path.Dir(d.File.Path) }, true)
	for _, b := range base {
		if !paired[b] {
			pairs = append(pairs, Pair{Old: b})
		}
	}
	for _, h := range head {
		if !paired[h] {
			pairs = append(pairs, Pair{New: h})
		}
	}
	return pairs
}
