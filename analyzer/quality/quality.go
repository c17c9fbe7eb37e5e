// Package quality finds what is wrong with tests as they stand, with no base to
// compare with: those that never run, cannot fail, or lean on what they should not.
//
// The rules read the cases and checks of package check, so they know every
// assertion library that it knows. To add one, write a file with its Rule, list
// it in Rules, and give it a fixture in testdata/src/quality and a row in
// docs/linting.md.
package quality

import (
	"bytes"
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
)

// A Rule is one kind of flaw.
type Rule struct {
	Name     string
	Summary  string
	Rubric   int  // its item in the test-quality rubric, or 0
	Advisory bool // off unless asked for, since good tests trip it too

	find func(*unit)
}

// Rules lists every rule, the most important first.
//
// Left out: a test with no assertion, which is mostly a fair test for a race, a
// hang or a panic; and what vet, staticcheck and testifylint report, such as a
// malformed test name, x != x, and an assertion on two identical arguments.
var Rules = []*Rule{
	NeverRuns, cannotFail, assertsFixture, outsideFiles, inlineShell,
	loggedCheck, permanentSkip, orderCoupling, overMocking, frameworkBehaviour, implementationDetails, hardCodedData, privateAPI,
}

// Default returns the rules that are on unless a setting says otherwise.
func Default() []*Rule {
	return slices.DeleteFunc(slices.Clone(Rules), func(rule *Rule) bool { return rule.Advisory })
}

// A Folder gives the rules the code around a declaration.
type Folder interface {
	check.Linker
	// Mentioning returns the folder's test files, of any package and platform, whose text holds word.
	Mentioning(word string) []*analyzer.File
	// Expanded returns what check.Expand gave for a declaration, if the caller has it already.
	Expanded(*analyzer.Decl) []*check.Case
}

// FolderOf returns the result of the checks pass as a Folder.
func FolderOf(model *check.Model) Folder {
	if whole, ok := model.Package.(WholeFolder); ok {
		return struct {
			modelFolder
			WholeFolder
		}{modelFolder{model}, whole}
	}
	return modelFolder{model}
}

// An expander is a Folder that expands a declaration when it is asked to.
type expander interface {
	Cases(*analyzer.Decl) []*check.Case
}

type modelFolder struct{ *check.Model }

func (m modelFolder) Mentioning(word string) []*analyzer.File {
	return slices.DeleteFunc(slices.Clone(m.Tests()), func(file *analyzer.File) bool { return !bytes.Contains(file.Src, []byte(word)) })
}

// Expanded returns nothing, as the model expands a declaration only when a rule asks.
func (modelFolder) Expanded(*analyzer.Decl) []*check.Case { return nil }

// A Finding is one flaw.
type Finding struct {
	Rule    *Rule
	At      analyzer.Source
	Decl    *analyzer.Decl // in which, or from which, it was found
	Message string         // what is wrong, and the fix
	Fix     *Fix           // nil unless the fix is certain
}

// A Fix replaces a piece of the finding's file.
type Fix struct {
	Title string
	Old   ast.Node
	New   string
}

// Check applies the rules to declarations of one folder, and returns the findings by position.
// A helper that is not among the declarations gives no cause to look into the tests that call it.
func Check(folder Folder, decls []*analyzer.Decl, rules []*Rule) []Finding {
	var found []Finding
	around := newSurroundings(folder, decls)
	for _, d := range decls {
		u := around.unit(d)
		for _, u.rule = range rules {
			u.rule.find(u)
		}
		found = append(found, u.found...)
	}
	order := func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.At.File.Path, b.At.File.Path), cmp.Compare(a.At.Line(), b.At.Line()), cmp.Compare(a.Rule.Name, b.Rule.Name))
	}
	slices.SortStableFunc(found, order)
	// Each row of a table, and each caller of a helper, finds the same line again.
	found = slices.CompactFunc(found, func(a, b Finding) bool { return order(a, b) == 0 })
	return withoutAllowed(found)
}

const allowMarker = "test-quality:allow"

// withoutAllowed drops the findings in generated files, and those with an allow
// comment that gives a reason, at the end of their line or alone on the one above.
func withoutAllowed(found []Finding) (kept []Finding) {
	reasons := map[*analyzer.File]map[int]string{}
	for _, f := range found {
		if reasons[f.At.File] == nil {
			reasons[f.At.File] = allowedLines(f.At.File)
		}
		reason, marked := reasons[f.At.File][f.At.Line()]
		if marked {
			f.Message += " (" + allowMarker + " counts only with a reason after it)"
		}
		if reason == "" && !ast.IsGenerated(f.At.File.Syntax) {
			kept = append(kept, f)
		}
	}
	return kept
}

func allowedLines(file *analyzer.File) map[int]string {
	reasons := map[int]string{}
	for _, group := range file.Comments() {
		for _, comment := range group.List {
			words := strings.Fields(strings.TrimSuffix(comment.Text[len("//"):], "*/"))
			i := slices.IndexFunc(words, func(word string) bool { return strings.Trim(word, "/:") == allowMarker })
			if i < 0 {
				continue
			}
			line := analyzer.Source{File: file, Node: comment}.Line()
			if before := strings.TrimRight(string(file.Src[:comment.Pos()-file.Syntax.FileStart]), " \t"); strings.HasSuffix(before, "\n") {
				line = analyzer.Source{File: file, Node: group.List[len(group.List)-1]}.Line() + 1
			}
			reasons[line] = strings.Join(words[i+1:], " ")
		}
	}
	return reasons
}
