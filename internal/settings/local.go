package settings

import (
	"fmt"
	"time"

	"go.yaml.in/yaml/v3"
)

// DepositsFile lists the end-to-end tests that stand for stories.
const DepositsFile = ".guard-e2e.yml"

// Test says how the project runs go test.
type Test struct {
	Command []string `yaml:"command"` // in place of "go test", whose arguments it must take
	Flags   []string `yaml:"flags"`
	Inputs  []Input  `yaml:"inputs"`
}

// An Input says that the tests in some folders need files that nothing in their code names.
type Input struct {
	Packages []string `yaml:"packages"`
	Files    []string `yaml:"files"`
}

// Verify holds guard verify's choices.
type Verify struct {
	PlantTime Budget `yaml:"plant-time"`
}

// A Budget is the time that some work may take. Zero leaves the work out.
type Budget time.Duration

// UnmarshalYAML implements yaml.Unmarshaler.
func (b *Budget) UnmarshalYAML(n *yaml.Node) error {
	budget, err := time.ParseDuration(n.Value)
	if err != nil || budget < 0 {
		return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: plant-time must be a duration such as 30s or 5m, or 0", n.Line)}}
	}
	*b = Budget(budget)
	return nil
}

// E2E overrides the end-to-end convention that guard finds by itself.
type E2E struct {
	Dir   string   `yaml:"dir"`
	Flags []string `yaml:"flags"` // after those of Test
}

// Hooks are the git hooks' choices. Lint and Generate are shell commands.
type Hooks struct {
	ProofMaxAge MaxAge `yaml:"proof-max-age"`
	Lint        string `yaml:"lint"`
	Generate    string `yaml:"generate"`
}

// A MaxAge is a duration. Zero means no expiry.
type MaxAge time.Duration

// UnmarshalYAML implements yaml.Unmarshaler.
func (a *MaxAge) UnmarshalYAML(n *yaml.Node) error {
	age, err := time.ParseDuration(n.Value)
	isEndless := n.Value == "never" || n.Value == "no expiry"
	if !isEndless && (err != nil || age <= 0) {
		return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: proof-max-age must be a duration such as 60s or 10m, or never", n.Line)}}
	}
	*a = MaxAge(age)
	return nil
}
