package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	// Later major versions build a table of routes at start-up, which every run of guard would pay for.
	gitlab "gitlab.com/gitlab-org/api/client-go"
)

// gitLabAPI asks with a read_api token, or else with the job's own, which reads only the request and its notes.
type gitLabAPI struct {
	job                Job
	url, token, caFile string
	isJobToken         bool
	project            string
	number             int64

	client  *gitlab.Client       // set by open
	request *gitlab.MergeRequest // likewise
	notes   []*gitlab.Note       // set by readNotes, newest first
}

var fullPages = gitlab.ListOptions{PerPage: 100}

func (g *gitLabAPI) failed(err error) error {
	denied := errors.Is(err, gitlab.ErrNotFound) || gitlab.HasStatusCode(err, http.StatusUnauthorized) || gitlab.HasStatusCode(err, http.StatusForbidden)
	if denied && g.isJobToken {
		return ErrRefused
	}
	return unavailable(GitLab, g.token, err)
}

// open reads the request, once.
func (g *gitLabAPI) open(ctx context.Context) error {
	if g.request != nil {
		return nil
	}
	roots, err := rootsWith(g.caFile)
	if err != nil {
		return fmt.Errorf("cannot use CI_SERVER_TLS_CA_FILE (%w): in a container, mount that file", err)
	}
	newClient := gitlab.NewClient
	if g.isJobToken {
		newClient = gitlab.NewJobClient
	}
	g.client, err = newClient(g.token, gitlab.WithBaseURL(g.url), gitlab.WithHTTPClient(httpClient(roots)),
		gitlab.WithoutRetries(), gitlab.WithRequestOptions(gitlab.WithContext(ctx)))
	if err == nil {
		g.request, _, err = g.client.MergeRequests.GetMergeRequest(g.project, g.number, nil)
	}
	if err == nil && (g.request == nil || g.request.Author == nil) {
		g.request, err = nil, errors.New("its answer names no author")
	}
	return g.failed(err)
}

func (g *gitLabAPI) Retarget(ctx context.Context, job *Job) error {
	err := g.open(ctx)
	if errors.Is(err, ErrRefused) { // On an older server, a change that needs no approval must still pass.
		return nil
	}
	if err == nil && g.request.TargetBranch != "" && g.request.TargetBranch != job.Target {
		job.Target, job.TargetTip, job.Base = g.request.TargetBranch, "", ""
	}
	return err
}

func (g *gitLabAPI) Labels(ctx context.Context, prefix string) (labels []Mark, err error) {
	if g.isJobToken {
		return Unwitnessed(g.job.Labels, prefix), nil
	}
	if err := g.open(ctx); err != nil {
		return nil, err
	}
	events, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.LabelEvent, *gitlab.Response, error) {
		return g.client.ResourceLabelEvents.ListMergeRequestsLabelEvents(g.project, g.number, &gitlab.ListLabelEventsOptions{ListOptions: fullPages}, page)
	})
	if err != nil {
		return nil, g.failed(err)
	}
	events = slices.DeleteFunc(events, func(e *gitlab.LabelEvent) bool {
		return e == nil || e.CreatedAt == nil || !strings.HasPrefix(e.Label.Name, prefix)
	})
	slices.SortFunc(events, func(a, b *gitlab.LabelEvent) int {
		return cmp.Or(b.CreatedAt.Compare(*a.CreatedAt), cmp.Compare(b.ID, a.ID))
	})
	seen := map[string]bool{}
	for _, event := range events { // Newest first.
		superseded := seen[event.Label.Name]
		if seen[event.Label.Name] = true; !superseded && event.Action == "add" {
			// Only members can add labels.
			by := g.account(event.User.ID, event.User.Username, event.User.Name, Member)
			labels = append(labels, Mark{Text: event.Label.Name, By: by, Mutable: true, at: *event.CreatedAt})
		}
	}
	return labels, nil
}

func (g *gitLabAPI) readNotes(ctx context.Context) error {
	if err := g.open(ctx); err != nil || g.notes != nil {
		return err
	}
	notes, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.Note, *gitlab.Response, error) {
		return g.client.Notes.ListMergeRequestNotes(g.project, g.number, &gitlab.ListMergeRequestNotesOptions{ListOptions: fullPages}, page)
	})
	// The token has just read the request, so "not found" is no refusal. A job's token is allowed call by call.
	if none := errors.Is(err, gitlab.ErrNotFound) && !g.isJobToken; err != nil && !none {
		return g.failed(err)
	}
	g.notes = slices.DeleteFunc(notes, func(n *gitlab.Note) bool { return n == nil || n.CreatedAt == nil })
	slices.SortFunc(g.notes, func(a, b *gitlab.Note) int { return cmp.Or(b.CreatedAt.Compare(*a.CreatedAt), cmp.Compare(b.ID, a.ID)) })
	return nil
}

func (g *gitLabAPI) Comments(ctx context.Context, prefix string) (comments []Mark, err error) {
	if err := g.readNotes(ctx); err != nil {
		return nil, err
	}
	standing := Member
	if g.job.Open {
		standing = Unknown
	}
	for _, note := range g.notes {
		line, _, _ := strings.Cut(strings.TrimSpace(note.Body), "\n")
		if line = strings.Trim(line, "` \t\r"); !note.System && strings.HasPrefix(line, prefix) {
			comments = append(comments, Mark{
				Text: line, Comment: true, By: g.account(note.Author.ID, note.Author.Username, note.Author.Name, standing),
				Mutable: note.UpdatedAt == nil || !note.UpdatedAt.Equal(*note.CreatedAt),
			})
		}
	}
	return comments, nil
}

func (g *gitLabAPI) account(id int64, name, fullName string, standing Standing) *Account {
	// A revoked token's records move to the ghost user, which is not marked as a bot.
	if id == 0 || regexp.MustCompile(`^ghost\d*$`).MatchString(name) {
		return &Account{}
	}
	// The names that GitLab gives to tokens' users, to service accounts and to its own bots.
	bot := regexp.MustCompile(`(?i)(^|[-_.])bot\d*($|[-_.])|^service[-_]account[-_]|^GitLabDuo`).MatchString(name)
	return &Account{Name: name, FullName: fullName, Bot: bot, Opener: id == g.request.Author.ID, Standing: standing, id: id}
}

func (g *gitLabAPI) Identify(_ context.Context, account Account) (Account, error) {
	if g.isJobToken {
		return account, nil
	}
	user, _, err := g.client.Users.GetUser(account.id, gitlab.GetUsersOptions{})
	if errors.Is(err, gitlab.ErrNotFound) {
		return Account{}, nil
	}
	account.Bot = account.Bot || user != nil && user.Bot
	return account, g.failed(err)
}

// Reviewed returns the newest version of the diff that is older than the label.
func (g *gitLabAPI) Reviewed(_ context.Context, label Mark) (Version, error) {
	versions, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.MergeRequestDiffVersion, *gitlab.Response, error) {
		return g.client.MergeRequests.GetMergeRequestDiffVersions(g.project, g.number, &gitlab.GetMergeRequestDiffVersionsOptions{ListOptions: fullPages}, page)
	})
	versions = slices.DeleteFunc(versions, func(v *gitlab.MergeRequestDiffVersion) bool {
		return v == nil || v.CreatedAt == nil || !v.CreatedAt.Before(label.at)
	})
	if err != nil || len(versions) == 0 {
		return Version{}, g.failed(err)
	}
	newest := slices.MaxFunc(versions, func(a, b *gitlab.MergeRequestDiffVersion) int { return a.CreatedAt.Compare(*b.CreatedAt) })
	return Version{Base: newest.BaseCommitSHA, Head: newest.HeadCommitSHA}, nil
}
