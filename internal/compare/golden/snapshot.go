package golden

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/sets"
)

// A snapshot is one entry of a file that holds several.
type snapshot struct{ test, body string }

// snapshotHeader matches "[TestX - 1]" (go-snaps), "/* snapshot: x */" (abide) and "exports[`x 1`] = " (Jest).
var snapshotHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?m)(?:\\A\\s*|^---\\n\\s*)\\[(.+) - \\d+\\]$|^/\\* snapshot: (.+) \\*/$|^exports\\[`(.+) \\d+`\\] = ")
})

func isSnapshotFile(name string) bool { return strings.HasPrefix(path.Ext(name), ".snap") }

// snapshotsIn returns a file's entries, or nil if it is not made of entries.
func snapshotsIn(name string, file content) []snapshot {
	first, _, _ := strings.Cut(strings.TrimSpace(file.text), "\n")
	if !isSnapshotFile(name) || !strings.HasPrefix(first, "// Jest") && !snapshotHeader().MatchString(first) {
		return nil
	}
	headers := snapshotHeader().FindAllStringSubmatchIndex(file.text, -1)
	if len(headers) == 0 || headers[0][0] > 0 && !strings.HasPrefix(file.text, "// Jest") {
		return nil
	}
	var entries []snapshot
	for i, at := range headers {
		body := strings.TrimSuffix(strings.TrimRight(file.text[at[1]:], "\n"), "---")
		if i+1 < len(headers) {
			body = file.text[at[1]:headers[i+1][0]]
		}
		test := snapshotHeader().ExpandString(nil, "$1$2$3", file.text, at)
		entries = append(entries, snapshot{string(test), strings.TrimRight(body, "\n")})
	}
	return entries
}

// lostSnapshots returns the entries of old that are not, in their test's order, in now.
func lostSnapshots(old, now []snapshot) []snapshot {
	bodies := map[string][]string{}
	for _, s := range now {
		bodies[s.test] = append(bodies[s.test], s.body)
	}
	return slices.DeleteFunc(slices.Clone(old), func(s snapshot) bool {
		i := slices.Index(bodies[s.test], s.body)
		bodies[s.test] = bodies[s.test][i+1:]
		return i >= 0
	})
}

// keepsSnapshots reports whether a file of entries still has each of them, or
// lost it only to a test that was renamed or moved.
func (c *comparison) keepsSnapshots(p pair, before, after content) bool {
	old, now := snapshotsIn(p.base.Path, before), snapshotsIn(p.base.Path, after)
	for _, s := range lostSnapshots(old, now) {
		if slices.ContainsFunc(now, func(n snapshot) bool { return n.test == s.test }) {
			return false
		}
		gained := c.gainedSnapshots()
		i := slices.IndexFunc(gained[s.body], func(to placedSnapshot) bool {
			return c.testsFollow(s.test, to.test) && (to.path == p.base.Path || c.changedTests[c.head.packageOf(to.path)])
		})
		if i < 0 {
			return false
		}
		gained[s.body] = slices.Delete(gained[s.body], i, i+1)
	}
	return len(old) > 0
}

// A placedSnapshot says where an entry is.
type placedSnapshot struct{ path, test string }

// gainedSnapshots returns the entries that the change adds anywhere, by body.
func (c *comparison) gainedSnapshots() map[string][]placedSnapshot {
	if c.snapshots != nil {
		return c.snapshots
	}
	c.snapshots = map[string][]placedSnapshot{}
	bases, heads := change.Sides(sets.Where(c.change.Files, func(f change.File) bool { return isSnapshotFile(f.Path) && Watches(c.settings, f.Path) }))
	before := c.base.read(bases)
	for i, after := range c.head.read(heads) {
		name := heads[i].Path
		for _, s := range lostSnapshots(snapshotsIn(name, after), snapshotsIn(name, before[i])) {
			c.snapshots[s.body] = append(c.snapshots[s.body], placedSnapshot{name, s.test})
		}
	}
	return c.snapshots
}
