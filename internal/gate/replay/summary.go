package replay

import (
	"fmt"
	"slices"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/report"
)

// A Summary counts what a replay found.
type Summary struct {
	Commits int         `json:"commits"`
	Stopped int         `json:"stopped"`
	Rules   []RuleCount `json:"rules"` // the costliest first
	Tiers   []TierCount `json:"tiers"` // every tier, the most dangerous first
	Shallow bool        `json:"shallow,omitempty"`
}

// A TierCount is one tier's share.
type TierCount struct {
	Tier    finding.Tier `json:"tier"`
	Stopped int          `json:"stopped"` // commits that have no stop of a higher tier
	Stops   int          `json:"stops"`   // findings
}

// A RuleCount is one rule's share.
type RuleCount struct {
	Rule    finding.Rule `json:"rule"`
	Stopped int          `json:"stopped"` // commits
	Stops   int          `json:"stops"`   // findings
	Notes   int          `json:"notes"`
}

func (s *Summary) add(c Commit) {
	s.Commits++
	if c.Verdict == report.Stop {
		s.Stopped++
	}
	for i, f := range finding.Stops(c.Findings) {
		if s.Tiers[f.Tier.Rank()].Stops++; i == 0 {
			s.Tiers[f.Tier.Rank()].Stopped++
		}
	}
	stopped := map[finding.Rule]bool{}
	for _, f := range c.Findings {
		i := slices.IndexFunc(s.Rules, func(count RuleCount) bool { return count.Rule == f.Rule })
		if i < 0 {
			i, s.Rules = len(s.Rules), append(s.Rules, RuleCount{Rule: f.Rule})
		}
		count := &s.Rules[i]
		if f.Severity != finding.Stop {
			count.Notes++
		} else if count.Stops++; !stopped[f.Rule] {
			stopped[f.Rule] = true
			count.Stopped++
		}
	}
}

func (s Summary) share(commits int) float64 { return 100 * float64(commits) / float64(s.Commits) }

func (s Summary) sentence() string {
	text := "There are no commits to replay.\n"
	if s.Commits > 0 {
		text = fmt.Sprintf("%s of %s (%.1f%%) would have stopped for review.\n",
			report.Number(s.Stopped), report.Plural(s.Commits, "commit"), s.share(s.Stopped))
	}
	if s.Shallow {
		text += "This shallow clone has no older commits; git fetch --unshallow gets them.\n"
	}
	return text
}
