package forge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"
)

// stillPasses reports whether this job has passed on this commit, and nothing
// since could change that: the run was started by a title's edit, or by a label that
// is not an approval. Any doubt, such as a token that cannot read checks, gives false.
func (g *gitHubAPI) stillPasses(ctx context.Context, job, approval string) bool {
	edit := g.event.Action == "edited" && g.event.Changes.GetBase() == nil
	otherLabel := g.event.Label != nil && !strings.HasPrefix(g.event.Label.GetName(), approval)
	if isHarmless := edit || otherLabel; !isHarmless || job == "" || g.open(ctx) != nil {
		return false
	}
	options := &github.ListCheckRunsOptions{CheckName: &job, Filter: new("all"), ListOptions: github.ListOptions{PerPage: 100}}
	found, _, err := g.client.Checks.ListCheckRunsForRef(ctx, g.owner, g.name, g.event.PullRequest.GetHead().GetSHA(), options)
	if err != nil || len(found.CheckRuns) < 2 || found.GetTotal() > len(found.CheckRuns) {
		return false
	}
	slices.SortFunc(found.CheckRuns, func(a, b *github.CheckRun) int { return cmp.Compare(b.GetID(), a.GetID()) })
	own, last := found.CheckRuns[0], found.CheckRuns[1]
	if own.GetStatus() == "completed" || last.GetConclusion() != "success" {
		return false
	}
	events, err := g.events(ctx)
	return err == nil && !slices.ContainsFunc(events, func(e *github.IssueEvent) bool {
		matters := isRetarget(e) || e.Label != nil && strings.HasPrefix(e.Label.GetName(), approval)
		return matters && !e.GetCreatedAt().Before(last.GetStartedAt().Time)
	})
}

func isRetarget(e *github.IssueEvent) bool {
	return e.GetEvent() == "base_ref_changed" || e.GetEvent() == "automatic_base_change_succeeded"
}
