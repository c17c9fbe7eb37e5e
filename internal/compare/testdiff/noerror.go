package testdiff

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// leftWithItsCall reports whether a check that a call returns no error has
// gone with that call, or with its error result.
func (c *comparison) leftWithItsCall(b *item) bool {
	call := b.outline().call()
	if call != nil && isMade(call) { // the error came through a channel
		return false
	}
	// That a constructor gave something is the same kind of check.
	constructed := call == b.Subject.Origin() && b.Negated().IsNil() && strings.HasPrefix(strings.ToLower(call.Args[0].Name), "new")
	if !constructed && (!b.IsNil() || call == nil || !c.isErrorOf(b, call)) {
		return b.isNoError() && call == nil && b.Subject.Op != term.Unknown && b.Subject.Op != term.Operator
	}
	_, name := call.Callee()
	if name == "recover" { // a panic fails the test by itself, as long as the call stays
		return b.unit.twin != nil && len(b.unit.twin.Steps) >= len(b.unit.Steps)
	}
	home := b.unit
	for home.twin == nil && home.parent != nil {
		home = home.parent
	}
	if constructed {
		return home.twin == nil || callsTo(home.twin, name) < callsTo(home, name)
	}
	var remaining []*term.Term // the head's calls to it whose error nothing checks
	if home.twin != nil {
		remaining = uncheckedCalls(home.twin, call)
	}
	if len(remaining) <= len(uncheckedCalls(home, call)) {
		return !c.isPurpose(b, call)
	}
	return c.symbols.lostErrorResult(name) || slices.ContainsFunc(remaining, func(t *term.Term) bool { return t.Results > 0 && t.Results < call.Results })
}

// isErrorOf reports whether the subject, which must be nil, is the call's error.
func (c *comparison) isErrorOf(b *item, call *term.Term) bool {
	if b.Subject.IsError || b.Subject != call || call.Results > 1 {
		return b.Subject.IsError
	}
	_, name := call.Callee()
	declared := c.base.Methods(b.unit.dir, name)
	return len(declared) == 0 && !strings.HasPrefix(name, "Get") || slices.ContainsFunc(declared, func(d *analyzer.Decl) bool { return returnsError(d.Node) })
}

func uncheckedCalls(u *unit, like *term.Term) (calls []*term.Term) {
	checked := map[*term.Term]bool{}
	for part := range u.all() {
		for _, i := range part.items {
			isLast := i.Subject.Op == term.Result && i.Subject.Name == "last" || i.Subject.Origin() == i.outline().call() && i.Subject.Origin().Results <= 1
			if i.Relation != term.Anything && (i.Subject.IsError || isLast) {
				checked[i.outline().call()] = true
			}
		}
		for _, value := range part.HandedOn {
			term.Walk(func(t *term.Term) bool {
				if t.IsError || t == value && t.Results <= 1 {
					checked[shapeOf(t).call()] = true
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

// isPurpose reports whether a call that left is what the test is about, and not its set-up.
func (c *comparison) isPurpose(b *item, call *term.Term) bool {
	pkg, name := call.Callee()
	u := b.unit
	if u.twin == nil || u.Kind == "" || b.Via.Node != nil || c.symbols.gone(name) || !c.base.Owns(b.At.File, pkg) {
		return false
	}
	if len(u.twin.items)+len(u.twin.children) == 0 {
		return true
	}
	// Nothing took its place, and nothing else used its result.
	named := len(name) > 3 && strings.Contains(strings.ToLower(u.root().Name), strings.ToLower(name))
	last := b == u.items[len(u.items)-1] && len(u.children) == 0 && name != "Close"
	return (named || last) && len(u.twin.Steps) < len(u.Steps) && !slices.ContainsFunc(u.twin.Steps, func(step *term.Term) bool {
		return !slices.ContainsFunc(u.Steps, func(old *term.Term) bool { return old.Core == step.Core })
	})
}

func callsTo(u *unit, name string) (n int) {
	for part := range u.all() {
		for _, step := range part.Steps {
			if _, callee := step.Callee(); callee == name {
				n++
			}
		}
	}
	return n
}
