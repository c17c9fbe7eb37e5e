package docs

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/change"
	"github.com/testguard/testguard/internal/compare"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/settings"
)

func TestEveryRuleIsExplained(t *testing.T) {
	for _, rule := range finding.Rules {
		for _, part := range []string{"```", "**Lets through:**", "**To clear it:**"} {
			if !strings.Contains(Section(rule), part) {
				t.Errorf("the section on %s lacks %s", rule, part)
			}
		}
	}
}

func TestReadmeShowsARealStop(t *testing.T) {
	const test = `package fee

import "testing"

func TestFee(t *testing.T) {
	for name, tt := range map[string]struct{ amount, want int }{
		"zero":      {0, 0},
		"exact":     {1000, 10},
		"rounds up": {1001, 11},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Fee(tt.amount); got != tt.want {
				t.Error(got)
			}
		})
	}
}
`
	edit := change.Between(change.Memory{"fee_test.go": test}, change.Memory{"fee_test.go": strings.Replace(test, "11}", "10}", 1)})
	result, err := compare.Run(edit, settings.Default())
	if err != nil || len(result.Findings) != 1 {
		t.Fatal(result.Findings, err)
	}
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	f := result.Findings[0]
	if want := fmt.Sprintf("%s:%d: %s: %s", f.Path, f.Line, f.Rule, f.Message); !strings.Contains(string(readme), want) {
		t.Errorf("the README lacks %q", want)
	}
}
