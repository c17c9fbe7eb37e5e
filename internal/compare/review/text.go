package review

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/lazy"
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
	isInLibrary := func(call *term.Term) bool { return call != nil && prove.IsStandard(call) }
	switch {
	case i.Relation == term.Called || i.Aspect == check.Calls:
		return "the calls to " + subject.Name
	case subject.Op == term.Unknown && subject.Name == "reached":
		return quoteCheck(i.At)
	case subject.Op == term.Tuple && i.Unit.Kind == analyzer.Example:
		return "its output"
	case subject.Op == term.Tuple:
		return "a call's results"
	case i.Relation == term.Satisfies && isPlainCall(i.At): // Any of its arguments may be the subject.
		return callTo(i.At)
	case i.IsNoError() && isPlainCall(i.Via) && isInLibrary(prove.CallOf(subject)) && !i.Case.Decl.Encloses(prove.CallOf(subject).At): // the helper's own affair
		return callTo(i.Via)
	case subject.Var == "" && subject.Origin().IsComposite() && subject.Op == term.After && len(subject.Args) > 1 && subject.Args[1].At.Node != nil:
		return "what " + spell(subject.Args[1].At) + " leaves"
	}
	name := nameIn(i, subject)
	// A variable tells nothing if it is a mere letter, one of several that the check asks about, or has another name there.
	isObscure := name == "" || token.IsIdentifier(name) && (len(name) == 1 || len(i.Or) > 0 || !load.Mentions(i.At.Bytes(), name))
	switch other := i.Want; {
	case isObscure && isPlainCall(i.Via) && !isCall(i.At): // such as a != b
		return callTo(i.Via)
	case isObscure || subject.Rank <= term.Named && other.Op == term.Nil:
		return quoteCheck(i.At)
	case other.Rank == term.Observed && !other.Wanted && spelling(other) != "" && nameIn(i, other) != "" && nameIn(i, other) != name: // Either may be the expected value.
		return comparison + name + " with " + nameIn(i, other)
	case subject.IsError && prove.CallOf(subject) != nil && strings.HasSuffix(name, ")"):
		return "the error from " + name
	}
	return name
}

// quoteCheck names a check by its text. A condition is not what must hold, but what it fails on.
func quoteCheck(at analyzer.Source) string {
	if _, isStatement := at.Node.(*ast.ExprStmt); isStatement || isCall(at) {
		return theCheck + clip(at.Text())
	}
	return theCheck + "on " + clip(keyword().ReplaceAllString(at.Text(), ""))
}

var keyword = lazy.Regexp(`^(if|for|case) `)

// nameIn returns what one who reads a check would call a value, or "". What a helper does inside means nothing to them.
func nameIn(i *pair.Item, value *term.Term) string {
	isInSight := func(t *term.Term) bool {
		return t.At.Node == nil || t.At.Decl() == i.At.Decl() || t.At.Decl() == i.Case.Decl
	}
	if !isInSight(value) && value.Var != "" && load.Mentions(i.At.Bytes(), value.Var) {
		return value.Var
	}
	if value.Var != "" && load.Mentions(i.At.Bytes(), value.Var) && isHandedOn(i, value) {
		return value.Var
	}
	for _, t := range prove.Spine(value) {
		if spelling(t) != "" && isInSight(t) {
			return spelling(t)
		}
	}
	return ""
}

// isHandedOn reports whether the last step before a check takes the value and gives no result. Then it is likely that step's work which is checked.
func isHandedOn(i *pair.Item, value *term.Term) bool {
	if i.Step == 0 || i.Step > len(i.Unit.Steps) {
		return false
	}
	step := i.Unit.Steps[i.Step-1]
	return step.Op == term.Call && step.Results == 0 && slices.ContainsFunc(step.Args[1:], func(t *term.Term) bool { return t.Var == value.Var })
}

// These start a subject that is no value, and so follows other words.
const (
	theCheck   = "the check "
	itsCall    = "its call to "
	comparison = "the comparison of "
)

// isValue reports whether a subject names what is checked, and not just the check.
func isValue(subject string) bool {
	return !slices.ContainsFunc([]string{theCheck, itsCall, comparison}, func(start string) bool { return strings.HasPrefix(subject, start) })
}

// isDoubt reports whether a message says only that guard lacks a proof. A reader then needs to see what came in place of what is lost.
func isDoubt(message string) bool {
	return strings.Contains(message, " may ") || strings.Contains(message, goneOrRewritten)
}

const goneOrRewritten = " is gone or rewritten"

// joined mends the place in a message where a verb meets a subject.
var joined = strings.NewReplacer(
	"another value from the calls to", "other calls to", "value from its output", "output", "value from the error from", "error from", "values from the error from", "errors from", "more from the error from", "more in the error from",
	"a check of "+theCheck, theCheck, "its check of "+theCheck, theCheck, "from "+theCheck, "in "+theCheck, "did of "+theCheck, "did in "+theCheck,
	"a check of "+comparison, comparison, "its check of "+comparison, comparison, "from "+comparison, "in "+comparison, "did of "+comparison, "did in "+comparison,
	"its check of "+itsCall, "a check in "+itsCall, "check of "+itsCall, "check in "+itsCall, "from "+itsCall, "in "+itsCall, "did of "+itsCall, "did in "+itsCall,
)

// isPlainCall reports whether a piece of source calls a function, and not a method of another call's result.
func isPlainCall(s analyzer.Source) bool {
	return isCall(s) && !strings.Contains(calleeOf(s), "(")
}

func calleeOf(call analyzer.Source) string {
	return analyzer.Source{File: call.File, Node: call.Node.(*ast.CallExpr).Fun}.Text()
}

func callTo(call analyzer.Source) string { return itsCall + calleeOf(call) }

// spell writes a piece of source on a part of one line. A long call loses its arguments before its name.
func spell(s analyzer.Source) string {
	if text := s.Text(); isCall(s) && (len(text) > maxClipped || strings.Contains(text, "\n")) {
		return clip(calleeOf(s)) + "(…)"
	}
	return clip(s.Text())
}

// spelling returns how the source writes a value, or "" for one that only the model has.
func spelling(t *term.Term) string {
	if t.Op == term.Result {
		t = t.Args[0]
	}
	// A variable that is not in sight of the value is a helper's parameter.
	isNamed := t.Var != "" && (t.At.Decl() == nil || load.Mentions(t.At.Decl().Bytes(), t.Var))
	switch t.At.Node.(type) {
	case *ast.CallExpr:
		pkg, _ := t.Callee()
		if saysLittle := pkg == "builtin" || pkg == "time"; t.Op == term.Call && (!saysLittle || !isNamed) {
			return spell(t.At)
		}
	case *ast.SelectorExpr:
		if t.Op == term.Select || t.Op == term.Name {
			return spell(t.At)
		}
	case *ast.IndexExpr, *ast.SliceExpr, *ast.BinaryExpr, *ast.Ident:
		if !isNamed && t.Op != term.After && t.Op != term.Choice {
			return spell(t.At)
		}
	}
	return strings.TrimPrefix(t.Var, "_")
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
	if text := u.At.Text(); len(text) <= maxClipped && !strings.Contains(text, "\n") {
		return text
	}
	return below
}

// below stands for the name of a case that has none, and is too long to quote in a sentence.
const below = "below"

// ownName returns a case's own part of its name, or else its description, or "".
func ownName(u *pair.Unit) string {
	if u.Label == "" && Description(u) != nil {
		text, _ := Description(u).Text()
		return text
	}
	return u.Label
}

// Title is a case's name for a reader. A row that is edited or gone, and no subtest of its own, must not pass for its whole test.
func Title(u *pair.Unit) string {
	switch {
	case u.Label == "" && Description(u) != nil:
		return u.Name + " (" + Describe(u) + ")"
	case u.Label == "" && u.Row != nil && (u.Twin == nil || !u.At.ReadsAs(u.Twin.At)):
		return u.Name + " (one row)"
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
	return firstIn(u)
}

// firstIn returns a row's key or first column, or all of any other case.
func firstIn(u *pair.Unit) analyzer.Source {
	switch row := u.At.Node.(type) {
	case *ast.KeyValueExpr:
		return analyzer.Source{File: u.At.File, Node: row.Key}
	case *ast.CompositeLit:
		if len(row.Elts) > 0 {
			return analyzer.Source{File: u.At.File, Node: row.Elts[0]}
		}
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
