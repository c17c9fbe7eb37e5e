package prove

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/correspond"
)

// RefOf is correspond.RefOf.
func RefOf(t *term.Term) correspond.Ref { return correspond.RefOf(t) }

// Spine returns a subject and what it is derived from, outermost first: x.A.B(), x.A.B, x.A, x.
func Spine(subject *term.Term) (spine []*term.Term) {
	for t := subject; t != nil; t = inner(t) {
		spine = append(spine, t)
	}
	return spine
}

// inner returns the term that t is derived from, or nil.
func inner(t *term.Term) *term.Term {
	switch t.Op {
	case term.Call:
		if t.IsGrown() && isResult(t.Args[2]) {
			return t.Args[2]
		}
		if i := slices.IndexFunc(t.Args[1:], isResult); i >= 0 && onlyReads(t) {
			return t.Args[1+i]
		}
		return t.Args[0]
	case term.Operator, term.Holds, term.Choice, term.Tuple:
		return slices.MaxFunc(t.Args, func(a, b *term.Term) int { return int(a.Rank) - int(b.Rank) })
	case term.Select, term.Index, term.Slice, term.Result, term.After, term.Key:
		return t.Args[0]
	}
	return nil
}

func isResult(t *term.Term) bool { return t.Rank == term.Observed && t.Op != term.Handle }

// encoders give their argument in another form, although they are not pure.
var encoders = strings.Fields("encoding/json.Marshal encoding/json.MarshalIndent io.ReadAll io/ioutil.ReadAll")

// onlyReads reports whether t calls a standard function that only works on what it is given.
func onlyReads(t *term.Term) bool {
	pkg, name := t.Callee()
	// What the test wrote out and then encodes is an input: its type's own methods and tags are under test.
	encodesResult := slices.Contains(encoders, pkg+"."+name) && (len(t.Args) < 2 || t.Args[1].Op != term.Struct || isResult(t.Args[1]))
	return t.IsPure() || encodesResult || normalises(t)
}

// normalises reports whether a call is to one of the standard library's methods that make different results alike.
func normalises(call *term.Term) bool {
	receiver, name := receiverOf(call), RefOf(call).Name
	switch {
	case receiver == nil || len(call.Args) == 1:
		return false
	case name == "Truncate" || name == "Round":
		return isResult(receiver) && call.Args[1].IsNumber()
	}
	isPattern := receiver.Origin().Op == term.Literal || IsStandard(receiver)
	return isPattern && strings.HasPrefix(name, "Replace")
}

// CallOf returns the outermost call on a subject's spine that does work of its own, or nil.
func CallOf(subject *term.Term) *term.Term {
	for t := subject; t != nil; t = inner(t) {
		if t = t.Origin(); t.Op == term.Call && (!t.IsPure() || t.Results > 1) {
			return t
		}
	}
	return nil
}

// VariableOf returns the name of the variable that a value is, or is a part of. Errors share theirs, and so have none.
func VariableOf(value *term.Term) string {
	for t := value; t != nil && (!value.IsError || value.Origin().IsComposite()); t = inner(t) {
		if t.Op == term.After && t.Var == "" && t.Origin().Var != "" { // Thousands of steps can lie between the two.
			t = t.Origin()
		}
		if t.Var != "" {
			return t.Var
		}
	}
	return ""
}

// receiverOf returns what a method is called on, or nil.
func receiverOf(call *term.Term) *term.Term {
	if call.Op == term.Call && call.Args[0].Op == term.Select {
		return call.Args[0].Args[0]
	}
	return nil
}

// Operands returns a call's receiver, if it has one, and its arguments.
func Operands(call *term.Term) []*term.Term {
	if receiver := receiverOf(call); receiver != nil {
		return append([]*term.Term{receiver}, call.Args[1:]...)
	}
	return call.Args[1:]
}

// IsStandard reports whether a call is to the standard library, or to a method of something that it made.
func IsStandard(call *term.Term) bool {
	for t := call; t != nil; {
		switch t.Op {
		case term.Name:
			return correspond.IsStandard(t.Pkg)
		case term.After:
			t = t.Origin()
		case term.Call, term.Select, term.Result:
			t = t.Args[0]
		default:
			return false
		}
	}
	return false
}

func sorts(call *term.Term) bool {
	pkg, name := call.Callee()
	return pkg == "sort" || strings.HasSuffix(pkg, "slices") && (strings.HasPrefix(name, "Sort") || name == "Reverse")
}

// IsLastResult reports whether t is a call's last or only result, which is where its error is.
func IsLastResult(t *term.Term) bool {
	return t.Op == term.Result && t.Name == "last" || t.Op == term.Call && t.Results <= 1
}
