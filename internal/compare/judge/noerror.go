package judge

import (
	"go/types"
	"slices"

	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/textdiff"
)

// leftWithItsCall reports whether a check that a call returns no error has
// gone with that call, or with its error result.
func (c *comparison) leftWithItsCall(b *pair.Item) bool {
	if !b.IsNil() || !isError(b) {
		return false
	}
	call := prove.CallOf(b.Subject)
	if call == nil {
		return b.Subject.Origin().IsPure()
	}
	home := b.Unit
	for home.Twin == nil && home.Parent != nil {
		home = home.Parent
	}
	switch pkg, name := call.Callee(); {
	case name == "recover": // a panic fails the test by itself, as long as the call stays
		return b.Unit.Twin != nil && len(b.Unit.Twin.Steps) >= len(b.Unit.Steps)
	case pkg == "builtin": // the error came through a channel
		return false
	case home.Twin == nil:
		return true
	}
	remaining := c.uncheckedCalls(home.Twin, call)
	if len(remaining) <= len(c.uncheckedCalls(home, call)) {
		return !c.isPurpose(b, call)
	}
	hasFewerResults := func(t *term.Term) bool { return t.Results > 0 && t.Results < call.Results }
	return c.Objects.LostError(prove.RefOf(call)) || slices.ContainsFunc(remaining, hasFewerResults)
}

// isError reports whether a value that must be nil is an error: by how the test treats it, or by its type.
func isError(b *pair.Item) bool {
	t := b.Subject
	switch {
	case t.IsError || !prove.IsLastResult(t):
		return t.IsError
	case t.Op == term.Result && (t.Var == "" || !load.Mentions(b.At.Bytes(), t.Var)): // a helper has made an answer of it
		return false
	case t.Op == term.Result && prove.IsStandard(t): // where nothing else that comes last is held against nil
		return true
	}
	typ := b.SubjectType()
	return typ != nil && types.Identical(typ, types.Universe.Lookup("error").Type().Underlying())
}

// uncheckedCalls returns a case's calls to a function whose error it neither requires to be nil nor hands on.
func (c *comparison) uncheckedCalls(u *pair.Unit, like *term.Term) []*term.Term {
	if c.unchecked[u] == nil {
		c.unchecked[u] = uncheckedByCallee(u)
	}
	return c.unchecked[u][calleeOf(like)]
}

// A callee tells the standard library's methods from their namesakes.
type callee struct {
	pkg, name  string
	isStandard bool
}

func calleeOf(call *term.Term) callee {
	pkg, name := call.Callee()
	return callee{pkg, name, prove.IsStandard(call)}
}

func uncheckedByCallee(u *pair.Unit) map[callee][]*term.Term {
	checked := map[*term.Term]bool{}
	for part := range u.All() {
		for _, i := range part.Items {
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
	for part := range u.All() {
		for _, step := range part.Steps {
			if step.Op == term.Call && !checked[step] {
				calls[calleeOf(step)] = append(calls[calleeOf(step)], step)
			}
		}
	}
	return calls
}

// isPurpose reports whether a call that left was what the test is about, and not its set-up.
func (c *comparison) isPurpose(b *pair.Item, call *term.Term) bool {
	u, called := b.Unit, prove.RefOf(call)
	if u.Twin == nil || u.Kind == "" || b.Via.Node != nil || !c.Objects.Owns(called) || prove.IsStandard(call) || c.Objects.Left(called) || c.isSetUpRow(u) {
		return false
	}
	if len(u.Twin.Items)+len(u.Twin.Children) == 0 {
		return true
	}
	isLast := b == u.Items[len(u.Items)-1] && len(u.Children) == 0 && called.Name != "Close"
	isNamedAfter := len(called.Name) > 3 && textdiff.ContainsFold(u.Root().Name, called.Name)
	isNew := func(step *term.Term) bool { return !slices.ContainsFunc(u.Steps, pair.SameAs(step)) }
	isOnlyOne := len(u.Items) == 1 && len(u.Children) == 0
	return isOnlyOne || (isLast || isNamedAfter) && len(u.Twin.Steps) < len(u.Steps) && !slices.ContainsFunc(u.Twin.Steps, isNew)
}
