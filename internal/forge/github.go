package forge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// gitHubEvent is the part of an event's payload that guard reads.
type gitHubEvent struct {
	Before      string
	PullRequest *struct {
		Head, Base struct{ SHA, Ref string }
		Labels     []struct{ Name string }
	} `json:"pull_request"`
	MergeGroup *struct {
		BaseSHA string `json:"base_sha"`
		HeadSHA string `json:"head_sha"`
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`
	Repository struct {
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
	case event.PullRequest != nil:
		request := event.PullRequest
		job.Kind, job.TestMerge, job.Head = Request, getenv("GITHUB_SHA"), request.Head.SHA
		job.Target, job.TargetTip = request.Base.Ref, request.Base.SHA
		for _, label := range request.Labels {
			job.Labels = append(job.Labels, label.Name)
		}
	case event.MergeGroup != nil:
		group := event.MergeGroup
		job.Kind, job.Base, job.Head = Request, group.BaseSHA, group.HeadSHA
		job.Target, job.TargetTip = strings.TrimPrefix(group.BaseRef, "refs/heads/"), group.BaseSHA
	case strings.HasPrefix(name, "pull_request") || name == "merge_group":
		return nil, fmt.Errorf("the %s event in GITHUB_EVENT_PATH names no change: pass --base and --head", name)
	case strings.HasPrefix(ref, "refs/tags/") || name == "schedule":
		job.Kind = Merged
	case ref == "refs/heads/"+job.Target:
		job.Kind, job.Base = Merged, commit(event.Before)
	}
	return job, nil
}
