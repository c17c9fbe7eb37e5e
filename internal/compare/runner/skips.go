package runner

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/git/change"
)

// A need is what the code around a skip says of what is missing: the texts in its condition and its message.
type need struct {
	texts   []string
	looksUp bool // it asks for a program
}

func (n *need) add(other need) {
	n.texts, n.looksUp = slices.Compact(slices.Sorted(slices.Values(slices.Concat(n.texts, other.texts)))), n.looksUp || other.looksUp
}

// A skipper is a test that may skip, or a TestMain or a spec's container that may do so for many.
type skipper struct {
	test *test
	need
}

// A skipReader follows skips through helpers. Without types, it knows each declaration by its name alone.
type skipReader struct {
	skips  map[string]need // the functions that may skip
	values map[string]need // the constants, and what asks for a program
}

var skipCalls = []string{"Skip", "Skipf", "SkipNow"}

// helperDepth is how many calls deep a skip is followed.
const helperDepth = 3

func (v *inventory) skippers() []skipper {
	if v.skipping != nil {
		return v.skipping
	}
	var decls []*analyzer.Decl
	v.read(v.walk(".", true), func(e change.Entry, data []byte) {
		if isTestFile(e) || bytes.Contains(data, []byte(`"testing"`)) || bytes.Contains(data, []byte("LookPath(")) {
			if file, err := analyzer.Parse(e.Path, data); err == nil { // the rule unreadable reports one that stops parsing
				decls = append(decls, file.Decls...)
			}
		}
	})
	r := skipReader{skips: map[string]need{}, values: map[string]need{}}
	for _, d := range decls {
		// A large function that happens to look for a program says too much.
		n := (skipReader{}).said(d.Node)
		isSmallLookUp, isOneText := n.looksUp && len(n.texts) <= 3, d.Func() == nil && len(n.texts) == 1
		isOneName := d.Test == nil && len(d.Names) == 1
		if isOneName && (isSmallLookUp || isOneText) {
			r.values[d.Names[0]] = n
		}
	}
	for round := range helperDepth {
		v.skipping = []skipper{}
		for _, d := range decls {
			n, skips := r.needOf(d)
			switch isHelper := isCalledByTests(d); {
			case !skips:
			case isHelper && !slices.Contains(skipCalls, d.Func().Name.Name):
				n.add(r.skips[d.Func().Name.Name])
				r.skips[d.Func().Name.Name] = n
			case !isHelper && d.File.IsTest() && round == helperDepth-1:
				t := v.anyTest(d.File)
				t.name, t.inSuite = d.Key(), d.Test == nil || d.Test.Kind != analyzer.Function
				if d.Func() == nil {
					t.name = "the specs in " + d.File.Path
				}
				v.skipping = append(v.skipping, skipper{t, n})
			}
		}
	}
	return v.skipping
}

// isCalledByTests tells a helper from the functions that go test or a suite calls.
func isCalledByTests(d *analyzer.Decl) bool {
	if d.Test != nil || d.Func() == nil {
		return false
	}
	return d.Key() != "TestMain" && !strings.HasPrefix(d.Func().Name.Name, "Setup")
}

// needOf gathers what a declaration's skips ask for. Leaving quietly for want of a program is a skip too.
func (r skipReader) needOf(d *analyzer.Decl) (n need, skips bool) {
	ast.PreorderStack(d.Node, nil, func(node ast.Node, stack []ast.Node) bool {
		var own need
		isSkip, leaves := false, false
		switch node := node.(type) {
		case *ast.ReturnStmt:
			leaves = len(node.Results) == 0 && d.File.IsTest()
		case *ast.CallExpr:
			own, isSkip = r.skips[analyzer.TypeName(node.Fun)]
			isSkip = isSkip || slices.Contains(skipCalls, analyzer.TypeName(node.Fun))
			leaves = d.Key() == "TestMain" && types.ExprString(node) == "os.Exit(0)"
		}
		if !isSkip && !leaves {
			return true
		}
		if own.add(r.conditions(stack)); isSkip || own.looksUp && !fails(stack[len(stack)-1]) {
			skips = true
			n.add(own)
			n.add(r.said(node))
		}
		return true
	})
	return n, skips
}

// fails reports whether a block fails the test before it leaves.
func fails(block ast.Node) bool {
	for node := range ast.Preorder(block) {
		if call, ok := node.(*ast.CallExpr); ok && check.IsFailure(analyzer.TypeName(call.Fun)) {
			return true
		}
	}
	return false
}

// conditions gathers what the branches that enclose a node say, each with the statement before it if that asks for a program.
func (r skipReader) conditions(stack []ast.Node) (n need) {
	for i, outer := range stack {
		branch, ok := outer.(*ast.IfStmt)
		if !ok {
			continue
		}
		if n.add(r.said(branch.Cond)); branch.Init != nil {
			n.add(r.said(branch.Init))
		} else if block, ok := stack[i-1].(*ast.BlockStmt); ok {
			before := block.List[:slices.Index(block.List, ast.Stmt(branch))]
			if len(before) > 0 && r.said(before[len(before)-1]).looksUp {
				n.add(r.said(before[len(before)-1]))
			}
		}
	}
	return n
}

// said returns the strings that code spells out or names.
func (r skipReader) said(code ast.Node) (n need) {
	for node := range ast.Preorder(code) {
		switch node := node.(type) {
		case *ast.BasicLit:
			if node.Kind == token.STRING {
				n.texts = append(n.texts, node.Value)
			}
		case *ast.Ident:
			n.texts = append(n.texts, r.values[node.Name].texts...)
			n.looksUp = n.looksUp || r.values[node.Name].looksUp || node.Name == "LookPath"
		case *ast.SelectorExpr:
			n.looksUp = n.looksUp || types.ExprString(node) == "exec.Command"
		}
	}
	return n
}
