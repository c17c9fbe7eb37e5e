package ci

import (
	"maps"
	"slices"
	"strings"
)

// Switches returns the environment variables and the tests' own flags that are on.
func (c *Command) Switches() []string {
	var on []string
	for _, values := range []map[string]string{c.Env, c.Flags.Own} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if !isAny(strings.ToLower(values[name]), "", "0", "false", "no", "off") {
				on = append(on, name)
			}
		}
	}
	return on
}

// Rewrites returns the flag or variable that makes c record goldens instead of checking them, or "".
func (c *Command) Rewrites() string {
	for _, name := range c.Switches() {
		_, isFlag := c.Flags.Own[name]
		has := func(words ...string) bool { return HasWord(name, words...) }
		saysUpdate := has("update", "regen", "rewrite", "overwrite", "record", "bless", "accept") && !has("no_", "no-", "acceptance", "disable", "skip")
		writesGoldens := has("golden") && has("write", "gen", "create", "save")
		isAboutTests := isFlag || has("golden", "snap", "fixture", "expect", "testdata", "script", "test") || len(name) <= len("REGENERATE")
		rewrites := writesGoldens || saysUpdate && isAboutTests
		if isFlag && (rewrites || isAny(name, "u", "golden")) {
			return "-" + name
		} else if rewrites {
			return name
		}
	}
	return ""
}

// mayWrite reports whether c rewrites goldens, or has a flag of the tests' own that may. A suite library's has a dot.
func (c *Command) mayWrite() bool {
	return c.Rewrites() != "" || slices.ContainsFunc(slices.Collect(maps.Keys(c.Flags.Own)), func(name string) bool { return !strings.Contains(name, ".") })
}
