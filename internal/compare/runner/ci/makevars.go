package ci

import (
	"cmp"
	"maps"
	"strconv"
	"strings"
)

// expand replaces the references in text.
func (m *makefile) expand(text string, depth int) string {
	var out strings.Builder
	for out.Len() <= maxValue {
		before, rest, found := strings.Cut(text, "$")
		if out.WriteString(before); !found || rest == "" || !m.spend() {
			break
		}
		reference, end := rest[:1], 1
		if kind := strings.IndexByte("({", rest[0]); kind >= 0 {
			for open := 1; end < len(rest) && open > 0; end++ {
				switch rest[end] {
				case rest[0]:
					open++
				case ")}"[kind]:
					open--
				}
			}
			reference = rest[1:max(end-1, 1)]
		}
		out.WriteString(m.reference(reference, depth+1))
		text = rest[end:]
	}
	return bounded(out.String())
}

func (m *makefile) reference(text string, depth int) string {
	if text == "$" {
		return text
	}
	name, rest, isCall := strings.Cut(text, " ")
	if depth > maxDepth {
		return unresolved(text)
	}
	if !isCall {
		name = m.expand(name, depth)
		m.noteRead(name)
		if variable, change, ok := strings.Cut(name, ":"); ok {
			return unresolved(m.reference(variable, depth+1) + change)
		} else if value, ok := m.local[name]; ok {
			return value
		} else if v := m.variable(name); v.expanded {
			return v.value
		}
		return m.expand(m.variable(name).value, depth)
	}
	args := splitOutside(rest, ',')
	arg := func(i int) string {
		if i >= len(args) {
			return ""
		}
		return strings.TrimSpace(m.expand(args[i], depth))
	}
	switch name {
	case "shell":
		return "$(" + m.expand(rest, depth) + ")" // left to the shell that reads the recipe
	case "strip", "sort", "abspath", "realpath":
		return strings.TrimSpace(m.expand(rest, depth))
	case "if":
		if arg(0) != "" {
			return arg(1)
		}
		return arg(2)
	case "or":
		return cmp.Or(arg(0), arg(1), arg(2))
	case "subst":
		return strings.Replace(arg(2), arg(0), arg(1), maxCombinations)
	case "eval":
		if m.evaluated != nil {
			*m.evaluated = append(*m.evaluated, m.expand(rest, depth))
			return ""
		}
	case "info", "warning", "error":
		return ""
	case "call":
		values := map[string]string{}
		for i := 1; i < len(args); i++ {
			values[strconv.Itoa(i)] = arg(i)
		}
		return m.with(values).reference(arg(0), depth+1)
	case "foreach":
		var all []string
		list := arg(1)
		if strings.Contains(list, "$(") { // what a shell prints
			list = unresolved(list)
		}
		for word := range strings.FieldsSeq(list) {
			if m.spend() && len(all) < maxCombinations {
				all = append(all, m.with(map[string]string{arg(0): word}).expand(strings.Join(args[2:], ","), depth))
			}
		}
		return strings.Join(all, " ")
	}
	return unresolved(name + " " + m.expand(rest, depth))
}

// with returns a copy of m that has further variables.
func (m *makefile) with(values map[string]string) *makefile {
	scoped := *m
	scoped.local = map[string]string{}
	maps.Copy(scoped.local, m.local)
	maps.Copy(scoped.local, values)
	return &scoped
}

type makeVariable struct {
	value    string
	expanded bool // defined with :=
	fixed    bool // given on the command line
	exported bool
}

func (m *makefile) variable(name string) makeVariable {
	if v, ok := m.passed[name]; ok {
		return v
	}
	return m.vars[name]
}

// holds evaluates a conditional. An unresolved value equals nothing.
func (m *makefile) holds(word, rest string) bool {
	rest = strings.TrimSpace(rest)
	if strings.HasSuffix(word, "def") {
		m.noteRead(m.expand(rest, 0))
		return (m.vars[m.expand(rest, 0)].value != "") == (word == "ifdef")
	}
	operands := strings.Fields(rest)
	if strings.HasPrefix(rest, "(") {
		operands = splitOutside(strings.TrimSuffix(rest[1:], ")"), ',')
	}
	value := func(i int) string { return strings.Trim(m.expand(operands[i], 0), ` "'`) }
	return (len(operands) == 2 && value(0) == value(1)) == (word == "ifeq")
}

// assign applies a line if it sets or exports a variable, and reports whether it does.
func (m *makefile) assign(code string) bool {
	code, override := strings.CutPrefix(code, "override ")
	code, export := strings.CutPrefix(code, "export ")
	parts := splitOutside(code, '=')
	left := strings.TrimSpace(parts[0])
	name := strings.TrimRight(left, ":?+! \t")
	if len(parts) == 1 && !export || len(splitOutside(name, ':')) > 1 {
		return false
	}
	operator, value := strings.TrimSpace(left[len(name):]), strings.TrimSpace(strings.Join(parts[1:], "="))
	name = m.expand(name, 0)
	m.noteRead(name)
	v, defined := m.vars[name]
	switch {
	case len(parts) == 1, v.fixed && !override, operator == "?" && defined:
	case operator == "+" && v.expanded:
		v.value += " " + m.expand(value, 0)
	case operator == "+":
		v.value += " " + value
	case operator == "!":
		v.value, v.expanded = "$(shell "+value+")", false
	case strings.HasPrefix(operator, ":"):
		v.value, v.expanded = m.expand(value, 0), true
	default:
		v.value, v.expanded = value, false
	}
	v.value, v.exported = bounded(strings.TrimSpace(v.value)), v.exported || export
	m.vars[name] = v
	return true
}
