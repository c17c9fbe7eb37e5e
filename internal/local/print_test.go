package local

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/shell"

	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/gotool"
)

func TestAShellReadsBackTheWords(t *testing.T) {
	words := []string{"go", "-count=1", "^TestFee$/^it's_(a)$", "two words", "", "*.go", "$HOME", "a;b", `"\`}
	if got, err := shell.Fields(Shell(words...), nil); err != nil || !slices.Equal(got, words) {
		t.Errorf("%s is read as %q, %v", Shell(words...), got, err)
	}
	if got := Shell("go", "test", "./fee", "-count=1"); got != "go test ./fee -count=1" {
		t.Errorf("plain words are quoted: %s", got)
	}
}

func TestTallyCountsInnermostTestsAndBrokenPackages(t *testing.T) {
	result := gotool.Result{
		{Status: gotool.Failed, Tests: []gotool.Test{
			{Name: "TestA", Status: gotool.Failed}, {Name: "TestA/one", Status: gotool.Passed}, {Name: "TestA/two", Status: gotool.Failed},
			{Name: "TestB", Status: gotool.Skipped},
		}},
		{Status: gotool.NotBuilt},
		{Status: gotool.Failed}, // in TestMain
	}
	if got, want := tally(result), "1 test passed, 1 failed, 1 skipped, 2 packages could not run"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARemarkIsMadeOnceADay(t *testing.T) {
	var out strings.Builder
	l := &Loop{Worktree: &worktree.Worktree{GitDir: t.TempDir()}, Out: &out}
	for _, module := range []string{"tools", "tools", "other"} {
		l.Remark("%s does not load", module)
	}
	marks, _ := filepath.Glob(filepath.Join(l.GitDir, "guard", "remarks", "*"))
	for _, mark := range marks {
		if err := os.Chtimes(mark, time.Time{}, time.Now().Add(-25*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	l.Remark("%s does not load", "tools")
	if want := "tools does not load\nother does not load\ntools does not load\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}
