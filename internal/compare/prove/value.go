package prove

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/load"
)

// A Difference is a smallest part in which two values differ. Either side is nil when a part came or went.
type Difference struct{ Old, New *term.Term }

// Same reports whether two values are equal, under any spelling.
func (p *Prover) Same(old, current *term.Term) bool { return len(p.Compare(old, current)) == 0 }

// Compare returns how two values differ by themselves, outside any check.
func (p *Prover) Compare(old, current *term.Term) []Difference {
	return p.attempt(nil, nil).differences(old, current)
}

// differences compares two expected values, strictly.
func (a *attempt) differences(old, current *term.Term) []Difference {
	if old.Hash == current.Hash {
		return nil
	}
	whole, pair := []Difference{{old, current}}, [2]*term.Term{old, current}
	if same, known := a.compared[pair]; known { // terms share their parts
		if same {
			return nil
		}
		return whole
	}
	found, alike := a.differencesWithin(old, current)
	isSame := func(old, current *term.Term) bool { return len(a.differences(old, current)) == 0 }
	switch {
	case alike && len(found) == 0:
	case a.rewritten(old, current, valueRewrites, isSame):
		found = nil
	case !alike:
		found = whole
	}
	if a.compared == nil {
		a.compared = map[[2]*term.Term]bool{}
	}
	a.compared[pair] = len(found) == 0
	return found
}

// differencesWithin compares the parts of two values, and reports whether they have one form.
func (a *attempt) differencesWithin(old, current *term.Term) (found []Difference, alike bool) {
	switch {
	case a.base != nil && !a.strict && old.Rank == term.Observed && a.turnsToAnother(old, current):
		return nil, false
	case a.isReadOffSetUp(old, current):
		a.SetUpDiffers = true
		return nil, a.use(readOffSetUp)
	case isReordered(old, current) && a.claim.Subject != nil && !ignoresOrder(a.claim) && !slices.ContainsFunc(tampering(a.claim.Subject), sorts):
		return nil, false
	case old.DecodedFrom() != nil && current.DecodedFrom() != nil:
		return a.differences(old.DecodedFrom(), current.DecodedFrom()), true
	case isAccumulator(old) && isAccumulator(current) && (old.IsGathered() || current.IsGathered()): // one is made with room to grow
		return a.sequences(builders(old), builders(current)), true
	case old.Op == term.After || current.Op == term.After:
		return append(a.differences(old.Origin(), current.Origin()), a.sequences(builders(old), builders(current))...), true
	case measuredValue(old) != nil && measuredValue(current) != nil:
		return a.differences(measuredValue(old), measuredValue(current)), true
	case old.IsComposite() && current.IsComposite():
		return a.composites(old, current)
	case old.Op != current.Op, old.Op == term.Literal:
		return nil, false
	}
	switch old.Op {
	case term.Call:
		return a.calls(old, current)
	case term.Name:
		return nil, a.sameObject(old, current) && a.keepsValue(old, current)
	case term.Select, term.Field:
		if !a.sameObject(old, current) {
			return nil, false
		}
	case term.Unknown:
		return nil, old.Var == current.Var
	case term.Handle:
	default:
		if old.Name != current.Name {
			return nil, false
		}
	}
	return a.sequences(old.Args, current.Args), true
}

// measuredValue returns the list or map whose length a constant was folded from, or nil.
func measuredValue(t *term.Term) *term.Term {
	if t.IsNumber() && len(t.Args) == 1 && t.Args[0].IsComposite() {
		return t.Args[0]
	}
	return nil
}

// isAccumulator reports whether t is a list that starts with nothing in it, as a loop finds it.
func isAccumulator(t *term.Term) bool {
	origin := t.Origin()
	return t.Op == term.After && origin.IsBlank() && (origin.Op == term.List || origin.Op == term.Nil)
}

// keepsValue is false when a renamed constant also has another value.
func (a *attempt) keepsValue(old, current *term.Term) bool {
	if old.Name == current.Name {
		return true
	}
	was, is := a.valueOf(a.objects.Base, old), a.valueOf(a.objects.Head, current)
	return was == nil || is == nil || was.Rank != term.Constant || is.Rank != term.Constant || was.Hash == is.Hash
}

// builders returns what the test did to a value after it made it, without the value itself.
func builders(t *term.Term) (effects []*term.Term) {
	for ; t.Op == term.After; t = t.Args[0] {
		if len(t.Args) < 2 {
			continue
		}
		effect := t.Args[1]
		if effect.Op != term.Call {
			effects = append(effects, effect)
		} else if receiverOf(effect) != nil || t.Args[0].Origin().Wanted && check.BuildsOn(effect) || strings.Contains(RefOf(effect).Name, "Unmarshal") || strings.HasPrefix(RefOf(effect).Name, "Fprint") {
			others := slices.DeleteFunc(slices.Clone(effect.Args[1:]), func(arg *term.Term) bool { return arg.Core == t.Core })
			effects = append(effects, withArguments(effect, others))
		}
	}
	return effects
}

// withArguments returns a call to the same function with other arguments, and with nothing known of its receiver.
func withArguments(call *term.Term, args []*term.Term) *term.Term {
	fun := call.Args[0]
	if fun.Op == term.Select {
		fun = fun.Rebuilt([]*term.Term{term.New(term.Nil, "")})
	}
	return call.Rebuilt(append([]*term.Term{fun}, args...))
}

func (a *attempt) calls(old, current *term.Term) (found []Difference, alike bool) {
	was, is := old.Args[0], current.Args[0]
	switch {
	case was.Op != is.Op:
		return nil, false
	case was.Op != term.Name && was.Op != term.Select:
		found = a.differences(was, is)
	case !a.sameObject(old, current):
		return nil, false
	case was.Op == term.Select:
		found = a.differences(was.Args[0], is.Args[0])
	}
	had, has := old.Args[1:], current.Args[1:]
	if len(explicit(had)) < len(had) != (len(explicit(has)) < len(has)) {
		had, has = explicit(had), explicit(has)
		a.use(inferredTypes)
	}
	if a.objects.Resigned(a.refOf(old)) && a.try(func() bool { return a.packsArguments(had, has) }) {
		return found, true
	}
	arguments := a.sequences(had, has)
	if len(had) != len(has) && a.objects.Resigned(a.refOf(old)) {
		arguments = slices.DeleteFunc(arguments, func(d Difference) bool { return (d.Old == nil || d.New == nil) && a.use(newSignature) })
	}
	return append(found, arguments...), true
}

// explicit returns a call's arguments without its type arguments.
func explicit(args []*term.Term) []*term.Term {
	if n := len(args); n > 0 && args[n-1].Op == term.Tuple && args[n-1].Name == check.TypeArguments {
		return args[:n-1]
	}
	return args
}

func (a *attempt) composites(old, current *term.Term) (found []Difference, alike bool) {
	if old.Name != current.Name && old.Name != "" && current.Name != "" && !a.sameType(old, current) {
		return nil, false
	}
	switch {
	case old.Op == term.List && current.Op == term.List:
		return a.sequences(old.Args, current.Args), true
	case old.Op == current.Op:
		return a.keyed(flattened(old, current), flattened(current, old)), true
	case old.Op == term.Map || current.Op == term.Map:
		return nil, len(old.Args)+len(current.Args) == 0
	}
	// Keyed and positional, where the order of the fields is out of sight.
	return a.sequences(setValues(old), setValues(current)), true
}

func (a *attempt) sameType(old, current *term.Term) bool {
	was, is := RefOf(old), RefOf(current)
	return (a.objects.Left(was) || a.retyped && a.objects.Came(is)) && a.use(renamed)
}

func setValues(t *term.Term) (values []*term.Term) {
	for _, part := range t.Args {
		if part.Op == term.Field {
			part = part.Args[0]
		}
		if !part.IsZero() {
			values = append(values, part)
		}
	}
	return values
}

// maxSearch bounds the search for a part's counterpart. Past it, the part is a difference.
const maxSearch = 200

// keyed compares the fields of two structs, or the pairs of two maps.
func (a *attempt) keyed(old, current *term.Term) (found []Difference) {
	keyOf := func(part *term.Term) uint64 {
		if part.Op == term.Pair {
			return part.Args[1].Hash
		}
		return term.HashString(part.Name)
	}
	isUnset := func(part *term.Term) bool { return part.Op == term.Field && part.Args[0].IsZero() }
	inHead, paired := map[uint64]*term.Term{}, map[*term.Term]bool{}
	for _, part := range current.Args {
		inHead[keyOf(part)] = part
	}
	var gone []*term.Term
	for _, part := range old.Args {
		if other := inHead[keyOf(part)]; other != nil {
			paired[other] = true
			found = append(found, a.differences(part.Args[0], other.Args[0])...)
		} else if !isUnset(part) {
			gone = append(gone, part)
		}
	}
	came := slices.DeleteFunc(slices.Clone(current.Args), func(part *term.Term) bool { return paired[part] || isUnset(part) })
	isTestsOwn := old.Layout != nil && current.Layout != nil // so its fields may be renamed at will
	for _, part := range gone {
		i := slices.IndexFunc(came[:min(len(came), maxSearch)], func(other *term.Term) bool {
			if isTestsOwn && term.Member(term.NewStruct(current.Layout), part.Name).Op == term.Select {
				return len(a.differences(part.Args[0], other.Args[0])) == 0
			}
			return len(a.differences(part, other)) == 0
		})
		if i < 0 {
			found = append(found, Difference{Old: part})
		} else {
			came = slices.Delete(came, i, i+1)
		}
	}
	for _, part := range came {
		found = append(found, Difference{New: part})
	}
	return found
}

// flattened takes into a struct the fields that it nests and that the other has directly.
func flattened(t, other *term.Term) *term.Term {
	var fields []*term.Term
	isHoisted := func(inner *term.Term) bool { return other.Sets(inner.Name) && !t.Sets(inner.Name) }
	for _, field := range t.Args {
		nested := field.Args[0].Origin()
		if field.Op == term.Field && nested.Op == term.Struct && !other.Sets(field.Name) && slices.ContainsFunc(nested.Args, isHoisted) {
			fields = append(fields, nested.Args...)
		} else {
			fields = append(fields, field)
		}
	}
	return t.Rebuilt(fields)
}

// sequences compares elements in order. Where the lengths differ, it pairs those that are most alike.
func (a *attempt) sequences(old, current []*term.Term) (found []Difference) {
	for len(old) > 0 && len(current) > 0 {
		longer, shorter := old, current
		if len(current) > len(old) {
			longer, shorter = current, old
		}
		spare := longer[:min(len(longer)-len(shorter), maxSearch)+1]
		skip := slices.IndexFunc(spare, func(t *term.Term) bool { return t.Core == shorter[0].Core })
		if skip < 0 {
			skip = max(0, slices.IndexFunc(spare, func(t *term.Term) bool { return t.Op == shorter[0].Op && t.Rank == shorter[0].Rank }))
		}
		for range skip {
			if len(old) > len(current) {
				found, old = append(found, Difference{Old: old[0]}), old[1:]
			} else {
				found, current = append(found, Difference{New: current[0]}), current[1:]
			}
		}
		found = append(found, a.differences(old[0], current[0])...)
		old, current = old[1:], current[1:]
	}
	for _, t := range old {
		found = append(found, Difference{Old: t})
	}
	for _, t := range current {
		found = append(found, Difference{New: t})
	}
	return found
}

// valueOf returns the value of a constant or variable of the repository's production code, or nil.
func (p *Prover) valueOf(side *load.Side, t *term.Term) *term.Term {
	if t.Op != term.Name {
		return nil
	}
	d := correspond.Declaration(side, RefOf(t))
	if d == nil || d.Func() != nil {
		return nil
	}
	if variable, ok := d.Node.(*ast.ValueSpec); ok && len(variable.Values) == 0 { // other code gives it its value
		return nil
	}
	return p.initialValue(side, d, t.Name)
}

func (p *Prover) initialValue(side *load.Side, d *analyzer.Decl, name string) *term.Term {
	key := variable{d, name}
	if _, known := p.values[key]; !known {
		p.values[key] = check.Value(d, name, side)
	}
	return p.values[key]
}

type variable struct {
	decl *analyzer.Decl
	name string
}
