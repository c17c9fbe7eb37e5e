package sandbox_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/scripttest"
	"github.com/testguard/testguard/internal/verify/sandbox"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

type files = map[string]string

var (
	base = sandbox.Mix{FromHead: func(string) bool { return false }}
	head = sandbox.Mix{FromHead: func(string) bool { return true }}
)

// committed returns a repository whose one commit holds an archive's files.
func committed(t *testing.T, archive string) scripttest.Repo {
	r := scripttest.NewRepo(t)
	r.WriteAll(archive)
	r.Commit("base")
	return r
}

// laid returns a box for a change in r, or in the repository that o names.
func laid(r scripttest.Repo, o gate.Options, mix sandbox.Mix) *sandbox.Box {
	r.Helper()
	if o.Dir == "" {
		o.Dir = r.Dir
	}
	check, err := gate.Open(r.Context(), o)
	r.Check(err)
	r.Cleanup(check.Close)
	b, err := sandbox.New(check)
	r.Check(err)
	r.Cleanup(func() { r.Check(b.Close()) })
	r.Check(b.Lay(r.Context(), mix))
	return b
}

// contents returns the files below dir but git's own, with "link" for a symbolic link and "empty" for a folder that is.
func contents(t *testing.T, dir string) files {
	t.Helper()
	found := files{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case name == ".git":
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			found[name] = "link"
		case entry.IsDir():
			if inside, _ := os.ReadDir(filepath.Join(dir, name)); len(inside) == 0 {
				found[name] = "empty"
			}
		default:
			data, err := os.ReadFile(filepath.Join(dir, name))
			found[name] = strings.TrimSpace(string(data))
			return err
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func expect(t *testing.T, dir string, want files) {
	t.Helper()
	if diff := cmp.Diff(want, contents(t, dir)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestEachChangedFileComesFromTheSideThatTheMixNames(t *testing.T) {
	r := committed(t, "-- code --\nold\n-- test --\nold\n-- gone/deep/file --\nold\n-- turns --\nold\n")
	r.Remove("gone", "turns")
	r.WriteAll("-- code --\nnew\n-- test --\nnew\n-- turns/folder --\nnew\n")
	b := laid(r, gate.Options{}, sandbox.Mix{
		FromHead: func(name string) bool { return name != "test" },
		Patches:  map[string][]byte{"patched/file": []byte("patch")},
	})
	expect(t, b.Root, files{"code": "new", "test": "old", "turns/folder": "new", "patched/file": "patch"})

	old, err := b.SetAside()
	r.Check(err)
	r.Check(os.WriteFile(b.Path("litter"), nil, 0o666))
	r.Check(b.Lay(t.Context(), base))
	expect(t, b.Root, files{"code": "old", "test": "old", "gone/deep/file": "old", "turns": "old"})
	expect(t, old, files{"code": "new", "test": "old", "turns/folder": "new", "patched/file": "patch"})
}

func TestEachKindOfHeadIsLaidWithoutWritingToTheRepository(t *testing.T) {
	r := committed(t, "-- file --\nbase\n")
	r.Write("file", "committed")
	r.Commit("head")
	bare := filepath.Join(t.TempDir(), "bare")
	r.Git("clone", "-q", "--bare", ".", bare)
	r.Write("file", "stashed")
	r.Git("stash", "-q")
	r.Write("file", "staged")
	r.Git("add", ".")
	r.Write("file", "on disk")
	before := contents(t, filepath.Join(r.Dir, ".git"))
	for _, c := range []struct {
		options gate.Options
		want    string
	}{
		{gate.Options{}, "on disk"},
		{gate.Options{Staged: true}, "staged"},
		{gate.Options{Base: "HEAD~", Head: "HEAD"}, "committed"},
		{gate.Options{Base: "HEAD~", Head: "HEAD", Dir: bare}, "committed"},
	} {
		expect(t, laid(r, c.options, head).Root, files{"file": c.want})
	}
	expect(t, filepath.Join(r.Dir, ".git"), before)
	expect(t, r.Dir, files{"file": "on disk"})
}

func TestASubmoduleIsAtTheCommitOfItsSide(t *testing.T) {
	inner := committed(t, "-- file --\nold\n")
	r := scripttest.NewRepo(t)
	r.Git("submodule", "add", "-q", inner.Dir, "sub")
	r.Commit("base")
	inner.Dir = filepath.Join(r.Dir, "sub")
	inner.Write("file", "new")
	inner.Commit("head")
	b := laid(r, gate.Options{}, base)
	expect(t, b.Path("sub"), files{"file": "old"})
	r.Check(b.Lay(t.Context(), head))
	expect(t, b.Path("sub"), files{"file": "new"})
}

func TestABoxIsARepositoryOfItsOwnAndLeavesNothingBehind(t *testing.T) {
	r := committed(t, "-- .gitignore --\ntemp/\n")
	temp := filepath.Join(r.Dir, "temp")
	r.Check(os.Mkdir(temp, 0o777))
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	first, second := laid(r, gate.Options{}, base), laid(r, gate.Options{}, base)
	if top := r.Git("-C", first.Root, "rev-parse", "--show-toplevel"); filepath.Clean(top) != first.Root || first.Root == second.Root {
		t.Errorf("the boxes are %s and %s, and git takes the first for a part of %s", first.Root, second.Root, top)
	}
	if some, err := first.Borrow(); some || err != nil {
		t.Errorf("borrowing the folder that holds the box: got %v, %v", some, err)
	}
	r.Check(os.MkdirAll(first.Path("locked/inside"), 0o777))
	r.Check(os.Chmod(first.Path("locked"), 0o500))
	r.Check(first.Close())
	r.Check(second.Close())
	expect(t, temp, files{".": "empty"})
	if again := laid(r, gate.Options{}, base); again.Root != first.Root {
		t.Errorf("the next box is %s, so it misses the build cache of %s", again.Root, first.Root)
	}
}

const ignoring = `
-- .gitignore --
*
-- gen.go --
ignored
-- assets/app.js --
ignored
-- .cache/entry --
ignored
-- node_modules/entry --
ignored
-- vendor/modules.txt --
ignored
-- stray.log --
ignored
`

// withIgnored returns a repository with one committed file, and each kind of ignored one.
func withIgnored(t *testing.T) scripttest.Repo {
	r := committed(t, "-- file --\nbase\n")
	r.WriteAll(ignoring)
	return r
}

func TestIgnoredFilesAreThereOnlyOnceBorrowed(t *testing.T) {
	r := withIgnored(t)
	b := laid(r, gate.Options{}, head)
	expect(t, b.Root, files{"file": "base"})
	for _, want := range []bool{true, false} {
		if some, err := b.Borrow(); some != want || err != nil {
			t.Errorf("got %v, %v; want %v", some, err, want)
		}
	}
	r.Check(b.Lay(t.Context(), head))
	expect(t, b.Root, files{"file": "base", "gen.go": "ignored", "assets/app.js": "ignored", "stray.log": "ignored"})
}

func TestACopyTakesWhatIsSmallAndLinksToTheRest(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs symbolic links")
	}
	r := withIgnored(t)
	r.WriteAll("-- file --\nedited\n-- large --\n-- assets/stray.js --\n")
	r.Check(os.Truncate(filepath.Join(r.Dir, "large"), 64<<20))
	repo, err := git.Open(t.Context(), r.Dir)
	r.Check(err)
	defer repo.Close()
	lent := strings.Fields("file gen.go assets/ .cache/ node_modules/ vendor/ stray.log large")
	b, err := sandbox.Copy(t.Context(), repo, "HEAD^{tree}", lent, []string{"stray.log", "assets/stray.js", ".cache/entry"})
	r.Check(err)
	expect(t, b.Root, files{"file": "base", "gen.go": "ignored", "assets/app.js": "ignored", ".cache": "link", "node_modules": "link", "large": "link"})
	r.Check(b.Close())
	expect(t, filepath.Join(r.Dir, ".cache"), files{"entry": "ignored"})
}

func TestModulesFindEachOtherAsInTheCheckout(t *testing.T) {
	const modules = `
-- outside/go.mod --
module outside
-- repo/inside/go.mod --
module inside
-- repo/go.mod --
module m

go 1.26

require (
	inside v1.0.0
	outside v1.0.0
)

replace (
	inside => ./inside
	outside => ../outside
)
`
	for name, c := range map[string]struct{ workspace, goWork string }{
		"by replace lines":             {},
		"through an ignored workspace": {workspace: "-- repo/.gitignore --\ngo.work\n-- repo/go.work --\ngo 1.26\nuse .\nuse ./extra\n"},
		"through a committed one":      {workspace: "-- repo/go.work --\ngo 1.26\nuse (\n.\n./extra\n../outside\n)\n"},
		"through one above":            {workspace: "-- go.work --\ngo 1.26\nuse ./repo\nuse ./repo/extra\n"},
		"through one that is named":    {workspace: "-- named.work --\ngo 1.26\nuse ./repo\nuse ./repo/extra\n", goWork: "named.work"},
	} {
		t.Run(name, func(t *testing.T) {
			top, err := filepath.EvalSymlinks(t.TempDir())
			r := scripttest.Repo{T: t, Dir: top}
			r.Check(err)
			r.WriteAll(modules + "-- repo/extra/go.mod --\nmodule extra\n" + c.workspace)
			r.Dir = filepath.Join(top, "repo")
			r.Git("init", "-q", "-b", "main")
			r.Commit("base")
			if t.Setenv("GOWORK", ""); c.goWork != "" {
				t.Setenv("GOWORK", filepath.Join(top, c.goWork))
			}
			b := laid(r, gate.Options{}, base)
			want := map[string]string{"inside": b.Path("inside"), "outside": filepath.Join(top, "outside")}
			if c.workspace != "" {
				want["extra"] = b.Path("extra")
			}
			tool := gotool.Runner{Root: b.Root, Hide: []string{"GOWORK"}, Env: []string{"GOPROXY=off"}}
			for module, dir := range want {
				if got, err := tool.Go(t.Context(), ".", "list", "-m", "-f={{.Dir}}", module); strings.TrimSpace(string(got)) != dir {
					t.Errorf("%s is at %q, %v; want %s", module, got, err, dir)
				}
			}
			if got := b.Module("inside/sub"); got != "inside" {
				t.Errorf("inside/sub is in the module at %q", got)
			}
		})
	}
}

func TestAVendoringModuleKeepsItsPaths(t *testing.T) {
	const goMod = "module m\n\nreplace outside => ../outside"
	r := committed(t, "-- go.mod --\n"+goMod+"\n-- vendor/modules.txt --\n")
	expect(t, laid(r, gate.Options{}, base).Root, files{"go.mod": goMod, "vendor/modules.txt": ""})
}
