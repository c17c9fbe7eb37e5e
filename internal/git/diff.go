package git

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
)

// Diff returns the change from base to head. It descends only into folders that
// differ, one round trip for each level. go-git's DiffTree is no substitute: it
// takes an unreadable folder for the end of the tree, and reports no error.
func (r *Repo) Diff(base, head *Tree) (change.Change, error) {
	c := change.Change{Base: base, Head: head}
	level := []change.File{{
		Path: ".",
		Base: change.Entry{Path: ".", Kind: change.Dir, ID: base.root},
		Head: change.Entry{Path: ".", Kind: change.Dir, ID: head.root},
	}}
	for len(level) > 0 {
		var folders []change.Entry
		for _, pair := range level {
			folders = append(folders, pair.Base, pair.Head)
		}
		lists, err := r.list(folders...)
		if err != nil {
			return change.Change{}, err
		}
		var next []change.File
		for i, pair := range level {
			before, after := lists[2*i], lists[2*i+1]
			if entries, ok := base.edited[pair.Path]; ok {
				before = entries
			}
			if entries, ok := head.edited[pair.Path]; ok {
				after = entries
			}
			for _, differing := range differences(before, after) {
				folder, file := split(differing)
				if folder.Base.Exists() || folder.Head.Exists() {
					next = append(next, folder)
				}
				if file.Base.Exists() || file.Head.Exists() {
					c.Files = append(c.Files, file)
				}
			}
		}
		level = next
	}
	slices.SortFunc(c.Files, func(a, b change.File) int { return strings.Compare(a.Path, b.Path) })
	return c, nil
}

// differences merges two sorted listings, and keeps the paths that may differ.
func differences(base, head []change.Entry) []change.File {
	var files []change.File
	for len(base) > 0 || len(head) > 0 {
		var f change.File
		if len(base) > 0 && (len(head) == 0 || base[0].Path <= head[0].Path) {
			f.Path, f.Base, base = base[0].Path, base[0], base[1:]
		}
		if len(head) > 0 && (f.Path == "" || f.Path == head[0].Path) {
			f.Path, f.Head, head = head[0].Path, head[0], head[1:]
		}
		if f.Base != f.Head || f.Base.ID == "" {
			files = append(files, f)
		}
	}
	return files
}

// split parts the sides of f that are folders from those that are not, since one can become the other.
func split(f change.File) (folder, file change.File) {
	folder.Path, file = f.Path, f
	if f.Base.Kind == change.Dir {
		folder.Base, file.Base = f.Base, change.Entry{}
	}
	if f.Head.Kind == change.Dir {
		folder.Head, file.Head = f.Head, change.Entry{}
	}
	return folder, file
}
