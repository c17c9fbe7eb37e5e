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

// TestWording holds each stop to its line, its message and the lines under it, which an archive writes on one line with " | " between them.
func TestWording(t *testing.T) {
	changetest.Run(t, "testdata/wording/*.txtar", func(c change.Change, s settings.Settings) ([]finding.Finding, error) {
		result, err := compare.Run(c, s)
		stops := finding.Stops(result.Findings)
		for i, f := range stops {
			text := strings.TrimSpace(fmt.Sprintf("line %d\n%s\n%s\n%s", f.Line, f.Message, f.Diff, f.Gained))
			stops[i].Message = strings.Join(strings.Fields(strings.ReplaceAll(text, "\n", " | ")), " ") + " $"
		}
		return stops, err
	})
}
