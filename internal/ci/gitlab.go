package ci

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"
)

var gitlabKeywords = []string{"default", "include", "stages", "variables", "workflow", "image", "services", "cache", "before_script", "after_script", "spec"}

// A pipeline is a .gitlab-ci.yml merged with the files that it includes.
type pipeline struct {
	*reader
	file   string
	config *node
}

func (r *reader) gitlabPipeline(name string) {
	p := pipeline{reader: r, file: name}
	p.config = p.include(r.document(name), 0)
	p.jobs(nil, 0)
}

// include merges a document over its local includes, and records the others where they may matter.
func (p pipeline) include(doc *node, depth int) *node {
	var merged *node
	for _, item := range doc.get("include").items() {
		local := cmp.Or(item.get("local"), item).text()
		if local != "" && !strings.Contains(local, "://") {
			for _, name := range p.glob(path.Clean(strings.TrimPrefix(local, "/"))) {
				if depth < maxDepth && p.spend() {
					merged = overlay(merged, p.include(p.document(name), depth+1))
				}
			}
			continue
		}
		source := strings.Join(append(item.get("file").texts(), local, item.get("remote").text(), item.get("project").text(), item.get("component").text(), item.get("template").text()), " ")
		source, _, _ = strings.Cut(strings.Join(strings.Fields(source), " "), "@")
		at := p.enter(Job, p.file, "include")
		at.Path, at.Line, at.Text = item.path, item.line, "include: "+source
		if namesGuard(source) {
			// The included job is called guard, and a job of that name here overrides its settings.
			job := &node{fields: map[string]*node{"script": {path: item.path, line: item.line, value: "guard"}, "rules": item.get("rules")}}
			merged = overlay(merged, &node{fields: map[string]*node{"guard": job}})
		} else if mentionsTests(source) {
			at.Tool, at.Args = Unknown, []string{source}
			p.record(at)
		}
	}
	return overlay(merged, doc)
}

// jobs reads each job. Those of a child pipeline start from the job that triggers it.
func (p pipeline) jobs(parent *Command, depth int) {
	for _, name := range p.config.keys() {
		if strings.HasPrefix(name, ".") || slices.Contains(gitlabKeywords, name) {
			continue
		}
		job := p.extend(p.config.get(name), 0)
		at := p.enter(Job, p.file, name)
		if parent != nil {
			at = *parent
		}
		matrix := []*node{nil}
		if entries := job.get("parallel", "matrix").items(); len(entries) > 0 {
			matrix = nil
			for _, entry := range entries {
				matrix = append(matrix, combinations(entry, entry.keys())...)
			}
		}
		for _, combination := range matrix {
			p.job(at, job, overlay(overlay(p.config.get("variables"), job.get("variables")), combination), depth)
		}
	}
}

func (p pipeline) extend(job *node, depth int) *node {
	var merged *node
	for _, name := range job.get("extends").texts() {
		if depth < maxDepth && p.spend() {
			merged = overlay(merged, p.extend(p.config.get(name), depth+1))
		}
	}
	return overlay(merged, job)
}

// items flattens a list, and resolves each !reference in it.
func (p pipeline) items(n *node, depth int) []*node {
	switch {
	case n == nil || depth > maxDepth || !p.spend():
		return nil
	case n.tag == "!reference" && len(n.list) > 0:
		keys := n.texts()
		return p.items(p.extend(p.config.get(keys[0]), 0).get(keys[1:]...), depth+1)
	case n.list == nil:
		return n.items()
	}
	var all []*node
	for _, item := range n.list {
		all = append(all, p.items(item, depth+1)...)
	}
	return all
}

func (p pipeline) job(at Command, job, variables *node, depth int) {
	env := map[string]string{"CI": "true", "GITLAB_CI": "true", "CI_PROJECT_DIR": root}
	var valueOf func(name string, depth int) string
	valueOf = func(name string, depth int) string {
		value := variables.get(name)
		if value == nil || depth > maxDepth || !p.spend() {
			return cmp.Or(env[name], unresolved(name))
		}
		return bounded(os.Expand(cmp.Or(value.get("value"), value).text(), func(name string) string { return valueOf(name, depth+1) }))
	}
	for _, name := range variables.keys() {
		env[name] = valueOf(name, 0)
	}
	p.schedule(&at, job, env)
	if child := job.get("trigger"); child.get("include") != nil && depth < maxDepth {
		p.config = p.include(child, 0)
		p.jobs(&at, depth+1)
		return
	}
	sh := p.newShell(at)
	sh.export(env)
	sh.errexit, sh.pipefail = true, true
	for _, key := range []string{"before_script", "script", "after_script"} {
		if key == "after_script" {
			sh.at.ignore("after_script")
		}
		for _, line := range p.items(cmp.Or(job.get(key), p.config.get("default", key), p.config.get(key)), 0) {
			sh.at.Path, sh.at.Line = line.path, line.line
			sh.run(line.text())
		}
	}
}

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
	at.Changes = changes.texts()
	allowed := cmp.Or(deciding.get("allow_failure"), job.get("allow_failure"))
	if codes := allowed.get("exit_codes").texts(); slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(allowed.text())) || slices.Contains(codes, "1") || slices.Contains(codes, "2") {
		at.ignore("allow_failure")
	}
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
