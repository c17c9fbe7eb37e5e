package ci

import (
	"maps"
	"slices"
	"sync"

	"github.com/testguard/testguard/internal/git/change"
)

// Bounds that keep a Cache's memory flat over any history.
const (
	maxCachedFiles    = 500
	maxCachedVersions = 4 // of one file
)

// A Cache reads trees, and reads no file's entries again while all that they rest
// on is the same, as it mostly is on the two sides of a change and from one
// commit to the next. The zero Cache is empty. It is safe for concurrent use.
type Cache struct {
	mu       sync.Mutex
	readings map[string][]*reading // by path, newest first
}

// Read is like the function Read.
func (c *Cache) Read(tree change.Tree, folders ...string) (Runners, error) {
	f := newFiles(tree)
	var names []string
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(entryFolders, folders)))) {
		for _, e := range f.list(dir) {
			format := formatOf(e.Path)
			if e.Kind != change.Dir && format != notRunner && format < included && (format < taskFile || slices.Contains(folders, dir)) {
				names = append(names, e.Path)
			}
		}
	}
	return c.read(f, names)
}

// ReadFiles lists the commands of the entries in the named files alone.
func (c *Cache) ReadFiles(tree change.Tree, names ...string) (Runners, error) {
	return c.read(newFiles(tree), names)
}

func (c *Cache) read(f *files, names []string) (Runners, error) {
	readings := make([]*reading, len(names))
	var unread []string
	for i, name := range names {
		if readings[i] = c.recall(f, name); readings[i] == nil {
			unread = append(unread, name)
		}
	}
	f.load(unread...)
	found, steps := Runners{Entries: map[Entry]bool{}}, 0
	for i, r := range readings {
		if r == nil {
			if r = readFile(f, names[i]); f.err != nil {
				break
			}
			c.remember(names[i], r)
		}
		if steps += r.steps; steps > maxTotalSteps {
			return Runners{}, ErrTooComplex
		}
		found.Commands = append(found.Commands, r.found...)
		maps.Copy(found.Entries, r.entries)
	}
	if f.err != nil {
		return Runners{}, f.err
	}
	return found, nil
}

func (c *Cache) recall(f *files, name string) *reading {
	c.mu.Lock()
	versions := c.readings[name]
	c.mu.Unlock()
	if i := slices.IndexFunc(versions, f.agreeWith); i >= 0 {
		return versions[i]
	}
	return nil
}

func (c *Cache) remember(name string, r *reading) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.readings == nil || len(c.readings) > maxCachedFiles {
		c.readings = map[string][]*reading{}
	}
	older := c.readings[name]
	c.readings[name] = append([]*reading{r}, older[:min(len(older), maxCachedVersions-1)]...)
}

// agreeWith reports whether reading the files would give r again.
func (f *files) agreeWith(r *reading) bool {
	for name, was := range r.sought {
		if is := f.lookUp(name); is.Kind != was.Kind || is.Kind != change.Dir && is.ID != was.ID {
			return false
		}
	}
	for pattern, names := range r.globbed {
		if !slices.Equal(f.matching(pattern), names) {
			return false
		}
	}
	return true
}
