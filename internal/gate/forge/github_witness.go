package forge

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"
)

// gitHubPayload is the witness without a token. It knows only who added the label that started this run.
type gitHubPayload struct{ event gitHubEvent }

func (p gitHubPayload) Labels(_ context.Context, prefix string) ([]Label, error) {
	var labels []Label
	for _, label := range p.event.PullRequest.Labels {
		if strings.HasPrefix(label.GetName(), prefix) {
			labels = append(labels, Label{Name: label.GetName(), By: p.adder(label.GetName())})
		}
	}
	return labels, nil
}

func (p gitHubPayload) Reviewed(context.Context, Label) (Version, error) {
	return Version{Head: p.event.PullRequest.GetHead().GetSHA()}, nil
}

// adder returns who started this run by adding the label, or nil.
func (p gitHubPayload) adder(label string) *Account {
	if p.event.Action != "labeled" || p.event.Label.GetName() != label {
		return nil
	}
	return gitHubAccount(p.event.Sender, p.event.PullRequest)
}

func gitHubAccount(user *github.User, request *github.PullRequest) *Account {
	login := user.GetLogin()
	if login == "" || login == "ghost" {
		return &Account{}
	}
	return &Account{
		Name:   login,
		Bot:    user.GetType() != "User",
		Author: strings.EqualFold(login, request.GetUser().GetLogin()) || user.GetID() != 0 && user.GetID() == request.GetUser().GetID(),
	}
}

// gitHubAPI reads the labels live, since a job that is run again gets its old payload.
type gitHubAPI struct {
	url, token  string
	owner, name string
	number      int
	payload     gitHubPayload

	// Set by Labels.
	client     *github.Client
	request    *github.PullRequest
	retargeted time.Time // when the base branch last changed
}

func (g *gitHubAPI) Labels(ctx context.Context, prefix string) ([]Label, error) {
	events, err := g.events(ctx)
	if err != nil {
		return nil, unavailable(GitHub, g.token, err)
	}
	present := map[string]Label{}
	// The list may not yet hold the event that started this run.
	if name := g.payload.event.Label.GetName(); g.payload.adder(name) != nil {
		present[name] = Label{Name: name, By: g.payload.adder(name)}
	}
	for _, event := range events {
		switch name := event.GetLabel().GetName(); event.GetEvent() {
		case "labeled":
			by := gitHubAccount(event.Actor, g.request)
			by.Bot = by.Bot || event.PerformedViaGithubApp != nil
			present[name] = Label{Name: name, By: by, at: event.GetCreatedAt().Time}
		case "unlabeled":
			delete(present, name)
		case "base_ref_changed", "automatic_base_change_succeeded":
			g.retargeted = event.GetCreatedAt().Time
		}
	}
	var labels []Label
	for _, name := range slices.Sorted(maps.Keys(present)) {
		if strings.HasPrefix(name, prefix) {
			labels = append(labels, present[name])
		}
	}
	return labels, nil
}

// events returns what happened to the pull request, oldest first.
func (g *gitHubAPI) events(ctx context.Context) (events []*github.IssueEvent, err error) {
	g.client, err = github.NewClient(github.WithHTTPClient(httpClient()), github.WithURLs(&g.url, &g.url), github.WithAuthToken(g.token))
	if err != nil {
		return nil, err
	}
	if g.request = g.payload.event.PullRequest; g.request == nil { // A merge queue's event has none.
		if g.request, _, err = g.client.PullRequests.Get(ctx, g.owner, g.name, g.number); err != nil {
			return nil, err
		}
	}
	for event, err := range g.client.Issues.ListIssueEventsIter(ctx, g.owner, g.name, g.number, &github.ListOptions{PerPage: 100}) {
		if err != nil {
			return nil, err
		}
		events = append(events, event)
	}
	slices.SortStableFunc(events, func(a, b *github.IssueEvent) int {
		return cmp.Or(a.GetCreatedAt().Compare(b.GetCreatedAt().Time), cmp.Compare(a.GetID(), b.GetID()))
	})
	return events, nil
}

// Reviewed finds the last push before the label. Only the activity log has the
// server's own time of a push; a commit's dates are whatever its author chose.
func (g *gitHubAPI) Reviewed(ctx context.Context, label Label) (Version, error) {
	if !g.retargeted.IsZero() && !label.at.IsZero() && !g.retargeted.Before(label.at) {
		return Version{}, nil
	}
	if adder := g.payload.adder(label.Name); adder != nil && *adder == *label.By {
		return g.payload.Reviewed(ctx, label)
	}
	head := g.request.GetHead()
	owner, name, ok := strings.Cut(head.GetRepo().GetFullName(), "/")
	if !ok { // The fork is deleted.
		return Version{}, nil
	}
	options := &github.ListRepositoryActivityOptions{Ref: "refs/heads/" + head.GetRef(), PerPage: 100}
	for push, err := range g.client.Repositories.ListRepositoryActivitiesIter(ctx, owner, name, options) { // Newest first.
		switch {
		case err != nil:
			return Version{}, unavailable(GitHub, g.token, err)
		case push.GetTimestamp().IsZero() || push.GetTimestamp().Time.Equal(label.at):
			return Version{}, nil
		case push.GetTimestamp().Before(label.at):
			return Version{Head: commit(push.After)}, nil
		}
	}
	return Version{}, nil
}
