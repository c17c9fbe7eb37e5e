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
	case len(u.Lines) > 1:
		return []string{fmt.Sprintf("now unnoticed: %s:%d and %s: only the old test runs them", u.Path, u.Line, Plural(len(u.Lines)-1, "more line"))}
	case len(u.Lines) == 1:
		return []string{fmt.Sprintf("now unnoticed: %s:%d: only the old test runs it", u.Path, u.Line)}
	case f.Test == "" && f.Before == "" && f.Path == u.Path: // A note on the code itself, whose message has the bug.
		return nil
	}
	return []string{fmt.Sprintf("now unnoticed: %s:%d: %s", u.Path, u.Line, Bug(*u))}
}

// Bug describes a planted bug on one line.
func Bug(u finding.Unnoticed) string {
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
