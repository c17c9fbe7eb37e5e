package term

import (
	"go/ast"
	"go/constant"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
)

// Member returns x.name.
func Member(x *Term, name string) *Term {
	if x.Op == Zero {
		return x
	}
	if column := columnOf(x, name); column != nil {
		return New(Index, "", column, x.Args[1])
	}
	var value *Term
	origin := x
	if x.Op == After && !x.shared.assigned {
		origin = x.Origin()
	}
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
	if value.Op == List && !value.IsBlank() && origin.Pointer { // whoever has the pointer can put another list there
		return New(After, replaceable, value)
	}
	if value.IsComposite() && !value.IsBlank() || value.Op == Call {
		return Touch(value)
	}
	// The field may have changed, but what its siblings held has no bearing on it.
	only := New(Struct, "", New(Field, name, value))
	only.Wanted, only.IsRow = x.Wanted, origin.IsRow
	touched := New(After, "", only)
	if call := x.decoding(); call != nil {
		touched = New(After, "", only, call)
	} else if len(x.Args) > 1 && x.Args[1].Op == Call {
		touched = New(After, "", only, x.Args[1])
	}
	touched.Var = x.Var
	return New(Select, name, touched)
}

// columnOf returns the list of one field's values, when x is some element of a list of structs that is written out, or nil.
// The other fields then have no bearing on what is read.
func columnOf(x *Term, name string) *Term {
	isOther := func(element *Term) bool { return element.Op != Struct || element.field(name) == nil }
	if x.Op != Index {
		return nil
	}
	list := x.Args[0]
	for list.Op == After && len(list.Args) == 1 && list.Name == "" { // It was only handed over.
		list = list.Args[0]
	}
	if list.Op != List || len(list.Args) == 0 || slices.ContainsFunc(list.Args, isOther) {
		return nil
	}
	values := make([]*Term, len(list.Args))
	for i, element := range list.Args {
		values[i] = element.field(name)
	}
	if list != x.Args[0] {
		return Touch(list.Rebuilt(values))
	}
	return list.Rebuilt(values)
}

const replaceable = "replaceable"

// KeepsLength reports whether a list that other code was given is sure to be as long as it was.
func (t *Term) KeepsLength() bool { return t.Name != replaceable }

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
		if inner.Op == Struct && (inner.Name == field.Name || t.embeds(field.Name)) {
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

func (t *Term) embeds(name string) bool {
	return t.Layout != nil && slices.ContainsFunc(t.Layout.Fields.List, func(field *ast.Field) bool {
		return field.Names == nil && analyzer.TypeName(field.Type) == name
	})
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
		if isSet := !slices.ContainsFunc(x.Args, func(pair *Term) bool { return !pair.Args[0].Is(true) }); isSet {
			return Has(x, index)
		}
	}
	return New(Index, "", x, index)
}

// Has returns whether the map x has a key.
func Has(x, key *Term) *Term { return Relate(HasKey, x, key) }

// Cut returns x[low:high], where a Nil bound is left out.
func Cut(x, low, high *Term) *Term {
	if low.Op == Nil {
		low = Int(0)
	}
	from, fromKnown := low.Integer()
	if fromKnown && from == 0 && high.Op == Nil {
		return x
	}
	if fromKnown && from == 0 && high.Op == Literal && high.IsZero() && x.Origin().IsGrown() { // a list is emptied, to be filled again
		return New(List, "")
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
	if pkg, name := err.Callee(); path.Base(pkg) == "errors" && name == "New" && len(err.Args) == 2 {
		return err.Args[1]
	}
	return New(Call, "", New(Select, "Error", err))
}
