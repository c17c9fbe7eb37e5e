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
	coverageSettings
	taskFile // from here on, people start them
	makeFile
	shellScript
	included // read only when another file refers to it
	opaque   // not read, but a step may run it or take its settings from it
)

// entryFolders are searched for entries.
var entryFolders = []string{".", ".github", ".github/workflows", ".circleci", ".buildkite", ".githooks", ".husky", ".claude", ".codex", ".gemini", ".cursor", ".github/hooks"}

// agentSettings list the hooks of coding agents.
var agentSettings = []string{".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json", ".cursor/hooks.json", ".github/hooks/guard.json"}

// ScriptFolders are where projects usually keep the Makefiles and scripts that people run.
var ScriptFolders = []string{".", "scripts", "script", "hack", "ci", ".ci", "bin", "build", "tools", "test"}

func formatOf(name string) format {
	dir, base, ext := path.Dir(name), path.Base(name), path.Ext(name)
	stem, isYAML := strings.TrimSuffix(base, ext), ext == ".yml" || ext == ".yaml"
	top, _, _ := strings.Cut(dir, "/")
	switch {
	case ext == ".go" && base != "magefile.go", slices.ContainsFunc(strings.Split(dir, "/"), func(s string) bool { return s == "vendor" || s == "testdata" || s == "node_modules" }):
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
	case isYAML && isAboutCoverage(base) && slices.Contains(entryFolders, dir):
		return coverageSettings
	case base == "pre-commit" || base == "pre-push":
		return hookScript
	case slices.Contains(makefileNames, base):
		return makeFile
	case ext == ".sh" || ext == ".bash":
		return shellScript
	case ext == ".mk" || ext == ".make" || stem == "Makefile", isYAML && (stem == "action" || isCIPath(name) || dir == ".github" && stem != "dependabot"):
		return included
	case ext == "" && base == strings.ToLower(base) && (slices.Contains(ScriptFolders, path.Base(dir)) || isCIPath(name)):
		return shellScript
	case ext == ".env", strings.EqualFold(base, "justfile"), base == "magefile.go", isYAML && strings.Contains(stem, "compose"):
		return opaque
	case isAboutCoverage(base) && ext != ".md", slices.Contains(helperExtensions, ext) && (slices.Contains(ScriptFolders[1:], top) || top == ".github"):
		return opaque
	}
	return notRunner
}

// helperExtensions are those of the programs and lists that scripts lean on.
var helperExtensions = []string{".py", ".ps1", ".pl", ".rb", ".js", ".mjs", ".awk", ".txt"}

func isCIPath(name string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("/.-_", r) }), func(word string) bool {
		return slices.Contains([]string{"ci", "gitlab", "pipeline", "pipelines"}, word)
	})
}

// MayRun reports whether, going by its path, a file may have a part in running the tests or guard.
func MayRun(name string) bool { return formatOf(name) != notRunner }

// IsMakefile reports whether make reads the file at name without being told to.
func IsMakefile(name string) bool { return slices.Contains(makefileNames, path.Base(name)) }

// IsWorkflow reports whether the file at name is a workflow of GitHub Actions.
func IsWorkflow(name string) bool { return formatOf(name) == githubWorkflow }
