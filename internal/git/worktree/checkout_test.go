package worktree_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A checkout is a scratch repository in which each write has a content of its own.
type checkout struct {
	*worktree.Worktree
	t      *testing.T
	writes int
}

func newCheckout(t *testing.T, initFlags ...string) *checkout {
	dir := t.TempDir()
	must(exec.Command("git", append([]string{"init", "-q", dir}, initFlags...)...).Output())
	return openCheckout(t, dir)
}

func openCheckout(t *testing.T, dir string) *checkout {
	r := must(git.Open(t.Context(), dir))
	t.Cleanup(r.Close)
	return &checkout{Worktree: must(worktree.Open(r)), t: t}
}

// clear removes whatever is in the way of a file at name.
func (c *checkout) clear(name string) string {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(c.Path(dir)); err == nil && !info.IsDir() {
			must(0, os.Remove(c.Path(dir)))
		}
	}
	must(0, os.RemoveAll(c.Path(name)))
	must(0, os.MkdirAll(filepath.Dir(c.Path(name)), 0o777))
	return c.Path(name)
}

func (c *checkout) write(name, text string) {
	c.writes++
	must(0, os.WriteFile(c.clear(name), fmt.Appendf(nil, "%s\n# write %d\n", text, c.writes), 0o666))
}

func (c *checkout) commit() {
	must(c.Git("add", "-A"))
	must(c.Git("commit", "--allow-empty", "-qm", "base"))
}

// nest makes a folder a repository of its own.
func (c *checkout) nest(dir string) {
	must(c.Git("-C", dir, "init", "-q", "--template="))
	must(c.Git("-C", dir, "commit", "--allow-empty", "-qm", "own"))
}

type file struct {
	Mode    fs.FileMode
	Content string
}

// disk returns each file, ignored ones too, and each folder that holds one.
func (c *checkout) disk() map[string]file {
	files := map[string]file{}
	must(0, filepath.WalkDir(c.Root, func(path string, d fs.DirEntry, err error) error {
		name := filepath.ToSlash(must(filepath.Rel(c.Root, path)))
		switch {
		case d.Name() == ".git" && d.IsDir():
			return fs.SkipDir
		case d.IsDir():
			return err
		case d.Type().IsRegular():
			files[name] = file{must(d.Info()).Mode(), string(must(os.ReadFile(path)))}
		default:
			files[name] = file{d.Type(), must(os.Readlink(path))}
		}
		for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
			files[filepath.ToSlash(dir)] = file{Mode: must(os.Lstat(c.Path(dir))).Mode()}
		}
		return err
	}))
	return files
}

// revertAll reverts every change.
func (c *checkout) revertAll() worktree.Reversion {
	tree := must(c.Snapshot()).Tree
	return must(c.Revert(c.t.Context(), tree, must(c.Diff("HEAD", tree)), "all"))
}

func (c *checkout) put(name, text string) { must(0, os.WriteFile(c.clear(name), []byte(text), 0o666)) }

func (c *checkout) text(name string) string { return c.disk()[name].Content }
