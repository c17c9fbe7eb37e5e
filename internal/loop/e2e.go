package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/affected"
	"github.com/testguard/testguard/internal/e2e"
	"github.com/testguard/testguard/internal/gotest"
	"github.com/testguard/testguard/internal/proof"
	"github.com/testguard/testguard/internal/report"
	"github.com/testguard/testguard/internal/settings"
	"github.com/testguard/testguard/internal/store"
)

func (l *Loop) suite(b *bench) e2e.Suite {
	return e2e.Scan(b.runner.Root, l.Settings.E2E, b.modules, b.project.Files)
}

// E2E requires every deposited test to pass, uncached.
func (l *Loop) E2E(ctx context.Context, flags []string) error {
	disk, err := l.Snapshot()
	if err != nil {
		return err
	}
	b, err := l.bench(ctx, disk.Tree, disk.Tree, slices.Concat(l.Settings.E2E.Flags, flags))
	if err != nil {
		return err
	}
	deposits, err := e2e.Read(l.Root)
	if err != nil {
		return err
	}
	if deposits = deposits.Union(l.suite(b).Marked()); len(deposits) == 0 {
		l.Say("No E2E test is deposited, so none ran. guard e2e deposit STORY adds one.")
		return nil
	}
	return l.runDeposits(ctx, b, deposits)
}

// runDeposits runs each folder's deposits with the build tags that they need.
func (l *Loop) runDeposits(ctx context.Context, b *bench, deposits e2e.Deposits) error {
	type group struct{ dir, tags string }
	var order []group
	groups, failures := map[group]e2e.Deposits{}, 0
	fail := func(d e2e.Deposit, what string) {
		failures++
		l.Say("Story %s: %s in %s %s.", d.Story, d.Test, d.Dir, what)
	}
	for _, d := range deposits {
		test := e2e.Find(b.runner.Root, d.Dir, d.Test)
		if test == nil {
			fail(d, "is missing, or its file does not parse")
			continue
		}
		g := group{d.Dir, strings.Join(e2e.Tags(test, gotest.Tags(b.runner.BuildFlags())), ",")}
		if groups[g] = append(groups[g], d); len(groups[g]) == 1 {
			order = append(order, g)
		}
	}
	for _, g := range order {
		tagged, module := *b, gotest.Nearest(b.modules, g.dir)
		if g.tags != "" {
			tagged.runner = b.runner.With("-tags=" + g.tags)
		}
		result, err := tagged.runner.Run(ctx, gotest.Target{
			Module: module, Packages: []string{gotest.Local(module, g.dir)},
			Flags: []string{"-count=1", "-run=" + gotest.Pattern(groups[g].Tests()...), "-skip="},
		})
		if err != nil {
			return err
		}
		l.triage(&tagged, []affected.Choice{{Module: module, Dir: g.dir, ImportPath: result[0].ImportPath}}, result)
		for _, d := range groups[g] {
			if what := shortfall(result[0], d.Test); what != "" {
				fail(d, what)
			}
		}
	}
	if failures > 0 {
		return l.Refuse("%d of %s did not pass.", failures, report.Plural(len(deposits), "E2E test"))
	}
	l.Say("%s passed.", report.Plural(len(deposits), "E2E test"))
	return nil
}

// shortfall says how a test fell short of passing in all its parts, or returns "".
func shortfall(p gotest.Outcome, name string) string {
	has := func(status gotest.Status) bool {
		return slices.ContainsFunc(p.Tests, func(t gotest.Test) bool { return t.Status == status && gotest.Within(t.Name, name) })
	}
	switch {
	case has(gotest.Failed):
		return "failed"
	case has(gotest.Skipped):
		return "was skipped, in whole or in part"
	case !has(gotest.Passed):
		return "did not run"
	case p.Status == gotest.Failed && len(p.Leaves(gotest.Failed)) == 0:
		return "passed, but its package failed"
	}
	return ""
}

// Deposit writes a failing skeleton for a story that has no test, and commits the test of one that has.
func (l *Loop) Deposit(ctx context.Context, story string, flags []string) error {
	if err := e2e.CheckStory(story); err != nil {
		return err
	}
	s, err := l.begin()
	if err != nil {
		return err
	}
	b, err := l.bench(ctx, s.disk, s.disk, nil)
	if err != nil {
		return err
	}
	deposits, err := e2e.Read(l.Root)
	if err != nil {
		return err
	}
	suite := l.suite(b)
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

	// The commit takes the test and the fixtures beside it, and leaves other work uncommitted.
	deposits = deposits.With(tests)
	others := deposits.Pending(l.Root, s.changes)
	for _, f := range s.changes {
		beside := slices.ContainsFunc(tests, func(d e2e.Deposit) bool {
			return gotest.Within(f.Path, path.Join(d.Dir, "testdata")) || gotest.Within(f.Path, d.Dir) && e2e.LayerOf(l.Settings.E2E, f.Path, nil) > e2e.Unit
		})
		if !beside {
			others = append(others, f.Path)
		}
	}
	others = slices.DeleteFunc(others, func(name string) bool { return slices.Contains(own, name) || name == settings.DepositsFile })
	tree, err := l.Without(s.disk, others)
	if err != nil {
		return err
	}
	if b, err = l.bench(ctx, tree, s.disk, slices.Concat(l.Settings.E2E.Flags, flags)); err != nil {
		return err
	}
	defer b.close()
	if len(others) > 0 {
		l.Say("Left out of the run and the commit: %s.", Few(others))
	}
	if err := l.runDeposits(ctx, b, tests); err != nil {
		return err
	}
	if err := l.still(ctx, s); err != nil {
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
	if err := l.commit(ctx, s, b.tree, "tcr: e2e deposit for "+story); err != nil {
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
