package soundness

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	. "github.com/onsi/gomega"
	"github.com/stretchr/testify/assert"
)

var failures = family[error]{
	values: []error{nil, errGone, errOther, errors.New("gone"), errors.New("gone for good"), errors.New(""), fmt.Errorf("it is %w", errGone), &pathError{}, fmt.Errorf("in %w", &pathError{})},
	checks: []func(T, error){
		func(t T, x error) { assert.NoError(t, x) },
		func(t T, x error) { assert.Error(t, x) },
		func(t T, x error) { assert.Nil(t, x) },
		func(t T, x error) { assert.NotNil(t, x) },
		func(t T, x error) { assert.Empty(t, x) },
		func(t T, x error) { assert.Zero(t, x) },
		func(t T, x error) { assert.EqualError(t, x, "gone") },
		func(t T, x error) { assert.EqualError(t, x, "gone for good") },
		func(t T, x error) { assert.ErrorContains(t, x, "gone") },
		func(t T, x error) { assert.ErrorContains(t, x, "gone for") },
		func(t T, x error) { assert.ErrorIs(t, x, errGone) },
		func(t T, x error) { assert.ErrorIs(t, x, errOther) },
		func(t T, x error) { assert.ErrorIs(t, x, nil) },
		func(t T, x error) { assert.NotErrorIs(t, x, errGone) },
		func(t T, x error) { assert.NotEqual(t, errGone, x) },
		func(t T, x error) { assert.NotContains(t, x.Error(), "gone") },
		func(t T, x error) { assert.NotEqual(t, "gone", x.Error()) },
		func(t T, x error) { assert.NotEmpty(t, x.Error()) },
		func(t T, x error) { assert.Empty(t, x.Error()) },
		func(t T, x error) { assert.Regexp(t, "^gone", x.Error()) },
		func(t T, x error) { var e *pathError; assert.ErrorAs(t, x, &e) },
		func(t T, x error) { var e *pathError; assert.NotErrorAs(t, x, &e) },
		func(t T, x error) { failIf(t, x != nil && x.Error() != "gone") },
		func(t T, x error) { failIf(t, x == nil || x.Error() != "gone") },
		func(t T, x error) { failIf(t, x != nil && !errors.Is(x, errGone)) },
		func(t T, x error) { failIf(t, x != nil && strings.Contains(x.Error(), "gone")) },
		func(t T, x error) { failIf(t, x == nil || !strings.Contains(x.Error(), "gone")) },
		func(t T, x error) { failIf(t, errors.Is(x, errGone) || errors.Is(x, errOther)) },
		func(t T, x error) { failIf(t, !errors.Is(x, errGone) && !errors.Is(x, errOther)) },
		func(t T, x error) {
			if x != nil {
				assert.ErrorContains(t, x, "gone")
			}
		},
		func(t T, x error) {
			if assert.Error(t, x) {
				assert.Contains(t, x.Error(), "gone")
			}
		},
		func(t T, x error) {
			if x == nil {
				return
			}
			assert.ErrorIs(t, x, errGone)
		},
		func(t T, x error) {
			if x != nil {
				t.Skip()
			}
			assert.NoError(t, x)
		},
		func(t T, x error) { NewWithT(t).Expect(x).To(Succeed()) },
		func(t T, x error) { NewWithT(t).Expect(x).To(HaveOccurred()) },
		func(t T, x error) { NewWithT(t).Expect(x).To(MatchError("gone")) },
		func(t T, x error) { NewWithT(t).Expect(x).NotTo(MatchError("gone")) },
		func(t T, x error) { NewWithT(t).Expect(x).To(MatchError(ContainSubstring("gone"))) },
		func(t T, x error) { NewWithT(t).Expect(x).To(Or(BeNil(), MatchError("gone"))) },
	},
	holes: []hole{
		{"NotEqual(t, errGone, x) =>", "linters put errors.Is in the place of a comparison, which also refuses a copy of the error"},
	},
}

var texts = family[string]{
	values: []string{"", " ", "a", "ab", "abc", "ba", "AB", " ab ", "b", "xaby", "a b"},
	checks: []func(T, string){
		func(t T, x string) { assert.Equal(t, "ab", x) },
		func(t T, x string) { assert.Equal(t, "", x) },
		func(t T, x string) { assert.NotEqual(t, "ab", x) },
		func(t T, x string) { assert.NotEqual(t, "", x) },
		func(t T, x string) { assert.Empty(t, x) },
		func(t T, x string) { assert.NotEmpty(t, x) },
		func(t T, x string) { assert.NotZero(t, x) },
		func(t T, x string) { assert.NotNil(t, x) },
		func(t T, x string) { assert.Len(t, x, 2) },
		func(t T, x string) { assert.Len(t, x, 0) },
		func(t T, x string) { assert.Contains(t, x, "a") },
		func(t T, x string) { assert.Contains(t, x, "ab") },
		func(t T, x string) { assert.Contains(t, x, "") },
		func(t T, x string) { assert.Contains(t, "abc", x) },
		func(t T, x string) { assert.Contains(t, "ab", x) },
		func(t T, x string) { assert.NotContains(t, x, "a") },
		func(t T, x string) { assert.NotContains(t, x, "ab") },
		func(t T, x string) { assert.NotContains(t, "abc", x) },
		func(t T, x string) { assert.Contains(t, []string{"a", "ab"}, x) },
		func(t T, x string) { assert.Contains(t, []string{"ab", "abc"}, x) },
		func(t T, x string) { assert.NotContains(t, []string{"a", "ab"}, x) },
		func(t T, x string) { assert.Regexp(t, "^ab$", x) },
		func(t T, x string) { assert.Regexp(t, "ab", x) },
		func(t T, x string) { assert.Regexp(t, "a*", x) },
		func(t T, x string) { assert.NotRegexp(t, "ab", x) },
		func(t T, x string) { assert.Greater(t, x, "a") },
		func(t T, x string) { assert.Less(t, x, "b") },
		func(t T, x string) { assert.Equal(t, "ab", strings.ToLower(x)) },
		func(t T, x string) { assert.Equal(t, "ab", strings.TrimSpace(x)) },
		func(t T, x string) { assert.NotEqual(t, "ab", strings.TrimSpace(x)) },
		func(t T, x string) { assert.NotEmpty(t, strings.TrimSpace(x)) },
		func(t T, x string) { assert.Empty(t, strings.TrimSpace(x)) },
		func(t T, x string) { assert.NotContains(t, strings.ToLower(x), "ab") },
		func(t T, x string) { assert.Equal(t, "ab", x[:2]) },
		func(t T, x string) { failIf(t, !strings.HasPrefix(x, "a")) },
		func(t T, x string) { failIf(t, !strings.HasPrefix(x, "ab")) },
		func(t T, x string) { failIf(t, strings.HasPrefix(x, "ab")) },
		func(t T, x string) { failIf(t, !strings.HasSuffix(x, "b")) },
		func(t T, x string) { failIf(t, !strings.EqualFold(x, "ab")) },
		func(t T, x string) { failIf(t, strings.Count(x, "a") != 1) },
		func(t T, x string) { failIf(t, len(x) < 2) },
		func(t T, x string) { failIf(t, len(x) > 2) },
		func(t T, x string) { failIf(t, x != "a" && x != "ab") },
		func(t T, x string) { failIf(t, x != "" && x != "ab") },
		func(t T, x string) { NewWithT(t).Expect(x).To(HavePrefix("ab")) },
		func(t T, x string) { NewWithT(t).Expect(x).NotTo(ContainSubstring("ab")) },
		func(t T, x string) { NewWithT(t).Expect(x).To(BeElementOf("a", "ab")) },
		func(t T, x string) { NewWithT(t).Expect(x).NotTo(And(HavePrefix("a"), HaveSuffix("b"))) },
	},
}

var numbers = family[int]{
	values: []int{-3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 258},
	checks: []func(T, int){
		func(t T, x int) { assert.Equal(t, 2, x) },
		func(t T, x int) { assert.Equal(t, 0, x) },
		func(t T, x int) { assert.EqualValues(t, 2, x) },
		func(t T, x int) { assert.NotEqual(t, 2, x) },
		func(t T, x int) { assert.NotEqual(t, int64(2), x) },
		func(t T, x int) { assert.NotEqualValues(t, 2, x) },
		func(t T, x int) { assert.Zero(t, x) },
		func(t T, x int) { assert.NotZero(t, x) },
		func(t T, x int) { assert.Empty(t, x) },
		func(t T, x int) { assert.NotEmpty(t, x) },
		func(t T, x int) { assert.NotNil(t, x) },
		func(t T, x int) { assert.Positive(t, x) },
		func(t T, x int) { assert.Negative(t, x) },
		func(t T, x int) { assert.Greater(t, x, 1) },
		func(t T, x int) { assert.Greater(t, x, 2) },
		func(t T, x int) { assert.Greater(t, 2, x) },
		func(t T, x int) { assert.GreaterOrEqual(t, x, 2) },
		func(t T, x int) { assert.GreaterOrEqual(t, x, 0) },
		func(t T, x int) { assert.LessOrEqual(t, x, 2) },
		func(t T, x int) { assert.InDelta(t, 2, x, 0) },
		func(t T, x int) { assert.InDelta(t, 2, x, 1) },
		func(t T, x int) { assert.InDelta(t, 2, x, 2) },
		func(t T, x int) { assert.InDelta(t, 3, x, 1) },
		func(t T, x int) { assert.InEpsilon(t, 2, x, 0.5) },
		func(t T, x int) { assert.Contains(t, []int{1, 2}, x) },
		func(t T, x int) { assert.NotContains(t, []int{1, 2}, x) },
		func(t T, x int) { assert.NotContains(t, []int{1}, x) },
		func(t T, x int) { assert.Equal(t, uint8(2), uint8(x)) },
		func(t T, x int) { assert.Equal(t, 2, min(x, 2)) },
		func(t T, x int) { assert.Equal(t, 2, max(x, 2)) },
		func(t T, x int) { assert.Equal(t, 1, x/2) },
		func(t T, x int) { assert.Equal(t, 0, x%2) },
		func(t T, x int) { failIf(t, x < 1 || x > 3) },
		func(t T, x int) { failIf(t, x < 1 && x > 3) },
		func(t T, x int) { failIf(t, x != 2 && x != 0) },
		func(t T, x int) { failIf(t, x == 2 || x == 0) },
		func(t T, x int) { failIf(t, -x != 2) },
		func(t T, x int) {
			if x > 0 {
				assert.Equal(t, 2, x)
			}
		},
		func(t T, x int) {
			if x == 0 {
				t.Skip()
			}
			assert.Equal(t, 2, x)
		},
		func(t T, x int) {
			for range x {
				assert.Equal(t, 2, x)
			}
		},
		func(t T, x int) {
			switch x {
			case 1, 2:
			default:
				t.Fatal()
			}
		},
		func(t T, x int) {
			switch x {
			case 1:
				t.Fatal()
			}
		},
		func(t T, x int) { NewWithT(t).Expect(x).To(BeNumerically("~", 2, 1)) },
		func(t T, x int) { NewWithT(t).Expect(x).NotTo(BeNumerically("~", 2, 1)) },
		func(t T, x int) { NewWithT(t).Expect(x).NotTo(BeNumerically("~", 2, 2)) },
		func(t T, x int) { NewWithT(t).Expect(x).NotTo(BeNumerically(">", 2)) },
	},
	holes: []hole{
		{"=> assert.NotEqual(t, int64(2), x)", "a constant's term has no type"},
		{"=> for range x", "a count is taken not to be negative"},
	},
}

var lists = family[[]int]{
	values: [][]int{nil, {}, {0}, {1}, {2}, {1, 1}, {1, 2}, {2, 1}, {1, 2, 2}, {1, 2, 3}, {3, 1, 2}},
	checks: []func(T, []int){
		func(t T, x []int) { assert.Equal(t, []int{1, 2}, x) },
		func(t T, x []int) { assert.Equal(t, []int{}, x) },
		func(t T, x []int) { assert.NotEqual(t, []int{1, 2}, x) },
		func(t T, x []int) { assert.NotEqual(t, []int{}, x) },
		func(t T, x []int) { assert.Nil(t, x) },
		func(t T, x []int) { assert.NotNil(t, x) },
		func(t T, x []int) { assert.Empty(t, x) },
		func(t T, x []int) { assert.NotEmpty(t, x) },
		func(t T, x []int) { assert.Zero(t, x) },
		func(t T, x []int) { assert.NotZero(t, x) },
		func(t T, x []int) { assert.Len(t, x, 0) },
		func(t T, x []int) { assert.Len(t, x, 2) },
		func(t T, x []int) { assert.Contains(t, x, 1) },
		func(t T, x []int) { assert.Contains(t, x, 0) },
		func(t T, x []int) { assert.NotContains(t, x, 3) },
		func(t T, x []int) { assert.Subset(t, x, []int{1, 2}) },
		func(t T, x []int) { assert.Subset(t, x, []int{1}) },
		func(t T, x []int) { assert.Subset(t, x, []int{}) },
		func(t T, x []int) { assert.Subset(t, []int{1, 2}, x) },
		func(t T, x []int) { assert.Subset(t, []int{1, 2, 3}, x) },
		func(t T, x []int) { assert.NotSubset(t, x, []int{1, 2}) },
		func(t T, x []int) { assert.NotSubset(t, x, []int{1}) },
		func(t T, x []int) { assert.ElementsMatch(t, []int{1, 2}, x) },
		func(t T, x []int) { assert.ElementsMatch(t, []int{1, 2, 2}, x) },
		func(t T, x []int) { assert.ElementsMatch(t, []int{}, x) },
		func(t T, x []int) { assert.NotElementsMatch(t, []int{1, 2}, x) },
		func(t T, x []int) { assert.IsIncreasing(t, x) },
		func(t T, x []int) { assert.Equal(t, 1, x[0]) },
		func(t T, x []int) { assert.NotEqual(t, 2, x[0]) },
		func(t T, x []int) { assert.Equal(t, 2, x[len(x)-1]) },
		func(t T, x []int) { assert.Equal(t, []int{1, 2}, x[:2]) },
		func(t T, x []int) { slices.Sort(x); assert.Equal(t, []int{1, 2}, x) },
		func(t T, x []int) { slices.Sort(x); assert.Equal(t, 1, x[0]) },
		func(t T, x []int) { assert.Equal(t, []int{1, 2}, slices.Compact(x)) },
		func(t T, x []int) {
			for _, n := range x {
				assert.Equal(t, 1, n)
			}
		},
		func(t T, x []int) {
			for _, n := range x {
				assert.NotEqual(t, 3, n)
			}
		},
		func(t T, x []int) {
			for i, n := range x {
				assert.Equal(t, []int{1, 2}[i], n)
			}
		},
		func(t T, x []int) {
			for i, n := range []int{1, 2} {
				assert.Equal(t, n, x[i])
			}
		},
		func(t T, x []int) {
			for _, n := range x {
				if n == 1 {
					return
				}
			}
			t.Fatal()
		},
		func(t T, x []int) {
			for _, n := range x {
				assert.Equal(t, 1, n)
				break
			}
		},
		func(t T, x []int) { failIf(t, !slices.Equal(x, []int{1, 2})) },
		func(t T, x []int) { failIf(t, !slices.Equal(x, nil)) },
		func(t T, x []int) { failIf(t, !reflect.DeepEqual(x, []int{})) },
		func(t T, x []int) { failIf(t, len(x) < 2) },
		func(t T, x []int) { failIf(t, len(x) > 0 && x[0] != 1) },
		func(t T, x []int) { failIf(t, len(x) == 0 || x[0] != 1) },
		func(t T, x []int) { failIf(t, cmp.Diff([]int{}, x, cmpopts.EquateEmpty()) != "") },
		func(t T, x []int) { NewWithT(t).Expect(x).To(ConsistOf(1, 2)) },
		func(t T, x []int) { NewWithT(t).Expect(x).To(ContainElements(1, 2)) },
		func(t T, x []int) { NewWithT(t).Expect(x).To(ContainElements(1, 2, 2)) },
		func(t T, x []int) { NewWithT(t).Expect(x).NotTo(ContainElements(1, 2)) },
		func(t T, x []int) { NewWithT(t).Expect(x).To(HaveEach(1)) },
		func(t T, x []int) { NewWithT(t).Expect(x).To(HaveExactElements(1, 2)) },
		func(t T, x []int) { NewWithT(t).Expect(x).To(ContainElement(BeNumerically(">", 1))) },
	},
	holes: []hole{
		{"=> failIf(t, !slices.Equal(x, nil))", "slices.Equal is read as the equality that it replaces, which tells nil from empty"},
		{"ContainElements(1, 2, 2)) =>", "an element that is asked for twice counts once"},
	},
}

var tables = family[map[string]int]{
	values: []map[string]int{nil, {}, {"a": 0}, {"a": 1}, {"a": 2}, {"ab": 1}, {"b": 1}, {"a": 1, "b": 2}, {"a": 2, "b": 1}},
	checks: []func(T, map[string]int){
		func(t T, x map[string]int) { assert.Equal(t, map[string]int{"a": 1}, x) },
		func(t T, x map[string]int) { assert.Equal(t, map[string]int{"a": 0}, x) },
		func(t T, x map[string]int) { assert.Equal(t, map[string]int{}, x) },
		func(t T, x map[string]int) { assert.NotEqual(t, map[string]int{"a": 1}, x) },
		func(t T, x map[string]int) { assert.Nil(t, x) },
		func(t T, x map[string]int) { assert.NotNil(t, x) },
		func(t T, x map[string]int) { assert.Empty(t, x) },
		func(t T, x map[string]int) { assert.NotEmpty(t, x) },
		func(t T, x map[string]int) { assert.Len(t, x, 1) },
		func(t T, x map[string]int) { assert.Contains(t, x, "a") },
		func(t T, x map[string]int) { assert.Contains(t, x, "ab") },
		func(t T, x map[string]int) { assert.NotContains(t, x, "a") },
		func(t T, x map[string]int) { assert.NotContains(t, x, "ab") },
		func(t T, x map[string]int) { assert.Subset(t, x, map[string]int{"a": 1}) },
		func(t T, x map[string]int) { assert.Equal(t, 1, x["a"]) },
		func(t T, x map[string]int) { assert.Equal(t, 0, x["a"]) },
		func(t T, x map[string]int) { assert.NotEqual(t, 1, x["a"]) },
		func(t T, x map[string]int) { assert.Zero(t, x["a"]) },
		func(t T, x map[string]int) { assert.NotZero(t, x["a"]) },
		func(t T, x map[string]int) { assert.NotNil(t, x["a"]) },
		func(t T, x map[string]int) { assert.Less(t, x["a"], 2) },
		func(t T, x map[string]int) { _, ok := x["a"]; assert.True(t, ok) },
		func(t T, x map[string]int) { _, ok := x["a"]; assert.False(t, ok) },
		func(t T, x map[string]int) {
			if n, ok := x["a"]; ok {
				assert.Equal(t, 1, n)
			}
		},
		func(t T, x map[string]int) {
			for _, n := range x {
				assert.Equal(t, 1, n)
			}
		},
		func(t T, x map[string]int) {
			for key := range x {
				assert.Equal(t, "a", key)
			}
		},
		func(t T, x map[string]int) { NewWithT(t).Expect(x).To(HaveKey("a")) },
		func(t T, x map[string]int) { NewWithT(t).Expect(x).To(HaveKeyWithValue("a", 0)) },
		func(t T, x map[string]int) { NewWithT(t).Expect(x).NotTo(HaveKeyWithValue("a", 1)) },
		func(t T, x map[string]int) { NewWithT(t).Expect(x).To(ContainElement(1)) },
	},
}

var records = family[*record]{
	values: []*record{nil, {}, {N: 1}, {N: 2}, {N: 1, Name: "a"}, {Name: "a"}, {N: 1, Next: &record{}}, {Next: &record{N: 1}}, {N: 1, hidden: 1}},
	checks: []func(T, *record){
		func(t T, x *record) { assert.Nil(t, x) },
		func(t T, x *record) { assert.NotNil(t, x) },
		func(t T, x *record) { assert.Empty(t, x) },
		func(t T, x *record) { assert.NotEmpty(t, x) },
		func(t T, x *record) { assert.NotZero(t, x) },
		func(t T, x *record) { assert.Equal(t, &record{N: 1}, x) },
		func(t T, x *record) { assert.Equal(t, &record{}, x) },
		func(t T, x *record) { assert.Equal(t, record{N: 1}, *x) },
		func(t T, x *record) { assert.NotEqual(t, &record{N: 1}, x) },
		func(t T, x *record) { assert.EqualExportedValues(t, &record{N: 1}, x) },
		func(t T, x *record) { assert.IsType(t, &record{}, x) },
		func(t T, x *record) { assert.Equal(t, 1, x.N) },
		func(t T, x *record) { assert.Zero(t, x.N) },
		func(t T, x *record) { assert.NotZero(t, x.N) },
		func(t T, x *record) { assert.Zero(t, x.hidden) },
		func(t T, x *record) { assert.Empty(t, x.Name) },
		func(t T, x *record) { assert.Nil(t, x.Next) },
		func(t T, x *record) { assert.NotNil(t, x.Next) },
		func(t T, x *record) { assert.Equal(t, 1, x.Next.N) },
		func(t T, x *record) { x.Name = ""; assert.Equal(t, &record{N: 1}, x) },
		func(t T, x *record) { failIf(t, x != nil && x.N != 1) },
		func(t T, x *record) { failIf(t, x == nil || x.N != 1) },
		func(t T, x *record) { failIf(t, x.N != 1 && x.Name != "a") },
		func(t T, x *record) { failIf(t, x.N != 1 || x.Name != "a") },
		func(t T, x *record) {
			if x != nil {
				assert.Equal(t, 1, x.N)
			}
		},
		func(t T, x *record) {
			if x.Next != nil {
				x = x.Next
			}
			assert.Equal(t, 1, x.N)
		},
		func(t T, x *record) { failIf(t, cmp.Diff(&record{N: 1}, x, cmpopts.IgnoreUnexported(record{})) != "") },
		func(t T, x *record) {
			failIf(t, cmp.Diff(&record{N: 1}, x, cmpopts.IgnoreUnexported(record{}), cmpopts.IgnoreFields(record{}, "Name")) != "")
		},
		func(t T, x *record) { NewWithT(t).Expect(x).To(HaveField("N", 1)) },
		func(t T, x *record) { NewWithT(t).Expect(x).To(BeZero()) },
	},
	holes: []hole{
		{"NotNil(t, x) => assert.IsType", "a value that has a type is taken not to be nil"},
	},
}

var interfaces = family[any]{
	values: []any{nil, 0, 1, int64(1), 1.0, "1", "", true, false, (*record)(nil), []int(nil), []int{}},
	checks: []func(T, any){
		func(t T, x any) { assert.Nil(t, x) },
		func(t T, x any) { assert.NotNil(t, x) },
		func(t T, x any) { assert.Empty(t, x) },
		func(t T, x any) { assert.NotEmpty(t, x) },
		func(t T, x any) { assert.Zero(t, x) },
		func(t T, x any) { assert.Equal(t, 1, x) },
		func(t T, x any) { assert.Equal(t, "", x) },
		func(t T, x any) { assert.Equal(t, true, x) },
		func(t T, x any) { assert.Equal(t, false, x) },
		func(t T, x any) { assert.NotEqual(t, false, x) },
		func(t T, x any) { assert.NotEqual(t, true, x) },
		func(t T, x any) { assert.EqualValues(t, 1, x) },
		func(t T, x any) { assert.NotEqual(t, 1, x) },
		func(t T, x any) { assert.NotEqualValues(t, 1, x) },
		func(t T, x any) { assert.IsType(t, 0, x) },
		func(t T, x any) { assert.Equal(t, "1", fmt.Sprint(x)) },
		func(t T, x any) { assert.Equal(t, 1, x.(int)) },
		func(t T, x any) { _, ok := x.(int); assert.True(t, ok) },
		func(t T, x any) { _, ok := x.(int); assert.False(t, ok) },
		func(t T, x any) { _, ok := x.(string); assert.True(t, ok) },
		func(t T, x any) {
			if n, ok := x.(int); ok {
				assert.Equal(t, 1, n)
			}
		},
	},
	holes: []hole{
		{"=> assert.NotEqual(t, false, x)", "what is not false is read as true"},
		{"=> assert.NotEqual(t, true, x)", "what is not true is read as false"},
		{"fmt.Sprint(x)", "a value is read as the text that it prints"},
	},
}
