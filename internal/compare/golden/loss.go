package golden

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
)

// foldFrom is how many files must have the same edit to share a finding.
const foldFrom = 3

// A loss is what happened to one file.
type loss struct {
	rule            finding.Rule
	severity        finding.Severity
	tier            finding.Tier // if it is not the rule's
	path, movedFrom string
	what            string
	edit
}

// focus shows the given lines in place of the whole diff, which the hash still covers.
func (l *loss) focus(what string, line int, removed, added []string) {
	hash := l.hash
	l.what, l.edit = what, show(line, removed, added)
	l.hash = hash
}

// fold turns losses into findings, one for all the files that share an edit.
func fold(losses []loss) (found []finding.Finding) {
	type likeness struct {
		what, hash string
		tier       finding.Tier
	}
	slices.SortStableFunc(losses, func(a, b loss) int { return strings.Compare(a.path, b.path) })
	groups := map[likeness][]loss{}
	for _, l := range losses {
		key := likeness{l.what, l.hash, l.tier}
		groups[key] = append(groups[key], l)
	}
	for _, l := range losses {
		if group := groups[likeness{l.what, l.hash, l.tier}]; len(group) < foldFrom {
			found = append(found, findingOf([]loss{l}))
		} else if group[0].path == l.path {
			found = append(found, findingOf(group))
		}
	}
	return found
}

func findingOf(group []loss) finding.Finding {
	l := group[0]
	f := finding.Finding{Rule: l.rule, Severity: l.severity, Tier: l.tier, Path: l.path, Line: l.line, Message: l.what, Before: l.before, After: l.after}
	if l.view != nil {
		f.Diff = l.view.String()
		f.Line = cmp.Or(l.view.line, f.Line)
	}
	parts := []string{l.hash}
	for i, member := range group {
		parts = append(parts, member.movedFrom, member.path)
		if i > 0 {
			f.Also = append(f.Also, member.path)
		}
	}
	f.Fingerprint = finding.Fingerprint(l.rule, parts...)
	if l.movedFrom != "" {
		f.Message += " (moved from " + l.movedFrom + ")"
	}
	if more := len(f.Also); more > 0 {
		f.Message += fmt.Sprintf("; the same in %d more files: %s", more, strings.Join(f.Also[:foldFrom-1], ", "))
		if more >= foldFrom {
			f.Message += ", …"
		}
	}
	return f
}
