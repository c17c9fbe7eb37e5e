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
	gotestPoll   library = "gotest.tools/poll"
	gotestGolden library = "gotest.tools/golden"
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
	{"gotest.tools/poll", gotestPoll},
	{"gotest.tools/v3/poll", gotestPoll},
	{"gotest.tools/golden", gotestGolden},
	{"gotest.tools/v3/golden", gotestGolden},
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
		if strings.HasPrefix(importPath+"/", row.prefix+"/") || strings.HasPrefix(repository+"/", row.prefix+"/") {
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
// operands a to e, in order, and more for all that follow. It may use nil, zero and
// a.Error(), and call the relations of package term and the functions of vocabulary.go.
// Its == is Go's, where equal(a, b) looks through pointers. A whole row may be wrapped:
//
//	eventually(…)  the next operands say how long to wait, and how often to look
//	throughout(…)  the next operands say how long it must hold, and how often to look
//	explained(…)   the matcher's further operands are a message
//
// An assertion's further operands are a message. A matcher that is given more than its row takes stays opaque.
type row struct{ names, holds string }

// assertions fail the test. Their operands are the arguments after the handle.
var assertions = map[library][]row{
	testify: {
		{"Equal Exactly", "equal(b, a)"}, // Equal tells types apart too
		{"NotEqual", "!equal(b, a)"},
		{"EqualValues", "equivalent(b, a)"},
		{"NotEqualValues", "!equivalent(b, a)"},
		{"JSONEq", "json(b, a)"},
		{"YAMLEq", "yaml(b, a)"},
		{"EqualExportedValues", "resembles(b, a)"},
		{"Same", "same(b, a)"},
		{"NotSame", "!same(b, a)"},
		{"True", "a"},
		{"False", "!a"},
		{"Nil", "a == nil"},
		{"NotNil Error", "a != nil"},
		{"NoError", "noError(a)"},
		{"Empty", "empty(a)"},
		{"NotEmpty", "!empty(a)"},
		{"Zero", "a == zero"},
		{"NotZero", "a != zero"},
		{"Len", "len(a) == b"},
		{"EqualError", "a.Error() == b"},
		{"ErrorContains", "contains(a.Error(), b)"},
		{"ErrorIs", "is(a, b)"},
		{"NotErrorIs", "!is(a, b)"},
		{"ErrorAs", "as(a, b)"},
		{"NotErrorAs", "!as(a, b)"},
		{"IsType", "ofType(b, a)"},
		{"IsNotType", "!ofType(b, a)"},
		{"Implements", "implements(b, a)"},
		{"NotImplements", "!implements(b, a)"},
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
		{"InEpsilon InEpsilonSlice", "nearInRatio(b, a, c)"},
		{"WithinRange", "a >= b && a <= c"},
		{"Panics", "recovered(a) != nil"},
		{"NotPanics", "noError(recovered(a))"},
		{"PanicsWithValue", "equal(recovered(b), a)"},
		{"PanicsWithError", "recovered(b).Error() == a"},
		{"Condition", "returns(a)"},
		{"Eventually", "eventually(returns(a))"},
		{"EventuallyWithT", "eventually(completes(a))"},
		{"Never", "throughout(!returns(a))"},
		{"FileExists", "stat(a) == nil && !isDir(a)"},
		{"DirExists", "stat(a) == nil && isDir(a)"},
		{"NoFileExists", `is(stat(a), os.ErrNotExist, "or is a folder")`},
		{"NoDirExists", `is(stat(a), os.ErrNotExist, "or is a file")`},
		{"HTTPStatusCode", "status(a, b, c, d) == e"},
		{"HTTPSuccess", "status(a, b, c, d) >= 200 && status(a, b, c, d) <= 206"},
		{"HTTPRedirect", "status(a, b, c, d) >= 300 && status(a, b, c, d) <= 307"},
		{"HTTPError", "status(a, b, c, d) >= 400"},
		{"HTTPBodyContains", "contains(body(a, b, c, d), e)"},
		{"HTTPBodyNotContains", "!contains(body(a, b, c, d), e)"},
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
	gotestPoll:   {{"WaitOn", "eventually(returns(a))"}},
	gotestGolden: {{"Assert AssertBytes", "satisfies(a, golden(b))"}},
}

// matchers say what they require of a, the value that they are applied to.
// Their own arguments are b and c.
var matchers = map[library][]row{
	gocheck: {
		{"Equals", "a == b"},
		{"DeepEquals", "equal(a, b)"},
		{"IsNil", "a == nil"},
		{"NotNil", "a != nil"},
		{"IsTrue", "a"},
		{"IsFalse", "!a"},
		{"HasLen", "len(a) == b"},
		{"Matches", `matches(a, "^" + b + "$")`},
		{"ErrorMatches", `matches(a.Error(), "^" + b + "$")`},
		{"Panics", "equal(recovered(a), b)"},
		{"PanicMatches", `matches(recovered(a), "^" + b + "$")`},
		{"FitsTypeOf", "ofType(a, b)"},
		{"Implements", "implements(a, b)"},
	},
	quicktest: {
		{"Equals", "a == b"},
		{"DeepEquals", "equal(a, b)"},
		{"CmpEquals", "equal(a, b, more)"},
		{"ContentEquals", `permutes(a, b, "at every depth")`},
		{"IsNil", "a == nil"},
		{"IsNotNil", "a != nil"},
		{"IsTrue", "a"},
		{"IsFalse", "!a"},
		{"HasLen", "len(a) == b"},
		{"Contains StringContains", "contains(a, b)"},
		{"SliceContains MapContains", "hasElement(a, b)"},
		{"Matches", "matches(a, whole(b))"},
		{"ErrorMatches", "matches(a.Error(), whole(b))"},
		{"PanicMatches", "matches(recovered(a), whole(b))"},
		{"ErrorIs", "is(a, b)"},
		{"ErrorAs", "as(a, b)"},
	},
	gomega: {
		{"Equal", "equal(a, b)"},
		{"BeEquivalentTo", "equivalent(a, b)"},
		{"BeComparableTo", "equal(a, b, more)"},
		{"BeIdenticalTo", "same(a, b)"},
		{"MatchJSON", "json(a, b)"},
		{"MatchYAML", "yaml(a, b)"},
		{"MatchXML", "xml(a, b)"},
		{"BeNumerically", "numerically(a, b, c, more)"},
		{"BeTemporally", "temporally(a, b, c, more)"},
		{"BeNil", "a == nil"},
		{"BeTrue", "a"},
		{"BeFalse", "!a"},
		{"BeTrueBecause", "explained(a)"},
		{"BeFalseBecause", "explained(!a)"},
		{"HaveOccurred", "!noError(a)"},
		{"Succeed", "noError(a)"},
		{"MatchError", "explained(isOrSays(a, b))"},
		{"MatchErrorStrictly", "is(a, b)"},
		{"BeEmpty", "empty(a)"},
		{"BeZero", "a == zero"},
		{"HaveLen", "accepts(len(a), b)"},
		{"ContainSubstring", "contains(a, format(more))"},
		{"HavePrefix", "prefix(a, format(more))"},
		{"HaveSuffix", "suffix(a, format(more))"},
		{"MatchRegexp", "matches(a, format(more))"},
		{"ContainElement", "hasElement(a, element(b))"},
		{"HaveKey", "hasKey(a, element(b))"},
		{"HaveKeyWithValue", "entry(a, element(b), c)"},
		{"ContainElements", "includes(a, list(more))"},
		{"ConsistOf", "permutes(a, list(more))"},
		{"HaveExactElements", "equal(a, list(more))"},
		{"BeElementOf", "hasElement(list(more), a)"},
		{"BeAssignableToTypeOf", "ofType(a, b)"},
		{"Panic", "recovered(a) != nil"},
		{"PanicWith", "accepts(recovered(a), b)"},
		{"BeAnExistingFile", "stat(a) == nil"},
		{"BeARegularFile", "stat(a) == nil && !isDir(a)"},
		{"BeADirectory", "stat(a) == nil && isDir(a)"},
		{"Receive", "receives(a, more)"},
		{"BeClosed", "closed(a)"},
		{"HaveValue", "all(a, b)"},
		{"HaveField", "accepts(field(a, b), c)"},
		{"WithTransform", "all(transformed(a, b), c)"},
		{"And SatisfyAll", "all(a, more)"},
		{"Or SatisfyAny", "any(a, more)"},
	},
	gotestTools: {
		{"Equal", "a == b"},
		{"DeepEqual", "equal(a, b, more)"},
		{"Nil", "a == nil"},
		{"Len", "len(a) == b"},
		{"Contains", "contains(a, b)"},
		{"Regexp", "matches(a, b)"},
		{"Error", "a.Error() == b"},
		{"ErrorContains", "contains(a.Error(), b)"},
		{"ErrorIs", "is(a, b)"},
		{"ErrorType", "hasType(a, b)"},
		{"Panics", "recovered(a) != nil"},
	},
	gotestGolden: {{"String Bytes", "satisfies(a, golden(b))"}},
	goconvey: {
		{"ShouldEqual ShouldResemble", "equivalent(a, b)"}, // numbers of any type compare equal
		{"ShouldNotEqual ShouldNotResemble", "!equivalent(a, b)"},
		{"ShouldEqualJSON", "json(a, b)"},
		{"ShouldBeNil", "a == nil"},
		{"ShouldNotBeNil", "a != nil"},
		{"ShouldBeTrue", "a"},
		{"ShouldBeFalse", "!a"},
		{"ShouldBeEmpty", "empty(a)"},
		{"ShouldNotBeEmpty", "!empty(a)"},
		{"ShouldBeZeroValue", "a == zero"},
		{"ShouldHaveLength", "len(a) == b"},
		{"ShouldContainSubstring", "contains(a, b)"},
		{"ShouldContain", "hasElement(a, b)"},
		{"ShouldContainKey", "hasKey(a, b)"},
		{"ShouldStartWith", "prefix(a, b)"},
		{"ShouldEndWith", "suffix(a, b)"},
		{"ShouldBeGreaterThan", "a > b"},
		{"ShouldBeGreaterThanOrEqualTo", "a >= b"},
		{"ShouldBeLessThan", "a < b"},
		{"ShouldBeLessThanOrEqualTo", "a <= b"},
	},
}

const goCmp = "github.com/google/go-cmp/cmp"

// predicates are the functions that an if statement tests with, by import path.
var predicates = map[string][]row{
	"reflect": {{"DeepEqual", "equal(a, b)"}},
	"errors":  errorChains,
	"strings": text,
	"bytes":   append([]row{{"Equal", "equal(a, b)"}}, text...),
	"slices":  {{"Equal", "equal(a, b)"}, {"Contains", "hasElement(a, b)"}},
	"maps":    {{"Equal", "equal(a, b)"}},
	"os":      {{"IsNotExist", "is(a, os.ErrNotExist)"}, {"IsExist", "is(a, os.ErrExist)"}, {"IsPermission", "is(a, os.ErrPermission)"}},

	goCmp:                   {{"Equal", "equal(b, a, more)"}, {"Diff", "differs(b, a, more)"}},
	"github.com/pkg/errors": errorChains,

	"github.com/stretchr/testify/assert": {{"ObjectsAreEqual", "equal(b, a)"}, {"ObjectsAreEqualValues", "equivalent(b, a)"}},
}

var errorChains = []row{{"Is", "is(a, b)"}, {"As", "as(a, b)"}}

var text = []row{
	{"Contains", "contains(a, b)"},
	{"HasPrefix", "prefix(a, b)"},
	{"HasSuffix", "suffix(a, b)"},
	{"EqualFold", "resembles(a, b)"},
	{"Compare", "differs(a, b)"},
}
