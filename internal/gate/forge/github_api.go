package forge

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"
)

// gitHubAPI reads the request live, since a job that is run again gets its old payload.
type gitHubAPI struct {
	url, token  string
	owner, name string
	number      int
	event       gitHubEvent

	client     *github.Client      // set by open
	request    *github.PullRequest // likewise
	retargeted time.Time           // when the base branch last changed; set by Labels
	history    *History
}

func (g *gitHubAPI) failed(err error) error { return unavailable(GitHub, g.token, err) }

// open reads the request, once.
func (g *gitHubAPI) open(ctx context.Context) (err error) {
	if g.request != nil {
		return nil
	}
	g.client, err = github.NewClient(github.WithHTTPClient(httpClient(nil)), github.WithURLs(&g.url, &g.url), github.WithAuthToken(g.token))
	if err == nil {
		g.request, _, err = g.client.PullRequests.Get(ctx, g.owner, g.name, g.number)
	}
	return g.failed(err)
}

// isDenied tells an answer that will not change from a rate limit, which GitHub gives the same status.
func isDenied(err error) bool {
	answer, ok := errors.AsType[*github.ErrorResponse](err)
	if !ok {
		return false
	}
	_, limited := retryAfter(answer.Response)
	limited = limited || strings.Contains(answer.Message, "rate limit")
	return !limited && slices.Contains([]int{http.StatusForbidden, http.StatusNotFound}, answer.Response.StatusCode)
}

func (g *gitHubAPI) Retarget(ctx context.Context, job *Job) error {
	if err := g.open(ctx); err != nil {
		return err
	}
	if base := g.request.GetBase(); base.GetRef() != "" && base.GetRef() != job.Target {
		job.Target, job.TargetTip, job.TestMerge = base.GetRef(), base.GetSHA(), ""
	}
	return nil
}

func (g *gitHubAPI) Labels(ctx context.Context, prefix string) ([]Mark, error) {
	if err := g.open(ctx); err != nil {
		return nil, err
	}
	events, err := g.events(ctx)
	if err != nil {
		return nil, g.failed(err)
	}
	added := map[string]Mark{}
	for _, event := range events {
		switch name := event.GetLabel().GetName(); {
		case event.GetEvent() == "labeled":
			by := gitHubAccount(event.Actor, g.request)
			by.Bot = by.Bot || event.PerformedViaGithubApp != nil
			added[name] = Mark{Text: name, By: by, at: event.GetCreatedAt().Time}
		case event.GetEvent() == "unlabeled":
			delete(added, name)
		case isRetarget(event):
			g.retargeted = event.GetCreatedAt().Time
		}
	}
	var labels []Mark
	for _, name := range slices.Sorted(maps.Keys(added)) {
		// The request shows a removal before the list of events does.
		removed := g.request.Labels != nil && !slices.ContainsFunc(g.request.Labels, func(l *github.Label) bool { return l.GetName() == name })
		if strings.HasPrefix(name, prefix) && !removed {
			labels = append(labels, added[name])
		}
	}
	return labels, nil
}

// events returns what happened to the pull request, oldest first.
func (g *gitHubAPI) events(ctx context.Context) (events []*github.IssueEvent, err error) {
	for event, err := range g.client.Issues.ListIssueEventsIter(ctx, g.owner, g.name, g.number, &github.ListOptions{PerPage: 100}) {
		if err != nil {
			return nil, err
		}
		events = append(events, event)
	}
	slices.SortStableFunc(events, func(a, b *github.IssueEvent) int {
		return cmp.Or(a.GetCreatedAt().Compare(b.GetCreatedAt().Time), cmp.Compare(a.GetID(), b.GetID()))
	})
	if g.event.Label == nil {
		return events, nil
	}
	// A list that lacks the event that started this run lags, so that event is its newest.
	const skew = 2 * time.Second // between an event's time and the request's
	at := g.event.PullRequest.GetUpdatedAt()
	own := &github.IssueEvent{Event: &g.event.Action, Label: g.event.Label, Actor: g.event.Sender, CreatedAt: &at}
	if !slices.ContainsFunc(events, func(e *github.IssueEvent) bool {
		return e.GetEvent() == own.GetEvent() && e.GetLabel().GetName() == own.Label.GetName() && e.GetCreatedAt().Add(skew).After(at.Time)
	}) {
		events = append(events, own)
	}
	return events, nil
}

// Comments finds none: a comment starts no run of the gate on GitHub, and the job's token reads labels.
func (*gitHubAPI) Comments(context.Context, string) ([]Mark, error) { return nil, nil }

func (g *gitHubAPI) Identify(ctx context.Context, account Account) (Account, error) {
	level, answer, err := g.client.Repositories.GetPermissionLevel(ctx, g.owner, g.name, account.Name)
	switch {
	case isDenied(err) && answer.StatusCode == http.StatusForbidden:
		account.Standing = Unknown
	case err != nil && !isDenied(err):
		return account, g.failed(err)
	case slices.Contains([]string{"admin", "maintain", "write"}, level.GetPermission()):
		account.Standing = Member
	default:
		account.Standing = ReadOnly
	}
	return account, nil
}

// Reviewed finds the last push before the label. Only the activity log has the
// server's own time of a push; a commit's dates are whatever its author chose.
func (g *gitHubAPI) Reviewed(ctx context.Context, label Mark) (Version, error) {
	if !g.retargeted.IsZero() && !g.retargeted.Before(label.at) {
		return Version{}, nil
	}
	if g.event.adds(label.Text) && g.event.Sender.GetLogin() == label.By.Name {
		return Version{Head: g.event.PullRequest.GetHead().GetSHA()}, nil
	}
	history, err := g.History(ctx)
	i := slices.IndexFunc(history.Pushes, func(push Push) bool { return !push.at.After(label.at) })
	isSurelyBefore := i >= 0 && !history.Pushes[i].at.IsZero() && history.Pushes[i].at.Before(label.at)
	if err != nil || !isSurelyBefore {
		return Version{}, err
	}
	return Version{Head: history.Pushes[i].After}, nil
}

func (g *gitHubAPI) History(ctx context.Context) (History, error) {
	if g.history == nil {
		history, err := g.readHistory(ctx)
		if err != nil && !isDenied(err) { // The token cannot read a private fork.
			return History{}, g.failed(err)
		}
		g.history = &history
	}
	return *g.history, nil
}

func (g *gitHubAPI) readHistory(ctx context.Context) (History, error) {
	head := cmp.Or(g.event.PullRequest.GetHead(), g.request.GetHead())
	history := History{Head: head.GetSHA()}
	owner, name, ok := strings.Cut(head.GetRepo().GetFullName(), "/")
	if !ok { // The fork is deleted.
		return history, nil
	}
	options := &github.ListRepositoryActivityOptions{Ref: "refs/heads/" + head.GetRef(), PerPage: 100}
	for entry, err := range g.client.Repositories.ListRepositoryActivitiesIter(ctx, owner, name, options) { // Newest first.
		if err != nil || len(history.Pushes) == maxPushes {
			return history, err
		}
		history.Pushes = append(history.Pushes, Push{commit(entry.Before), commit(entry.After), entry.GetActor().GetLogin(), entry.GetTimestamp().Time})
		if entry.ActivityType == "branch_creation" { // Anything older is of another branch that had its name.
			history.Whole = history.reachesHead()
			break
		}
	}
	return history, nil
}
