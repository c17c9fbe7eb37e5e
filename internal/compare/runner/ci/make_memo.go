package ci

import (
	"maps"
	"slices"
	"strings"
)

// makefile returns the file at name as make has it when it is given these variables and goals.
// It is read again only for other values of those that decide how it is read.
func (r *reader) makefile(dir, name string, env map[string]string, assignments, goals []string) *makefile {
	given := map[string]makeVariable{"MAKECMDGOALS": {value: strings.Join(goals, " ")}}
	for name, value := range env {
		given[name] = makeVariable{value: value, expanded: true, exported: true}
	}
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		given[name] = makeVariable{value: value, fixed: true, exported: true}
	}
	key := dir + " " + name
	i := slices.IndexFunc(r.makefiles[key], func(m *makefile) bool { return m.isReadAlikeWith(given) })
	if i < 0 {
		i, r.makefiles[key] = 0, append([]*makefile{r.readMakefile(dir, name, given)}, r.makefiles[key][:min(len(r.makefiles[key]), 4*maxDepth)]...)
	}
	m := *r.makefiles[key][i]
	for name := range m.asked {
		r.noteRead(name)
	}
	maps.DeleteFunc(given, func(name string, _ makeVariable) bool { _, ok := m.asked[name]; return ok })
	m.passed = given
	return &m
}

func (r *reader) readMakefile(dir, name string, given map[string]makeVariable) *makefile {
	m, start := r.newMakefile(dir), r.steps
	maps.Copy(m.vars, given)
	m.read(name, 0)
	for _, name := range r.readSince(start) {
		if m.asked[name] = given[name]; given[name] != (makeVariable{}) {
			m.answered++
		}
	}
	for name := range given {
		if _, ok := m.asked[name]; !ok {
			delete(m.vars, name)
		}
	}
	m.index()
	return m
}

func (m *makefile) isReadAlikeWith(given map[string]makeVariable) bool {
	alike := 0
	for name, v := range given {
		if was, ok := m.asked[name]; ok && was != v {
			return false
		} else if ok && v != (makeVariable{}) {
			alike++
		}
	}
	return alike == m.answered
}
