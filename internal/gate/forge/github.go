package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/go-github/v93/github"
)

// gitHubEvent is the part of an event's payload that guard reads.
type gitHubEvent struct {
	Action      string
	Number      int
	Before      string
	Label       *github.Label
	Changes     *github.EditChange
	Sender      *github.User
	PullRequest *github.PullRequest `json:"pull_request"`
	MergeGroup  *github.MergeGroup  `json:"merge_group"`
	Repository  struct {
		FullName      string `json:"full_name"`
		DefaultBranch string `json:"default_branch"`
		Owner         *github.User
	}
}

func gitHubJob(getenv func(string) string) (*Job, error) {
	var event gitHubEvent
	payload, err := os.ReadFile(getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(payload, &event)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the event in GITHUB_EVENT_PATH (%w): in a container, mount that file", err)
	}
	name, ref := getenv("GITHUB_EVENT_NAME"), getenv("GITHUB_REF")
	job := &Job{Forge: GitHub, Kind: Branch, Event: name, Head: cmp.Or(getenv("GITHUB_SHA"), "HEAD"), Target: event.Repository.DefaultBranch}
	if isGitea(getenv) {
		job.Forge = Gitea
	}
	onTag, onDefault := strings.HasPrefix(ref, "refs/tags/"), ref == "refs/heads/"+job.Target
	startedOnBranch := name == "workflow_dispatch" && job.Target != "" && !onTag && !onDefault
	switch {
	case strings.HasPrefix(name, "pull_request") && event.PullRequest.GetHead().GetSHA() != "":
		job.readRequest(getenv, event)
	case name == "merge_group" && event.MergeGroup.GetHeadSHA() != "":
		job.readQueue(getenv, event)
	case strings.HasPrefix(name, "pull_request") || name == "merge_group":
		return nil, fmt.Errorf("the %s event in GITHUB_EVENT_PATH names no change: pass --base and --head", name)
	case name == "schedule", name == "push" && onTag:
		job.Kind = Merged
	case name == "push" && onDefault:
		job.Kind, job.Base = Merged, commit(event.Before)
	case name != "push" && !startedOnBranch:
		job.Kind = Foreign
	}
	return job, nil
}

func isGitea(getenv func(string) string) bool {
	return getenv("GITEA_ACTIONS") == "true" || getenv("FORGEJO_ACTIONS") == "true" ||
		strings.HasSuffix(strings.TrimSuffix(getenv("GITHUB_API_URL"), "/"), "/api/v1")
}

func (job *Job) readRequest(getenv func(string) string, event gitHubEvent) {
	request := event.PullRequest
	job.Kind, job.TestMerge, job.Head = Request, getenv("GITHUB_SHA"), request.GetHead().GetSHA()
	job.Target, job.TargetTip = request.GetBase().GetRef(), request.GetBase().GetSHA()
	for _, label := range request.Labels {
		job.Labels = append(job.Labels, label.GetName())
	}
	if job.Forge == Gitea {
		return
	}
	repeated := cmp.Or(getenv("GITHUB_RUN_ATTEMPT"), "1") != "1"
	job.Witness = gitHubPayload{event, repeated}
	if api := newGitHubAPI(getenv, event, cmp.Or(request.GetNumber(), event.Number)); api != nil {
		job.Witness, job.SeesLabels = api, true
		job.StillPasses = func(ctx context.Context, label string) bool {
			return !repeated && api.stillPasses(ctx, getenv("GITHUB_JOB"), label)
		}
	}
}

func (job *Job) readQueue(getenv func(string) string, event gitHubEvent) {
	group := event.MergeGroup
	job.Base, job.Head = group.GetBaseSHA(), group.GetHeadSHA()
	job.Target, job.TargetTip = strings.TrimPrefix(group.GetBaseRef(), "refs/heads/"), job.Base
	// With no way to find its labels, it is enough that the pull request passed to get here.
	job.Kind = Merged
	if api := newGitHubAPI(getenv, event, queuedNumber(group.GetHeadRef())); api != nil {
		job.Kind, job.Witness, job.SeesLabels = Queued, api, true
	}
}

// newGitHubAPI returns nil unless the job has a token, and says which server it is for.
func newGitHubAPI(getenv func(string) string, event gitHubEvent, number int) *gitHubAPI {
	api := &gitHubAPI{url: getenv("GITHUB_API_URL"), token: cmp.Or(getenv("GITHUB_TOKEN"), getenv("GH_TOKEN")), number: number, event: event}
	api.owner, api.name, _ = strings.Cut(cmp.Or(getenv("GITHUB_REPOSITORY"), event.Repository.FullName), "/")
	if api.url == "" || api.token == "" || api.name == "" || number == 0 {
		return nil
	}
	return api
}

// queuedNumber reads the pull request's number from the name of a merge queue's branch, or returns 0.
func queuedNumber(ref string) (number int) {
	if m := regexp.MustCompile(`gh-readonly-queue/.+/pr-(\d+)-[0-9a-f]+$`).FindStringSubmatch(ref); m != nil {
		number, _ = strconv.Atoi(m[1])
	}
	return number
}
