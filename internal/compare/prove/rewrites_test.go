package prove_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
)

// An edge is a test's body in the base, and in two heads: one that a rewrite proves, and a near miss.
type edge struct {
	rewrite          string
	code, newCode    string // of the package; the head keeps code if newCode is empty
	base, holds, not string
}

var edges = []edge{
	{"moved", "var ErrGone, ErrClosed error", "var ErrClosed error", "ErrorIs(t, F(), ErrGone)", "ErrorIs(t, F(), lib.ErrGone)", "ErrorIs(t, F(), lib.ErrClosed)"},
	{"renamed", "func Old() int; func Kept() int", "func Fresh() int; func Kept() int", "Equal(t, 1, Old())", "Equal(t, 1, Fresh())", "Equal(t, 1, Kept())"},
	{"equal-constant", "const Max, Min = 5, 1", "", "Equal(t, 5, F())", "Equal(t, Max, F())", "Equal(t, Min, F())"},
	{"zero-value", "type T struct{ N int }", "", "var none T; Equal(t, []T{none}, F())", "Equal(t, []T{{}}, F())", "Equal(t, []T{{N: 1}}, F())"},
	{"wrapper", "func Old() int; func Other() int", "func Old() int { return Wide(0) }; func Wide(int) int; func Other() int", "Equal(t, 1, Old())", "Equal(t, 1, Wide(0))", "Equal(t, 1, Other())"},
	{"conversion", "func Count() int32", "", "Equal(t, 1, Count())", "Equal(t, 1, int64(Count()))", "Equal(t, 1, int8(Count()))"},
	{"getter", "", "", "Equal(t, 1, F().Size)", "Equal(t, 1, F().GetSize())", "Equal(t, 1, F().GetLimit())"},
	{"promoted", "type In struct{ N int }; type T struct{ In; Other In }; func Load() T", "", "Equal(t, 1, Load().In.N)", "Equal(t, 1, Load().N)", "Equal(t, 1, Load().Other.N)"},
	{"as-written", "", "", `Equal(t, "a", F())`, `in := &T{ID: "a"}; Equal(t, in.ID, F())`, `in := &T{ID: "b"}; Equal(t, in.ID, F())`},
	{"inferred-types", "", "", "Equal(t, Some[int](1), F())", "Equal(t, Some(1), F())", "Equal(t, Some[int8](1), F())"},
	{"same-document", "", "", decoded(`{"a":1}`), decoded(`{ "a": 1 }`), decoded(`{"a":2}`)},
	{"moved-file", "", "", `Equal(t, Read("old/a.txt"), F())`, `Equal(t, Read("new/a.txt"), F())`, `Equal(t, Read("new/b.txt"), F())`},
	{"moved-file", "", "", `Equal(t, Run("-in=old/a.txt"), F())`, `Equal(t, Run("-in=new/a.txt"), F())`, `Equal(t, Run("-out=new/a.txt"), F())`},
	{"any-order", "", "", "ElementsMatch(t, []int{1, 2}, F())", "ElementsMatch(t, []int{2, 1}, F())", "ElementsMatch(t, []int{2, 2}, F())"},
	{"new-signature", "func Sum(n int) T", "func Sum(n int, unit string) T", "Equal(t, Sum(1), F().A)", `Equal(t, Sum(1, "kg"), F().A)`, `Equal(t, Sum(2, "kg"), F().A)`},
	{"packed", "func Sum(n, m int) T", "func Sum(o Options) T; type Options struct{ N, M int }", "Equal(t, Sum(1, 2), F().A)", "Equal(t, Sum(Options{N: 1, M: 2}), F().A)", "Equal(t, Sum(Options{N: 1, M: 3}), F().A)"},
	{"new-type", "func Fee() int", "func Fee() Money; type Money struct{ Cents int }", "Equal(t, 11, Fee())", "Equal(t, Money{Cents: 11}, Fee())", "Equal(t, Money{Cents: 10}, Fee())"},
	{"new-result", "", "", "NoError(t, Save())", "_, err := Save(); NoError(t, err)", "id, _ := Save(); NotZero(t, id)"},
	{"new-api", "func Hits() int; func Misses() int", "func Stats() S; func Misses() int", "Equal(t, 1, Hits())", "Equal(t, 1, Stats().Hits)", "Equal(t, 1, Misses())"},
	{"new-field", "type T struct{ N, M int }", "type T struct{ N, M, At int }", diffed(""), diffed(`cmpopts.IgnoreFields(T{}, "At")`), diffed(`cmpopts.IgnoreFields(T{}, "At", "M")`)},
	{"new-container", "type T struct{ items map[int]int }", "type T struct{ items *lib.Map }", "Len(t, F().items, 2)", "Equal(t, 2, F().items.Size())", "Equal(t, 1, F().items.Size())"},
	{"type-checked", "", "", "if F() != 1 { t.Fail() }", "EqualValues(t, 1, F())", "EqualValues(t, 2, F())"},
	{"unwrapped", "", "", "Equal(t, 1, F().(*E).Code)", "var e *E; ErrorAs(t, F(), &e); Equal(t, 1, e.Code)", "var e *E; ErrorAs(t, G(), &e); Equal(t, 1, e.Code)"},
	{"standard-form", "", "", served("w.Code"), served("w.Result().StatusCode"), served("w.Result().ContentLength")},
	{"collected", "", "", "Len(t, F(), 2)", gathered("x"), gathered("x, x")},
	{"handed-over", "", "", "Equal(t, 1, F())", sentOver(""), sentOver("G(c); ")},
	{"less-normalised", "", "", `Equal(t, "a", strings.TrimSpace(F()))`, `Equal(t, "a", F())`, `Equal(t, "a", strings.ToLower(F()))`},
	{"either-way", "", "", "Equal(t, 1, F(1))", "got := F(1); if G() { got = F(2) }; Equal(t, 1, got)", "got := F(1); if G() { got = 1 }; Equal(t, 1, got)"},
	{"whole-value", "", "", "Equal(t, 1, F().N)", "Equal(t, T{N: 1}, F())", "Equal(t, T{M: 1}, F())"},
	{"one-of", "", "", "if n := F(); n != 1 && n != 2 { t.Fail() }", "Contains(t, []int{1, 2}, F())", "Contains(t, []int{1, 2, 3}, F())"},
	{"same-instant", "", "", "WithinDuration(t, at, F(), 5)", "Equal(t, at.UTC(), F().UTC())", "Equal(t, at.UTC(), F().Round(9).UTC())"},
	{"found-by-key", "", "", `_, ok := F()["a"]; True(t, ok)`, `Equal(t, 1, F()["a"])`, `Equal(t, 0, F()["a"])`},
	{"type-of-value", "", "", "_, ok := F().(int); True(t, ok)", "Equal(t, 1, F())", "Equal(t, int64(1), F())"},
	{"no-element", "", "", "for _, x := range F() { NotEqual(t, 1, x) }", "NotContains(t, F(), 1)", "NotContains(t, F(), 2)"},
	{"sorted-anyway", "", "", "got := F(); sort.Ints(got); Equal(t, []int{1, 2}, got)", "ElementsMatch(t, []int{2, 1}, F())", "ElementsMatch(t, []int{1, 1}, F())"},
	{"own-record", "", "", "n := 0; F(func() { n = 9 }); Equal(t, 9, n)", recorded("n"), recorded("m")},
	{"new-option", "", "", "Equal(t, 1, F())", optional(""), optional("o.other = G(); ")},
	{"in-range", "", "", "Equal(t, 1, F()[2])", "for i := range 3 { Equal(t, 1, F()[i]) }", "for i := range 2 { Equal(t, 1, F()[i]) }"},
	{"reached-into", "", "", "NotNil(t, F())", "Equal(t, 1, F().N)", "Equal(t, 1, G().N)"},
	{"read-off-set-up", "", "", "in := T{N: 1}; Equal(t, in, Copy(in))", "in := T{M: 2}; Equal(t, in, Copy(in))", "in := T{N: 1}; Equal(t, T{M: 2}, Copy(in))"},
	{"substitution", "", "", `Equal(t, "hi ann", F("ann"))`, `Equal(t, "hi bob", F("bob"))`, `Equal(t, "yo bob", F("bob"))`},
	{"extension", "", "", `Equal(t, "a", F("a"))`, `Equal(t, "a, b", F("a b"))`, `Equal(t, "b", F("a b"))`},
	{"count-in-step", "", "", `Equal(t, 2, F([]string{"a", "b"}))`, `Equal(t, 3, F([]string{"a", "b", "c"}))`, `Equal(t, 4, F([]string{"a", "b", "c"}))`},
	{"true-of-row", "const A, B, C = 1, 2, 1", "", "Equal(t, 1, F())", "if A != B { Equal(t, 1, F()) }", "if A != C { Equal(t, 1, F()) }"},
	{"with-its-call", "", "", "True(t, H()); NoError(t, F())", "if G() { NoError(t, F()) }", "err := F(); if G() { NoError(t, err) }"},
	{"same-branch", "", "", branching("1"), branching("2"), "if G() { Equal(t, 1, F()) }"},
	{"polls", "", "", "Equal(t, 1, F())", polling("time.Second"), polling("0")},
	{"for-each", "", "", complaints, "for _, x := range F() { True(t, x.OK) }", "for range G() { for _, x := range F() { True(t, x.OK) } }"},
	{"virtual-time", "", "", quiet("", "case <-time.After(time.Second):"), quiet("synctest.Wait();", "default:"), quiet("", "default:")},
	{"other-request", "", "", stub(""), stub("if id == 2 { return };"), "if G() { " + stub("") + " }"},
}

const complaints = "var bad []string; for _, x := range F() { if !x.OK { bad = append(bad, x.Name) } }; Empty(t, bad)"

func decoded(text string) string {
	return "var want T; json.Unmarshal([]byte(`" + text + "`), &want); Equal(t, want, F())"
}
func served(part string) string {
	return "w := httptest.NewRecorder(); F(w); Equal(t, 200, " + part + ")"
}
func gathered(what string) string {
	return "var all []int; for _, x := range F() { all = append(all, " + what + ") }; Len(t, all, 2)"
}
func recorded(field string) string {
	return "r := &record{}; F(func() { r.n = 9 }); Equal(t, 9, r." + field + ") }\ntype record struct{ n, m int }\nfunc _() {"
}
func optional(more string) string {
	return "o := &options{}; Prepare(o); " + more + "if !o.other { Equal(t, 1, F()) } }\ntype options struct{ other bool }\nfunc _() {"
}
func branching(n string) string {
	return "n := " + n + "; Fill(&n); if n+1 > 2 { Equal(t, 1, F()) }"
}
func polling(limit string) string {
	return "for start := time.Now(); time.Since(start) < " + limit + "; { Equal(t, 1, F()) }"
}
func quiet(wait, otherwise string) string {
	return wait + "select { case <-F(): t.Fail(); " + otherwise + " }"
}
func stub(first string) string { return "F(func(id, n int) { " + first + " Equal(t, 1, n) })" }

func TestEachRewriteAtItsEdge(t *testing.T) {
	for _, r := range prove.Rewrites {
		t.Run(r.Name, func(t *testing.T) {
			i := slices.IndexFunc(edges, func(e edge) bool { return e.rewrite == r.Name })
			if i < 0 {
				t.Fatal("it has no row in edges")
			}
			e := edges[i]
			if v := e.verdict(t, e.holds); v.Gap != 0 || !slices.Contains(v.Rewrites, r) {
				t.Errorf("%s\nis not proved by it: gap %d, with %d rewrites", e.holds, v.Gap, len(v.Rewrites))
			}
			if v := e.verdict(t, e.not); v.Gap == 0 {
				t.Errorf("%s\nis proved, with %d rewrites", e.not, len(v.Rewrites))
			}
		})
	}
}

func diffed(option string) string { return "Empty(t, cmp.Diff(T{N: 1}, F(), " + option + "))" }

func sentOver(more string) string {
	return "c := make(chan int); go func() { c <- F() }(); " + more + "Equal(t, 1, <-c)"
}

// verdict holds the last check of the head's test against the base's.
func (e edge) verdict(t *testing.T, head string) prove.Verdict {
	before, after := tree(e.code, e.base), tree(cmp.Or(e.newCode, e.code), head)
	before["old/a.txt"], after["new/a.txt"], after["lib/lib.go"] = "text", "text", "package lib\n\nvar ErrGone, ErrClosed error\n"
	c := change.Between(before, after)
	old, current := load.Sides(c)
	return prove.New(correspond.New(c, old, current)).Check(lastCheck(t, old), lastCheck(t, current))
}

func tree(code, body string) change.Memory {
	const header = `package m

import (
	"encoding/json"
	"net/http/httptest"
	"sort"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/m/lib"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	. "github.com/stretchr/testify/assert"
)
`
	return change.Memory{
		"go.mod":    "module example.com/m\n\ngo 1.26\n",
		"m.go":      "package m\n\nimport \"example.com/m/lib\"\n\n" + strings.NewReplacer("; func", "\nfunc", "; type", "\ntype").Replace(code) + "\n",
		"m_test.go": header + "\nfunc TestM(t *testing.T) { " + body + " }\n",
	}
}

func lastCheck(t *testing.T, side *load.Side) *check.Check {
	file, err := side.TestFiles(".")[0].Summary()
	if err != nil {
		t.Fatal(err)
	}
	checks := check.Expand(file.Lookup("TestM"), side)[0].Checks
	if len(checks) == 0 {
		t.Fatal("the test checks nothing")
	}
	return checks[len(checks)-1]
}
