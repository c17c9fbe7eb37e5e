package setup

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/local/e2e"
	"github.com/testguard/testguard/internal/settings"
	"github.com/testguard/testguard/templates"
)

func (d *doctor) checkCI(ctx context.Context, runners ci.Runners) {
	jobs := gateJobs(runners)
	if len(jobs) == 0 {
		d.problem("CI", "no job runs guard", "guard init")
		return
	}
	i := max(0, slices.IndexFunc(jobs, func(c *ci.Command) bool { what, _ := d.flaw(c); return what == "" }))
	job := fmt.Sprintf("the job %s in %s", jobs[i].Entry.Name, jobs[i].Entry.Path)
	if what, fix := d.flaw(jobs[i]); what != "" {
		d.problem("CI", job+" "+what, fix)
	} else {
		d.ok("CI", "%s runs on every change", job)
	}
	d.checkSource(ctx, jobs[i])
	if jobs[i].Entry.Path == pipelineFile && lacksApprovers(d.Settings.Approval) {
		d.Say("note     approval: %s", proposeApprovers(&d.Loop))
	}
	deposits, err := e2e.Read(d.Root)
	if err != nil {
		d.problem("E2E", err.Error(), "correct "+settings.DepositsFile)
	} else if len(deposits) > 0 && !runsE2E(runners) {
		d.problem("CI", "no job runs the deposited E2E tests", "guard init, or add a job that runs guard e2e")
	}
}

// flaw says why a job would not stop a change, and how to mend that.
func (d *doctor) flaw(c *ci.Command) (what, fix string) {
	text, _ := os.ReadFile(d.Path(c.Entry.Path))
	switch {
	case c.When < ci.Sometimes:
		return "can never run on a proposed change (" + c.Condition + ")", "make the workflow and the job run for pull or merge requests"
	case c.When < ci.Always:
		return "runs only sometimes (" + c.Condition + ")", "remove the condition"
	case len(c.Changes) > 0:
		return "runs only for changes to " + c.Changes.String(), "remove the path filter"
	case c.Ignored != "":
		return "cannot fail (" + c.Ignored + ")", "let guard's exit status fail the job"
	case c.Entry.Path == pipelineFile:
		return d.stageFlaw(string(text), c.Entry.Name)
	case strings.HasPrefix(c.Entry.Path, ".github/") && !strings.Contains(string(text), "labeled"):
		return "does not run again when the approval label is added", "add labeled and unlabeled to on.pull_request.types"
	}
	return "", ""
}

// stageFlaw finds the stages in which GitLab never starts a job.
func (d *doctor) stageFlaw(text, name string) (what, fix string) {
	p, err := readPipeline(os.DirFS(d.Root), text)
	if err != nil {
		return "is in a file that GitLab refuses (" + err.Error() + ")", "correct " + pipelineFile
	}
	declared, certain := p.stages()
	stage := p.stageOf(name)
	isKnown := stage != "" && certain && !strings.Contains(stage+strings.Join(declared, ""), "$[[") // which stands for an input
	switch {
	case stage == ".pre" || stage == ".post":
		if !p.partial && !p.namesMergeRequests() {
			return "can never run: GitLab makes no pipeline whose only jobs are in " + stage, "give it an ordinary stage, such as test"
		}
	case isKnown && !slices.Contains(declared, stage):
		return "can never run: its stage, " + stage + ", is not in stages", "give it one of these: " + strings.Join(declared, ", ")
	}
	return "", ""
}

// checkSource fetches what a job builds guard from, if that can be told.
func (d *doctor) checkSource(ctx context.Context, job *ci.Command) {
	forge := GitHub
	if job.Entry.Path == pipelineFile {
		forge = GitLab
	}
	text, _ := os.ReadFile(d.Path(job.Path)) // It was read a moment ago.
	source := templates.Source{URL: job.Env["GUARD_SOURCE"], Rev: job.Env["GUARD_REV"], Secret: forge == GitLab || bytes.Contains(text, []byte("secrets."))}
	if action, ok := strings.CutPrefix(job.Text, "uses: "); ok {
		if m := regexp.MustCompile(`uses: *['"]?` + regexp.QuoteMeta(action) + `@([^\s'"]+)`).FindSubmatch(text); m != nil {
			source = templates.Source{URL: "https://github.com/" + action, Rev: string(m[1])}
		}
	} else if source.URL == "" {
		source, _ = unstamp(writtenJobs(&d.Loop, forge))
	}
	if source.IsFolder() {
		source.Rev = ""
	}
	if source.URL == "" || ci.IsUnresolved(source.String()) {
		d.ok("source", "not checked, since the job gets guard in a way of its own")
		return
	}
	hasAccess := source.Secret || source.IsAction() && sharesOwner(&d.Loop, source)
	switch found := tryFetch(ctx, &d.Loop, source); {
	case found.err != nil:
		d.problem("source", fmt.Sprintf("the jobs build guard from %s, which cannot be reached (%v)", source, found.err), otherSources)
	case found.private && !hasAccess:
		d.problem("source", fmt.Sprintf("%s is private, and the jobs have no credentials for it", source), local.Shell("guard", "init", "--from", source.String()))
	default:
		d.ok("source", "%s", strings.TrimSpace(source.String()+" can be reached. "+found.access(source, forge)))
	}
	if comparesCopy(d.Settings, source) {
		d.Say("note     source: guard compares the tests in its own copy too. To exclude them: %s", local.Shell("guard", "init", "--from", source.String()))
	}
}

func runsE2E(runners ci.Runners) bool {
	return slices.ContainsFunc(runners.Of(ci.Guard), func(c *ci.Command) bool {
		return c.Entry.Kind == ci.Job && c.When >= ci.AfterMerge && slices.Contains(c.Args, "e2e")
	})
}

// gateJobs returns the CI commands that give guard's verdict: plain guard, or else guard verify, which includes it.
func gateJobs(runners ci.Runners) []*ci.Command {
	jobs := func(not ...string) []*ci.Command {
		return slices.DeleteFunc(runners.Of(ci.Guard), func(c *ci.Command) bool {
			return c.Entry.Kind != ci.Job || slices.ContainsFunc(c.Args, func(arg string) bool { return slices.Contains(not, arg) })
		})
	}
	others := []string{"e2e", "test", "replay", "doctor", "explain", "hook", "init", "version", "--version"}
	if plain := jobs(append(others, "verify")...); len(plain) > 0 {
		return plain
	}
	return jobs(others...)
}
