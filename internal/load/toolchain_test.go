package load_test

import (
	"testing"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
)

func TestOutdatedGoesByTheNearestModule(t *testing.T) {
	tree := change.Memory{"new/go.mod": "module m\r\ngo 1.999.1\r\n", "new/old/go.mod": "module m\ngo 1.22\n", "new/bare/go.mod": "module m\n"}
	for name, want := range map[string]bool{"new/a/b_test.go": true, "new/old/a_test.go": false, "new/bare/a_test.go": false, "a_test.go": false} {
		if got := load.OutdatedFor(tree, name); (got != "") != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
