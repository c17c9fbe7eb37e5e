package ci

import (
	"cmp"
	"slices"
	"strings"
)

// schedule works out when a job runs, and whether its failure counts.
func (p pipeline) schedule(at *Command, job *node, env map[string]string) {
	rules, workflow := p.items(job.get("rules"), 0), p.items(p.config.get("workflow", "rules"), 0)
	var deciding *node // the rule that lets the job run most often
	best := Never
	for _, e := range events {
		lookup := gitlabContext(e, env)
		started, _ := firstRule(workflow, nil, lookup)
		when, rule := firstRule(rules, job, lookup)
		if when = min(when, started, e.when, onlyAndExcept(job, e, lookup)); when > best {
			best, deciding = when, rule
		}
	}
	var conditions []string
	for _, rule := range slices.Concat(workflow, rules, []*node{job}) {
		if source := rule.get("if").text(); source != "" && evaluate(source, gitlabContext(events[0], env)) == routine {
			at.except(source)
		}
		for _, key := range []string{"if", "when", "only", "except"} {
			if n := rule.get(key); n != nil {
				conditions = append(conditions, key+": "+strings.Join(slices.Concat(n.texts(), n.get("refs").texts(), n.get("variables").texts()), " "))
			}
		}
	}
	at.limit(best, strings.Join(conditions, "; "))
	changes := cmp.Or(deciding.get("changes", "paths"), deciding.get("changes"), job.get("only", "changes"))
	at.Changes = at.Changes.and(changes.texts())
	at.retryJob(cmp.Or(job.get("retry"), p.config.get("default", "retry")))
	allowed := cmp.Or(deciding.get("allow_failure"), job.get("allow_failure"))
	if isAny(strings.ToLower(allowed.text()), "true", "yes", "on") || listsTestFailure(allowed) {
		at.ignore("allow_failure")
	}
}

// listsTestFailure reports whether a setting's exit_codes has that of a failed go test, or of a make that ran it.
func listsTestFailure(setting *node) bool {
	return slices.ContainsFunc(setting.get("exit_codes").texts(), func(code string) bool { return code == "1" || code == "2" })
}

// firstRule returns how often a list of rules lets a job run, and the rule that says so.
func firstRule(rules []*node, job *node, lookup context) (When, *node) {
	outcome := func(rule *node) When {
		switch cmp.Or(rule.get("when"), job.get("when")).text() {
		case "never", "on_failure":
			return Never
		case "manual":
			return ByHand
		}
		return Always
	}
	if len(rules) == 0 {
		return outcome(nil), nil
	}
	best, limit, deciding := Never, Always, (*node)(nil)
	for _, rule := range rules {
		value := "true"
		if source := rule.get("if"); source != nil {
			value = evaluate(source.text(), lookup)
		}
		isException := outcome(rule) < Always && (IsUnresolved(value) || rule.get("changes") != nil)
		if isException && holds(value) == Sometimes {
			limit = Sometimes
		}
		if holds(value) == Never || isException {
			continue
		}
		if when := min(holds(value), outcome(rule), limit); when > best {
			best, deciding = when, rule
		}
		if holds(value) == Always && rule.get("changes") == nil {
			break
		}
	}
	return best, deciding
}

func onlyAndExcept(job *node, e event, lookup context) When {
	isRef := func(ref string) bool {
		ref, _, _ = strings.Cut(ref, "@")
		keyword := map[string]bool{
			"merge_requests": e.gitlab == "merge_request_event", "branches": e.branch != "", "tags": e.tag != "",
			"pushes": e.gitlab == "push", "schedules": e.gitlab == "schedule", "web": e.gitlab == "web",
		}
		if matches, ok := keyword[ref]; ok {
			return matches
		}
		if strings.HasPrefix(ref, "/") {
			return e.branch+e.tag != "" && matchesSlashed(ref, e.branch+e.tag)
		}
		return e.branch == "main" // any named branch stands for one that changes are merged into
	}
	refs := func(key string) []string {
		return slices.DeleteFunc(cmp.Or(job.get(key, "refs"), job.get(key)).texts(), func(ref string) bool { return ref == "" })
	}
	variables := func(key string) When {
		when := Never
		for _, source := range job.get(key, "variables").texts() {
			if value := evaluate(source, lookup); key == "only" || value != routine {
				when = max(when, holds(value))
			}
		}
		return when
	}
	switch only := refs("only"); {
	case len(only) > 0 && !slices.ContainsFunc(only, isRef), slices.ContainsFunc(refs("except"), isRef), variables("except") == Always:
		return Never
	case job.get("only", "variables") != nil:
		return variables("only")
	}
	return Always
}

func gitlabContext(e event, env map[string]string) context {
	return func(name string) string {
		if value, ok := env[name]; ok {
			return value
		}
		switch {
		case name == "CI_COMMIT_BRANCH":
			return e.branch
		case name == "CI_COMMIT_TAG":
			return e.tag
		case name == "CI_COMMIT_REF_NAME" || name == "CI_COMMIT_REF_SLUG":
			return cmp.Or(e.branch, e.tag, "a-topic")
		case name == "CI_PIPELINE_SOURCE":
			return e.gitlab
		case name == "CI_DEFAULT_BRANCH":
			return "main"
		case strings.HasPrefix(name, "CI_MERGE_REQUEST_") && e.gitlab != "merge_request_event":
			return ""
		case name == "CI_MERGE_REQUEST_ID" || name == "CI_MERGE_REQUEST_IID":
			return "1"
		case strings.HasPrefix(name, "CI_") && !strings.HasSuffix(name, "_LABELS"):
			return routine
		}
		return unresolvedMark
	}
}
