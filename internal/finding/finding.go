// Package finding defines what guard reports: rules, findings and the
// fingerprints that approvals are tied to.
package finding

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// A Finding is one cause for which the head checks less than the base.
type Finding struct {
	Rule     Rule     `json:"rule"`
	Severity Severity `json:"severity"`
	Tier     Tier     `json:"tier,omitempty"` // of a stop
	// Path is relative to the repository's root. Path and Line point into the
	// head, or into the base when the file is gone.
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Test    string `json:"test"`
	Message string `json:"message"`
	// Before and After are source text, possibly of several lines.
	Before      string `json:"before"`
	After       string `json:"after"`
	Fingerprint string `json:"fingerprint"`
	// Also lists the other files that got the very same edit as Path.
	Also []string `json:"also,omitempty"`
	// Failure is what the base's test printed when guard verify ran it on the head's code.
	Failure string `json:"failure,omitempty"`
	// Unnoticed is what guard verify found that the tests no longer notice.
	Unnoticed *Unnoticed `json:"unnoticed,omitempty"`
	// BugsTried counts the bugs that it planted in that search.
	BugsTried int `json:"bugs_tried,omitempty"`

	// Old is where the base has what was lost or altered, if the rule can tell.
	Old Place `json:"-"`
	// Suspected marks a stop for an edit to the set-up, which gives way to what guard verify shows of its test.
	Suspected bool `json:"-"`
	// Cause, if set, is the same for the findings of a rule that are to be read as one, and follows their number in the message.
	Cause string `json:"-"`
	Context
}

// Unnoticed is a planted bug that no test of the head catches, or else code that none of them reaches.
type Unnoticed struct {
	Path string `json:"path"` // in the head, as is Line
	Line int    `json:"line"`
	// The bug is the source text After in place of Before. An empty After deletes it.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Lines are those of Path that only the old test reaches. They are given when there is no bug.
	Lines []int `json:"lines,omitempty"`
	// PackagesNotRun counts the packages that use the code, and whose tests could not be asked.
	PackagesNotRun int `json:"packages_not_run,omitempty"`
}

// An Edit is one edit to what an old test reaches, with what guard made of it.
type Edit struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	In     string `json:"in"` // the test or other declaration
	Before string `json:"before"`
	After  string `json:"after"`
	// Severity is empty for an edit that passes in silence.
	Severity Severity `json:"severity,omitempty"`
	Reason   string   `json:"reason"`
}

// A Count is a number before and after the change.
type Count struct {
	Base int `json:"base"`
	Head int `json:"head"`
}

// Fingerprint names one loss. The parts must say where it is in the base and
// hold all the changed content, but no line number, so that the result
// survives a rebase and nothing else.
func Fingerprint(rule Rule, parts ...string) string {
	return hash(append([]string{string(rule)}, parts...))
}

// Digest names the multiset of the findings that stop.
func Digest(findings []Finding) string {
	var fingerprints []string
	for _, f := range Stops(findings) {
		fingerprints = append(fingerprints, f.Fingerprint)
	}
	slices.Sort(fingerprints)
	return hash(fingerprints)
}

// hash keeps 128 bits: whoever writes the change can search for collisions,
// and "goldens-reviewed:" plus 32 digits still fits GitHub's 50-character labels.
func hash(parts []string) string {
	h := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// Stops returns the findings that need a person's approval.
func Stops(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Severity != Stop })
}

// Sort orders findings for reading: stops by tier and then notes, those with
// guard verify's evidence first, odd edits before repeated ones, then by position.
func Sort(findings []Finding) {
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			b.Severity.Compare(a.Severity),
			cmp.Compare(a.Tier.Rank(), b.Tier.Rank()),
			cmp.Compare(b.evidence(), a.evidence()),
			cmp.Compare(len(a.Also), len(b.Also)),
			cmp.Compare(a.Path, b.Path),
			cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Fingerprint, b.Fingerprint),
		)
	})
}

func (f Finding) evidence() int {
	if f.Unnoticed != nil {
		return 2
	}
	return min(len(f.Failure), 1)
}
