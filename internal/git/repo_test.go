package git

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testguard/testguard/internal/git/change"
)

func TestMain(m *testing.M) {
	// Under a git hook, these would point the tests at the user's repository.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Exit(m.Run())
}

// A scratch is a repository for one test.
type scratch struct {
	*testing.T
	dir string
}

func newScratch(t *testing.T) scratch {
	s := scratch{t, t.TempDir()}
	s.git("init", "-q")
	return s
}

func (s scratch) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s scratch) git(args ...string) string {
	s.Helper()
	r := Repo{ctx: s.Context(), dir: s.dir, git: "git"}
	out, err := r.Git(append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
	s.check(err)
	return out
}

func (s scratch) commit() string {
	s.git("add", "-A")
	s.git("commit", "-q", "--allow-empty", "-m", "change")
	return s.git("rev-parse", "HEAD")
}

func (s scratch) write(name, content string) {
	s.check(os.MkdirAll(filepath.Join(s.dir, filepath.Dir(name)), 0o755))
	s.check(os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o644))
}

// diff compares the commit base with the tree that head reads.
func (s scratch) diff(base string, head func(*Repo) (*Tree, error)) change.Change {
	s.Helper()
	r, err := Open(s.Context(), s.dir)
	s.check(err)
	s.Cleanup(r.Close)
	commit, err := r.Resolve(base)
	s.check(err)
	tree, err := head(r)
	s.check(err)
	c, err := r.Diff(r.Tree(commit), tree)
	s.check(err)
	return c
}

func committed(r *Repo) (*Tree, error) {
	head, err := r.Resolve("HEAD")
	return r.Tree(head), err
}

// mutate writes, links or deletes a few paths, turning files into folders and back.
func (s scratch) mutate(random *rand.Rand) {
	names := []string{"a", "a.b", "a b", "é", "-x"}
	if runtime.GOOS != "windows" {
		names = append(names, "q\"\n")
	}
	for range 6 {
		name := ""
		for range 1 + random.IntN(3) {
			if info, err := os.Lstat(filepath.Join(s.dir, name)); err == nil && !info.IsDir() {
				s.check(os.Remove(filepath.Join(s.dir, name)))
			}
			name = filepath.Join(name, names[random.IntN(len(names))])
		}
		s.check(os.RemoveAll(filepath.Join(s.dir, name)))
		switch kind := random.IntN(6); {
		case kind == 0 && runtime.GOOS != "windows":
			s.check(os.MkdirAll(filepath.Join(s.dir, filepath.Dir(name)), 0o755))
			s.check(os.Symlink("a", filepath.Join(s.dir, name)))
		case kind > 1:
			s.write(name, fmt.Sprint("content ", random.IntN(3), "\r\n"))
		}
	}
}

func TestEveryHeadAgreesWithGit(t *testing.T) {
	s, random := newScratch(t), rand.New(rand.NewPCG(1, 2))
	base := s.commit()
	for round := range 25 {
		s.mutate(random)
		previous := s.commit()
		s.mutate(random)
		s.git("add", "-A")
		s.mutate(random)

		onDisk := s.diff(base, (*Repo).WorkTree)
		s.git("add", "-A")
		staged := s.diff(base, (*Repo).Index)
		s.commit()

		want := strings.ReplaceAll(s.git("diff-tree", "-r", "-z", "--name-only", base, "HEAD"), "\x00", "|")
		inCommit := s.diff(base, committed)
		got := ""
		for _, f := range inCommit.Files {
			got += f.Path + "|"
		}
		if got != want {
			t.Fatalf("round %d: changed %q, but git says %q", round, got, want)
		}
		for name, c := range map[string]change.Change{"working tree": onDisk, "index": staged} {
			if diff := cmp.Diff(inCommit.Files, c.Files) + cmp.Diff(s.contents(inCommit.Head, "."), s.contents(c.Head, ".")); diff != "" {
				t.Fatalf("round %d: the %s differs from its commit:\n%s", round, name, diff)
			}
		}
		base = previous
	}
}

func (s scratch) contents(tree change.Tree, dir string) (all []string) {
	entries, err := tree.List(dir)
	s.check(err)
	blobs, err := tree.Read(entries...)
	s.check(err)
	for i, entry := range entries {
		all = append(all, fmt.Sprint(entry.Path, entry.Kind, string(blobs[i].Data)))
		all = append(all, s.contents(tree, entry.Path)...)
	}
	return all
}

func TestLargeFileIsNotLoaded(t *testing.T) {
	s := newScratch(t)
	base := s.commit()
	s.write("large", strings.Repeat("x", change.MaxSize+1))
	s.write("small", "x")
	onDisk := s.diff(base, (*Repo).WorkTree)
	s.commit()
	for _, c := range []change.Change{onDisk, s.diff(base, committed)} {
		blobs, err := c.Head.Read(c.Files[0].Head, c.Files[1].Head)
		s.check(err)
		if diff := cmp.Diff([]change.Blob{{TooLarge: true}, {Data: []byte("x")}}, blobs); diff != "" {
			t.Errorf("(-want +got):\n%.500s", diff)
		}
	}
}

func TestEditOfCRLFCheckoutIsReadAsGitWouldStoreIt(t *testing.T) {
	s := newScratch(t)
	s.git("config", "core.autocrlf", "true")
	s.write("file", "one\r\n")
	base := s.commit()
	s.write("file", "one\r\ntwo\r\n")
	blob, err := change.ReadFile(s.diff(base, (*Repo).WorkTree).Head, "file")
	if err != nil || string(blob.Data) != "one\ntwo\n" {
		t.Errorf("got %q, %v", blob.Data, err)
	}
}

func TestSubmoduleIsOneEntryEvenWhenIgnored(t *testing.T) {
	s := newScratch(t)
	s.write(".gitmodules", "[submodule \"sub\"]\npath = sub\nurl = ./sub\nignore = all\n")
	s.write("sub/file", "one")
	sub := scratch{t, filepath.Join(s.dir, "sub")}
	sub.git("init", "-q")
	sub.commit()
	s.git("add", "--force", "sub")
	base := s.commit()
	sub.write("file", "two")
	sub.commit()
	if files := s.diff(base, (*Repo).WorkTree).Files; len(files) != 1 || files[0].Head.Kind != change.Submodule {
		t.Errorf("got %v, want the submodule alone", files)
	}
}

func TestErrorHidesCredentials(t *testing.T) {
	err := &GitError{Stderr: "fatal: unable to access 'https://job:secret@example.com/a.git/':\n refused"}
	if want := "git: unable to access 'https://example.com/a.git/': refused"; err.Error() != want {
		t.Errorf("got %q, want %q", err, want)
	}
}
