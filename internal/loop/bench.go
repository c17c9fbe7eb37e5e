package loop

import (
	"fmt"
	"os"

	"github.com/testguard/testguard/internal/affected"
	"github.com/testguard/testguard/internal/gotest"
	"github.com/testguard/testguard/internal/worktree"
)

// A bench is a tree, laid out on disk for the go tool.
type bench struct {
	tree    string
	modules []string
	runner  gotest.Runner
	project affected.Project
	// before is the snapshot of a bench that is the checkout itself. Otherwise, it is an export.
	before string
}

// bench lays out tree: in place if it is what the disk holds, else in a temporary folder.
func (l *Loop) bench(tree, disk string, flags []string) (*bench, error) {
	b, root, s := &bench{tree: tree, before: disk}, l.Root, l.Settings
	var err error
	if b.project, err = l.Project(tree); err != nil {
		return nil, err
	}
	if tree != disk {
		if root, err = l.Export(tree); err != nil {
			return nil, err
		}
		b.before = ""
		s, err = ReadSettings(root)
	}
	b.runner = gotest.Runner{Root: root, Command: s.Test.Command, Flags: s.Test.Flags, Progress: l.Out}.With(flags...)
	b.project.Inputs = s.Test.Inputs
	if err == nil {
		b.modules, err = b.project.Modules()
	}
	if err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *bench) close() {
	if b.before == "" {
		_ = os.RemoveAll(b.runner.Root) // only a temporary copy
	}
}

// unchanged fails if files changed while the tests ran.
func (l *Loop) unchanged(b *bench) error {
	if b.before == "" {
		return nil
	}
	after, err := l.Snapshot()
	if err != nil {
		return err
	}
	edits, err := l.Diff(b.before, after.Tree)
	if len(edits) > 0 {
		return fmt.Errorf("%w: %s. Run again; if the tests write them, add them to .gitignore", ErrChanged, Few(worktree.Paths(edits)))
	}
	return err
}
