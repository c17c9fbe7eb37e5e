package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/e2e"
	"github.com/testguard/testguard/internal/local/proof"
	"github.com/testguard/testguard/internal/local/store"
	"github.com/testguard/testguard/internal/settings"
)

// Deposit writes a failing skeleton for a story that has no test, and commits the test of one that has.
func (l *Loop) Deposit(ctx context.Context, story string, flags []string) error {
	if err := e2e.CheckStory(story); err != nil {
		return err
	}
	s, err := l.begin()
	if err != nil {
		return err
	}
	project, err := l.Project(s.disk.Tree)
	if err != nil {
		return err
	}
	modules, err := project.Modules()
	if err != nil {
		return err
	}
	suite := e2e.Scan(l.Root, l.Settings.E2E, modules, project.Files)
	tests := suite.TestsFor(story)
	if len(tests) == 0 {
		return l.writeSkeleton(suite.Convention(), story)
	}
	var own []string
	for _, d := range tests {
		test := e2e.Find(l.Root, d.Dir, d.Test)
		if test == nil || !e2e.Checks(l.Root, test) {
			return l.Refuse("Story %s: %s in %s checks nothing yet. Make it fail when the outcome is wrong, and deposit it again.", story, d.Test, d.Dir)
		}
		own = append(own, test.File.Path)
	}
	deposits := s.deposits.With(tests)
	return l.deposit(ctx, s, deposits, tests, l.otherWork(s, deposits, tests, own), flags)
}

// otherWork returns the changed files that stay uncommitted: all but the story's own, and the E2E files beside them.
func (l *Loop) otherWork(s step, deposits, tests e2e.Deposits, own []string) []string {
	others := deposits.Pending(l.Root, s.changes)
	for _, f := range s.changes {
		beside := slices.ContainsFunc(tests, func(d e2e.Deposit) bool {
			return gotool.Within(f.Path, path.Join(d.Dir, "testdata")) || gotool.Within(f.Path, d.Dir) && e2e.LayerOf(l.Settings.E2E, f.Path, nil) > e2e.Unit
		})
		if !beside {
			others = append(others, f.Path)
		}
	}
	return slices.DeleteFunc(others, func(name string) bool { return slices.Contains(own, name) || name == settings.DepositsFile })
}

// deposit runs one story's tests without the other work, and commits them with the new list of deposits.
func (l *Loop) deposit(ctx context.Context, s step, deposits, tests e2e.Deposits, others, flags []string) error {
	story := tests[0].Story
	tree, err := l.Without(s.disk.Tree, others)
	if err != nil {
		return err
	}
	b, err := l.bench(ctx, tree, s.disk, slices.Concat(l.Settings.E2E.Flags, flags))
	if err != nil {
		return err
	}
	defer b.close()
	if len(others) > 0 {
		l.Say("Left out of the run and the commit: %s.", Few(others))
	}
	if err := l.runDeposits(ctx, b, tests); err != nil {
		return err
	}
	if err := l.still(s); err != nil {
		return err
	}
	if b.tree, err = l.With(tree, settings.DepositsFile, deposits.Text()); err != nil {
		return err
	}
	if changes, err := l.Diff(s.head.ID, b.tree); err != nil || len(changes) == 0 {
		l.Say("Story %s is already deposited.", story)
		return err
	}
	if err := l.prove(b, proof.Proof{Base: s.head.ID, Mode: proof.Deposit}); err != nil {
		return err
	}
	if err := l.commit(ctx, s, b.tree, "tcr: e2e deposit for "+story, ""); err != nil {
		return err
	}
	return os.WriteFile(l.Path(settings.DepositsFile), deposits.Text(), 0o666)
}

func (l *Loop) writeSkeleton(c e2e.Convention, story string) error {
	name, text := c.Skeleton(story)
	if _, err := os.Lstat(l.Path(name)); !errors.Is(err, os.ErrNotExist) {
		return cmp.Or(err, fmt.Errorf("%s exists, but no test in it could be read as the story's: mend its syntax, or put \"//guard:story %s\" above the test", name, story))
	}
	if err := store.Write(l.Path(name), []byte(text), 0o666); err != nil {
		return err
	}
	return l.Refuse("Wrote a failing skeleton to %s. Fill it in, and run again: %s", name, Shell("guard", "e2e", "deposit", story))
}
