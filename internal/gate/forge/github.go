package forge

import (
	"cmp"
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
	Sender      *github.User
	PullRequest *github.PullRequest `json:"pull_request"`
	MergeGroup  *github.MergeGroup  `json:"merge_group"`
	Repository  struct {
		FullName      string `json:"full_name"`
		DefaultBranch string `json:"default_branch"`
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
	job := &Job{Forge: GitHub, Kind: Push, Head: cmp.Or(getenv("GITHUB_SHA"), "HEAD"), Target: event.Repository.DefaultBranch}
	switch name, ref := getenv("GITHUB_EVENT_NAME"), getenv("GITHUB_REF"); {
	case event.PullRequest.GetHead().GetSHA() != "":
		request := event.PullRequest
		job.Kind, job.TestMerge, job.Head = Request, getenv("GITHUB_SHA"), request.GetHead().GetSHA()
		job.Target, job.TargetTip = request.GetBase().GetRef(), request.GetBase().GetSHA()
		job.Witness = gitHubPayload{event}
		if api := newGitHubAPI(getenv, event, cmp.Or(request.GetNumber(), event.Number)); api != nil {
			job.Witness = api
		}
	case event.MergeGroup.GetHeadSHA() != "":
		group := event.MergeGroup
		job.Base, job.Head = group.GetBaseSHA(), group.GetHeadSHA()
		job.Target, job.TargetTip = strings.TrimPrefix(group.GetBaseRef(), "refs/heads/"), job.Base
		// With no way to find its labels, it is enough that the pull request passed to get here.
		job.Kind = Merged
		if api := newGitHubAPI(getenv, event, queuedNumber(group.GetHeadRef())); api != nil {
			job.Kind, job.Witness = Queued, api
		}
	case strings.HasPrefix(name, "pull_request") || name == "merge_group":
		return nil, fmt.Errorf("the %s event in GITHUB_EVENT_PATH names no change: pass --base and --head", name)
	case strings.HasPrefix(ref, "refs/tags/") || name == "schedule":
		job.Kind = Merged
	case ref == "refs/heads/"+job.Target:
		job.Kind, job.Base = Merged, commit(event.Before)
	}
	return job, nil
}

// newGitHubAPI returns nil unless the job has a token, and says which server it is for.
func newGitHubAPI(getenv func(string) string, event gitHubEvent, number int) *gitHubAPI {
	api := &gitHubAPI{url: getenv("GITHUB_API_URL"), token: cmp.Or(getenv("GITHUB_TOKEN"), getenv("GH_TOKEN")), number: number, payload: gitHubPayload{event}}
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
