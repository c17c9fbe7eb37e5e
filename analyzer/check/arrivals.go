package check

import (
	"go/ast"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// Outside test files the model follows little, so that a large package for tests stays cheap. But what
// a function does that only one version has, the other version does in another place, where it may be
// in sight. So such a function is followed from wherever it is called.

// A Resolver is a Linker that can tell which declaration a selector stands for, or give nil.
type Resolver interface {
	DeclOf(analyzer.Source) *analyzer.Decl
}

// OneSided returns the functions and methods outside test files whose names none of the others has, as keys of Version.Followed.
func OneSided(decls, others []*analyzer.Decl) map[string]*analyzer.Decl {
	isInBoth := map[string]bool{}
	for _, d := range others {
		if d.Func() != nil && !d.File.IsTest() {
			isInBoth[d.File.Dir()+" "+d.Key()] = true
		}
	}
	found := map[string]*analyzer.Decl{}
	for _, d := range decls {
		if d.Func() != nil && d.Func().Body != nil && !d.File.IsTest() && !isInBoth[d.File.Dir()+" "+d.Key()] {
			found[oneSidedKey(d.Names[0])] = d
		}
	}
	return found
}

func oneSidedKey(name string) string { return "+" + name }

// oneSidedBeside returns such a function or method of a file's own package, or nil.
func (e *evaluator) oneSidedBeside(from *analyzer.File, key string) *analyzer.Decl {
	d := e.followed[oneSidedKey(key[strings.LastIndexByte(key, '.')+1:])]
	if d == nil || from.IsTest() || d.Key() != key || d.File.Dir() != from.Dir() {
		return nil
	}
	return d
}

// oneSidedMethod returns such a method that has the means to fail a test, if the call is to it, or nil.
func (e *evaluator) oneSidedMethod(s site) *analyzer.Decl {
	d := e.followed[oneSidedKey(s.name)]
	resolver, canResolve := e.linker.(Resolver)
	selector, isSelector := s.Fun.(*ast.SelectorExpr)
	if d == nil || d.Recv == "" || !canResolve || !isSelector || !e.isHelper(d) || s.receiver.Origin().Op == term.Handle {
		return nil
	}
	if found := resolver.DeclOf(e.at(selector)); found == nil || found.File.Path != d.File.Path || found.Key() != d.Key() {
		return nil
	}
	return d
}

// hasMovedFar reports whether the current function is such a one, and a shared helper of another package calls it.
// What it calls in its own package is then as far from the test as it was from that helper.
func (e *evaluator) hasMovedFar() bool {
	callee, caller := e.frame.closure, e.frame.caller
	if callee == nil || callee.decl == nil || caller == nil || caller.closure == nil || e.followed[oneSidedKey(callee.decl.Names[0])] != callee.decl {
		return false
	}
	return !caller.closure.file.IsTest() && caller.closure.file.Dir() != callee.file.Dir()
}
