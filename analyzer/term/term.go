// Package term represents the values in a test without running it.
//
// A term is an expression with its variables replaced by what they hold and its
// constants folded, so the many spellings of one value give one term. Terms
// share their parts, and carry hashes that make comparing two of them cheap.
package term

import (
	"go/ast"
	"go/constant"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
)

// Op is the form of a term.
type Op uint8

// The forms, with what each keeps in Name and Args.
const (
	Literal  Op = iota // Value; Args are what it was folded from
	Nil                // nil
	Zero               // the zero value of a type that is not in sight
	Name               // Name from Pkg, declared outside the test code
	Unknown            // a parameter of a function that other code calls
	Handle             // what a test fails through; Name is its library
	Struct             // type Name; Fields
	List               // type Name; elements
	Map                // type Name; Pairs
	Field              // Name; value
	Pair               // value, key
	Func               // a closure; its result, once that is known
	Select             // Name; operand
	Index              // operand, index
	Slice              // operand, low, high
	Call               // function, arguments
	Result             // Name tells a call's later results apart; call
	Tuple              // results
	Operator           // Name; operands
	Holds              // Name is a Relation; operands
	Choice             // then, otherwise, condition
	Key                // each key or index of its operand
	Span               // each integer from low up to high
	After              // a value that other code may have changed; the call or assignment that did, if known
)

// Rank orders terms from the most constant to the least.
type Rank uint8

// The ranks.
const (
	Constant Rank = iota // written out in full
	Named                // made of names, such as ErrNotFound
	Built                // put together by the test
	Observed             // known only by running
)

// A Term is a value. Its Op, Name, Value and Args are hashed, and never change.
// It belongs to one goroutine at a time, even for reading.
type Term struct {
	Name  string
	Value constant.Value
	Args  []*Term

	// Hash covers the whole term. Core leaves out import paths and what After
	// records, and so survives a move or an edit to the set-up. Both hold for one process only.
	Hash, Core uint64

	At     analyzer.Source // where it was written, if anywhere
	Var    string          // the first variable to hold it
	Pkg    string          // a Name's import path
	Type   *analyzer.Decl  // its type, if test code declares that
	Layout *ast.StructType // a Struct's fields, if they are in sight

	seenBy *walker
	shared *shared

	Op          Op
	Rank        Rank
	HasFunc     bool  // a closure is among its parts
	Pointer     bool  // its address was taken
	Wanted      bool  // the test names it want, expected or the like
	Given       bool  // a row spells it out
	TypeChecked bool  // it is an operand of Go's own == or !=
	IsRow       bool  // a loop or a runner takes it for a row
	IsError     bool  // the test treats it as an error
	Results     uint8 // how many of a Call's results the test takes
}

// shared is what the links of a long chain have in common, so that none has to go through the others.
type shared struct {
	text     *growingText // of a Literal
	origin   *Term        // of an After
	assigned bool         // of an After: it, or one before it, records an assignment to a field
}

// New returns a term as given. The functions in fold.go also simplify.
func New(op Op, name string, args ...*Term) *Term {
	t := &Term{Op: op, Name: name, Args: args, HasFunc: op == Func}
	t.seal(name)
	return t
}

// NewStruct returns a value of a struct type that test code declares. The
// type's name is left out, so that it can be renamed.
func NewStruct(layout *ast.StructType, fields ...*Term) *Term {
	t := New(Struct, "", fields...)
	t.Layout = layout
	return t
}

// Append returns a List or Nil with more elements. A loop may grow a list a
// million times, so the result shares the list's memory and carries on its hashes.
func Append(list *Term, more ...*Term) *Term {
	n := len(list.Args)
	if n == 0 || n == cap(list.Args) || list.Args[:n+1][n] != nil { // the last: another list has grown from this one
		return New(List, list.Name, append(append(make([]*Term, 0, 2*n+len(more)), list.Args...), more...)...)
	}
	t := &Term{Op: List, Name: list.Name, Args: append(list.Args, more...), Hash: list.Hash, Core: list.Core, Rank: list.Rank, HasFunc: list.HasFunc}
	for _, element := range more {
		t.Hash, t.Core = Mix(t.Hash, element.Hash), Mix(t.Core, element.Core)
		t.Rank, t.HasFunc = min(max(t.Rank, element.Rank), Built), t.HasFunc || element.HasFunc
	}
	return t
}

// NewName returns a name from the package at an import path, which is "" for the test's own.
func NewName(pkg, name string) *Term {
	t := &Term{Op: Name, Name: name, Pkg: pkg}
	t.seal(name)
	return t
}

// NewLiteral returns a constant, remembering the terms that it was folded from.
func NewLiteral(v constant.Value, from ...*Term) *Term {
	t := &Term{Op: Literal, Value: v}
	switch v.Kind() {
	case constant.String:
		t.Hash = textHash(HashString(constant.StringVal(v)))
	case constant.Bool:
		if t.Hash = Mix(3, 0); constant.BoolVal(v) {
			t.Hash = Mix(3, 1)
		}
	default:
		if n, exact := constant.Int64Val(constant.ToInt(v)); exact { // 2.0 is 2
			t.Hash = Mix(4, uint64(n))
			break
		}
		t.Hash = Mix(2, HashString(v.ExactString()))
	}
	t.Core, t.Args = t.Hash, from
	return t
}

// Bool returns a constant.
func Bool(b bool) *Term { return NewLiteral(constant.MakeBool(b)) }

// Int returns a constant.
func Int(n int) *Term { return NewLiteral(constant.MakeInt64(int64(n))) }

// String returns a constant.
func String(s string) *Term { return NewLiteral(constant.MakeString(s)) }

var (
	purePackages = strings.Fields("builtin bytes cmp errors maps math path path/filepath reflect regexp slices strconv strings unicode unicode/utf8")
	// effectful lists the exceptions in those packages.
	effectful = strings.Fields("close copy delete clear make panic recover Copy Glob Reverse Sort SortFunc SortStableFunc Walk WalkDir")
)

// IsPure reports whether t calls a standard function that only computes from its arguments.
func (t *Term) IsPure() bool {
	pkg, name := t.Callee()
	isEffectful := slices.Contains(effectful, name) || pkg == "maps" && name == "DeleteFunc"
	return pkg != "" && slices.Contains(purePackages, pkg) && !isEffectful ||
		pkg == "fmt" && (strings.HasPrefix(name, "Sprint") || name == "Errorf")
}

// Callee returns the function or method that t calls, or nothing if t is no call.
func (t *Term) Callee() (pkg, name string) {
	if t.Op != Call {
		return "", ""
	}
	return t.Args[0].Pkg, t.Args[0].Name
}
