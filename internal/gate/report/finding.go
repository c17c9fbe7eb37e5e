package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file has what all the formats say about one finding.

func position(f finding.Finding) string { return f.Path + ":" + strconv.Itoa(max(f.Line, 1)) }

func (e entry) title() string {
	switch {
	case e.Severity != finding.Stop:
		return string(e.Rule) + " (note)"
	case e.isNew:
		return string(e.Rule) + " (new since the approval)"
	}
	return string(e.Rule)
}

// hasEvidence reports whether guard verify found something by running the tests.
func hasEvidence(f finding.Finding) bool { return f.Failure != "" || f.Unnoticed != nil }

func (r Report) isNew(f finding.Finding) bool { return slices.Contains(r.Unapproved, f.Fingerprint) }

// An urgency says how much a finding asks of the reader; each format has three levels for it.
type urgency int

const (
	blocking urgency = iota
	cleared          // a stop that is approved, or already merged
	informative
)

func (r Report) urgency(e entry) urgency {
	switch {
	case e.Severity != finding.Stop:
		return informative
	case r.Verdict != Stop || len(r.Unapproved) > 0 && !e.isNew:
		return cleared
	}
	return blocking
}

// evidence returns the lines below an entry's message: the edit, its context, then what running the tests showed.
func (e entry) evidence() []string {
	return slices.Concat(e.edit(), e.others, contextLines(e.Context), failureLines(e.Failure), unnoticedLines(e.Finding))
}

// edit returns the lines of the change that an entry is about. A note gets only those that differ.
func (e entry) edit() []string {
	switch {
	case e.Diff != "" && e.Severity == finding.Stop:
		return fitted(strings.Split(e.Diff, "\n"))
	case e.Before != "" && e.Before != e.After && textdiff.Squash(e.Before) == textdiff.Squash(e.After):
		return append(spacingExcerpt(e.Before, e.After), "these differ in their spacing, which may be part of a value")
	}
	return excerpt(e.Before, e.After)
}

// details is all that is said of an entry where it is read alone, as lines of plain text.
func (e entry) details() string {
	text := Plain(e.Message)
	for _, line := range e.evidence() {
		text += "\n" + Plain(line)
	}
	if e.Tier != "" {
		text += "\n" + e.heading()
	}
	return text
}

// distinctFingerprints numbers repeated fingerprints, which a forge would show as one finding.
func distinctFingerprints(entries []entry) []string {
	seen := map[string]int{}
	var fingerprints []string
	for _, e := range entries {
		fingerprint := e.Fingerprint
		if seen[e.Fingerprint]++; seen[e.Fingerprint] > 1 {
			fingerprint += "-" + strconv.Itoa(seen[e.Fingerprint])
		}
		fingerprints = append(fingerprints, fingerprint)
	}
	return fingerprints
}
