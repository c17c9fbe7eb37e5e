package check_test

import (
	"strings"
	"testing"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
)

const imports = `package p

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	qt "github.com/frankban/quicktest"
	"github.com/google/go-cmp/cmp"
	. "github.com/onsi/gomega"
	must "github.com/stretchr/testify/require"
	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"
	"gotest.tools/v3/golden"
	"gotest.tools/v3/poll"
)
`

// expand returns a test with that body.
func expand(t *testing.T, body string) *check.Case {
	t.Helper()
	return expandIn(t, "", body)
}

// expandIn is expand for a module with that go line.
func expandIn(t *testing.T, version, body string) *check.Case {
	t.Helper()
	file, err := analyzer.Parse("p_test.go", []byte(imports+"func TestP(t *testing.T) { got, err := F(); "+body+" }"))
	if err != nil {
		t.Fatal(err)
	}
	return check.Expand(file.Lookup("TestP"), versioned{check.Link([]*analyzer.File{file}), version})[0]
}

// claimOf returns the one check of a test with that body.
func claimOf(t *testing.T, body string) check.Claim {
	t.Helper()
	checks := expand(t, body).Checks
	if len(checks) != 1 {
		t.Fatalf("%s: %d checks, want 1", body, len(checks))
	}
	return checks[0].Claim
}

func TestSpellingsGiveOneClaim(t *testing.T) {
	for _, spellings := range []string{
		`if got != 3 { t.Error() } | if 3 != got { t.Fatal() } | if !reflect.DeepEqual(got, 1+2) { t.Fail() } | must.Equal(t, 3, got) |
			if d := cmp.Diff(3, got); d != "" { t.Error(d) } | Expect(got).To(Equal(3)) | qt.Assert(t, got, qt.Equals, 3) | assert.Check(t, is.Equal(got, 3))`,
		`if len(got) != 2 { t.Error() } | must.Len(t, got, 2) | must.Equal(t, 2, len(got)) | Expect(got).To(HaveLen(2))`,
		`if len(got) > 0 { t.Error() } | must.Empty(t, got) | Expect(got).To(BeEmpty())`,
		`if err != nil { t.Fatal(err) } | must.NoErrorf(t, err, "F") | Expect(err).NotTo(HaveOccurred()) | assert.NilError(t, err)`,
		`if !errors.Is(err, ErrX) { t.Error() } | must.ErrorIs(t, err, ErrX) | Expect(err).To(MatchError(ErrX))`,
		`if !strings.Contains(err.Error(), "x") { t.Error() } | must.ErrorContains(t, err, "x") | qt.Assert(t, err, qt.ErrorMatches, ".*x.*")`,
		`if math.Abs(got-1.5) > 0.1 { t.Error() } | must.InDelta(t, 1.5, got, 0.1) | Expect(got).To(BeNumerically("~", 1.5, 0.1))`,
	} {
		bodies := strings.Split(spellings, " |")
		want := claimOf(t, bodies[0])
		for _, body := range bodies[1:] {
			if got := claimOf(t, body); got.Hash() != want.Hash() {
				t.Errorf("%s gives %v, want %v", body, got, want)
			}
		}
	}
}

func TestStrongerImpliesWeakerOnly(t *testing.T) {
	for _, pair := range [][2]string{
		{`Equal(t, "abc", got)`, `Contains(t, got, "b")`},
		{`Contains(t, got, "abc")`, `Contains(t, got, "b")`},
		{`Equal(t, []int{1, 2}, got)`, `ElementsMatch(t, []int{1, 2}, got)`},
		{`Equal(t, []int{1, 2}, got)`, `Len(t, got, 2)`},
		{`Len(t, got, 2)`, `NotEmpty(t, got)`},
		{`ErrorIs(t, err, ErrX)`, `Error(t, err)`},
		{`Greater(t, got, 5)`, `GreaterOrEqual(t, got, 5)`},
		{`InDelta(t, 1.5, got, 0.01)`, `InDelta(t, 1.5, got, 0.1)`},
		{`NotContains(t, got, "b")`, `NotContains(t, got, "abc")`},
	} {
		stronger, weaker := claimOf(t, "must."+pair[0]), claimOf(t, "must."+pair[1])
		if !stronger.Implies(weaker) || weaker.Implies(stronger) {
			t.Errorf("%s should be strictly stronger than %s", pair[0], pair[1])
		}
	}
}
