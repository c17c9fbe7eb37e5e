package term

import (
	"go/constant"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// decide tells whether a relation holds, where its operands are constant enough.
func decide(r Relation, operands []*Term) (holds, known bool) {
	a := operands[0]
	if len(operands) == 1 {
		return a.IsBlank(), r == Empty && (a.IsBlank() || a.Op == Literal || a.IsComposite())
	}
	b := operands[1]
	x, xText := a.Text()
	y, yText := b.Text()
	// Two calls that are written alike may differ, so only a value is sure to equal itself.
	same := a == b || a.Hash == b.Hash && a.Rank <= Named
	if a.Op == Operator && a.Name == "+" && yText && (r == Prefix || r == Suffix || r == Contains) {
		first := a
		for first.Op == Operator && first.Name == "+" {
			first = first.Args[0]
		}
		x, _ = first.Text()
		last, _ := a.Args[1].Text()
		holds = r == Prefix && strings.HasPrefix(x, y) || r == Suffix && strings.HasSuffix(last, y) || r == Contains && (strings.Contains(x, y) || strings.Contains(last, y))
		return holds, holds
	}
	switch r {
	case Equal, Equivalent:
		if same || zeroes(a, b) || zeroes(b, a) {
			return true, true
		}
		// An option or a conversion can make different values pass.
		isStrict := len(operands) == 2 && (r == Equal || a.IsNumber() && b.IsNumber())
		return false, isStrict && (distinct(a, b) || distinct(b, a))
	case Same: // two literals that are written alike are two values
		return true, a == b || same && a.Op == Name
	case Resembles, JSON, YAML, XML, Near, NearInRatio, Permutes, Is:
		return true, same
	case Less:
		if a.IsNumber() && b.IsNumber() {
			return constant.Compare(a.Value, token.LSS, b.Value), true
		}
		return false, same || a.IsZero() && b.IsZero()
	case Prefix:
		if a.Op == List && b.Op == List {
			return true, len(a.Args) >= len(b.Args) && a.Rebuilt(a.Args[:len(b.Args)]).Hash == b.Hash && b.Rank <= Named
		}
		return same || strings.HasPrefix(x, y), same || yText && (xText || y == "")
	case Suffix:
		return same || strings.HasSuffix(x, y), same || yText && (xText || y == "")
	case Matches:
		if xText && yText {
			matched, err := regexp.MatchString(y, x)
			return matched, err == nil
		}
	case Contains, HasKey, HasElement:
		if a.Op == List || a.Op == Map || a.Op == Nil {
			return hasMember(a, b, r == HasElement)
		}
		holdsItself := a == b && !a.IsNumber()
		return holdsItself || strings.Contains(x, y), r == Contains && (holdsItself || xText && yText)
	case Includes:
		return true, same || b.Op == List && !slices.ContainsFunc(b.Args, func(e *Term) bool { return !Relate(Contains, a, e).Is(true) })
	}
	return false, false
}

// zeroes reports whether a is the zero value of some type and b spells one out. An empty list or map is not nil.
func zeroes(a, b *Term) bool {
	return a.Op == Zero && !b.Pointer && (b.IsZero() || b.Op == Struct && b.IsBlank())
}

// IsFilled reports whether t is sure to be neither nil, zero nor empty.
func (t *Term) IsFilled() bool {
	switch pkg, name := t.Callee(); {
	case t.Op == After:
		return !t.IsGathered() && t.Args[0].IsFilled()
	case t.Op == Struct:
		return slices.ContainsFunc(t.Args, func(field *Term) bool { return field.Args[0].IsFilled() })
	case t.Op == Operator && t.Name == "+":
		return distinct(String(""), t)
	case t.Op == Literal || t.IsComposite():
		return !t.IsBlank()
	default:
		return pkg == "errors" && name == "New"
	}
}

// distinct reports whether a and b, which are not written alike, are sure to differ.
func distinct(a, b *Term) bool {
	// A row says err: ErrX or err: NewError(…) to mean that it is not nil.
	given := b.Given && (b.Op == Name || b.Op == Call && a.Op == Nil && (b.Rank <= Built || strings.Contains(b.Args[0].Name, "Err")))
	switch pkg, name := b.Callee(); {
	case a.Op == Nil:
		return given || b.Pointer || b.Origin().Op == List && len(b.Origin().Args) > 0 && !b.IsGathered() || b.Op == Literal || b.Op == Func || b.Op == Handle || b.IsComposite() || pkg == "errors" && name == "New" || name == "Errorf"
	case a.IsZero() && b.Op == Operator && b.Name == "+":
		return slices.ContainsFunc(b.Args, func(part *Term) bool {
			text, _ := part.Text()
			return text != "" || part.Op == Operator && distinct(a, part)
		})
	case a.IsZero():
		return given && a.Op == Literal && !a.IsNumber() || b.Op == Literal && !b.IsZero() || b.IsComposite() && !b.IsBlank()
	}
	return a.Op == Literal && b.Op == Literal
}

// hasMember looks among a list's elements, and among a map's keys or else its values.
func hasMember(collection, element *Term, amongValues bool) (holds, known bool) {
	known = true
	for _, candidate := range collection.Args {
		if candidate.Op == Pair && amongValues {
			candidate = candidate.Args[0]
		} else if candidate.Op == Pair {
			candidate = candidate.Args[1]
		}
		if candidate.Hash == element.Hash {
			return true, true
		}
		known = known && candidate.Op == Literal && element.Op == Literal
	}
	return false, known
}
