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
	isBorrowed := slices.ContainsFunc(strings.Split(dir, "/"), func(s string) bool { return isAny(s, "vendor", "testdata", "node_modules") })
	isPlainName := ext == "" && base == strings.ToLower(base)
	isAmongScripts := slices.Contains(ScriptFolders[1:], top) || top == ".github"
	switch {
	case ext == ".go" && base != "magefile.go", isBorrowed:
		return notRunner
	case isYAML:
		return formatOfYAML(name, dir, stem)
	case slices.Contains(agentSettings, name):
		return hookList
	case base == "pre-commit" || base == "pre-push":
		return hookScript
	case slices.Contains(makefileNames, base):
		return makeFile
	case ext == ".sh" || ext == ".bash":
		return shellScript
	case ext == ".mk" || ext == ".make" || stem == "Makefile":
		return included
	case isPlainName && (slices.Contains(ScriptFolders, path.Base(dir)) || isCIPath(name)):
		return shellScript
	case ext == ".env", strings.EqualFold(base, "justfile"), base == "magefile.go":
		return opaque
	case isAboutCoverage(base) && ext != ".md", isAmongScripts && slices.Contains(helperExtensions, ext):
		return opaque
	}
	return notRunner
}

func formatOfYAML(name, dir, stem string) format {
	switch {
	case dir == ".github/workflows":
		return githubWorkflow
	case name == ".gitlab-ci.yml":
		return gitlabPipeline
	case isAny(dir, ".circleci", ".buildkite"), isAny(stem, ".travis", ".drone", ".woodpecker", "azure-pipelines", "bitbucket-pipelines"):
		return otherPipeline
	case strings.EqualFold(stem, "Taskfile"):
		return taskFile
	case isAny(stem, ".pre-commit-config", "lefthook", ".lefthook"):
		return hookList
	case isAboutCoverage(stem) && slices.Contains(entryFolders, dir):
		return coverageSettings
	case isAny(stem, "action", "Makefile"), isCIPath(name), dir == ".github" && stem != "dependabot":
		return included
	case strings.Contains(stem, "compose"), isAboutCoverage(stem):
		return opaque
	}
	return notRunner
}

// isEntry reports whether running starts at a file of this format. Those that people start count only where they are asked for.
func (f format) isEntry(isAskedFor bool) bool {
	if f >= taskFile {
		return f < included && isAskedFor
	}
	return f != notRunner
}

// helperExtensions are those of the programs and lists that scripts lean on.
var helperExtensions = []string{".py", ".ps1", ".pl", ".rb", ".js", ".mjs", ".awk", ".txt"}

func isCIPath(name string) bool {
	return slices.ContainsFunc(SplitAt(name, "/.-_"), func(word string) bool {
		return isAny(word, "ci", "gitlab", "pipeline", "pipelines")
	})
}

// MayRun reports whether, going by its path, a file may have a part in running the tests or guard.
func MayRun(name string) bool { return formatOf(name) != notRunner }

// IsMakefile reports whether make reads the file at name without being told to.
func IsMakefile(name string) bool { return slices.Contains(makefileNames, path.Base(name)) }

// IsWorkflow reports whether the file at name is a workflow of GitHub Actions.
func IsWorkflow(name string) bool { return formatOf(name) == githubWorkflow }
