package forge

import (
	"context"
	"errors"
	"strings"

	"github.com/google/go-github/v93/github"
)

// gitHubPayload is the witness without a token. It knows only who added the label that started this run.
type gitHubPayload struct {
	event    gitHubEvent
	repeated bool // the job is run again, on its old event
}

func (p gitHubPayload) Retarget(context.Context, *Job) error {
	if p.repeated {
		return errors.New("a job that is run again gets its old event, and the pull request's target may have changed since: give guard the job's GITHUB_TOKEN, or start a new run")
	}
	return nil
}

func (p gitHubPayload) Labels(_ context.Context, prefix string) (labels []Mark, _ error) {
	for _, label := range p.event.PullRequest.Labels {
		mark := Mark{Text: label.GetName()}
		if !p.repeated && p.event.adds(mark.Text) {
			mark.By = gitHubAccount(p.event.Sender, p.event.PullRequest)
		}
		if strings.HasPrefix(mark.Text, prefix) {
			labels = append(labels, mark)
		}
	}
	return labels, nil
}

func (gitHubPayload) Comments(context.Context, string) ([]Mark, error) { return nil, nil }

// Identify goes by the repository's owner: only an organisation has a role that may label but not write.
func (p gitHubPayload) Identify(_ context.Context, account Account) (Account, error) {
	if p.event.Repository.Owner.GetType() != "Organization" {
		account.Standing = Member
	}
	return account, nil
}

func (p gitHubPayload) Reviewed(context.Context, Mark) (Version, error) {
	return Version{Head: p.event.PullRequest.GetHead().GetSHA()}, nil
}

func (p gitHubPayload) History(context.Context) (History, error) {
	return History{Head: p.event.PullRequest.GetHead().GetSHA()}, nil
}

// adds reports whether the event is the adding of this label.
func (e gitHubEvent) adds(label string) bool {
	return e.Action == "labeled" && e.Label.GetName() == label
}

func gitHubAccount(user *github.User, request *github.PullRequest) *Account {
	login, opener := user.GetLogin(), request.GetUser()
	if login == "" || login == "ghost" {
		return &Account{}
	}
	return &Account{
		Name:   login,
		Bot:    user.GetType() != "User",
		Opener: strings.EqualFold(login, opener.GetLogin()) || user.GetID() != 0 && user.GetID() == opener.GetID(),
	}
}
