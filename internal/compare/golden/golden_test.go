package golden_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/compare/changetest"
	"github.com/testguard/testguard/internal/compare/golden"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

func TestCases(t *testing.T) { changetest.Run(t, "testdata/*.txtar", golden.Compare) }

func compare(t testing.TB, c change.Change) []finding.Finding {
	t.Helper()
	found, err := golden.Compare(c, settings.Default())
	if err != nil {
		t.Fatal(err)
	}
	finding.Sort(found)
	return found
}

func edit(before, after string) change.Change {
	return change.Between(change.Memory{"a.golden": before}, change.Memory{"a.golden": after})
}

func TestShortDiff(t *testing.T) {
	long := strings.Repeat("x", 500)
	for _, tt := range []struct {
		name, base, head, before, after string
		line                            int
	}{
		{"one line", "a\nb\nc\n", "a\nB\nc\n", "b", "B", 2},
		{"far down", strings.Repeat("a\n", 40) + "b\n", strings.Repeat("a\n", 40) + "B\n", "b", "B", 41},
		{"many lines", "", strings.Repeat("a\n", 9), "", strings.Repeat("a\n", 6) + "… (3 more)", 1},
		{"long line", long + "1\n", long + "2\n", "…" + long[:40] + "1", "…" + long[:40] + "2", 1},
		{"final newline", "a\n", "a", "a", "a\n(the final newline differs)", 1},
	} {
		t.Run(tt.name, func(t *testing.T) {
			found := compare(t, edit(tt.base, tt.head))
			if len(found) != 1 || found[0].Before != tt.before || found[0].After != tt.after || found[0].Line != tt.line {
				t.Errorf("got %+v, want line %d, %q -> %q", found, tt.line, tt.before, tt.after)
			}
		})
	}
}

func TestLineEndingsAloneAreNothing(t *testing.T) {
	if found := compare(t, edit("a\nb\n", "a\r\nb\r\n")); len(found) > 0 {
		t.Errorf("got %+v", found)
	}
}

func TestOpaqueFilesStop(t *testing.T) {
	huge := strings.Repeat("a", change.MaxSize+1)
	link := edit("same", "other")
	link.Files[0].Head = change.Entry{Path: "a.golden", Kind: change.Symlink, ID: link.Files[0].Base.ID}
	submodule := edit("a", "b")
	submodule.Files[0].Head.Kind = change.Submodule
	for shown, c := range map[string]change.Change{
		"binary":        edit("\x00\r\n", "\x00\n"),
		"over 16 MiB":   edit(huge, huge+"b"),
		"symbolic link": link,
		"submodule":     submodule,
	} {
		if found := finding.Stops(compare(t, c)); len(found) != 1 || !strings.Contains(found[0].After, shown) {
			t.Errorf("%s: got %+v", shown, found)
		}
	}
}

// rewrite changes n goldens in the same way, except that the last gets the fee odd.
func rewrite(n, odd int) change.Change {
	base, head := change.Memory{}, change.Memory{}
	for i := range n {
		name, fee := fmt.Sprintf("testdata/%04d.golden", i), 7
		if i == n-1 {
			fee = odd
		}
		base[name] = fmt.Sprintf("id: %d\nfee: 8\n", i) + strings.Repeat("pad\n", 200)
		head[name] = fmt.Sprintf("id: %d\nfee: %d\n", i, fee) + strings.Repeat("pad\n", 200)
	}
	return change.Between(base, head)
}

func TestIdenticalEditsFold(t *testing.T) {
	found := compare(t, rewrite(134, 0))
	if len(found) != 2 || found[0].After != "fee: 0" || found[1].After != "fee: 7" || len(found[1].Also) != 132 {
		t.Fatalf("want the odd edit, then one finding for 133 files; got %+v", found)
	}
}

func TestFingerprints(t *testing.T) {
	digest := func(c change.Change) string { return finding.Digest(compare(t, c)) }
	many := strings.Repeat("a\n", 20)
	if digest(edit("x\n1\n", "x\n2\n")) != digest(edit("y\nz\n1\n", "y\nz\n2\n")) {
		t.Error("the fingerprint depends on unchanged lines")
	}
	if digest(edit("", many+"1\n")) == digest(edit("", many+"2\n")) {
		t.Error("the fingerprint misses a line that is not shown")
	}
	if digest(rewrite(10, 7)) == digest(rewrite(11, 7)) {
		t.Error("the fingerprint misses a folded file")
	}
}

type brokenTree struct{ change.Tree }

var errBroken = errors.New("broken")

func (brokenTree) Read(...change.Entry) ([]change.Blob, error) { return nil, errBroken }

func TestReadErrorIsNoPass(t *testing.T) {
	c := edit("a", "b")
	c.Head = brokenTree{c.Head}
	if _, err := golden.Compare(c, settings.Default()); !errors.Is(err, errBroken) {
		t.Errorf("got %v, want %v", err, errBroken)
	}
}

func TestOtherChangesTouchNoTree(t *testing.T) {
	c := change.Between(change.Memory{"a.go": "a"}, change.Memory{"a.go": "b", "README.md": ""})
	c.Base, c.Head = nil, nil
	if found := compare(t, c); len(found) > 0 {
		t.Errorf("got %+v", found)
	}
}

func BenchmarkThousandGoldens(b *testing.B) {
	c := rewrite(1000, 0)
	for b.Loop() {
		compare(b, c)
	}
}
