package quality

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// inlineShell reports a test that has a text tool do its parsing. The tools
// differ between systems, and a pipeline hides the failure of all but its last step.
//
//	exec.Command("sh", "-c", "app list | grep ready | cut -f1")
//	exec.Command("sed", "-i", …)
//
// Shell text that is an input to the code under test never reaches os/exec in
// the test, and does not count.
var inlineShell = &Rule{
	Name:    "inline-shell",
	Summary: "a test runs sed, grep, awk, cut or tr",
	Rubric:  7,
	find: func(u *unit) {
		if !u.reaches(namesTextTool) {
			return
		}
		for _, step := range stepsOf(u.tests()...) {
			pkg, name := step.Callee()
			if pkg != "os/exec" || u.isOwn(pkg) || !strings.HasPrefix(name, "Command") {
				continue
			}
			command := step.Args[1:]
			if name == "CommandContext" && len(command) > 0 {
				command = command[1:]
			}
			if tool, text := textTool(command); tool != "" {
				u.report(u.where(step, text), nil, "the test runs %s, which differs between systems and hides errors: process the text in Go, with strings or regexp", tool)
			}
		}
	},
}

// maxScript is in bytes. The shell parser does not limit its own depth, and would overflow the stack.
const maxScript = 1 << 16

var (
	textTools = strings.Fields("sed gsed awk gawk grep egrep fgrep cut tr")
	shells    = strings.Fields("sh bash zsh dash ksh")
)

func namesTextTool(word string) bool {
	if word[0] != '"' && word[0] != '`' {
		return false
	}
	for word := range strings.FieldsFuncSeq(strings.ReplaceAll(word, `\n`, " "), func(c rune) bool { return c <= ' ' || strings.ContainsRune("\"`|;&(/", c) }) {
		if slices.Contains(textTools, word) {
			return true
		}
	}
	return false
}

// textTool returns the first text tool that a command line runs, and the argument that names it.
func textTool(command []*term.Term) (tool string, argument *term.Term) {
	if len(command) == 0 {
		return "", nil
	}
	program := path.Base(spelling(command[0]))
	if slices.Contains(textTools, program) {
		return program, command[0]
	}
	flag := slices.IndexFunc(command, func(t *term.Term) bool {
		text := spelling(t)
		return strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "--") && strings.HasSuffix(text, "c")
	})
	if !slices.Contains(shells, program) || flag < 0 || flag == len(command)-1 {
		return "", nil
	}
	text := spelling(command[flag+1])
	if len(text) > maxScript {
		return "", nil
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return "", nil
	}
	syntax.Walk(script, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.CallExpr); ok && len(call.Args) > 0 && slices.Contains(textTools, path.Base(call.Args[0].Lit())) {
			tool = path.Base(call.Args[0].Lit())
		}
		return tool == ""
	})
	return tool, command[flag+1]
}

// spelling returns a string or a path as far as the test spells it out, with an X for each other part.
func spelling(t *term.Term) string {
	var text strings.Builder
	budget := 1000 // a few lines can double a string again and again
	var write func(t *term.Term)
	write = func(t *term.Term) {
		budget--
		literal, isLiteral := t.Text()
		switch pkg, name := t.Callee(); {
		case isLiteral:
			text.WriteString(literal)
		case budget < 0:
		case t.Op == term.Operator && t.Name == "+" && len(t.Args) == 2:
			write(t.Args[0])
			write(t.Args[1])
		case pkg == "fmt" && name == "Sprintf" && len(t.Args) > 1:
			write(t.Args[1])
		case strings.HasPrefix(pkg, "path") && name == "Join":
			for i, part := range t.Args[1:] {
				text.WriteString(strings.Repeat("/", min(i, 1)))
				write(part)
			}
		default:
			text.WriteString("X")
		}
	}
	write(t)
	return text.String()
}

// where places a finding at a call, unless that is in a helper and the test itself wrote the argument.
func (u *unit) where(call, argument *term.Term) analyzer.Source {
	if !u.Encloses(call.At) && argument.At.Node != nil && u.Encloses(argument.At) {
		return argument.At
	}
	return call.At
}
