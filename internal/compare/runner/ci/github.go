package ci

import (
	"cmp"
	"maps"
	"strings"
)

// A workflowScope is what a workflow, a job or an action passes on to its steps.
type workflowScope struct {
	*reader
	at        Command
	occasions occasions
	env       map[string]string // shared by a job's steps, which add to it through $GITHUB_ENV
	inputs    map[string]string
	matrix    *node
	defaults  *node
	depth     int
	siblings  *node // the workflow's jobs
	steps     *node // of the job or action
}

func (r *reader) githubWorkflow(name string) {
	workflow := r.document(name)
	on := workflow.get("on")
	s := workflowScope{reader: r, occasions: everyOccasion().and(func(e event) When { return triggers(on, e) })}
	s.at = Command{Entry: Entry{Job, name, ""}, Dir: ".", When: Always}
	s.at.limit(s.occasions.best(), "on: "+strings.Join(triggerNames(on), ", "))
	s.at.Changes = s.at.Changes.and(pathFilters(on)...)
	s.inputs = s.withInputs(on.get("workflow_dispatch", "inputs"), nil)
	s.jobs(workflow)
}

func (s workflowScope) jobs(workflow *node) {
	s.env = map[string]string{"CI": "true", "GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": root, "GITHUB_ENV": "GITHUB_ENV"}
	s.setEnv(workflow)
	jobs := workflow.get("jobs")
	s.siblings = jobs
	summaries := summariesAmong(jobs)
	for _, name := range jobs.keys() {
		job, s, first := jobs.get(name), s, len(s.commands)
		if s.depth == 0 && job != nil {
			s.at.Entry, s.at.Start = s.enter(Job, s.at.Entry.Path, name).Entry, job.line
		}
		outer := s
		s.defaults = overlay(workflow.get("defaults", "run"), job.get("defaults", "run"))
		s.needs(job, map[string]bool{})
		for _, s.matrix = range matrixOf(job.get("strategy", "matrix")) {
			s.job(job)
		}
		if first < len(s.commands) && s.trial == nil {
			outer.addSummaries(name, first, summaries)
		}
	}
}

// needs applies the conditions of the jobs that a job waits for: it is skipped with them.
func (s *workflowScope) needs(job *node, seen map[string]bool) {
	if outlivesFailure(job) {
		return
	}
	for _, name := range job.get("needs").texts() {
		if !seen[name] && s.spend() {
			seen[name] = true
			s.condition(s.siblings.get(name))
			s.needs(s.siblings.get(name), seen)
		}
	}
}

func (s workflowScope) job(job *node) {
	s.env = maps.Clone(s.env)
	s.setEnv(job)
	s.at.OS, s.checkout, s.trail, s.steps = "linux", "", new(trail), job.get("steps")
	machine := strings.Join(job.get("runs-on").texts(), " ")
	if machine = s.expand(machine); IsUnresolved(machine) {
		machine = s.matrix.get("os").text()
	}
	if HasWord(machine, "windows") {
		s.at.OS = "windows"
	} else if HasWord(machine, "macos") {
		s.at.OS = "darwin"
	}
	s.condition(job)
	s.trial.startJob()
	s.addSettings(s.at, "runs-on:", job.get("runs-on"), s.expand)
	s.addSettings(s.at, "image:", job.get("container"), s.expand)
	for _, name := range job.get("services").keys() {
		s.addSettings(s.at, "service:", job.get("services", name), s.expand)
	}
	s.uses(job)
	for _, step := range job.get("steps").items() {
		s.step(step)
	}
}

// condition applies the "if" and "continue-on-error" of a job or step.
func (s *workflowScope) condition(n *node) {
	if bare := expressionOf(n.get("if").text()); bare != "" {
		s.at.Changes = s.at.Changes.and(s.changesThatSatisfy(bare)...)
		isRoutine := false
		s.occasions = s.occasions.and(func(e event) When {
			value := evaluate(bare, s.context(e))
			isRoutine = isRoutine || value == routine && e.when == Always
			return holds(value)
		})
		if isRoutine {
			s.at.except(bare)
		}
		if s.occasions.best() < s.at.When || s.occasions.best() == Sometimes {
			s.at.limit(s.occasions.best(), "if: "+bare)
		}
	}
}

func (s workflowScope) step(step *node) {
	shared := s.env
	s.env = maps.Clone(shared)
	s.setEnv(step)
	if s.depth == 0 && step != nil {
		s.at.Start = step.line
	}
	s.condition(step)
	s.retryAction(step)
	s.uses(step)
	// Actions that retry or wrap a command take it as an input.
	script := cmp.Or(step.get("run"), step.get("with", "run"), step.get("with", "command"))
	if script == nil {
		return
	}
	setting := func(key string) string { return s.expand(cmp.Or(step.get(key), s.defaults.get(key)).text()) }
	s.at.Path, s.at.Line = script.path, script.line
	s.at.Dir, _ = below(s.checkout, resolve(".", setting("working-directory")))
	sh := s.newShell(s.at)
	sh.export(s.env)
	sh.jobEnv, sh.errexit = shared, true
	program := setting("shell")
	switch {
	case strings.Contains(program, "{0}"): // the whole command line is given
		sh.errexit = false
		sh.set(strings.Fields(program)[1:])
	case program == "":
		sh.pipefail = s.at.OS == "windows"
	default:
		sh.pipefail = program != "sh"
	}
	if program != "" && !isShell(strings.Fields(program + " sh")[0]) {
		s.addStep(s.at, []string{"shell:", program}, nil)
	}
	sh.run(s.expand(script.text()))
}

func (s workflowScope) setEnv(n *node) {
	for _, key := range n.get("env").keys() {
		s.env[key] = s.expand(n.get("env", key).text())
	}
}
