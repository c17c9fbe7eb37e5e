package plant

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/testguard/testguard/internal/git/change"
)

// ChangedLines returns the lines of code that a change writes, by path. A line that it only moves or indents is not its own.
func ChangedLines(c change.Change, spares func(path string) bool) (map[string]map[int]bool, error) {
	type line struct {
		path, text string
		number     int
	}
	var added []line
	removed := map[string]int{}
	for _, f := range slices.DeleteFunc(slices.Clone(c.Files), func(f change.File) bool { return spares(f.Path) }) {
		before, errBase := change.ReadFile(c.Base, f.Path)
		after, errHead := change.ReadFile(c.Head, f.Path)
		if err := cmp.Or(errBase, errHead); err != nil {
			return nil, err
		}
		number := 0
		for _, d := range diff.DoWithTimeout(string(before.Data), string(after.Data), time.Second) {
			for text := range strings.Lines(d.Text) {
				if text = strings.Join(strings.Fields(text), " "); d.Type == diffmatchpatch.DiffDelete {
					removed[text]++
					continue
				}
				if number++; d.Type == diffmatchpatch.DiffInsert && text != "" && !strings.HasPrefix(text, "//") {
					added = append(added, line{f.Path, text, number})
				}
			}
		}
	}
	lines := map[string]map[int]bool{}
	for _, l := range added {
		if removed[l.text]--; removed[l.text] >= 0 {
			continue
		}
		if lines[l.path] == nil {
			lines[l.path] = map[int]bool{}
		}
		lines[l.path][l.number] = true
	}
	return lines, nil
}
