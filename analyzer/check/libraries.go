package check

import (
	"strings"
	"sync"

	"github.com/testguard/testguard/analyzer"
)

// A library is a family of packages with one way of writing checks.
type library string

const (
	testing      library = "testing"
	testMain     library = "testing.M"
	testify      library = "testify"
	testifySuite library = "testify/suite"
	testifyMock  library = "testify/mock"
	gocheck      library = "gocheck"
	ginkgo       library = "ginkgo"
	gomega       library = "gomega"
	gotestTools  library = "gotest.tools"
	quicktest    library = "quicktest"
	goconvey     library = "goconvey"
	gomock       library = "gomock"
)

// A prefix without a host is a repository on GitHub, whoever owns it, so that forks count too.
var importPrefixes = []struct {
	prefix  string
	library library
}{
	{"testify/assert", testify},
	{"testify/require", testify},
	{"testify/suite", testifySuite},
	{"testify/mock", testifyMock},
	{"testify/v2", testify},
	{"gopkg.in/check.v1", gocheck},
	{"github.com/go-check/check", gocheck},
	{"github.com/pingcap/check", gocheck},
	{"launchpad.net/gocheck", gocheck},
	{"gomega", gomega},
	{"gotest.tools/assert", gotestTools},
	{"gotest.tools/skip", gotestTools},
	{"gotest.tools/v3/assert", gotestTools},
	{"gotest.tools/v3/skip", gotestTools},
	{"quicktest", quicktest},
	{"github.com/go-quicktest/qt", quicktest},
	{"goconvey/convey", goconvey},
	{"mock/gomock", gomock},
	{"go.uber.org/mock/gomock", gomock},
}

func libraryOf(importPath string) library {
	if importPath == "testing" {
		return testing
	}
	if !strings.Contains(importPath, ".") {
		return ""
	}
	known, ok := libraries.Load(importPath)
	if !ok {
		known, _ = libraries.LoadOrStore(importPath, findLibrary(importPath))
	}
	return known.(library)
}

// libraries holds findLibrary's answers, since each call in a test asks again.
var libraries sync.Map

func findLibrary(importPath string) library {
	if analyzer.IsGinkgo(importPath) {
		return ginkgo
	}
	repository := analyzer.Repository(importPath)
	for _, row := range importPrefixes {
		if strings.HasPrefix(importPath, row.prefix) || strings.HasPrefix(repository, row.prefix) {
			return row.library
		}
	}
	return ""
}

// IsTestLibrary reports whether an import path is the testing package or a known test library.
func IsTestLibrary(importPath string) bool { return libraryOf(importPath) != "" }

// IsPredicate reports whether a package's function only tells how its arguments compare.
func IsPredicate(importPath, name string) bool {
	_, ok := predicateTable.find(importPath, name)
	return ok
}

// IsFailure reports whether a method of testing.T fails the test.
func IsFailure(method string) bool { return failures[method] }

// handleTypes are the types through which each library fails a test.
var handleTypes = map[library][]string{
	testing:      {"T", "TB", "B", "F", "M"},
	testify:      {"Assertions", "CollectT"},
	testifySuite: {"Suite"},
	gocheck:      {"C"},
	gomega:       {"Gomega", "WithT", "GomegaWithT"},
	ginkgo:       {"GinkgoTInterface", "FullGinkgoTInterface"},
	quicktest:    {"C"},
	goconvey:     {"C"},
}

// A row says what some functions require, as a Go expression over their
// operands a, b and c, in order. It may call the relations of package term by
// name, len, a.Error(), and these:
//
//	noError(a)   a is nil, and is an error
//	recovered()  what the closure a panics with
//	returns(a)   what the closure a returns
//	stat(a)      the error from os.Stat(a)
//	more         all further operands, which loosen the comparison
//
// An operand that a row does not mention, such as a message, is not evaluated.
type row struct{ names, holds string }

// assertions fail the test. Their operands are the arguments after the handle.
var assertions = map[library][]row{
	testify: {
		{"Equal Exactly EqualValues JSONEq YAMLEq", "b == a"},
		{"NotEqual NotEqualValues", "b != a"},
		{"EqualExportedValues", "resembles(b, a)"},
		{"Same", "same(b, a)"},
		{"NotSame", "!same(b, a)"},
		{"True", "a"},
		{"False", "!a"},
		{"Nil", "a == nil"},
		{"NotNil Error", "a != nil"},
		{"NoError", "noError(a)"},
		{"Empty Zero", "empty(a)"},
		{"NotEmpty NotZero", "!empty(a)"},
		{"Len", "len(a) == b"},
		{"EqualError", "a.Error() == b"},
		{"ErrorContains", "contains(a.Error(), b)"},
		{"ErrorIs", "is(a, b)"},
		{"NotErrorIs", "!is(a, b)"},
		{"ErrorAs", "hasType(a, b)"},
		{"NotErrorAs", "!hasType(a, b)"},
		{"IsType Implements", "hasType(b, a)"},
		{"IsNotType NotImplements", "!hasType(b, a)"},
		{"Contains", "contains(a, b)"},
		{"NotContains", "!contains(a, b)"},
		{"Subset", "includes(a, b)"},
		{"NotSubset", "!includes(a, b)"},
		{"ElementsMatch", "permutes(b, a)"},
		{"NotElementsMatch", "!permutes(b, a)"},
		{"Regexp", "matches(b, a)"},
		{"NotRegexp", "!matches(b, a)"},
		{"Greater", "a > b"},
		{"GreaterOrEqual", "a >= b"},
		{"Less", "a < b"},
		{"LessOrEqual", "a <= b"},
		{"Positive", "a > 0"},
		{"Negative", "a < 0"},
		{"InDelta InDeltaSlice InDeltaMapValues WithinDuration", "near(b, a, c)"},
		{"InEpsilon InEpsilonSlice", "near(b, a, c * a)"},
		{"WithinRange", "a >= b && a <= c"},
		{"Panics", "recovered(a) != nil"},
		{"NotPanics", "noError(recovered(a))"},
		{"PanicsWithValue", "recovered(b) == a"},
		{"PanicsWithError", "recovered(b).Error() == a"},
		{"Eventually Condition", "returns(a)"},
		{"EventuallyWithT", "returns(a) || true"},
		{"Never", "!returns(a)"},
		{"FileExists DirExists", "stat(a) == nil"},
		{"NoFileExists NoDirExists", "is(stat(a), ErrNotExist)"},
		{"IsIncreasing", `satisfies(a, "increases")`},
		{"IsDecreasing", `satisfies(a, "decreases")`},
		{"IsNonIncreasing", `satisfies(a, "never increases")`},
		{"IsNonDecreasing", `satisfies(a, "never decreases")`},
		{"Fail FailNow", "false"},
	},
	gotestTools: {
		{"Assert Check", "succeeds(a)"},
		{"Equal", "a == b"},
		{"DeepEqual", "equal(a, b, more)"},
		{"NilError", "noError(a)"},
		{"Error", "a.Error() == b"},
		{"ErrorContains", "contains(a.Error(), b)"},
		{"ErrorIs", "is(a, b)"},
		{"ErrorType", "hasType(a, b)"},
	},
}

// matchers say what they require of a, the value that they are applied to.
// Their own arguments are b and c.
var matchers = map[library][]row{
	gocheck: {
		{"Equals DeepEquals", "a == b"},
		{"IsNil", "a == nil"},
		{"NotNil", "a != nil"},
		{"IsTrue", "a"},
		{"IsFalse", "!a"},
		{"HasLen", "len(a) == b"},
		{"Matches", `matches(a, "^" + b + "$")`},
		{"ErrorMatches", `matches(a.Error(), "^" + b + "$")`},
		{"Panics", "recovered(a) == b"},
		{"PanicMatches", `matches(recovered(a), "^" + b + "$")`},
		{"FitsTypeOf Implements", "hasType(a, b)"},
	},
	quicktest: {
		{"Equals DeepEquals JSONEquals", "a == b"},
		{"CmpEquals", "equal(a, b, more)"},
		{"ContentEquals", "permutes(a, b)"},
		{"IsNil", "a == nil"},
		{"IsNotNil", "a != nil"},
		{"IsTrue", "a"},
		{"IsFalse", "!a"},
		{"HasLen", "len(a) == b"},
		{"Contains StringContains SliceContains", "contains(a, b)"},
		{"Matches", `matches(a, "^" + b + "$")`},
		{"ErrorMatches", `matches(a.Error(), "^" + b + "$")`},
		{"PanicMatches", `matches(recovered(a), "^" + b + "$")`},
		{"ErrorIs", "is(a, b)"},
		{"ErrorAs Implements", "hasType(a, b)"},
	},
	gomega: {
		{"Equal BeEquivalentTo MatchJSON MatchYAML MatchXML HaveValue", "a == b"},
		{"BeComparableTo", "equal(a, b, more)"},
		{"BeIdenticalTo", "same(a, b)"},
		{"BeNil", "a == nil"},
		{"BeTrue BeTrueBecause", "a"},
		{"BeFalse BeFalseBecause", "!a"},
		{"HaveOccurred", "!noError(a)"},
		{"Succeed", "noError(a)"},
		{"MatchError", "isOrSays(a, b)"},
		{"BeEmpty BeZero", "empty(a)"},
		{"HaveLen", "len(a) == b"},
		{"ContainSubstring", "contains(a, format(more))"},
		{"HavePrefix", "prefix(a, format(more))"},
		{"HaveSuffix", "suffix(a, format(more))"},
		{"MatchRegexp", "matches(a, format(more))"},
		{"ContainElement HaveKey", "contains(a, b)"},
		{"HaveKeyWithValue", "a[b] == c"},
		{"ContainElements", "includes(a, list(more))"},
		{"ConsistOf", "permutes(a, list(more))"},
		{"HaveExactElements", "a == list(more)"},
		{"BeElementOf", "contains(list(more), a)"},
		{"BeAssignableToTypeOf", "hasType(a, b)"},
		{"Panic", "recovered(a) != nil"},
		{"PanicWith", "recovered(a) == b"},
	},
	gotestTools: {
		{"Equal", "a == b"},
		{"DeepEqual", "equal(a, b, more)"},
		{"Nil", "a == nil"},
		{"Len", "len(a) == b"},
		{"Contains", "contains(a, b)"},
		{"Regexp", "matches(b, a)"},
		{"Error", "a.Error() == b"},
		{"ErrorContains", "contains(a.Error(), b)"},
		{"ErrorIs", "is(a, b)"},
		{"ErrorType", "hasType(a, b)"},
		{"Panics", "recovered(a) != nil"},
	},
	goconvey: {
		{"ShouldEqual ShouldResemble", "a == b"},
		{"ShouldNotEqual ShouldNotResemble", "a != b"},
		{"ShouldBeNil", "a == nil"},
		{"ShouldNotBeNil", "a != nil"},
		{"ShouldBeTrue", "a"},
		{"ShouldBeFalse", "!a"},
		{"ShouldBeEmpty ShouldBeZeroValue", "empty(a)"},
		{"ShouldNotBeEmpty", "!empty(a)"},
		{"ShouldHaveLength", "len(a) == b"},
		{"ShouldContain ShouldContainSubstring ShouldContainKey", "contains(a, b)"},
		{"ShouldBeGreaterThan", "a > b"},
		{"ShouldBeLessThan", "a < b"},
	},
}

// predicates are the functions that an if statement tests with, by import path.
var predicates = map[string][]row{
	"reflect": {{"DeepEqual", "a == b"}},
	"errors":  {{"Is", "is(a, b)"}, {"As", "hasType(a, b)"}},
	"strings": text,
	"bytes":   append([]row{{"Equal", "a == b"}}, text...),
	"slices":  {{"Equal", "a == b"}, {"Contains", "contains(a, b)"}},
	"maps":    {{"Equal", "a == b"}},
	"os":      {{"IsNotExist", `is(a, ErrNotExist)`}, {"IsExist", `is(a, ErrExist)`}},

	"github.com/google/go-cmp/cmp": {{"Equal", "equal(b, a, more)"}, {"Diff", "differs(b, a, more)"}},
	"github.com/pkg/errors":        {{"Is", "is(a, b)"}, {"As", "hasType(a, b)"}},
}

var text = []row{
	{"Contains", "contains(a, b)"},
	{"HasPrefix", "prefix(a, b)"},
	{"HasSuffix", "suffix(a, b)"},
	{"EqualFold", "resembles(a, b)"},
	{"Compare", "differs(a, b)"},
}
