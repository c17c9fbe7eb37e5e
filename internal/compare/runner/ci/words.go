package ci

import (
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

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

func (e environment) hasDefault(name string) (found bool) {
	syntax.Walk(e.word, func(n syntax.Node) bool {
		if p, ok := n.(*syntax.ParamExp); ok && p.Param != nil && p.Param.Value == name && p.Exp != nil {
			found = found || p.Exp.Op <= syntax.AssignUnsetOrNull && p.Exp.Op != syntax.ErrorUnset && p.Exp.Op != syntax.ErrorUnsetOrNull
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

func (sh *shell) config(w *syntax.Word) *expand.Config {
	return &expand.Config{
		Env:       environment{sh, w},
		ProcSubst: func(p *syntax.ProcSubst) (string, error) { return unresolved(sh.textOf(p)), nil },
		CmdSubst: func(out io.Writer, c *syntax.CmdSubst) error {
			_, err := io.WriteString(out, sh.output(c))
			return err
		},
	}
}

// literal returns a word that needs no expansion, as most do not.
func literal(w *syntax.Word) (text string, ok bool) {
	if w == nil {
		return "", false
	}
	text = w.Lit()
	return text, text != "" && !strings.ContainsAny(text, `\{`)
}

// word expands w without splitting it.
func (sh *shell) word(w *syntax.Word) string {
	if text, ok := literal(w); ok && text[0] != '~' {
		return text
	}
	if text, err := expand.Literal(sh.config(w), w); err == nil {
		return text
	}
	return unresolved(sh.textOf(w))
}

func (sh *shell) fields(words []*syntax.Word) []string {
	var all []string
	for _, w := range words {
		if text, ok := literal(w); ok {
			all = append(all, text)
			continue
		}
		for field, err := range expand.FieldsSeq(sh.config(w), w) {
			if err != nil || !sh.spend() {
				all = append(all, unresolved(sh.textOf(w)))
				break
			}
			all = append(all, field)
		}
	}
	return all
}

// output runs a command substitution, and returns what it prints, for the few commands by which scripts find themselves and their packages.
func (sh *shell) output(c *syntax.CmdSubst) string {
	if len(c.Stmts) == 0 {
		return ""
	}
	last := c.Stmts[len(c.Stmts)-1]
	if packages := sh.packageList(last); packages != nil {
		return strings.Join(packages, " ")
	}
	if content, ok := sh.fileRead(c); ok {
		return content
	}
	text := sh.textOf(c)
	if call, ok := last.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 1 {
		switch name := call.Args[0].Lit(); {
		case name == "dirname":
			return path.Dir(sh.word(call.Args[len(call.Args)-1]))
		case name == "realpath" || name == "readlink":
			return sh.word(call.Args[len(call.Args)-1])
		case name == "echo":
			return strings.Join(sh.fields(call.Args[1:]), " ")
		case name == "which" || name == "command":
			return call.Args[len(call.Args)-1].Lit()
		case name == "git" && strings.Contains(text, "--show-toplevel"):
			return root
		}
	}
	printsDir := strings.HasSuffix(strings.TrimSuffix(strings.TrimRight(text, ")` "), " -P"), "pwd")
	if printsDir || mentionsTests(text) || strings.Contains(text, "guard") {
		sub := sh.subshell()
		if sub.list(c.Stmts, true); printsDir {
			return path.Join(root, sub.at.Dir)
		}
	} else {
		sh.step(int(c.Pos().Line()), strings.Fields(sh.filledIn(c)), nil)
	}
	return unresolved(text)
}

// fileRead returns what $(cat FILE) gives, for a file whose edits are looked at.
func (sh *shell) fileRead(c *syntax.CmdSubst) (string, bool) {
	if len(c.Stmts) != 1 {
		return "", false
	}
	call, ok := c.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 2 || call.Args[0].Lit() != "cat" {
		return "", false
	}
	name := resolve(sh.at.Dir, sh.word(call.Args[1]))
	if !MayRun(name) {
		return "", false
	}
	content, ok := sh.text(name)
	return bounded(content), ok
}

// exceptMark joins a package pattern and a regular expression for the packages left out of it.
const exceptMark = "¬"

// packageList returns the patterns that "go list ... | grep -v ..." prints, or nil for any other statement.
func (sh *shell) packageList(s *syntax.Stmt) []string {
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		if len(c.Args) < 2 || c.Args[1].Lit() != "list" || path.Base(sh.word(c.Args[0])) != "go" {
			return nil
		}
		args := sh.fields(c.Args[2:])
		if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-f") || arg == "-m" }) {
			return nil
		}
		return ParseFlags(args, nil).patterns
	case *syntax.BinaryCmd:
		filter, ok := c.Y.Cmd.(*syntax.CallExpr)
		if c.Op != syntax.Pipe || !ok || len(filter.Args) == 0 {
			return nil
		}
		patterns := sh.packageList(c.X)
		if patterns == nil {
			return nil
		}
		args := sh.fields(filter.Args[1:])
		options := strings.Join(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !strings.HasPrefix(arg, "-") }), "")
		switch name := filter.Args[0].Lit(); {
		case slices.Contains([]string{"sort", "uniq", "tr", "xargs"}, name):
			return patterns
		case !strings.HasSuffix(name, "grep") || !strings.Contains(options, "v"):
			return nil
		}
		for _, arg := range args {
			for i := range patterns {
				patterns[i] += unless(strings.HasPrefix(arg, "-"), exceptMark+strings.ReplaceAll(arg, `\|`, "|"))
			}
		}
		return patterns
	}
	return nil
}
