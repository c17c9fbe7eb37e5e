package report

import (
	"fmt"
	"strings"

	"github.com/testguard/testguard/internal/finding"
)

// maxBugText is how many characters of each side of a planted bug are shown.
const maxBugText = 70

// unnoticedLines says what planting bugs showed. Finding none proves nothing, and the words must not suggest more.
func unnoticedLines(f finding.Finding) []string {
	u := f.Unnoticed
	switch {
	case u == nil && f.BugsTried == 0:
		return nil
	case u == nil:
		return []string{"tried " + Plural(f.BugsTried, "planted bug") + " and found none that only the old test catches, which proves nothing"}
	}
	line := fmt.Sprintf("unnoticed: %s:%d", u.Path, u.Line)
	switch {
	case len(u.Lines) > 1:
		line += " and " + Plural(len(u.Lines)-1, "more line") + ": only the old test runs them"
	case len(u.Lines) == 1:
		line += ": only the old test runs it"
	default:
		line += ": " + describeBug(*u)
	}
	switch {
	case u.PackagesNotRun > 0: // One of them may catch it.
		line = "perhaps " + line + " (not tried on the tests of " + Plural(u.PackagesNotRun, "other package") + ")"
	case f.Rule != finding.TestQuality: // New code was not noticed before either.
		line = "now " + line
	}
	return []string{line}
}

func describeBug(u finding.Unnoticed) string {
	quote := func(source string) string {
		line := []rune(strings.Join(strings.Fields(source), " "))
		if len(line) > maxBugText {
			return "`" + string(line[:maxBugText/2]) + " ... " + string(line[len(line)-maxBugText/2:]) + "`"
		}
		return "`" + string(line) + "`"
	}
	if u.After == "" {
		return quote(u.Before) + " left out"
	}
	return quote(u.Before) + " as " + quote(u.After)
}
