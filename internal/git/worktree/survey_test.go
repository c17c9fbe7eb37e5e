package worktree_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/git/worktree"
)

func TestSurveyNamesTheSameTreeAndStoresNoLargeFile(t *testing.T) {
	dir := t.TempDir()
	if err := exec.Command("git", "init", "-q", dir).Run(); err != nil {
		t.Fatal(err)
	}
	for name, size := range map[string]int{"dump [1].bin": 2 << 20, "small": 1} {
		if err := os.WriteFile(filepath.Join(dir, name), bytes.Repeat([]byte("x"), size), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	r := must(git.Open(t.Context(), dir))
	defer r.Close()
	w := must(worktree.Open(r))
	survey := must(w.Survey())
	if _, err := w.Git("cat-file", "-e", must(w.Git("hash-object", "dump [1].bin"))); err == nil {
		t.Error("the large file was stored")
	}
	for _, command := range []string{"fsck", "gc"} {
		if _, err := w.Git(command); err != nil {
			t.Errorf("git %s: %v", command, err)
		}
	}
	if snapshot := must(w.Snapshot()); survey != snapshot {
		t.Errorf("the survey is %v, and the snapshot %v", survey, snapshot)
	}
}
