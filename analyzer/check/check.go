// Package check expands tests into cases and checks.
//
// A check says that, in one case, a subject must stand in a relation to an
// expected value, whenever its conditions hold. Expand finds them by stepping
// through a test's syntax with terms for values: it substitutes each table row,
// follows helpers, flattens wrappers, and reads assertions through the tables
// in libraries.go. What it does not understand stays an opaque check.
package check

import (
	"go/ast"
	"iter"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A Case is a test, or a subtest, table row or fuzz seed within one.
type Case struct {
	Name     string        // the test's, then "/" and that of each case down to this one
	Label    string        // its own part of Name; "" for a row that has none
	Kind     analyzer.Kind // of its test; "" for a helper or other code that is no test
	Decl     *analyzer.Decl
	At       analyzer.Source
	Parent   *Case
	Children []*Case

	Row     *term.Term // the row or seed, if it is one
	Subtest bool
	Focused bool // Ginkgo runs this spec and drops the others

	Steps      []*term.Term // its calls and assignments, in order
	Checks     []*Check
	Conditions []*Condition // under which it runs to its end
	// Bypassed is the code that it is sure not to reach.
	Bypassed []Bypass
	// HandedOn are the errors that it returns and the values that it sends, for other code to check.
	HandedOn []*term.Term
	// Reactions are those of its callbacks, or its own if it is a fake's method.
	Reactions []Reaction
	// Writes are the files that it writes under default flags and an empty environment.
	Writes []*term.Term
	// Truncated says that the test was too large to follow to its end.
	Truncated bool
	// Deep says that it calls helpers that nest too deeply to be followed.
	Deep bool
	// Digest is set for a subtest that was not followed, because the other version has the same. See ExpandBoth.
	Digest uint64
	// Discarded is the syntax that the model leaves out on purpose. Only roots have it, and those of one Expand share it.
	Discarded map[ast.Node]Discard

	calls map[uint64]uint64 // how often each has been made
}

// A Bypass is code that is not reached, and the statement or constant condition that sees to that.
type Bypass struct {
	Code, Cause analyzer.Source
}

// All yields c and the cases within it, parents first.
func (c *Case) All() iter.Seq[*Case] {
	return func(yield func(*Case) bool) { c.all(yield) }
}

func (c *Case) all(yield func(*Case) bool) bool {
	return yield(c) && !slices.ContainsFunc(c.Children, func(child *Case) bool { return !child.all(yield) })
}

// Root returns the test that c is part of.
func (c *Case) Root() *Case {
	for c.Parent != nil {
		c = c.Parent
	}
	return c
}

// RowHash hashes a row without its name or the names of its fields.
func (c *Case) RowHash() (sum uint64) {
	for _, value := range c.RowValues() {
		sum += value.Hash
	}
	return sum
}

// RowValues returns the values of a row that are not zero, without its name.
func (c *Case) RowValues() (values []*term.Term) {
	parts := []*term.Term{c.Row}
	if c.Row.Op == term.Pair {
		parts = c.Row.Args
	}
	named := false
	for _, part := range parts {
		fields := []*term.Term{part}
		if origin := part.Origin(); origin.Op == term.Struct {
			fields = origin.Args
		}
		for _, value := range fields {
			if value.Op == term.Field {
				value = value.Args[0]
			}
			if text, ok := value.Text(); ok && text == c.Label && !named {
				named = true
			} else if !value.IsZero() {
				values = append(values, value)
			}
		}
	}
	return values
}

// A Check is one way in which a case can fail.
type Check struct {
	Claim
	Or         []Claim // the check also passes when one of these holds
	Conditions []*Condition
	Case       *Case
	At         analyzer.Source // the assertion, or the condition of the branch that fails
	Via        analyzer.Source // the test's call to the helper that At is in, if any
	Step       int             // how many of the case's steps come before it
	// Incidental marks what can fail a test without being its purpose, such as a
	// stub's arguments or a wait. It answers for other checks, but may leave.
	Incidental bool
	Timing     Timing
	Watch      Watch
	Repeated   bool // it is in a loop whose rounds are not cases
	Rounds     int  // of that loop, if it counts up to a constant
	Callback   bool // it is in a closure that the code under test calls
}

// Claims returns the claims of which one must hold.
func (c *Check) Claims() []Claim { return append([]Claim{c.Claim}, c.Or...) }

// Escapes returns every way to get past the check: one of its claims holds,
// or one of the branches around it is not taken.
func (c *Check) Escapes() []Claim {
	escapes := c.Claims()
	for _, condition := range c.Conditions {
		if len(condition.AnyOf) == 1 && condition.Kind != Loop && condition.Kind != Skip {
			escapes = append(escapes, condition.AnyOf[0].Negated())
		}
	}
	return escapes
}

// WholeHash covers what the check requires, and when.
func (c *Check) WholeHash() uint64 {
	h := term.Mix(c.Hash(), ConditionsHash(c.Conditions))
	for _, other := range c.Or {
		h += other.Hash()
	}
	return h + hashFlags(c.Incidental, c.Timing == Throughout) + c.TimeHash() + uint64(c.Rounds)<<8
}

// ConditionsHash is the same for the same conditions, in any order.
func ConditionsHash(conditions []*Condition) (sum uint64) {
	for _, condition := range conditions {
		h := uint64(1)
		for _, claim := range condition.AnyOf {
			h += claim.Hash()
		}
		sum += term.Mix(h, 2)
	}
	return sum
}

// ConditionKind says how a condition keeps a check from running or from counting.
type ConditionKind uint8

// The kinds of condition.
const (
	Branch    ConditionKind = iota // an enclosing if, case or select
	Otherwise                      // the else or default of one
	Loop                           // an enclosing loop over what may be empty
	Exit                           // an earlier return, break or continue
	Skip                           // an earlier skip or successful exit, or a pending spec
	Swallow                        // a recovered panic, or an exit status that is dropped
)

// A Condition holds when any of its claims does, so one with none never holds.
type Condition struct {
	AnyOf []Claim
	Kind  ConditionKind
	At    analyzer.Source
	Exit  analyzer.Source // the skip or return that the branch at At leads to, if any
}

// Text returns the condition's source for a reader.
func (c *Condition) Text() string {
	if c.Exit.Node == nil {
		return c.At.Text()
	}
	return c.At.Text() + " { " + c.Exit.Text() + " }"
}

// Equals reports whether two conditions ask the very same, and both hide a failure or neither does.
func (c *Condition) Equals(other *Condition) bool {
	sameClaim := func(a, b Claim) bool { return a.Hash() == b.Hash() }
	return (c.Kind == Swallow) == (other.Kind == Swallow) && slices.EqualFunc(c.AnyOf, other.AnyOf, sameClaim)
}

// Never returns the first of conditions that cannot hold, or nil.
func Never(conditions []*Condition) *Condition {
	for _, c := range conditions {
		if len(c.AnyOf) == 0 && c.Kind != Swallow {
			return c
		}
	}
	return nil
}

// A Linker finds the declarations that a file refers to.
type Linker interface {
	// TestCode returns the declaration with that key in the test files of from's package, or nil.
	TestCode(from *analyzer.File, key string) *analyzer.Decl
	// Inits returns the init functions in the test files of from's package.
	Inits(from *analyzer.File) []*analyzer.Decl
	// Library returns the one in the other files of the repository's package at
	// importPath, which is "" for from's own package, or nil.
	Library(from *analyzer.File, importPath, key string) *analyzer.Decl
}

// Link returns a Linker over the files of one folder. It follows no imports.
func Link(files []*analyzer.File) Linker { return folder(files) }

type folder []*analyzer.File

func (f folder) find(from *analyzer.File, key string, test bool) *analyzer.Decl {
	for _, file := range f {
		if d := file.Lookup(key); d != nil && file.Package == from.Package && file.IsTest() == test {
			return d
		}
	}
	return nil
}

func (f folder) TestCode(from *analyzer.File, key string) *analyzer.Decl {
	return f.find(from, key, true)
}

func (f folder) Library(from *analyzer.File, importPath, key string) *analyzer.Decl {
	if importPath != "" {
		return nil
	}
	return f.find(from, key, false)
}

func (f folder) Inits(from *analyzer.File) (inits []*analyzer.Decl) {
	for _, file := range f {
		if file.IsTest() && file.Package == from.Package && file.Lookup("init") != nil {
			inits = append(inits, slices.DeleteFunc(slices.Clone(file.Decls), func(d *analyzer.Decl) bool { return d.Key() != "init" || d.Open() != nil })...)
		}
	}
	return inits
}
