package correspond

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
)

// MovedFile reports whether two paths, as a test writes them, name one data file before and after it moved unchanged.
func (o *Objects) MovedFile(from, to string) bool {
	if flag, _, found := strings.Cut(from, "="); found && strings.HasPrefix(to, flag+"=") {
		from, to = from[len(flag)+1:], to[len(flag)+1:]
	}
	from, to = strings.TrimLeft(from, "./"), strings.TrimLeft(to, "./")
	if from == "" || to == "" {
		return false
	}
	left := map[string]bool{}
	for _, f := range o.change.Files {
		if !f.Head.Exists() && strings.Contains(f.Path, from) && path.Ext(f.Path) != ".go" {
			left[f.Base.ID] = true
		}
	}
	for _, f := range o.change.Files {
		if !f.Base.Exists() && left[f.Head.ID] && strings.Contains(f.Path, to) {
			return true
		}
	}
	return false
}

// EditedFile returns both versions of a data file, if the change edits it and both can be read.
func (o *Objects) EditedFile(name string) (old, current string, edited bool) {
	_, found := slices.BinarySearchFunc(o.change.Files, name, func(f change.File, name string) int { return strings.Compare(f.Path, name) })
	if !found || path.Ext(name) == ".go" {
		return "", "", false
	}
	was, baseErr := change.ReadFile(o.change.Base, name)
	is, headErr := change.ReadFile(o.change.Head, name)
	return string(was.Data), string(is.Data), baseErr == nil && headErr == nil && was.Data != nil && is.Data != nil
}

// HasFile reports whether the head has a file at a path from the repository's root.
func (o *Objects) HasFile(name string) bool {
	if !fs.ValidPath(name) {
		return false
	}
	entry, err := change.Find(o.change.Head, name)
	return err == nil && entry.Kind == change.Regular
}
