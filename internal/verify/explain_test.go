package verify

import (
	"slices"
	"testing"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plan"
)

func TestTheNearestStopsExplainAFailure(t *testing.T) {
	test := plain("TestFee")
	test.Causes = []plan.Cause{{Path: "fee/help_test.go", Name: "check"}, {Path: "fee/testdata/low.golden"}, {Path: "fee/testdata/tiny_sum.golden"}}
	failed := &failure{result: result{owner: test, sub: "tiny_sum", status: gotool.Failed}, name: "TestFee/tiny_sum"}
	p := newPkg(plan.Package{Dir: "fee", Tests: []*plan.Test{test}})
	p.first.results = map[string]result{failed.name: failed.result, "TestFee/low": {owner: test, sub: "low", status: gotool.Passed}}

	stop := func(path, test string) finding.Finding {
		return finding.Finding{Severity: finding.Stop, Path: path, Line: 1, Test: test}
	}
	onCase, onTest, onHelper := stop("fee/fee_test.go", "TestFee/tiny sum"), stop("fee/fee_test.go", "TestFee"), stop("fee/help_test.go", "check")
	note := onCase
	note.Severity = finding.Note
	type found = []finding.Finding
	for name, c := range map[string]struct {
		found found
		want  []int
	}{
		"its case comes before its test":   {found{onHelper, onTest, onCase}, []int{2}},
		"its test comes before its helper": {found{onHelper, onTest}, []int{1}},
		"its helper and its own golden":    {found{onHelper, stop("fee/testdata/tiny_sum.golden", "")}, []int{0, 1}},
		"a case that ran by another name":  {found{stop("fee/fee_test.go", "TestFee/#3")}, []int{0}},
		"another case":                     {found{stop("fee/fee_test.go", "TestFee/low")}, nil},
		"another case's golden":            {found{stop("fee/testdata/low.golden", "")}, nil},
		"another helper":                   {found{stop("fee/help_test.go", "other")}, nil},
		"a test with a longer name":        {found{stop("fee/fee_test.go", "TestFees")}, nil},
		"a namesake in another package":    {found{stop("api/fee_test.go", "TestFee")}, nil},
		"a note":                           {found{note}, nil},
	} {
		if got := p.explaining(c.found, failed); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
	if failed.doubt = flaky; p.explaining(found{onCase}, failed) != nil {
		t.Error("a flaky failure is given to a stop")
	}
}
