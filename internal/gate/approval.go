package gate

import (
	"context"
	"slices"

	"github.com/testguard/testguard/internal/report"
)

func (c *Check) approve(_ context.Context, r *report.Report) error {
	policy := c.Settings.Approval
	labels := c.options.Labels
	if labels == nil && c.job != nil {
		labels = c.job.Labels
	}
	r.Advice = "If they are intended, a reviewer adds the label " + policy.Label + " and runs a new pipeline."
	for _, label := range []string{policy.Label + ":" + r.Digest, policy.Label} {
		if slices.Contains(labels, label) && (policy.TrustLabel || label != policy.Label) {
			r.Verdict, r.Advice, r.Approval = report.Approved, "", &report.Approval{Label: label}
			break
		}
	}
	return nil
}
