package plant

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/git/change"
)

func TestOnlyTheLinesThatAChangeWritesAreItsOwn(t *testing.T) {
	base := change.Memory{"a.go": "one()\ntwo()\nthree()\n"}
	for name, c := range map[string]struct {
		head change.Memory
		want string
	}{
		"an edit":                   {change.Memory{"a.go": "one()\nzwei()\nthree()\n"}, "a.go[2]"},
		"an edit below a deletion":  {change.Memory{"a.go": "two()\nthree()\nfour()\n"}, "a.go[3]"},
		"comments and blank lines":  {change.Memory{"a.go": "one()\n\n  // why\ntwo()\nthree()\n"}, ""},
		"a new indentation":         {change.Memory{"a.go": "one()\nif ok {\n\ttwo()\n}\nthree()\n"}, "a.go[2 4]"},
		"a move to another file":    {change.Memory{"a.go": "one()\n", "b.go": "three()\ntwo()\n"}, ""},
		"a move, and a second copy": {change.Memory{"a.go": "one()\ntwo()\n", "b.go": "three()\nthree()\n"}, "b.go[2]"},
		"a file that is spared":     {change.Memory{"a.go": base["a.go"], "a_test.go": "new()\n"}, ""},
	} {
		lines, err := ChangedLines(change.Between(base, c.head), func(name string) bool { return strings.HasSuffix(name, "_test.go") })
		got := ""
		for _, name := range slices.Sorted(maps.Keys(lines)) {
			got += fmt.Sprint(name, slices.Sorted(maps.Keys(lines[name])))
		}
		if got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}
