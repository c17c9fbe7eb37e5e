package worktree_test

import (
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testguard/testguard/internal/git/worktree"
)

func (c *checkout) changed(tree string) []string { return worktree.Paths(must(c.Diff("HEAD", tree))) }

func TestSnapshotSeesWhatGitIsToldToOverlook(t *testing.T) {
	c := newCheckout(t)
	c.put(".gitignore", "*.log\n")
	for _, name := range []string{"assumed", "skipped", "absent", "deleted"} {
		c.put(name, "old")
	}
	c.commit()
	must(c.Git("update-index", "--assume-unchanged", "assumed"))
	must(c.Git("update-index", "--skip-worktree", "skipped", "absent"))
	for _, name := range []string{"assumed", "skipped", "untracked", "ignored.log"} {
		c.put(name, "edited")
	}
	c.clear("absent")
	c.clear("deleted")
	index := must(c.Git("ls-files", "-v", "--stage"))

	s := must(c.Snapshot())
	if diff := cmp.Diff([]string{"assumed", "deleted", "skipped", "untracked"}, c.changed(s.Tree)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"deleted", "untracked"}, c.changed(s.Visible)); diff != "" || !s.Sparse {
		t.Errorf("sparse is %v; visible: %s", s.Sparse, diff)
	}
	if now := must(c.Git("ls-files", "-v", "--stage")); now != index {
		t.Errorf("the index changed to:\n%s", now)
	}
}

func TestOutside(t *testing.T) {
	c := newCheckout(t)
	c.put(".gitignore", "*.log\ndist/\n")
	c.put("sub/a", "a")
	c.nest("sub")
	c.put("src/a", "a")
	c.commit()
	c.put("src/run.log", "")
	c.put("dist/app.js", "")
	must(0, os.Mkdir(c.Path("empty"), 0o777))
	want := worktree.Outside{Ignored: []string{"dist/", "src/run.log"}, Folders: []string{"empty/"}, Dirty: []string{"sub"}}
	if diff := cmp.Diff(want, must(c.Outside())); diff != "" {
		t.Error(diff)
	}
}

func TestWithAndWithoutChangeNoFile(t *testing.T) {
	c := newCheckout(t)
	c.put("a", "old")
	c.commit()
	c.put("a", "new")
	c.put("b/*", "new")
	c.put("b/c", "new")
	before := c.disk()
	tree := must(c.With(must(c.Without(must(c.Snapshot()).Tree, []string{"a", "b/*"})), "d/e", []byte("given")))
	if got := c.changed(tree); !slices.Equal(got, []string{"b/c", "d/e"}) || must(c.Git("show", tree+":d/e")) != "given" {
		t.Errorf("the tree differs in %q", got)
	}
	if diff := cmp.Diff(before, c.disk()); diff != "" {
		t.Error(diff)
	}
}

func TestMirrorBorrowsHistoryAndGivesNothingBack(t *testing.T) {
	c, other := newCheckout(t), newCheckout(t)
	c.put("a", "a")
	c.commit()
	must(c.Git("tag", "v1"))
	other.put("a", "a")
	other.put("made [1].log", "")
	m := must(c.Mirror(other.Root, must(c.Head()), must(c.Git("rev-parse", "HEAD")), []string{"made [1].log"}))
	if tag, status := must(m.Git("describe", "--tags")), must(m.Git("status", "--porcelain")); tag != "v1" || status != "" {
		t.Errorf("the mirror is at %q, with the status %q", tag, status)
	}
	must(m.Git("tag", "-d", "v1"))
	if tags := must(c.Git("tag")); tags != "v1" {
		t.Errorf("the checkout's tags are now %q", tags)
	}
}
