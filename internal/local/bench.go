package local

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/affected"
	"github.com/testguard/testguard/internal/settings"
	"github.com/testguard/testguard/internal/verify/sandbox"
)

// A bench is a tree, laid out on disk for the go tool.
type bench struct {
	tree     string
	head     string // the commit that a copy stands on, if not the checkout's
	modules  []string
	settings settings.Settings // the tree's own
	flags    []string          // those that were given for this run
	runner   gotool.Runner
	project  affected.Project
	disk     string // the snapshot of the checkout
	outside  func() (worktree.Outside, error)
	checkout *worktree.Worktree // where the files are
	copy     *sandbox.Box       // nil if that is the user's checkout
	// isExact is set where the tree was asked for, and not the files on disk.
	isExact bool
}

// bench lays out tree: in place if it is what the disk holds, else in a temporary folder.
func (l *Loop) bench(ctx context.Context, tree string, disk worktree.Snapshot, flags []string) (*bench, error) {
	return l.lay(ctx, &bench{tree: tree, flags: flags}, disk)
}

// benchFor lays out the tree or commit that rev names, or else the files on disk.
func (l *Loop) benchFor(ctx context.Context, rev string, flags []string) (*bench, error) {
	disk, err := l.Survey()
	if err != nil {
		return nil, err
	}
	if rev == "" {
		return l.bench(ctx, disk.Tree, disk, flags)
	}
	tree, err := l.Git("rev-parse", "--verify", "--end-of-options", rev+"^{tree}")
	if err != nil {
		return nil, fmt.Errorf("--tree takes a tree or a commit, and this repository has no %q", rev)
	}
	b := &bench{tree: tree, flags: flags, isExact: true}
	if commit, _ := l.Repo.Lookup(rev); commit.Exists() {
		b.head = commit.ID
	}
	return l.lay(ctx, b, disk)
}

func (l *Loop) lay(ctx context.Context, b *bench, disk worktree.Snapshot) (_ *bench, err error) {
	b.disk, b.checkout, b.settings, b.outside = disk.Tree, l.Worktree, l.Settings, sync.OnceValues(l.Outside)
	if b.project, err = l.Project(b.tree); err != nil {
		return nil, err
	}
	if b.modules, err = b.project.Modules(); err != nil {
		return nil, err
	}
	dirty, err := b.dirty()
	if err != nil {
		return nil, err
	}
	if diskHasMore := b.isExact && len(dirty) > 0; b.tree != disk.Tree || disk.Sparse || diskHasMore {
		if err := l.moveToCopy(ctx, b, nil); err != nil {
			return nil, err
		}
	}
	b.runner = gotool.Runner{Root: b.checkout.Root, Command: b.settings.Test.Command, Flags: b.settings.Test.Flags, Progress: l.Out}.With(b.flags...)
	b.project.Inputs = b.settings.Test.Inputs
	return b, nil
}

// moveToCopy puts b's tree in a temporary folder, with the checkout's ignored files but for those in without.
func (l *Loop) moveToCopy(ctx context.Context, b *bench, without []string) error {
	outside, err := b.outside()
	if err != nil {
		return err
	}
	if b.tree == b.disk && !b.isExact { // A survey does not store large files.
		if _, err := l.Snapshot(); err != nil {
			return err
		}
	}
	head, err := l.Repo.Lookup(cmp.Or(b.head, "HEAD"))
	if err != nil {
		return err
	}
	if b.copy, err = sandbox.Copy(ctx, l.Repo, b.tree, outside.Ignored, without); err != nil {
		return err
	}
	if b.checkout, err = l.Mirror(b.copy.Root, b.tree, head.ID, outside.Ignored); err == nil {
		b.settings, err = ReadSettings(b.copy.Root)
	}
	if err != nil {
		b.close()
	}
	return err
}

// dirty returns the submodules whose uncommitted work is on the bench, though no tree holds it.
func (b *bench) dirty() ([]string, error) {
	if b.copy != nil || !slices.ContainsFunc(b.project.Files, func(f change.Entry) bool { return f.Kind == change.Submodule }) {
		return nil, nil
	}
	outside, err := b.outside()
	return outside.Dirty, err
}

func (b *bench) close() {
	if b.copy != nil {
		_ = b.copy.Close() // only temporary files
	}
}

// unchanged fails unless the files on disk are still those of a snapshot.
func (l *Loop) unchanged(before string) error {
	after, err := l.Survey()
	if err != nil {
		return err
	}
	edits, err := l.Diff(before, after.Tree)
	if len(edits) > 0 {
		return fmt.Errorf("%w: %s. Run again; if the tests write them, add them to .gitignore", ErrChanged, Few(worktree.Paths(edits)))
	}
	return err
}

// A Layout is one commit's files on disk, for other commands than the tests.
type Layout struct {
	*worktree.Worktree
	Settings settings.Settings // the commit's own
	Modules  []string
	Runner   gotool.Runner
	// IsProved is set if every test has passed on these files, with the present toolchain.
	IsProved bool
	Close    func()
}

// LayOut returns exactly the files of a commit, whatever is on disk or checked out. The caller must call Close.
func (l *Loop) LayOut(ctx context.Context, commit string) (Layout, error) {
	b, err := l.benchFor(ctx, commit, nil)
	if err != nil {
		return Layout{}, err
	}
	u, err := usualBuild(ctx, b)
	if err != nil {
		b.close()
		return Layout{}, err
	}
	return Layout{b.checkout, b.settings, b.modules, u.plain, l.hasFullProof(b.tree, u), b.close}, nil
}
