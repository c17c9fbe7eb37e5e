package replay

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/report"
)

// Formats lists the formats of a replay.
var Formats = []report.Format{report.Text, report.JSON, report.Markdown}

// A printer turns a replay into one format, a commit at a time.
type printer struct {
	commit  func(c Commit, isFirst bool) string
	summary func(s Summary, isFirst bool) string
}

var printers = map[report.Format]printer{
	report.Text:     {textCommit, textSummary},
	report.JSON:     {jsonCommit, jsonSummary},
	report.Markdown: {markdownCommit, markdownSummary},
}

// Print replays h, writing each commit to out as it is judged and the summary
// last. It counts the commits on progress, if that is a terminal.
func (h History) Print(ctx context.Context, out, progress io.Writer, format report.Format) error {
	if !report.IsTerminal(progress) {
		progress = io.Discard
	}
	const eraseLine = "\r\x1b[K"
	p, summary := printers[format], Summary{Rules: []RuleCount{}, Shallow: h.Shallow}
	for _, tier := range finding.Tiers {
		summary.Tiers = append(summary.Tiers, TierCount{Tier: tier})
	}
	listed := 0
	midLine := format == report.JSON && report.IsTerminal(out)
	var shown time.Time
	err := h.Run(ctx, func(c Commit) (err error) {
		if text := h.listing(p, c, listed == 0); text != "" {
			listed++
			if report.IsTerminal(out) && !midLine {
				_, _ = io.WriteString(progress, eraseLine)
			}
			_, err = io.WriteString(out, text)
		}
		summary.add(c)
		if !midLine && time.Since(shown) > 100*time.Millisecond {
			shown = time.Now()
			_, _ = fmt.Fprintf(progress, "%s%d of %d commits, %d stopped", eraseLine, summary.Commits, len(h.IDs), summary.Stopped)
		}
		return err
	})
	if !midLine {
		_, _ = io.WriteString(progress, eraseLine)
	}
	if err != nil {
		return err
	}
	slices.SortFunc(summary.Rules, func(a, b RuleCount) int { return cmp.Or(b.Stopped-a.Stopped, cmp.Compare(a.Rule, b.Rule)) })
	_, err = io.WriteString(out, p.summary(summary, listed == 0))
	return err
}

// listing returns what is printed of a commit: with a tier, only its stops of that tier, but all of those.
func (h History) listing(p printer, c Commit, isFirst bool) string {
	if h.tier != "" {
		c.Findings, c.isWhole = slices.DeleteFunc(slices.Clone(c.Findings), func(f finding.Finding) bool { return f.Tier != h.tier }), true
		if len(c.Findings) == 0 {
			return ""
		}
	}
	return p.commit(c, isFirst)
}

// shownStops is how many of a commit's findings a list shows.
const shownStops = 3

// stopLines describes the first findings that stop c.
func stopLines(c Commit) []string {
	stops := finding.Stops(c.Findings)
	var lines []string
	for i, f := range stops {
		if !c.isWhole && i == shownStops && len(stops) > shownStops+1 {
			return append(lines, fmt.Sprintf("and %d more: guard --base %.12s --head %.12s", len(stops)-i, c.Parent, c.ID))
		}
		lines = append(lines, fmt.Sprintf("%s:%d: %s: %s (%s)", f.Path, max(f.Line, 1), f.Rule, f.Message, f.Tier))
	}
	return lines
}

func textCommit(c Commit, _ bool) string {
	if c.Verdict != report.Stop {
		return ""
	}
	text := fmt.Sprintf("%.12s %s %s\n", c.ID, c.Date.Format(time.DateOnly), report.Plain(c.Subject))
	for _, line := range stopLines(c) {
		text += "    " + report.Plain(line) + "\n"
	}
	return text + "\n"
}

func textSummary(s Summary, _ bool) string {
	if len(s.Rules) == 0 {
		return s.sentence()
	}
	text := fmt.Sprintf("%-20s %15s %6s %6s\n", "rule", "commits stopped", "stops", "notes")
	for _, count := range s.Rules {
		text += fmt.Sprintf("%-20s %15d %6d %6d\n", count.Rule, count.Stopped, count.Stops, count.Notes)
	}
	text += fmt.Sprintf("\n%-20s %15s %6s %6s\n", "highest tier", "commits stopped", "share", "stops")
	for _, count := range s.Tiers {
		text += fmt.Sprintf("%-20s %15d %5.1f%% %6d\n", count.Tier, count.Stopped, s.share(count.Stopped), count.Stops)
	}
	return text + "\n" + s.sentence()
}

func markdownCommit(c Commit, isFirst bool) string {
	if c.Verdict != report.Stop {
		return ""
	}
	text := fmt.Sprintf("- %.12s %s %s\n", c.ID, c.Date.Format(time.DateOnly), report.Code(c.Subject))
	if isFirst {
		text = "## Commits that would have stopped\n\n" + text
	}
	for _, line := range stopLines(c) {
		text += "  - " + report.Code(line) + "\n"
	}
	return text
}

func markdownSummary(s Summary, _ bool) string {
	text := "\n## Summary\n\n" + s.sentence()
	if len(s.Rules) == 0 {
		return text
	}
	text += "\n| highest tier | commits stopped | share | stops |\n| --- | ---: | ---: | ---: |\n"
	for _, count := range s.Tiers {
		text += fmt.Sprintf("| %s | %d | %.1f%% | %d |\n", count.Tier, count.Stopped, s.share(count.Stopped), count.Stops)
	}
	text += "\n| rule | commits stopped | stops | notes |\n| --- | ---: | ---: | ---: |\n"
	for _, count := range s.Rules {
		text += fmt.Sprintf("| `%s` | %d | %d | %d |\n", count.Rule, count.Stopped, count.Stops, count.Notes)
	}
	return text
}

const jsonOpening = "{\n  \"commits\": ["

func jsonCommit(c Commit, isFirst bool) string {
	if isFirst {
		return jsonOpening + "\n    " + indented(c, "    ")
	}
	return ",\n    " + indented(c, "    ")
}

func jsonSummary(s Summary, isFirst bool) string {
	text := "\n  "
	if isFirst {
		text = jsonOpening
	}
	return text + "],\n  \"summary\": " + indented(s, "  ") + "\n}\n"
}

func indented[T Commit | Summary](v T, indent string) string {
	var b bytes.Buffer
	_ = report.WriteJSON(&b, v) // Neither type holds anything that JSON cannot.
	return strings.ReplaceAll(strings.TrimSpace(b.String()), "\n", "\n"+indent)
}
