package docs

import (
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/finding"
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
