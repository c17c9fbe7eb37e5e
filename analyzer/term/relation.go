package term

import (
	"go/constant"
	"go/token"
	"regexp"
	"strings"
)

// A Relation is what a check requires of a value. Every assertion library reduces to these.
type Relation string

// The relations, of a subject a and an expected value b. Operands after b
// loosen the relation: a tolerance, or options of go-cmp.
const (
	Same        Relation = "same" // one pointer
	Equal       Relation = "equal"
	Equivalent  Relation = "equivalent" // equal once converted to one type
	Differs     Relation = "differs"    // a difference or an ordering: zero when a and b are equal
	Resembles   Relation = "resembles"  // equal but for case or unexported fields
	JSON        Relation = "json"       // texts that decode to the same
	YAML        Relation = "yaml"
	XML         Relation = "xml"
	Near        Relation = "near"        // within a tolerance
	NearInRatio Relation = "nearInRatio" // within a fraction of b
	Permutes    Relation = "permutes"    // the same elements in any order
	Is          Relation = "is"          // errors.Is
	As          Relation = "as"          // errors.As
	OfType      Relation = "ofType"      // exactly that type
	Implements  Relation = "implements"
	HasType     Relation = "hasType" // a type assertion
	Prefix      Relation = "prefix"
	Suffix      Relation = "suffix"
	Contains    Relation = "contains" // a substring, a list's element or a map's key, as a's type has it
	HasKey      Relation = "hasKey"
	HasElement  Relation = "hasElement" // a list's element or a map's value
	Includes    Relation = "includes"   // every element of b
	Within      Relation = "within"     // b contains a
	Matches     Relation = "matches"    // a regular expression
	Less        Relation = "less"
	Greater     Relation = "greater"
	Empty       Relation = "empty"     // zero, or of length zero; no b
	Ready       Relation = "ready"     // the channel delivers or is closed; no b
	Delivers    Relation = "delivers"  // no b
	Closed      Relation = "closed"    // no b
	Called      Relation = "called"    // a mock's method, with the arguments b
	Runs        Relation = "runs"      // a suite is run; no b
	Satisfies   Relation = "satisfies" // an assertion that is not understood, named in b
	Anything    Relation = "anything"  // a check that cannot fail
)

// Relate returns whether a relation holds of its operands: a constant where that can be told.
func Relate(r Relation, operands ...*Term) *Term {
	if r == JSON {
		operands = []*Term{CanonicalJSON(operands[0]), CanonicalJSON(operands[1])}
	}
	if len(operands) == 2 {
		if simpler := simplify(r, operands[0], operands[1]); simpler != nil {
			return simpler
		}
	}
	if r == Near && len(operands) == 3 && operands[2].IsZero() {
		return Relate(Equal, operands[:2]...)
	}
	if r == Near && len(operands) == 3 {
		operands = []*Term{operands[0].Instant(), operands[1].Instant(), operands[2]}
	}
	if r == NearInRatio && len(operands) == 3 && operands[1].IsNumber() {
		size := operands[1]
		if constant.Sign(size.Value) < 0 {
			size = Binary(token.SUB, Int(0), size)
		}
		return Relate(Near, operands[0], operands[1], Binary(token.MUL, operands[2], size))
	}
	if r == Empty && operands[0].measured() != nil {
		return Relate(Empty, operands[0].measured())
	}
	if r == Empty && operands[0].isDifference() {
		return Relate(Equal, operands[0].Args...)
	}
	if r == Empty {
		if holds := emptiness(operands[0]); holds != nil {
			return holds
		}
	}
	if holds, known := decide(r, operands); known {
		return NewLiteral(constant.MakeBool(holds), operands...)
	}
	if r == Equal && len(operands) == 2 && operands[0].Op == Literal && operands[1].Rank == Observed {
		return New(Holds, string(r), operands[1], operands[0]) // so that 1 == x is x == 1
	}
	return New(Holds, string(r), operands...)
}

// IsGrown reports whether t is a list that something was just appended to.
func (t *Term) IsGrown() bool {
	pkg, name := t.Callee()
	return pkg == "builtin" && name == "append" && len(t.Args) == 3 || t.Op == List && len(t.Args) > 0
}

// emptiness returns when a list that is appended to stays empty, as a test's list of complaints must, or nil if t is none.
func emptiness(t *Term) *Term {
	empty := func(t *Term) *Term {
		if t.Op == After && t.Origin().IsBlank() { // as earlier rounds of a loop left it, for which this one stands
			return Bool(true)
		}
		if t.Op == Call && t.IsGrown() && t.Args[2].Name != "..." { // in a round that gets there
			return Bool(false)
		}
		return Relate(Empty, t)
	}
	switch {
	case t.Op == Choice && (t.Args[0].IsGrown() != t.Args[1].IsGrown() || t.Args[0].IsGrown() && t.Args[0].Op == Call):
		return Choose(t.Args[2], empty(t.Args[0]), empty(t.Args[1]))
	case t.Op != Call || !t.IsGrown():
		return nil
	case t.Args[2].Op == Operator && t.Args[2].Name == "...":
		return And(empty(t.Args[1]), Relate(Empty, t.Args[2].Args[0]))
	case t.Args[1].IsGathered() && t.Args[1].Origin().IsBlank() && (t.Args[2].Op == Key || t.Args[2].Op == Index && t.Args[2].Args[1].Op == Key): // each element of another
		return Relate(Empty, t.Args[2].Args[0])
	}
	return Bool(false)
}

// simplify gives equivalent spellings one form, or returns nil.
func simplify(r Relation, a, b *Term) *Term {
	switch r {
	case Equal:
		if a.Rank < b.Rank {
			a, b = b, a
		}
		return simplifyEqual(a, b)
	case Is:
		if b.Op == Nil || b.Op == Zero {
			return Relate(Equal, a, b)
		}
	case Same:
		if !a.Pointer && a.Op == Literal || !b.Pointer && b.Op == Literal { // a constant has no identity
			return Relate(Equal, a, b)
		}
	case Equivalent:
		if a.hasOneType() || b.hasOneType() {
			return Relate(Equal, a, b)
		}
	case Permutes:
		if b.Op == Nil || b.Op == List && len(b.Args) == 0 {
			return Relate(Empty, a)
		}
	case Contains:
		if text, ok := b.Text(); ok && text == "" && a.Op == Call && a.Args[0].Name == "Error" && a.Args[0].Op == Select {
			return Not(Relate(Equal, a.Args[0].Args[0], New(Nil, ""))) // any error at all
		}
	case Less:
		switch {
		case a.distance() != nil:
			return Relate(Near, a.distance().Args[0], a.distance().Args[1], b)
		case b.distance() != nil:
			return Not(Relate(Near, b.distance().Args[0], b.distance().Args[1], a))
		case a.searches() && b.IsZero():
			return Not(a.finds())
		case a.measured() != nil && b.IsZero(): // no length is negative
			return NewLiteral(constant.MakeBool(false), a, b)
		case a.measured() != nil && b.Hash == Int(1).Hash:
			return Relate(Empty, a.measured())
		case b.measured() != nil && a.IsZero():
			return Not(Relate(Empty, b.measured()))
		}
	case Matches:
		if pattern, ok := b.Text(); ok {
			return simplifyPattern(a, pattern, b)
		}
	}
	return nil
}

func simplifyEqual(a, b *Term) *Term {
	pkg, name := b.Callee()
	value, isBool := b.Truth()
	switch {
	case a.measured() != nil && b.IsZero():
		return Relate(Empty, a.measured())
	case b.Op == Nil && a.joined() != nil:
		return Relate(Empty, a.joined())
	case a.foldsCase() && b.foldsCase() && a.Args[0].Hash == b.Args[0].Hash:
		return Relate(Resembles, a.Args[1], b.Args[1])
	case b.Op == Nil && a.joinsEach():
		all := Bool(true)
		for _, err := range a.Args[1:] {
			err.IsError = true
			all = And(all, Relate(Equal, err, b))
		}
		return all
	case a.Op == Slice && a.Args[1].IsZero() && a.Args[2].Hash == Len(b).Hash:
		return Relate(Prefix, a.Args[0], b)
	case a.searches() && b.Hash == Int(-1).Hash:
		return Not(a.finds())
	case a.isDifference() && b.IsZero():
		return Relate(Equal, a.Args...)
	case isBool && (a.Op == Holds || a.Op == Operator && a.Name != "<-"):
		if value {
			return a
		}
		return Not(a)
	case a.Op == Choice && b.Op == Nil && (a.Args[0].Op != Choice || a.Args[1].Op != Choice):
		return Choose(a.Args[2], Relate(Equal, a.Args[0], b), Relate(Equal, a.Args[1], b))
	case pkg == "errors" && name == "New" && a.Rank == Observed:
		return Relate(Equal, Message(a), Message(b))
	}
	return nil
}

func (t *Term) isDifference() bool { return t.Op == Holds && t.Name == string(Differs) }

// joined returns errs when t is errors.Join(errs...) of errors that were appended under conditions.
func (t *Term) joined() *Term {
	if pkg, name := t.Callee(); pkg != "errors" || name != "Join" || len(t.Args) != 2 || t.Args[1].Name != "..." || t.Args[1].Args[0].Op != Choice {
		return nil
	}
	return t.Args[1].Args[0]
}

func (t *Term) foldsCase() bool {
	_, name := t.Callee()
	return (name == "ToLower" || name == "ToUpper") && t.IsPure() && len(t.Args) == 2
}

// joinsEach reports whether t is errors.Join of errors that are written out one by one.
func (t *Term) joinsEach() bool {
	pkg, name := t.Callee()
	return pkg == "errors" && name == "Join" && len(t.Args) > 2
}

// Instant returns a time without the zone that it was last put in, which has no bearing on when it is.
func (t *Term) Instant() *Term {
	if _, name := t.Callee(); (name == "UTC" || name == "Local") && len(t.Args) == 1 && t.Args[0].Op == Select {
		return t.Args[0].Args[0].Instant()
	}
	return t
}

// searches reports whether t is the index of its second argument in its first, or -1.
func (t *Term) searches() bool {
	_, name := t.Callee()
	return name == "Index" && t.IsPure() && len(t.Args) == 3
}

// finds returns whether a term that searches succeeds.
func (t *Term) finds() *Term {
	if pkg, _ := t.Callee(); pkg == "slices" {
		return Relate(HasElement, t.Args[1:]...)
	}
	return Relate(Contains, t.Args[1:]...)
}

// hasOneType reports whether t is a length or nil, so that converting it hides no wrong type.
func (t *Term) hasOneType() bool { return t.Op == Nil || t.measured() != nil }

// distance returns x-y when t is math.Abs(x-y).
func (t *Term) distance() *Term {
	if pkg, name := t.Callee(); pkg == "math" && name == "Abs" && len(t.Args) == 2 && t.Args[1].Op == Operator && t.Args[1].Name == "-" && len(t.Args[1].Args) == 2 {
		return t.Args[1]
	}
	return nil
}

// measured returns x when t is len(x).
func (t *Term) measured() *Term {
	if pkg, name := t.Callee(); pkg == "builtin" && name == "len" && len(t.Args) == 2 {
		return t.Args[1]
	}
	return nil
}

// simplifyPattern reads a regular expression that only asks for fixed text as that relation.
func simplifyPattern(a *Term, pattern string, from *Term) *Term {
	pattern, start := strings.CutPrefix(pattern, "^")
	pattern, end := strings.CutSuffix(pattern, "$")
	pattern, openStart := strings.CutPrefix(pattern, ".*")
	pattern, openEnd := strings.CutSuffix(pattern, ".*")
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil
	}
	text, fixed := re.LiteralPrefix()
	if !fixed {
		return nil
	}
	start, end = start && !openStart, end && !openEnd
	relation := map[[2]bool]Relation{{true, true}: Equal, {true, false}: Prefix, {false, true}: Suffix, {}: Contains}[[2]bool{start, end}]
	want := NewLiteral(constant.MakeString(text), from)
	want.At = from.At
	return Relate(relation, a, want)
}
