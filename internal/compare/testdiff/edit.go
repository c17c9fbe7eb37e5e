package testdiff

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
)

// An edit is one smallest difference between two terms.
type edit struct {
	kind     editKind
	old, new *term.Term // either is nil when a part came or went
	// buried is set for an edit to what a result of other code was made from, other than a constant that is passed straight to it.
	buried bool
}

func (e edit) equals(other edit) bool {
	same := func(a, b *term.Term) bool { return a == b || a != nil && b != nil && a.Core == b.Core }
	return e.kind == other.kind && same(e.old, other.old) && same(e.new, other.new)
}

type editKind uint8

const (
	replaced  editKind = iota // a value, element or field
	renamed                   // a name, or the name of a field or type
	recalled                  // the function that is called
	signature                 // an argument came or went
	wrapped                   // a conversion or the like came or went
)

// differ collects edits. Terms share parts, so each pair is compared once.
type differ struct {
	edits  []edit
	seen   map[[2]*term.Term]bool
	buried bool
}

func editsBetween(old, current *term.Term) []edit {
	d := differ{seen: map[[2]*term.Term]bool{}}
	d.compare(old, current)
	return d.edits
}

func (d *differ) add(kind editKind, old, current *term.Term) {
	d.edits = append(d.edits, edit{kind, old, current, d.buried})
}

func (d *differ) compare(a, b *term.Term) {
	if a.Hash == b.Hash || d.seen[[2]*term.Term{a, b}] {
		return
	}
	d.seen[[2]*term.Term{a, b}] = true
	defer func(buried bool) { d.buried = buried }(d.buried)
	switch {
	case a.DecodedFrom() != nil && b.DecodedFrom() != nil:
		if !sameJSON(a.DecodedFrom(), b.DecodedFrom()) {
			d.compare(a.DecodedFrom(), b.DecodedFrom())
		}
	case a.Op == term.After || b.Op == term.After:
		d.beneath(a.IsGathered() && a.Origin().Rank > term.Named, func() { d.compare(a.Origin(), b.Origin()) })
		if a.Wanted && b.Wanted { // what builds an expected value is part of it
			d.sequences(effectsOn(a), effectsOn(b), replaced)
		}
	case a.Op == term.Zero && b.IsBlank() || b.Op == term.Zero && a.IsBlank():
	case a.Name == b.Name && a.Op == term.Name && b.IsBlank() || a.Name == b.Name && b.Op == term.Name && a.IsBlank(): // new(x) takes a type or a value
	case a.IsComposite() && b.IsComposite():
		d.composites(a, b)
	case a.Op == term.Call && b.Op == term.Call && !d.unwraps(a, b):
		d.calls(a, b)
	case a.Op == term.Call && b.Op == term.Call:
	case a.Op == b.Op && (a.Op == term.Name || a.Op == term.Select || a.Op == term.Field):
		if a.Name != b.Name {
			d.add(renamed, a, b)
		}
		d.buried = d.buried || a.Op == term.Select && a.Rank == term.Observed && a.Args[0].DecodedFrom() == nil
		d.sequences(a.Args, b.Args, replaced)
	case a.Op == term.Unknown && b.Op == term.Unknown && a.Var == b.Var: // a parameter in another place
	case a.Op == term.Choice && b.Op == term.Choice:
		d.sequences(a.Args[:2], b.Args[:2], replaced)
	case a.Op == term.Func && b.Op == term.Func && len(a.Args) != len(b.Args):
	case a.Op == b.Op && a.Op != term.Literal && a.Op != term.Unknown && (a.Name == b.Name || a.Op == term.Result) && len(a.Args) == len(b.Args):
		for i := range a.Args {
			d.compare(a.Args[i], b.Args[i])
		}
	case !d.unwraps(a, b):
		d.add(replaced, a, b)
	}
}

func effectsOn(t *term.Term) (effects []*term.Term) {
	for ; t.Op == term.After; t = t.Args[0] {
		if len(t.Args) > 1 {
			effect := t.Args[1]
			if fun := effect.Args[0]; effect.Op == term.Call && fun.Op != term.Select && !strings.Contains(fun.Name, "Unmarshal") {
				continue // it was only handed over
			}
			if effect.Op == term.Call { // without the value itself
				effect = term.New(term.List, effect.Args[0].Name, slices.DeleteFunc(slices.Clone(effect.Args[1:]), func(arg *term.Term) bool { return arg.Core == t.Core })...)
			}
			effects = append(effects, effect)
		}
	}
	return effects
}

// wrappedIn returns what t is only a conversion, pointer or other spelling of, or nil.
func wrappedIn(t *term.Term) *term.Term {
	switch {
	case t.Op == term.Result, t.Op == term.Operator && t.Name == "...":
		return t.Args[0]
	case t.Op != term.Call:
		return nil
	case len(t.Args) == 2 && t.Args[0].Op == term.Name:
		return t.Args[1]
	case len(t.Args) == 1 && t.Args[0].Op == term.Select:
		return t.Args[0].Args[0]
	}
	return nil
}

func wrappings(t *term.Term) (n int) {
	for t = wrappedIn(t); t != nil; t = wrappedIn(t.Origin()) {
		n++
	}
	return n
}

// unwraps compares a and b when one has a wrapper more, and reports whether that is so.
func (d *differ) unwraps(a, b *term.Term) bool {
	if a.Op == term.Call && b.Op == term.Call && a.Args[0].Name == b.Args[0].Name {
		return false
	}
	switch more := wrappings(a) - wrappings(b); {
	case more > 0 && (b.Rank < term.Observed || holdsAtCore(a, b)):
		d.add(wrapped, a, nil)
		d.compare(wrappedIn(a), b)
	case more < 0 && (wrappedIn(b).Origin().Rank < term.Observed == (a.Rank < term.Observed) || holdsAtCore(b, a)):
		d.add(wrapped, nil, b)
		d.compare(a, wrappedIn(b))
	default:
		return false
	}
	return true
}

func holdsAtCore(wrapper, core *term.Term) bool {
	for t := wrappedIn(wrapper); t != nil; t = wrappedIn(t.Origin()) {
		if t.Core == core.Core {
			return true
		}
	}
	return false
}

func (d *differ) calls(a, b *term.Term) {
	old, current := a.Args[0], b.Args[0]
	switch {
	case old.Op == term.Select && current.Op == term.Select:
		d.beneath(old.Args[0].Rank == term.Observed && !old.Args[0].IsPure(), func() { d.compare(old.Args[0], current.Args[0]) })
	case old.Op == term.Select && old.Args[0].Rank < term.Observed: // a method became a function
		d.add(recalled, old, current)
		d.sequences(slices.Concat(old.Args, a.Args[1:]), b.Args[1:], signature)
		return
	}
	if old.Name != current.Name {
		d.add(recalled, old, current)
	}
	if len(a.Args) != len(b.Args) {
		d.beneath(a.Rank == term.Observed && !a.IsPure() && old.Name != "", func() { d.sequences(a.Args[1:], b.Args[1:], signature) })
		return
	}
	for i, arg := range a.Args[1:] {
		isSetUp := arg.Rank == term.Observed && !arg.HasFunc || arg.IsZero() && b.Args[1+i].IsZero()
		d.beneath(isSetUp && a.Rank == term.Observed && !a.IsPure() && old.Name != "" && old.Pkg != "os", func() { d.compare(arg, b.Args[1+i]) })
	}
}

func (d *differ) beneath(buries bool, compare func()) {
	outer := d.buried
	d.buried = outer || buries
	compare()
	d.buried = outer
}

func (d *differ) composites(a, b *term.Term) {
	if a.Name != b.Name && a.Name != "" && b.Name != "" {
		d.add(renamed, a, b)
	}
	switch {
	case a.Op == term.List && b.Op == term.List:
		d.sequences(a.Args, b.Args, replaced)
	case a.Op == b.Op:
		d.keyed(a, b)
	default: // keyed and positional, where the order of the fields is out of sight
		d.sequences(setValues(a), setValues(b), replaced)
	}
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

// keyed compares the fields of two structs, or the pairs of two maps.
func (d *differ) keyed(a, b *term.Term) {
	keyOf := func(part *term.Term) uint64 {
		if part.Op == term.Pair {
			return part.Args[1].Hash
		}
		return text(part.Name)
	}
	isUnset := func(part *term.Term) bool { return part.Op == term.Field && part.Args[0].IsZero() }
	a, b = flattened(a, b), flattened(b, a)
	inHead, paired := map[uint64]*term.Term{}, map[*term.Term]bool{}
	for _, part := range b.Args {
		inHead[keyOf(part)] = part
	}
	var gone []*term.Term
	for _, part := range a.Args {
		if other := inHead[keyOf(part)]; other != nil {
			paired[other] = true
			d.compare(part.Args[0], other.Args[0])
		} else if !isUnset(part) {
			gone = append(gone, part)
		}
	}
	came := slices.DeleteFunc(slices.Clone(b.Args), func(part *term.Term) bool { return paired[part] || isUnset(part) })
	for _, part := range gone {
		i := slices.IndexFunc(came[:min(len(came), maxCandidates)], func(other *term.Term) bool { return other.Args[0].Core == part.Args[0].Core })
		if i < 0 && len(gone) == len(came) && len(came) > 0 {
			i = 0
		}
		if i < 0 {
			d.add(replaced, part, nil)
			continue
		}
		if a.Layout != nil && b.Layout != nil { // the test's own field may be renamed
			d.compare(part.Args[0], came[i].Args[0])
		} else {
			d.compare(part, came[i])
		}
		came = slices.Delete(came, i, i+1)
	}
	for _, part := range came {
		d.add(replaced, nil, part)
	}
}

// flattened takes into a struct the fields that it nests and that the other has directly.
func flattened(t, other *term.Term) *term.Term {
	var fields []*term.Term
	for _, field := range t.Args {
		nested := field.Args[0].Origin()
		if field.Op == term.Field && nested.Op == term.Struct && !other.Sets(field.Name) &&
			slices.ContainsFunc(nested.Args, func(inner *term.Term) bool { return other.Sets(inner.Name) && !t.Sets(inner.Name) }) {
			fields = append(fields, nested.Args...)
		} else {
			fields = append(fields, field)
		}
	}
	return t.Rebuilt(fields)
}

// sequences compares elements in order. Where the lengths differ, it pairs those that are most alike.
func (d *differ) sequences(a, b []*term.Term, gap editKind) {
	for len(a) > 0 && len(b) > 0 {
		longer, shorter := a, b
		if len(b) > len(a) {
			longer, shorter = b, a
		}
		spare := min(len(longer)-len(shorter), maxCandidates)
		skip := slices.IndexFunc(longer[:spare+1], func(t *term.Term) bool { return t.Core == shorter[0].Core })
		if skip < 0 {
			skip = max(0, slices.IndexFunc(longer[:spare+1], func(t *term.Term) bool { return t.Op == shorter[0].Op && t.Rank == shorter[0].Rank }))
		}
		for range skip {
			if len(a) > len(b) {
				d.add(gap, a[0], nil)
				a = a[1:]
			} else {
				d.add(gap, nil, b[0])
				b = b[1:]
			}
		}
		d.compare(a[0], b[0])
		a, b = a[1:], b[1:]
	}
	for _, t := range a {
		d.add(gap, t, nil)
	}
	for _, t := range b {
		d.add(gap, nil, t)
	}
}
