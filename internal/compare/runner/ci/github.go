package ci

import (
	"cmp"
	"maps"
	"path"
	"slices"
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
	for word, system := range map[string]string{"windows": "windows", "macos": "darwin"} {
		if strings.Contains(strings.ToLower(machine), word) {
			s.at.OS = system
		}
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
	if source := strings.TrimSpace(n.get("if").text()); source != "" {
		bare := strings.TrimSuffix(strings.TrimPrefix(source, "${{"), "}}")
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
			s.at.limit(s.occasions.best(), "if: "+strings.TrimSpace(bare))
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
	if program := setting("shell"); strings.Contains(program, "{0}") {
		sh.errexit = false
		sh.set(strings.Fields(program)[1:])
	} else {
		sh.pipefail = program != "" && program != "sh" || program == "" && s.at.OS == "windows"
	}
	if program := setting("shell"); program != "" && !isShell(strings.Fields(program + " sh")[0]) {
		s.addStep(s.at, []string{"shell:", program}, nil)
	}
	sh.run(s.expand(script.text()))
}

// uses follows a job or step into a workflow or an action of the same repository.
func (s *workflowScope) uses(n *node) {
	if value := n.get("continue-on-error"); holds(s.expand(value.text())) != Never {
		s.at.ignore("continue-on-error: " + value.text())
	}
	target := n.get("uses")
	if target == nil || s.depth > maxDepth || !s.spend() {
		return
	}
	called := *s
	called.depth++
	name, _, _ := strings.Cut(target.text(), "@")
	at := s.at
	at.Path, at.Line, at.Text = target.path, target.line, "uses: "+name
	switch local, _ := below(s.checkout, path.Clean(name)); {
	case name == "actions/checkout":
		s.actionStep(at, name, n.get("with"))
		// Of several checkouts of this repository, the one without a ref holds the change.
		repository, dir := s.expand(n.get("with", "repository").text()), s.expand(n.get("with", "path").text())
		if (repository == "" || strings.Contains(repository, "github.")) && (s.checkout == "" || n.get("with", "ref") == nil) {
			s.checkout = resolve(".", dir)
		}
	case formatOf(local) == githubWorkflow:
		called.inputs = s.withInputs(s.document(local).get("on", "workflow_call", "inputs"), n.get("with"))
		called.jobs(s.document(local))
	case strings.HasPrefix(name, "./"):
		action := cmp.Or(s.document(path.Join(local, "action.yml")), s.document(path.Join(local, "action.yaml")))
		called.inputs, called.defaults = s.withInputs(action.get("inputs"), n.get("with")), nil
		called.env["GITHUB_ACTION_PATH"], called.steps = path.Join(root, local), action.get("runs", "steps")
		if called.steps == nil {
			s.actionStep(at, name, n.get("with"))
		}
		for _, step := range action.get("runs", "steps").items() {
			called.step(step)
		}
	case namesGuard(name), n.get("id").text() == "testguard": // a copy may have another name
		at.Tool, at.Env = Guard, s.env
		for _, key := range n.get("with").keys() {
			if value := s.expand(n.get("with", key).text()); key == "args" || key == "command" {
				at.Args = append(at.Args, strings.Fields(value)...)
			} else {
				at.Args = append(at.Args, "--"+key+"="+value)
			}
		}
		s.record(at)
	case mentionsTests(name) && !strings.Contains(name, "report") && !strings.Contains(name, "result"):
		s.testAction(at, name, n.get("with"))
	default:
		s.actionStep(at, name, n.get("with"))
	}
}

// actionStep records an action that is not followed, with its inputs but for versions and caches.
func (s workflowScope) actionStep(at Command, name string, inputs *node) {
	words := []string{"uses:", name}
	for _, key := range inputs.keys() {
		isChore := strings.Contains(key, "version") || strings.Contains(key, "cache") || key == "check-latest" || key == "persist-credentials"
		isFollowed := key == "run" || key == "command" || name == "actions/checkout" && key == "path"
		if !isChore && !isFollowed {
			words = append(words, key+"="+s.expand(inputs.get(key).String()))
		}
	}
	s.tryAction(at, name, inputs)
	s.floorsOfAction(at, name, inputs)
	s.addStep(at, words, nil)
}

// testAction records another repository's action. It is read only if it is named after go test, and is given that command's arguments.
func (s workflowScope) testAction(at Command, name string, inputs *node) {
	var words []string
	for _, key := range inputs.keys() {
		if lower := strings.ToLower(key); strings.Contains(lower, "package") || strings.HasSuffix(lower, "args") || strings.HasSuffix(lower, "arguments") || strings.HasSuffix(lower, "flags") {
			words = append(words, strings.Fields(s.expand(inputs.get(key).text()))...)
		}
	}
	if len(words) == 0 || !strings.Contains(strings.ReplaceAll(name, "-", ""), "gotest") {
		at.Tool, at.Args = Unknown, []string{name}
		s.record(at)
		s.actionStep(at, name, inputs)
		return
	}
	for i, word := range words {
		words[i] = strings.NewReplacer(`"`, "", "'", "").Replace(word)
	}
	if slices.Contains(words, "--") {
		at.retryFlags(words[:slices.Index(words, "--")])
		words = gotestsumArgs(words)
	}
	s.newShell(at).emit(GoTest, at.Text+" "+strings.Join(words, " "), 1, words, s.env)
}

func (s workflowScope) withInputs(declared, given *node) map[string]string {
	inputs := map[string]string{}
	for _, key := range declared.keys() {
		inputs[key] = s.expand(cmp.Or(given.get(key), declared.get(key, "default")).text())
	}
	return inputs
}

func (s workflowScope) setEnv(n *node) {
	for _, key := range n.get("env").keys() {
		s.env[key] = s.expand(n.get("env", key).text())
	}
}

var placeholder = LazyRegexp(`(?s)\$\{\{.*?\}\}`)

// expand fills in each ${{ }}, for the event on which the step runs most often.
func (s workflowScope) expand(text string) string {
	if !strings.Contains(text, "${{") {
		return text
	}
	lookup := s.context(events[slices.Index(s.occasions[:], s.occasions.best())])
	return bounded(placeholder().ReplaceAllStringFunc(text, func(match string) string {
		source := strings.TrimSpace(match[3 : len(match)-2])
		if value := evaluate(source, lookup); value != routine {
			return value
		}
		return unresolved(source)
	}))
}

// routineFacts are prefixes of the names whose value is routine.
var routineFacts = []string{
	"github.repository", "github.actor", "github.event.repository.", "github.event.head_commit.", "github.event.action",
	"github.event.pull_request.draft", "github.event.pull_request.head.repo.", "github.event.pull_request.user.", "needs.", "steps.",
}

func (s workflowScope) context(e event) context {
	ref := "refs/pull/1/merge"
	if e.tag != "" {
		ref = "refs/tags/" + e.tag
	} else if e.branch != "" {
		ref = "refs/heads/" + e.branch
	}
	return func(name string) string {
		scope, key, _ := strings.Cut(strings.Replace(name, "github.event.inputs.", "inputs.", 1), ".")
		if value, ok := s.trial.value(name); ok {
			return value
		}
		switch value, isSet := s.env[key]; {
		case scope == "matrix" && s.matrix.text() == "":
			return fillTemplates(s.matrix.get(strings.Split(key, ".")...).text())
		case scope == "inputs":
			return s.inputs[key]
		case scope == "env" && isSet:
			return value
		case slices.ContainsFunc(routineFacts, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
			return routine
		}
		return cmp.Or(map[string]string{
			"success()": "true", "failure()": "false",
			"github.event_name": e.github, "github.ref": ref, "github.ref_name": path.Base(ref),
			"github.workspace": root, "github.action_path": s.env["GITHUB_ACTION_PATH"],
			"runner.os": map[string]string{"linux": "Linux", "darwin": "macOS", "windows": "Windows"}[s.at.OS],
		}[name], unresolvedMark)
	}
}
