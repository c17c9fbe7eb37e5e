// Package judge answers one question of a change: does every check of the base
// have its own check in the head, at least as strong, that runs at least as
// often? The Go rules are names for the ways in which that cannot be proved.
//
// It works in stages, each a package:
//
//	cancel   drop the test code that is equal on both sides
//	pair     expand the rest into cases and checks, and pair those
//	prove    show that a check of the head answers for one of the base
//	account  explain each edit to the source, whatever the model made of it
//	review   word, grade and quote what is lost
//
// This package decides. case.go keeps each case and check that has a proof, and loses the rest.
// The rules that are not about single checks have a file each, and are listed in rules.
package judge

import (
	"errors"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/cancel"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/production"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/compare/review"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
)

// A Result is what a comparison found, and what it looked at.
type Result struct {
	Findings []finding.Finding
	Edits    []finding.Edit
	Tests    finding.Count // in the changed test files
	Cases    finding.Count // in the tests that changed
	Checks   finding.Count // in the tests that changed
}

// A comparison is the state of one Compare.
type comparison struct {
	*pair.Change
	review                 *review.Writer
	baseSuites, headSuites *suites

	reached   map[[2]*pair.Unit]bool                 // the pairs of tests that compareReach has seen
	replaced  map[*pair.Unit]bool                    // the cases that are a stop for their inputs
	words     map[*pair.Unit]prove.Words             // see wordsOf
	uses      map[*pair.Unit]map[string]wordUse      // see usesOfWords
	unchecked map[*pair.Unit]map[callee][]*term.Term // see uncheckedCalls
	demands   map[*pair.Unit][]*check.Check          // see isRuledOut
}

var rules = []func(*comparison){
	(*comparison).reportUnreadable,
	(*comparison).compareChecks,
	(*comparison).compareSetUp,
	(*comparison).compareRunners,
	(*comparison).compareStartup,
	(*comparison).compareFocus,
	(*comparison).compareEquality,
	(*comparison).compareModules,
	(*comparison).compareRewriting,
}

// Compare finds what the head's Go code checks less than the base's.
// With notes, it also remarks on the quality of the tests that the change adds.
func Compare(ch change.Change, notes bool) (Result, error) {
	left := cancel.Equal(ch)
	defer left.Close()
	pairs := pair.New(left, correspond.New(ch, left.Base.Side, left.Head.Side))
	c := &comparison{
		Change: pairs, review: review.NewWriter(pairs, production.NewEvidence(ch)), baseSuites: newSuites(left.Base), headSuites: newSuites(left.Head),
		reached: map[[2]*pair.Unit]bool{}, replaced: map[*pair.Unit]bool{}, words: map[*pair.Unit]prove.Words{}, uses: map[*pair.Unit]map[string]wordUse{},
		unchecked: map[*pair.Unit]map[callee][]*term.Term{}, demands: map[*pair.Unit][]*check.Check{},
	}
	for _, rule := range rules {
		rule(c)
	}
	edits := c.accountForEdits()
	result := Result{Findings: c.review.Report(), Edits: edits}
	if notes {
		result.Findings = append(result.Findings, c.qualityNotes()...)
	}
	result.Tests = finding.Count{Base: c.Base.CountTests(), Head: c.Head.CountTests()}
	result.Cases = finding.Count{Base: c.Base.Cases, Head: c.Head.Cases}
	result.Checks = finding.Count{Base: c.Base.Checks, Head: c.Head.Checks}
	return result, errors.Join(c.Base.Err(), c.Head.Err())
}
