package settings

import (
	"testing"

	"github.com/testguard/testguard/internal/finding"
)

func TestApply(t *testing.T) {
	s, err := Parse([]byte(`
routine: note
rules: {test-removed: note}
overrides:
  - {paths: ["core/**"], rules: {test-removed: stop}}
  - {paths: ["**/demo/*"], rules: {test-removed: off, golden-changed: note}}
`))
	if err != nil {
		t.Fatal(err)
	}
	for name, tt := range map[string]struct {
		f    finding.Finding
		want string
	}{
		"by its rule":            {finding.Finding{Rule: finding.TestRemoved, Path: "a_test.go"}, "note "},
		"held up for a path":     {finding.Finding{Rule: finding.TestRemoved, Path: "core/a_test.go"}, "stop lost"},
		"off for a path":         {finding.Finding{Rule: finding.TestRemoved, Path: "demo/a_test.go"}, ""},
		"the strictest wins":     {finding.Finding{Rule: finding.TestRemoved, Path: "core/demo/a_test.go"}, "stop lost"},
		"moved to a lenient one": {finding.Finding{Rule: finding.TestRemoved, Path: "demo/a_test.go", Old: finding.Place{Path: "core/a_test.go"}}, "stop lost"},
		"also in a strict one":   {finding.Finding{Rule: finding.GoldenChanged, Path: "demo/a.golden", Also: []string{"b.golden"}}, "stop changed"},
		"routine":                {finding.Finding{Rule: finding.TestRetired}, "note "},
		"raised by verify":       {finding.Finding{Rule: finding.TestRetired, Unnoticed: &finding.Unnoticed{}}, "stop lost"},
	} {
		tt.f.Severity = finding.Stop
		got := ""
		for _, f := range s.Apply([]finding.Finding{tt.f}) {
			got = string(f.Severity) + " " + string(f.Tier)
		}
		if got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}
