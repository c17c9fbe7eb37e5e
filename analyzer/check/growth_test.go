package check_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
)

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func rows(n int, body string) string {
	return "for _, tt := range []struct{ in int }{" + numbered("{%d},", n) + "} { " + body + " }"
}

// allocated returns how many bytes it takes to expand a test with that body.
func allocated(t *testing.T, body string) (uint64, *check.Case) {
	t.Helper()
	file, err := analyzer.Parse("p_test.go", []byte(imports+"func TestP(t *testing.T) { "+body+" }"))
	if err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	root := check.Expand(file.Lookup("TestP"), check.Link([]*analyzer.File{file}))[0]
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc, root
}

func TestMemoryFollowsSize(t *testing.T) {
	for name, body := range map[string]func(n int) string{
		"joined text": func(n int) string { return "must.Equal(t, " + numbered(`"line %d" + `, n) + `"", F())` },
		"grown text":  func(n int) string { return `s := "";` + numbered(`s += "line %d";`, n) + "must.Equal(t, s, F())" },
		"a skip in each row": func(n int) string {
			return rows(n, "if Slow(tt.in) { t.Skip() }; must.True(t, F(tt.in))")
		},
		"checks beside subtests": func(n int) string {
			return numbered("must.True(t, G(%d));", n) + rows(n, "must.True(t, F(tt.in))")
		},
	} {
		small, _ := allocated(t, body(500))
		large, root := allocated(t, body(5000))
		if large > 15*small || root.Truncated {
			t.Errorf("%s: ten times the size takes %d times the memory, truncated: %t", name, large/small, root.Truncated)
		}
	}
}

func TestHugeTableIsRefusedUnread(t *testing.T) {
	if bytes, root := allocated(t, rows(200_000, "must.True(t, F(tt.in))")); !root.Truncated || bytes > 1<<20 {
		t.Errorf("took %d bytes, truncated: %t", bytes, root.Truncated)
	}
}
