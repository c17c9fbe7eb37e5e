package ci

import (
	"path"
	"slices"
	"strings"
)

// makeTargets reads each target of a Makefile as an entry.
func (r *reader) makeTargets(name string) {
	m := r.newMakefile(path.Dir(name), nil)
	m.read(name, 0)
	for _, target := range m.targets {
		if isGoal(target) {
			at := r.enter(Local, name, target)
			at.Dir = m.dir
			m.build(r.newShell(at), target, map[string]bool{})
		}
	}
}

func isGoal(target string) bool { return target[0] != '.' && !strings.Contains(target, "%") }

// make follows a call of make.
func (sh *shell) make(in invocation) {
	parent, names := sh.nested(in), makefileNames
	var goals, assignments []string
	for args := in.args[1:]; len(args) > 0; args = args[1:] {
		option, value, joined := strings.Cut(args[0], "=")
		if !joined && len(args) > 1 && slices.Contains([]string{"-C", "-f", "--directory", "--file"}, option) {
			args, value = args[1:], args[1]
		}
		switch {
		case option == "-C" || option == "--directory":
			parent.at.Dir = sh.locate(parent.at.Dir, value)
		case option == "-f" || option == "--file":
			names = []string{value}
		case option == "-i" || option == "--ignore-errors":
			parent.at.ignore("make " + option)
		case option == "-n" || option == "--dry-run" || option == "--just-print":
			parent.at.limit(Never, "make "+option)
		case strings.HasPrefix(option, "-") || strings.Trim(option, "0123456789") == "":
		case joined:
			assignments = append(assignments, args[0])
		default:
			goals = append(goals, option)
		}
	}
	m := sh.newMakefile(sh.home(parent.at.Dir), in.env)
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		m.vars[name] = makeVariable{value: value, fixed: true, exported: true}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return sh.find(resolve(m.dir, name)).Exists() }); i >= 0 && parent.depth <= maxDepth {
		m.read(resolve(m.dir, names[i]), 0)
	}
	if len(goals) == 0 {
		goals = strings.Fields(m.reference(".DEFAULT_GOAL", 0))
	}
	if i := slices.IndexFunc(m.targets, isGoal); len(goals) == 0 && i >= 0 {
		goals = m.targets[i : i+1]
	}
	done := map[string]bool{}
	for _, goal := range goals {
		if !m.build(parent, goal, done) && mentionsTests(goal) {
			sh.emit(Unknown, in.text, in.line, in.args, nil)
		}
	}
}

// build runs a target's prerequisites and recipe, and reports whether it has a rule.
func (m *makefile) build(parent *shell, target string, done map[string]bool) bool {
	rule, stem := m.ruleFor(target)
	if rule == nil || done[target] || !m.spend() {
		return rule != nil
	}
	done[target] = true
	m = m.with(map[string]string{"@": target, "*": stem})
	for _, assignment := range rule.assignments {
		m.assign(assignment)
	}
	for _, prerequisite := range rule.prerequisites {
		m.build(parent, strings.Replace(prerequisite, "%", stem, 1), done)
	}
	if len(rule.recipe) > 0 {
		m.runRecipe(parent, target, rule.recipe)
	}
	return true
}

// ruleFor returns a target's own rule or, if that has no recipe, a pattern rule and the stem that it matched.
func (m *makefile) ruleFor(target string) (*makeRule, string) {
	own := m.rules[target]
	if own != nil && len(own.recipe)+len(own.prerequisites) > 0 {
		return own, ""
	}
	for _, pattern := range m.targets {
		prefix, suffix, isPattern := strings.Cut(pattern, "%")
		if !isPattern || len(target) <= len(prefix)+len(suffix) || !strings.HasPrefix(target, prefix) || !strings.HasSuffix(target, suffix) {
			continue
		}
		stem := target[len(prefix) : len(target)-len(suffix)]
		if !slices.ContainsFunc(m.rules[pattern].prerequisites, func(p string) bool {
			return strings.Contains(p, "%") && m.rules[strings.Replace(p, "%", stem, 1)] == nil
		}) {
			return m.rules[pattern], stem
		}
	}
	return own, ""
}

func (m *makefile) runRecipe(parent *shell, target string, recipe []makeLine) {
	env := map[string]string{}
	for name, v := range m.vars {
		if v.exported || m.rules[".EXPORT_ALL_VARIABLES"] != nil {
			env[name] = m.reference(name, 0)
		}
	}
	var lines []makeLine
	for _, line := range recipe {
		for text := range strings.Lines(m.expand(line.text, 0)) { // a variable may hold several
			lines = append(lines, makeLine{line.path, line.line, strings.TrimSpace(text)})
		}
	}
	if m.rules[".ONESHELL"] != nil && len(lines) > 0 {
		for _, line := range lines[1:] {
			lines[0].text += "\n" + strings.TrimLeft(line.text, "@+- \t")
		}
		lines = lines[:1]
	}
	options := strings.Fields(m.expand("$(SHELL) $(.SHELLFLAGS)", 0))
	ignore := m.rules[".IGNORE"]
	ignoresAll := ignore != nil && (len(ignore.prerequisites) == 0 || slices.Contains(ignore.prerequisites, target)) ||
		slices.ContainsFunc(strings.Fields(m.reference("MAKEFLAGS", 0)), func(flag string) bool { return flag == "-i" || flag == "--ignore-errors" })
	for _, line := range lines {
		sh := parent.child(env)
		sh.at.Path, sh.at.Line, sh.makeDir = line.path, line.line, parent.at.Dir
		sh.set(options)
		command := strings.TrimLeft(line.text, "@+- \t")
		sh.at.ignore(unless(!strings.Contains(line.text[:len(line.text)-len(command)], "-"), `the recipe's line starts with "-"`))
		sh.at.ignore(unless(!ignoresAll, "make ignores errors"))
		sh.run(command)
	}
}
