package judge

import (
	"go/types"
	"slices"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
)

// leftWithItsCall reports whether a check that a call returns no error has
// gone with that call, or with its error result.
func (c *comparison) leftWithItsCall(b *item) bool {
	if !b.IsNil() || !c.isError(b.Subject) {
		return false
	}
	call := prove.CallOf(b.Subject)
	if call == nil {
		return b.Subject.Origin().IsPure()
	}
	home := b.unit
	for home.twin == nil && home.parent != nil {
		home = home.parent
	}
	switch pkg, name := call.Callee(); {
	case name == "recover": // a panic fails the test by itself, as long as the call stays
		return b.unit.twin != nil && len(b.unit.twin.Steps) >= len(b.unit.Steps)
	case pkg == "builtin": // the error came through a channel
		return false
	case home.twin == nil:
		return true
	}
	remaining := uncheckedCalls(home.twin, call)
	if len(remaining) <= len(uncheckedCalls(home, call)) {
		return !c.isPurpose(b, call)
	}
	hasFewerResults := func(t *term.Term) bool { return t.Results > 0 && t.Results < call.Results }
	return c.objects.LostError(prove.RefOf(call)) || slices.ContainsFunc(remaining, hasFewerResults)
}

// isError reports whether a value that must be nil is an error: by how the test treats it, or by its type.
func (c *comparison) isError(t *term.Term) bool {
	if t.IsError || t.Op != term.Call || t.Results > 1 {
		return t.IsError
	}
	if typ := c.base.TypeOf(t.At); typ != nil {
		return types.Identical(typ, types.Universe.Lookup("error").Type())
	}
	return false
}

// uncheckedCalls returns a case's calls to a function whose error it neither requires to be nil nor hands on.
func uncheckedCalls(u *unit, like *term.Term) []*term.Term {
	if u.unchecked == nil {
		u.unchecked = uncheckedByCallee(u)
	}
	return u.unchecked[calleeOf(like)]
}

type callee struct{ pkg, name string }

func calleeOf(call *term.Term) callee {
	pkg, name := call.Callee()
	return callee{pkg, name}
}

func uncheckedByCallee(u *unit) map[callee][]*term.Term {
	checked := map[*term.Term]bool{}
	for part := range u.all() {
		for _, i := range part.items {
			if i.IsNil() && prove.IsLastResult(i.Subject.Origin()) {
				checked[prove.CallOf(i.Subject)] = true
			}
		}
		for _, value := range part.HandedOn {
			term.Walk(func(t *term.Term) bool {
				if t.IsError || t == value && t.Results <= 1 {
					checked[prove.CallOf(t)] = true
				}
				return t.IsPure() || t.Op == term.Operator // it may be wrapped
			}, value)
		}
	}
	calls := map[callee][]*term.Term{}
	for part := range u.all() {
		for _, step := range part.Steps {
			if step.Op == term.Call && !checked[step] {
				calls[calleeOf(step)] = append(calls[calleeOf(step)], step)
			}
		}
	}
	return calls
}

// isPurpose reports whether a call that left was what the test is about, and not its set-up.
func (c *comparison) isPurpose(b *item, call *term.Term) bool {
	u, called := b.unit, prove.RefOf(call)
	if u.twin == nil || u.Kind == "" || b.Via.Node != nil || !c.objects.Owns(called) || prove.IsStandard(call) || c.objects.Left(called) {
		return false
	}
	if len(u.twin.items)+len(u.twin.children) == 0 {
		return true
	}
	isLast := b == u.items[len(u.items)-1] && len(u.children) == 0 && called.Name != "Close"
	isNamedAfter := len(called.Name) > 3 && containsFold(u.root().Name, called.Name)
	isNew := func(step *term.Term) bool { return !slices.ContainsFunc(u.Steps, sameAs(step)) }
	isOnlyOne := len(u.items) == 1 && len(u.children) == 0
	return isOnlyOne || (isLast || isNamedAfter) && len(u.twin.Steps) < len(u.Steps) && !slices.ContainsFunc(u.twin.Steps, isNew)
}
