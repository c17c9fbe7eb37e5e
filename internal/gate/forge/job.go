// Package forge knows GitHub and GitLab: which commits a job is about, and who
// did what to the change.
package forge

import (
	"context"
	"strings"
)

// Name is a forge's name.
type Name string

// The forges.
const (
	GitHub Name = "GitHub"
	GitLab Name = "GitLab"
	// Gitea and Forgejo imitate GitHub's jobs, but not its API.
	Gitea Name = "Gitea or Forgejo"
)

// Kind says what a job is run for.
type Kind uint8

// The kinds of job.
const (
	// Request is a pull or merge request.
	Request Kind = iota + 1
	// Queued is a pull request's entry in a merge queue.
	Queued
	// Branch is a push to a branch that is still to be merged. It has no labels.
	Branch
	// Merged is a change that was let in before, such as a push to the default
	// branch. Stopping it would turn that branch red for an approved change.
	Merged
	// Foreign is an event whose commit is not the change that it is about, such
	// as a comment, which runs on the default branch.
	Foreign
)

// A Job is what a CI job's environment says about its change. Commits are ids.
type Job struct {
	Forge Name
	Kind  Kind
	Event string // GitHub's name for what started it
	Head  string
	// Base is the forge's own diff base, if it gives one.
	Base string
	// Target is the branch that the change is for, and TargetTip a commit that
	// it is known to have had.
	Target, TargetTip string
	// TestMerge is the forge's trial merge of Head into the target's tip.
	TestMerge string
	// Remote is the target's repository, when the clone is of a fork.
	Remote string
	// Witness is nil if the forge can be asked nothing. Labels then holds the
	// change's labels when the job was created.
	Witness Witness
	Labels  []string
	// SeesLabels means that the job can ask who added any label.
	SeesLabels bool
	// Open means that people outside the project may be able to comment.
	Open bool
	// StillPasses, if set, reports whether an earlier pass of this job holds for this run, given the approval label.
	StillPasses func(ctx context.Context, label string) bool
}

// Detect returns the job that getenv describes, or nil outside GitHub Actions and GitLab CI.
func Detect(getenv func(string) string) (*Job, error) {
	switch {
	case getenv("GITHUB_EVENT_NAME") != "":
		return gitHubJob(getenv)
	case getenv("GITLAB_CI") != "" || getenv("CI_DEFAULT_BRANCH") != "" || isMergeRequest(getenv):
		return gitLabJob(getenv), nil
	}
	return nil, nil
}

// SplitLabels splits a list of labels at its commas.
func SplitLabels(list string) []string {
	labels := []string{}
	for label := range strings.SplitSeq(list, ",") {
		if label = strings.TrimSpace(label); label != "" {
			labels = append(labels, label)
		}
	}
	return labels
}

// commit returns id, or "" for the zeros with which forges say "none".
func commit(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}
