package setup

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/local/e2e"
	"github.com/testguard/testguard/internal/settings"
)

func (d *doctor) checkCI(runners ci.Runners) {
	jobs := gateJobs(runners)
	if len(jobs) == 0 {
		d.problem("CI", "no job runs guard", "guard init")
		return
	}
	i := max(0, slices.IndexFunc(jobs, func(c ci.Command) bool { what, _ := d.flaw(c); return what == "" }))
	job := fmt.Sprintf("the job %s in %s", jobs[i].Entry.Name, jobs[i].Entry.Path)
	if what, fix := d.flaw(jobs[i]); what != "" {
		d.problem("CI", job+" "+what, fix)
	} else {
		d.ok("CI", "%s runs on every change", job)
	}
	deposits, err := e2e.Read(d.Root)
	if err != nil {
		d.problem("E2E", err.Error(), "correct "+settings.DepositsFile)
	} else if len(deposits) > 0 && !slices.ContainsFunc(runners.Of(ci.Guard), func(c ci.Command) bool {
		return c.Entry.Kind == ci.Job && c.When >= ci.AfterMerge && slices.Contains(c.Args, "e2e")
	}) {
		d.problem("CI", "no job runs the deposited E2E tests", "add a job that runs guard e2e")
	}
}

// flaw says why a job would not stop a change, and how to mend that.
func (d *doctor) flaw(c ci.Command) (what, fix string) {
	text, _ := os.ReadFile(d.Path(c.Entry.Path))
	switch {
	case c.When < ci.Sometimes:
		return "can never run on a proposed change (" + c.Condition + ")", "make the workflow and the job run for pull or merge requests"
	case c.When < ci.Always:
		return "runs only sometimes (" + c.Condition + ")", "remove the condition"
	case len(c.Changes) > 0:
		return "runs only for changes to " + strings.Join(c.Changes, ", "), "remove the path filter"
	case c.Ignored != "":
		return "cannot fail (" + c.Ignored + ")", "let guard's exit status fail the job"
	case c.Entry.Path == pipelineFile:
		return stageFlaw(text, c.Entry.Name)
	case strings.HasPrefix(c.Entry.Path, ".github/") && !strings.Contains(string(text), "labeled"):
		return "does not run again when the approval label is added", "add labeled and unlabeled to on.pull_request.types"
	}
	return "", ""
}

// stageFlaw finds the stages in which GitLab never starts a job.
func stageFlaw(text []byte, name string) (what, fix string) {
	var jobs map[string]yaml.Node
	declared, err := stages(string(text))
	if err != nil || yaml.Unmarshal(text, &jobs) != nil {
		return "", ""
	}
	var job struct{ Stage, Extends string }
	for range 10 {
		node, ok := jobs[name]
		if job.Extends = ""; !ok || node.Decode(&job) != nil {
			return "", "" // it comes from an included file
		}
		if name = job.Extends; job.Stage != "" || name == "" {
			break
		}
	}
	stage := cmp.Or(job.Stage, "test")
	_, includes := jobs["include"]
	alone := !includes && strings.Count(string(text), "merge_request") < 2 // no other job is in a merge request's pipeline
	switch {
	case stage == ".pre" || stage == ".post":
		if alone {
			return "can never run: GitLab makes no pipeline whose only jobs are in " + stage, "give it an ordinary stage, such as test"
		}
	case len(declared) > 0 && !slices.Contains(declared, stage):
		return "can never run: its stage, " + stage + ", is not in stages", "give it one of these: " + strings.Join(declared, ", ")
	}
	return "", ""
}

// gateJobs returns the CI commands that give guard's verdict: plain guard, or else guard verify, which includes it.
func gateJobs(runners ci.Runners) []ci.Command {
	jobs := func(not ...string) []ci.Command {
		return slices.DeleteFunc(runners.Of(ci.Guard), func(c ci.Command) bool {
			return c.Entry.Kind != ci.Job || slices.ContainsFunc(c.Args, func(arg string) bool { return slices.Contains(not, arg) })
		})
	}
	others := []string{"e2e", "test", "replay", "doctor", "explain", "hook", "init"}
	if plain := jobs(append(others, "verify")...); len(plain) > 0 {
		return plain
	}
	return jobs(others...)
}
