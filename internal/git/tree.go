package git

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"

	"github.com/testguard/testguard/internal/git/change"
)

// A Tree is a commit's files, perhaps with the edits of the index or the
// working tree on top. It implements change.Tree.
type Tree struct {
	repo *Repo
	root string
	// edited holds the whole listing of each folder with an edit below it.
	// Such a folder's entry has no ID.
	edited map[string][]change.Entry
	disk   map[string]diskFile // by ID, the contents that git does not hold
}

// Tree returns the files of c.
func (r *Repo) Tree(c Commit) *Tree {
	if !c.Exists() {
		return &Tree{repo: r, root: EmptyTree}
	}
	return &Tree{repo: r, root: c.tree}
}

// List implements change.Tree. The result is shared, so never modified.
func (t *Tree) List(dir string) ([]change.Entry, error) {
	if entries, ok := t.edited[dir]; ok {
		return entries, nil
	}
	folder := change.Entry{Path: ".", Kind: change.Dir, ID: t.root}
	if dir != "." {
		parent := path.Dir(dir)
		if parent == dir {
			return nil, nil
		}
		siblings, err := t.List(parent)
		if err != nil {
			return nil, err
		}
		folder = find(siblings, dir)
	}
	lists, err := t.repo.list(folder)
	if err != nil {
		return nil, err
	}
	return lists[0], nil
}

// Read implements change.Tree.
func (t *Tree) Read(entries ...change.Entry) ([]change.Blob, error) {
	blobs := make([]change.Blob, len(entries))
	var ids []string
	var places []int
	for i, entry := range entries {
		if file, ok := t.disk[entry.ID]; ok {
			var err error
			if blobs[i], err = file.read(); err != nil {
				return nil, err
			}
		} else if entry.Kind == change.Regular || entry.Kind == change.Symlink {
			ids, places = append(ids, entry.ID), append(places, i)
		}
	}
	answers, err := t.repo.load(ids...)
	if err != nil {
		return nil, err
	}
	for i, answer := range answers {
		blobs[places[i]] = answer.Blob
	}
	return blobs, nil
}

func byPath(a, b change.Entry) int { return strings.Compare(a.Path, b.Path) }

func find(sorted []change.Entry, name string) change.Entry {
	if i, ok := slices.BinarySearchFunc(sorted, change.Entry{Path: name}, byPath); ok {
		return sorted[i]
	}
	return change.Entry{}
}

// listings caches decoded folders across trees, since neighbouring commits share most.
type listings struct {
	mu      sync.Mutex
	folders map[change.Entry][]change.Entry
	entries int
}

// maxCachedEntries keeps memory flat over a long replay.
const maxCachedEntries = 30_000

// list returns the listing of each folder, in one round trip. Anything but a
// stored folder has none.
func (r *Repo) list(folders ...change.Entry) ([][]change.Entry, error) {
	cache := &r.listings
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.folders == nil || cache.entries > maxCachedEntries {
		cache.folders, cache.entries = map[change.Entry][]change.Entry{}, 0
	}
	var wanted []change.Entry
	var ids []string
	for _, folder := range folders {
		if _, ok := cache.folders[folder]; !ok && folder.Kind == change.Dir && folder.ID != "" && folder.ID != EmptyTree {
			wanted, ids = append(wanted, folder), append(ids, folder.ID)
		}
	}
	answers, err := r.load(ids...)
	if err != nil {
		return nil, err
	}
	for i, answer := range answers {
		entries, err := decodeTree(wanted[i].Path, answer)
		if err != nil {
			return nil, err
		}
		cache.folders[wanted[i]] = entries
		cache.entries += len(entries)
	}
	lists := make([][]change.Entry, len(folders))
	for i, folder := range folders {
		lists[i] = cache.folders[folder]
	}
	return lists, nil
}

func decodeTree(dir string, o object) ([]change.Entry, error) {
	var tree gitobject.Tree
	if err := tree.Decode(encoded{object: o}); err != nil {
		return nil, fmt.Errorf("folder %q (%s): %w", dir, o.id, err)
	}
	prefix := dir + "/"
	if dir == "." {
		prefix = ""
	}
	entries := make([]change.Entry, len(tree.Entries))
	for i, e := range tree.Entries {
		// git refuses to check such a name out, and it would alias another path.
		if e.Name == "." || e.Name == ".." || strings.Contains(e.Name, "/") {
			return nil, fmt.Errorf("folder %q (%s) holds the invalid name %q: run git fsck", dir, o.id, e.Name)
		}
		entries[i] = change.Entry{Path: prefix + e.Name, Kind: kindOf(e.Mode), ID: e.Hash.String()}
	}
	slices.SortFunc(entries, byPath) // git sorts a folder as if its name ended in a slash.
	return entries, nil
}

func kindOf(mode filemode.FileMode) change.Kind {
	switch mode {
	case filemode.Empty:
		return change.Absent
	case filemode.Dir:
		return change.Dir
	case filemode.Symlink:
		return change.Symlink
	case filemode.Submodule:
		return change.Submodule
	}
	return change.Regular
}

// apply lays edits over t. An edit of kind Absent deletes its path.
func (t *Tree) apply(edits map[string]change.Entry) error {
	touched := map[string][]change.Entry{}
	for name, entry := range edits {
		entry.Path = name
		touched[path.Dir(name)] = append(touched[path.Dir(name)], entry)
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			touched[path.Dir(dir)] = touched[path.Dir(dir)]
		}
	}
	dirs := slices.SortedFunc(maps.Keys(touched), func(a, b string) int { return depth(b) - depth(a) })
	edited := make(map[string][]change.Entry, len(dirs))
	for _, dir := range dirs { // Deepest first, so that a folder knows whether it is left empty.
		stored, err := t.List(dir)
		if err != nil {
			return err
		}
		merged := make(map[string]change.Entry, len(stored))
		for _, entry := range stored {
			merged[entry.Path] = entry
		}
		// A path that turns from a file into a folder, or back, is both deleted and added.
		for _, entry := range touched[dir] {
			if !entry.Exists() {
				delete(merged, entry.Path)
			}
		}
		for _, entry := range touched[dir] {
			if entry.Exists() {
				merged[entry.Path] = entry
			}
		}
		edited[dir] = slices.SortedFunc(maps.Values(merged), byPath)
		if dir != "." {
			folder := change.Entry{Path: dir}
			if len(merged) > 0 {
				folder.Kind = change.Dir
			}
			touched[path.Dir(dir)] = append(touched[path.Dir(dir)], folder)
		}
	}
	t.edited = edited
	return nil
}

func depth(dir string) int {
	if dir == "." {
		return 0
	}
	return 1 + strings.Count(dir, "/")
}
