package local

import (
	"context"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/affected"
	"github.com/testguard/testguard/internal/local/e2e"
)

// E2E requires every deposited test to pass, uncached.
func (l *Loop) E2E(ctx context.Context, flags []string) error {
	b, err := l.benchFor(ctx, "", slices.Concat(l.Settings.E2E.Flags, flags))
	if err != nil {
		return err
	}
	defer b.close()
	deposits, err := e2e.Read(b.runner.Root)
	if err != nil {
		return err
	}
	suite := e2e.Scan(b.runner.Root, l.Settings.E2E, b.modules, b.project.Files)
	if deposits = deposits.Union(suite.Marked()); len(deposits) == 0 {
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
		g := group{d.Dir, strings.Join(e2e.Tags(test, gotool.Tags(b.runner.BuildFlags())), ",")}
		if groups[g] = append(groups[g], d); len(groups[g]) == 1 {
			order = append(order, g)
		}
	}
	for _, g := range order {
		tagged, module := *b, gotool.Nearest(b.modules, g.dir)
		tagged.runner.Hide = gotool.Secrets
		if g.tags != "" {
			tagged.runner = tagged.runner.With("-tags=" + g.tags)
		}
		result, err := tagged.runner.Run(ctx, gotool.Target{
			Module: module, Packages: []string{gotool.Local(module, g.dir)},
			Flags: []string{"-count=1", "-run=" + gotool.Pattern(groups[g].Tests()...), "-skip="},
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
func shortfall(p gotool.Outcome, name string) string {
	has := func(status gotool.Status) bool {
		return slices.ContainsFunc(p.Tests, func(t gotool.Test) bool { return t.Status == status && gotool.Within(t.Name, name) })
	}
	switch {
	case has(gotool.Failed):
		return "failed"
	case has(gotool.Skipped):
		return "was skipped, in whole or in part"
	case !has(gotool.Passed):
		return "did not run"
	case p.FailedOutsideTests():
		return "passed, but its package failed"
	}
	return ""
}
