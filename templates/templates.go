// Package templates holds the CI files that run guard. Each can be copied as it
// is; guard init writes them with the repository's own choices.
package templates

import (
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	//go:embed github.yml
	gitHub string
	//go:embed github-verify.yml
	gitHubVerify string
	//go:embed github-e2e.yml
	gitHubE2E string
	//go:embed gitlab.yml
	gitLab string
	//go:embed gitlab-verify.yml
	gitLabVerify string
	//go:embed gitlab-e2e.yml
	gitLabE2E string
)

// A Source is where CI installs guard from.
type Source struct {
	URL string // of a git repository
	Rev string // a branch, a tag or a full commit id
}

// DefaultSource is the one that the files name.
var DefaultSource = Source{URL: "https://github.com/testguard/testguard", Rev: "main"}

// GitHub returns the workflow. Its jobs come last, so that more can be appended.
func (s Source) GitHub() string { return s.gitHubJobs(gitHub) }

// GitHubVerify returns the job for guard verify, to append to the workflow.
func (s Source) GitHubVerify() string { return "\n" + s.gitHubJobs(gitHubVerify) }

// GitHubE2E returns the job for guard e2e, to append to the workflow.
func (s Source) GitHubE2E() string { return "\n" + s.gitHubJobs(gitHubE2E) }

// GitLab returns the job in the given stage. Other jobs get guard on their PATH with "extends: .guard".
func (s Source) GitLab(stage string) string {
	return strings.NewReplacer(
		"stage: .post", "stage: "+stage,
		indent(DefaultSource.install(), 6), indent(s.install(), 6),
	).Replace(withLF(gitLab))
}

// GitLabVerify returns the job for guard verify, to append to GitLab's.
func (Source) GitLabVerify() string { return "\n" + withLF(gitLabVerify) }

// GitLabE2E returns the job for guard e2e, to append to GitLab's.
func (Source) GitLabE2E() string { return "\n" + withLF(gitLabE2E) }

// gitHubSteps returns a job's steps that install and run guard, with arguments separated by spaces.
func (s Source) gitHubSteps(args string) string {
	if m := regexp.MustCompile(`^(?:https://|ssh://git@|git@)?github\.com[/:]([\w.-]+/[\w.-]+?)(?:\.git)?/?$`).FindStringSubmatch(s.URL); m != nil {
		steps := fmt.Sprintf("- uses: %s@%s\n", m[1], s.Rev)
		if args != "" {
			steps += "  with:\n    args: " + args + "\n"
		}
		return indent(steps, 6)
	}
	// Only a repository on GitHub can serve as an action.
	script := s.install() + strings.TrimSpace("guard "+args) + "\n"
	return indent("- uses: actions/setup-go@v6\n  with:\n    go-version: stable\n"+
		"- run: |\n"+indent(script, 4)+"  env:\n    GITHUB_TOKEN: ${{ github.token }}\n", 6)
}

func (s Source) gitHubJobs(text string) string {
	return strings.NewReplacer(
		DefaultSource.gitHubSteps("verify"), s.gitHubSteps("verify"),
		DefaultSource.gitHubSteps("e2e"), s.gitHubSteps("e2e"),
		DefaultSource.gitHubSteps(""), s.gitHubSteps(""),
	).Replace(withLF(text))
}

// install returns the shell commands that put guard on the PATH.
func (s Source) install() string {
	return `source=$(mktemp -d)
git -C "$source" init -q
git -C "$source" fetch -q --depth=1 ` + quote(s.URL) + " " + quote(s.Rev) + ` || exit 75
git -C "$source" checkout -q FETCH_HEAD
GOFLAGS='' GOWORK=off GOBIN="$source/bin" go install -C "$source" ./cmd/guard
export PATH="$source/bin:$PATH"
`
}

func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // It fails only on a NUL, which no argument can hold.
	return quoted
}

func indent(lines string, spaces int) string {
	var b strings.Builder
	for line := range strings.Lines(lines) {
		b.WriteString(strings.Repeat(" ", spaces) + line)
	}
	return b.String()
}

// withLF undoes a Windows checkout of the embedded files.
func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
