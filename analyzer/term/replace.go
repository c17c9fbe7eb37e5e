package term

import (
	"go/token"
	"slices"
)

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
