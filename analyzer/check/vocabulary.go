package check

import (
	"go/ast"
	"go/constant"
	"go/token"
	"slices"
	"strings"
	"time"

	"github.com/testguard/testguard/analyzer/term"
)

// apply evaluates a function that a row of libraries.go may call, or returns nil
// for operands that it does not understand. Any other name is a relation's.
func apply(name string, args []*term.Term) *term.Term {
	if name == "list" { // the elements that Gomega is given, one by one or as a slice
		if len(args) == 1 && (args[0].Origin().Op == term.List || args[0].Rank >= term.Built && args[0].Wanted) {
			return args[0]
		}
		if len(args) == 0 {
			return term.New(term.List, "")
		}
		return variadicList(args)
	}
	if len(args) == 0 {
		return nil
	}
	if value := applyToValue(name, args[0], args[1:]); value != nil {
		return value
	}
	switch a, rest := args[0], args[1:]; name {
	case "noError":
		return noError(a)
	case "succeeds":
		return succeeds(a)
	case "completes": // a function's own assertions are the checks, where they are in sight
		if a.Op != term.Func {
			return nil
		}
		return term.Bool(true)
	case "accepts":
		return accepts(a, rest[0])
	case "all", "any":
		return acceptsAll(a, rest, name == "any")
	case "field":
		return fieldAt(a, rest[0])
	case "transformed":
		if rest[0].Op != term.Name {
			return nil
		}
		return term.New(term.Call, "", rest[0], a)
	case "entry":
		return hasEntry(a, rest[0], rest[1])
	case "receives":
		return receives(a, rest)
	case "isOrSays":
		return isOrSays(a, rest[0])
	case "numerically":
		return compares(a, rest, term.Equivalent, term.NewLiteral(constant.MakeFromLiteral("1e-8", token.FLOAT, 0)))
	case "temporally":
		return compares(a, rest, term.Equal, nanoseconds(time.Millisecond))
	case string(term.OfType), string(term.HasType), string(term.Implements), string(term.As):
		return term.Relate(term.Relation(name), a, typeNamed(rest[0]))
	case string(term.Differs):
		return term.New(term.Holds, name, append(args[:2:2], loosening(args[0], args[1], args[2:])...)...)
	case string(term.Equal):
		return equalUnder(a, rest[0], loosening(a, rest[0], rest[1:]))
	}
	return term.Relate(term.Relation(name), args...)
}

// applyToValue evaluates the functions that give an operand and no verdict, or returns nil for any other.
func applyToValue(name string, a *term.Term, rest []*term.Term) *term.Term {
	switch name {
	case "len":
		return length(a)
	case "stat": // the error of os.Stat
		return term.New(term.Result, "last", standardCall("os", "Stat", a))
	case "isDir":
		return term.New(term.Call, "", term.New(term.Select, "IsDir", standardCall("os", "Stat", a)))
	case "status", "body": // of a handler's answer to a request
		return term.Member(term.New(term.Call, "", append([]*term.Term{a}, rest...)...), name)
	case "recovered": // what a function panics with
		if a.Op == term.Func {
			return recovered()
		}
		return standardCall("builtin", "recover", term.New(term.Call, "", a))
	case "returns":
		if a.Op == term.Func {
			return resultIn(a)
		}
		return term.New(term.Call, "", a)
	case "format":
		if len(rest) > 0 {
			return sprintf(append([]*term.Term{a}, rest...))
		}
		return a
	case "whole": // quicktest anchors all of a pattern, where gocheck anchors its first and last alternatives
		if text, isText := a.Text(); isText && strings.Contains(text, "|") {
			return term.Binary(token.ADD, term.Binary(token.ADD, term.String("^("), a), term.String(")$"))
		}
		return term.Binary(token.ADD, term.Binary(token.ADD, term.String("^"), a), term.String("$"))
	case "element": // Gomega takes a value for Equal of it
		if _, callee := a.Callee(); isMatcher(a) && callee == "Equal" && len(a.Args) == 2 {
			return a.Args[1]
		}
		return a
	case "golden":
		return term.New(term.Call, "", term.NewName("", "golden"), a)
	}
	return nil
}

func noError(err *term.Term) *term.Term {
	err.IsError = true
	return term.Relate(term.Equal, err, term.New(term.Nil, ""))
}

// succeeds reads what gotest.tools asserts: a comparison, an error or a boolean.
func succeeds(a *term.Term) *term.Term {
	switch {
	case isMatcher(a):
		return matchInside(a)
	case a.IsError:
		return noError(a)
	}
	return resultIn(a)
}

// accepts reads an operand that may be a matcher or a value.
func accepts(value, operand *term.Term) *term.Term {
	if isMatcher(operand) {
		return match(value, operand, nil)
	}
	return term.Relate(term.Equal, value, operand)
}

func acceptsAll(value *term.Term, matchers []*term.Term, oneWillDo bool) *term.Term {
	holds, join := term.Bool(!oneWillDo), term.And
	if oneWillDo {
		join = term.Or
	}
	for _, matcher := range matchers {
		holds = join(holds, match(value, matcher, nil))
	}
	return holds
}

// fieldAt follows a path such as "Author.Born.Year()", or returns nil if it is no constant.
func fieldAt(value, path *term.Term) *term.Term {
	text, isText := path.Text()
	if !isText {
		return nil
	}
	for step := range strings.SplitSeq(text, ".") {
		if method, isCall := strings.CutSuffix(step, "()"); isCall {
			value = term.New(term.Call, "", term.New(term.Select, method, value))
		} else {
			value = term.Member(value, step)
		}
	}
	return value
}

func hasEntry(table, key, value *term.Term) *term.Term {
	if isMatcher(key) {
		return nil
	}
	holds := accepts(term.Element(table, key), value)
	if value.Op == term.Literal && !value.IsZero() { // no missing key gives that
		return holds
	}
	return term.And(term.Relate(term.HasKey, table, key), holds)
}

// receives reads Receive([&destination,] [matcher]).
func receives(channel *term.Term, args []*term.Term) *term.Term {
	holds := term.Relate(term.Delivers, channel)
	isVariable := func(t *term.Term) bool { return t.Op == term.After || t.Op == term.Literal }
	if len(args) > 0 && isVariable(args[0]) {
		args = args[1:]
	}
	return term.And(holds, acceptsAll(term.New(term.Operator, "<-", channel), args, false))
}

// isOrSays reads MatchError, which takes a text, a matcher for the text, or an error that may also be deeply equal.
func isOrSays(err, want *term.Term) *term.Term {
	_, isText := want.Text()
	switch pkg, name := want.Callee(); {
	case isText || isMatcher(want) || want.Op == term.Operator && want.Name == "+":
		return accepts(term.Message(err), want)
	case pkg == "errors" && name == "New":
		return term.Relate(term.Equal, err, want)
	}
	return term.Relate(term.Is, err, want)
}

var orderings = map[string]token.Token{"<": token.LSS, "<=": token.LEQ, ">": token.GTR, ">=": token.GEQ}

// compares reads Gomega's (comparator, other [, tolerance]), or returns nil.
func compares(value *term.Term, args []*term.Term, equality term.Relation, tolerance *term.Term) *term.Term {
	comparator, _ := args[0].Text()
	switch other := args[1]; {
	case len(args) == 3 && (comparator == "~" || comparator == "=="):
		return term.Relate(term.Near, value, other, args[2])
	case len(args) > 2:
	case comparator == "~":
		return term.Relate(term.Near, value, other, tolerance)
	case comparator == "==":
		return term.Relate(equality, value, other)
	case orderings[comparator] != 0:
		return term.Binary(orderings[comparator], value, other)
	}
	return nil
}

func equalUnder(a, b *term.Term, options []*term.Term) *term.Term {
	if len(options) == 1 && isCmpOption(options[0], "EquateApprox") && len(options[0].Args) == 3 && options[0].Args[1].IsZero() {
		return term.Relate(term.Near, a, b, options[0].Args[2])
	}
	return term.Relate(term.Equal, append([]*term.Term{a, b}, options...)...)
}

// loosening returns go-cmp's options one by one, without those that only let it look at more or do not apply to a and b.
func loosening(a, b *term.Term, options []*term.Term) (kept []*term.Term) {
	for _, option := range options {
		switch {
		case option.Op == term.List || option.Op == term.Nil:
			kept = append(kept, loosening(a, b, option.Args)...)
		case isCmpOption(option, "AllowUnexported", "Exporter", "EquateComparable"):
		case isCmpOption(option, "EquateErrors") && (a.Op == term.Nil || b.Op == term.Nil):
		case isCmpOption(option, "Comparer") && len(option.Args) == 2 && isEquality(option.Args[1]):
		case option.Op == term.Call && len(option.Args) == 1 && option.Args[0].Pkg == "google.golang.org/protobuf/testing/protocmp" && option.Args[0].Name == "Transform":
		default:
			kept = append(kept, option)
		}
	}
	return kept
}

func isCmpOption(option *term.Term, names ...string) bool {
	pkg, name := option.Callee()
	return strings.HasPrefix(pkg, goCmp) && slices.Contains(names, name)
}

// isEquality reports whether a function of two values is their own equality, which go-cmp would use anyway.
func isEquality(fn *term.Term) bool {
	if fn.Op != term.Func {
		return fn.Name == "Equal" || fn.Pkg == "reflect" && fn.Name == "DeepEqual"
	}
	result := resultIn(fn)
	isParameter := func(t *term.Term) bool { return t.Op == term.Unknown }
	return result.Op == term.Holds && result.Name == string(term.Equal) && len(result.Args) == 2 && isParameter(result.Args[0]) && isParameter(result.Args[1])
}

func resultIn(t *term.Term) *term.Term {
	if t.Op == term.Func && len(t.Args) == 1 {
		if t.Args[0].Op == term.Tuple {
			return t.Args[0].Args[0]
		}
		return t.Args[0]
	}
	return t
}

// typeNamed returns the type that a sample value stands for.
func typeNamed(sample *term.Term) *term.Term {
	switch origin := sample.Origin(); {
	case origin.Type != nil:
		return term.NewName("", origin.Type.Key())
	case origin.Name != "" && (origin.IsComposite() || origin.IsZero()):
		return term.NewName("", origin.Name)
	case origin.IsZero():
		return origin
	}
	if literal, ok := sample.At.Node.(*ast.CompositeLit); ok && literal.Type != nil && sample.IsComposite() {
		return typeTerm(literal.Type)
	}
	return sample
}
