package ci

import (
	"path"
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// A variable is a shell's string or array.
type variable struct {
	value    string
	list     []string
	exported bool
}

// bounded gives up on a value that has grown past the limit.
func bounded(value string) string {
	if len(value) > maxValue {
		return unresolved(value)
	}
	return value
}

func (sh *shell) export(env map[string]string) {
	for name, value := range env {
		sh.vars[name] = variable{value: value, exported: true}
	}
}

// forget makes a variable's value one that only a run could tell.
func (sh *shell) forget(name string) {
	sh.vars[name] = variable{value: unresolved(name), exported: sh.vars[name].exported}
}

func (sh *shell) env() map[string]string {
	env := map[string]string{}
	for name, v := range sh.vars {
		if v.exported {
			env[name] = v.value
		}
	}
	return env
}

func (sh *shell) assign(a *syntax.Assign, export bool) {
	if a.Name == nil {
		return
	}
	old := sh.vars[a.Name.Value]
	if a.Append {
		sh.noteRead(a.Name.Value)
	}
	v := variable{exported: old.exported || export}
	if a.Append || a.Naked {
		v.value, v.list = old.value, slices.Clone(old.list)
	}
	if a.Array != nil {
		v.list = append([]string{}, v.list...)
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				v.list = append(v.list, sh.fields([]*syntax.Word{element.Value})...)
			}
		}
		v.list = v.list[:min(len(v.list), maxCombinations)]
	} else if a.Value != nil {
		v.value = bounded(v.value + sh.word(a.Value))
	}
	sh.vars[a.Name.Value] = v
}

// An environment shows a shell's variables to package expand. One that the
// script does not set is unresolved, unless the word gives it a default.
type environment struct {
	sh   *shell
	word *syntax.Word // being expanded
}

func (e environment) Get(name string) expand.Variable {
	e.sh.noteRead(name)
	v, ok := e.sh.vars[name]
	position := -1
	if name != "" && '0' <= name[0] && name[0] <= '9' {
		position = count(name, -1)
	}
	switch {
	case ok:
	case name == "@" || name == "*":
		v.list = append([]string{}, e.sh.args[1:]...)
	case name == "#":
		v.value = strconv.Itoa(len(e.sh.args) - 1)
	case position >= 0 && position < len(e.sh.args):
		v.value = e.sh.args[position]
	case name == "PWD":
		v.value = path.Join(root, e.sh.at.Dir)
	case position >= 0, name == "IFS", e.hasDefault(name):
		return expand.Variable{}
	default:
		v.value = unresolved(name)
	}
	if v.list != nil {
		return expand.Variable{Set: true, Kind: expand.Indexed, List: v.list}
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: v.value}
}

// defaulting are the operators, as in ${x:-y}, that expect a variable to be unset.
var defaulting = []syntax.ParExpOperator{
	syntax.AlternateUnset, syntax.AlternateUnsetOrNull, syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull,
}

func (e environment) hasDefault(name string) (found bool) {
	syntax.Walk(e.word, func(n syntax.Node) bool {
		if p, ok := n.(*syntax.ParamExp); ok && p.Param != nil && p.Exp != nil {
			found = found || p.Param.Value == name && slices.Contains(defaulting, p.Exp.Op)
		}
		return !found
	})
	return found
}

func (environment) Each(func(string, expand.Variable) bool) {}

func (e environment) Set(name string, v expand.Variable) error {
	e.sh.vars[name] = variable{value: bounded(v.String()), exported: e.sh.vars[name].exported}
	return nil
}
