// Package settings reads .guard.yml.
package settings

import (
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/testguard/testguard/internal/finding"
)

// File is where a repository keeps its settings.
const File = ".guard.yml"

// Settings are a repository's choices. Patterns are doublestar globs from the root.
type Settings struct {
	Rules      map[finding.Rule]finding.Severity `yaml:"rules"`
	Overrides  []Override                        `yaml:"overrides"`
	Routine    finding.Severity                  `yaml:"routine"` // of the routine tier: stop or note
	Exclude    []string                          `yaml:"exclude"`
	Goldens    []string                          `yaml:"goldens"`
	Scripts    []string                          `yaml:"scripts"`
	Regression []Regression                      `yaml:"regression"`
	Approval   Approval                          `yaml:"approval"`
	Test       Test                              `yaml:"test"`
	Verify     Verify                            `yaml:"verify"`
	E2E        E2E                               `yaml:"e2e"`
	Hooks      Hooks                             `yaml:"hooks"`
}

// Excludes reports whether guard is to pass over the file at name.
func (s Settings) Excludes(name string) bool { return Matches(s.Exclude, name) }

// Matches reports whether a path matches any of the patterns.
func Matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// Regression is a layout in which Suites/x/y.yaml owns x/y.json in each of Goldens.
type Regression struct {
	Suites  string   `yaml:"suites"`
	Goldens []string `yaml:"goldens"`
}

// Approval says how a person clears findings.
type Approval struct {
	Label       string   `yaml:"label"`
	TrustLabel  *bool    `yaml:"trust-label"`  // nil unless the file says
	AllowAuthor bool     `yaml:"allow-author"` // let the change's author approve it
	Approvers   []string `yaml:"approvers"`    // if any, the only accounts that may approve
}

// Trusts reports whether a job's labels count where nothing can say who added them.
func (a Approval) Trusts() bool { return a.TrustLabel != nil && *a.TrustLabel }

// RefusesTrust reports whether the file itself says no. Then --labels cannot vouch for the plain label either.
func (a Approval) RefusesTrust() bool { return a.TrustLabel != nil && !*a.TrustLabel }

// Lists reports whether an account is among the approvers.
func (a Approval) Lists(account string) bool {
	return slices.ContainsFunc(a.Approvers, func(name string) bool { return strings.EqualFold(strings.TrimPrefix(name, "@"), account) })
}

// Default returns the settings of a repository that has none.
func Default() Settings {
	return Settings{
		Regression: []Regression{{
			Suites:  "test/regression/suites",
			Goldens: []string{"test/regression/mnt/exports", "test/regression/mnt/blocks"},
		}},
		Approval: Approval{Label: "goldens-reviewed"},
		Verify:   Verify{PlantTime: Budget(2 * time.Minute)},
		Hooks:    Hooks{ProofMaxAge: MaxAge(time.Minute)},
	}
}
