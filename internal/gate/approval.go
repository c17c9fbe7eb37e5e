package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gate/forge"
	"github.com/testguard/testguard/internal/gate/report"
)

// approve turns a stop into an approval if a label or a comment covers every
// finding, and otherwise says why each did not.
func (c *Check) approve(ctx context.Context, r *report.Report) error {
	labels, err := c.labels(ctx)
	if err == nil {
		err = c.weigh(ctx, labels, r)
	}
	if err == nil && r.Approval == nil && c.witness() != nil {
		var comments []forge.Mark
		if comments, err = c.witness().Comments(ctx, commentPrefix); err == nil {
			err = c.weigh(ctx, comments, r)
		}
	}
	refused := errors.Is(err, forge.ErrRefused)
	if err != nil && !refused {
		return err
	}
	if r.Approval == nil {
		r.Advice = c.advice(labels, refused)
	}
	return nil
}

// weigh records the first mark that approves r, or the objections to all.
func (c *Check) weigh(ctx context.Context, marks []forge.Mark, r *report.Report) error {
	for _, mark := range marks {
		objection, err := c.objection(ctx, mark, r)
		if err != nil {
			return err
		}
		if objection == "" {
			r.Verdict, r.Approval, r.Remarks, r.Unapproved = report.Approved, approvalBy(mark), nil, nil
			return nil
		}
		// Anyone may have written a comment, so its text stays out of the report.
		remark := "A comment " + objection + "."
		if !mark.Comment {
			remark = "The label " + mark.Text + " " + objection + "."
		}
		if !slices.Contains(r.Remarks, remark) {
			r.Remarks = append(r.Remarks, remark)
		}
	}
	return nil
}

func approvalBy(mark forge.Mark) *report.Approval {
	approval := &report.Approval{Label: mark.Text}
	if mark.Comment {
		approval = &report.Approval{Comment: mark.Text}
	}
	if mark.By != nil {
		approval.By = mark.By.Name
	}
	return approval
}

// witness returns who can say how the marks came about, or nil.
func (c *Check) witness() forge.Witness {
	if c.job == nil || c.options.Labels != nil {
		return nil
	}
	return c.job.Witness
}

// labels returns the approval labels that are on the change. Those with a
// digest come first, since they take fewer questions.
func (c *Check) labels(ctx context.Context) (labels []forge.Mark, err error) {
	plain := c.Settings.Approval.Label
	switch {
	case c.witness() != nil:
		labels, err = c.witness().Labels(ctx, plain)
	case c.job != nil && c.options.Labels == nil:
		labels = forge.Unwitnessed(c.job.Labels, plain)
	default:
		labels = forge.Unwitnessed(c.options.Labels, plain)
	}
	slices.SortFunc(labels, func(a, b forge.Mark) int { return strings.Compare(b.Text, a.Text) })
	return slices.DeleteFunc(labels, func(l forge.Mark) bool { return l.Text != plain && !strings.HasPrefix(l.Text, plain+":") }), err
}

// objection completes the sentence "The label X ...", or is empty if the mark approves r.
func (c *Check) objection(ctx context.Context, mark forge.Mark, r *report.Report) (string, error) {
	isPlain := !mark.Comment && mark.Text == c.Settings.Approval.Label
	if !isPlain {
		if named, err := c.digestCovers(ctx, mark); err != nil {
			return "", err
		} else if !named {
			return "has lapsed: the findings have changed" + c.sinceLapse(ctx, mark, r), nil
		}
	}
	switch {
	case mark.By == nil:
		return c.untrusted(isPlain), nil
	case mark.Comment && mark.Mutable:
		return "by " + mark.By.Name + " does not count: it was edited, or otherwise touched, after it was written", nil
	}
	if who, err := c.unfit(ctx, *mark.By); err != nil || who != "" {
		if mark.Comment {
			return "does not count: it was written by " + who, err
		}
		return "does not count: it was added by " + who, err
	}
	// A digest shows what was reviewed, unless the label may have had another name then.
	if isPlain || mark.Mutable {
		return c.sinceReview(ctx, mark, r)
	}
	return "", nil
}

// untrusted objects to a label that nobody is known to have added, unless the user vouches for it.
func (c *Check) untrusted(isPlain bool) string {
	policy := c.Settings.Approval
	given := c.options.Labels != nil
	switch {
	case policy.Trusts(), given && !isPlain, given && !policy.RefusesTrust():
		return ""
	case !given && c.job.Forge == forge.GitHub:
		return "does not count: without GITHUB_TOKEN, only the run that a label starts can tell who added it"
	}
	return "does not count: nothing here can tell who added it, and approval.trust-label is false"
}

// sinceReview objects to the findings that were not there when the label was added, and marks them in r.
func (c *Check) sinceReview(ctx context.Context, label forge.Mark, r *report.Report) (string, error) {
	version, err := c.witness().Reviewed(ctx, label)
	if err != nil || version.Head == "" {
		return "does not count: " + string(c.job.Forge) + " cannot tell which version of the change it was added to", err
	}
	then, err := c.at(ctx, version)
	if err != nil || then == nil {
		return fmt.Sprintf("does not count: it was added at %.12s, which can no longer be compared, so approve again", version.Head), err
	}
	fresh := c.stopsBeyond(then)
	if markNew(r, fresh); len(fresh) == 0 {
		return "", nil
	}
	return fmt.Sprintf("was added by %s at %.12s, and does not cover %s", label.By.Name, version.Head, report.Plural(len(fresh), "new finding")), nil
}
