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
func uncheckedCalls(u *unit, like *term.Term) (calls []*term.Term) {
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
		for _, step := range part.Steps {
			if pkg, name := step.Callee(); name == like.Args[0].Name && pkg == like.Args[0].Pkg {
				calls = append(calls, step)
			}
		}
	}
	return slices.DeleteFunc(calls, func(t *term.Term) bool { return checked[t] })
}

// isPurpose reports whether a call that left was what the test is about, and not its set-up.
func (c *comparison) isPurpose(b *item, call *term.Term) bool {
	u, callee := b.unit, prove.RefOf(call)
	if u.twin == nil || u.Kind == "" || b.Via.Node != nil || !c.objects.Owns(callee) || prove.IsStandard(call) || c.objects.Left(callee) {
		return false
	}
	if len(u.twin.items)+len(u.twin.children) == 0 {
		return true
	}
	isLast := b == u.items[len(u.items)-1] && len(u.children) == 0 && callee.Name != "Close"
	isNamedAfter := len(callee.Name) > 3 && containsFold(u.root().Name, callee.Name)
	isNew := func(step *term.Term) bool { return !slices.ContainsFunc(u.Steps, sameAs(step)) }
	isOnlyOne := len(u.items) == 1 && len(u.children) == 0
	return isOnlyOne || (isLast || isNamedAfter) && len(u.twin.Steps) < len(u.Steps) && !slices.ContainsFunc(u.twin.Steps, isNew)
}
