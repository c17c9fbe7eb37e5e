package templates

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestFilesNameTheSource(t *testing.T) {
	fork := Source{URL: "git@github.com:team/guard.git", Rev: "v1"}
	mirror := Source{URL: "https://git.example.com/tools/guard copy", Rev: "v2"}
	for name, tt := range map[string]struct {
		text, want string
		count      int
	}{
		"action":    {fork.GitHub() + fork.GitHubVerify() + fork.GitHubE2E(), "- uses: team/guard@v1\n", 3},
		"no action": {mirror.GitHub() + mirror.GitHubVerify() + mirror.GitHubE2E(), "--depth=1 'https://git.example.com/tools/guard copy' v2 ", 3},
		"gitlab":    {mirror.GitLab("test") + mirror.GitLabVerify() + mirror.GitLabE2E(), "--depth=1 'https://git.example.com/tools/guard copy' v2 ", 1},
		"stage":     {fork.GitLab("test"), "\n  stage: test\n", 1},
	} {
		t.Run(name, func(t *testing.T) {
			if strings.Count(tt.text, tt.want) != tt.count || strings.Contains(tt.text, "testguard") {
				t.Errorf("want %q %d times, and not the default source, in:\n%s", tt.want, tt.count, tt.text)
			}
			if err := yaml.Unmarshal([]byte(tt.text), new(yaml.Node)); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestWorkflowsPassActionlint(t *testing.T) {
	actionlint, err := exec.LookPath("actionlint")
	if err != nil {
		t.Skip("actionlint is not on PATH")
	}
	for _, source := range []Source{DefaultSource, {URL: "https://git.example.com/guard", Rev: "v2"}} {
		workflow := filepath.Join(t.TempDir(), "guard.yml")
		if err := os.WriteFile(workflow, []byte(source.GitHub()+source.GitHubVerify()+source.GitHubE2E()), 0o644); err != nil {
			t.Fatal(err)
		}
		if out, err := exec.Command(actionlint, workflow).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", source.URL, err, out)
		}
	}
}
