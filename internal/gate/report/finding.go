package report

import (
	"slices"
	"strconv"

	"github.com/testguard/testguard/internal/finding"
)

// This file has what all the formats say about one finding.

func position(f finding.Finding) string { return f.Path + ":" + strconv.Itoa(max(f.Line, 1)) }

func title(f finding.Finding, isNew bool) string {
	switch {
	case f.Severity != finding.Stop:
		return string(f.Rule) + " (note)"
	case isNew:
		return string(f.Rule) + " (new since the approval)"
	}
	return string(f.Rule)
}

func (r Report) isNew(f finding.Finding) bool { return slices.Contains(r.Unapproved, f.Fingerprint) }

// An urgency says how much a finding asks of the reader; each format has three levels for it.
type urgency int

const (
	blocking urgency = iota
	cleared          // a stop that is approved, or already merged
	informative
)

func (r Report) urgency(f finding.Finding) urgency {
	switch {
	case f.Severity != finding.Stop:
		return informative
	case r.Verdict != Stop || len(r.Unapproved) > 0 && !r.isNew(f):
		return cleared
	}
	return blocking
}

// evidence returns the lines below a finding's message: the edit, then what the old tests printed.
func evidence(f finding.Finding) []string {
	return slices.Concat(excerpt(f.Before, f.After), failureLines(f.Failure), unnoticedLines(f))
}

// details is a finding's message and excerpt, as lines of plain text.
func details(f finding.Finding) string {
	text := Plain(f.Message)
	for _, line := range evidence(f) {
		text += "\n" + Plain(line)
	}
	return text
}

// distinctFingerprints numbers repeated fingerprints, which a forge would show as one finding.
func (r Report) distinctFingerprints() []string {
	seen := map[string]int{}
	var fingerprints []string
	for _, f := range r.Findings {
		fingerprint := f.Fingerprint
		if seen[f.Fingerprint]++; seen[f.Fingerprint] > 1 {
			fingerprint += "-" + strconv.Itoa(seen[f.Fingerprint])
		}
		fingerprints = append(fingerprints, fingerprint)
	}
	return fingerprints
}
