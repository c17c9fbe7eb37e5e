package ci

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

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
		case isAny(name, "sort", "uniq", "tr", "xargs"):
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
