package worktree_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/git/worktree"
)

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

func newCheckout(t *testing.T) *checkout {
	dir := t.TempDir()
	must(exec.Command("git", "init", "-q", dir).Output())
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
	must(c.Git("-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "base"))
}

// disk returns the content of each file, ignored ones too.
func (c *checkout) disk() map[string]string {
	files := map[string]string{}
	must(0, filepath.WalkDir(c.Root, func(path string, d fs.DirEntry, err error) error {
		if path == c.GitDir {
			return fs.SkipDir
		}
		if name := filepath.ToSlash(must(filepath.Rel(c.Root, path))); d.Type().IsRegular() {
			files[name] = string(must(os.ReadFile(path)))
		} else if !d.IsDir() {
			files[name] = must(os.Readlink(path))
		}
		return err
	}))
	return files
}

// revert reverts everything, and fails if any content, on disk or only staged, cannot be had afterwards.
func (c *checkout) revert() (left []string) {
	before, staged, snapshot := c.disk(), must(c.Staged()), must(c.Snapshot())
	changes := must(c.Diff("HEAD", snapshot.Tree))
	ref := must(c.Save(snapshot.Tree, worktree.Paths(changes), "attempt"))
	left, err := c.Revert(changes)
	if err != nil {
		c.t.Fatal(err)
	}
	after, saved := c.disk(), map[string]string{}
	for _, e := range must(c.Files(ref)) {
		saved[e.Path] = string(must(c.Read(e)))
	}
	for name, content := range before {
		if after[name] != content && saved[name] != content {
			c.t.Errorf("%q is lost", name)
		}
	}
	if got := must(c.Git("rev-parse", ref+"~2^{tree}")); got != staged {
		c.t.Errorf("the saved index is %s, want %s", got, staged)
	}
	for _, e := range must(c.Files("HEAD")) {
		if !slices.Contains(left, e.Path) && after[e.Path] != string(must(c.Read(e))) {
			c.t.Errorf("%q is not as HEAD has it", e.Path)
		}
	}
	return left
}

func TestMain(m *testing.M) {
	must(0, os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull))
	must(0, os.Setenv("GIT_CONFIG_NOSYSTEM", "1"))
	m.Run()
}

func TestRevertLosesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("uses links and names that Windows forbids")
	}
	names := []string{"a", "a/b", "a/b/c.log", "d/e", "d", "d/x.log", "x.log", ":(top)*", "-f", "s p\né", "[d]"}
	rules := []string{"*.log", "a", "d/", "!x.log", "*", ""}
	for seed := range uint64(25) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			c, random := newCheckout(t), rand.New(rand.NewPCG(seed, 0))
			pick := func(from []string) string { return from[random.IntN(len(from))] }
			c.write(".gitignore", "*.log")
			for range 8 {
				c.write(pick(names), "")
			}
			c.commit()
			for range 10 {
				switch name := pick(names); random.IntN(9) {
				case 0:
					c.clear(name)
				case 1:
					c.write(pick([]string{".gitignore", "d/.gitignore"}), pick(rules))
				case 2:
					must(0, os.Symlink(pick(names), c.clear(name)))
				case 3: // these fail where there is no such file
					_, _ = c.Git("--literal-pathspecs", "add", "--force", "--", name)
				case 4:
					_, _ = c.Git("--literal-pathspecs", "rm", "-rf", "--cached", "--", name)
				default:
					c.write(name, "")
				}
			}
			if left := c.revert(); len(left) == 0 {
				for _, f := range must(c.Diff("HEAD", must(c.Snapshot()).Tree)) {
					if !strings.Contains(must(c.Git("log", "--all", "--format=%s", "--find-object="+f.Head.ID)), "attempt") {
						continue // the attempt hid it, so it was never part of the attempt
					}
					t.Errorf("%q is left over", f.Path)
				}
			}
		})
	}
}

func TestRevertSparesWhatGitDoesNotHold(t *testing.T) {
	c := newCheckout(t)
	c.write(".gitignore", ".env")
	c.write(".env", "from before the attempt")
	c.write("config", "")
	c.write("file", "")
	c.commit()

	c.write(".gitignore", "config\n*.o")
	must(c.Git("rm", "--cached", "config"))
	c.write("config", "no longer tracked")
	c.write("file/only.o", "")
	c.write("nested/work", "")
	must(c.Git("-C", "nested", "init", "-q"))
	must(c.Git("-C", "nested", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-qm", "own"))

	left := slices.Sorted(slices.Values(c.revert()))
	if want := []string{".env", "config", "file", "nested"}; !slices.Equal(left, want) {
		t.Errorf("left %q alone, want %q", left, want)
	}
}
