package runner

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/testguard/testguard/internal/compare/runner/ci"
)

// otherSettings names the variables and flags that h has otherwise than b, as far as they may bear on a result.
func otherSettings(b, h *ci.Command) []string {
	var names []string
	compare := func(prefix string, was, is map[string]string) {
		for _, name := range slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is))) {
			if was[name] != is[name] && !isHarmless(name, was[name], is[name]) && unversioned(was[name]) != unversioned(is[name]) {
				names = append(names, prefix+name)
			}
		}
	}
	compare("", b.Env, h.Env)
	compare("-", b.Flags.Own, h.Flags.Own)
	compare("-", b.Flags.Rest, h.Flags.Rest)
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// isHarmless reports whether a setting only gets another version, adds work, or is judged elsewhere.
func isHarmless(name, was, is string) bool {
	areNumbers := was != "" && is != "" && !strings.ContainsFunc(was+is, unicode.IsLetter)
	if areNumbers && ci.HasWord(name, "version") {
		return true
	}
	switch name {
	case "GOFLAGS": // it is among the flags
		return true
	case "GITHUB_ACTION_PATH", "GITHUB_ACTIONS", "GITHUB_ENV", "GITHUB_WORKSPACE", "GITLAB_CI", "CI_PROJECT_DIR": // the forge sets them
		return was == "" || is == "" || name == "GITHUB_ACTION_PATH"
	case "count":
		return is != "" && cmp.Or(cmp.Compare(len(is), len(was)), strings.Compare(is, was)) > 0
	case "shuffle", "bench":
		return was == ""
	}
	return slices.Contains(filters, name) // weakness has judged these
}

// noteCircumstances notes what may make commands that run the same tests do so less often.
func (w *comparison) noteCircumstances(b *ci.Command, same []*ci.Command) {
	none := func(keeps func(h *ci.Command) bool) bool { return !slices.ContainsFunc(same, keeps) }
	switch first := same[0]; {
	case b.Entry.Kind == ci.Job && none(func(h *ci.Command) bool { return h.OS == b.OS }):
		w.note(b, nil, "a test command no longer runs on "+b.OS)
	case none(func(h *ci.Command) bool { return isSubset(h.Exceptions, b.Exceptions) }):
		w.note(b, first, "a test command is now skipped unless "+strings.Join(first.Exceptions, " and "))
	case b.When == ci.Sometimes && none(func(h *ci.Command) bool { return h.When > b.When || h.Condition == b.Condition }):
		w.note(b, first, "a test command has another condition ("+first.Condition+")")
	case none(func(h *ci.Command) bool { return surety(h) >= surety(b) }):
		w.note(b, first, "only a run can tell whether a summary job still fails with a test command")
	case none(func(h *ci.Command) bool { return h.Entry.Kind != b.Entry.Kind || len(otherSettings(b, h)) == 0 }):
		w.note(b, first, "a test command has other settings ("+strings.Join(otherSettings(b, first), ", ")+")")
	}
}

// surety returns how surely a summary job fails with c.
func surety(c *ci.Command) (most ci.When) {
	for _, when := range c.Summaries {
		most = max(most, when)
	}
	return most
}
