package gate

import (
	"context"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/forge"
)

const (
	longestGitHubLabel = 50
	shortestDigest     = 16
	commentPrefix      = "guard approve "
)

// digests names the findings. If some were added to the comparison's own, the
// digest of those comes first, so that approving the whole clears plain guard too.
func (c *Check) digests() []string {
	all := finding.Digest(c.Result.Findings)
	if c.ownDigest == all || c.ownDigest == finding.Digest(nil) {
		return []string{all}
	}
	return []string{c.ownDigest, all}
}

// digestCovers reports whether the digest in a mark stands for all the present findings.
func (c *Check) digestCovers(ctx context.Context, mark forge.Mark) (bool, error) {
	if named := c.isNamedBy(mark); named || c.witness() == nil || c.job.Kind != forge.Queued {
		return named, nil
	}
	// The entries ahead in the queue may have done part of what the pull request was approved for.
	history, err := c.witness().History(ctx)
	if err != nil {
		return false, err
	}
	request, err := c.at(ctx, forge.Version{Head: history.Head})
	return request != nil && request.isNamedBy(mark) && len(c.stopsBeyond(request)) == 0, err
}

// isNamedBy reports whether a mark holds the digest of c's findings, perhaps followed by that of added ones.
func (c *Check) isNamedBy(mark forge.Mark) bool {
	plain, digests := c.Settings.Approval.Label, c.digests()
	prefix := plain + ":"
	if mark.Comment {
		prefix = commentPrefix
	}
	rest, named := strings.CutPrefix(mark.Text, prefix+strings.Join(digests, ""))
	return named && strings.Trim(rest, "0123456789abcdef") == "" || mark.Text == gitHubLabel(plain, digests[len(digests)-1])
}

// gitHubLabel shortens the digest if a long label leaves it no room.
func gitHubLabel(plain, digest string) string {
	room := max(longestGitHubLabel-len(plain)-1, shortestDigest)
	return plain + ":" + digest[:min(room, len(digest))]
}

// digestLabels returns the words for what a reviewer adds to approve exactly these findings.
func (c *Check) digestLabels() string {
	plain, digests := c.Settings.Approval.Label, c.digests()
	switch {
	case c.job.Forge == forge.GitLab:
		return "the label " + plain + ":" + strings.Join(digests, "")
	case len(digests) > 1:
		return "the labels " + gitHubLabel(plain, digests[0]) + " and " + gitHubLabel(plain, digests[1])
	}
	return "the label " + gitHubLabel(plain, digests[0])
}

func (c *Check) digestComment() string {
	return `"` + commentPrefix + strings.Join(c.digests(), "") + `"`
}
