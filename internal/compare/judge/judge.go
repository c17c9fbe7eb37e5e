// Package judge answers one question of a change: does every check of the base
// have its own check in the head, at least as strong, that runs at least as
// often? The Go rules are names for the ways in which that cannot be proved.
//
// It works in stages, and most of a change ends in the first:
//
//	select.go     cancel the equal declarations, unless references.go leads to them, and with specs.go the equal specs
//	expansion.go  expand the rest into units, and cancel the tests that then are equal
//	pair.go       pair the cases
//	match.go      pair the checks, by the keys in keys.go; share.go lets one answer for two
//	case.go       keep each case and check that package prove vouches for, and lose the rest
//	edits.go      have package account explain each edit to the source, whatever the model made of it
//	report.go     fold the losses that have one cause into a finding, which tier.go and retired.go grade, and quote.go and successor.go illustrate with a hunk
//
// Its words:
//
//	unit       a case, with what is known of it: a test, a subtest, a row or a seed
//	item       a check, likewise
//	twin       a unit's counterpart on the other side
//	match      an item's
//	settled    of a unit: the model is the same on both sides
//	protected  of an item: it can fail its test, so losing it matters
//
// The rules that are not about single checks have a file each, and are listed in rules.
package judge

import (
	"errors"
	"go/ast"
	"regexp"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/compare/account"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/compare/production"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/textdiff"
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
	change     change.Change
	base, head *side
	objects    *correspond.Objects
	prover     *prove.Prover
	reading    sync.WaitGroup // of files that are likely to be asked for
	losses     []loss
	edited     []*analyzer.Decl       // the head's test code whose text changed, other than tests, once needed
	alone      map[helperKey]bool     // the helpers that are compared by themselves
	reached    map[[2]*unit]bool      // the pairs of tests that compareReach has seen
	equalSpecs map[*ast.CallExpr]bool // Ginkgo's containers and specs that cancel
	selections map[string]*selection  // by folder
	lines      map[*analyzer.File][]int

	// These serve only to word and grade what is lost.
	evidence *production.Evidence
	quoted   map[finding.Rule]int // how many findings of each rule show a hunk
	passages map[passage][]textdiff.Row
	renames  map[rename]string
	newTests map[string][]*unit // by folder
	spare    []*unit            // the head's cases that have no twin, once needed
}

// A side is what the comparison has gathered of the base or the head.
type side struct {
	*load.Side
	testCode []*analyzer.File             // changed test files, and changed files of helpers
	code     []*load.File                 // the other changed Go files, once needed
	decls    []*analyzer.Decl             // that differ, or refer to one that does
	byKey    map[helperKey]*analyzer.Decl // the same, once needed
	roots    []*unit                      // what those expand to, less what cancels then

	cases, checks int
	reached       map[*analyzer.Decl]bool // what holds the checks
	marks         account.Marks

	runs     map[*analyzer.Decl][]*check.Check  // of suites, in the runners read so far
	standing map[analyzer.Source]bool           // see stands
	versions map[*analyzer.Decl]analyzer.Source // see versionOf
	squashes map[analyzer.Source][]byte         // of declarations
	startups map[string]*check.Case             // by folder
}

func newSide(s *load.Side) *side {
	return &side{
		Side: s, reached: map[*analyzer.Decl]bool{}, runs: map[*analyzer.Decl][]*check.Check{}, startups: map[string]*check.Case{},
		standing: map[analyzer.Source]bool{}, squashes: map[analyzer.Source][]byte{}, versions: map[*analyzer.Decl]analyzer.Source{},
	}
}

var rules = []func(*comparison){
	(*comparison).compareChecks,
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
	base, head := load.Sides(ch)
	c := &comparison{
		change: ch, base: newSide(base), head: newSide(head), alone: map[helperKey]bool{}, reached: map[[2]*unit]bool{},
		equalSpecs: map[*ast.CallExpr]bool{}, selections: map[string]*selection{}, lines: map[*analyzer.File][]int{},
		evidence: production.NewEvidence(ch), quoted: map[finding.Rule]int{}, passages: map[passage][]textdiff.Row{}, renames: map[rename]string{}, newTests: map[string][]*unit{},
	}
	c.objects = correspond.New(ch, base, head)
	c.prover = prove.New(c.objects)
	defer c.reading.Wait()
	c.readChanged()
	c.selectDecls()
	c.expand()
	for _, rule := range rules {
		rule(c)
	}
	edits := c.accountForEdits()
	result := Result{Findings: c.report(), Edits: edits}
	if notes {
		result.Findings = append(result.Findings, c.qualityNotes()...)
	}
	result.Tests.Base, result.Cases.Base, result.Checks.Base = c.base.count()
	result.Tests.Head, result.Cases.Head, result.Checks.Head = c.head.count()
	return result, errors.Join(c.base.Err(), c.head.Err())
}

func (s *side) count() (tests, cases, checks int) {
	for _, file := range s.testCode {
		for _, test := range file.Tests {
			if test.Kind != analyzer.Benchmark {
				tests++
			}
		}
	}
	return tests, s.cases, s.checks
}

// inParallel calls work for each number below n, on every core.
func inParallel(n int, work func(i int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	worker := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		wg.Go(worker)
	}
	worker()
	wg.Wait()
}

// pattern compiles a regular expression when it is first used, which most runs never do.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
