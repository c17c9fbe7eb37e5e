package local

import (
	"slices"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/sets"
)

// Fingerprints is a set of findings.
type Fingerprints []string

// Without returns the findings that are not in the set.
func (set Fingerprints) Without(findings []finding.Finding) []finding.Finding {
	has := sets.Of(set)
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return has[f.Fingerprint] })
}

// Keep leaves in the set only those of findings.
func (set *Fingerprints) Keep(findings []finding.Finding) {
	var found Fingerprints
	found.Add(findings)
	*set = sets.Only(*set, found)
}

// Add puts findings in the set, and returns those that were new to it.
func (set *Fingerprints) Add(findings []finding.Finding) []finding.Finding {
	added := set.Without(findings)
	for _, f := range added {
		*set = append(*set, f.Fingerprint)
	}
	return added
}
