package setup

import (
	"cmp"
	"context"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/local/e2e"
	"github.com/testguard/testguard/templates"
)

// A Forge is where a project's CI runs.
type Forge string

// The forges.
const (
	GitHub Forge = "github"
	GitLab Forge = "gitlab"
)

const (
	workflows     = ".github/workflows/"
	workflowFile  = workflows + "guard.yml"
	pipelineFile  = ".gitlab-ci.yml"
	protectedFile = ".gitlab/guard-protected.yml"
)

var jobsPart = fence{"# guard: begin", "# guard: end"}

func (p *plan) forge() Forge {
	url, _ := p.Repo.Config("remote.origin.url")
	host := regexp.MustCompile(`^(?:\w+://)?[^/]*?(github|gitlab)`).FindStringSubmatch(url)
	switch {
	case p.Forge != "":
		return p.Forge
	case host != nil:
		return Forge(host[1])
	case exists(p.Path(pipelineFile)):
		return GitLab
	case exists(p.Path(".github")):
		return GitHub
	}
	return ""
}

// writtenJobs returns the jobs that guard init wrote for a forge, as they are now.
func writtenJobs(l *local.Loop, forge Forge) string {
	data, _ := readRegular(l.Path(map[Forge]string{GitHub: workflowFile, GitLab: pipelineFile}[forge])) // Editing the file reports an error.
	text := withLF(strings.TrimPrefix(string(data), "\ufeff"))
	if forge == GitLab {
		_, text, _, _ = jobsPart.cut(text)
	}
	return text
}

func (p *plan) jobs(ctx context.Context, runners ci.Runners) {
	forge := p.forge()
	old := writtenJobs(p.Loop, forge)
	recorded, untouched := unstamp(old)
	asksForJobs := p.Forge != "" || p.Protected
	switch own := gateJobs(runners); {
	case p.Uninstall:
		p.gitHub(templates.Jobs{}, false, false)
		p.gitLab(templates.Jobs{}, false)
		return
	case forge == "":
		p.note("No CI job was written, since nothing shows the forge: run this again with --forge github, or --forge gitlab.")
		return
	case old == "" && len(own) > 0 && !asksForJobs:
		p.note("No CI job was written, since %s already runs guard.", own[0].Entry.Path)
		return
	}
	jobs := p.choices(cmp.Or(p.source, recorded, templates.DefaultSource))
	fetch := sync.OnceValue(func() reach { return tryFetch(ctx, p.Loop, jobs.Source) })
	// Only --from settles how GitHub's jobs get a source, so that a plain run does not turn on today's network.
	if p.source.URL != "" && forge == GitHub {
		jobs.Source.Secret = fetch().private && !sharesOwner(p.Loop, jobs.Source)
	}
	// A job that is there stays, since it may be a required check.
	deposits, _ := e2e.Read(p.Root) // guard doctor reports a broken list.
	withE2E := untouched && strings.Contains(old, "guard-e2e:") || len(deposits) > 0 && !runsE2E(runners)
	planned := len(p.edits)
	if forge == GitHub {
		p.gitHub(jobs, old == "" || untouched, withE2E)
	} else {
		p.gitLab(jobs, withE2E)
	}
	if len(p.edits) == planned { // guard doctor checks the jobs that stay.
		return
	}
	if forge == GitLab && p.Approvers == nil && lacksApprovers(p.Settings.Approval) {
		p.note("%s", proposeApprovers(p.Loop))
	}
	found := fetch()
	if found.err != nil {
		p.note("Warning: the jobs will fail, since guard's source %s cannot be reached (%v).", jobs.Source, found.err)
		p.note("To mend that, %s.", otherSources)
	}
	if access := found.access(jobs.Source, forge); access != "" && (found.err == nil || p.source.URL != "") {
		p.note("The jobs build guard from %s. %s", jobs.Source, access)
	}
}

// sharesOwner reports whether GitHub can share a private source with this repository as an action.
func sharesOwner(l *local.Loop, source templates.Source) bool {
	url, _ := l.Repo.Config("remote.origin.url")
	return source.OnGitHub() != "" && strings.EqualFold(path.Dir(source.OnGitHub()), path.Dir(templates.Source{URL: url}.OnGitHub()))
}

// choices finds the project's own Go, in its workspace or else its topmost module, and its default branch.
func (p *plan) choices(source templates.Source) templates.Jobs {
	jobs := templates.Jobs{Source: source}
	candidates := []string{"go.work"}
	modules := modulesOf(p.Loop)
	slices.SortStableFunc(modules, func(a, b string) int { return len(a) - len(b) })
	for _, dir := range modules {
		if !source.IsFolder() || !gotool.Within(dir, path.Clean(source.URL)) {
			candidates = append(candidates, path.Join(dir, "go.mod"))
		}
	}
	for _, name := range candidates {
		text, _ := os.ReadFile(p.Path(name)) // Without it, the runner's Go is used.
		lines := regexp.MustCompile(`(?m)^(?:go +|toolchain +go)(1\.\d+)`).FindAllSubmatch(text, -1)
		if _, notIgnored := p.Git("check-ignore", "--quiet", "--", p.Path(name)); len(lines) > 0 && notIgnored != nil {
			jobs.Module, jobs.Go = name, string(lines[len(lines)-1][1])
			break
		}
	}
	head, _ := p.Git("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
	jobs.Branch = strings.TrimPrefix(head, "refs/remotes/origin/")
	return jobs
}

// renew returns the jobs that should take the place of old, which stay if the user has edited them.
func (p *plan) renew(name, old string, source templates.Source, jobs string) string {
	switch recorded, untouched := unstamp(old); {
	case old != "" && !untouched:
		if p.Uninstall || p.source.URL != "" && p.source.String() != recorded.String() {
			p.note("Kept the jobs in %s, which are not as guard init wrote them: edit them by hand.", name)
		}
		return old
	case p.Uninstall:
		return ""
	}
	return stamp(source, jobs)
}

// ownFile plans a file that is wholly guard's. One that is there is renewed, wanted or not.
func (p *plan) ownFile(name, what string, wanted bool, source templates.Source, jobs string) {
	if wanted || exists(p.Path(name)) {
		p.edit(p.Path(name), what, 0o666, func(old string) (string, error) { return p.renew(name, old, source, jobs), nil })
	}
}

func (p *plan) gitHub(jobs templates.Jobs, whole, withE2E bool) {
	p.ownFile(workflowFile, "the jobs guard and guard-verify", whole, jobs.Source, jobs.GitHub())
	p.ownFile(workflows+"guard-cache.yml", "the job that builds guard once for all pull requests", whole, jobs.Source, jobs.GitHubCache())
	p.gitHubE2E(jobs, withE2E)
	p.ownFile(workflows+"guard-target.yml", "the job guard-target, which a pull request cannot edit", p.Protected, jobs.Source, jobs.GitHubTarget())
	if p.Protected && !p.Uninstall {
		p.note("Once that is merged, make guard-target a required check. In a public repository, an administrator must first allow pull_request_target.")
	}
}

func (p *plan) gitHubE2E(jobs templates.Jobs, wanted bool) {
	p.ownFile(workflows+"guard-e2e.yml", "the job guard-e2e", wanted, jobs.Source, jobs.GitHubE2E())
}

func (p *plan) gitLab(jobs templates.Jobs, withE2E bool) {
	what, more := "the jobs guard and guard-verify", ""
	if withE2E {
		what, more = "the jobs guard, guard-verify and guard-e2e", jobs.GitLabE2E()
	}
	p.edit(p.Path(pipelineFile), what, 0o666, func(text string) (string, error) { return p.intoPipeline(text, jobs, more) })
	jobs.Stage = "test"
	p.ownFile(protectedFile, "a CI file to keep in another project", p.Protected, jobs.Source, jobs.GitLab()+more+jobs.GitLabProtected())
	if p.Protected && !p.Uninstall {
		p.note("Copy %s to a project that authors cannot push to. Then name it under Settings, CI/CD, General pipelines, as in guard-protected.yml@group/project.", protectedFile)
	}
}

func modulesOf(l *local.Loop) []string {
	out, _ := l.Git("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", "*go.mod")
	return gotool.Modules(strings.Split(out, "\x00"))
}
