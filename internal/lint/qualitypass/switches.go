package qualitypass

import (
	"fmt"
	"slices"

	"github.com/testguard/testguard/analyzer/quality"
	"github.com/testguard/testguard/internal/suggest"
)

// All is the name that stands for every rule.
const All = "all"

// Names returns what Switches may hold.
func Names() []string {
	names := []string{All}
	for _, rule := range quality.Rules {
		names = append(names, rule.Name)
	}
	return names
}

// Switches turn rules on and off by name.
type Switches struct {
	Enable  []string `json:"enable"`
	Disable []string `json:"disable"`
}

// Rules returns the rules that are on. A rule's own name outweighs "all".
func (s Switches) Rules() ([]*quality.Rule, error) {
	names := Names()
	for _, name := range slices.Concat(s.Enable, s.Disable) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("unknown rule %q: did you mean %q?", name, suggest.Nearest(name, names))
		}
		if slices.Contains(s.Enable, name) && slices.Contains(s.Disable, name) {
			return nil, fmt.Errorf("%q is both enabled and disabled: drop one", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(quality.Rules), func(rule *quality.Rule) bool {
		for _, name := range []string{rule.Name, All} {
			if slices.Contains(s.Enable, name) || slices.Contains(s.Disable, name) {
				return slices.Contains(s.Disable, name)
			}
		}
		return rule.Advisory
	}), nil
}
