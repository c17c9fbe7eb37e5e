package check

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// This file reads a TestMain that doubles as a program for the tests to start. Its branch for that
// child process keeps no test from running, since only the tests themselves select it.

// dropChildConditions removes the conditions that only a child process can fail.
func (e *evaluator) dropChildConditions(root *Case, from *analyzer.File) {
	if !slices.ContainsFunc(e.checks, func(c *Check) bool { return len(c.Conditions) > 0 }) {
		return
	}
	if len(e.mentioning(from, "os.Args[0]", "os.Executable")) == 0 { // nothing starts the test binary again
		return
	}
	known := map[*Condition]bool{}
	holdsInParent := func(c *Condition) bool {
		if _, done := known[c]; !done {
			known[c] = slices.ContainsFunc(c.AnyOf, func(claim Claim) bool { return e.holdsInParent(claim, root, from) })
		}
		return known[c]
	}
	for _, check := range e.checks {
		check.Conditions = slices.DeleteFunc(slices.Clone(check.Conditions), holdsInParent)
	}
	root.Conditions = slices.DeleteFunc(slices.Clone(root.Conditions), holdsInParent)
}

// holdsInParent reports whether a claim is true of a process that lacks an argument or a variable which the tests give their child.
func (e *evaluator) holdsInParent(claim Claim, main *Case, from *analyzer.File) bool {
	if claim.Subject.Find(isCommandLine) != nil {
		word, isText := claim.Want.Text()
		isSought := claim.Not && (claim.Relation == term.Equal || claim.Relation == term.HasElement)
		return isSought && isText && !strings.HasPrefix(word, "-test.") && e.isGiven(from, claim.Want, passesArgument)
	}
	asked := claim.Subject.Find(readsVariable)
	if asked == nil || !e.isGiven(from, asked.Args[1], passesVariable) {
		return false
	}
	// TestMain may set the variable for its children, but not before it asks.
	before := main.Steps[:max(0, slices.Index(main.Steps, asked))]
	if slices.ContainsFunc(before, func(step *term.Term) bool { return passesVariable(step, asked.Args[1]) }) {
		return false
	}
	unset := term.Replace(claim.Subject, func(t *term.Term) *term.Term {
		switch {
		case t == asked:
			return term.String("")
		case t.Op == term.Result && t.Args[0] == asked:
			return term.Bool(false)
		}
		return nil
	})
	return claim.holdsOf(unset, Whole)
}

func isCommandLine(t *term.Term) bool { return t.Op == term.Name && t.Pkg == "os" && t.Name == "Args" }

func readsVariable(t *term.Term) bool {
	pkg, name := t.Callee()
	return pkg == "os" && (name == "Getenv" || name == "LookupEnv") && len(t.Args) == 2
}

// isGiven reports whether some step of the package's tests passes on a constant word.
func (e *evaluator) isGiven(from *analyzer.File, word *term.Term, passes func(step, word *term.Term) bool) bool {
	text, _ := word.Text()
	steps := e.stepsOf(e.mentioning(from, text, word.Var))
	return text != "" && slices.ContainsFunc(steps, func(step *term.Term) bool { return passes(step, word) })
}

// passesArgument reports whether a step makes a command with that argument.
func passesArgument(step, argument *term.Term) bool {
	pkg, _ := step.Callee()
	return pkg == "os/exec" && step.Find(func(t *term.Term) bool { return t.Hash == argument.Hash }) != nil
}

// passesVariable reports whether a step sets a variable of the environment, or lists it as NAME=value.
func passesVariable(step, variable *term.Term) bool {
	if _, name := step.Callee(); name == "Setenv" && len(step.Args) == 3 {
		return step.Args[1].Hash == variable.Hash
	}
	name, _ := variable.Text()
	return step.Find(func(t *term.Term) bool {
		text, _ := t.Text()
		return strings.HasPrefix(text, name+"=")
	}) != nil
}
