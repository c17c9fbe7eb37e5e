package ci

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// makeTargets reads each target of a Makefile as an entry.
func (r *reader) makeTargets(name string) {
	m := r.makefile(path.Dir(name), name, nil, nil, nil)
	for _, target := range m.targets {
		if isGoal(target) {
			at := r.enter(Local, name, target)
			at.Dir, at.Start = m.dir, m.rules[target].at.line
			m.start(r.newShell(at), []string{target}, false)
		}
	}
}

func isGoal(target string) bool { return target[0] != '.' && !strings.Contains(target, "%") }

// make follows a call of make.
func (sh *shell) make(in invocation) {
	parent, names := sh.nested(in), makefileNames
	var goals, assignments []string
	always := false
	for args := in.args[1:]; len(args) > 0; args = args[1:] {
		option, value, joined := strings.Cut(args[0], "=")
		if !joined && len(args) > 1 && isAny(option, "-C", "-f", "--directory", "--file") {
			args, value = args[1:], args[1]
		}
		switch {
		case option == "-C" || option == "--directory":
			parent.at.Dir = sh.locate(parent.at.Dir, value)
		case option == "-f" || option == "--file":
			names = []string{value}
		case option == "-i" || option == "--ignore-errors":
			parent.at.ignore("make " + option)
		case isAny(option, "-n", "--dry-run", "--just-print", "-t", "--touch"):
			parent.at.limit(Never, "make "+option)
		case option == "-B" || option == "--always-make":
			always = true
		case strings.HasPrefix(option, "-") || strings.Trim(option, "0123456789") == "":
		case joined:
			assignments = append(assignments, args[0])
		default:
			goals = append(goals, option)
		}
	}
	dir := sh.home(parent.at.Dir)
	i := slices.IndexFunc(names, func(name string) bool { return sh.find(resolve(dir, name)).Exists() })
	unfollowed := goals
	if i >= 0 && parent.depth <= maxDepth {
		unfollowed = sh.makefile(dir, resolve(dir, names[i]), in.env, assignments, goals).start(parent, goals, always)
	}
	if slices.ContainsFunc(unfollowed, mentionsTests) || parent.depth > maxDepth {
		sh.emit(Unknown, in.text, in.line, in.args, nil)
	}
	if i < 0 || len(unfollowed) > 0 {
		sh.other(in)
	}
}

// A makeRun is one call of make.
type makeRun struct {
	parent *shell
	done   map[string]bool
	always bool // -B
}

// start builds the goals, or the default one, and returns those that have no rule.
func (m *makefile) start(parent *shell, goals []string, always bool) (unknown []string) {
	if len(goals) == 0 {
		goals = strings.Fields(m.reference(".DEFAULT_GOAL", 0))
	}
	if i := slices.IndexFunc(m.targets, isGoal); len(goals) == 0 && i >= 0 {
		goals = m.targets[i : i+1]
	}
	for _, line := range m.unread {
		at := parent.at
		at.Path, at.Line = line.path, line.line
		m.addStep(at, strings.Fields(line.text), nil)
	}
	run := makeRun{parent, map[string]bool{}, always}
	for _, goal := range goals {
		if !m.build(run, goal, 0) {
			unknown = append(unknown, goal)
		}
	}
	return unknown
}

// build runs a target's prerequisites and recipe, and reports whether it has a rule.
func (m *makefile) build(run makeRun, target string, level int) bool {
	rule, stem := m.ruleFor(target)
	if rule == nil || run.done[target] || !m.spend() {
		return rule != nil
	}
	run.done[target] = true
	parent := *run.parent
	isStartedByPerson := parent.at.Entry.Kind == Local && parent.at.Entry.Name != ""
	if level > maxLevels && isStartedByPerson && isGoal(target) {
		// Its own entry shows what it runs. To go on would cost the square of a chain's length.
		parent.at.Path, parent.at.Line = rule.at.path, rule.at.line
		parent.emit(Unknown, "make "+target, 1, []string{"make", target}, nil)
		return true
	}
	if len(rule.assignments) > 0 {
		m = m.with(nil)
		m.vars = maps.Clone(m.vars)
		maps.Copy(m.vars, m.passed)
		m.passed = nil
		for _, assignment := range rule.assignments {
			m.assign(assignment)
		}
		m.exported = m.exportedNames()
	}
	var prerequisites []string
	for _, prerequisite := range rule.prerequisites {
		prerequisites = append(prerequisites, strings.Replace(prerequisite, "%", stem, 1))
		m.build(run, prerequisites[len(prerequisites)-1], level+1)
	}
	if len(rule.recipe) > 0 {
		if !run.always {
			m.skipIfUpToDate(&parent.at, target, rule, prerequisites)
		}
		m.with(map[string]string{"@": target, "*": stem}).runRecipe(&parent, target, rule.recipe)
	}
	return true
}

// skipIfUpToDate limits a recipe whose target is in the repository. Make runs
// that only if a prerequisite is remade, or is newer, which in a fresh checkout is luck.
func (m *makefile) skipIfUpToDate(at *Command, target string, rule *makeRule, prerequisites []string) {
	isMade := func(name string) bool {
		isPhony := m.phony[name] || m.phony["*"] && !strings.Contains(name, "/")
		name = resolve(m.dir, name)
		isCreated := slices.ContainsFunc(m.trail.made, func(made string) bool { _, ok := below(name, made); return ok })
		return isPhony || !m.find(name).Exists() && !isCreated
	}
	if i := slices.Index(prerequisites, "|"); i >= 0 { // the rest only give an order
		prerequisites = prerequisites[:i]
	}
	isForced := slices.ContainsFunc(prerequisites, func(name string) bool {
		rule, _ := m.ruleFor(name)
		return (rule != nil || m.phony[name]) && isMade(name)
	})
	switch {
	case isForced, isMade(target), rule.doubleColon && len(prerequisites) == 0:
	case m.mayBePhony:
		at.except(target + " is .PHONY")
	case len(prerequisites) > 0:
		at.UpToDate, at.UpToDateBy = max(at.UpToDate, Sometimes), resolve(m.dir, target)
	default:
		at.UpToDate, at.UpToDateBy = Always, resolve(m.dir, target)
	}
}

// ruleFor returns a target's own rule or, if that has no recipe, a pattern rule and the stem that it matched.
func (m *makefile) ruleFor(target string) (*makeRule, string) {
	own := m.rules[target]
	if own != nil && len(own.recipe)+len(own.prerequisites) > 0 {
		return own, ""
	}
	for _, pattern := range m.patterns {
		prefix, suffix, _ := strings.Cut(pattern, "%")
		if len(target) <= len(prefix)+len(suffix) || !strings.HasPrefix(target, prefix) || !strings.HasSuffix(target, suffix) {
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
	for _, name := range slices.Concat(m.exported, slices.Collect(maps.Keys(m.passed))) {
		if v := m.variable(name); v.expanded { // only passed on, so not read
			env[name] = v.value
		} else {
			env[name] = m.reference(name, 0)
		}
	}
	delete(env, "MAKECMDGOALS")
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
