package testdiff

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
)

// A shape is a subject without its arguments, which edits to set-up and signatures leave alone.
type shape struct {
	spine []*term.Term // from the subject inwards: x.A.B(), x.A.B, x.A, x
	names []string     // along it: B, A
	hash  uint64
}

func shapeOf(subject *term.Term) *shape {
	s := &shape{}
	for t := subject; t != nil; t = inner(t) {
		s.spine = append(s.spine, t)
		switch t.Op {
		case term.Select, term.Name:
			s.names = append(s.names, t.Name)
		case term.Index:
			if key := t.Args[1]; key.Rank <= term.Named {
				s.hash = term.Mix(s.hash, key.Hash)
			}
		case term.Result, term.Holds, term.Operator:
			s.hash = term.Mix(s.hash, text(t.Name))
		}
	}
	s.hash = term.Mix(s.hash, text(s.names...))
	return s
}

func (i *item) outline() *shape {
	if i.shape == nil {
		i.shape = shapeOf(i.Subject)
	}
	return i.shape
}

// inner returns the term that t is derived from, or nil.
func inner(t *term.Term) *term.Term {
	switch t.Op {
	case term.Call:
		if fun := t.Args[0]; fun.Op == term.Name && fun.Pkg != "" && !strings.Contains(fun.Pkg, ".") {
			// A standard function only works on what the code under test gave.
			if i := slices.IndexFunc(t.Args[1:], func(arg *term.Term) bool { return arg.Rank == term.Observed && arg.Op != term.Handle }); i >= 0 && t.IsPure() {
				return t.Args[1+i]
			}
		}
		return t.Args[0]
	case term.Operator, term.Holds, term.Choice, term.Tuple:
		return slices.MaxFunc(t.Args, func(a, b *term.Term) int { return int(a.Rank) - int(b.Rank) })
	case term.Select, term.Index, term.Slice, term.Result, term.After, term.Key:
		return t.Args[0]
	}
	return nil
}

// parts returns the values that the subject is a part of, from itself outwards. One result is no part of another.
func (s *shape) parts() []*term.Term {
	if i := slices.IndexFunc(s.spine, func(t *term.Term) bool { return t.Op == term.Result }); i >= 0 {
		return s.spine[:i+1]
	}
	return s.spine
}

// focus returns the name of the field or function that the subject comes from.
func (s *shape) focus() string {
	if len(s.names) == 0 {
		return ""
	}
	return s.names[0]
}

// hasName ignores case, since a field that gains a getter is seldom still exported.
func (s *shape) hasName(name string) bool {
	return slices.ContainsFunc(s.names, func(other string) bool { return strings.EqualFold(other, name) })
}

// call returns the outermost call of code under test, or nil.
func (s *shape) call() *term.Term {
	for _, t := range s.spine {
		if t.Op == term.Call && (!t.IsPure() || t.Results > 1) {
			return t
		}
	}
	return nil
}

var lossyFunctions = strings.Fields(`ToLower ToUpper ToTitle TrimSpace Trim TrimLeft TrimRight TrimPrefix TrimSuffix TrimFunc Fields
	Replace ReplaceAll ReplaceAllString ReplaceAllLiteralString Map Split SplitN Cut Sorted SortedFunc Compact DeleteFunc
	Round RoundToEven Floor Ceil Trunc Truncate Abs Base Clean min max Keys`)

// normalisers lists what the test does to a result that can hide a difference in it.
func (s *shape) normalisers() (found []*term.Term) {
	for i, t := range s.spine {
		if t.Op == term.After && len(t.Args) > 1 {
			effect := t.Args[1]
			pkg, name := effect.Callee()
			sorts := pkg == "sort" || strings.HasSuffix(pkg, "slices") || pkg == "builtin" && name == "delete"
			// Setting a field hides it only when the whole value is then compared.
			whole := !slices.ContainsFunc(s.spine[:i], func(outer *term.Term) bool { return outer.Op != term.After })
			if sorts || whole && effect.Op != term.Call && t.Args[0].Rank == term.Observed && !isMade(t.Origin()) && (!t.Origin().IsBlank() || isFilledIn(t)) {
				found = append(found, effect)
			}
		}
		pkg, name := t.Callee()
		standard := !strings.Contains(pkg, ".") && (pkg != "" || t.Op == term.Call && t.Args[0].Op == term.Select && (name == "Round" || name == "Truncate" || strings.HasPrefix(name, "ReplaceAll")))
		if standard && slices.Contains(lossyFunctions, name) && t.Rank == term.Observed || s.call() != nil && !isMade(s.call()) &&
			((t.Op == term.Slice || t.Op == term.Choice) && i == 0 || t.Op == term.Operator && (t.Name == "%" || t.Name == "/" || t.Name == "&")) {
			found = append(found, t)
		}
	}
	return found
}

// isFilledIn reports whether a call was given the value's address, as a decoder is.
func isFilledIn(t *term.Term) bool {
	return t.Op == term.After && (len(t.Args) > 1 && t.Args[1].Op == term.Call || isFilledIn(t.Args[0]))
}

func isMade(t *term.Term) bool { pkg, _ := t.Callee(); return pkg == "builtin" }

// arguments returns the constants that the test passes straight to the call that the subject comes from.
func (s *shape) arguments() (found []*term.Term) {
	call := s.call()
	if call == nil {
		return nil
	}
	args := call.Args[1:]
	if fun := call.Args[0]; fun.Op == term.Select && fun.Args[0].Origin().Rank <= term.Named {
		args = append(slices.Clone(args), fun.Args[0].Origin())
	}
	for _, arg := range args {
		if arg.Origin().Rank <= term.Built {
			found = append(found, leaves(arg.Origin())...)
		}
	}
	return found
}

// related reports whether two subjects, which are not the same, can be one thing before and after an edit.
func (c *comparison) related(b, h *shape) bool {
	switch {
	case b.spine[0].IsError != h.spine[0].IsError && (b.spine[0].Op == term.Result || h.spine[0].Op == term.Result): // a call's value and its error
		return false
	case b.focus() == h.focus() || b.focus() == "" || h.focus() == "":
		return true
	case h.hasName(b.focus()) || b.hasName(h.focus()): // x became x.Load(), or the reverse
		return true
	case c.symbols.gone(b.focus()):
		return true
	}
	return resemble(b.focus(), h.focus())
}

// resemble reports whether one name is the other with something added, as Tag and GetTag are.
func resemble(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	if len(a) > len(b) {
		a, b = b, a
	}
	return a == b || len(a) > 1 && (strings.HasPrefix(b, a) || strings.HasSuffix(b, a))
}
