package load

import (
	"cmp"
	"sync"

	"github.com/testguard/testguard/internal/git/change"
)

// A memo computes the value for each key once.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() V
}

func (m *memo[K, V]) has(key K) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.values[key] != nil
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	value := m.values[key]
	if value == nil {
		if m.values == nil {
			m.values = map[K]func() V{}
		}
		value = sync.OnceValue(compute)
		m.values[key] = value
	}
	m.mu.Unlock()
	return value()
}

// recent holds the files last read by any Side, since neighbouring commits of a replay share most of theirs.
var recent recentFiles

// recentFiles forgets its older half each time that the newer is full.
type recentFiles struct {
	mu           sync.Mutex
	newer, older map[change.Entry]*File
	size         int // of the newer, in bytes of source
}

const maxRecent = 4 << 20

func (r *recentFiles) find(entry change.Entry) *File {
	r.mu.Lock()
	defer r.mu.Unlock()
	return cmp.Or(r.newer[entry], r.older[entry])
}

func (r *recentFiles) keep(f *File) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.newer == nil || r.size > maxRecent {
		r.newer, r.older, r.size = map[change.Entry]*File{}, r.newer, 0
	}
	if r.newer[f.Entry] == nil {
		r.newer[f.Entry], r.size = f, r.size+len(f.Data)
	}
}
