package prove

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/types"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/load"
)

// This file has the rewrites that only spell a value in another way.

// settled is what a rewrite returns when nothing is left to compare.
func settled(proved bool, t *term.Term) (was, is *term.Term) {
	if !proved {
		return nil, nil
	}
	return t, t
}

func (*attempt) bothZero(old, current *term.Term) (was, is *term.Term) {
	isZeroOf := func(a, b *term.Term) bool {
		isNotNil := b.Pointer || b.Op == term.List || b.Op == term.Map
		return a.Op == term.Zero && b.IsBlank() && !isNotNil || a.Op == term.Name && a.Name == b.Name && b.IsBlank() // new(x) takes a type or a value
	}
	return settled(isZeroOf(old, current) || isZeroOf(current, old), old)
}

// sameJSON applies to texts that the test decodes before it compares them.
func (a *attempt) sameJSON(old, current *term.Term) (was, is *term.Term) {
	isDecoded := func(c *check.Check, text *term.Term) bool {
		document, _ := text.Text()
		return c != nil && json.Valid([]byte(document)) && c.Want.Find(func(t *term.Term) bool { return t.DecodedFrom() == text }) != nil
	}
	if old.Op != term.Literal || current.Op != term.Literal || !isDecoded(a.base, old) || !isDecoded(a.head, current) {
		return nil, nil
	}
	var values [2]any
	for i, t := range []*term.Term{old, current} {
		text, _ := t.Text()
		decoder := json.NewDecoder(bytes.NewBufferString(text))
		if decoder.UseNumber(); decoder.Decode(&values[i]) != nil {
			return nil, nil
		}
	}
	return settled(reflect.DeepEqual(values[0], values[1]), old)
}

func (a *attempt) sameFile(old, current *term.Term) (was, is *term.Term) {
	from, wasText := old.Text()
	to, isText := current.Text()
	return settled(wasText && isText && (a.objects.MovedFile(from, to) || a.leadsToOneFile(from, to)), old)
}

// leadsToOneFile reports whether two paths name the same file, each from the folder that its test runs in.
func (a *attempt) leadsToOneFile(from, to string) bool {
	if a.base == nil || a.base.Case == nil || a.head.Case == nil {
		return false
	}
	was, is := a.base.Case.Root().Decl.File.Dir(), a.head.Case.Root().Decl.File.Dir()
	return was != is && path.Join(was, from) == path.Join(is, to) && a.objects.HasFile(path.Join(is, to))
}

// resolveConstants puts its value in place of a name from the production code. Two
// names that both stay are two things, even where their values are equal today.
func (a *attempt) resolveConstants(old, current *term.Term) (was, is *term.Term) {
	switch {
	case old.Op == term.Operator && current.Op == term.Literal:
		return a.folded(a.objects.Base, old), current
	case old.Op == term.Literal && current.Op == term.Operator:
		return old, a.folded(a.objects.Head, current)
	}
	was, is = a.valueOf(a.objects.Base, old), a.valueOf(a.objects.Head, current)
	isAlias := func(value, other *term.Term) bool {
		return value != nil && value.Op == term.Name && value.Name == other.Name
	}
	switch {
	case old.Op != term.Name && is != nil && is.Rank <= term.Built, isAlias(is, old):
		return old, is
	case current.Op != term.Name && was != nil && was.Rank <= term.Built, isAlias(was, current):
		return was, current
	case was != nil && is != nil && was.Rank == term.Constant && (a.objects.Left(RefOf(old)) || a.objects.Came(RefOf(current))):
		return was, is
	}
	if old.Op != term.Name {
		return nil, nil
	}
	if d := correspond.Declaration(a.objects.Base, RefOf(old)); d != nil && d.Func() == nil {
		if now := a.objects.Successor(d, old.Name); now != nil && now.Func() == nil { // the old name now stands for the new
			return a.initialValue(a.objects.Head, now, old.Name), current
		}
	}
	return nil, nil
}

// folded returns the constant that an expression comes to once its names are resolved, or nil.
func (a *attempt) folded(side *load.Side, t *term.Term) *term.Term {
	if t = term.Replace(t, func(part *term.Term) *term.Term { return a.valueOf(side, part) }); t.Op == term.Literal {
		return t
	}
	return nil
}

// standardTypes are named types of the standard library that constants are converted to.
var standardTypes = strings.Fields(`time.Duration time.Month time.Weekday os.FileMode io/fs.FileMode encoding/json.RawMessage encoding/json.Number
	net.IP net/http.Header net/url.Values html/template.HTML sort.StringSlice sort.IntSlice`)

// converted returns the operand of a conversion to a named type, or nil.
func converted(side *load.Side, t *term.Term) *term.Term {
	pkg, name := t.Callee()
	if t.Op != term.Call || len(t.Args) != 2 || t.Args[0].Op != term.Name {
		return nil
	}
	if slices.Contains(standardTypes, pkg+"."+name) {
		return t.Args[1]
	}
	if d := correspond.Declaration(side, RefOf(t)); d != nil {
		if _, isType := d.Node.(*ast.TypeSpec); isType {
			return t.Args[1]
		}
	}
	return nil
}

func (a *attempt) dropConstantConversion(old, current *term.Term) (was, is *term.Term) {
	if check.IsConversion(old) || check.IsConversion(current) {
		return a.dropResultConversion(old, current)
	}
	if operand := converted(a.objects.Base, old); operand != nil {
		return operand, current
	}
	return old, converted(a.objects.Head, current)
}

// dropResultConversion lets any conversion leave, and one come that cannot make two results equal.
func (a *attempt) dropResultConversion(old, current *term.Term) (was, is *term.Term) {
	switch {
	case check.IsConversion(old) && !check.IsConversion(current):
		return old.Args[1], current
	case check.IsConversion(current):
		if !a.keepsApart(RefOf(current).Name, current.Args[1]) && !a.isRetyped(old) {
			return nil, nil
		}
		if check.IsConversion(old) {
			old = old.Args[1]
		}
		return old, current.Args[1]
	}
	if operand := converted(a.objects.Base, old); operand != nil {
		return operand, current
	}
	if operand := converted(a.objects.Head, current); operand != nil && (a.keepsKind(current, operand) || a.isRetyped(old)) {
		return old, operand
	}
	return nil, nil
}

// keepsKind reports whether a conversion of the head only gives a value another name for its type.
func (a *attempt) keepsKind(conversion, operand *term.Term) bool {
	to, from := a.objects.Head.TypeOf(conversion.At), a.objects.Head.TypeOf(operand.At)
	return to != nil && from != nil && types.Identical(to.Underlying(), from.Underlying())
}

// keepsApart reports whether a value of the head is a whole number, and is converted to a type that has room for any.
func (a *attempt) keepsApart(target string, value *term.Term) bool {
	if !slices.Contains([]string{"int", "int64", "uint", "uint64", "float64"}, target) || value.At.Node == nil {
		return false
	}
	typ := a.objects.Head.TypeOf(value.At)
	if tuple, ok := typ.(*types.Tuple); ok && tuple.Len() > 0 {
		typ = tuple.At(0).Type()
	}
	if typ == nil {
		return target == "float64"
	}
	basic, ok := typ.Underlying().(*types.Basic)
	return ok && (basic.Info()&types.IsInteger != 0 || target == "float64")
}

// idempotent functions change nothing in a value that they gave, such as the one that the base expected.
var idempotent = strings.Fields("TrimSpace ToLower ToUpper Clean ToSlash Clone")

func (a *attempt) dropNormaliser(old, current *term.Term) (was, is *term.Term) {
	// A result can differ from a text, or lack it, until it is normalised.
	namesWhatItHas := !a.claim.Not && a.claim.Aspect != check.Length
	if _, name := old.Callee(); namesWhatItHas && old.IsPure() && len(old.Args) == 2 && slices.Contains(idempotent, name) {
		return old.Args[1], current
	}
	return nil, nil
}

// joinArms lets a branch in the set-up come or go, where it does not matter which arm is taken.
func (a *attempt) joinArms(old, current *term.Term) (was, is *term.Term) {
	needsValue := !a.claim.Not && a.claim.Want != nil && a.claim.Want.IsFilled() // which nil is not
	switch {
	case isTally(old) || isTally(current): // where the branch is the point
	case needsValue && (nonNil(old) != old || nonNil(current) != current):
		return nonNil(old), nonNil(current)
	case isRecordedOnce(old) && current.Op != term.Choice:
		a.SetUpDiffers = true
		return old.Args[0], current
	case current.Op == term.Choice && a.observes(old, current.Args[0]):
		return old, current.Args[1]
	case old.Op == term.Choice && current.Op != term.Choice && a.observes(old.Args[0], current):
		return old.Args[1], current
	}
	return nil, nil
}
