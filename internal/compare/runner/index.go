package runner

import (
	"path"
	"slices"

	"github.com/testguard/testguard/internal/compare/runner/ci"
)

// A folderIndex finds the head's test commands by their packages, and only one of those
// that are alike, so that many commands do not cost their square. It holds places in their list.
type folderIndex map[indexKey][]int

type indexKey struct {
	entry ci.Entry // the zero Entry stands for all
	dir   string
	below bool // the pattern is for a folder below dir
}

// foldersOf returns the folder of each of c's patterns, with the root for one that may be anywhere.
func foldersOf(c *ci.Command) (folders []string) {
	for _, p := range c.Flags.Packages {
		if p.IsImport || !isInside(p.Path) {
			return []string{"."}
		}
		folders = append(folders, p.Path)
	}
	if len(folders) == 0 || len(c.Flags.Unresolved) > 0 {
		return []string{"."}
	}
	return folders
}

func above(dir string) (dirs []string) {
	for dir != "." {
		dir = path.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

func (w *comparison) index() folderIndex {
	if w.byFolder != nil {
		return w.byFolder
	}
	type likeness struct {
		entry ci.Entry
		class string
		fresh bool
	}
	w.byFolder = folderIndex{}
	seen := map[likeness]bool{}
	for i, h := range w.head.Commands {
		if h.Tool != ci.GoTest {
			continue
		}
		class := h.Class()
		for _, entry := range []ci.Entry{{}, h.Entry} {
			if like := (likeness{entry, class, w.fresh[h]}); !seen[like] {
				seen[like] = true
				w.byFolder.add(entry, h, i)
			}
		}
	}
	return w.byFolder
}

func (x folderIndex) add(entry ci.Entry, c *ci.Command, place int) {
	for _, dir := range foldersOf(c) {
		x[indexKey{entry, dir, false}] = append(x[indexKey{entry, dir, false}], place)
		for _, outer := range above(dir) {
			x[indexKey{entry, outer, true}] = append(x[indexKey{entry, outer, true}], place)
		}
	}
}

// overlapping returns the head's commands that may run one of b's tests.
func (w *comparison) overlapping(b *ci.Command) (commands []*ci.Command) {
	if b.Tool != ci.GoTest {
		return w.head.Commands
	}
	dirs := foldersOf(b)
	if len(w.changed) > 0 { // a test may have moved anywhere
		dirs = []string{"."}
	}
	var places []int
	for _, entry := range []ci.Entry{{}, b.Entry} {
		for _, dir := range dirs {
			places = append(places, w.index()[indexKey{entry, dir, true}]...)
			for _, outer := range append(above(dir), dir) {
				places = append(places, w.index()[indexKey{entry, outer, false}]...)
			}
		}
	}
	slices.Sort(places)
	for _, i := range slices.Compact(places) {
		commands = append(commands, w.head.Commands[i])
	}
	return commands
}
