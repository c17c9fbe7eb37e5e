package quality

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
)

// permanentSkip reports a test that is skipped under every condition, before any check:
//
//	func TestCart(t *testing.T) { t.Skip("flaky"); … }
//	func (*FastSuite) TestSlow() {}   // FastSuite embeds a suite that may have TestSlow
var permanentSkip = &Rule{
	Name:     "permanent-skip",
	Summary:  "a test is always skipped",
	Advisory: true,
	find: func(u *unit) {
		if u.isTest() && u.blanksInheritedTest() {
			u.report(u.at(u.Func().Name), nil, "%s blanks out an inherited test, which then counts as passed: skip it with a reason", u.Key())
		}
		if !u.reaches(func(word string) bool {
			return strings.HasPrefix(word, "Skip") || word == "Pending" || analyzer.Ginkgo(word).Pending
		}) {
			return
		}
		for _, test := range u.tests() {
			if skip := AlwaysSkipped(test); skip != nil {
				at := skip.At
				if at.Node == nil || !u.Encloses(at) { // many tests may share a helper that skips
					at = test.At
				}
				u.report(at, nil, "%s is always skipped: mend it, make the skip conditional, or delete it", test.Name)
			}
		}
	},
}

// AlwaysSkipped returns the skip that keeps all of a test's checks from ever running, or nil.
func AlwaysSkipped(test *check.Case) *check.Condition {
	skip := check.Never(test.Conditions)
	if skip == nil || skip.Kind != check.Skip || slices.ContainsFunc(checksOf(test), func(c *check.Check) bool { return check.Never(c.Conditions) == nil }) {
		return nil
	}
	return skip
}

// blanksInheritedTest reports whether a method is bare braces, on a suite that
// embeds one that has such a method or is out of sight.
func (u *unit) blanksInheritedTest() bool {
	suite := u.folder.TestCode(u.File, u.Recv)
	if suite == nil || strings.Trim(u.at(u.Func().Body).Text(), "{} \t\n") != "" {
		return false
	}
	for field := range nodes[*ast.Field](suite.Node) {
		base := analyzer.TypeName(field.Type)
		mayHaveMethod := u.folder.TestCode(u.File, base) == nil || u.folder.TestCode(u.File, base+"."+u.Names[0]) != nil
		if field.Names == nil && base != "Suite" && mayHaveMethod {
			return true
		}
	}
	return false
}
