package runner

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
)

// A skipper is a function that may skip, with the texts around its skips: what it looks for, and what it says.
type skipper struct {
	test    *test
	texts   []string
	looksUp bool // it asks for a program
}

var skipCalls = []string{"Skip", "Skipf", "SkipNow"}

// skippers returns the tests that may skip, by themselves, through helpers, or with their package's TestMain.
func (v *inventory) skippers() []skipper {
	if v.skipping != nil {
		return v.skipping
	}
	var funcs []*analyzer.Decl
	constants := map[string]string{}
	v.read(v.walk(".", true), func(e change.Entry, data []byte) {
		if !bytes.Contains(data, []byte(`"testing"`)) && !isTestFile(e) {
			return
		}
		if file, err := analyzer.Parse(e.Path, data); err == nil {
			for _, d := range file.Decls {
				if d.Func() != nil && d.Func().Body != nil {
					funcs = append(funcs, d)
				} else if texts := textsIn(d.Node, nil); len(texts) == 1 {
					constants[d.Key()] = texts[0]
				}
			}
		}
	})
	// Without types, a helper is known by its name alone. Each round follows one more call.
	helpers, found := map[string]skipper{}, map[*analyzer.Decl]skipper{}
	for range 3 {
		for _, d := range funcs {
			if s, skips := skipsOf(d.Func(), helpers, constants); skips {
				found[d] = s
			}
		}
		for _, d := range funcs {
			if s, skips := found[d]; skips && d.Test == nil && !slices.Contains(skipCalls, d.Func().Name.Name) {
				helpers[d.Func().Name.Name] = s
			}
		}
	}
	v.skipping = []skipper{}
	for _, d := range funcs {
		s, skips := found[d]
		if name := d.Func().Name.Name; skips && (d.Test != nil || name == "TestMain" || strings.HasPrefix(name, "Setup")) {
			s.test = v.anyTest(d.File.Path, d.File)
			s.test.name, s.test.inSuite = d.Key(), d.Test == nil || d.Test.Kind != analyzer.Function
			v.skipping = append(v.skipping, s)
		}
	}
	return v.skipping
}

// skipsOf gathers the texts of a function's calls that skip, and of the branches that lead to them.
func skipsOf(fn *ast.FuncDecl, helpers map[string]skipper, constants map[string]string) (s skipper, skips bool) {
	ast.PreorderStack(fn.Body, nil, func(n ast.Node, stack []ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			return true
		}
		name := analyzer.TypeName(call.Fun)
		if name == "LookPath" {
			s.looksUp, s.texts = true, append(s.texts, textsIn(call, constants)...)
		}
		helper, isSkip := helpers[name]
		if isSkip || slices.Contains(skipCalls, name) || name == "LookPath" && fn.Name.Name == "TestMain" {
			skips, s.looksUp = true, s.looksUp || helper.looksUp
			s.texts = slices.Concat(s.texts, helper.texts, textsIn(call, constants))
			for _, outer := range stack {
				if branch, ok := outer.(*ast.IfStmt); ok {
					s.texts = slices.Concat(s.texts, textsIn(branch.Cond, constants), textsIn(cmp.Or[ast.Node](branch.Init, branch.Cond), constants))
				}
			}
			s.texts = slices.Compact(slices.Sorted(slices.Values(s.texts)))
		}
		return true
	})
	return s, skips
}

// textsIn returns the strings that code spells out or names.
func textsIn(code ast.Node, constants map[string]string) (texts []string) {
	for n := range ast.Preorder(code) {
		switch n := n.(type) {
		case *ast.BasicLit:
			if n.Kind == token.STRING {
				texts = append(texts, n.Value)
			}
		case *ast.Ident:
			if text, ok := constants[n.Name]; ok {
				texts = append(texts, text)
			}
		}
	}
	return texts
}
