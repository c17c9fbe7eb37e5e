package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// proves reports whether each check of the body base is answered by one of the body head.
func proves(t *testing.T, head, base string) bool {
	t.Helper()
	now := expand(t, head).Checks
	return !slices.ContainsFunc(expand(t, base).Checks, func(b *check.Check) bool {
		return !b.Incidental && b.Relation != term.Anything && !slices.ContainsFunc(now, func(h *check.Check) bool {
			isProtected := !h.Incidental && len(h.Conditions) <= len(b.Conditions) && len(h.Or) <= len(b.Or)
			return isProtected && h.Subject.Core == b.Subject.Core && h.Implies(b.Claim) && h.HoldsAsLongAs(b)
		})
	})
}

// In each line, "A > B" says that A proves B but B does not prove A, "A = B" that
// each proves the other, and "A # B" that neither does. The signs stand between tabs.
func testOrder(t *testing.T, lines string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		parts := strings.Split(strings.TrimSpace(line), "\t")
		for ; len(parts) >= 3; parts = parts[2:] {
			a, sign, b := parts[0], parts[1], parts[2]
			if forth, back := proves(t, a, b), proves(t, b, a); forth != (sign != "#") || back != (sign == "=") {
				t.Errorf("%s %s %s: the first proves the second: %t, the second the first: %t", a, sign, b, forth, back)
			}
		}
		if len(parts) != 1 {
			t.Fatalf("malformed line %q", line)
		}
	}
}

func TestKindsOfEquality(t *testing.T) {
	testOrder(t, `
must.Exactly(t, 3, got)	=	must.Equal(t, 3, got)	>	must.EqualValues(t, 3, got)	=	Expect(got).To(BeEquivalentTo(3))	=	Expect(got).To(BeNumerically("==", 3))	>	must.Positive(t, got)
must.NotEqualValues(t, 3, got)	>	must.NotEqual(t, 3, got)
must.EqualValues(t, 2, len(got))	=	must.Len(t, got, 2)
p := &T{1}; must.Same(t, p, got)	=	p := &T{1}; if got != p { t.Error() }	>	p := &T{1}; must.Equal(t, p, got)	=	p := &T{1}; if *got != *p { t.Error() }
p := &T{1}; c := qt.New(t); c.Assert(got, qt.Equals, p)	>	p := &T{1}; c := qt.New(t); c.Assert(got, qt.DeepEquals, p)
Expect(got).To(BeIdenticalTo(Shared))	>	Expect(got).To(Equal(Shared))
must.Equal(t, "{\"a\": 1}", got)	=	must.JSONEq(t, "{ \"a\":1.0 }", got)	=	Expect(got).To(MatchJSON("{\n\"a\": 1\n}"))	#	must.JSONEq(t, "{\"a\": 2}", got)
must.Equal(t, "{\n \"a\": 1\n}", got)	>	must.JSONEq(t, "{\"a\": 1}", got)	#	must.YAMLEq(t, "{\"a\":1}", got)
must.Equal(t, "a: 1", got)	>	must.YAMLEq(t, "a: 1", got)
must.Nil(t, got)	=	must.Zero(t, got)	=	Expect(got).To(BeZero())	>	must.Empty(t, got)	=	must.Equal(t, "", got)
must.Equal(t, []int{}, got)	>	must.Empty(t, got)	=	Expect(got).To(ConsistOf())
must.NotEmpty(t, got)	>	must.NotZero(t, got)
must.InEpsilon(t, -5, got, 0.01)	>	must.InEpsilon(t, -5, got, 0.1)	=	must.InDelta(t, -5, got, 0.5)
must.InEpsilon(t, Pi, got, 0.01)	>	must.InEpsilon(t, Pi, got, 0.1)	#	must.InDelta(t, Pi, got, 0.1)
Expect(got).To(BeNumerically("~", 1.5))	>	Expect(got).To(BeNumerically("==", 1.5, 0.1))
assert.DeepEqual(t, got, Want, cmp.AllowUnexported(T{}))	=	must.Equal(t, Want, got)	>	assert.DeepEqual(t, got, Want, cmp.Comparer(strings.EqualFold))
opts := cmp.Options{A, B}; assert.DeepEqual(t, got, Want, opts...)	=	assert.DeepEqual(t, got, Want, B, A)
assert.DeepEqual(t, got, Want, A)	>	assert.DeepEqual(t, got, Want, A, B)
`)
}

func TestErrorsTypesAndFiles(t *testing.T) {
	testOrder(t, `
if err != ErrX { t.Error() }	=	must.ErrorIs(t, err, ErrX)	>	must.Error(t, err)
boom := errors.New("boom"); must.ErrorIs(t, err, boom)	>	boom := errors.New("boom"); must.Equal(t, boom, err)
must.IsType(t, &E{}, err)	>	var e *E; must.ErrorAs(t, err, &e)	=	if _, ok := err.(*E); !ok { t.Error() }	=	must.IsType(t, &E{}, err)
must.IsType(t, (*I)(nil), got)	#	must.Implements(t, (*I)(nil), got)	=	if _, ok := got.(I); !ok { t.Error() }
must.FileExists(t, got)	#	must.DirExists(t, got)	=	Expect(got).To(BeADirectory())	>	Expect(got).To(BeAnExistingFile())
must.NoFileExists(t, got)	#	must.NoDirExists(t, got)
must.Panics(t, got.Open)	#	must.Panics(t, got.Close)
must.HTTPStatusCode(t, got, "GET", "/", nil, 200)	>	must.HTTPSuccess(t, got, "GET", "/", nil)	#	must.HTTPError(t, got, "GET", "/", nil)
must.HTTPBodyContains(t, got, "GET", "/", nil, "ab")	#	must.HTTPBodyContains(t, got, "GET", "/", nil, "cd")
golden.Assert(t, got, "a.txt")	=	assert.Assert(t, golden.String(got, "a.txt"))	#	golden.Assert(t, got, "b.txt")
assert.Check(t, is.Regexp("a+", got))	=	must.Regexp(t, "a+", got)
qt.Assert(t, got, qt.Matches, "a|b")	#	must.Regexp(t, "^a|b$", got)
`)
}

func TestMembershipAndBlankness(t *testing.T) {
	testOrder(t, `
Expect(got).To(HaveKey("a"))	#	Expect(got).To(ContainElement("a"))	=	must.Contains(t, got, "a")	=	if _, ok := got["a"]; !ok { t.Error() }
Expect(got).To(ContainElement("ab"))	#	Expect(got).To(ContainElement(Equal("a")))	=	if !slices.Contains(got, "a") { t.Error() }
Expect(got).To(HaveKeyWithValue("a", 0))	>	must.Equal(t, 0, got["a"])
must.Equal(t, 3, got)	#	must.Contains(t, got, 3)
must.Contains(t, got, []int{1, 2})	#	must.Contains(t, got, 1)
must.InDelta(t, 1, got, 2)	#	must.NotZero(t, got)
must.Equal(t, G(), got)	#	must.NotEmpty(t, got)	#	must.Len(t, got, G())
must.NotEqual(t, 0, got)	#	must.NotNil(t, got)
must.Regexp(t, "a+", got)	>	must.NotEmpty(t, got)	#	must.Regexp(t, "a*", got)
must.Greater(t, len(got), 2)	=	must.GreaterOrEqual(t, len(got), 3)	>	must.NotEmpty(t, got)
`)
}

func TestGomegaLosesNothing(t *testing.T) {
	testOrder(t, `
Expect(got).To(HaveEach(Equal(13)))	#	Expect(got).To(HaveEach(Equal(12)))
Expect(got).To(HaveHTTPStatus(200))	#	Expect(got).To(HaveHTTPStatus(200, 503))
Expect(got).To(Custom(Fields{"A": Equal(1), "B": Equal(2)}))	#	Expect(got).To(Custom(Fields{"A": Equal(1)}))
Expect(got).To(BeTrueBecause("%d", 1))	=	Expect(got).To(BeTrue(), "why")
Expect(got, err).To(Equal(0))	=	must.NoError(t, err); must.Equal(t, 0, got)	>	Expect(got).To(Equal(0))
Expect(got).To(HaveField("A.B()", 1))	=	must.Equal(t, 1, got.A.B())
Expect(got).To(Receive(Custom(1)))	>	Expect(got).To(Receive())	#	Expect(got).To(BeClosed())
Expect(got).To(Equal(1))	#	Expect(got).Loosely().To(Equal(1))	#	Expect(got).Loosely(2).To(Equal(1))
Check(got).Should(Equal(1))	#	Check(got).Should(Equal(2))
Eventually(G).WithArguments(412).Should(Equal(4))	=	must.Equal(t, 4, G(412))	#	Eventually(G).WithArguments(312).Should(Equal(4))
Eventually(func(g Gomega, n int) { g.Expect(got).To(Equal(n)) }).WithArguments(4).Should(Succeed())	=	Expect(got).To(Equal(4))
Eventually(t.Context(), got.Load, "2s").Should(Equal(4))	=	Expect(got.Load()).To(Equal(4))
Eventually(Ctx, func(g Gomega) { g.Expect(got).To(Equal(4)) }).Should(Succeed())	=	Expect(got).To(Equal(4))	>	Eventually(func(g Gomega) { g.Expect(got).To(Equal(4)) }).Within(1)
Expect(got).To(Equal(4))	#	Eventually(func(g Gomega) { g.Expect(got).To(Equal(4)) }).ShouldNot(Succeed())
Eventually(func() (int, error) { return got, err }).Should(Equal(4))	>	Eventually(func() int { return got }).Should(Equal(4))
Expect(got).To(Equal(4))	=	RegisterFailHandler(func(m string, _ ...int) { t.Log(m); t.FailNow() }); Expect(got).To(Equal(4))
Expect(got).To(Equal(4))	>	RegisterFailHandler(func(m string, _ ...int) { t.Log("Failed", m) }); Expect(got).To(Equal(4))
`)
}

func TestHowLongChecksHold(t *testing.T) {
	testOrder(t, `
Consistently(G, 1).Should(BeTrue())	=	Consistently(G, "1s").Should(BeTrue())	=	Consistently(G).Within(time.Second).Should(BeTrue())	>	Consistently(G).Should(BeTrue())
Consistently(G).Should(BeTrue())	>	Consistently(G, time.Nanosecond).Should(BeTrue())	>	Eventually(G).Should(BeTrue())	=	Expect(G()).To(BeTrue())
Consistently(G).Should(BeTrue())	#	SetDefaultConsistentlyDuration(1); Consistently(G).Should(BeTrue())
Consistently(G, "1s", "1ms").Should(BeTrue())	>	Consistently(G, "1s", "1h").Should(BeTrue())
Consistently(G).Within(Long).Should(BeTrue())	#	Consistently(G).Within(Short).Should(BeTrue())
Eventually(G).MustPassRepeatedly(3).Should(BeTrue())	>	Eventually(G, "1ms").Should(BeTrue())	=	Eventually(G, "1h").Should(BeTrue())
must.Never(t, G, 2*time.Second, 20)	>	must.Never(t, G, time.Second, 10)	>	must.False(t, G())
must.Eventually(t, G, 1, 1)	=	must.True(t, G())	=	poll.WaitOn(t, func(poll.LogT) poll.Result { if G() { return poll.Success() }; return poll.Continue("no") })
select { case <-got: t.Error(); case <-time.After(9): }	>	select { case <-got: t.Error(); case <-time.NewTimer(1).C: }	>	select { case <-got: t.Error(); default: }
select { case <-got.C: case <-time.After(9): t.Error() }	=	select { case <-got.C: case <-time.After(1): t.Error() }	#	select { case <-got.D: case <-time.After(1): t.Error() }
`)
}

func TestMockCounts(t *testing.T) {
	testOrder(t, `
NewM(t).On("Get").Once()	>	NewM(t).On("Get").Return(1)	>	NewM(t).On("Get").Maybe()	=	NewM(t).On("Get").Unset()
NewM(t).On("Get").Once()	>	NewM(t).On("Get").Maybe().Once()	=	NewM(t).On("Get").Once().Maybe()
got.On("Get"); got.AssertExpectations(t)	>	got.On("Get").Maybe(); got.AssertExpectations(t)
NewM(t).On("Get").On("Put")	>	NewM(t).On("Get")
NewM(t).EXPECT().Get().Once()	>	NewM(t).EXPECT().Get()	>	NewM(t).EXPECT().Get().Maybe()
got.EXPECT().Get()	=	got.EXPECT().Get().Times(1)	>	got.EXPECT().Get().MinTimes(1)	>	got.EXPECT().Get().AnyTimes()
got.EXPECT().Get().MinTimes(2).MaxTimes(3)	>	got.EXPECT().Get().MaxTimes(3)
`)
}

func TestDiscards(t *testing.T) {
	root := expand(t, `t.Helper(); t.Parallel(); must.Equalf(t, 1, got, "is %d", got)
		if !reflect.DeepEqual(got, 2) { t.Fatal("no") }
		t.Run("sub", func(*testing.T) { Eventually(G, "1s").Should(Equal(1), "why") })
		Consistently(G, "2s").Should(Custom())
		select { case <-got: case <-time.After(3): t.Fail() }`)
	var got []string
	for node, why := range root.Discarded {
		at := root.At
		at.Node = node
		got = append(got, why.String()+" "+at.Text())
	}
	slices.Sort(got)
	want := `deadline "1s", deadline time.After(3), message "is %d", message "no", message "why", message got, message t.Helper(), name "sub", ` +
		`spelling Consistently, spelling Equal, spelling Eventually, spelling Should, spelling Should, spelling must.Equalf, spelling reflect.DeepEqual, spelling t.Fail, spelling t.Fatal`
	if strings.Join(got, ", ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), want)
	}
}

func TestSearchKeepsWhatItLooksFor(t *testing.T) {
	const find = `find := func(x int) (i int, found bool) { defer func() { if recover() != nil { found = false } }(); if Has(x) { return 1, true }; return 0, false }; `
	testOrder(t, find+"_, ok := find(got.A); must.True(t, ok)\t#\t"+find+"_, ok := find(got.B); must.True(t, ok)")
}

type versioned struct {
	check.Linker
	version string
}

func (v versioned) GoVersion(*analyzer.File) string { return v.version }

func TestWhichRowAParallelSubtestSees(t *testing.T) {
	for _, tt := range []struct{ version, copied, want string }{{"1.21", "", "2"}, {"1.21", "n := n;", "1"}, {"1.22.0", "", "1"}, {"", "", "1"}} {
		body := "for _, n := range []int{1, 2} { " + tt.copied + ` t.Run("", func(t *testing.T) { t.Parallel(); must.Equal(t, n, F()) }) }`
		if got := expandIn(t, tt.version, body).Children[0].Checks[0].Want.String(); got != tt.want {
			t.Errorf("go %s, %q: the first subtest expects %s, want %s", tt.version, tt.copied, got, tt.want)
		}
	}
}

func TestNestedParallelSubtestSeesItsOwnRow(t *testing.T) {
	const body = `for _, n := range []int{1, 2} { t.Run("", func(t *testing.T) { t.Run("", func(t *testing.T) { t.Parallel(); must.Equal(t, n, F()) }) }) }`
	if got := expandIn(t, "1.21", body).Children[0].Children[0].Checks[0].Want.String(); got != "1" {
		t.Errorf("the first subtest expects %s, want 1", got)
	}
}

func TestMatcherIsNoInput(t *testing.T) {
	if steps := expand(t, `Expect(got).To(ContainElement(Custom(1)))`).Steps; len(steps) != 1 {
		t.Errorf("got the steps %v, want only the call that gave the value", steps)
	}
}
