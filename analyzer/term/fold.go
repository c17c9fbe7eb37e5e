package term

import (
	"go/constant"
	"go/token"
	"slices"
)

// Folding stops at these sizes, since a few lines can double a value again and again.
const (
	maxText = 1 << 20
	maxBits = 1 << 10
)

// Binary applies one of Go's binary operators.
func Binary(op token.Token, a, b *Term) *Term {
	switch op {
	case token.LAND:
		return And(a, b)
	case token.LOR:
		return Or(a, b)
	case token.EQL:
		return identical(a, b)
	case token.NEQ:
		return Not(identical(a, b))
	case token.LSS:
		return Relate(Less, a, b)
	case token.GTR:
		return Relate(Less, b, a)
	case token.LEQ:
		return Not(Relate(Less, b, a))
	case token.GEQ:
		return Not(Relate(Less, a, b))
	}
	x, xText := a.Text()
	y, yText := b.Text()
	if xText && yText && op == token.ADD && len(x)+len(y) < maxText {
		return concat(a, b, x, y)
	}
	if v := arithmetic(op, a, b); v != nil {
		return NewLiteral(v, a, b)
	}
	return New(Operator, op.String(), a, b)
}

// identical returns a == b, which for pointers asks more than that their values be equal.
func identical(a, b *Term) *Term {
	if a.IsAddress() && !b.IsZero() || b.IsAddress() && !a.IsZero() {
		return Relate(Same, a, b)
	}
	return Relate(Equal, a, b)
}

// IsAddress reports whether t is the address of a value that the test wrote out.
func (t *Term) IsAddress() bool { return t.Pointer && t.Origin().IsComposite() }

func arithmetic(op token.Token, a, b *Term) constant.Value {
	if !a.IsNumber() || !b.IsNumber() {
		return nil
	}
	integers := a.Value.Kind() == constant.Int && b.Value.Kind() == constant.Int
	if integers && constant.BitLen(a.Value) > maxBits || (op == token.QUO || op == token.REM) && b.IsZero() {
		return nil
	}
	switch op {
	case token.ADD, token.SUB, token.MUL:
	case token.QUO:
		if integers {
			op = token.QUO_ASSIGN // go/constant's name for integer division
		}
	case token.SHL, token.SHR:
		if n, ok := b.Integer(); ok && integers && 0 <= n && n < maxBits {
			return constant.Shift(a.Value, op, uint(n))
		}
		return nil
	default:
		if !integers {
			return nil
		}
	}
	return constant.BinaryOp(a.Value, op, b.Value)
}

// Not negates a boolean.
func Not(t *Term) *Term {
	if value, known := t.Truth(); known || t.Op == Zero {
		return NewLiteral(constant.MakeBool(!value), t.Args...)
	}
	if t.Op == Operator && t.Name == "!" {
		return t.Args[0]
	}
	return New(Operator, "!", t)
}

// And returns a && b.
func And(a, b *Term) *Term { return connect("&&", false, a, b) }

// Or returns a || b.
func Or(a, b *Term) *Term { return connect("||", true, a, b) }

func connect(op string, decisive bool, a, b *Term) *Term {
	is := func(t *Term, value bool) bool { return t.Is(value) || t.Op == Zero && !value }
	switch {
	case is(a, decisive) || is(b, decisive):
		return Bool(decisive)
	case is(a, !decisive):
		return b
	case is(b, !decisive):
		return a
	}
	return New(Operator, op, a, b)
}

// Choose returns the value that is then when condition holds, and otherwise when not.
func Choose(condition, then, otherwise *Term) *Term {
	switch {
	case condition.Is(true) || then.Hash == otherwise.Hash:
		return then
	case condition.Is(false):
		return otherwise
	case clamped(condition, then, otherwise) != nil:
		return clamped(condition, then, otherwise)
	case then.Op == Struct && otherwise.Op == Struct && then.Name == otherwise.Name && then.Layout == otherwise.Layout:
		joined := then
		for _, field := range slices.Concat(then.Args, otherwise.Args) {
			if a, b := Member(then, field.Name), Member(otherwise, field.Name); a.Hash != b.Hash && Member(joined, field.Name).Hash == a.Hash {
				joined = With(joined, New(Field, field.Name, Choose(condition, a, b)))
			}
		}
		return joined
	case then.Is(true):
		return Or(condition, otherwise)
	case then.Is(false), then.Hash == Not(condition).Hash: // as where a function returns the first error that it meets
		return And(Not(condition), otherwise)
	case otherwise.Is(true):
		return Or(Not(condition), then)
	case otherwise.Is(false), otherwise.Hash == condition.Hash:
		return And(condition, then)
	}
	return New(Choice, "", then, otherwise, condition)
}

// Extreme returns min(a, b) or max(a, b), by that name.
func Extreme(name string, a, b *Term) *Term {
	if less, known := Relate(Less, a, b).Truth(); known && less == (name == "min") {
		return a
	} else if known {
		return b
	}
	return New(Operator, name, a, b)
}

// clamped reads a choice between the two sides of its own comparison as min or max, or returns nil.
func clamped(condition, then, otherwise *Term) *Term {
	names := []string{"min", "max"}
	if condition.Op == Operator && condition.Name == "!" {
		condition, names = condition.Args[0], []string{"max", "min"}
	}
	if condition.Op != Holds || condition.Name != string(Less) {
		return nil
	}
	for i, name := range names {
		if condition.Args[i].Hash == then.Hash && condition.Args[1-i].Hash == otherwise.Hash {
			return Extreme(name, otherwise, then)
		}
	}
	return nil
}

// Touch returns t as other code may have left it.
func Touch(t *Term) *Term {
	if t.Op == After || t.Rank == Observed {
		return t
	}
	return New(After, "", t)
}

// Gather returns t as code that runs any number of times may have left it.
func Gather(t *Term) *Term {
	if t.Origin().Op != List && t.Origin().Op != Map || t.IsGathered() {
		return Touch(t)
	}
	return New(After, gathered, t)
}

const gathered = "gathered"

// IsGathered reports whether t may have gained or lost elements.
func (t *Term) IsGathered() bool {
	return t.Op == After && (t.Name == gathered || t.Args[0].IsGathered())
}
