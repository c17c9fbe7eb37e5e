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
	"github.com/testguard/testguard/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

// A scratch is a repository for one test.
type scratch struct{ scripttest.Repo }

func newScratch(t *testing.T) scratch { return scratch{scripttest.NewRepo(t)} }

func (s scratch) open() *Repo {
	r, err := Open(s.Context(), s.Dir)
	s.Check(err)
	s.Cleanup(r.Close)
	return r
}

func (s scratch) resolve(r *Repo, rev string) Commit {
	s.Helper()
	c, err := r.Resolve(rev)
	s.Check(err)
	return c
}

// diff compares the commit base with the tree that head reads.
func (s scratch) diff(base string, head func(*Repo) (*Tree, error)) change.Change {
	s.Helper()
	r, err := Open(s.Context(), s.Dir)
	s.Check(err)
	s.Cleanup(r.Close)
	commit, err := r.Resolve(base)
	s.Check(err)
	tree, err := head(r)
	s.Check(err)
	c, err := r.Diff(r.Tree(commit), tree)
	s.Check(err)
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
			if info, err := os.Lstat(filepath.Join(s.Dir, name)); err == nil && !info.IsDir() {
				s.Check(os.Remove(filepath.Join(s.Dir, name)))
			}
			name = filepath.Join(name, names[random.IntN(len(names))])
		}
		s.Check(os.RemoveAll(filepath.Join(s.Dir, name)))
		switch kind := random.IntN(6); {
		case kind == 0 && runtime.GOOS != "windows":
			s.Check(os.MkdirAll(filepath.Join(s.Dir, filepath.Dir(name)), 0o755))
			s.Check(os.Symlink("a", filepath.Join(s.Dir, name)))
		case kind > 1:
			s.Write(name, fmt.Sprint("content ", random.IntN(3), "\r\n"))
		}
	}
}

func TestEveryHeadAgreesWithGit(t *testing.T) {
	s, random := newScratch(t), rand.New(rand.NewPCG(1, 2))
	base := s.Commit("change")
	for round := range 25 {
		s.mutate(random)
		previous := s.Commit("change")
		s.mutate(random)
		s.Git("add", "-A")
		s.mutate(random)

		onDisk := s.diff(base, (*Repo).WorkTree)
		s.Git("add", "-A")
		staged := s.diff(base, (*Repo).Index)
		s.Commit("change")

		want := strings.ReplaceAll(s.Git("diff-tree", "-r", "-z", "--name-only", base, "HEAD"), "\x00", "|")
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
	s.Check(err)
	blobs, err := tree.Read(entries...)
	s.Check(err)
	for i, entry := range entries {
		all = append(all, fmt.Sprint(entry.Path, entry.Kind, string(blobs[i].Data)))
		all = append(all, s.contents(tree, entry.Path)...)
	}
	return all
}

func TestLargeFileIsNotLoaded(t *testing.T) {
	s := newScratch(t)
	base := s.Commit("change")
	s.Write("large", strings.Repeat("x", change.MaxSize+1))
	s.Write("small", "x")
	onDisk := s.diff(base, (*Repo).WorkTree)
	s.Commit("change")
	for _, c := range []change.Change{onDisk, s.diff(base, committed)} {
		blobs, err := c.Head.Read(c.Files[0].Head, c.Files[1].Head)
		s.Check(err)
		if diff := cmp.Diff([]change.Blob{{TooLarge: true}, {Data: []byte("x")}}, blobs); diff != "" {
			t.Errorf("(-want +got):\n%.500s", diff)
		}
	}
}

func TestEditOfCRLFCheckoutIsReadAsGitWouldStoreIt(t *testing.T) {
	s := newScratch(t)
	s.Git("config", "core.autocrlf", "true")
	s.Write("file", "one\r\n")
	base := s.Commit("change")
	s.Write("file", "one\r\ntwo\r\n")
	blob, err := change.ReadFile(s.diff(base, (*Repo).WorkTree).Head, "file")
	if err != nil || string(blob.Data) != "one\ntwo\n" {
		t.Errorf("got %q, %v", blob.Data, err)
	}
}

func TestSubmoduleIsOneEntryEvenWhenIgnored(t *testing.T) {
	s := newScratch(t)
	s.Write(".gitmodules", "[submodule \"sub\"]\npath = sub\nurl = ./sub\nignore = all\n")
	s.Write("sub/file", "one")
	sub := scratch{scripttest.Repo{T: t, Dir: filepath.Join(s.Dir, "sub")}}
	sub.Git("init", "-q")
	sub.Commit("change")
	s.Git("add", "--force", "sub")
	base := s.Commit("change")
	sub.Write("file", "two")
	sub.Commit("change")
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
