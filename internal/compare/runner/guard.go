package runner

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/sets"
)

// judgeGuard checks that the head still has guard where b was, and still lets it fail a change.
func (w *comparison) judgeGuard(b *ci.Command) {
	if !slices.Contains([]string{"", "verify", "e2e", "hook"}, subcommand(b)) || idle(b) != "" {
		return // it guarded nothing
	}
	if slices.ContainsFunc(w.standIns(b), func(h *ci.Command) bool { return disarmed(b, h) == "" }) {
		return
	}
	what, h := "no longer runs", w.successor(b)
	if h != nil {
		what = disarmed(b, h)
	}
	w.report(finding.GuardChanged, finding.Stop, b, h, strings.TrimSpace("guard "+subcommand(b))+" "+what)
}

// disarmed says how h stops less than b, or returns "".
func disarmed(b, h *ci.Command) string {
	was, is := subcommand(b), subcommand(h)
	// A constant label is one that no reviewer added.
	labels := func(c *ci.Command) string {
		return constant(option(c, "labels")) + constant(c.Env["CI_MERGE_REQUEST_LABELS"])
	}
	switch base, head := option(h, "base"), constant(option(h, "head")); {
	case lessBinding(b, h) != "":
		return lessBinding(b, h)
	case !isSubset(h.Exceptions, b.Exceptions): // a job that is skipped satisfies a required check
		return "now runs only on a condition (" + strings.Join(sets.Without(h.Exceptions, b.Exceptions), "; ") + ")"
	case b.Action() != "" && h.Action() != "" && !strings.EqualFold(b.Action(), h.Action()):
		return "now comes from " + h.Action()
	case source(b) != "" && source(h) != "" && source(b) != source(h):
		return "is now built from " + source(h)
	case is != was && (was != "" || is != "verify"):
		return "gave way to " + strings.TrimSpace("guard "+is)
	case idle(h) != "":
		return "compares nothing, with " + idle(h)
	case labels(h) != "" && labels(h) != labels(b):
		return "is always given the label " + labels(h)
	case option(h, "labels") != "" && option(b, "labels") == "":
		return "now takes its labels on trust, with --labels"
	case base != option(b, "base") && (strings.HasPrefix(base, "HEAD") || strings.HasPrefix(base, "@")):
		return "now compares with " + base + " instead of the target branch"
	case head != option(b, "head") && head != "" && head != "HEAD":
		return "now checks " + head + " instead of the change"
	case h.Changes.MayNarrow(b.Changes):
		return "now runs only for changes to " + h.Changes.String()
	}
	return ""
}

// source returns the repository or folder that the jobs of guard init build c from, or "".
func source(c *ci.Command) string { return strings.TrimSuffix(c.Env["GUARD_SOURCE"], ".git") }

// idle returns the arguments with which guard has nothing to compare, or "".
func idle(c *ci.Command) string {
	if i := slices.IndexFunc(c.Args, func(arg string) bool { return slices.Contains([]string{"-h", "--help", "--version"}, arg) }); i >= 0 {
		return c.Args[i]
	}
	if base := option(c, "base"); base != "" && base == option(c, "head") {
		return "the same --base and --head"
	}
	return ""
}

// subcommand returns the first argument that is neither a flag nor a flag's value.
func subcommand(c *ci.Command) string {
	for i, arg := range c.Args {
		isValue := i > 0 && takesValue(c.Args[i-1])
		if !isValue && !strings.HasPrefix(arg, "-") && !ci.IsUnresolved(arg) {
			return arg
		}
	}
	return ""
}

func takesValue(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") && arg != "--staged"
}

func option(c *ci.Command, name string) (value string) {
	for i, arg := range c.Args {
		if joined, ok := strings.CutPrefix(arg, "--"+name+"="); ok {
			value = joined
		} else if i > 0 && c.Args[i-1] == "--"+name {
			value = arg
		}
	}
	return value
}

// constant returns the comma-separated parts of a value that are known without running anything.
func constant(value string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(value, ","), ci.IsUnresolved), ",")
}
