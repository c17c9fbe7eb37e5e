// Package templates holds the CI files that run guard. Each can be copied as it
// is; guard init writes them with the repository's own choices. The folder
// install holds the pieces of the script that gets guard, which the action shares.
package templates

import (
	"cmp"
	"embed"
	"go/version"
	"slices"
	"strconv"
	"strings"
)

//go:embed *.yml install
var files embed.FS

// Jobs are the choices that the files leave open. The zero value gives the files as they are.
type Jobs struct {
	Source Source
	// Go is the version that Module, the project's go.mod or go.work, asks for.
	Go, Module string
	Branch     string // the default one
	Stage      string // on GitLab
}

// GitHub returns the workflow with the jobs guard and guard-verify.
func (j Jobs) GitHub() string {
	return j.workflow(file("github.yml") + "\n" + file("github-verify.yml"))
}

// GitHubE2E returns the workflow for guard e2e.
func (j Jobs) GitHubE2E() string { return j.workflow(file("github-e2e.yml")) }

// GitHubTarget returns the workflow that a pull request cannot edit. It builds a
// folder from the default branch, since the request's author may own its target.
func (j Jobs) GitHubTarget() string {
	return strings.Replace(j.workflow(file("github-target.yml")), targetBranch, "${{ github.event.repository.default_branch }}", 1)
}

// GitHubCache returns the workflow that builds guard on the default branch.
func (j Jobs) GitHubCache() string {
	text := j.workflow(file("github-cache.yml"))
	if slices.Contains([]string{"", "main", "master"}, j.Branch) {
		return text
	}
	return strings.Replace(text, "[main, master]", "["+strconv.Quote(j.Branch)+"]", 1)
}

func (j Jobs) workflow(text string) string {
	source := cmp.Or(j.Source, DefaultSource)
	const setUpGo = "      - uses: actions/setup-go@v6\n        with:\n          go-version-file: go.mod\n          cache: false\n"
	swaps := []string{"\njobs:\n", source.gitHubEnv() + "\njobs:\n"}
	switch {
	case j == Jobs{}:
	case j.language() == "": // The runner's Go will do.
		swaps = append(swaps, setUpGo, "")
	default:
		swaps = append(swaps, "go-version-file: go.mod", "go-version-file: "+scalar(j.Module))
	}
	for _, args := range []string{"verify", "e2e", "--version", ""} { // The last is a prefix of the others.
		swaps = append(swaps, DefaultSource.gitHubSteps(args), source.gitHubSteps(args))
	}
	return strings.NewReplacer(swaps...).Replace(text)
}

// language returns the project's Go as in "1.26", or "" for one too old to fetch the Go that guard needs.
func (j Jobs) language() string {
	if version.Compare("go"+j.Go, "go1.21") < 0 {
		return ""
	}
	return strings.TrimPrefix(version.Lang("go"+j.Go), "go")
}

// GitLab returns the jobs guard and guard-verify. Other jobs get guard on their PATH with "extends: .guard".
func (j Jobs) GitLab() string {
	return strings.NewReplacer(
		"stage: .post", "stage: "+scalar(cmp.Or(j.Stage, ".post")),
		"golang:1.26", "golang:"+cmp.Or(j.language(), "1.26"),
		indent(DefaultSource.gitLabScript(), 6), indent(cmp.Or(j.Source, DefaultSource).gitLabScript(), 6),
	).Replace(file("gitlab.yml")) + "\n" + file("gitlab-verify.yml")
}

// GitLabE2E returns the job for guard e2e, to append to GitLab's.
func (Jobs) GitLabE2E() string { return "\n" + file("gitlab-e2e.yml") }

// GitLabProtected returns the job that runs the project's own pipeline, to append
// to GitLab's in a file that is kept in another project.
func (Jobs) GitLabProtected() string { return "\n" + file("gitlab-protected.yml") }

// file returns an embedded file, and undoes a Windows checkout of it.
func file(name string) string {
	text, err := files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
