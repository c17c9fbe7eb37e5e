package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/textdiff"
)

const (
	maxHunkLines = 4 // of each side of an edit to production code
	maxReasons   = 5
	maxReason    = 400 // in characters
)

// contextLines says what a reviewer would otherwise go and fetch.
func contextLines(c finding.Context) (lines []string) {
	if c.Nearest != nil {
		lines = append(lines, fmt.Sprintf("nearest new test: %s (%s:%d)", c.Nearest.Name, c.Nearest.Path, c.Nearest.Line))
	}
	if c.Gained != "" {
		lines = append(lines, c.Gained)
	}
	if c.AddedBy != nil { // Blame cannot tell which.
		lines = append(lines, "added or edited by "+describeCommit(*c.AddedBy))
	}
	for _, hunk := range c.Production {
		if hunk.Before+hunk.After == "" {
			lines = append(lines, fmt.Sprintf("possibly related, in the code, %s:%d, as above", hunk.Path, hunk.Line))
			continue
		}
		lines = append(lines, fmt.Sprintf("possibly related, in the code, %s:%d:", hunk.Path, hunk.Line))
		lines = append(lines, hunkLines(hunk)...)
	}
	for _, reason := range c.Reasons[:min(len(c.Reasons), maxReasons)] {
		lines = append(lines, `the author says: "`+shorten(reason, maxReason)+`"`)
	}
	return lines
}

// hunkLines shows the start of each side of an edit to the code. A hunk may be cut already, so what is left out cannot be counted.
func hunkLines(hunk finding.Hunk) []string {
	const gap = "..."
	start := func(side string) []string {
		lines := textdiff.Split(side)
		if len(lines) > maxHunkLines+1 {
			return append(lines[:maxHunkLines], gap)
		}
		return lines
	}
	removed, added := start(hunk.Before), start(hunk.After)
	dedent(removed, added, gap)
	return fitted(slices.Concat(marked(textdiff.Removed, removed), marked(textdiff.Added, added)))
}

func describeCommit(c finding.Commit) string {
	return fmt.Sprintf(`%.7s "%s", %s`, c.ID, shorten(c.Subject, maxWidth/2), age(time.Since(c.Date)))
}

func age(d time.Duration) string {
	const day = 24 * time.Hour
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"year", 365 * day}, {"month", 30 * day}, {"week", 7 * day}, {"day", day}} {
		if d >= 2*unit.length {
			return Plural(int(d/unit.length), unit.name) + " ago"
		}
	}
	if d < 2*time.Hour {
		return "just now"
	}
	return Plural(int(d/time.Hour), "hour") + " ago"
}

// claims returns the author's reasons that stand under no single entry.
func (r Report) claims(entries []entry) (claims []string) {
	for _, reason := range r.Reasons {
		if claim := `"` + shorten(reason.Text, maxReason) + `"`; !isOfOne(reason.Text, entries) && !slices.Contains(claims, claim) {
			claims = append(claims, claim)
		}
	}
	if more := len(claims) - maxReasons; more > 0 {
		return []string{strings.Join(claims[:maxReasons], ", ") + " and " + Number(more) + " more"}
	}
	return claims
}
