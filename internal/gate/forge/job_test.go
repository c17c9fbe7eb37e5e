package forge

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Who may approve is tested with whole changes, in package gate.

func TestDetect(t *testing.T) {
	const (
		onMain  = `"repository": {"default_branch": "main", "full_name": "o/r"}`
		request = `{"pull_request": {"number": 7, "head": {"sha": "head"}, "base": {"ref": "next"}, "labels": [{"name": "a"}]}, ` + onMain + `}`
		queue   = `{"merge_group": {"base_sha": "base", "head_sha": "head", "base_ref": "refs/heads/main", "head_ref": "gh-readonly-queue/main/pr-7-abc"}, ` + onMain + `}`
		token   = " GITHUB_TOKEN=t GITHUB_API_URL=http://127.0.0.1" // Detect asks nothing.
		gitLab  = "CI_DEFAULT_BRANCH=main CI_COMMIT_SHA=sha "
	)
	kinds := map[Kind]string{Request: "request", Queued: "queued", Branch: "branch", Merged: "merged", Foreign: "foreign"}
	for _, tt := range []struct{ env, event, want string }{
		{"CI=true", "", "no job"},
		{"GITHUB_EVENT_NAME=pull_request GITHUB_SHA=merge", request, "GitHub request ..head for next [a] forge.gitHubPayload"},
		{"GITHUB_EVENT_NAME=pull_request_target" + token, request, "GitHub request ..head for next [a] *forge.gitHubAPI"},
		{"GITHUB_EVENT_NAME=pull_request GITEA_ACTIONS=true" + token, request, "Gitea or Forgejo request ..head for next [a] <nil>"},
		{"GITHUB_EVENT_NAME=pull_request", "{}", "names no change"},
		{"GITHUB_EVENT_NAME=push", "not JSON", "cannot read the event"},
		{"GITHUB_EVENT_NAME=merge_group" + token, queue, "GitHub queued base..head for main [] *forge.gitHubAPI"},
		{"GITHUB_EVENT_NAME=merge_group", queue, "GitHub merged base..head for main [] <nil>"},
		{"GITHUB_EVENT_NAME=push GITHUB_REF=refs/heads/work", `{"before": "old", ` + onMain + `}`, "GitHub branch ..HEAD for main [] <nil>"},
		{"GITHUB_EVENT_NAME=push GITHUB_REF=refs/heads/main", `{"before": "old", ` + onMain + `}`, "GitHub merged old..HEAD for main [] <nil>"},
		{"GITHUB_EVENT_NAME=push GITHUB_REF=refs/heads/main", `{"before": "0000", ` + onMain + `}`, "GitHub merged ..HEAD for main [] <nil>"},
		{"GITHUB_EVENT_NAME=push GITHUB_REF=refs/tags/v1", "{" + onMain + "}", "GitHub merged ..HEAD for main [] <nil>"},
		{"GITHUB_EVENT_NAME=workflow_dispatch GITHUB_REF=refs/heads/work", "{" + onMain + "}", "GitHub branch ..HEAD for main [] <nil>"},
		{"GITHUB_EVENT_NAME=issue_comment GITHUB_REF=refs/heads/main", "{" + onMain + "}", "GitHub foreign ..HEAD for main [] <nil>"},
		{gitLab + "CI_COMMIT_BRANCH=work CI_COMMIT_BEFORE_SHA=old", "", "GitLab branch ..sha for main [] <nil>"},
		{gitLab + "CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=old", "", "GitLab merged old..sha for main [] <nil>"},
		{gitLab + "CI_COMMIT_TAG=v1", "", "GitLab merged ..sha for main [] <nil>"},
		{gitLab + "CI_MERGE_REQUEST_DIFF_BASE_SHA=base CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=own CI_MERGE_REQUEST_LABELS=a,,b", "", "GitLab request base..own for main [a b] <nil>"},
		{gitLab + "CI_MERGE_REQUEST_IID=7 CI_PROJECT_ID=1 CI_JOB_TOKEN=t CI_API_V4_URL=http://127.0.0.1", "", "GitLab request ..sha for main [] *forge.gitLabAPI"},
	} {
		env := map[string]string{"GITHUB_EVENT_PATH": filepath.Join(t.TempDir(), "event.json")}
		if err := os.WriteFile(env["GITHUB_EVENT_PATH"], []byte(tt.event), 0o666); err != nil {
			t.Fatal(err)
		}
		for variable := range strings.FieldsSeq(tt.env) {
			name, value, _ := strings.Cut(variable, "=")
			env[name] = value
		}
		got := "no job"
		if job, err := Detect(func(name string) string { return env[name] }); err != nil {
			got = err.Error()
		} else if job != nil {
			got = fmt.Sprintf("%s %s %s..%s for %s %v %T", job.Forge, kinds[job.Kind], job.Base, job.Head, job.Target, job.Labels, job.Witness)
		}
		if !strings.Contains(got, tt.want) {
			t.Errorf("%s:\n got %s\nwant %s", tt.env, got, tt.want)
		}
	}
}
