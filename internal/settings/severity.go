package settings

import (
	"cmp"
	"slices"

	"github.com/testguard/testguard/internal/finding"
)

// An Override sets the severity of rules for some paths, in place of Settings.Rules.
type Override struct {
	Paths []string                          `yaml:"paths"`
	Rules map[finding.Rule]finding.Severity `yaml:"rules"`
}

// Severity returns the most that a rule may do in a file. Of the overrides that apply, the strictest wins, so their order means nothing.
func (s Settings) Severity(rule finding.Rule, name string) finding.Severity {
	var set []finding.Severity
	for _, o := range s.Overrides {
		if o.Rules[rule] != "" && Matches(o.Paths, name) {
			set = append(set, o.Rules[rule])
		}
	}
	if len(set) == 0 {
		return cmp.Or(s.Rules[rule], finding.Stop)
	}
	return slices.MaxFunc(set, finding.Severity.Compare)
}

// IsOff reports whether a rule is off for every path.
func (s Settings) IsOff(rule finding.Rule) bool {
	return s.Rules[rule] == finding.Off && !slices.ContainsFunc(s.Overrides, func(o Override) bool {
		return cmp.Or(o.Rules[rule], finding.Off) != finding.Off
	})
}

// Apply gives each stop its tier, and returns the findings that the settings leave, sorted and never nil.
// The settings can lower a finding, but never raise a note.
func (s Settings) Apply(found []finding.Finding) []finding.Finding {
	kept := []finding.Finding{}
	for _, f := range found {
		// Moving a test to a lenient path must not lower what is found in it.
		most := s.Severity(f.Rule, cmp.Or(f.Old.Path, f.Path))
		for _, name := range append([]string{f.Path}, f.Also...) {
			most = slices.MaxFunc([]finding.Severity{most, s.Severity(f.Rule, name)}, finding.Severity.Compare)
		}
		if most == finding.Off || f.Severity == finding.Off || s.Excludes(f.Path) {
			continue
		}
		if most == finding.Note || s.Routine == finding.Note && f.Graded().Tier == finding.Routine {
			f.Severity = finding.Note
		}
		kept = append(kept, f.Graded())
	}
	finding.Sort(kept)
	return kept
}
