package quality

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// A unit is one top-level declaration under examination. It is expanded once,
// and only if a rule asks.
type unit struct {
	*analyzer.Decl
	*surroundings
	rule  *Rule
	found []Finding

	expansion []*check.Case
	branches  map[token.Pos]ast.Node // its if statements, once needed
}

func (u *unit) at(n ast.Node) analyzer.Source { return analyzer.Source{File: u.File, Node: n} }

func (u *unit) report(at analyzer.Source, fix *Fix, format string, args ...any) {
	u.found = append(u.found, Finding{Rule: u.rule, At: at, Decl: u.Decl, Message: fmt.Sprintf(format, args...), Fix: fix})
}

// isTest reports whether the unit is a test function or a suite's test method.
func (u *unit) isTest() bool {
	return u.Test != nil && (u.Test.Kind == analyzer.Function || u.Test.Kind == analyzer.Method) && u.Func().Body != nil
}

// roots returns the unit as cases: a test, a helper, or the specs that it declares.
func (u *unit) roots() []*check.Case {
	if model, isPass := u.folder.(expander); isPass && u.expansion == nil {
		u.expansion = model.Cases(u.Decl)
	} else if u.expansion == nil {
		u.expansion = check.Expand(u.Decl, u.folder)
	}
	return u.expansion
}

// tests is roots for what go test runs, and nothing for a helper or an example,
// which is documentation first.
func (u *unit) tests() []*check.Case {
	if !u.File.IsTest() || !check.IsRoot(u.Decl) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(u.roots()), func(c *check.Case) bool { return c.Kind == "" || c.Kind == analyzer.Example })
}

func checksOf(roots ...*check.Case) (checks []*check.Check) {
	for _, root := range roots {
		for c := range root.All() {
			checks = append(checks, c.Checks...)
		}
	}
	return checks
}

func stepsOf(roots ...*check.Case) (steps []*term.Term) {
	for _, root := range roots {
		for c := range root.All() {
			steps = append(steps, c.Steps...)
		}
	}
	return steps
}

// valuesOf returns every value that a test computes or checks.
func valuesOf(root *check.Case) []*term.Term {
	values := stepsOf(root)
	for _, c := range checksOf(root) {
		for _, claim := range c.Claims() {
			values = append(values, claim.Subject, claim.Want)
		}
	}
	return values
}

// hasPart reports whether any part of the values matches.
func hasPart(match func(*term.Term) bool, values ...*term.Term) (found bool) {
	term.Walk(func(t *term.Term) bool {
		found = found || match(t)
		return !found
	}, values...)
	return found
}

func takesHandle(call *term.Term) bool {
	return slices.ContainsFunc(call.Args, func(t *term.Term) bool { return t.Op == term.Handle })
}

// isPurpose reports whether a check can fail, and is more than set-up or a wait.
func isPurpose(c *check.Check) bool { return !c.Incidental && c.Relation != term.Anything }

func isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return slices.Contains(standardRoots, first) && !strings.Contains(importPath, "/internal")
}

// standardRoots tells the standard library from a module whose path has no dot.
var standardRoots = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar
	flag fmt go hash html image index io iter log maps math mime net os path plugin reflect regexp runtime slices sort strconv strings
	structs sync syscall testing text time unicode unique unsafe weak`)

// isOwn reports whether an import path, as a term gives it, is the package under test.
func (u *unit) isOwn(importPath string) bool {
	return importPath == "" || importPath == u.File.Imports[strings.TrimSuffix(u.File.Package, "_test")]
}
