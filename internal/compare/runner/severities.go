package runner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/settings"
)

func loosenedSeverities(before, after settings.Settings) (all []loosening) {
	lowered := func(key string, was, is finding.Severity) {
		if was, is = cmp.Or(was, finding.Stop), cmp.Or(is, finding.Stop); is.Compare(was) < 0 {
			all = append(all, loosening{key, "is lowered to " + string(is), string(was), string(is)})
		}
	}
	lowered("routine", before.Routine, after.Routine)
	for _, rule := range finding.Rules {
		if rule != finding.TestQuality {
			lowered(string(rule), before.Rules[rule], after.Rules[rule])
			all = append(all, loosenedOverrides(rule, before, after)...)
		}
	}
	return all
}

// An override is one rule's severity for one pattern.
type override struct {
	pattern  string
	severity finding.Severity
}

func overridesOf(rule finding.Rule, s settings.Settings) (all []override) {
	for _, o := range s.Overrides {
		for _, pattern := range o.Paths {
			if o.Rules[rule] != "" {
				all = append(all, override{pattern, o.Rules[rule]})
			}
		}
	}
	return all
}

func (o override) covers(other override) bool {
	return len(outside([]string{other.pattern}, []string{o.pattern})) == 0
}

// loosenedOverrides reports each override whose coming or going may lower a rule for some path. Two patterns are taken to overlap.
func loosenedOverrides(rule finding.Rule, before, after settings.Settings) (all []loosening) {
	was, is := overridesOf(rule, before), overridesOf(rule, after)
	for _, o := range is {
		// Where an old override applied, it either still does or is reported below.
		isKnown := slices.ContainsFunc(was, func(old override) bool { return old.covers(o) })
		if usual := cmp.Or(before.Rules[rule], finding.Stop); !isKnown && o.severity.Compare(usual) < 0 {
			all = append(all, loosening{"overrides", fmt.Sprintf("lowers %s to %s for %s", rule, o.severity, o.pattern), string(usual), string(o.severity)})
		}
	}
	for _, old := range was {
		// The least that a path of the old pattern may now get.
		least, isCovered := finding.Stop, false
		for _, o := range is {
			least = slices.MinFunc([]finding.Severity{least, o.severity}, finding.Severity.Compare)
			isCovered = isCovered || o.covers(old)
		}
		if !isCovered {
			least = slices.MinFunc([]finding.Severity{least, cmp.Or(after.Rules[rule], finding.Stop)}, finding.Severity.Compare)
		}
		isKept := slices.ContainsFunc(is, func(o override) bool { return o.covers(old) && o.severity.Compare(old.severity) >= 0 })
		if !isKept && least.Compare(old.severity) < 0 {
			all = append(all, loosening{"overrides", fmt.Sprintf("no longer holds %s to %s for %s", rule, old.severity, old.pattern), string(old.severity), string(least)})
		}
	}
	return all
}
