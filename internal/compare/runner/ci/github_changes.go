package ci

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// changesThatSatisfy returns the filters of which a change must pass one for a
// condition to hold, if it asks a step or a job that looks at the changed paths.
func (s workflowScope) changesThatSatisfy(condition string) (filters []PathFilter) {
	if !strings.Contains(condition, ".outputs.") {
		return nil
	}
	q := outputQuery{workflowScope: s, asked: map[string][]PathFilter{}}
	if holds(evaluate(condition, q.outputs(s.siblings, s.steps, 0))) == Always {
		return nil
	}
	for _, q.passed = range slices.Sorted(maps.Keys(q.asked)) {
		if holds(evaluate(condition, q.outputs(s.siblings, s.steps, 0))) == Always {
			filters = append(filters, q.asked[q.passed]...)
		}
	}
	return filters
}

// An outputQuery evaluates outputs for a change that passes only one filter.
type outputQuery struct {
	workflowScope
	passed string
	asked  map[string][]PathFilter // by the output that reports them
}

func (q outputQuery) outputs(jobs, steps *node, depth int) context {
	ordinary := q.context(q.occasions.likeliest())
	return func(name string) string {
		parts := strings.Split(name, ".")
		if isOutput := len(parts) == 4 && parts[2] == "outputs"; !isOutput || depth > maxDepth || !q.spend() {
			return ordinary(name)
		}
		if parts[0] != "steps" {
			job := jobs.get(parts[1])
			value, inner := job.get("outputs", parts[3]), jobs
			if called := path.Clean(job.get("uses").text()); IsWorkflow(called) {
				value, inner = q.document(called).get("on", "workflow_call", "outputs", parts[3], "value"), q.document(called).get("jobs")
			}
			if source, ok := strings.CutPrefix(strings.TrimSpace(value.text()), "${{"); ok {
				return evaluate(strings.TrimSuffix(source, "}}"), q.outputs(inner, job.get("steps"), depth+1))
			}
		}
		for _, step := range steps.items() {
			if parts[0] != "steps" || step.get("id").text() != parts[1] {
				continue
			}
			if filters := q.filtersOf(step, parts[3]); len(filters) > 0 {
				output := step.path + strconv.Itoa(step.line) + name
				q.asked[output] = filters
				return strconv.FormatBool(output == q.passed)
			}
		}
		return routine
	}
}

// filtersOf returns the filters of which a changed file must pass one for a step's output to be true, or none if that is not known.
func (s workflowScope) filtersOf(step *node, output string) (filters []PathFilter) {
	switch inputs := step.get("with"); path.Base(actionOf(step)) {
	case "paths-filter":
		filters = s.pathsFilter(inputs, output)
	case "changed-files":
		if isAny(output, "any_changed", "any_modified") && inputs.get("files_separator") == nil {
			patterns := strings.Fields(s.expand(inputs.get("files").text()))
			for _, ignored := range strings.Fields(s.expand(inputs.get("files_ignore").text())) {
				patterns = append(patterns, "!"+strings.TrimPrefix(ignored, "!"))
			}
			filters = []PathFilter{withFolders(exclusionsLast(patterns))}
		}
	default:
		return diffFilter(step.get("run").text(), output)
	}
	// Their globs have groups, as in !(*.md), which are not read.
	if slices.ContainsFunc(slices.Concat(filters...), func(pattern string) bool { return IsUnresolved(pattern) || strings.Contains(pattern, "(") }) {
		return nil
	}
	return filters
}

// pathsFilter reads the inputs of dorny/paths-filter. By default one pattern that matches is enough, even a negated one.
func (s workflowScope) pathsFilter(inputs *node, output string) (filters []PathFilter) {
	text := s.expand(inputs.get("filters").text())
	definitions := s.parseYAML("", text)
	if !strings.ContainsAny(text, ":\n") {
		definitions = s.document(path.Clean(text))
	}
	var patterns []string
	for _, item := range definitions.get(output).items() {
		if item.fields == nil {
			patterns = append(patterns, item.text())
		}
		for _, kinds := range item.keys() {
			if strings.Contains(kinds, "modified") {
				patterns = append(patterns, item.get(kinds).texts()...)
			}
		}
	}
	for i, pattern := range patterns {
		patterns[i] = strings.Replace(strings.TrimPrefix(pattern, "./"), "!./", "!", 1)
		filters = append(filters, exclusionsLast(patterns[i:i+1]))
	}
	if cmp.Or(inputs.get("predicate-quantifier").text(), "some") != "some" && len(patterns) > 0 {
		return []PathFilter{exclusionsLast(patterns)}
	}
	return filters
}

// exclusionsLast returns the filter that takes what a pattern matches, or else all, less what a negated one does.
func exclusionsLast(patterns []string) PathFilter {
	var included, excluded PathFilter
	for _, pattern := range patterns {
		if strings.HasPrefix(pattern, "!") {
			excluded = append(excluded, pattern)
		} else {
			included = append(included, pattern)
		}
	}
	if len(included) == 0 {
		included = PathFilter{"**"}
	}
	return append(included, excluded...)
}

// withFolders lets each pattern stand for what is in a folder of that name, too.
func withFolders(f PathFilter) (wider PathFilter) {
	for _, pattern := range f {
		wider = append(wider, pattern)
		if !strings.Contains(path.Base(pattern), "*") {
			wider = append(wider, strings.TrimSuffix(pattern, "/")+"/**")
		}
	}
	return wider
}

var grepOfNames = LazyRegexp(`\|\s*(e?)grep((?:\s+-\w+)*)\s+(?:'([^']+)'|"([^"]+)")`)

// diffFilter reads a script that pipes the names from git diff into one grep.
// Its output may as well mean "skip", so the filter counts only if Go files pass it.
func diffFilter(script, output string) []PathFilter {
	greps := grepOfNames().FindAllStringSubmatch(script, 2)
	if len(greps) != 1 || !strings.Contains(script, "--name-only") || !strings.Contains(script, output+"=true") {
		return nil
	}
	options, expr := greps[0][2], greps[0][3]+greps[0][4]
	if greps[0][1] == "" && !strings.ContainsAny(options, "EP") {
		expr = strings.NewReplacer(`\|`, "|", `\(`, "(", `\)`, ")").Replace(expr)
	}
	filter := exclusionsLast([]string{unless(!strings.Contains(options, "v"), "!") + "/" + expr + "/"})
	if !filter.Allows("pkg/a.go") {
		return nil
	}
	return []PathFilter{filter}
}
