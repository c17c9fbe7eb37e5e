package setup

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/git/change"
)

// ciTags returns the build tags of the project's ordinary test run: the
// commonest among its broadest commands, and the fewest on a tie.
func ciTags(runners ci.Runners) string {
	commands := slices.DeleteFunc(runners.Of(ci.GoTest), func(c *ci.Command) bool { return c.Flags.Idle != "" || c.Flags.Run != "" })
	for _, better := range []func(*ci.Command) bool{
		func(c *ci.Command) bool { return c.Entry.Kind == ci.Job && c.When >= ci.Sometimes },
		func(c *ci.Command) bool { return c.Entry.Name == "test" },
		func(c *ci.Command) bool {
			return slices.ContainsFunc(c.Flags.Packages, func(p ci.Packages) bool { return p.Deep && p.Path == "." })
		},
	} {
		if slices.ContainsFunc(commands, better) {
			commands = slices.DeleteFunc(commands, func(c *ci.Command) bool { return !better(c) })
		}
	}
	counts := map[string]int{"": 0}
	for _, c := range commands {
		counts[strings.Join(slices.DeleteFunc(slices.Clone(c.Flags.Tags), ci.IsUnresolved), ",")]++
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return cmp.Or(counts[a]-counts[b], len(b)-len(a)) })
}

func hasTarget(runners ci.Runners, name string) bool {
	return slices.ContainsFunc([]string{"Makefile", "makefile", "GNUmakefile"}, func(file string) bool {
		return runners.Entries[ci.Entry{Kind: ci.Local, Path: file, Name: name}]
	})
}

// lintCommand returns how the project lints in CI, or "".
func (p *plan) lintCommand(tree change.Tree, runners ci.Runners) string {
	jobs := ""
	for _, entry := range slices.SortedFunc(maps.Keys(runners.Entries), func(a, b ci.Entry) int { return strings.Compare(a.Path, b.Path) }) {
		if entry.Kind == ci.Job {
			data, _ := os.ReadFile(p.Path(entry.Path)) // only a hint
			jobs += string(data)
		}
	}
	top, _ := tree.List(".")
	switch made := regexp.MustCompile(`(?m)^[^#\n]*\bmake (lint[\w-]*)`).FindStringSubmatch(jobs); {
	case hasTarget(runners, "lint-ci"):
		return "make lint-ci"
	case made != nil && hasTarget(runners, made[1]):
		return "make " + made[1]
	case strings.Contains(jobs, "golangci-lint"), slices.ContainsFunc(top, func(e change.Entry) bool { return strings.HasPrefix(e.Path, ".golangci.") }):
		return "golangci-lint run"
	}
	return ""
}
