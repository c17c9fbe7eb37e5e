package background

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

// TestProduction holds each stop to the edits to the code that stand under it. An archive writes them on one line, from "^" to "$".
func TestProduction(t *testing.T) {
	changetest.Run(t, "testdata/*.txtar", func(c change.Change, s settings.Settings) ([]finding.Finding, error) {
		result, err := compare.Run(c, s)
		stops := finding.Stops(result.Findings)
		for i := range stops {
			Change{Change: c}.addProduction(t.Context(), []*finding.Finding{&stops[i]})
			text := "^"
			for _, h := range stops[i].Production {
				text += fmt.Sprintf(" %s - %s + %s", h.Path, h.Before, h.After)
			}
			stops[i].Message = strings.Join(strings.Fields(text), " ") + " $"
		}
		return stops, err
	})
}
