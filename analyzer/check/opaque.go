package check

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
)

// Where a function's source is out of sight, its name is all there is to go by.
var (
	soundsLikeCheck     = words("assert check expect verify equal require should eventually golden snapshot").within
	soundsLikeAssertion = words("Assert assert Expect expect Verify Require Should").start
	soundsLikeMatcher   = words("True False Nil No Not Is Has Len Contains Match Matches Err Error Empty Zero Fail OK Panics Greater Less").start
	soundsLikeSkip      = words("skip maybeskip").startFolded
	soundsLikeEqual     = wordSet("Equal Equals EqualTo DeepEqual DeepEquals IsEqual IsEqualTo ObjectsAreEqual")
	ordersTwo           = wordSet("Diff Compare Cmp")
)

type wordList []string

func words(text string) wordList { return strings.Fields(text) }

func (w wordList) within(name string) bool { return containsAny(strings.ToLower(name), w...) }

func (w wordList) start(name string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return name == word || startsWithWord(name, word) })
}

func (w wordList) startFolded(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(w, func(word string) bool { return strings.HasPrefix(name, word) })
}

// opaque records a call out of sight that has the means to fail the test. Its
// least constant operand is taken for the subject, and the rest must stay as
// it is. It reports whether the call is a check and nothing else.
func (e *evaluator) opaque(s site, call *term.Term) bool {
	operands, ok := handledOperands(call, s.statement)
	fun := call.Args[0]
	if fun.Op != term.Name && fun.Op != term.Select && fun.Var != "" { // a function that other code returned goes by its variable's name
		named := *fun
		fun, named.Name = &named, fun.Var
	}
	if !ok && (!s.statement || !soundsLikeAssertion(fun.Name) || fun.Pkg != "" && !strings.Contains(fun.Pkg, ".")) {
		return false
	}
	if !ok { // a fixture that was given the handle out of sight
		operands = slices.Clone(call.Args[1:])
	}
	isCheck := soundsLikeCheck(fun.Name) && (s.statement || fun.Op == term.Name && soundsLikeCheck(fun.Pkg))
	if fun.Op == term.Select && s.statement { // a validator that was filled with what to expect
		expected := expectedFields(fun.Args[0].Origin())
		operands, isCheck = append(operands, expected...), isCheck || len(expected) > 0
	}
	switch {
	case slices.ContainsFunc(call.Args, func(t *term.Term) bool { return isHandle(t) && t.Name == string(testMain) }):
		e.runs(PackageTests, s.at) // goleak.VerifyTestMain, testscript.Main and the like
		return false
	case soundsLikeSkip(fun.Name) && s.statement:
		e.push(&guard{holds: term.Not(call), kind: Skip, at: s.at, until: e.test})
		return true
	case isCheck:
	case !s.statement: // it fails only in place of its result, as a no-error check would
		return false
	case slices.ContainsFunc(operands, isBody): // a wrapper, whose body has the checks
		return false
	}
	// A table that is handed to a runner is still a table.
	if i := slices.IndexFunc(operands, isTable); i >= 0 {
		for _, row := range operands[i].Origin().Args {
			c := e.newChild("", row.At)
			c.Row, c.Steps = row, []*term.Term{row}
			e.inCase(c, func() { e.emitOpaque(s, fun.Name, []*term.Term{row}) })
		}
		operands = slices.Delete(operands, i, i+1)
	}
	e.emitOpaque(s, fun.Name, operands)
	// A fixture's method may as well be a step of the test.
	return isCheck || fun.Op == term.Name
}

// isBody reports whether t is a function that returns nothing.
func isBody(t *term.Term) bool { return t.Op == term.Func && len(t.Args) == 0 }

func isTable(t *term.Term) bool {
	table := t.Origin()
	return table.Op == term.List && len(table.Args) > 0 && !t.Wanted &&
		!slices.ContainsFunc(table.Args, func(row *term.Term) bool { return row.Op != term.Struct || row.At.Node == nil }) &&
		len(expectedFields(table.Args[0])) > 0
}

// expectedFields returns the fields of a struct that are named as holding an expected value.
func expectedFields(t *term.Term) []*term.Term {
	if t.Op != term.Struct {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.Args), func(field *term.Term) bool { return !field.Args[0].Wanted })
}

// handledOperands returns what a call works on, if it is given the test's
// handle or continues a chain from another module that was, as in is.New(t).Equal(a, b).
func handledOperands(call *term.Term, chained bool) (operands []*term.Term, ok bool) {
	var links []*term.Term
	for link := call; link.Op == term.Call; link = link.Args[0].Args[0].Origin() {
		fun := link.Args[0]
		if links = append(links, link); slices.ContainsFunc(link.Args[1:], isHandle) {
			checks := len(links) == 2 && soundsLikeMatcher(call.Args[0].Name)
			for _, link := range links {
				operands = slices.Concat(link.Args[1:], operands)
				checks = checks || soundsLikeCheck(link.Args[0].Name) || soundsLikeCheck(link.Args[0].Pkg)
			}
			return slices.DeleteFunc(operands, isHandle), link == call || checks && fun.Op == term.Name && fun.Pkg != "" && libraryOf(fun.Pkg) == ""
		}
		if fun.Op != term.Select || !chained {
			break
		}
	}
	return nil, false
}

func (e *evaluator) emitOpaque(s site, name string, operands []*term.Term) {
	subject := term.NewName("", name)
	if len(operands) > 0 {
		least := slices.MaxFunc(operands, func(a, b *term.Term) int { return constancy(a) - constancy(b) })
		if least.Rank >= term.Built && least.Op != term.Struct {
			subject, operands = least, slices.DeleteFunc(slices.Clone(operands), func(t *term.Term) bool { return t == least })
		}
	}
	want := term.New(term.Call, "", append([]*term.Term{term.NewName("", ""), term.NewName("", name)}, operands...)...)
	e.emit([]Claim{{Subject: subject, Relation: term.Satisfies, Want: want}}, s.at, e.path)
}

// comparison reads a call to a predicate, such as reflect.DeepEqual or
// got.Equal(want), as the relation that it tests, or returns nil.
func comparison(fun, receiver *term.Term, args []*term.Term) *term.Term {
	if a, ok := predicateTable.find(fun.Pkg, fun.Name); ok && receiver == nil {
		return a.of(args)
	}
	if receiver != nil {
		args = append([]*term.Term{receiver}, args...)
	}
	// These are never folded, since the method may be the very code under test.
	switch {
	case len(args) == 1 && receiver != nil && fun.Name == "IsZero" && receiver.Rank == term.Observed:
		return term.New(term.Holds, string(term.Equal), receiver, term.New(term.Zero, ""))
	case len(args) != 2 || max(args[0].Rank, args[1].Rank) <= term.Named && receiver == nil:
	case receiver != nil && fun.Name == "Before":
		return term.New(term.Holds, string(term.Less), args[0], args[1])
	case receiver != nil && fun.Name == "After":
		return term.New(term.Holds, string(term.Less), args[1], args[0])
	case soundsLikeEqual[fun.Name]:
		return term.New(term.Holds, string(term.Equal), args...)
	case receiver == nil && isOwnEquality(fun.Name, args): // how much it tells apart is its own affair, so it is kept as an option
		return term.New(term.Holds, string(term.Equal), args[0], args[1], fun)
	case fun.Name == "Diff" && fun.Pkg != "", ordersTwo[fun.Name] && (args[0].Rank == term.Observed) != (args[1].Rank == term.Observed):
		return term.New(term.Holds, string(term.Differs), args...)
	case fun.Name == "MatchString" && receiver != nil && receiver.Op == term.Literal:
		return term.Relate(term.Matches, args[1], args[0])
	}
	return nil
}

// isOwnEquality reports whether a function such as SetEquals is held to compare a result with a value that the test wrote.
func isOwnEquality(name string, args []*term.Term) bool {
	return (strings.HasSuffix(name, "Equal") || strings.HasSuffix(name, "Equals")) && !containsAny(name, "Not", "Or", "ssert", "equire") &&
		(args[0].Rank == term.Observed) != (args[1].Rank == term.Observed) && !slices.ContainsFunc(args, isHandle)
}
