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
	"github.com/testguard/testguard/internal/textdiff"
)

// TestWording holds each stop to its line, its message and the lines under it, which an archive writes on one line with " | " between them.
func TestWording(t *testing.T) {
	changetest.Run(t, "testdata/wording/*.txtar", func(c change.Change, s settings.Settings) ([]finding.Finding, error) {
		result, err := compare.Run(c, s)
		stops := finding.Stops(result.Findings)
		for i, f := range stops {
			if line := wronglyMarked(t, c, f.Diff); line != "" {
				return nil, fmt.Errorf("%s shows %q, but the change has no such edit", f.Path, line)
			}
			text := strings.TrimSpace(fmt.Sprintf("line %d\n%s\n%s\n%s", f.Line, f.Message, f.Diff, f.Gained))
			stops[i].Message = strings.Join(strings.Fields(strings.ReplaceAll(text, "\n", " | ")), " ") + " $"
		}
		return stops, err
	})
}

// wronglyMarked returns a line that is shown as removed or added although no diff of a file or of a function does that to it, or "".
func wronglyMarked(t *testing.T, c change.Change, diff string) string {
	textOf := func(tree change.Tree, e change.Entry) string {
		if !e.Exists() {
			return ""
		}
		blobs, err := tree.Read(e)
		if err != nil {
			t.Fatal(err)
		}
		return string(blobs[0].Data)
	}
	edited := map[string]bool{}
	for _, f := range c.Files {
		before, after := textOf(c.Base, f.Base), textOf(c.Head, f.Head)
		rows, functions := textdiff.ExactRows(before, after), functionsIn(after)
		for heading, old := range functionsIn(before) {
			if current, stays := functions[heading]; stays {
				rows = append(rows, textdiff.ExactRows(old, current)...)
			}
		}
		for _, r := range rows {
			edited[textdiff.Squash(string(r.Mark)+strings.TrimSuffix(r.Text, " {"))] = true
		}
	}
	for _, line := range textdiff.Split(diff) {
		isMarked := strings.HasPrefix(line, string(textdiff.Removed)) || strings.HasPrefix(line, string(textdiff.Added))
		if isMarked && (textdiff.Row{Text: line}).Says() && !edited[textdiff.Squash(strings.TrimSuffix(line, " {"))] {
			return line
		}
	}
	return ""
}

// functionsIn returns the bodies of a file's functions, by their first lines.
func functionsIn(text string) map[string]string {
	bodies := map[string]string{}
	for _, function := range strings.Split(text, "\nfunc ")[1:] {
		heading, body, _ := strings.Cut(function, "\n")
		bodies[heading] = body
	}
	return bodies
}
