// Package docs gives guard explain the manual's own text.
package docs

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/suggest"
)

var (
	//go:embed rules.md
	rules string
	//go:embed linting.md
	linting string
)

// Rule returns the section of rules.md about one rule, or a test-quality rule's row in linting.md.
func Rule(name string) (string, error) {
	if slices.Contains(finding.Rules, finding.Rule(name)) {
		return "## " + name + "\n\n" + Section(finding.Rule(name)) + "\n", nil
	}
	names := slices.Clone(finding.Rules)
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|[ \\d]+\\| (.+) \\| (.+) \\|").FindAllStringSubmatch(linting, -1) {
		if row[1] == name {
			return fmt.Sprintf("## %s\n\nA rule of `testcount lint`.\n\n**Reports:** %s.\n\n**Lets through:** %s.\n", name, row[2], row[3]), nil
		}
		names = append(names, finding.Rule(row[1]))
	}
	return "", fmt.Errorf("unknown rule %q: did you mean %q? Plain guard explain lists the rules", name, suggest.Nearest(name, names))
}

// RuleList returns each rule's name and summary.
func RuleList() string {
	var b strings.Builder
	for _, rule := range finding.Rules {
		fmt.Fprintf(&b, "%-20s %s\n", rule, Summary(rule))
	}
	return b.String()
}

// Summary returns the first sentence of a rule's section.
func Summary(rule finding.Rule) string {
	paragraph, _, _ := strings.Cut(Section(rule), "\n\n")
	sentence, _, _ := strings.Cut(strings.ReplaceAll(paragraph, "\n", " "), ". ")
	return strings.TrimSuffix(sentence, ".") + "."
}

// Section returns the text below a rule's heading.
func Section(rule finding.Rule) string {
	_, text, _ := strings.Cut(strings.ReplaceAll(rules, "\r\n", "\n"), "\n## "+string(rule)+"\n")
	text, _, _ = strings.Cut(text, "\n## ")
	return strings.TrimSpace(text)
}
