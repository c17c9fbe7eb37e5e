package local

import (
	"context"
	"fmt"

	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/affected"
	"github.com/testguard/testguard/internal/verify/sandbox"
)

// A bench is a tree, laid out on disk for the go tool.
type bench struct {
	tree    string
	modules []string
	runner  gotool.Runner
	project affected.Project
	disk    string       // the snapshot of the checkout
	copy    *sandbox.Box // nil if the bench is the checkout itself
}

// bench lays out tree: in place if it is what the disk holds, else in a temporary folder.
func (l *Loop) bench(ctx context.Context, tree string, disk worktree.Snapshot, flags []string) (b *bench, err error) {
	b = &bench{tree: tree, disk: disk.Tree}
	if b.project, err = l.Project(tree); err != nil {
		return nil, err
	}
	if b.modules, err = b.project.Modules(); err != nil {
		return nil, err
	}
	root, s := l.Root, l.Settings
	if tree != disk.Tree || disk.Sparse {
		if b.copy, err = sandbox.Copy(ctx, l.Repo, tree); err != nil {
			return nil, err
		}
		root = b.copy.Root
		if s, err = ReadSettings(root); err != nil {
			b.close()
			return nil, err
		}
	}
	b.runner = gotool.Runner{Root: root, Command: s.Test.Command, Flags: s.Test.Flags, Progress: l.Out}.With(flags...)
	b.project.Inputs = s.Test.Inputs
	return b, nil
}

func (b *bench) close() {
	if b.copy != nil {
		_ = b.copy.Close() // only temporary files
	}
}

// unchanged fails unless the files on disk are still those of a snapshot.
func (l *Loop) unchanged(before string) error {
	after, err := l.Snapshot()
	if err != nil {
		return err
	}
	edits, err := l.Diff(before, after.Tree)
	if len(edits) > 0 {
		return fmt.Errorf("%w: %s. Run again; if the tests write them, add them to .gitignore", ErrChanged, Few(worktree.Paths(edits)))
	}
	return err
}
