package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sync"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// One function can hold a thousand subtests, of which a change edits one. What a subtest
// checks follows from its text and the values that it captures. Where two versions agree
// on those, and on how the subtest is reached, it is not followed in either.

// A Version is a declaration on one side of a change.
type Version struct {
	Decl   *analyzer.Decl
	Linker Linker
	// Omitted are the containers and specs of Ginkgo's that are left out.
	Omitted map[*ast.CallExpr]bool
	// Followed are functions outside the test files, by name, that are followed although they are not given the test's handle.
	Followed map[string]*analyzer.Decl
	// Identify hashes a piece of source, so that the same hash is the same meaning on both sides.
	// It returns 0 for source that refers to a declaration which changed.
	Identify func(analyzer.Source) uint64
	// IsEdited reports whether the other side is known to lack a piece of source. It only saves tries.
	IsEdited func(analyzer.Source) bool
}

// The first try follows the subtests that are edited, and each later one those in which the last found a difference.
// After this many tries, or once that many subtests differ and they are most of all, one last try follows every subtest.
const maxTries, manySubtests = 6, 20

// ExpandBoth expands two versions of a declaration. A subtest that is the same in both has a Digest, and nothing in it.
func ExpandBoth(old, current Version) (was, is []*Case) {
	followed := map[uint64]bool{}
	first, second := newDigester(old, followed), newDigester(current, followed)
	isFollowed := func(c *Case) bool { return followed[c.Digest] }
	var before, after []*Case // the subtests that were not followed
	for try := 1; ; try++ {
		var both sync.WaitGroup
		if try == 1 || slices.ContainsFunc(before, isFollowed) {
			both.Go(func() { was = old.expand(first) })
		}
		if try == 1 || slices.ContainsFunc(after, isFollowed) {
			is = current.expand(second)
		}
		both.Wait()
		before, after = unfollowed(was), unfollowed(is)
		differing := differingSubtests(before, after, first.editedRows())
		if len(differing) == 0 {
			for _, c := range slices.Concat(before, after) {
				c.Checks = nil
			}
			return was, is
		}
		if mostDiffer := len(differing) > max(manySubtests, len(before)); mostDiffer || try == maxTries {
			differing, first, second = slices.Concat(before, after), nil, nil
		}
		for _, c := range differing {
			followed[c.Digest] = true
		}
	}
}

func unfollowed(roots []*Case) (found []*Case) {
	for _, root := range roots {
		for c := range root.All() {
			if c.Digest != 0 {
				found = append(found, c)
			}
		}
	}
	return found
}

// differingSubtests returns those that the other version does not have as often, and
// the rows that may repeat one of them, or one of the base's edited rows, which are given by their hashes.
func differingSubtests(was, is []*Case, editedRows []uint64) []*Case {
	all := slices.Concat(was, is)
	places, balance := make([]uint64, len(all)), map[uint64]int{}
	for i, c := range all {
		if places[i] = term.Mix(c.Digest, contextOf(c)); i < len(was) {
			balance[places[i]]--
		} else {
			balance[places[i]]++
		}
	}
	differs, values := map[*Case]bool{}, map[uint64]bool{}
	for _, row := range editedRows {
		values[row] = true
	}
	for i, c := range all {
		doesMore := len(c.Checks) > 1 || len(c.Children) > 0 // a row, outside its subtest
		if differs[c] = balance[places[i]] != 0 || doesMore; balance[places[i]] < 0 && c.Row != nil {
			values[c.RowHash()] = true
		}
	}
	return slices.DeleteFunc(all, func(c *Case) bool {
		return !differs[c] && (c.Row == nil || len(values) == 0 || !values[c.RowHash()])
	})
}

// contextOf hashes all that the code around a subtest does to the one check that stands for its own.
func contextOf(c *Case) uint64 {
	h := ConditionsHash(c.Conditions)
	for _, step := range c.Steps {
		h = term.Mix(h, step.Hash)
	}
	if c.Row != nil {
		h = term.Mix(h, c.Row.Hash)
	}
	for _, check := range c.Checks {
		h = term.Mix(h, check.WholeHash()+hashFlags(check.Repeated, check.Callback))
	}
	return h
}

func hashFlags(flags ...bool) (h uint64) {
	for _, flag := range flags {
		if h <<= 1; flag {
			h++
		}
	}
	return h
}

// A digester holds what the expansions of one version share.
type digester struct {
	Version
	followed map[uint64]bool
	texts    map[*ast.BlockStmt]*functionText
	types    map[ast.Expr]uint64
	values   map[*term.Term]uint64 // of one expansion
	edited   []*Case               // the rows that were followed at once
}

type functionText struct {
	id       uint64
	names    []string // that it may capture
	assigned []string // or whose address it takes
}

func newDigester(v Version, followed map[uint64]bool) *digester {
	return &digester{Version: v, followed: followed, texts: map[*ast.BlockStmt]*functionText{}, types: map[ast.Expr]uint64{}}
}

// isEdited reports whether a subtest's function or row, which may be nil, is sure to differ in the other version.
func (d *digester) isEdited(value *term.Term) bool {
	if value != nil && value.Op == term.Pair {
		value = value.Args[0]
	}
	return value != nil && d.IsEdited(value.Origin().At)
}

func (d *digester) editedRows() (hashes []uint64) {
	if d != nil {
		for _, c := range d.edited {
			hashes = append(hashes, c.RowHash())
		}
	}
	return hashes
}

func (d *digester) typeHash(typ ast.Expr) uint64 {
	if d.types[typ] == 0 {
		d.types[typ] = term.HashString(types.ExprString(typ))
	}
	return d.types[typ]
}

func (d *digester) textOf(c *closure) *functionText {
	if d.texts[c.body] != nil {
		return d.texts[c.body]
	}
	text := &functionText{}
	if d.texts[c.body] = text; c.decl != nil {
		text.id = d.Identify(c.decl.Source)
		return text
	}
	text.id, text.assigned = d.Identify(analyzer.Source{File: c.file, Node: span{c.typ, c.body}}), assignedNames(c.body)
	seen := map[string]bool{}
	for n := range ast.Preorder(c.body) {
		switch n := n.(type) {
		case *ast.Ident:
			if !seen[n.Name] {
				seen[n.Name], text.names = true, append(text.names, n.Name)
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				text.assigned = append(text.assigned, rootName(n.X))
			}
		}
	}
	return text
}

// A digest is the hashing of one subtest.
type digest struct {
	*evaluator
	closed   map[*term.Term]uint64 // of the values that hold functions
	writable []*variable           // what the subtest may leave with another value
	unknown  bool                  // some of its code refers to what changed
}

// standsIn gives a new subtest one check in place of all that its function does, unless that must be followed.
func (e *evaluator) standsIn(c *Case, fn *term.Term) bool {
	// A subtest can be what holds a mock to its expectations.
	if e.digester == nil || e.suite != nil || len(e.expected) > 0 || e.closures[fn.Origin()] == nil {
		return false
	}
	if e.digester.isEdited(fn) || e.digester.isEdited(c.Row) {
		if c.Row != nil {
			e.digester.edited = append(e.digester.edited, c)
		}
		return false
	}
	d := digest{evaluator: e, closed: map[*term.Term]uint64{}}
	h := term.Mix(term.HashString(c.Name), d.value(fn))
	for key, v := range e.globals {
		if v.value != v.initial {
			h += term.Mix(term.HashString(key.name), d.value(v.value))
		}
	}
	if d.unknown || e.digester.followed[h] {
		return false
	}
	c.Digest = h
	e.inCase(c, func() { e.require(term.New(term.Unknown, "subtest"), c.At, e.path) })
	for _, v := range d.writable {
		e.set(v, term.Gather(v.value))
	}
	return true
}

// standsInForListed is standsIn for a function literal that a variable of the package lists, as it may list hundreds of tests for a runner.
func (e *evaluator) standsInForListed(fn *term.Term) bool {
	c := e.closures[fn]
	isListed := c.decl == nil && c.typ.Results == nil && (analyzer.Source{File: c.file, Node: c.body}).NearestDecl().Func() == nil
	if isListed && (e.initialising || e.startingUp) { // Its checks would be thrown away.
		return true
	}
	if !isListed || e.digester == nil {
		return false
	}
	parent := e.current
	if e.standsIn(e.newChild("", fn.At), fn) {
		return true
	}
	parent.Children = parent.Children[:len(parent.Children)-1]
	return false
}

// value covers what a term's own hash leaves out, but that decides how code which is given the term runs.
func (d *digest) value(t *term.Term) uint64 {
	known := d.digester.values
	if t.HasFunc { // whose variables may hold other values by the next subtest
		known = d.closed
	}
	if h := known[t]; h != 0 {
		return h
	}
	if t.Op == term.Func { // which can capture itself
		known[t] = 1
	}
	h := term.Mix(t.Hash, term.HashString(t.Name)+hashFlags(t.Pointer, t.Wanted, t.IsError, t.IsRow))
	if t.Type != nil {
		h = term.Mix(h, term.HashString(t.Type.Key()))
	}
	if t.Layout != nil {
		h = term.Mix(h, d.digester.typeHash(t.Layout))
	}
	if t.Op == term.Func && d.closures[t] != nil && d.closures[t].body != nil {
		h = term.Mix(h, d.closure(d.closures[t]))
	}
	for _, part := range t.Args {
		h = term.Mix(h, d.value(part))
	}
	if len(t.Args) > 1 || t.HasFunc {
		known[t] = h
	}
	return h
}

func (d *digest) closure(c *closure) uint64 {
	text := d.digester.textOf(c)
	h := text.id
	if d.unknown = d.unknown || h == 0; c.self != nil {
		h = term.Mix(h, d.variable(c.self))
	}
	for _, name := range text.names {
		switch b := c.env.find(name); {
		case b == nil:
		case b.typeArg != "":
			h = term.Mix(h, term.HashString(b.typeArg))
		case b.typ != nil:
			h = term.Mix(h, d.digester.typeHash(b.typ.expr))
		default:
			h = term.Mix(h, d.variable(b.variable))
		}
	}
	for _, name := range text.assigned {
		if b := c.env.find(name); b != nil && b.variable != nil && !b.variable.isRow {
			d.writable = append(d.writable, b.variable)
		}
	}
	return h
}

func (d *digest) variable(v *variable) uint64 {
	if v.value.IsBlank() && v.value.Op != term.Literal && !v.isRow { // which a call may fill in
		d.writable = append(d.writable, v)
	}
	return term.Mix(d.value(v.value), hashFlags(v.shared, v.isRow))
}
