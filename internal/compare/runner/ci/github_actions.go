package ci

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// actionOf returns what a job or step uses, without its version.
func actionOf(n *node) string {
	name, _, _ := strings.Cut(n.get("uses").text(), "@")
	return name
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
	name := actionOf(n)
	at := s.at
	at.Path, at.Line, at.Text = target.path, target.line, "uses: "+name
	switch local, _ := below(s.checkout, path.Clean(name)); {
	case name == "actions/checkout":
		s.actionStep(at, name, n.get("with"))
		// Of several checkouts of this repository, the one without a ref holds the change.
		repository, dir := s.expand(n.get("with", "repository").text()), s.expand(n.get("with", "path").text())
		isOwn := repository == "" || strings.Contains(repository, "github.")
		if isOwn && (s.checkout == "" || n.get("with", "ref") == nil) {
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
	case mentionsTests(name) && !containsAny(name, "report", "result"):
		s.testAction(at, name, n.get("with"))
	default:
		s.actionStep(at, name, n.get("with"))
	}
}

// actionStep records an action that is not followed, with its inputs but for versions and caches.
func (s workflowScope) actionStep(at Command, name string, inputs *node) {
	words := []string{"uses:", name}
	for _, key := range inputs.keys() {
		isChore := containsAny(key, "version", "cache") || isAny(key, "check-latest", "persist-credentials")
		isFollowed := isAny(key, "run", "command") || name == "actions/checkout" && key == "path"
		if !isChore && !isFollowed {
			words = append(words, key+"="+s.expand(inputs.get(key).String()))
		}
	}
	s.tryAction(at, name, inputs)
	s.floorsOfAction(at, name, inputs)
	s.addStep(at, words, nil)
}

var argumentInput = LazyRegexp(`(?i)package|(args|arguments|flags)$`)

// testAction records another repository's action. It is read only if it is named after go test, and is given that command's arguments.
func (s workflowScope) testAction(at Command, name string, inputs *node) {
	var words []string
	for _, key := range inputs.keys() {
		if argumentInput().MatchString(key) {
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
