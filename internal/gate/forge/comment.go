package forge

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"
	gitlab "gitlab.com/gitlab-org/api/client-go"
)

// A Comment is one that guard keeps on a request.
type Comment struct {
	// Marker is its first line, by which a later run finds it again.
	Marker, Text string
	// OnlyUpdate keeps it from being written if it is not there yet.
	OnlyUpdate bool
}

func (c Comment) body() string { return c.Marker + "\n" + c.Text }

// A board is a request's comments, as one token may read and write them.
type board interface {
	// head returns the request's present commit, or "".
	head(ctx context.Context) (string, error)
	// own returns the first comment of the token's own that starts with marker, or the id 0.
	// Anyone can write the marker, and could then edit a report that was put in their comment.
	own(ctx context.Context, marker string) (id int64, body string, err error)
	// write replaces a comment, or with the id 0 adds one.
	write(ctx context.Context, id int64, body string) error
}

// Post writes a comment on the job's request, or updates it in place. A job that is about no request writes nothing.
func (job *Job) Post(ctx context.Context, comment Comment) error {
	if job.Kind != Request {
		return nil
	}
	b, ok := job.Witness.(board)
	if api, isGitLab := job.Witness.(*gitLabAPI); !ok || isGitLab && api.isJobToken {
		return errors.New(map[Name]string{
			GitHub: "give guard the job's GITHUB_TOKEN, with the permission pull-requests: write",
			GitLab: "store a token with the scope api in the variable GUARD_GITLAB_TOKEN",
			Gitea:  "guard cannot comment on " + string(Gitea),
		}[job.Forge])
	}
	if head, err := b.head(ctx); err != nil || head != "" && head != job.Head { // A later run has the say.
		return err
	}
	id, body, err := b.own(ctx, comment.Marker)
	isCurrent := strings.TrimSpace(body) == strings.TrimSpace(comment.body())
	if isUnwanted := id == 0 && comment.OnlyUpdate; err != nil || isCurrent || isUnwanted {
		return err
	}
	return b.write(ctx, id, comment.body())
}

func (g *gitHubAPI) head(ctx context.Context) (string, error) {
	err := g.open(ctx)
	return g.request.GetHead().GetSHA(), err
}

func (g *gitHubAPI) own(ctx context.Context, marker string) (int64, string, error) {
	// An app's token, which the job's is, is refused here. It writes as a bot, which no person can.
	user, _, err := g.client.Users.Get(ctx, "")
	isAnApp := isDenied(err)
	if err != nil && !isAnApp {
		return 0, "", g.failed(err)
	}
	options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{PerPage: 100}}
	for comment, err := range g.client.Issues.ListCommentsIter(ctx, g.owner, g.name, g.number, options) {
		if err != nil {
			return 0, "", g.failed(err)
		}
		isOwn := !isAnApp && comment.GetUser().GetLogin() == user.GetLogin() || isAnApp && comment.GetUser().GetType() == "Bot"
		if isOwn && strings.HasPrefix(comment.GetBody(), marker) {
			return comment.GetID(), comment.GetBody(), nil
		}
	}
	return 0, "", nil
}

func (g *gitHubAPI) write(ctx context.Context, id int64, body string) (err error) {
	if id == 0 {
		_, _, err = g.client.Issues.CreateComment(ctx, g.owner, g.name, g.number, github.IssueCommentRequest{Body: body})
	} else {
		_, _, err = g.client.Issues.UpdateComment(ctx, g.owner, g.name, id, github.IssueCommentRequest{Body: body})
	}
	if isDenied(err) {
		return errors.New("the token may not write it: give the job the permission pull-requests: write, which a fork's run never has")
	}
	return g.failed(err)
}

func (g *gitLabAPI) head(ctx context.Context) (string, error) {
	if err := g.open(ctx); err != nil {
		return "", err
	}
	return g.request.SHA, nil
}

func (g *gitLabAPI) own(ctx context.Context, marker string) (int64, string, error) {
	user, _, err := g.client.Users.CurrentUser()
	if err != nil {
		return 0, "", g.failed(err)
	}
	if err := g.readNotes(ctx); err != nil {
		return 0, "", err
	}
	for _, note := range slices.Backward(g.notes) {
		isOwn := user != nil && note.Author.ID == user.ID && !note.System
		if isOwn && strings.HasPrefix(note.Body, marker) {
			return note.ID, note.Body, nil
		}
	}
	return 0, "", nil
}

func (g *gitLabAPI) write(_ context.Context, id int64, body string) (err error) {
	if id == 0 {
		_, _, err = g.client.Notes.CreateMergeRequestNote(g.project, g.number, &gitlab.CreateMergeRequestNoteOptions{Body: &body})
	} else {
		_, _, err = g.client.Notes.UpdateMergeRequestNote(g.project, g.number, id, &gitlab.UpdateMergeRequestNoteOptions{Body: &body})
	}
	if gitlab.HasStatusCode(err, http.StatusForbidden) {
		return errors.New("the token may not write it: GUARD_GITLAB_TOKEN needs the scope api")
	}
	return g.failed(err)
}
