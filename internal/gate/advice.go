package gate

import (
	"slices"

	"github.com/testguard/testguard/internal/gate/forge"
)

const (
	giveToken = "store a read_api token in the variable GUARD_GITLAB_TOKEN"
	mergeOnce = "have an administrator merge this change once"
)

// advice says how to clear a stop in this very job. refused means that its token may not read comments.
func (c *Check) advice(labels []forge.Mark, refused bool) string {
	policy := c.Settings.Approval
	label := "the label " + policy.Label
	switch {
	case c.job == nil && c.options.Labels != nil && policy.RefusesTrust():
		return c.reviewer("adds " + label + ":DIGEST, with the digest from --format json")
	case c.job == nil: // An agent reads this too, so it is not handed a digest.
		return c.reviewer("adds " + label)
	case c.options.Labels != nil && policy.RefusesTrust():
		return c.reviewer("adds " + c.digestLabels())
	case c.options.Labels != nil:
	case c.job.Kind != forge.Request && c.job.Kind != forge.Queued:
		return "A push has no labels. If that is intended, open a pull or merge request, where a reviewer adds " + label + "."
	case c.job.SeesLabels, policy.Trusts():
	case c.job.Forge == forge.GitLab:
		return c.commentAdvice(refused)
	case c.job.Forge == forge.Gitea:
		return "Guard cannot ask " + string(forge.Gitea) + " who added a label, so none counts. To take " + label +
			" from anyone who can add it, merge approval.trust-label: true into the target branch; or " + mergeOnce + "."
	}
	if slices.ContainsFunc(labels, func(l forge.Mark) bool { return l.Text == policy.Label }) {
		label += " again, after removing it"
	}
	advice := c.reviewer("adds "+label) + " To approve exactly these findings, add " + c.digestLabels() + " instead."
	readsComments := c.job.Forge == forge.GitLab && c.witness() != nil && !refused
	if readsComments && !c.lacksApprovers() {
		advice += " The comment " + c.digestComment() + " does the same."
	}
	return advice
}

// commentAdvice is for a GitLab job that cannot tell who added a label.
func (c *Check) commentAdvice(refused bool) string {
	const blind = "Without a token, no label counts. "
	waysOut := "To approve it, " + giveToken + ", and a reviewer adds the label " + c.Settings.Approval.Label + "; or " + mergeOnce + "."
	switch {
	case refused:
		return blind + "Nor does a comment, since this GitLab refuses to show comments to the job's token. " + waysOut
	case c.witness() == nil:
		return blind + "Nor does the comment " + c.digestComment() + ", since guard was not given CI_JOB_TOKEN, CI_API_V4_URL and the merge request's ids. " + waysOut
	case c.lacksApprovers():
		return blind + "Outsiders can comment here, so first merge a change that only lists the reviewers in approval.approvers, which needs no approval: " +
			"guard init --approvers NAME,NAME writes it. Then, if this change is intended, one of them comments " + c.digestComment() + " and runs a new pipeline."
	}
	return blind + c.reviewer("comments "+c.digestComment())
}

func (c *Check) lacksApprovers() bool { return c.job.Open && len(c.Settings.Approval.Approvers) == 0 }

// reviewer ends with what it takes, here, for guard to see the approval.
func (c *Check) reviewer(does string) string {
	const start = "If that is intended, a reviewer "
	switch {
	case c.job == nil && c.options.Labels == nil:
		return start + does + " to the pull or merge request. Say why in a commit, with the trailer Guard-Reason: TEXT."
	case c.job == nil:
		return start + does + "; then run this check again."
	case c.job.Forge == forge.GitLab:
		return start + does + " and runs a new pipeline."
	}
	return start + does + "." // The label starts a run.
}
