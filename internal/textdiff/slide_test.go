package textdiff

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestReadableKeepsBlocksWhole(t *testing.T) {
	for name, tt := range map[string]struct{ before, after, added string }{
		"a function at the end": {"func a() {\n\tx()\n}", "func a() {\n\tx()\n}\nfunc b() {\n\tx()\n}", "func b() {\n\tx()\n}"},
		"a row at the start":    {"{\n\ta,\n},", "{\n\tb,\n},\n{\n\ta,\n},", "{\n\tb,\n},"},
		"a row in the middle":   {"{\n\ta,\n},\n{\n\tc,\n},", "{\n\ta,\n},\n{\n\tb,\n},\n{\n\tc,\n},", "{\n\tb,\n},"},
	} {
		if edits := Readable(tt.before, tt.after); len(edits) != 1 || strings.Join(edits[0].New, "\n") != tt.added {
			t.Errorf("%s: got %+v, want %q added", name, edits, tt.added)
		}
	}
}

// However its runs are moved and joined, a diff must give back both texts.
func TestRowsSpellBothTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (lines []string) {
		for range random.IntN(12) {
			lines = append(lines, []string{"{", "}", "\ta", "\tb", ""}[random.IntN(5)])
		}
		return lines
	}
	for range 5000 {
		old, current := text(), text()
		var gotOld, gotCurrent []string
		for _, r := range ExactRows(strings.Join(append(old, ""), "\n"), strings.Join(append(current, ""), "\n")) {
			if r.Mark != Added {
				gotOld = append(gotOld, r.Text)
			}
			if r.Mark != Removed {
				gotCurrent = append(gotCurrent, r.Text)
			}
		}
		if !slices.Equal(gotOld, old) || !slices.Equal(gotCurrent, current) {
			t.Fatalf("the diff of %q and %q spells %q and %q", old, current, gotOld, gotCurrent)
		}
	}
}
