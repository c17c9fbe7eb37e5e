package runner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/sets"
)

// weakness says how h checks any test less strictly than b, or returns "".
func weakness(b, h *ci.Command) string {
	if dropped := sets.Without(b.Flags.Checkers, h.Flags.Checkers); len(dropped) > 0 && restraint(b, h) == "" {
		return "drops " + strings.Join(dropped, " and ")
	}
	return restraint(b, h)
}

// filters are the flags by which suite runners leave tests out.
var filters = strings.Fields(`ginkgo.focus ginkgo.skip ginkgo.focus-file ginkgo.skip-file ginkgo.label-filter
	ginkgo.dry-run ginkgo.dryRun check.f check.list gocheck.f testify.m`)

// restraint is the part of weakness that h adds, and that no unresolved word can undo.
func restraint(b, h *ci.Command) string {
	for _, name := range filters {
		if value := h.Flags.Own[name]; isKnown(value) && !leavesNoMoreOut(name, b.Flags.Own[name], value) {
			return "gains -" + name + " " + value
		}
	}
	switch {
	case lessBinding(b, h) != "":
		return lessBinding(b, h)
	case h.Flags.Idle != "":
		return "runs no test, with " + h.Flags.Idle
	case h.Flags.Short && !b.Flags.Short:
		return "gains -short"
	case h.Rewrites() != "":
		return "rewrites goldens, with " + h.Rewrites()
	}
	return ""
}

// leavesNoMoreOut reports whether a filter keeps its value, or is a list that only gains what to run or loses what to skip.
func leavesNoMoreOut(name, old, now string) bool {
	if old == "" || strings.ContainsAny(old+now, `([\`) || strings.Contains(name, "label") {
		return old == now
	}
	fewer, more := strings.Split(old, "|"), strings.Split(now, "|")
	if strings.Contains(name, "skip") {
		fewer, more = more, fewer
	}
	return isSubset(fewer, more)
}

// narrowing says which of h's filters may leave out a test that b ran, or returns "".
func narrowing(b, h *ci.Command) string {
	switch dropped := sets.Without(b.Flags.Tags, h.Flags.Tags); {
	case isKnown(h.Flags.Run) && h.Flags.Run != b.Flags.Run:
		return "now has -run " + h.Flags.Run
	case isKnown(h.Flags.Skip) && h.Flags.Skip != b.Flags.Skip:
		return "now has -skip " + h.Flags.Skip
	case isKnown(strings.Join(dropped, "")) && !gainsUnresolved(b, h):
		return "drops the tag " + strings.Join(dropped, ", ")
	case len(h.Flags.Files) > 0 && (len(b.Flags.Files) == 0 || !isSubset(b.Flags.Files, h.Flags.Files)):
		return "now tests only " + strings.Join(h.Flags.Files, ", ")
	case h.Changes.MayNarrow(b.Changes):
		return "now runs only for changes to " + h.Changes.String()
	}
	return ""
}

// keepsFilters reports whether no filter or switch of h leaves out a test that b ran.
func keepsFilters(b, h *ci.Command) bool { return narrowing(b, h) == "" && lostSwitch(b, h, nil) == "" }

// includes reports whether h runs all that b does, whatever tests there are.
func includes(h, b *ci.Command) bool {
	isTaken := func(p ci.Packages) bool {
		return slices.ContainsFunc(h.Flags.Packages, func(q ci.Packages) bool {
			isSame := q.Path == p.Path && (q.Deep || !p.Deep)
			isAbove := q.Deep && h.Dir == b.Dir && reaches(q.Path, p.Path) // From another folder, ./... may be in another module.
			return (isSame || isAbove) && q.IsImport == p.IsImport && isSubset(q.Except, p.Except)
		})
	}
	for name, value := range b.Flags.Own {
		if h.Flags.Own[name] != value {
			return false
		}
	}
	isSameBuild := slices.Equal(h.Flags.Tags, b.Flags.Tags) && slices.Equal(h.Flags.Unresolved, b.Flags.Unresolved)
	return isSameBuild && every(b.Flags.Packages, isTaken) && keepsFilters(b, h)
}

// lessBinding says how h, whatever it runs, is less able than b to fail a change, or returns "".
func lessBinding(b, h *ci.Command) string {
	switch {
	case h.Ignored != "":
		return "has its failure ignored (" + h.Ignored + ")"
	case h.When == ci.Never:
		return "is switched off (" + h.Condition + ")"
	case h.When < b.When:
		return fmt.Sprintf("now runs %s (%s)", h.When, h.Condition)
	case h.UpToDate > b.UpToDate && h.UpToDate == ci.Always:
		return "never starts (" + h.UpToDateBy + " exists and is not .PHONY, so make finds it up to date)"
	case h.UpToDate > b.UpToDate:
		return "may not start (" + h.UpToDateBy + " exists and is not .PHONY, so make may find it up to date)"
	case lostSummary(b, h) != "":
		return "no longer fails the summary job " + lostSummary(b, h)
	case h.Retries > b.Retries && b.Tool != ci.Guard: // guard's verdict is the same each time
		return "is run again when it fails (" + h.Retried + ")"
	}
	return ""
}

// lostSummary returns a job that failed with b, and does not with h, unless another took its place. Otherwise it returns "".
func lostSummary(b, h *ci.Command) string {
	if len(h.Summaries) >= len(b.Summaries) {
		return ""
	}
	return sets.Without(slices.Sorted(maps.Keys(b.Summaries)), slices.Collect(maps.Keys(h.Summaries)))[0]
}

// isNewPattern reports whether a -run or -skip pattern may leave out what the old one did not.
func isNewPattern(old, now string) bool { return now != "" && now != old }

// isKnown reports whether a value is given, and can be told without running anything.
func isKnown(value string) bool { return value != "" && !ci.IsUnresolved(value) }

// gainsUnresolved reports whether h has a word that may be any flag or package, and that b did not have.
func gainsUnresolved(b, h *ci.Command) bool { return !isSubset(h.Flags.Unresolved, b.Flags.Unresolved) }
