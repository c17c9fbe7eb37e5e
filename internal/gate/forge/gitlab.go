package forge

import (
	"cmp"
	"slices"
	"strconv"
)

// isMergeRequest accepts any one variable, since a container may be handed only some.
func isMergeRequest(getenv func(string) string) bool {
	return slices.ContainsFunc([]string{"IID", "DIFF_BASE_SHA", "TARGET_BRANCH_NAME", "LABELS"}, func(name string) bool {
		return getenv("CI_MERGE_REQUEST_"+name) != ""
	})
}

func gitLabJob(getenv func(string) string) *Job {
	request := func(name string) string { return getenv("CI_MERGE_REQUEST_" + name) }
	job := &Job{Forge: GitLab, Kind: Branch, Head: cmp.Or(getenv("CI_COMMIT_SHA"), "HEAD"), Target: getenv("CI_DEFAULT_BRANCH")}
	switch {
	case isMergeRequest(getenv):
		job.Kind = Request
		// In merged-results and merge-train pipelines CI_COMMIT_SHA holds other people's work too.
		job.Head = cmp.Or(request("SOURCE_BRANCH_SHA"), job.Head)
		job.Base = request("DIFF_BASE_SHA")
		job.Target, job.TargetTip = cmp.Or(request("TARGET_BRANCH_NAME"), job.Target), request("TARGET_BRANCH_SHA")
		job.Labels = SplitLabels(request("LABELS"))
		project := getenv("CI_PROJECT_ID")
		inFork := project != "" && project != cmp.Or(request("PROJECT_ID"), project)
		if inFork && request("PROJECT_URL") != "" {
			job.Remote = request("PROJECT_URL") + ".git"
		}
		// In a fork's pipeline the visibility is the fork's, which says nothing of the parent's.
		job.Open = inFork || getenv("CI_PROJECT_VISIBILITY") != "private"
		if api := newGitLabAPI(getenv, *job); api != nil {
			job.Witness, job.SeesLabels = api, !api.isJobToken
		}
	case getenv("CI_COMMIT_TAG") != "":
		job.Kind = Merged
	case job.Target != "" && cmp.Or(getenv("CI_COMMIT_BRANCH"), getenv("CI_COMMIT_REF_NAME")) == job.Target:
		job.Kind, job.Base = Merged, commit(getenv("CI_COMMIT_BEFORE_SHA"))
	}
	return job
}

// newGitLabAPI returns nil unless the job has a token, and says which server and request it is for.
func newGitLabAPI(getenv func(string) string, job Job) *gitLabAPI {
	api := &gitLabAPI{job: job, url: getenv("CI_API_V4_URL"), caFile: getenv("CI_SERVER_TLS_CA_FILE")}
	api.token = cmp.Or(getenv("GUARD_GITLAB_TOKEN"), getenv("GITLAB_TOKEN"), getenv("CI_JOB_TOKEN"))
	api.isJobToken = api.token == getenv("CI_JOB_TOKEN")
	api.project = cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_ID"), getenv("CI_PROJECT_ID"))
	api.number, _ = strconv.ParseInt(getenv("CI_MERGE_REQUEST_IID"), 10, 64)
	if api.url == "" || api.token == "" || api.project == "" || api.number == 0 {
		return nil
	}
	return api
}
