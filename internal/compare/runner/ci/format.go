package ci

import (
	"path"
	"slices"
	"strings"
)

// A format is a kind of file in which running can start.
type format uint8

const (
	notRunner format = iota
	githubWorkflow
	gitlabPipeline
	otherPipeline
	hookList
	hookScript
	taskFile // from here on, people start them
	makeFile
	shellScript
	included // read only when another file refers to it
)

// entryFolders are searched for entries.
var entryFolders = []string{".", ".github/workflows", ".circleci", ".buildkite", ".githooks", ".husky", ".claude", ".codex", ".gemini", ".cursor", ".github/hooks"}

// agentSettings list the hooks of coding agents.
var agentSettings = []string{".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json", ".cursor/hooks.json", ".github/hooks/guard.json"}

// ScriptFolders are where projects usually keep the Makefiles and scripts that people run.
var ScriptFolders = []string{".", "scripts", "script", "hack", "ci", ".ci", "bin", "build", "tools", "test"}

func formatOf(name string) format {
	dir, base, ext := path.Dir(name), path.Base(name), path.Ext(name)
	stem, isYAML := strings.TrimSuffix(base, ext), ext == ".yml" || ext == ".yaml"
	switch {
	case ext == ".go", slices.ContainsFunc(strings.Split(dir, "/"), func(s string) bool { return s == "vendor" || s == "testdata" || s == "node_modules" }):
		return notRunner
	case isYAML && dir == ".github/workflows":
		return githubWorkflow
	case name == ".gitlab-ci.yml":
		return gitlabPipeline
	case isYAML && (dir == ".circleci" || dir == ".buildkite" || slices.Contains([]string{".travis", ".drone", ".woodpecker", "azure-pipelines", "bitbucket-pipelines"}, stem)):
		return otherPipeline
	case isYAML && strings.EqualFold(stem, "Taskfile"):
		return taskFile
	case isYAML && slices.Contains([]string{".pre-commit-config", "lefthook", ".lefthook"}, stem), slices.Contains(agentSettings, name):
		return hookList
	case base == "pre-commit" || base == "pre-push":
		return hookScript
	case slices.Contains(makefileNames, base):
		return makeFile
	case ext == ".sh" || ext == ".bash":
		return shellScript
	case ext == ".mk" || ext == ".make" || stem == "Makefile", isYAML && (stem == "action" || isCIPath(name)):
		return included
	case ext == "" && base == strings.ToLower(base) && (slices.Contains(ScriptFolders, path.Base(dir)) || isCIPath(name)):
		return shellScript
	}
	return notRunner
}

func isCIPath(name string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("/.-_", r) }), func(word string) bool {
		return slices.Contains([]string{"ci", "gitlab", "pipeline", "pipelines"}, word)
	})
}

// MayRun reports whether, going by its path, a file may have a part in running the tests or guard.
func MayRun(name string) bool { return formatOf(name) != notRunner }

// IsWorkflow reports whether the file at name is a workflow of GitHub Actions.
func IsWorkflow(name string) bool { return formatOf(name) == githubWorkflow }
