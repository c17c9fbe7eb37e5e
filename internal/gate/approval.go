package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/forge"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/git"
)

// approve turns a stop into an approval if a label covers every finding, and
// otherwise says why each label did not.
func (c *Check) approve(ctx context.Context, r *report.Report) error {
	labels, err := c.labels(ctx)
	if err != nil {
		return err
	}
	// A digest label needs no further question, so those come first.
	slices.SortFunc(labels, func(a, b forge.Label) int { return strings.Compare(b.Name, a.Name) })
	for _, label := range labels {
		objection, err := c.objection(ctx, label, r)
		if err != nil {
			return err
		}
		if objection == "" {
			r.Verdict, r.Approval, r.Remarks = report.Approved, &report.Approval{Label: label.Name}, nil
			if label.By != nil {
				r.Approval.By = label.By.Name
			}
			return nil
		}
		r.Remarks = append(r.Remarks, "The label "+label.Name+" "+objection+".")
	}
	r.Advice = c.advice(labels)
	return nil
}

// witness returns who can say how the labels came about, or nil.
func (c *Check) witness() forge.Witness {
	if c.job == nil || c.options.Labels != nil {
		return nil
	}
	return c.job.Witness
}

// labels returns the approval labels that are on the change.
func (c *Check) labels(ctx context.Context) (labels []forge.Label, err error) {
	plain, names := c.Settings.Approval.Label, c.options.Labels
	if witness := c.witness(); witness != nil {
		labels, err = witness.Labels(ctx, plain)
	} else if names == nil && c.job != nil {
		names = c.job.Labels
	}
	for _, name := range names {
		labels = append(labels, forge.Label{Name: name})
	}
	return slices.DeleteFunc(labels, func(l forge.Label) bool { return l.Name != plain && !strings.HasPrefix(l.Name, plain+":") }), err
}

// objection completes the sentence "The label X ...", or is empty if the label approves r.
func (c *Check) objection(ctx context.Context, label forge.Label, r *report.Report) (string, error) {
	if label.By != nil {
		if who := c.unfit(*label.By); who != "" {
			return "does not count: it was added by " + who, nil
		}
		// What the label covers was checked on the pull request, before it could join the queue.
		if c.job.Kind == forge.Queued {
			return "", nil
		}
	}
	switch {
	case label.Name != c.Settings.Approval.Label && c.namesFindings(label.Name):
		return "", nil
	case label.Name != c.Settings.Approval.Label:
		return "has lapsed: the findings have changed", nil
	case label.By != nil:
		return c.sinceReview(ctx, label, r)
	case c.witness() != nil:
		return "does not count: without GITHUB_TOKEN, only the run that a label starts can tell who added it", nil
	case !c.Settings.Approval.TrustLabel:
		return "does not count: nothing here can tell who added it, and approval.trust-label is false", nil
	}
	return "", nil
}

// unfit describes an account that may not approve, or is empty.
func (c *Check) unfit(by forge.Account) string {
	policy := c.Settings.Approval
	listed := slices.ContainsFunc(policy.Approvers, func(name string) bool { return strings.EqualFold(strings.TrimPrefix(name, "@"), by.Name) })
	switch {
	case by.Name == "":
		return "an account that has been deleted"
	case by.Bot:
		return by.Name + ", a bot or an app"
	case by.Author && !policy.AllowAuthor:
		return by.Name + ", the change's author. A sole maintainer can set approval.allow-author: true on the target branch"
	case len(policy.Approvers) > 0 && !listed:
		return by.Name + ", who is not in approval.approvers"
	}
	return ""
}

// sinceReview objects to the findings that were not there when the label was added, and marks them in r.
func (c *Check) sinceReview(ctx context.Context, label forge.Label, r *report.Report) (string, error) {
	version, err := c.witness().Reviewed(ctx, label)
	switch {
	case err != nil:
		return "", err
	case version.Head == "":
		return "does not count: " + string(c.job.Forge) + " cannot tell which version of the change it was added to", nil
	case version.Head == c.Head.ID && c.Uncommitted == "" && (version.Base == "" || version.Base == c.Base.ID):
		return "", nil
	}
	seen, err := c.findingsAt(ctx, version)
	if errors.Is(err, git.ErrUnrelated) || git.Gone(err) {
		return fmt.Sprintf("does not count: it was added at %.12s, which can no longer be compared", version.Head), nil
	} else if err != nil {
		return "", err
	}
	approved := map[string]int{}
	for _, f := range finding.Stops(seen) {
		approved[f.Fingerprint]++
	}
	for _, f := range finding.Stops(r.Findings) {
		if approved[f.Fingerprint]--; approved[f.Fingerprint] < 0 {
			r.Unapproved = append(r.Unapproved, f.Fingerprint)
		}
	}
	if len(r.Unapproved) == 0 {
		return "", nil
	}
	return fmt.Sprintf("was added by %s at %.12s, and does not cover %s", label.By.Name, version.Head, report.Plural(len(r.Unapproved), "new finding")), nil
}

func (c *Check) findingsAt(ctx context.Context, version forge.Version) ([]finding.Finding, error) {
	then := *c
	then.Uncommitted = ""
	var err error
	if then.Head, err = c.Repo.Resolve(version.Head); err != nil {
		return nil, err
	}
	if version.Base != "" {
		then.Base, err = c.Repo.Resolve(version.Base)
	} else {
		then.Base, err = c.Repo.MergeBase(c.target.Tip, then.Head)
	}
	if err != nil {
		return nil, err
	}
	if then.Change, err = c.Repo.Diff(c.Repo.Tree(then.Base), c.Repo.Tree(then.Head)); err != nil {
		return nil, err
	}
	if then.Result, err = c.compare(then.Change); err == nil && c.options.Extend != nil {
		err = c.options.Extend(ctx, &then)
	}
	return then.Result.Findings, err
}

func (c *Check) advice(labels []forge.Label) string {
	plain := c.Settings.Approval.Label
	sentence := func(what string) string {
		return "If that is intended, a reviewer adds " + what + " and runs a new pipeline."
	}
	switch {
	case c.job == nil: // An agent reads this too, so it is not handed a label that needs no credentials.
		if c.options.Labels != nil && !c.Settings.Approval.TrustLabel {
			return sentence("the label " + plain + ":DIGEST, with the digest from --format json,")
		}
		return sentence("the label " + plain)
	case c.job.Kind == forge.Push && c.options.Labels == nil:
		return "A push has no labels. If that is intended, open a pull or merge request, where a reviewer adds the label " + plain + "."
	case c.witness() == nil && !c.Settings.Approval.TrustLabel:
		return sentence(c.digestLabels())
	}
	what := "the label " + plain
	if slices.ContainsFunc(labels, func(l forge.Label) bool { return l.Name == plain }) {
		what += " again, after removing it,"
	}
	return sentence(what) + " To approve exactly these findings, add " + c.digestLabels() + " instead."
}
