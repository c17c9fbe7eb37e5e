package ci

import (
	"path"
	"slices"
	"strings"
)

var makefileNames = []string{"GNUmakefile", "makefile", "Makefile"}

// A makefile is what make knows after reading one, with its includes.
type makefile struct {
	*reader
	dir     string
	vars    map[string]makeVariable
	rules   map[string]*makeRule
	targets []string          // in the order written
	local   map[string]string // automatic variables, and the arguments of call and foreach
	unread  []makeLine        // those whose effect only make could tell

	evaluated *[]string // see readFunctions
	// Of the variables that make is given, reading the file asked for some, and the rest are passed to the recipes.
	asked, passed map[string]makeVariable
	answered      int // how many of asked were given

	// What index gathers, so that a target costs no search of all others.
	patterns, exported []string
	phony              map[string]bool
	mayBePhony         bool // part of the list is computed
}

func (m *makefile) index() {
	m.patterns = slices.DeleteFunc(slices.Clone(m.targets), func(target string) bool { return !strings.Contains(target, "%") })
	m.exported, m.phony = m.exportedNames(), map[string]bool{}
	if rule := m.rules[".PHONY"]; rule != nil {
		for _, name := range rule.prerequisites {
			m.phony[name], m.mayBePhony = true, m.mayBePhony || IsUnresolved(name) || strings.Contains(name, "$(")
		}
	}
}

func (m *makefile) exportedNames() (names []string) {
	for name, v := range m.vars {
		if v.exported || m.rules[".EXPORT_ALL_VARIABLES"] != nil {
			names = append(names, name)
		}
	}
	return names
}

type makeRule struct {
	at            makeLine // its first
	doubleColon   bool
	prerequisites []string
	assignments   []string // specific to the target
	recipe        []makeLine
}

type makeLine struct {
	path string
	line int
	text string
}

func (r *reader) newMakefile(dir string) *makefile {
	return &makefile{reader: r, dir: dir, rules: map[string]*makeRule{}, asked: map[string]makeVariable{}, vars: map[string]makeVariable{
		"MAKE": {value: "make"}, "CURDIR": {value: path.Join(root, dir)}, "PWD": {value: path.Join(root, dir)},
	}}
}

// logicalLines joins continued lines.
func logicalLines(name, text string) []makeLine {
	var lines []makeLine
	var joined strings.Builder
	start := 1
	for i, line := range strings.Split(text+"\n", "\n") {
		if joined.Len() > 0 {
			line = strings.TrimLeft(line, " \t")
		}
		line, continued := strings.CutSuffix(line, `\`)
		if joined.WriteString(line); continued {
			joined.WriteByte(' ')
			continue
		}
		lines, start = append(lines, makeLine{name, start, joined.String()}), i+2
		joined.Reset()
	}
	return lines
}

// A conditional is an ifeq or the like that is still open.
type conditional struct{ active, taken bool }

func (m *makefile) read(name string, depth int) {
	text, _ := m.text(name)
	if m.lines[name] == nil {
		m.lines[name] = logicalLines(name, text)
	}
	m.readLines(name, m.lines[name], depth)
}

func (m *makefile) readLines(name string, lines []makeLine, depth int) {
	var open []conditional
	var current []*makeRule // those that a recipe line belongs to
	fresh := false          // no recipe line has followed them yet
	addRecipe := func(line makeLine) {
		for _, rule := range current {
			if fresh { // a later recipe replaces an earlier one
				rule.recipe = nil
			}
			rule.recipe = append(rule.recipe, line)
		}
		fresh = false
	}
	for ; len(lines) > 0 && m.spend(); lines = lines[1:] {
		line := lines[0]
		active := !slices.ContainsFunc(open, func(c conditional) bool { return !c.active })
		if strings.HasPrefix(line.text, "\t") && current != nil {
			if active {
				addRecipe(line)
			}
			continue
		}
		code, _, _ := strings.Cut(line.text, "#")
		code = strings.TrimSpace(code)
		word, rest, _ := strings.Cut(strings.Replace(strings.ReplaceAll(code, "\t", " "), "eq(", "eq (", 1), " ")
		switch {
		case strings.HasPrefix(word, "if") && slices.Contains([]string{"eq", "neq", "def", "ndef"}, word[2:]):
			holds := m.holds(word, rest)
			open = append(open, conditional{holds, holds})
			if operands := m.expand(rest, 0); IsUnresolved(operands) || strings.Contains(operands, "$(") {
				m.unread = append(m.unread, makeLine{name, line.line, word + " " + operands})
			}
		case word == "else" && len(open) > 0:
			top := &open[len(open)-1]
			word, rest, _ = strings.Cut(strings.TrimSpace(rest), " ")
			top.active = !top.taken && (word == "" || m.holds(word, rest))
			top.taken = top.taken || top.active
		case word == "endif" && len(open) > 0:
			open = open[:len(open)-1]
		case word == "define":
			var body []string
			for len(lines) > 1 && strings.TrimSpace(lines[1].text) != "endef" {
				lines, body = lines[1:], append(body, lines[1].text)
			}
			if active {
				m.vars[strings.Trim(rest, " :=")] = makeVariable{value: strings.Join(body, "\n")}
			}
		case !active || code == "" || code == "endef":
		case isAny(word, "include", "-include", "sinclude"):
			for _, pattern := range strings.Fields(m.expand(rest, 0)) {
				for _, included := range m.glob(resolve(m.dir, pattern)) {
					if depth < maxDepth {
						m.read(included, depth+1)
					}
				}
			}
		case m.assign(code):
			current = nil
		default:
			var recipe string
			if current, recipe = m.addRule(makeLine{name, line.line, code}); current == nil {
				m.readFunctions(makeLine{name, line.line, code}, depth)
			}
			if fresh = !strings.Contains(code, "::"); recipe != "" {
				addRecipe(makeLine{name, line.line, recipe})
			}
		}
	}
}

// readFunctions expands a line that is neither a rule nor an assignment, and reads what it gives to $(eval).
func (m *makefile) readFunctions(line makeLine, depth int) {
	var evaluated []string
	m.evaluated = &evaluated
	if line.text = strings.TrimSpace(m.expand(line.text, 0)); line.text != "" {
		m.unread = append(m.unread, line)
	}
	m.evaluated = nil
	for _, text := range evaluated {
		lines := logicalLines(line.path, text)
		for i := range lines {
			lines[i].line = line.line
		}
		if depth < maxDepth {
			m.readLines(line.path, lines, depth+1)
		}
	}
}

// addRule reads "targets: prerequisites; recipe" or "targets: VAR = value".
func (m *makefile) addRule(line makeLine) (rules []*makeRule, recipe string) {
	parts := splitOutside(line.text, ':')
	if len(parts) < 2 {
		return nil, ""
	}
	rest, recipe, _ := strings.Cut(strings.TrimLeft(strings.Join(parts[1:], ":"), ": \t"), ";")
	for _, target := range strings.Fields(m.expand(parts[0], 0)) {
		if m.rules[target] == nil {
			m.rules[target], m.targets = &makeRule{at: line, doubleColon: len(parts) > 2 && parts[1] == ""}, append(m.targets, target)
		}
		rule := m.rules[target]
		if rules = append(rules, rule); len(splitOutside(rest, '=')) > 1 {
			rule.assignments = append(rule.assignments, rest)
		} else {
			rule.prerequisites = append(rule.prerequisites, strings.Fields(m.expand(rest, 0))...)
		}
	}
	return rules, recipe
}

// splitOutside splits text at each separator that is outside parentheses and braces.
func splitOutside(text string, separator byte) []string {
	var parts []string
	depth, start := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth--
		case c == separator && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}
