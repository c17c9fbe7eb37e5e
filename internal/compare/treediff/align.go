package treediff

import (
	"bytes"
	"slices"
	"unicode"

	"github.com/testguard/testguard/analyzer/term"
)

// A link says where an element of the old list is in the new one, or has -1.
type link struct {
	to    int
	moved bool
}

// Lists whose lengths multiply to more than this are aligned greedily.
const maxTable = 1 << 18

// align links the elements of two lists: the equal ones in order, then those that
// moved, and then those that stand between the same neighbours and are alike.
func align(old, current [][]byte) []link {
	links, taken := make([]link, len(old)), make([]bool, len(current))
	for i := range links {
		links[i].to = -1
	}
	join := func(i, j int) { links[i].to, taken[j] = j, true }
	from, endOld, endNew := 0, len(old), len(current)
	for ; from < min(endOld, endNew) && bytes.Equal(old[from], current[from]); from++ {
		join(from, from)
	}
	for ; from < min(endOld, endNew) && bytes.Equal(old[endOld-1], current[endNew-1]); endOld, endNew = endOld-1, endNew-1 {
		join(endOld-1, endNew-1)
	}
	if from == endOld || from == endNew {
		return links
	}
	a, b := keysOf(old[from:endOld]), keysOf(current[from:endNew])
	isLarge := len(a)*len(b) > maxTable
	if !isLarge {
		equal := func(i, j int) float64 {
			if a[i] == b[j] {
				return 1
			}
			return 0
		}
		bestInOrder(len(a), len(b), equal, func(i, j int) { join(from+i, from+j) })
	}
	waiting := map[uint64][]int{}
	for j, key := range b {
		if !taken[from+j] {
			waiting[key] = append(waiting[key], from+j)
		}
	}
	last := -1
	for i, key := range a {
		if same := waiting[key]; links[from+i].to < 0 && len(same) > 0 {
			join(from+i, same[0])
			waiting[key], links[from+i].moved = same[1:], !isLarge || same[0] < last
			last = max(last, same[0])
		}
	}
	linkGaps(old, current, links, taken)
	return links
}

// linkGaps links what is left between each two elements that kept their order.
func linkGaps(old, current [][]byte, links []link, taken []bool) {
	var gap []int
	start := 0
	closeGap := func(end int) {
		var free []int
		for j := start; j < end; j++ {
			if !taken[j] {
				free = append(free, j)
			}
		}
		join := func(i, j int) { links[gap[i]].to = free[j] }
		if len(gap) == 1 && len(free) == 1 || len(gap) == len(free) && len(gap)*len(free) > maxTable/16 {
			for i := range gap {
				join(i, i)
			}
		} else if len(gap)*len(free) <= maxTable/16 && len(gap) > 0 {
			had, has := wordsAt(old, gap), wordsAt(current, free)
			bestInOrder(len(gap), len(free), func(i, j int) float64 { return max(0, likeness(had[i], has[j])-somewhatAlike) }, join)
		}
		gap, start = nil, end
	}
	for i, l := range links {
		if l.to < 0 {
			gap = append(gap, i)
		} else if !l.moved {
			closeGap(l.to)
		}
	}
	closeGap(len(current))
}

// bestInOrder joins the pairs, in order, whose scores have the greatest sum.
func bestInOrder(n, m int, score func(i, j int) float64, join func(i, j int)) {
	best := make([]float64, (n+1)*(m+1))
	at := func(i, j int) *float64 { return &best[i*(m+1)+j] }
	for i := n - 1; i >= 0; i-- {
		for j := m - 1; j >= 0; j-- {
			*at(i, j) = max(*at(i+1, j), *at(i, j+1), *at(i+1, j+1)+score(i, j))
		}
	}
	for i, j := 0, 0; i < n && j < m; {
		switch s := score(i, j); {
		case s > 0 && *at(i, j) == *at(i+1, j+1)+s:
			join(i, j)
			i, j = i+1, j+1
		case *at(i, j) == *at(i+1, j):
			i++
		default:
			j++
		}
	}
}

// keysOf hashes each text without its spaces.
func keysOf(texts [][]byte) []uint64 {
	keys := make([]uint64, len(texts))
	for i, text := range texts {
		for field := range bytes.FieldsSeq(text) {
			keys[i] = term.Mix(keys[i], term.HashBytes(field))
		}
	}
	return keys
}

// somewhatAlike is the share of their words that two pieces must have in common to be compared with each other.
const somewhatAlike = 0.3

func wordsAt(texts [][]byte, places []int) [][]uint64 {
	all := make([][]uint64, len(places))
	for i, place := range places {
		all[i] = wordsIn(texts[place])
	}
	return all
}

// wordsIn returns the sorted hashes of a text's words.
func wordsIn(text []byte) (words []uint64) {
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		words = append(words, term.HashBytes(word))
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func likeness(a, b []uint64) float64 {
	common := 0
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			common++
		}
	}
	return 2 * float64(common) / float64(max(len(a)+len(b), 1))
}
