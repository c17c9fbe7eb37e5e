package compare_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/compare"
	"github.com/testguard/testguard/internal/compare/changetest"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

// The verdicts of these cases are model-labelled, by the rules in docs/rules.md.
func TestCases(t *testing.T) {
	changetest.Run(t, "testdata/*.txtar", func(c change.Change, s settings.Settings) ([]finding.Finding, error) {
		result, err := compare.Run(c, s)
		return result.Findings, err
	})
}

// only returns the one finding that stops a change to a test file.
func only(t *testing.T, base, head string) finding.Finding {
	t.Helper()
	const header = "package p\n\nimport \"testing\"\n\n"
	result, err := compare.Run(change.Between(change.Memory{"a_test.go": header + base}, change.Memory{"a_test.go": header + head}), settings.Default())
	if err != nil {
		t.Fatal(err)
	}
	stops := finding.Stops(result.Findings)
	if len(stops) != 1 {
		t.Fatalf("want one stop, got %+v", stops)
	}
	return stops[0]
}

const table = `func TestFee(t *testing.T) {
	for _, tt := range []struct{ name string; in, want int }{
		{"exact", 1000, 10},
		{"rounds up", 1001, 11},
		{"zero", 0, 0},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := Fee(tt.in); got != tt.want {
				t.Errorf("got %d", got)
			}
		})
	}
}
`

func TestFindingShowsTheEditedSource(t *testing.T) {
	got := only(t, table, strings.Replace(table, "1001, 11", "1001, 10", 1))
	if got.Line != 8 || got.Before != "11" || got.After != "10" || got.Message != "TestFee/rounds up has a check that now expects another value from Fee(tt.in)" {
		t.Errorf("got %+v", got)
	}
}

func TestLostRowIsShownWhereItStood(t *testing.T) {
	got := only(t, table, "// One line more.\n"+strings.Replace(table, "\t\t{\"rounds up\", 1001, 11},\n", "", 1))
	if got.Rule != finding.CaseRemoved || got.Line != 9 || got.Before != `{"rounds up", 1001, 11}` {
		t.Errorf("got %+v", got)
	}
}

func TestFingerprintNamesOneLoss(t *testing.T) {
	edited := strings.Replace(table, "1001, 11", "1001, 10", 1)
	want := only(t, table, edited).Fingerprint
	const above = "func TestOther(t *testing.T) { Other() }\n\n"
	if got := only(t, above+table, above+edited).Fingerprint; got != want {
		t.Errorf("other line numbers gave %s, want %s", got, want)
	}
	if got := only(t, table, strings.Replace(table, "1001, 11", "1001, 12", 1)).Fingerprint; got == want {
		t.Error("another new value gave the same fingerprint")
	}
}

func TestCheckLostFromADeepHelper(t *testing.T) {
	const depth, check = 30, "if Fee(n) != 7 { t.Error() }"
	for _, recursion := range []string{"", "if n > 0 { step0(t, n-1) }"} {
		src := "func TestFee(t *testing.T) { step0(t, 1) }\n"
		for i := range depth {
			src += fmt.Sprintf("func step%d(t *testing.T, n int) { step%d(t, n); %s }\n", i, i+1, recursion)
		}
		src += fmt.Sprintf("func step%d(t *testing.T, n int) { %s }\n", depth, check)
		if got := only(t, src, strings.Replace(src, check, "", 1)); got.Rule != finding.AssertionRemoved {
			t.Errorf("got %+v", got)
		}
	}
}

// There are 2^60 paths through each of these tests.
func TestValueThatManyNestedBranchesSet(t *testing.T) {
	for name, c := range map[string]struct{ start, set, use string }{
		"a result": {"v := Bill(0)", "v = Bill(%d)", "if v.Fee != 7 { t.Error() }"},
		"a table":  {"v := []int{0}", "v = append(v, %d)", "for _, n := range v { Pay(n) }; if Fee(1) != 7 { t.Error() }"},
		"a list":   {"var v []int", "v = append(v, %d)", "if len(v) != 7 { t.Error() }"},
	} {
		src := "func TestFee(t *testing.T) {\n" + c.start + "\n"
		for i := range 60 {
			src += fmt.Sprintf("if isOn(%d) { if isOff(%[1]d) { %s } }\n", i, fmt.Sprintf(c.set, i))
		}
		src += c.use + "\n}\n"
		edit := strings.NewReplacer("!= 7", "!= 8", "Bill(0)", "Bill(99)")
		if got := only(t, src, edit.Replace(src)); got.Rule != finding.ExpectationChanged {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestChangePastTheNestingLimitIsNeverPassed(t *testing.T) {
	src := "func TestFee(t *testing.T) {" + strings.Repeat("{", 600) + "if Fee(1) != 7 { t.Error() }" + strings.Repeat("}", 600) + "}\n"
	if got := only(t, src, strings.Replace(src, "7", "8", 1)); got.Rule != finding.Unreadable {
		t.Errorf("got %+v", got)
	}
}

func TestChangePastTheTokenLimitIsNeverPassed(t *testing.T) {
	src := "func TestFee(t *testing.T) { if Fee(1) != 7 { t.Error() } }\n"
	got := only(t, src, strings.Replace(src, "7", "Sum("+strings.Repeat("1,", 1_000_000)+")", 1))
	if got.Rule != finding.Unreadable || !strings.Contains(got.Message, "two million tokens") {
		t.Errorf("got %s: %s", got.Rule, got.Message)
	}
}

func TestManyLostRowsAreOneFinding(t *testing.T) {
	rows := ""
	for i := range 7 {
		rows += fmt.Sprintf("\t\t{\"large %d\", %d, %d},\n", i, 5000+100*i, 50+i)
	}
	got := only(t, strings.Replace(table, "\t\t{\"zero\"", rows+"\t\t{\"zero\"", 1), table)
	if got.Message != "TestFee lost these 7 cases" || strings.Count(got.Before, "large") != 7 {
		t.Errorf("got %+v", got)
	}
}

func TestSkipIsShownWithItsReason(t *testing.T) {
	got := only(t, table, strings.Replace(table, "{\n", "{\n\tif !HasIPv6() {\n\t\tt.Skip(\"no IPv6\")\n\t}\n", 1))
	if want := `if !HasIPv6() { t.Skip("no IPv6") }`; got.After != want {
		t.Errorf("got %q, want %q", got.After, want)
	}
}
