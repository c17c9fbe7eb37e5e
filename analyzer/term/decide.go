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
	case Equal, Same:
		return same || zeroes(a, b), same || zeroes(a, b) || distinct(a, b) || distinct(b, a)
	case Resembles, Near, Permutes, Is:
		return true, same
	case Less:
		if a.IsNumber() && b.IsNumber() {
			return constant.Compare(a.Value, token.LSS, b.Value), true
		}
		return false, same || a.IsZero() && b.IsZero()
	case Prefix:
		return same || strings.HasPrefix(x, y), same || yText && (xText || y == "")
	case Suffix:
		return same || strings.HasSuffix(x, y), same || yText && (xText || y == "")
	case Matches:
		if xText && yText {
			matched, err := regexp.MatchString(y, x)
			return matched, err == nil
		}
	case Contains:
		if a.Op == List || a.Op == Map || a.Op == Nil {
			return hasElement(a, b)
		}
		return same || strings.Contains(x, y), same || xText && yText
	case Includes:
		return true, same || b.Op == List && !slices.ContainsFunc(b.Args, func(e *Term) bool { return !Has(a, e).Is(true) })
	}
	return false, false
}

func zeroes(a, b *Term) bool {
	return a.Op == Zero && b.IsBlank() && !b.Pointer || b.Op == Zero && a.IsBlank() && !a.Pointer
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

func hasElement(collection, element *Term) (holds, known bool) {
	known = true
	for _, candidate := range collection.Args {
		if candidate.Op == Pair {
			candidate = candidate.Args[1]
		}
		if candidate.Hash == element.Hash {
			return true, true
		}
		known = known && candidate.Op == Literal && element.Op == Literal
	}
	return false, known
}
