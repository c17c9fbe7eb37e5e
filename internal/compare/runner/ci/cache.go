package ci

import (
	"cmp"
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
	mu    sync.Mutex
	slots map[cacheKey]*slot
}

// A slot holds the readings of one file. It is locked while the file is read, so that others wait for that reading and do not repeat it.
type slot struct {
	sync.Mutex
	versions []*reading // newest first
}

// A cacheKey is what readFile is given.
type cacheKey struct {
	name  string
	alone bool
}

// Read is like the function Read.
func (c *Cache) Read(tree change.Tree, folders ...string) (Runners, error) {
	f := newFiles(tree)
	var names []string
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(entryFolders, folders)))) {
		for _, e := range f.list(dir) {
			if e.Kind != change.Dir && formatOf(e.Path).isEntry(slices.Contains(folders, dir)) {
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
	readings := c.readAll(f, names, false)
	// A workflow that another calls was read as part of that one.
	var uncalled []string
	for i, r := range readings {
		isSought := func(other *reading) bool { return !other.isCalled && other.sought[names[i]].Exists() }
		if r.isCalled && !slices.ContainsFunc(readings, isSought) {
			uncalled = append(uncalled, names[i])
		}
	}
	found := Runners{Entries: map[Entry]bool{}}
	for _, r := range append(readings, c.readAll(f, uncalled, true)...) {
		found.Commands = append(found.Commands, r.found...)
		maps.Copy(found.Entries, r.entries)
	}
	if f.err != nil {
		return Runners{}, f.err
	}
	return found, nil
}

// readAll returns a reading for each name, or none after an error.
func (c *Cache) readAll(f *files, names []string, alone bool) []*reading {
	readings, steps := make([]*reading, len(names)), 0
	// A file that another caller is busy with is left for the second round.
	for _, mayWait := range []bool{false, true} {
		for i, name := range names {
			if readings[i] != nil {
				continue
			}
			s := c.slot(cacheKey{name, alone})
			if mayWait {
				s.Lock()
			} else if !s.TryLock() {
				continue
			}
			func() {
				defer s.Unlock() // also after a panic, so that no other caller hangs
				readings[i] = s.read(f, names[i:], alone)
			}()
			if steps += readings[i].steps; steps > maxTotalSteps {
				f.err = cmp.Or(f.err, ErrTooComplex)
			}
			if f.err != nil {
				return nil
			}
		}
	}
	return readings
}

func (c *Cache) slot(key cacheKey) *slot {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.slots[key] == nil {
		if c.slots == nil || len(c.slots) > maxCachedFiles {
			c.slots = map[cacheKey]*slot{}
		}
		c.slots[key] = new(slot)
	}
	return c.slots[key]
}

// read returns the reading of the first name. If the file is new to s, the others are most likely new too, and come in the same round trip.
func (s *slot) read(f *files, names []string, alone bool) *reading {
	if i := slices.IndexFunc(s.versions, f.agreeWith); i >= 0 {
		return s.versions[i]
	}
	if len(s.versions) == 0 {
		f.load(names...)
	}
	r := readFile(f, names[0], alone)
	if f.err == nil {
		s.versions = append([]*reading{r}, s.versions[:min(len(s.versions), maxCachedVersions-1)]...)
	}
	return r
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
