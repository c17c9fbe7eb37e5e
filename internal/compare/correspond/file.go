package correspond

import (
	"path"
	"strings"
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
