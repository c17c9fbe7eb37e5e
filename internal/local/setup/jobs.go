package setup

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/templates"
)

const (
	workflowFile = ".github/workflows/guard.yml"
	pipelineFile = ".gitlab-ci.yml"
	// sourceLine starts the jobs, and records where they install guard from.
	sourceLine = "# Written by guard init --from "
)

// ParseSource reads URL@REV.
func ParseSource(text string) (templates.Source, error) {
	m := regexp.MustCompile(`^([\w/][\w.:/@~+%-]*)@(\w[\w./+-]*)$`).FindStringSubmatch(text)
	if m == nil || !strings.Contains(m[1], "/") && !strings.Contains(m[1], ":") || strings.HasSuffix(m[1], "//git") {
		return templates.Source{}, fmt.Errorf("--from takes a git repository and a revision, as in %s@%s", templates.DefaultSource.URL, templates.DefaultSource.Rev)
	}
	if regexp.MustCompile(`^https?://[^/]*@`).MatchString(text) {
		return templates.Source{}, fmt.Errorf("--from holds credentials, which would be committed: give the job access in another way")
	}
	return templates.Source{URL: m[1], Rev: m[2]}, nil
}

func (p *plan) forge() string {
	url, _ := p.Repo.Config("remote.origin.url")
	host := regexp.MustCompile(`^(?:\w+://)?[^/]*?(github|gitlab)`).FindStringSubmatch(url)
	switch {
	case p.Forge != "":
		return p.Forge
	case host != nil:
		return host[1]
	case exists(p.Path(pipelineFile)):
		return "gitlab"
	case exists(p.Path(".github")):
		return "github"
	}
	return ""
}

func (p *plan) jobs(runners ci.Runners) {
	const what = "the jobs guard, guard-verify and guard-e2e"
	forge := p.forge()
	if forge == "github" || p.Uninstall {
		p.edit(p.Path(workflowFile), what, 0o666, func(old string) (string, error) {
			return p.renew(workflowFile, old, runners, func(s templates.Source) string { return s.GitHub() + s.GitHubVerify() + s.GitHubE2E() }), nil
		})
	}
	if forge == "gitlab" || p.Uninstall {
		p.edit(p.Path(pipelineFile), what, 0o666, func(old string) (string, error) { return p.gitLab(old, runners) })
	}
	if forge == "" && !p.Uninstall {
		p.note("No CI job was written, since nothing shows the forge: run this again with --forge github, or --forge gitlab.")
	}
}

// renew returns the jobs that should take the place of old, which stay if the user has edited them.
func (p *plan) renew(name, old string, runners ci.Runners, jobs func(templates.Source) string) string {
	write := func(s templates.Source) string { return sourceLine + s.URL + "@" + s.Rev + "\n" + jobs(s) }
	first, _, _ := strings.Cut(old, "\n")
	recorded, _ := ParseSource(strings.TrimPrefix(first, sourceLine))
	switch own := gateJobs(runners); {
	case old != "" && old != write(recorded):
		if p.Uninstall || p.Source != recorded && p.Source.URL != "" {
			p.note("Kept the jobs in %s, which are not as guard init wrote them: edit them by hand.", name)
		}
		return old
	case p.Uninstall:
		return ""
	case old == "" && len(own) > 0 && p.Forge == "":
		p.note("No CI job was written, since %s already runs guard.", own[0].Entry.Path)
		return ""
	case old == "" && p.Source.URL == "":
		p.note("CI installs guard from %s. To use your own copy, or to pin a commit: guard init --from URL@REV", templates.DefaultSource.URL)
	}
	return write(cmp.Or(p.Source, recorded, templates.DefaultSource))
}

// stages returns the stages that a GitLab pipeline's own file declares.
func stages(text string) ([]string, error) {
	var pipeline struct{ Stages []string }
	err := yaml.Unmarshal([]byte(text), &pipeline)
	return pipeline.Stages, err
}

func (p *plan) gitLab(text string, runners ci.Runners) (string, error) {
	part := fence{"# guard: begin", "# guard: end"}
	_, old, _, err := part.cut(text)
	if err != nil || p.Uninstall && old == "" {
		return text, err
	}
	declared, err := stages(text)
	if err != nil {
		return "", err
	}
	stage := "test"
	if i := slices.IndexFunc(declared, func(s string) bool { return !strings.HasPrefix(s, ".") }); i >= 0 && !slices.Contains(declared, stage) {
		stage = declared[i]
	}
	jobs := p.renew(pipelineFile, old, runners, func(s templates.Source) string {
		return s.GitLab(stage) + s.GitLabVerify() + s.GitLabE2E()
	})
	if old == "" && jobs != "" && text != "" && !strings.Contains(text, "merge_request") {
		p.note("Nothing else in %s names merge requests. Make your test jobs run for them too, or guard's jobs alone decide whether one may merge.", pipelineFile)
	}
	if text, err = part.set(text, jobs); err != nil {
		return "", err
	}
	_, err = stages(text) // a job of the same name, for one
	return text, err
}
