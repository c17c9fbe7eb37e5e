package worktree_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/git/worktree"
)

var seeds = flag.Uint64("seeds", 40, "how many random checkouts to revert")

// An accident is a context that lets something happen the nth time it is asked, which is before each move.
type accident struct {
	context.Context
	countdown int
	happen    func() error
	err       error
}

func (a *accident) Err() error {
	if a.countdown--; a.countdown == -1 {
		a.err = a.happen()
	}
	return a.err
}

func interrupt() error { return context.Canceled }

// kill ends the goroutine. The code under test defers no undoing, so none happens.
func kill() error {
	runtime.Goexit()
	return nil
}

// survive runs f, which may be killed.
func survive(f func() error) error {
	err, done := errors.New("killed"), make(chan struct{})
	go func() {
		defer close(done)
		err = f()
	}()
	<-done
	return err
}

// randomCheckout returns a commit and a mess of uncommitted work, in one of three layouts.
func randomCheckout(t *testing.T, random *rand.Rand) *checkout {
	names := []string{"a", "a/b", "a/b/c.log", "d/e", "d/f/g", "d", "d/x.log", "x.log", ":(top)*", "-f", "s p\né", "[d]"}
	rules := []string{"*.log", "a", "d/", "!x.log", "*", ""}
	texts := []string{"", "git drops this\r", "$Id: and this $"}
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	layout := random.IntN(4)
	var flags []string
	if layout == 0 { // On Linux, this is another device.
		if dir, err := os.MkdirTemp("/dev/shm", "guard-test-"); err == nil {
			t.Cleanup(func() { must(0, os.RemoveAll(dir)) })
			flags = []string{"--separate-git-dir", dir + "/git"}
		}
	}
	c := newCheckout(t, flags...)
	c.write(".gitignore", "*.log")
	c.write(".gitattributes", "* text=auto ident")
	for range 8 {
		c.write(pick(names), "")
	}
	c.commit()
	if layout == 1 {
		linked := t.TempDir()
		must(c.Git("worktree", "add", "-q", "--detach", linked))
		c = openCheckout(t, linked)
	}
	for range 14 {
		name := pick(names)
		info, _ := os.Lstat(c.Path(name))
		switch op := random.IntN(16); {
		case op == 0:
			c.clear(name)
		case op == 1:
			c.write(pick([]string{".gitignore", "d/.gitignore"}), pick(rules))
		case op == 2:
			must(0, os.Symlink(pick(names), c.clear(name)))
		case op == 3 || op == 4: // these fail where there is no such file
			_, _ = c.Git("--literal-pathspecs", "add", "--force", "--", name)
		case op == 5:
			_, _ = c.Git("--literal-pathspecs", "rm", "-rf", "--cached", "--", name)
		case op == 6:
			_, _ = c.Git("--literal-pathspecs", "add", "--intent-to-add", "--", name)
		case op <= 9 && info != nil && info.Mode().Type() != fs.ModeSymlink:
			must(0, os.Chmod(c.Path(name), 0o700))
		case op == 10 && info != nil && info.IsDir():
			c.nest(name)
		default:
			c.write(name, pick(texts))
			must(0, os.Chmod(c.Path(name), []fs.FileMode{0o644, 0o600, 0o755, 0o440}[random.IntN(4)]))
		}
	}
	return c
}

// Whatever the files and whenever the accident, every byte and mode is on disk or comes back.
func TestRevertLosesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("uses links and names that Windows forbids")
	}
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			c := randomCheckout(t, random)
			want, staged, tree := c.disk(), must(c.Staged()), must(c.Snapshot()).Tree
			changes := slices.DeleteFunc(must(c.Diff("HEAD", tree)), func(f change.File) bool {
				return path.Base(f.Path) == ".gitignore" || random.IntN(8) == 0
			})
			var saved string
			save := func() error { // as an editor does, if the file is there now
				name := changes[random.IntN(len(changes))].Path
				if now := c.disk()[name]; now.Content != "" && now == want[name] && now.Mode.IsRegular() {
					saved, want[name] = name, file{now.Mode, now.Content + "late"}
					c.put(name, want[name].Content)
					must(0, os.Chmod(c.Path(name), now.Mode))
				}
				return nil
			}
			kind := seed % 4
			ctx := &accident{Context: context.Background(), countdown: random.IntN(len(changes) + 3)}
			ctx.happen = []func() error{func() error { return nil }, interrupt, kill, save}[kind]

			var r worktree.Reversion
			err := survive(func() (err error) {
				r, err = c.Revert(ctx, tree, changes, "attempt")
				return err
			})
			switch {
			case err == nil:
				c.checkReverted(r, want, staged, worktree.Paths(changes))
			case kind == 1 && errors.Is(err, context.Canceled), saved != "" && strings.Contains(err.Error(), "has just been edited"):
				c.checkSame("after the revert was given up", want, c.disk())
				c.checkSame("the index", staged, must(c.Staged()))
				return
			case kind != 2:
				t.Fatal(err)
			}

			for _, a := range must(c.Attempts()) {
				c.checkSame("the saved index", staged, must(c.Git("rev-parse", a.Ref()+"~2^{tree}")))
				ctx := &accident{Context: context.Background(), countdown: random.IntN(len(changes) + 1), happen: []func() error{interrupt, kill}[random.IntN(2)]}
				_ = survive(func() error { _, err := c.Restore(ctx, a); return err })
				back := must(c.Restore(t.Context(), a))
				c.checkSame("what is not restored", 0, len(back.Left)+len(back.Conflicted))
				for _, f := range must(c.Diff(staged, must(c.Staged()))) {
					if f.Base.Exists() && slices.Contains(back.Restored, f.Path) {
						t.Errorf("%q is not staged as it was", f.Path)
					}
				}
			}
			c.checkSame("after the restore", want, c.disk())
		})
	}
}

func (c *checkout) checkSame(what string, want, got any) {
	c.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		c.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// checkReverted requires that the reverted files are as HEAD has them and no more public than before, and that no other has changed.
func (c *checkout) checkReverted(r worktree.Reversion, before map[string]file, staged string, asked []string) {
	c.t.Helper()
	c.checkSame("the paths accounted for", slices.Sorted(slices.Values(asked)), slices.Sorted(slices.Values(slices.Concat(r.Reverted, r.Left))))
	after, head := c.disk(), map[string]string{}
	for _, e := range must(c.Files("HEAD")) {
		head[e.Path] = string(must(c.Read(e)))
	}
	for _, name := range r.Reverted {
		c.checkSame(name, head[name], after[name].Content)
		was, is := before[name], after[name]
		if was.Content != "" && was.Mode.IsRegular() && is.Mode.IsRegular() && is.Mode&^was.Mode&0o666 != 0 {
			c.t.Errorf("%q was %v, and is %v", name, was.Mode, is.Mode)
		}
	}
	for name, was := range before {
		if !was.Mode.IsDir() && !slices.Contains(r.Reverted, name) {
			c.checkSame(name, was, after[name])
		}
	}
	for _, f := range must(c.Diff("HEAD", must(c.Staged()))) {
		if slices.Contains(r.Reverted, f.Path) {
			c.t.Errorf("%q is still staged", f.Path)
		}
	}
	if len(r.Reverted) == 0 {
		c.checkSame("the index", staged, must(c.Staged()))
	}
}

func TestRevertSparesWhatGitDoesNotHold(t *testing.T) {
	c := newCheckout(t)
	for _, name := range []string{"config", "file", "tracked/old"} {
		c.write(name, "")
	}
	c.write(".gitignore", "*.o")
	c.commit()

	c.put(".git/info/exclude", "config")
	must(c.Git("rm", "--cached", "config"))
	c.write("config", "no longer tracked")
	c.write("file/only.o", "")
	c.write("nested/work", "")
	c.nest("nested")
	c.write("tracked/old", "edited")
	c.write("tracked/new", "")
	c.nest("tracked")

	before, r := c.disk(), c.revertAll()
	c.checkSame("left alone", []string{"config", "file", "nested", "tracked/new", "tracked/old"}, slices.Sorted(slices.Values(r.Left)))
	c.checkSame("the disk", before, c.disk())
	c.checkSame("what is tracked", "", must(c.Git("ls-files", "config")))
}

func TestWriteThroughAnOpenFileComesBack(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not rename an open file")
	}
	c := newCheckout(t)
	c.commit()
	open := must(os.Create(c.Path("log")))
	r := c.revertAll()
	must(open.WriteString("after the revert"))
	must(0, open.Close())
	must(c.Restore(t.Context(), r.Attempt))
	c.checkSame("log", "after the revert", c.text("log"))
}

func TestLockedIndexUndoesTheRevert(t *testing.T) {
	c := newCheckout(t)
	c.write("a", "")
	c.commit()
	c.write("a", "")
	before, tree := c.disk(), must(c.Snapshot()).Tree
	ctx := &accident{Context: context.Background(), countdown: 1, happen: func() error { c.put(".git/index.lock", ""); return nil }}
	if _, err := c.Revert(ctx, tree, must(c.Diff("HEAD", tree)), "locked"); err == nil || !strings.Contains(err.Error(), "index.lock") {
		t.Errorf("got %v, want git's complaint", err)
	}
	c.checkSame("the disk", before, c.disk())
}

func TestRefAloneHoldsEveryByte(t *testing.T) {
	c := newCheckout(t)
	c.put(".gitattributes", "* text=auto\n")
	c.commit()
	c.put("request", "GET /\r\n")
	r := c.revertAll()
	must(0, os.RemoveAll(c.Path(".git/guard/attempts")))
	must(c.Restore(t.Context(), r.Attempt))
	c.checkSame("request", "GET /\r\n", c.text("request"))
}

func TestRestoreAfterLaterWork(t *testing.T) {
	const base = "1\n2\n3\n4\n5\n"
	c := newCheckout(t)
	for _, name := range []string{"merges", "conflicts", "binary", "edited", "deleted", "dropped", "plain"} {
		c.put(name, base)
	}
	c.commit()
	for _, name := range []string{"merges", "conflicts", "binary", "edited", "dropped", "plain", "ignored", "twin"} {
		c.put(name, "one\n2\n3\n4\n5\n")
	}
	c.clear("deleted")
	a := c.revertAll().Attempt

	later := map[string]string{"merges": "1\n2\n3\n4\nfive\n", "conflicts": "uno\n2\n3\n4\n5\n", "binary": "\x00", "deleted": "kept\n", "twin": "other\n", ".gitignore": "ignored\n"}
	for name, text := range later {
		c.put(name, text)
	}
	c.clear("dropped")
	c.commit()
	uncommitted := map[string]string{"edited": base + "6\n", "ignored": "secret\n"}
	for name, text := range uncommitted {
		c.put(name, text)
	}
	maps.Copy(later, uncommitted)

	for range 2 { // A second restore changes nothing.
		r := must(c.Restore(t.Context(), a))
		slices.Sort(r.Left)
		c.checkSame("the outcome", worktree.Restoration{
			Restored:   []string{"dropped", "merges", "plain"},
			Conflicted: []string{"conflicts", "twin"},
			Left:       []string{"binary", "deleted", "edited", "ignored"},
		}, r)
		for _, name := range r.Left {
			c.checkSame(name, later[name], c.text(name))
		}
		c.checkSame("merges", "one\n2\n3\n4\nfive\n", c.text("merges"))
		c.checkSame("conflicts", "<<<<<<< HEAD\nuno\n=======\none\n>>>>>>> attempt\n2\n3\n4\n5\n", c.text("conflicts"))
	}
}

func TestCommitKeepsWhatWasOnlyStaged(t *testing.T) {
	c := newCheckout(t)
	c.put("edited", "old")
	c.put("undone", "old")
	c.commit()
	for _, name := range []string{"edited", "undone", "same", "dir/file"} {
		c.put(name, "staged")
	}
	must(c.Git("add", "-A"))
	c.put("edited", "disk")
	c.put("undone", "old")
	c.put("dir", "a file now")

	done := must(c.Commit(must(c.Snapshot()).Tree, "step"))
	c.checkSame("untracked", []string{"dir"}, done.Untracked)
	c.checkSame("replaced", []string{"dir/file", "edited"}, done.Replaced)
	c.checkSame("still staged", "undone", must(c.Git("diff", "--cached", "--name-only")))
	must(c.Restore(t.Context(), done.Attempt))
	c.checkSame("restored", []string{"staged", "staged"}, []string{c.text("edited"), c.text("dir/file")})
}

func TestLockWaits(t *testing.T) {
	c := newCheckout(t)
	unlock := must(c.Lock(t.Context()))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := c.Lock(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a second lock gave %v", err)
	}
	unlock()
	must(c.Lock(t.Context()))()
}
