package term

import (
	"go/ast"
	"go/constant"
	"go/token"
	"slices"
	"strings"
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
		return Relate(Equal, a, b)
	case token.NEQ:
		return Not(Relate(Equal, a, b))
	case token.LSS:
		return Relate(Less, a, b)
	case token.GTR:
		return Relate(Less, b, a)
	case token.LEQ:
		return Not(Relate(Less, b, a))
	case token.GEQ:
		return Not(Relate(Less, a, b))
	}
	if v := arithmetic(op, a, b); v != nil {
		return NewLiteral(v, a, b)
	}
	return New(Operator, op.String(), a, b)
}

func arithmetic(op token.Token, a, b *Term) constant.Value {
	x, xText := a.Text()
	y, yText := b.Text()
	if xText && yText && op == token.ADD && len(x)+len(y) < maxText {
		return constant.MakeString(x + y)
	}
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
	case then.Is(false):
		return And(Not(condition), otherwise)
	case otherwise.Is(true):
		return Or(Not(condition), then)
	case otherwise.Is(false):
		return And(condition, then)
	}
	return New(Choice, "", then, otherwise, condition)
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

// Member returns x.name.
func Member(x *Term, name string) *Term {
	if x.Op == Zero {
		return x
	}
	var value *Term
	origin := x
	for ; origin.Op == After && value == nil; origin = origin.Args[0] {
		if effect := origin.Args[len(origin.Args)-1]; effect.Op == Field && effect.Name == name {
			value = effect.Args[0]
		}
	}
	if value == nil && origin.Op == Struct {
		value = origin.field(name)
	} else if value == nil && origin.Op == Zero {
		value = origin
	}
	switch {
	case value == nil:
		return New(Select, name, x)
	case x.Op != After || value.Rank == Observed || value.Op == After:
		return value
	}
	if value.IsComposite() && !value.IsBlank() || value.Op == Call {
		return Touch(value)
	}
	// The field may have changed, but what its siblings held has no bearing on it.
	only := New(Struct, "", New(Field, name, value))
	only.Wanted = x.Wanted
	touched := New(After, "", only)
	if len(x.Args) > 1 && x.Args[1].Op == Call {
		touched = New(After, "", only, x.Args[1])
	}
	touched.Var = x.Var
	return New(Select, name, touched)
}

// Sets reports whether t is a struct that is written with that field.
func (t *Term) Sets(name string) bool {
	return t.Op == Struct && slices.ContainsFunc(t.Args, func(field *Term) bool { return field.Name == name })
}

// field returns nil when a struct whose layout is in sight has no such field.
func (t *Term) field(name string) *Term {
	for _, field := range t.Args {
		if field.Name == name {
			return field.Args[0]
		}
	}
	if t.Layout != nil {
		for _, field := range t.Layout.Fields.List {
			if slices.ContainsFunc(field.Names, func(id *ast.Ident) bool { return id.Name == name }) {
				return ZeroOf(field.Type)
			}
		}
	}
	for _, field := range t.Args {
		inner := field.Args[0].Origin()
		embedded := inner.Op == Struct && (inner.Name == field.Name || inner.Type != nil && inner.Type.Key() == field.Name)
		if embedded {
			if value := inner.field(name); value != nil && value.Op != Zero {
				return value
			}
		}
	}
	if t.Layout == nil {
		return New(Zero, "")
	}
	return nil
}

// ZeroOf returns the zero value of a type.
func ZeroOf(typ ast.Expr) *Term {
	switch typ := typ.(type) {
	case *ast.Ident:
		switch name := strings.TrimRight(typ.Name, "0123456789"); name {
		case "string":
			return String("")
		case "bool":
			return Bool(false)
		case "int", "uint", "float", "byte", "rune", "uintptr":
			return Int(0)
		case "error", "any":
			return New(Nil, "")
		}
	case *ast.StarExpr, *ast.MapType, *ast.FuncType, *ast.ChanType, *ast.InterfaceType:
		return New(Nil, "")
	case *ast.ArrayType:
		if typ.Len == nil {
			return New(Nil, "")
		}
	}
	return New(Zero, "")
}

// With returns x after its part is set, where part is a Field or a Pair.
func With(x, part *Term) *Term {
	if x.Op == After && len(x.Args) == 1 && part.Op == Field && x.Args[0].Op == Struct && !x.Args[0].IsBlank() {
		return x.Rebuilt([]*Term{With(x.Args[0], part)})
	}
	if x.Op == List && part.Op == Pair {
		if i, ok := part.Args[1].Integer(); ok && 0 <= i && i < len(x.Args) {
			return x.Rebuilt(slices.Replace(slices.Clone(x.Args), i, i+1, part.Args[0]))
		}
	}
	if (x.Op != Struct || part.Op != Field) && (x.Op != Map || part.Op != Pair) {
		return New(After, "", x, part)
	}
	parts := slices.DeleteFunc(slices.Clone(x.Args), func(old *Term) bool {
		return old.Name == part.Name && (old.Op == Field || old.Args[1].Hash == part.Args[1].Hash)
	})
	return x.Rebuilt(append(parts, part))
}

// Rebuilt returns t with other arguments, unfolded.
func (t *Term) Rebuilt(args []*Term) *Term {
	rebuilt := *t
	rebuilt.Args, rebuilt.Rank = args, Constant
	rebuilt.seal(t.Name)
	return &rebuilt
}

// Element returns x[index].
func Element(x, index *Term) *Term {
	if i, ok := index.Integer(); ok && x.Op == List && 0 <= i && i < len(x.Args) {
		return x.Args[i]
	}
	if x.Op == Map {
		for _, pair := range x.Args {
			if pair.Args[1].Hash == index.Hash {
				return pair.Args[0]
			}
		}
		if Has(x, index).Is(false) {
			return New(Zero, "")
		}
	}
	return New(Index, "", x, index)
}

// Has returns whether the map x has a key.
func Has(x, key *Term) *Term { return Relate(Contains, x, key) }

// Cut returns x[low:high], where a Nil bound is left out.
func Cut(x, low, high *Term) *Term {
	if low.Op == Nil {
		low = Int(0)
	}
	from, fromKnown := low.Integer()
	if fromKnown && from == 0 && high.Op == Nil {
		return x
	}
	if list := x.Origin(); list.Op == List && !x.IsGathered() {
		to, toKnown := high.Integer()
		if high.Op == Nil {
			to, toKnown = len(list.Args), true
		}
		if fromKnown && toKnown && 0 <= from && from <= to && to <= len(list.Args) {
			part := list.Rebuilt(list.Args[from:to])
			if x.Op == After {
				return Touch(part)
			}
			return part
		}
	}
	return New(Slice, "", x, low, high)
}

// Len returns len(x).
func Len(x *Term) *Term {
	if text, ok := x.Text(); ok {
		return NewLiteral(constant.MakeInt64(int64(len(text))), x)
	}
	if x.Op == List || x.Op == Map || x.Op == Nil || x.Op == Zero {
		return NewLiteral(constant.MakeInt64(int64(len(x.Args))), x)
	}
	return New(Call, "", NewName("builtin", "len"), x)
}

// Message returns err.Error().
func Message(err *Term) *Term {
	if pkg, name := err.Callee(); pkg == "errors" && name == "New" && len(err.Args) == 2 {
		return err.Args[1]
	}
	return New(Call, "", New(Select, "Error", err))
}

// Replace returns t with each part for which replace returns a term put in its
// place, and folded again.
func Replace(t *Term, replace func(*Term) *Term) *Term {
	done := map[*Term]*Term{}
	var visit func(t *Term) *Term
	visit = func(t *Term) *Term {
		if done[t] == nil {
			done[t] = replace(t)
		}
		if done[t] == nil {
			done[t] = t
			args := make([]*Term, len(t.Args))
			for i, arg := range t.Args {
				args[i] = visit(arg)
			}
			if t.Op != Literal && !slices.Equal(args, t.Args) {
				done[t] = refold(t, args)
			}
		}
		return done[t]
	}
	return visit(t)
}

var operators = map[string]token.Token{
	"&&": token.LAND, "||": token.LOR, "+": token.ADD, "-": token.SUB, "*": token.MUL, "/": token.QUO, "<<": token.SHL, "|": token.OR,
}

func refold(t *Term, args []*Term) *Term {
	pkg, name := t.Callee()
	switch {
	case t.Op == Select:
		return Member(args[0], t.Name)
	case t.Op == Index:
		return Element(args[0], args[1])
	case t.Op == Holds:
		return Relate(Relation(t.Name), args...)
	case t.Op == Operator && t.Name == "!":
		return Not(args[0])
	case t.Op == Operator && len(args) == 2 && operators[t.Name] != 0:
		return Binary(operators[t.Name], args[0], args[1])
	case pkg == "builtin" && name == "len" && len(args) == 2:
		return Len(args[1])
	}
	return t.Rebuilt(args)
}
