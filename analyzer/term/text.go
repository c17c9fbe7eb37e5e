package term

import (
	"go/constant"
	"hash/maphash"
	"strings"
)

// A growingText is the memory and the running hash that the prefixes of one long text share.
type growingText struct {
	bytes strings.Builder
	hash  maphash.Hash
}

// A text shorter than this costs less to copy than to share.
const longText = 1 << 10

// concat returns the constant a + b, of the texts x and y. A text may be joined from
// thousands of parts, so a long one grows in place, as a list does in Append.
func concat(a, b *Term, x, y string) *Term {
	if len(x) < longText {
		return NewLiteral(constant.MakeString(x+y), a, b)
	}
	chain := a.shared
	if chain == nil || chain.text.bytes.Len() != len(x) { // the second: another text has grown from this one
		chain = &shared{text: &growingText{}}
		chain.text.hash.SetSeed(seed)
		chain.text.bytes.Grow(len(x) + len(y))
		chain.text.add(x)
	}
	text := chain.text
	text.add(y)
	h := textHash(text.hash.Sum64())
	return &Term{Op: Literal, Value: constant.MakeString(text.bytes.String()), Args: []*Term{a, b}, Hash: h, Core: h, shared: chain}
}

func (g *growingText) add(part string) {
	g.bytes.WriteString(part)
	_, _ = g.hash.WriteString(part) // it never fails
}

func textHash(sum uint64) uint64 { return Mix(1, sum) }
