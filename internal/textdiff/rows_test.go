package textdiff

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOverview(t *testing.T) {
	for name, tt := range map[string]struct{ before, after, want string }{
		"two lines above":   {"a\nb\nc\nd", "a\nb\nc\nD", "  b|  c|- d|+ D"},
		"a gap":             {"a\nb\nc\nd\ne\nf", "A\nb\nc\nd\ne\nF", "- a|+ A|  ...|  d|  e|- f|+ F"},
		"no gap for a line": {"a\nb\nc\nd\ne", "A\nb\nc\nd\nE", "- a|+ A|  b|  c|  d|- e|+ E"},
		"a long run":        {"", "a\nb\nc\nd\ne", "+ a|+ b|+ c|  ... lines not shown here: about 2 added"},
		"indentation":       {"\t\tif a {\n\t\t\tb", "\t\tif a {\n\t\t\tc", "  if a {|- \tb|+ \tc"},
		"only padding":      {"a: 1", "a:    1", ""},
	} {
		if diff := cmp.Diff(tt.want, strings.Join(Overview(Rows(tt.before, tt.after), 3), "|")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
