// Package gate is the pipeline behind every interface: commits, change,
// settings, comparison, approval, verdict.
package gate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/background"
	"github.com/testguard/testguard/internal/gate/forge"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

// Options say which change to check. The zero value checks the working tree of
// the current folder against its target.
type Options struct {
	Dir        string
	Base, Head string // revisions
	Staged     bool   // the head is the index
	// WorkTree makes the working tree the head even in a CI job.
	WorkTree bool
	// Labels, unless nil, replace the job's labels and are taken on trust.
	Labels []string
	// Getenv reads the CI job's variables. If it is nil, any job is ignored.
	Getenv func(string) string
	// Why asks for each edit to an old test, with its outcome.
	Why bool
	// Extend, if set, may add to the findings of a check that has been compared.
	// It is called again for each other version of the change that an approval
	// turns on, such as the one that the reviewer saw.
	Extend func(context.Context, *Check) error
}

// A Check is a compared change that awaits its verdict.
type Check struct {
	Repo *git.Repo
	// Base is the zero Commit before the first commit. When the change is
	// uncommitted, Head is the commit below it.
	Base, Head  git.Commit
	Uncommitted report.Uncommitted
	Change      change.Change
	Settings    settings.Settings // the target's
	// Result may be given more findings before Decide, which keeps their order.
	Result compare.Result

	options    Options
	job        *forge.Job // nil outside CI
	target     git.Target
	reportOnly bool
	spared     bool   // Options.Extend was left out
	ownDigest  string // of the comparison's findings, before any are added
	// brokenSettings is the finding about the target's settings, if they are.
	brokenSettings []finding.Finding
	versions       map[forge.Version]*Check // the other versions that were compared
}

// Run checks a change from start to verdict.
func Run(ctx context.Context, o Options) (report.Report, error) {
	c, err := Open(ctx, o)
	if err != nil {
		return report.Report{}, err
	}
	defer c.Close()
	r, err := c.Decide(ctx)
	if err == nil {
		background.Change{Change: c.Change, Repo: c.Repo, Settings: c.Settings, From: c.Base, Upto: c.Head}.Add(ctx, &r)
	}
	return r, err
}

// Open finds and compares the change. The caller must call Close.
func Open(ctx context.Context, o Options) (*Check, error) {
	if (o.Staged || o.WorkTree) && o.Head != "" {
		return nil, errors.New("--head and --staged each name the head: give one of them")
	}
	r, err := git.Open(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	c := &Check{Repo: r, options: o, versions: map[forge.Version]*Check{}}
	if err = c.open(ctx); err == nil && o.Extend != nil {
		err = c.extend(ctx)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return c, nil
}

// extend leaves out the slow work where it can only repeat a pass. A job cannot
// be skipped for that, since a skipped job would turn a red check green too.
func (c *Check) extend(ctx context.Context) error {
	isJobsOwn := c.witness() != nil && c.options.Base == "" && c.options.Head == ""
	if isJobsOwn && c.job.StillPasses != nil && c.job.StillPasses(ctx, c.Settings.Approval.Label) {
		c.options.Extend, c.spared = nil, true
		return nil
	}
	return c.addFindings(ctx)
}

// addFindings calls Options.Extend, and holds what that adds to the settings too.
func (c *Check) addFindings(ctx context.Context) error {
	err := c.options.Extend(ctx, c)
	c.Result.Findings = c.Settings.Apply(c.Result.Findings)
	return err
}

// Close releases the repository.
func (c *Check) Close() { c.Repo.Close() }

func (c *Check) open(ctx context.Context) error {
	if err := c.findJob(ctx); err != nil {
		return err
	}
	head, err := c.findCommits()
	if err != nil {
		return err
	}
	if c.Change, err = c.Repo.Diff(c.Repo.Tree(c.Base), head); err != nil {
		return err
	}
	if err := c.loadSettings(); err != nil {
		return err
	}
	return c.compare()
}

func (c *Check) compare() (err error) {
	c.Result, err = compare.Run(c.Change, c.Settings)
	c.Result.Findings = slices.Insert(c.Result.Findings, 0, c.brokenSettings...)
	c.ownDigest = finding.Digest(c.Result.Findings)
	return err
}

// loadSettings takes the target's copy, so that a change cannot loosen its own
// check, and validates the head's, so that a broken one is never merged.
func (c *Check) loadSettings() error {
	if _, err := settings.Load(c.Change.Head); err != nil {
		return err
	}
	source := c.Repo.Tree(c.target.Tip)
	var err error
	c.Settings, err = settings.Load(source)
	broken, ok := errors.AsType[*settings.Error](err)
	if !ok {
		return err
	}
	// An error here would block the change that repairs the file.
	entry, err := change.Find(source, settings.File)
	if err != nil {
		return err
	}
	repair, err := change.Find(c.Change.Head, settings.File)
	c.brokenSettings = []finding.Finding{{
		Rule: finding.GuardChanged, Severity: finding.Stop, Tier: finding.Lost, Path: settings.File, Line: 1,
		Message:     "the target's settings are broken, so the defaults were used (" + broken.Error() + ")",
		Fingerprint: finding.Fingerprint(finding.GuardChanged, "broken settings", entry.ID, repair.ID),
	}}
	return err
}

// Decide looks for an approval of the findings, and gives the verdict.
func (c *Check) Decide(ctx context.Context) (report.Report, error) {
	r := report.Report{
		Base: c.Base.ID, Head: c.Head.ID, Uncommitted: c.Uncommitted,
		Target:  report.Target{Name: c.target.Name, Why: c.target.Why, Itself: c.target.Itself},
		Verdict: report.Pass, ReportOnly: c.reportOnly,
		Digest: strings.Join(c.digests(), ""), Findings: c.Result.Findings,
		Files: c.Result.Files, Tests: c.Result.Tests, Cases: c.Result.Cases, Checks: c.Result.Checks,
	}
	if c.options.Why {
		r.Edits = append([]finding.Edit{}, c.Result.Edits...)
	}
	var err error
	if !c.reportOnly && len(finding.Stops(r.Findings)) > 0 {
		r.Verdict = report.Stop
		err = c.approve(ctx, &r)
	}
	if c.spared {
		r.Remarks = append(r.Remarks, "No test was run again: this job has passed on this commit, and the edit that started it cannot change that.")
	}
	return r, err
}

// The exit statuses.
const (
	ExitPass      = 0
	ExitStop      = 1
	ExitError     = 2
	ExitTemporary = 75 // EX_TEMPFAIL, on which CI systems can retry
)

// ExitStatus returns the status for an error from this package.
func ExitStatus(err error) int {
	if errors.Is(err, git.ErrFetch) || errors.Is(err, forge.ErrUnavailable) {
		return ExitTemporary
	}
	return ExitError
}
