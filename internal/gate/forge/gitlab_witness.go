package forge

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	// Later major versions build a table of routes at start-up, which every run of guard would pay for.
	gitlab "gitlab.com/gitlab-org/api/client-go"
)

// gitLabAPI is the witness with a read_api token. The job's own token cannot read label events.
type gitLabAPI struct {
	url, token, project string
	number              int64

	client *gitlab.Client // set by Labels
}

func (g *gitLabAPI) Labels(ctx context.Context, prefix string) ([]Label, error) {
	labels, err := g.labels(ctx, prefix)
	if err != nil {
		return nil, unavailable(GitLab, g.token, err)
	}
	return labels, nil
}

func (g *gitLabAPI) labels(ctx context.Context, prefix string) (labels []Label, err error) {
	g.client, err = gitlab.NewClient(g.token, gitlab.WithBaseURL(g.url), gitlab.WithHTTPClient(httpClient()),
		gitlab.WithoutRetries(), gitlab.WithRequestOptions(gitlab.WithContext(ctx)))
	if err != nil {
		return nil, err
	}
	events, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.LabelEvent, *gitlab.Response, error) {
		options := &gitlab.ListLabelEventsOptions{ListOptions: gitlab.ListOptions{PerPage: 100}}
		return g.client.ResourceLabelEvents.ListMergeRequestsLabelEvents(g.project, g.number, options, page)
	})
	if err != nil {
		return nil, err
	}
	events = slices.DeleteFunc(events, func(e *gitlab.LabelEvent) bool {
		return e == nil || e.CreatedAt == nil || !strings.HasPrefix(e.Label.Name, prefix)
	})
	slices.SortFunc(events, func(a, b *gitlab.LabelEvent) int {
		return cmp.Or(b.CreatedAt.Compare(*a.CreatedAt), cmp.Compare(b.ID, a.ID))
	})
	var request *gitlab.MergeRequest
	seen := map[string]bool{}
	for _, event := range events { // Newest first.
		superseded := seen[event.Label.Name]
		if seen[event.Label.Name] = true; superseded || event.Action != "add" {
			continue
		}
		if request == nil {
			if request, _, err = g.client.MergeRequests.GetMergeRequest(g.project, g.number, nil); err != nil {
				return nil, err
			}
		}
		by, err := g.account(event.User, request)
		if err != nil {
			return nil, err
		}
		labels = append(labels, Label{Name: event.Label.Name, By: by, at: *event.CreatedAt})
	}
	return labels, nil
}

func (g *gitLabAPI) account(user gitlab.BasicUser, request *gitlab.MergeRequest) (*Account, error) {
	// A revoked token's records move to the ghost user, which is not marked as a bot.
	if user.ID == 0 || regexp.MustCompile(`^ghost\d*$`).MatchString(user.Username) {
		return &Account{}, nil
	}
	full, _, err := g.client.Users.GetUser(user.ID, gitlab.GetUsersOptions{})
	if errors.Is(err, gitlab.ErrNotFound) {
		return &Account{}, nil
	} else if err != nil {
		return nil, err
	}
	return &Account{
		Name:   user.Username,
		Bot:    full.Bot || regexp.MustCompile(`^((project|group)_\d+_bot|service_account_)`).MatchString(user.Username),
		Author: request.Author != nil && request.Author.ID == user.ID,
	}, nil
}

// Reviewed returns the newest version of the diff that is older than the label.
func (g *gitLabAPI) Reviewed(_ context.Context, label Label) (Version, error) {
	var newest *gitlab.MergeRequestDiffVersion
	for version, err := range gitlab.Scan2(func(page gitlab.PaginationOptionFunc) ([]*gitlab.MergeRequestDiffVersion, *gitlab.Response, error) {
		options := &gitlab.GetMergeRequestDiffVersionsOptions{ListOptions: gitlab.ListOptions{PerPage: 100}}
		return g.client.MergeRequests.GetMergeRequestDiffVersions(g.project, g.number, options, page)
	}) {
		if err != nil {
			return Version{}, unavailable(GitLab, g.token, err)
		}
		if version != nil && version.CreatedAt != nil && version.CreatedAt.Before(label.at) && (newest == nil || version.CreatedAt.After(*newest.CreatedAt)) {
			newest = version
		}
	}
	if newest == nil {
		return Version{}, nil
	}
	return Version{Base: newest.BaseCommitSHA, Head: newest.HeadCommitSHA}, nil
}
