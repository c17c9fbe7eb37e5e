package change

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"slices"
	"strings"
)

// Memory is a Tree of regular files, held as path and content.
type Memory map[string]string

// Between returns the change that turns base into head.
func Between(base, head Memory) Change {
	c := Change{Base: base, Head: head}
	all := Memory{}
	maps.Copy(all, base)
	maps.Copy(all, head)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if f := (File{name, base.entry(name), head.entry(name)}); f.Base != f.Head {
			c.Files = append(c.Files, f)
		}
	}
	return c
}

func (m Memory) entry(name string) Entry {
	content, ok := m[name]
	if !ok {
		return Entry{}
	}
	sum := sha256.Sum256([]byte(content))
	return Entry{Path: name, Kind: Regular, ID: hex.EncodeToString(sum[:])}
}

// List implements Tree.
func (m Memory) List(dir string) ([]Entry, error) {
	var entries []Entry
	for name := range m {
		rest, inside := strings.CutPrefix(name, dir+"/")
		if !inside && dir != "." {
			continue
		}
		if sub, _, nested := strings.Cut(rest, "/"); nested {
			entries = append(entries, Entry{Path: path.Join(dir, sub), Kind: Dir})
		} else {
			entries = append(entries, m.entry(name))
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(entries), nil
}

// Read implements Tree.
func (m Memory) Read(entries ...Entry) ([]Blob, error) {
	blobs := make([]Blob, len(entries))
	for i, e := range entries {
		if content := m[e.Path]; len(content) > MaxSize {
			blobs[i].TooLarge = true
		} else {
			blobs[i].Data = []byte(content)
		}
	}
	return blobs, nil
}
