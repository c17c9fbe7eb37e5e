package check

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// IsPlaceholder reports whether d is a test with an empty body.
func IsPlaceholder(d *analyzer.Decl) bool {
	return d.Test != nil && d.Func() != nil && d.Func().Body != nil && len(d.Func().Body.List) == 0
}

// IsRoot reports whether the go tool or a suite runner starts at d: a test, an
// example without output, or a variable that registers specs or a suite.
// Benchmarks check nothing under go test, and do not count.
func IsRoot(d *analyzer.Decl) bool { return rootKind(d) != "" || registers(d) }

func rootKind(d *analyzer.Decl) analyzer.Kind {
	fn := d.Func()
	switch {
	case d.Test != nil && d.Test.Kind != analyzer.Benchmark:
		return d.Test.Kind
	case fn == nil || fn.Type.Results.NumFields() > 0:
	case d.Recv != "" && strings.HasPrefix(fn.Name.Name, "Test") && fn.Type.Params.NumFields() <= 1 && IsHelper(d):
		return analyzer.Method // of a shared suite, or of a home-made runner that calls it by reflection
	case d.Recv == "" && d.File.IsTest() && analyzer.HasTestPrefix(fn.Name.Name, "Example") && fn.Type.Params.NumFields() == 0:
		return analyzer.Example
	}
	return ""
}

func registers(d *analyzer.Decl) bool {
	if d.Key() != "_" && d.Key() != "init" || !d.File.Uses(func(path string) bool { return libraryOf(path) == ginkgo || libraryOf(path) == gocheck }) {
		return false
	}
	spec, isVar := d.Node.(*ast.ValueSpec)
	return d.Func() != nil || isVar && len(spec.Values) > 0
}

// IsHelper reports whether d is a function with the means to fail a test.
func IsHelper(d *analyzer.Decl) bool {
	fn := d.Func()
	return fn != nil && (givesVerdict(d) || slices.ContainsFunc(fn.Type.Params.List, func(p *ast.Field) bool { return handleLibrary(d.File, p.Type) != "" }) ||
		d.File.Uses(func(path string) bool {
			return libraryOf(path) == gomega || d.Recv != "" && libraryOf(path) == testifySuite
		}))
}

// ServesBenchmarks reports whether d is a function that takes a *testing.B.
func ServesBenchmarks(d *analyzer.Decl) bool {
	return slices.ContainsFunc(d.Func().Type.Params.List, func(p *ast.Field) bool {
		return handleLibrary(d.File, p.Type) == testing && analyzer.TypeName(p.Type) == "B"
	})
}

// IsSupportPackage reports whether a package's path says that it is there for tests, as testutil's does.
func IsSupportPackage(importPath string) bool {
	name, parent := path.Base(importPath), path.Base(path.Dir(importPath))
	return analyzer.SaysTest(name) || parent == "test" || strings.HasPrefix(parent, "testutil")
}

// givesVerdict reports whether d is a function of such a package that checks something and returns an error for the test to fail on.
func givesVerdict(d *analyzer.Decl) bool {
	results := d.Func().Type.Results
	return d.Recv == "" && !d.File.IsTest() && IsSupportPackage(path.Dir(d.File.Path)) && soundsLikeCheck(d.Key()) &&
		results.NumFields() == 1 && analyzer.TypeName(results.List[0].Type) == "error"
}

// Expand returns the tests that d declares, each with its cases and checks.
// Any other function gives one Case without a Kind, as if its parameters could
// be anything, and so does a variable that registers something.
func Expand(d *analyzer.Decl, linker Linker) []*Case {
	return Version{Decl: d, Linker: linker}.Expand()
}

// Expand is the function Expand, without what the version omits.
func (v Version) Expand() []*Case { return v.expand(nil) }

func (v Version) expand(digester *digester) []*Case {
	d := v.Decl
	if d.Func() == nil && !registers(d) {
		return nil
	}
	e := newEvaluator(d, v.Linker)
	if e.omitted, e.followed, e.digester = v.Omitted, v.Followed, digester; digester != nil {
		digester.values = map[*term.Term]uint64{}
	}
	root := &Case{Name: d.Key(), Label: d.Key(), Kind: rootKind(d), Decl: d, At: d.Source}
	e.inCase(root, func() {
		if d.Func() == nil {
			e.exprs(d.Node.(*ast.ValueSpec).Values)
		} else {
			e.runFunc(d)
		}
	})
	for _, finish := range e.atEnd {
		finish()
	}
	roots := append(e.specs, root)
	for _, root := range roots {
		root.Discarded = e.discarded
		root.Truncated, root.Deep = e.budget < 0, e.cutShort
		dropEstablished(root, map[uint64]int{})
		for c := range root.All() {
			c.joinArms()
		}
	}
	return roots
}

// IsHook reports whether d is a method that a suite's tests use without a change to
// them: one that runs around them, or takes the place of an assertion.
func IsHook(d *analyzer.Decl) bool {
	if d.Recv == "" {
		return false
	}
	_, shadows := assertionNamed(testify, d.Names[0])
	return slices.Contains(setUpHooks, d.Names[0]) || slices.Contains(tearDownHooks, d.Names[0]) ||
		shadows && d.File.Uses(func(path string) bool { return libraryOf(path) == testifySuite })
}

var (
	setUpHooks    = []string{"SetupSuite", "SetUpSuite", "SetupTest", "SetUpTest", "BeforeTest"}
	tearDownHooks = []string{"AfterTest", "TearDownTest", "TearDownSuite"}
)

func (e *evaluator) runFunc(d *analyzer.Decl) {
	fn := declClosure(d)
	if d.Recv != "" {
		fn.self = &variable{value: e.receiver(d)}
	}
	hooks := func(names []string) {
		for _, name := range names {
			if hook := e.method(fn.self.value, name); hook != nil {
				e.invoke(declClosure(hook).on(fn.self), nil)
			}
		}
	}
	if e.current.Kind == analyzer.Method {
		hooks(setUpHooks)
		defer hooks(tearDownHooks)
	}
	if e.current.Kind == analyzer.Example && d.Test == nil {
		e.leave(e.test, Skip, analyzer.Source{File: d.File, Node: d.Func().Name})
	}
	if result := e.invoke(fn, nil); givesVerdict(d) {
		e.require(term.Relate(term.Equal, result, term.New(term.Nil, "")), analyzer.Source{File: d.File, Node: d.Func().Name}, e.path)
	}
	if e.current.Kind == analyzer.Example {
		e.expectOutput(d)
	}
}

func (e *evaluator) receiver(d *analyzer.Decl) *term.Term {
	self := term.New(term.Unknown, "receiver")
	typ := e.lookup(d.File, d.Recv)
	if d.Test != nil && d.Func().Type.Params.NumFields() == 0 || e.embedsSuite(typ, 0) {
		self = handle(testifySuite)
	}
	self.Type = typ
	return self
}

func (e *evaluator) expectOutput(d *analyzer.Decl) {
	at, want, relation := d.Source, term.New(term.Unknown, "output"), term.Equal
	if d.Test != nil {
		want = term.String(strings.TrimSpace(d.Test.Output))
		if d.Test.Unordered {
			lines := strings.Split(strings.TrimSpace(d.Test.Output), "\n")
			slices.Sort(lines)
			want, relation = term.String(strings.Join(lines, "\n")), term.Permutes
		}
		for _, comment := range d.File.Comments() {
			if last := (analyzer.Source{File: d.File, Node: comment}); d.Encloses(last) {
				at = last
			}
		}
	}
	want.At = at
	printed := []*term.Term{term.New(term.Unknown, "output")}
	for c := range e.current.All() {
		for _, step := range c.Steps {
			if pkg, name := step.Callee(); pkg == "fmt" && strings.HasPrefix(name, "Print") {
				printed = append(printed, step.Args[1:]...)
			}
		}
	}
	e.emit([]Claim{{Subject: term.New(term.Tuple, "output", printed...), Relation: relation, Want: want}}, at, e.path)
}

// dropEstablished removes the conditions that another check of the case
// requires anyway, as in assert.NotNil(x) followed by if x != nil.
// The map has the fewest conditions under which each claim is checked, here or in a case around.
func dropEstablished(c *Case, established map[uint64]int) {
	for _, check := range c.Checks {
		hash := check.Hash()
		n, inherited := established[hash]
		if len(check.Or) > 0 || inherited && n <= len(check.Conditions) {
			continue
		}
		established[hash] = len(check.Conditions)
		defer func() {
			if established[hash] = n; !inherited {
				delete(established, hash)
			}
		}()
	}
	without := func(conditions []*Condition) (kept []*Condition) {
		for i, condition := range conditions {
			holds := func(claim Claim) bool { n, ok := established[claim.Hash()]; return ok && n <= i }
			// Whether a channel is ready at one select says nothing of another.
			isLasting := len(condition.AnyOf) == 1 && condition.AnyOf[0].Relation != term.Ready
			switch {
			case slices.ContainsFunc(condition.AnyOf, holds):
			case isLasting && condition.Kind != Skip && holds(condition.AnyOf[0].Negated()):
				kept = append(kept, &Condition{Kind: condition.Kind, At: condition.At}) // only a failing run gets here
			default:
				kept = append(kept, condition)
			}
		}
		return kept
	}
	for _, check := range c.Checks {
		check.Conditions = without(check.Conditions)
	}
	c.Conditions = without(c.Conditions)
	for _, child := range c.Children {
		dropEstablished(child, established)
	}
}

// Value returns the initial value of one of the constants or variables that d declares, or nil.
func Value(d *analyzer.Decl, name string, linker Linker) *term.Term {
	e := newEvaluator(d, linker)
	e.current = &Case{Decl: d}
	e.test = e.newTarget()
	if v := e.variable(name); v != nil && v.value.Op != term.After {
		return v.value
	}
	return nil
}
