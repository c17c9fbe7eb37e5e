package review

import (
	"bytes"
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/load"
)

const maxClipped = 70

// clip shortens source text to a part of one line.
func clip(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > maxClipped {
		return string(runes[:maxClipped/2]) + "…" + string(runes[len(runes)-maxClipped/2:])
	}
	return string(runes)
}

// SubjectOf names what a check is about in the words of the source. The model's terms are never shown.
func SubjectOf(i *pair.Item) string {
	subject := i.Subject
	switch {
	case i.Relation == term.Called || i.Aspect == check.Calls:
		return "the calls to " + subject.Name
	case subject.Op == term.Unknown && subject.Name == "reached":
		return "that this line is not reached"
	case subject.Op == term.Tuple:
		return "its output"
	case subject.Var == "" && subject.Origin().IsComposite() && subject.Op == term.After && len(subject.Args) > 1 && subject.Args[1].At.Node != nil:
		return "what " + clip(subject.Args[1].At.Text()) + " leaves"
	}
	spine := prove.Spine(subject)
	// What a helper does inside means nothing to one who reads the check.
	isInSight := func(t *term.Term) bool {
		return t.At.Node == nil || t.At.Decl() == i.At.Decl() || t.At.Decl() == i.Case.Decl
	}
	if !isInSight(subject) && subject.Var != "" && load.Mentions(i.At.Bytes(), subject.Var) {
		return subject.Var
	}
	if j := slices.IndexFunc(spine, func(t *term.Term) bool { return spelling(t) != "" && isInSight(t) }); j >= 0 {
		if subject.IsError && prove.CallOf(subject) != nil && strings.HasSuffix(spelling(spine[j]), ")") {
			return "the error from " + clip(spelling(spine[j]))
		}
		return clip(spelling(spine[j]))
	}
	return clip(i.At.Text())
}

// spelling returns how the source writes a value, or "" for one that only the model has.
func spelling(t *term.Term) string {
	if t.Op == term.Result {
		t = t.Args[0]
	}
	switch node := t.At.Node.(type) {
	case *ast.CallExpr:
		if pkg, _ := t.Callee(); t.Op == term.Call && (pkg != "builtin" || t.Var == "") {
			return callText(t, node)
		}
	case *ast.SelectorExpr:
		if t.Op == term.Select || t.Op == term.Name {
			return t.At.Text()
		}
	case *ast.IndexExpr, *ast.SliceExpr, *ast.BinaryExpr, *ast.Ident:
		if t.Var == "" && t.Op != term.After && t.Op != term.Choice {
			return t.At.Text()
		}
	}
	return strings.TrimPrefix(t.Var, "_")
}

// callText writes a call with the constants that its row gives it, and without the bodies of its closures.
func callText(t *term.Term, call *ast.CallExpr) string {
	textOf := func(n ast.Node) string { return analyzer.Source{File: t.At.File, Node: n}.Text() }
	var args []string
	for i, arg := range call.Args {
		text := textOf(arg)
		if _, isClosure := arg.(*ast.FuncLit); isClosure {
			text = "func…"
		} else if len(t.Args) == len(call.Args)+1 && t.Args[i+1].Given {
			if literal, ok := t.Args[i+1].At.Node.(*ast.BasicLit); ok && len(literal.Value) < maxClipped/2 {
				text = literal.Value
			}
		}
		args = append(args, text)
	}
	if call.Ellipsis.IsValid() {
		args[len(args)-1] += "..."
	}
	return textOf(call.Fun) + "(" + strings.Join(args, ", ") + ")"
}

// Describe names a case within its test.
func Describe(u *pair.Unit) string {
	if u.Label != "" {
		return fmt.Sprintf("%q", u.Label)
	}
	if name := Description(u); name != nil {
		text, _ := name.Text()
		return fmt.Sprintf("%q", clip(text))
	}
	return clip(u.At.Text())
}

// Title is a case's name for a reader. A row that is no subtest of its own has one too, if it describes itself.
func Title(u *pair.Unit) string {
	if u.Label == "" && Description(u) != nil {
		return u.Name + " (" + Describe(u) + ")"
	}
	return u.Name
}

// Description returns the text by which a row names or describes itself, or nil.
func Description(u *pair.Unit) *term.Term {
	if u.Row == nil {
		return nil
	}
	if u.Row.Op == term.Pair && u.Label == "" {
		if text, _ := u.Row.Args[1].Text(); strings.Contains(text, " ") {
			return u.Row.Args[1]
		}
	}
	for _, name := range []string{u.Label, "name", "title", "desc", "scenario", "about", "reason", "comment"} {
		for _, column := range pair.ColumnsOf(u) {
			value := column
			if column.Op == term.Field {
				value = column.Args[0]
			}
			text, _ := value.Text()
			if text != "" && name != "" && (text == u.Label || u.Label == "" && column.Op == term.Field && strings.HasPrefix(strings.TrimPrefix(strings.ToLower(column.Name), "test"), name)) {
				return value
			}
		}
	}
	return nil
}

// nameAt returns where a case says what it is: its description, or else the first thing in it.
func nameAt(u *pair.Unit) analyzer.Source {
	if name := Description(u); name != nil && name.At.Node != nil && u.At.Encloses(name.At) {
		return name.At
	}
	if row, ok := u.At.Node.(*ast.CompositeLit); ok && len(row.Elts) > 0 {
		return analyzer.Source{File: u.At.File, Node: row.Elts[0]}
	}
	return u.At
}

// Heading returns a case's first line.
func Heading(u *pair.Unit) string {
	first, _, _ := strings.Cut(u.At.Text(), "\n")
	return strings.TrimSuffix(first, " {")
}

// LineAt returns the line on which a piece of source starts.
func LineAt(s analyzer.Source) string {
	if s.Node == nil {
		return ""
	}
	return LineOf(s.File.Src, int(s.Node.Pos()-s.File.Syntax.FileStart))
}

// LineOf returns the line at an offset.
func LineOf(src []byte, offset int) string {
	offset = min(offset, len(src))
	line, _, _ := bytes.Cut(src[bytes.LastIndexByte(src[:offset], '\n')+1:], []byte("\n"))
	return string(bytes.TrimSpace(line))
}
