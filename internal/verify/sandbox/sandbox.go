// Package sandbox lays out a mix of a change's two sides in a temporary folder,
// without writing to the repository or its checkout. It is no security boundary.
package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/sets"
)

// A Box is the folder in which tests run. The caller must call Close.
type Box struct {
	Root string // the top of the tree
	Temp string // for scratch files, which outlive Lay

	dir      string // holds both
	check    *gate.Check
	gitDir   string
	checkout string   // the top of the user's files, or "" in a bare repository
	borrowed []string // ignored files and folders of the checkout
}

// A Mix says which side each changed file comes from, and what to write over the result.
type Mix struct {
	FromHead func(name string) bool
	Patches  map[string][]byte
}

// New makes an empty box for a change.
func New(c *gate.Check) (_ *Box, err error) {
	b := &Box{check: c}
	if b.gitDir, err = c.Repo.Git("rev-parse", "--absolute-git-dir"); err != nil {
		return nil, err
	}
	b.checkout, _ = c.Repo.Root()
	temp, err := filepath.EvalSymlinks(os.TempDir())
	if err == nil {
		temp, err = filepath.Abs(temp)
	}
	// A package's folder is part of its key in the build cache, so each run takes the first free one of a fixed series.
	for n := 0; err == nil && b.dir == ""; n++ {
		dir := filepath.Join(temp, fmt.Sprintf("guard-%.4x-%d", sha256.Sum256([]byte(b.gitDir)), n))
		if err = os.Mkdir(dir, 0o700); err == nil {
			b.dir = dir
		} else if errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the tests (%w): set TMPDIR to one that can be written", err)
	}
	// Some tests look for the checkout's name in their own path.
	b.Root, b.Temp = filepath.Join(b.dir, "src", filepath.Base(b.checkout)), filepath.Join(b.dir, "t")
	if err := os.Mkdir(b.Temp, 0o700); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Close removes the box.
func (b *Box) Close() error { return remove(b.dir) }

// remove also removes the folders that a test has made read-only.
func remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // If this fails, so does the removal.
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// Path returns where the slash-separated name lies in the box.
func (b *Box) Path(name string) string { return filepath.Join(b.Root, filepath.FromSlash(name)) }

// Module returns the folder of the module that holds dir, or "".
func (b *Box) Module(dir string) string {
	return gotool.Upward(dir, func(dir string) bool {
		_, err := os.Stat(b.Path(path.Join(dir, "go.mod")))
		return err == nil
	})
}

// Lay replaces the box's tree, so that nothing is left of what tests wrote there.
func (b *Box) Lay(ctx context.Context, mix Mix) error {
	if err := remove(b.Root); err != nil {
		return err
	}
	files, err := b.export(ctx, b.gitDir, b.check.Base.ID, ".")
	if err != nil {
		return err
	}
	changed := sets.Where(b.check.Change.Files, func(f change.File) bool { return mix.FromHead(f.Path) })
	for _, f := range changed {
		delete(files, f.Path)
		if f.Head.Exists() {
			files[f.Path] = f.Head
		}
	}
	// Through a root, no symbolic link of the change can lead a write out of the box.
	root, err := os.OpenRoot(b.Root)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // Only a handle.
	if err := b.applyHead(ctx, root, changed); err != nil {
		return err
	}
	for _, name := range b.borrowed {
		if err := copyIn(root, b.checkout, name); err != nil {
			return err
		}
	}
	if err := b.exportSubmodules(ctx, files); err != nil {
		return err
	}
	for name, content := range mix.Patches {
		if err := cmp.Or(root.MkdirAll(filepath.FromSlash(path.Dir(name)), 0o777), root.WriteFile(filepath.FromSlash(name), content, 0o666)); err != nil {
			return err
		}
	}
	if err := b.anchor(root, slices.Collect(maps.Keys(files))); err != nil {
		return err
	}
	// Tests ask git for the top folder, and must not be given a repository above the box.
	_, err = git.Output(gotool.Runner{Root: b.Root}.Cmd(ctx, ".", "git", "init", "-q", "--template="))
	return err
}

// SetAside moves the tree to a folder that outlives Lay, and returns that. It can be called once.
func (b *Box) SetAside() (string, error) {
	aside := filepath.Join(b.dir, "old")
	return filepath.Join(aside, filepath.Base(b.checkout)), errors.Join(os.Rename(filepath.Join(b.dir, "src"), aside), os.MkdirAll(b.Root, 0o777))
}

// git prepares a command that has dir in the box for its working tree, and an index of its own.
func (b *Box) git(ctx context.Context, gitDir, dir string, args ...string) *exec.Cmd {
	command := []string{"--no-replace-objects", "--git-dir=" + gitDir, "--work-tree=" + b.Path(dir), "-c", "core.hooksPath=" + os.DevNull}
	for _, setting := range []string{"core.sparseCheckout", "core.splitIndex", "core.fsmonitor", "index.sparse", "submodule.recurse"} {
		command = append(command, "-c", setting+"=false")
	}
	cmd := exec.CommandContext(ctx, "git", append(command, args...)...)
	cmd.Dir = b.Path(dir)
	cmd.Env = append(cmd.Environ(), "GIT_INDEX_FILE="+filepath.Join(b.dir, "index"))
	return cmd
}

// export checks a commit out into dir, with its modes and filters, and returns its files.
func (b *Box) export(ctx context.Context, gitDir, commit, dir string) (map[string]change.Entry, error) {
	if err := errors.Join(os.MkdirAll(b.Path(dir), 0o777), os.RemoveAll(filepath.Join(b.dir, "index"))); err != nil {
		return nil, err
	}
	if _, err := git.Output(b.git(ctx, gitDir, dir, "read-tree", "--reset", "-u", commit)); err != nil {
		return nil, err
	}
	out, err := git.Output(b.git(ctx, gitDir, dir, "ls-files", "-z", "--stage"))
	files := map[string]change.Entry{}
	for record := range strings.SplitSeq(out, "\x00") {
		if header, name, ok := strings.Cut(record, "\t"); ok { // "MODE ID STAGE"
			entry := change.Entry{Path: path.Join(dir, name), Kind: change.Regular, ID: strings.Fields(header)[1]}
			if strings.HasPrefix(header, "160000") {
				entry.Kind = change.Submodule
			}
			files[entry.Path] = entry
		}
	}
	return files, err
}

// exportSubmodules fills those of the submodules that the checkout has.
func (b *Box) exportSubmodules(ctx context.Context, files map[string]change.Entry) error {
	for name, entry := range files {
		if entry.Kind != change.Submodule || b.checkout == "" {
			continue
		}
		gitDir := filepath.Join(b.checkout, filepath.FromSlash(name), ".git")
		if _, err := os.Stat(gitDir); err != nil {
			continue
		}
		inner, err := b.export(ctx, gitDir, entry.ID, name)
		if err != nil {
			return fmt.Errorf("the submodule %s: %w: fetch its commit %.12s", name, err, entry.ID)
		}
		if err := b.exportSubmodules(ctx, inner); err != nil {
			return err
		}
	}
	return nil
}

// applyHead makes each of changed as the head has it.
func (b *Box) applyHead(ctx context.Context, root *os.Root, changed []change.File) error {
	for _, f := range changed {
		if f.Base.Exists() {
			if err := root.RemoveAll(filepath.FromSlash(f.Path)); err != nil {
				return err
			}
			for dir := path.Dir(f.Path); dir != "." && root.Remove(filepath.FromSlash(dir)) == nil; dir = path.Dir(dir) {
			}
		}
	}
	var names strings.Builder
	for _, f := range changed {
		switch {
		case !f.Head.Exists() || f.Head.Kind == change.Submodule:
		case b.check.Uncommitted != report.WorkTree:
			names.WriteString(f.Path + "\x00")
		default:
			if err := copyIn(root, b.checkout, f.Path); err != nil {
				return err
			}
		}
	}
	if names.Len() == 0 {
		return nil
	}
	write := b.git(ctx, b.gitDir, ".", "checkout-index", "--force", "-z", "--stdin")
	if b.check.Uncommitted == report.Index {
		// Without --index, this only reads the user's index.
		write = b.check.Repo.Command("checkout-index", "--force", "-z", "--stdin", "--prefix="+filepath.ToSlash(b.Root)+"/")
		write.Dir = b.checkout
	} else if _, err := git.Output(b.git(ctx, b.gitDir, ".", "read-tree", b.check.Head.ID)); err != nil {
		return err
	}
	write.Stdin = strings.NewReader(names.String())
	_, err := git.Output(write)
	return err
}
