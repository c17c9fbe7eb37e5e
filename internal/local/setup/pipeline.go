package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/testguard/testguard/templates"
)

var (
	jobNames = []string{".guard", "guard", "guard-verify", "guard-e2e"}
	keywords = []string{"default", "include", "stages", "variables", "workflow", "image", "services", "cache", "before_script", "after_script"}
)

// maxNesting is GitLab's limit on lists within lists, and more than real files' depth of includes.
const maxNesting = 10

// A pipeline is what guard init must know of a .gitlab-ci.yml to add jobs to it.
type pipeline struct {
	own  map[string]*yaml.Node // the file's top-level keys
	keys map[string]*yaml.Node // with those of the files that it includes
	// partial means that it includes something that cannot be read from here, or only on a condition.
	partial bool
	end     int // the offset at which its document ends
}

func readPipeline(repository fs.FS, text string) (pipeline, error) {
	config, err := configOf(text)
	if err != nil {
		return pipeline{}, err
	}
	p := pipeline{own: fields(config, 0), keys: map[string]*yaml.Node{}, end: len(text)}
	p.include(repository, p.own, map[string]bool{})
	for _, mark := range regexp.MustCompile(`(?m)^(\.\.\.|---)(\s|$)`).FindAllStringIndex(text, -1) {
		if config != nil && strings.Count(text[:mark[0]], "\n") >= config.Line {
			p.end = min(p.end, mark[0])
		}
	}
	return p, nil
}

// configOf returns the mapping that holds a file's jobs, which may follow a spec header, or nil if it is empty.
func configOf(text string) (*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document.Content[0])
	}
	if len(documents) > 1 && fields(documents[0], 0)["spec"] != nil {
		documents = documents[1:]
	}
	switch {
	case len(documents) == 0 || documents[0].Tag == "!!null":
		return nil, nil
	case documents[0].Kind != yaml.MappingNode:
		return nil, errors.New("it does not hold keys and values")
	}
	return documents[0], nil
}

// fields returns a mapping's values by key. Unlike the YAML library, and as GitLab does, it lets a key be repeated.
func fields(n *yaml.Node, depth int) map[string]*yaml.Node {
	own, merged := map[string]*yaml.Node{}, map[string]*yaml.Node{}
	if n == nil || depth > maxNesting || cmp.Or(n.Alias, n).Kind != yaml.MappingNode {
		return own
	}
	for pair := range slices.Chunk(cmp.Or(n.Alias, n).Content, 2) {
		if pair[0].Tag != "!!merge" {
			own[pair[0].Value] = pair[1]
			continue
		}
		for _, parent := range slices.Backward(pipeline{}.items(pair[1], depth)) {
			maps.Copy(merged, fields(parent, depth+1))
		}
	}
	maps.Copy(merged, own)
	return merged
}

// items flattens a list, through its aliases and references. Anything else is a list of one.
func (p pipeline) items(n *yaml.Node, depth int) (all []*yaml.Node) {
	if n == nil || depth > maxNesting {
		return nil
	}
	switch n = cmp.Or(n.Alias, n); {
	case n.Tag == "!reference":
		var target *yaml.Node
		for keys, rest := p.keys, n.Content; len(rest) > 0; keys, rest = fields(target, 0), rest[1:] {
			target = keys[rest[0].Value]
		}
		return p.items(target, depth+1)
	case n.Kind != yaml.SequenceNode:
		return []*yaml.Node{n}
	}
	for _, item := range n.Content {
		all = append(all, p.items(item, depth+1)...)
	}
	return all
}

// include merges a file's keys over those of the files that it includes.
func (p *pipeline) include(repository fs.FS, keys map[string]*yaml.Node, seen map[string]bool) {
	for _, item := range p.items(keys["include"], 0) {
		pattern := cmp.Or(fields(item, 0)["local"], item).Value
		// GitLab's ** crosses folders even within a part, as in ci/**.yml.
		names, _ := doublestar.Glob(repository, path.Clean(strings.TrimPrefix(strings.ReplaceAll(pattern, "**.", "**/*."), "/")), doublestar.WithFilesOnly())
		p.partial = p.partial || len(names) == 0 || fields(item, 0)["rules"] != nil
		for _, name := range names {
			if seen[name] {
				continue
			}
			seen[name] = true
			text, readErr := fs.ReadFile(repository, name)
			config, err := configOf(string(text))
			p.partial = p.partial || readErr != nil || err != nil
			p.include(repository, fields(config, 0), seen)
		}
	}
	maps.Copy(p.keys, keys)
}

// stages returns the stages that exist, and whether it is certain that they do.
func (p pipeline) stages() (names []string, certain bool) {
	for _, item := range p.items(p.keys["stages"], 0) {
		if item.Tag != "!!null" {
			names = append(names, item.Value)
		}
	}
	if p.keys["stages"] == nil || p.keys["stages"].Tag == "!!null" {
		names = []string{"build", "test", "deploy"}
	}
	return names, !p.partial || p.own["stages"] != nil
}

// safeStage returns a stage that is sure to exist, and is an ordinary one if possible.
func (p pipeline) safeStage() string {
	names, certain := p.stages()
	if !certain { // The stage of one of the file's own jobs exists, or GitLab would refuse the file already.
		names = nil
		for _, name := range slices.Sorted(maps.Keys(p.own)) {
			job := fields(p.own[name], 0)
			standsAlone := job["stage"] != nil || job["script"] != nil && job["extends"] == nil
			if standsAlone && !strings.HasPrefix(name, ".") && !slices.Contains(keywords, name) {
				names = append(names, p.stageOf(name))
			}
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == "" || name == ".pre" || name == ".post" || strings.Contains(name, "$[[")
	})
	if slices.Contains(names, "test") {
		return "test"
	}
	return cmp.Or(append(names, ".post")...)
}

// stageOf returns a job's stage, or "" if that comes from something that cannot be read.
func (p pipeline) stageOf(name string) string {
	pending := []string{name}
	for i := 0; i < len(pending) && i < 100; i++ {
		job := fields(p.keys[pending[i]], 0)
		if stage := p.items(job["stage"], 0); len(stage) > 0 {
			return stage[0].Value
		}
		if len(job) == 0 {
			return ""
		}
		for _, parent := range p.items(job["extends"], 0) { // The last parent wins.
			pending = slices.Insert(pending, i+1, parent.Value)
		}
	}
	return "test"
}

// userOf returns a job that GitLab would refuse without the named ones, or "".
func (p pipeline) userOf(names []string) string {
	for _, name := range slices.Sorted(maps.Keys(p.keys)) {
		job := fields(p.keys[name], 0)
		refers := contains(p.keys[name], func(n *yaml.Node) bool {
			return n.Tag == "!reference" && len(n.Content) > 0 && slices.Contains(names, n.Content[0].Value)
		})
		for _, item := range slices.Concat(p.items(job["extends"], 0), p.items(job["needs"], 0), p.items(job["dependencies"], 0)) {
			refers = refers || slices.Contains(names, cmp.Or(fields(item, 0)["job"], item).Value)
		}
		if refers {
			return name
		}
	}
	return ""
}

// namesMergeRequests reports whether anything but guard's jobs may run for one.
func (p pipeline) namesMergeRequests() bool {
	for name, n := range p.keys {
		if !slices.Contains(jobNames, name) && contains(n, func(n *yaml.Node) bool { return strings.Contains(strings.ToLower(n.Value), "merge_request") }) {
			return true
		}
	}
	return false
}

func contains(n *yaml.Node, match func(*yaml.Node) bool) bool {
	return match(n) || slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return contains(child, match) })
}

// takes checks that text, which is p with guard's part added, has that part's jobs as jobs of their own.
func (p pipeline) takes(text, part string) error {
	for _, name := range jobNames {
		if p.keys[name] != nil && strings.Contains(part, "\n"+name+":\n") {
			return fmt.Errorf("it already has a job called %s: rename that", name)
		}
	}
	if config, err := configOf(text); err != nil || fields(config, 0)["guard"] == nil {
		return errors.New("no job can be added at its end: write its top level as plain keys, with no braces and no indent")
	}
	return nil
}

// intoPipeline sets guard's part of a .gitlab-ci.yml, and makes sure that GitLab will take the result.
func (p *plan) intoPipeline(text string, jobs templates.Jobs, more string) (string, error) {
	before, old, after, err := jobsPart.cut(text)
	if err != nil || p.Uninstall && old == "" {
		return text, err
	}
	theirs, err := readPipeline(os.DirFS(p.Root), before+after)
	if err != nil {
		return "", err
	}
	jobs.Stage = theirs.safeStage()
	part := p.renew(pipelineFile, old, jobs.Source, jobs.GitLab()+more)
	switch user := theirs.userOf(jobNames); {
	case part == old:
		return text, nil
	case part == "" && user != "":
		p.note("Kept guard's jobs in %s, since %s refers to them.", pipelineFile, user)
		return text, nil
	case old == "" && text != "" && !theirs.namesMergeRequests():
		p.note("Nothing else in %s names merge requests. Make your test jobs run for them too, or guard's jobs alone decide whether one may merge.", pipelineFile)
	}
	if part != "" && jobs.Stage == ".post" {
		p.note("Guard's jobs are in the stage .post, since no other is sure to exist. GitLab runs them only if another job runs for merge requests.")
	}
	// New jobs go before any mark that ends the document.
	end := len(text)
	if old == "" {
		end = theirs.end
	}
	document, err := jobsPart.set(text[:end], part)
	if text = document + text[end:]; err != nil || part == "" {
		return text, err
	}
	return text, theirs.takes(text, part)
}
