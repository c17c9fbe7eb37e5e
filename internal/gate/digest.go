package gate

import (
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/forge"
)

const (
	longestGitHubLabel = 50
	shortestDigest     = 16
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

// namesFindings reports whether a digest label is for the present findings.
func (c *Check) namesFindings(label string) bool {
	plain, digests := c.Settings.Approval.Label, c.digests()
	return strings.HasPrefix(label, plain+":"+strings.Join(digests, "")) || label == gitHubLabel(plain, digests[len(digests)-1])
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
	case c.job.Forge != forge.GitHub:
		return "the label " + plain + ":" + strings.Join(digests, "")
	case len(digests) > 1:
		return "the labels " + gitHubLabel(plain, digests[0]) + " and " + gitHubLabel(plain, digests[1])
	}
	return "the label " + gitHubLabel(plain, digests[0])
}
