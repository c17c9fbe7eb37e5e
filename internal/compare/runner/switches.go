package runner

import (
	"bytes"
	"slices"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/sets"
)

var switchName = ci.LazyRegexp(`^(?:Getenv\(|LookupEnv\(|flag\.\w+\((?:&[\w.]+, )?)"([\w.-]+)"`)

// switchesIn returns the variables and flags that a file reads, if the file can skip.
func switchesIn(source []byte) (names []string) {
	if !bytes.Contains(source, []byte("Skip")) && !bytes.Contains(source, []byte("TestMain")) {
		return nil
	}
	// Searching for each start is many times faster than letting the expression do so.
	for _, start := range []string{"Getenv(", "LookupEnv(", "flag."} {
		for rest := source; ; rest = rest[len(start):] {
			i := bytes.Index(rest, []byte(start))
			if i < 0 {
				break
			}
			rest = rest[i:]
			if match := switchName().FindSubmatch(rest); match != nil {
				names = append(names, string(match[1]))
			}
		}
	}
	return names
}

// lostSwitch says which switch that tests skip by is less favourable in h than
// in b, or returns "". With a test, only the switches that its file reads count.
func lostSwitch(b, h *ci.Command, t *test) string {
	if t != nil && len(t.switches) == 0 {
		return ""
	}
	skips := func(name string) bool { return ci.HasWord(name, "skip", "disable", "short", "quick") }
	reads := func(name string) bool { return t == nil || slices.Contains(t.switches, name) }
	before, after := b.Switches(), h.Switches()
	for _, name := range sets.Without(before, after) {
		if reads(name) && !skips(name) {
			return "no longer sets " + name
		}
	}
	for _, name := range sets.Without(after, before) {
		if reads(name) && skips(name) {
			return "now sets " + name
		}
	}
	return ""
}
