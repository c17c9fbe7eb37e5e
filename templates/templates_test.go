package templates

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

var (
	fork   = Jobs{Source: Source{URL: "git@github.com:team/guard.git", Rev: "v1"}}
	mirror = Jobs{Source: Source{URL: "https://git.example.com/tools/guard copy", Rev: "1.10", Secret: true}, Go: "1.27", Module: "api/go.mod", Branch: "trunk", Stage: "on"}
	folder = Jobs{Source: Source{URL: "./tools/guard"}, Go: "1.18", Module: "go.mod"}
)

func TestFilesHoldTheChoices(t *testing.T) {
	for name, tt := range map[string]struct {
		text, want string
		count      int
	}{
		"action":             {fork.GitHub(), "- uses: team/guard@v1\n", 2},
		"action for E2E":     {fork.GitHubE2E(), "- uses: team/guard@v1\n", 1},
		"no action":          {mirror.GitHub(), "GUARD_SOURCE: https://git.example.com/tools/guard copy\n  GUARD_REV: \"1.10\"\n", 1},
		"one job saves":      {mirror.GitHub(), "actions/cache/save", 1},
		"E2E never saves":    {mirror.GitHubE2E(), "actions/cache/save", 0},
		"no needless secret": {folder.GitHub(), "secrets.", 0},
		"the project's Go":   {mirror.GitHub(), "go-version-file: api/go.mod\n", 1},
		"too old a Go":       {folder.GitHub(), "go-version-file", 0},
		"protected folder":   {folder.GitHubTarget(), "GUARD_REV: ${{ github.event.repository.default_branch }}\n", 1},
		"default branch":     {mirror.GitHubCache(), `branches: ["trunk"]`, 1},
		"gitlab":             {mirror.GitLab() + mirror.GitLabE2E(), "GUARD_SOURCE='https://git.example.com/tools/guard copy' GUARD_REV=1.10\n", 1},
		"stage":              {mirror.GitLab(), "\n  stage: \"on\"\n", 1},
		"image":              {mirror.GitLab(), "\n  image: golang:1.27\n", 1},
		"one job pushes":     {mirror.GitLab() + mirror.GitLabE2E() + mirror.GitLabProtected(), "pull-push", 1},
	} {
		t.Run(name, func(t *testing.T) {
			if strings.Count(tt.text, tt.want) != tt.count || strings.Contains(tt.text, "/testguard") {
				t.Errorf("want %q %d times, and not the default source, in:\n%s", tt.want, tt.count, tt.text)
			}
			if err := yaml.Unmarshal([]byte(tt.text), new(map[string]any)); err != nil {
				t.Error(err)
			}
		})
	}
}

// The file to copy repeats the pieces in the folder install.
func TestGitLabFileHoldsTheScript(t *testing.T) {
	if script := indent(DefaultSource.gitLabScript(), 6); !strings.Contains(file("gitlab.yml"), script) {
		t.Errorf("the before_script in gitlab.yml must be:\n%s", script)
	}
}

func TestWorkflowsPassActionlint(t *testing.T) {
	actionlint, err := exec.LookPath("actionlint")
	if err != nil {
		t.Skip("actionlint is not on PATH")
	}
	for _, jobs := range []Jobs{{}, fork, mirror, folder} {
		for _, text := range []string{jobs.GitHub(), jobs.GitHubE2E(), jobs.GitHubCache(), jobs.GitHubTarget()} {
			workflow := filepath.Join(t.TempDir(), "guard.yml")
			if err := os.WriteFile(workflow, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
			if out, err := exec.Command(actionlint, workflow).CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", jobs.Source, err, out)
			}
		}
	}
}
