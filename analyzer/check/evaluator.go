package check

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// Limits on one declaration's expansion, far above what real tests need.
const (
	maxDepth   = 8                          // helpers within helpers
	maxNesting = 500                        // statements within statements
	maxWork    = 3_000_000                  // expressions evaluated
	recordCost = 10                         // of a check or a case, in expressions
	maxCalls   = 20_000                     // to helpers, where those of all the rows of a table count as one row's
	maxRounds  = 20_000                     // of a loop within others, all told, for it to be run row by row
	maxRows    = maxWork / (3 * recordCost) // of a table: each takes a case, a check and its own expressions
	maxExits   = 16                         // earlier skips and returns that a check lists one by one, at least
)

// An evaluator steps through one declaration.
type evaluator struct {
	linker   Linker
	omitted  map[*ast.CallExpr]bool
	followed map[string]*analyzer.Decl
	digester *digester // nil if every subtest is followed
	budget   int
	calls    float64 // see maxCalls
	nesting  int
	rounds   int // the product of the lengths of the tables being run
	cutShort bool
	shallow  bool       // names stay names, whatever declares them
	always   *term.Term // true, for where no variable can come to hold it

	// Names.
	file         *analyzer.File
	env          *binding
	linked       map[link]*analyzer.Decl
	helpers      map[*analyzer.Decl]bool
	copies       map[*analyzer.Decl]bool
	reflective   map[*analyzer.Decl]bool
	globals      map[global]*variable
	journal      []write
	initialised  map[*analyzer.Decl]bool // the init functions that have run
	initialising bool
	startingUp   bool // see Startup
	closures     map[*term.Term]*closure

	// Control.
	frame   *frame
	test    *target  // what a skip leaves
	path    []*guard // never modified in place, since deferred calls keep it
	stopped *target  // set while the statements up to its end are not reached
	stopAt  analyzer.Source
	failed  bool // the test has failed on this path, so nothing more counts

	// Output.
	current  *Case
	checks   []*Check // of every case, in order
	atEnd    []func()
	specs    []*Case
	inData   bool // within a composite literal, whose calls are not steps
	suite    *container
	expected map[*term.Term]*expectation

	pending      map[*term.Term]*pending
	consistently *term.Term // the default duration, once the test has set it
	verified     bool       // a testify mock has been told to assert its expectations

	selected   *selection
	unreported []*Check // the runs of the package's tests whose status the process has not yet exited with

	discarded map[ast.Node]Discard
}

func newEvaluator(d *analyzer.Decl, linker Linker) *evaluator {
	return &evaluator{
		linker:      linker,
		always:      term.Bool(true),
		rounds:      1,
		budget:      maxWork,
		file:        d.File,
		linked:      map[link]*analyzer.Decl{},
		helpers:     map[*analyzer.Decl]bool{},
		reflective:  map[*analyzer.Decl]bool{},
		copies:      map[*analyzer.Decl]bool{},
		globals:     map[global]*variable{},
		initialised: map[*analyzer.Decl]bool{},
		closures:    map[*term.Term]*closure{},
		expected:    map[*term.Term]*expectation{},
		pending:     map[*term.Term]*pending{},
		discarded:   map[ast.Node]Discard{},
		frame:       &frame{},
	}
}

func (e *evaluator) at(n ast.Node) analyzer.Source { return analyzer.Source{File: e.file, Node: n} }

// inCase runs body as the case c. What it assigns is undone, so that cases do
// not depend on their order.
func (e *evaluator) inCase(c *Case, body func()) {
	outer, test, mark := e.current, e.test, len(e.journal)
	e.current = c
	if c.Row == nil || c.Subtest {
		e.test = e.newTarget()
	}
	body()
	if c.Conditions == nil {
		c.Conditions = conditionsOf(e.path)
	}
	if e.test != test {
		e.reach(e.test)
	}
	e.current, e.test = outer, test
	e.forget(mark)
}

func (e *evaluator) newChild(label string, at analyzer.Source) *Case {
	parent := e.current
	e.budget -= recordCost
	child := &Case{Name: parent.Name, Kind: parent.Kind, Decl: parent.Decl, At: at, Parent: parent}
	child.label(label)
	parent.Children = append(parent.Children, child)
	return child
}

func (c *Case) label(label string) {
	if c.Label = label; label != "" {
		c.Name = c.Parent.Name + "/" + label
	}
}

// A name that is not constant is given as it is written, if its value is longer than this.
const maxLabel = 120

// subtest returns the case for a subtest. The first subtest of a row is that row.
func (e *evaluator) subtest(name *term.Term, at analyzer.Source) *Case {
	label, constant := name.Text()
	if !constant {
		if label = name.String(); len(label) > maxLabel && name.At.Node != nil {
			label = strings.Join(strings.Fields(name.At.Text()), " ")
		}
	}
	c := e.current
	if c.Row != nil && !c.Subtest {
		c.label(label)
	} else {
		c = e.newChild(label, at)
	}
	c.Subtest = true
	return c
}

func (e *evaluator) step(t *term.Term) {
	if !e.inData && !e.failed {
		e.current.Steps = append(e.current.Steps, t)
	}
}

// assert requires a boolean. One that is false for this row fails the branch that it stands in.
func (e *evaluator) assert(holds *term.Term, at analyzer.Source) {
	if last := e.lastGuard(); holds.Is(false) && last >= 0 && e.path[last].kind != Loop {
		e.fail(at)
	} else {
		e.require(holds, at, e.path)
	}
}

// require adds the checks that a boolean holds.
func (e *evaluator) require(holds *term.Term, at analyzer.Source, path []*guard) {
	if holds.Is(true) {
		e.emitTautology(holds, at, path)
	}
	for _, clause := range clauses(holds, false) {
		if len(clause) == 0 {
			clause = []Claim{claimOf(term.New(term.Unknown, "reached"), true)}
			clause[0].Options = holds.Args // a test that is sure to fail has been misread, so what it compared still counts
		}
		e.emit(clause, at, path)
	}
}

// emitTautology records a check that folded to true, with the operand that it seems to be about.
func (e *evaluator) emitTautology(folded *term.Term, at analyzer.Source, path []*guard) {
	subject := folded
	for _, operand := range folded.Args {
		if operand.Rank >= subject.Rank {
			subject = operand
		}
	}
	claim := claimOf(subject, false)
	claim.Relation, claim.Want = term.Anything, term.New(term.Nil, "")
	// Both operands may be constants to us and yet not to the test, so such a check must stay.
	written := func(t *term.Term) bool {
		return t.At.Node == nil || at.Encloses(t.At) && len(t.Args) == 0 && t.Op != term.Name
	}
	if len(folded.Args) == 2 && subject.Rank < term.Observed && e.current.Row == nil && e.frame.helpers == 0 && folded.Args[0] != folded.Args[1] &&
		(!written(folded.Args[0]) || !written(folded.Args[1])) && folded.Args[0].Hash == folded.Args[1].Hash && !folded.Args[0].IsZero() {
		claim = Claim{Subject: term.Touch(folded.Args[0]), Relation: term.Equal, Want: folded.Args[1]}
	}
	e.emit([]Claim{claim}, at, path)
}

func (e *evaluator) emit(anyOf []Claim, at analyzer.Source, path []*guard) *Check {
	// A select that has nothing to receive fails by its deadline.
	isIdle := func(c Claim) bool { return c.Relation == term.Ready && c.Not }
	if slices.ContainsFunc(anyOf, func(c Claim) bool { return !isIdle(c) }) {
		anyOf = slices.DeleteFunc(anyOf, isIdle)
	}
	// In a != nil && a.n != 1 the last claim is the point, but in n != 1 && n != 2 the first.
	first := slices.IndexFunc(anyOf, func(c Claim) bool { return c.Subject.Core == anyOf[len(anyOf)-1].Subject.Core })
	check := &Check{
		Claim:      anyOf[first],
		Or:         slices.Concat(anyOf[:first], anyOf[first+1:]),
		Conditions: conditionsOf(path),
		Case:       e.current,
		At:         at,
		Via:        e.frame.via,
		Callback:   e.frame.callback,
		Step:       len(e.current.Steps),
	}
	check.typer, _ = e.linker.(Typer)
	if len(check.Conditions) > 0 { // if err != nil { NoError(err) } is NoError(err)
		check.Conditions = slices.DeleteFunc(check.Conditions, check.Negated().isAskedBy)
	}
	e.budget -= recordCost + len(path)
	if !e.failed {
		e.current.Checks = append(e.current.Checks, check)
		e.checks = append(e.checks, check)
	}
	return check
}

// incidentally runs body, and marks the checks that it adds as incidental.
func (e *evaluator) incidentally(body func()) {
	from := len(e.checks)
	body()
	for _, check := range e.checks[from:] {
		check.Incidental = true
	}
}
