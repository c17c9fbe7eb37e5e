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
		if own := p.config.get(name); own != nil && own.path == p.file {
			at.Start = own.line
		}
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
	var variable func(name string, depth int) string
	variable = func(name string, depth int) string {
		value := variables.get(name)
		if value == nil || depth > maxDepth || !p.spend() {
			return cmp.Or(env[name], unresolved(name))
		}
		return bounded(os.Expand(cmp.Or(value.get("value"), value).text(), func(name string) string { return variable(name, depth+1) }))
	}
	for _, name := range variables.keys() {
		env[name] = variable(name, 0)
	}
	p.schedule(&at, job, env)
	if child := job.get("trigger"); child.get("include") != nil && depth < maxDepth {
		p.config = p.include(child, 0)
		p.jobs(&at, depth+1)
		return
	}
	setting := func(key string) *node { return cmp.Or(job.get(key), p.config.get("default", key), p.config.get(key)) }
	expand := func(text string) string {
		return os.Expand(text, func(name string) string { return variable(name, 0) })
	}
	p.trail = new(trail)
	p.addSettings(at, "image:", setting("image"), expand)
	for _, service := range p.items(setting("services"), 0) {
		p.addSettings(at, "service:", service, expand)
	}
	sh := p.newShell(at)
	sh.export(env)
	sh.errexit, sh.pipefail = true, true
	for _, key := range []string{"before_script", "script", "after_script"} {
		if key == "after_script" {
			sh.at.ignore("after_script")
		}
		for _, line := range p.items(setting(key), 0) {
			sh.at.Path, sh.at.Line = line.path, line.line
			sh.run(line.text())
		}
	}
}
