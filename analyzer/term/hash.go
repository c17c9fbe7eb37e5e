package term

import (
	"hash/maphash"
	"strings"
)

var seed = maphash.MakeSeed()

// HashString hashes text for use with Mix.
func HashString(s string) uint64 { return maphash.String(seed, s) }

// HashBytes is HashString for bytes.
func HashBytes(b []byte) uint64 { return maphash.Bytes(seed, b) }

// Mix combines two hashes in order.
func Mix(a, b uint64) uint64 {
	h := (a ^ a>>29 + b*0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	return h ^ h>>32
}

func (t *Term) seal(name string) {
	t.Hash = Mix(uint64(t.Op)+5, HashString(name))
	t.Core = t.Hash
	for _, arg := range t.Args {
		t.HasFunc = t.HasFunc || arg.HasFunc
		t.Rank = max(t.Rank, arg.Rank)
		switch {
		case t.Op == Struct && arg.Args[0].IsZero(): // the same as leaving the field out
		case t.Op == Struct || t.Op == Map || t.Op == Operator && isCommutative(name): // in any order
			t.Hash, t.Core = t.Hash+arg.Hash, t.Core+arg.Core
		default:
			t.Hash, t.Core = Mix(t.Hash, arg.Hash), Mix(t.Core, arg.Core)
		}
	}
	switch t.Op {
	case Name:
		t.Hash, t.Rank = Mix(t.Hash, HashString(t.Pkg)), Named
	case Unknown, Handle, Func, Key, Span:
		t.Rank = Observed
	case Struct, List, Map:
		t.Rank = min(t.Rank, Built)
	case Choice:
		t.Rank = max(t.Args[0].Rank, t.Args[1].Rank, Built)
	case Select:
		if t.Args[0].Origin().Op == Call { // what a constructor made is the code's to fill in
			t.Rank = Observed
		}
	case Index:
		t.Rank = max(t.Args[0].Rank, min(t.Rank, Built))
	case Call:
		t.Rank = t.callRank()
	case After:
		before := t.Args[0]
		t.Core, t.Rank, t.Pointer, t.Var = before.Core, max(before.Rank, Built), before.Pointer, before.Var
		t.joinChain()
		if before.IsBlank() { // var x T and x := T{} are one thing
			t.Core, t.Rank = uint64(After), Observed
		}
	}
	if t.Op == Select || t.Op == Index || t.Op == After || t.Op == Call {
		t.Wanted = t.Args[0].Wanted
	}
}

const unordered = "unordered"

// Unordered returns a term that is equal to any other with the same parts, in whatever order.
func Unordered(parts ...*Term) *Term { return New(Operator, unordered, parts...) }

func isCommutative(operator string) bool {
	return operator == "min" || operator == "max" || operator == unordered
}

func (t *Term) joinChain() {
	before, assigns := t.Args[0], t.Args[len(t.Args)-1].Op == Field
	if t.shared = before.shared; before.Op != After || assigns && !t.shared.assigned {
		t.shared = &shared{origin: before.Origin(), assigned: assigns}
	}
}

// callRank takes a call for the code under test, unless it merely spells a value.
func (t *Term) callRank() Rank {
	fun := t.Args[0]
	switch {
	case t.IsPure():
		return t.Rank
	case fun.Op == Name && t.Rank <= Built && (strings.HasPrefix(fun.Name, "New") || strings.HasPrefix(fun.Name, "Must")):
		return Built
	}
	return Observed
}
