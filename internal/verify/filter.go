package verify

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/gotool"
)

// filter applies the user's own -run and -skip to the tests' runners.
func (v *verification) filter() error {
	for _, flag := range []string{"run", "skip"} {
		pattern, _ := gotool.Flag(v.runner.Flags, flag)
		if _, err := regexp.Compile(pattern); err != nil {
			return fmt.Errorf("go test's flag -%s: %w", flag, err)
		}
		starts := func(runner string) bool {
			whole, subtests := analyzer.MatchPattern(pattern, runner)
			if flag == "skip" {
				return !whole
			}
			return whole || len(subtests) > 0
		}
		for _, p := range v.packages {
			for _, t := range p.tried() {
				if pattern != "" && !slices.ContainsFunc(t.Runners, starts) {
					p.notRun[t] = "the flag -" + flag + " leaves it out"
				}
			}
		}
	}
	return nil
}

// runPattern returns the -run pattern for the named functions, and for as much of each as the user's own allows.
func runPattern(runners []string, own string) string {
	var whole, partial []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(runners))) {
		all, subtests := analyzer.MatchPattern(own, name)
		if all || own == "" {
			whole, subtests = append(whole, name), nil
		}
		for _, sub := range subtests {
			partial = append(partial, "|^"+name+"$/"+sub)
		}
	}
	return "^(" + strings.Join(whole, "|") + ")$" + strings.Join(partial, "")
}
