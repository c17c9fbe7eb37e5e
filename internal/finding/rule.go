package finding

import "slices"

// A Rule names one way in which a change makes the tests check less.
// docs/rules.md has a section for each.
type Rule string

// The rules.
const (
	TestFileDeleted    Rule = "test-file-deleted"
	TestRemoved        Rule = "test-removed"
	TestRetired        Rule = "test-retired"
	TestDisabled       Rule = "test-disabled"
	CaseRemoved        Rule = "case-removed"
	AssertionRemoved   Rule = "assertion-removed"
	AssertionWeakened  Rule = "assertion-weakened"
	ExpectationChanged Rule = "expectation-changed"
	SuiteRemoved       Rule = "suite-removed"
	GoldenChanged      Rule = "golden-changed"
	RunnerWeakened     Rule = "runner-weakened"
	GuardChanged       Rule = "guard-changed"
	TestAwareCode      Rule = "test-aware-code"
	Unreadable         Rule = "unreadable"
	RegressionHidden   Rule = "regression-hidden"
	SetUpChanged       Rule = "setup-changed" // a note, unless verify finds that it matters
	TestQuality        Rule = "test-quality"  // only ever a note
)

// Rules lists every rule, in the manual's order.
var Rules = []Rule{
	TestFileDeleted, TestRemoved, TestRetired, TestDisabled, CaseRemoved,
	AssertionRemoved, AssertionWeakened, ExpectationChanged, SuiteRemoved, GoldenChanged,
	RunnerWeakened, GuardChanged, TestAwareCode, Unreadable, RegressionHidden, SetUpChanged, TestQuality,
}

// Severity says what a finding does to the verdict.
type Severity string

// The severities. Off appears in settings only.
const (
	Stop Severity = "stop"
	Note Severity = "note"
	Off  Severity = "off"
)

// Compare orders severities from Off up to Stop.
func (s Severity) Compare(other Severity) int {
	order := []Severity{Off, Note, Stop}
	return slices.Index(order, s) - slices.Index(order, other)
}
