package term_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/testguard/testguard/analyzer/term"
)

func TestAppendEqualsTheListWrittenOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	elements := []*term.Term{term.Int(1), term.NewName("", "x"), term.New(term.Func, ""), term.Touch(term.Int(2))}
	lists, contents := []*term.Term{term.New(term.Nil, "")}, [][]*term.Term{nil}
	for range 500 {
		from := max(0, len(lists)-1-random.IntN(3)) // so that some lists are grown twice
		more := elements[random.IntN(len(elements)):][:1]
		lists, contents = append(lists, term.Append(lists[from], more...)), append(contents, slices.Concat(contents[from], more))
	}
	for i := 1; i < len(lists); i++ {
		got, want := lists[i], term.New(term.List, "", contents[i]...)
		if !slices.Equal(got.Args, want.Args) || got.Hash != want.Hash || got.Core != want.Core || got.Rank != want.Rank || got.HasFunc != want.HasFunc {
			t.Fatalf("list %d is %v, want %v", i, got, want)
		}
	}
}
