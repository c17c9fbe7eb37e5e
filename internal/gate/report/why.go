package report

import (
	"cmp"
	"fmt"
)

// why returns the lines that follow the report when the edits were asked for.
func (r Report) why() (lines []string) {
	switch {
	case r.Edits == nil:
		return nil
	case len(r.Edits) == 0:
		return []string{"The change makes no edit to an old test."}
	}
	lines = []string{"EDITS to the old tests, and what guard made of each", ""}
	for _, e := range r.Edits {
		lines = append(lines, fmt.Sprintf("%s:%d: %s: %s: %s", e.Path, max(e.Line, 1), cmp.Or(e.Severity, "silent"), e.In, e.Reason))
		for _, line := range excerpt(e.Before, e.After) {
			lines = append(lines, tab+line)
		}
	}
	return lines
}
