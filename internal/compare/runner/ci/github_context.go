package ci

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

var placeholder = LazyRegexp(`\$\{\{(?:'[^']*'|[^'])*?\}\}`)

// expressionOf returns what an "if" asks. With text beside a ${{ }}, GitHub makes it a string that is never empty.
func expressionOf(condition string) string {
	condition = strings.TrimSpace(condition)
	first := placeholder().FindString(condition)
	switch {
	case first == "":
	case first == condition:
		return strings.TrimSpace(first[3 : len(first)-2])
	case strings.TrimSpace(placeholder().ReplaceAllString(condition, "")) != "":
		return "true"
	}
	return condition
}

// expand fills in each ${{ }}, for the event on which the step runs most often.
func (s workflowScope) expand(text string) string {
	if !strings.Contains(text, "${{") {
		return text
	}
	lookup := s.context(s.occasions.likeliest())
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

var runnerNames = map[string]string{"linux": "Linux", "darwin": "macOS", "windows": "Windows"}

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
			"github.workspace": root, "github.action_path": s.env["GITHUB_ACTION_PATH"], "runner.os": runnerNames[s.at.OS],
		}[name], unresolvedMark)
	}
}
