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
			if !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(values[name])) {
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
		verb := has("update", "regen", "rewrite", "overwrite", "record", "bless", "accept") && !has("no_", "no-", "acceptance", "disable", "skip")
		writesGoldens := has("golden") && (has("write", "gen", "create", "save") || isFlag && name == "golden")
		isAboutTests := isFlag || has("golden", "snap", "fixture", "expect", "testdata", "script", "test") || len(name) <= len("REGENERATE")
		isShortUpdate := isFlag && name == "u"
		if writesGoldens || verb && isAboutTests || isShortUpdate {
			if isFlag {
				return "-" + name
			}
			return name
		}
	}
	return ""
}

// HasWord reports whether text, in lower case, holds one of the words.
func HasWord(text string, words ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
