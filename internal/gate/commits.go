package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/internal/gate/forge"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/git"
)

// findJob sets the CI job, if there is one, with the target that its request has now.
func (c *Check) findJob(ctx context.Context) (err error) {
	o := c.options
	if o.Getenv == nil || o.Staged {
		return nil
	}
	switch c.job, err = forge.Detect(o.Getenv); {
	case err != nil && o.Base != "" && o.Head != "":
		return nil // The job is needed only for its labels, and without those nothing is approved.
	case c.job == nil:
		return err
	case c.job.Kind == forge.Foreign && o.Head == "" && !o.WorkTree:
		return fmt.Errorf("the commit of a %s event is not a change to check: run guard on pull_request, merge_group or push, or pass --base and --head", c.job.Event)
	case c.job.Kind == forge.Request && c.job.Witness != nil && o.Base == "":
		return c.job.Witness.Retarget(ctx, c.job)
	}
	return nil
}

// findCommits sets the base, the head and the target, and returns the head's files.
func (c *Check) findCommits() (*git.Tree, error) {
	o, r := c.options, c.Repo
	if strings.Contains(o.Base, "..") && !strings.Contains(o.Base, ":/") {
		return nil, fmt.Errorf("--base takes one revision, not the range %q: give its ends as --base and --head", o.Base)
	}
	rev := o.Head
	if c.job != nil {
		if c.job.Remote != "" {
			r.Remotes = []string{c.job.Remote}
		}
		if !o.WorkTree {
			rev = cmp.Or(rev, c.job.Head)
		}
	}
	if rev == "" {
		return c.findUncommitted()
	}
	var err error
	if c.Head, err = r.Resolve(rev); err != nil {
		return nil, err
	}
	return r.Tree(c.Head), c.findTarget(c.Head)
}

// findUncommitted reads the index or the working tree while it looks for the base.
func (c *Check) findUncommitted() (tree *git.Tree, err error) {
	read := c.Repo.WorkTree
	c.Uncommitted = report.WorkTree
	if c.options.Staged {
		read, c.Uncommitted = c.Repo.Index, report.Index
	}
	var reading errgroup.Group
	reading.Go(func() (err error) {
		tree, err = read()
		return err
	})
	err = c.findBelowUncommitted()
	readErr := reading.Wait()
	return tree, cmp.Or(readErr, err)
}

func (c *Check) findBelowUncommitted() (err error) {
	if c.Head, err = c.Repo.Lookup("HEAD"); err != nil {
		return err
	}
	if !c.Head.Exists() { // Before the first commit, there is nothing to lose.
		if c.options.Base != "" && c.options.Base != "HEAD" {
			return fmt.Errorf("this branch has no commits to compare with %q: leave out --base", c.options.Base)
		}
		return nil
	}
	// During a merge, what comes in from the target is not the change's own.
	merging, err := c.Repo.Lookup("MERGE_HEAD")
	if err != nil {
		return err
	}
	if merging.Exists() {
		return c.findTarget(c.Head, merging)
	}
	return c.findTarget(c.Head)
}

func (c *Check) findTarget(heads ...git.Commit) (err error) {
	switch {
	case c.options.Base != "":
		c.target, err = c.namedTarget(c.options.Base, heads)
	case c.job != nil && c.job.Kind == forge.Merged && c.options.Head == "":
		c.target, err = c.mergedTarget()
		c.reportOnly = true
	case c.job != nil && cmp.Or(c.job.Target, c.job.Base, c.job.TargetTip) != "":
		c.target, err = c.jobTarget(heads)
	default:
		c.target, err = c.Repo.LocalTarget(c.options.Head, heads...)
	}
	c.Base = c.target.Base
	return err
}

func (c *Check) namedTarget(rev string, heads []git.Commit) (t git.Target, err error) {
	t.Name = rev
	if t.Tip, err = c.Repo.Resolve(rev); err != nil {
		return t, err
	}
	t.Base, err = c.Repo.MergeBase(t.Tip, heads...)
	return t, err
}

// mergedTarget compares a push with what the branch held before it.
func (c *Check) mergedTarget() (t git.Target, err error) {
	if c.job.Base != "" {
		t.Base, err = c.Repo.Resolve(c.job.Base)
	}
	if c.job.Base == "" || err != nil { // After a forced push, the old tip may be gone.
		t.Base, err = c.Repo.Parent(c.Head)
	}
	t.Tip = t.Base
	return t, err
}

func (c *Check) jobTarget(heads []git.Commit) (t git.Target, err error) {
	t = git.Target{Name: c.job.Target, Why: "the job's target"}
	if c.job.Kind == forge.Branch {
		t.Why = "the default branch"
	}
	tip, tipErr := c.jobTip()
	// A working tree may hold the trial merge, of which the diff base is not the base.
	if c.job.Base != "" && (c.Uncommitted == "" || c.Head.ID == c.job.Head) {
		t.Base, err = c.Repo.Resolve(c.job.Base)
		if t.Tip = tip; tipErr != nil { // The tip is wanted only for its settings.
			t.Tip = t.Base
		}
		return t, err
	}
	if tipErr != nil {
		return t, tipErr
	}
	t.Tip = tip
	t.Base, err = c.Repo.MergeBase(tip, heads...)
	return t, err
}

// jobTip returns the newest commit of the job's target branch that can be had.
func (c *Check) jobTip() (git.Commit, error) {
	job, r := c.job, c.Repo
	// GitHub's base.sha can be older than what the change has already merged in.
	if merge, err := r.Lookup(job.TestMerge); err == nil && len(merge.Parents) == 2 && merge.Parents[1] == job.Head {
		return r.Parent(merge)
	}
	if job.TargetTip != "" && job.Base != "" {
		return r.Resolve(job.TargetTip)
	}
	tip, err := r.FetchBranch(job.Target)
	if tip.Exists() {
		return tip, nil
	}
	if job.Remote == "" { // A fork's branch of the same name is not the target.
		if tip, _ := r.Lookup("refs/remotes/origin/" + job.Target); tip.Exists() {
			return tip, nil
		}
	}
	if job.TargetTip != "" {
		return r.Resolve(job.TargetTip)
	}
	if tip, _ := r.Lookup("refs/heads/" + job.Target); err == nil && job.Remote == "" && tip.Exists() {
		return tip, nil
	}
	return git.Commit{}, cmp.Or(err, errors.New("the target branch "+job.Target+" does not exist: name the target with --base REV"))
}
