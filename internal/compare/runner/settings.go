package runner

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/settings"
)

// A loosening is one setting that lets more through than it did.
type loosening struct{ key, what, before, after string }

// compareSettings reports what c loosens in the settings file. The change that
// adopts guard has nothing to loosen, so there the findings are notes.
func compareSettings(c change.Change, base, head ci.Runners) ([]finding.Finding, error) {
	i := slices.IndexFunc(c.Files, func(f change.File) bool { return f.Path == settings.File })
	if i < 0 {
		return nil, nil
	}
	before, baseErr := settings.Load(c.Base)
	after, headErr := settings.Load(c.Head)
	text, readErr := change.ReadFile(c.Head, settings.File)
	for _, err := range []error{baseErr, headErr, readErr} {
		// A broken copy is the gate's to report. It has the effect of the defaults, which Load returns.
		if _, isMistake := errors.AsType[*settings.Error](err); err != nil && !isMistake {
			return nil, err
		}
	}
	adopts := len(base.Of(ci.Guard)) == 0 && len(head.Of(ci.Guard)) > 0
	vouches := slices.ContainsFunc(head.Of(ci.Guard), func(c *ci.Command) bool { return option(c, "labels") != "" })
	severity := finding.Stop
	if adopts && !c.Files[i].Base.Exists() {
		severity = finding.Note
	}
	var found []finding.Finding
	add := func(severity finding.Severity, l loosening) {
		line := 1 + bytes.Count(text.Data[:max(0, bytes.Index(text.Data, []byte(l.key+":")))], []byte("\n"))
		found = append(found, finding.Finding{
			Rule: finding.GuardChanged, Severity: severity, Path: settings.File, Line: line,
			Message: "the setting " + l.key + " " + l.what, Before: l.before, After: l.after,
			Fingerprint: finding.Fingerprint(finding.GuardChanged, l.key, l.what, l.before, l.after),
		})
	}
	was, is := before.Approval, after.Approval
	for _, l := range slices.Concat(loosenedSeverities(before, after), loosenedScope(before, after), loosenedApproval(was, is), loosenedRuns(before, after)) {
		add(severity, l)
	}
	// Where only those listed can approve, nobody could approve the first list.
	if len(was.Approvers) == 0 && len(is.Approvers) > 0 {
		add(finding.Note, loosening{"approvers", "now says who may approve", "", strings.Join(is.Approvers, ", ")})
	}
	if was.RefusesTrust() && is.TrustLabel == nil && vouches {
		add(severity, loosening{"trust-label", "no longer refuses the plain label that a job gives with --labels", "false", ""})
	}
	return found, nil
}

func loosenedScope(before, after settings.Settings) []loosening {
	var all []loosening
	patterns := func(key, what string, those, was, is []string) {
		if len(those) > 0 {
			all = append(all, loosening{key, what + " " + strings.Join(those, ", "), strings.Join(was, ", "), strings.Join(is, ", ")})
		}
	}
	patterns("exclude", "now hides", outside(after.Exclude, before.Exclude), before.Exclude, after.Exclude)
	patterns("goldens", "no longer watches", outside(before.Goldens, after.Goldens), before.Goldens, after.Goldens)
	patterns("scripts", "no longer watches", outside(before.Scripts, slices.Concat(after.Scripts, after.Goldens)), before.Scripts, after.Scripts)
	// A script may gain lines, which a golden may not.
	patterns("scripts", "now lets goldens grow:", slices.DeleteFunc(outside(after.Scripts, before.Scripts), func(pattern string) bool {
		one := []string{pattern}
		goldens := append([]string{"**/*.golden", "**/*.snap"}, before.Goldens...)
		return len(outside(one, goldens)) == 1 && len(outside(goldens, one)) == len(goldens)
	}), before.Scripts, after.Scripts)
	was, is := layoutsOf(before), layoutsOf(after)
	patterns("regression", "no longer watches", sets.Without(was, is), was, is)
	return all
}

// outside returns the patterns that may match a path that none of others matches.
func outside(patterns, others []string) []string {
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool {
		// A path that only a wildcard at least as wide can match.
		sample := strings.NewReplacer("**", "\x00/\x01/\x02", "*", "\x00\x01").Replace(pattern)
		return slices.ContainsFunc(others, func(other string) bool { return other == pattern || doublestar.MatchUnvalidated(other, sample) })
	})
}

func layoutsOf(s settings.Settings) []string {
	var folders []string
	for _, layout := range s.Regression {
		folders = append(append(folders, layout.Suites), layout.Goldens...)
	}
	return folders
}

func loosenedApproval(before, after settings.Approval) []loosening {
	var all []loosening
	add := func(loosened bool, key, what, was, is string) {
		if loosened {
			all = append(all, loosening{key, what, was, is})
		}
	}
	add(before.Label != after.Label, "label", "lets another label approve", before.Label, after.Label)
	add(!before.Trusts() && after.Trusts(), "trust-label", "now takes a label on trust", "false", "true")
	add(!before.AllowAuthor && after.AllowAuthor, "allow-author", "now lets authors approve their own changes", "false", "true")
	add(len(before.Approvers) > 0 && (len(after.Approvers) == 0 || !isSubset(after.Approvers, before.Approvers)),
		"approvers", "lets more people approve", fmt.Sprint(before.Approvers), fmt.Sprint(after.Approvers))
	return all
}

// loosenedRuns judges the flags with which guard itself runs tests, as it would those of a CI job.
func loosenedRuns(before, after settings.Settings) []loosening {
	for _, key := range []string{"test", "e2e"} {
		command := func(s settings.Settings) *ci.Command {
			run := gotool.Runner{Command: s.Test.Command, Flags: s.Test.Flags}
			if key == "e2e" {
				run.Flags = slices.Concat(run.Flags, s.E2E.Flags)
			}
			return &ci.Command{When: ci.Always, Args: slices.Concat(run.Command, run.Flags), Flags: ci.ParseFlags(run.Line().Flags(), nil)}
		}
		b, h := command(before), command(after)
		if what := cmp.Or(weakness(b, h), narrowing(b, h)); what != "" {
			return []loosening{{key, what, strings.Join(b.Args, " "), strings.Join(h.Args, " ")}}
		}
	}
	return nil
}
