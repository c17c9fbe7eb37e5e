package carry

import (
	"context"
	"go/ast"
	"go/token"
	"regexp"
	"slices"

	"github.com/testguard/testguard/analyzer"
)

// keepCompanions makes the edits that complete a forced one, although the compiler does without them.
// Among them are the additions that fill a variable or column which it declares, or take over from what it removes.
func (p *Package) keepCompanions(ctx context.Context) {
	columns := map[string]bool{}
	for _, d := range p.decls {
		for _, e := range d.showing() {
			if _, isField := e.New.Node.(*ast.Field); isField {
				declare(columns, e)
			}
		}
	}
	for _, d := range p.decls {
		forced, locals := d.showing(), map[string]bool{}
		lost, _ := p.exchanged(d)
		for _, e := range forced {
			declare(locals, e)
		}
		for _, e := range d.unmade() {
			e.fixed = p.changesUnit(e) || p.convertsToNewType(e) || isPartOfOtherCall(e, forced)
			if addsToList := e.Old.Node == nil && e.List != nil; e.fixed || !addsToList {
				continue
			}
			pair, isKeyed := e.New.Node.(*ast.KeyValueExpr)
			fillsColumn := isKeyed && mentionsAny(pair.Key, columns)
			fillsLocal := (isKeyed || e.addsStatement()) && mentionsAny(e.New.Node, locals)
			takesValue := slices.ContainsFunc(p.values(e, e.New), func(is value) bool {
				return slices.ContainsFunc(lost, func(was value) bool { return was.text == is.text && was.isLiteral() })
			})
			e.fixed = fillsColumn || fillsLocal || takesValue || slices.ContainsFunc(forced, e.takesPlaceOf)
		}
	}
	for e := range p.edits() {
		e.set(e.made || e.fixed && e.decl.lost == "")
	}
	p.fit(ctx) // They may need an import or a helper.
}

// changesUnit reports whether an edit is to a number that is now taken for a duration, which the compiler allows.
func (p *Package) changesUnit(e *Edit) bool {
	if !e.replaces() || literalKind(e.Old.Node) != token.INT {
		return false
	}
	was, is := p.roles.of(e.Old.Source), p.roles.of(e.New.Source)
	return was.typ != "" && was.typ != duration && is.typ == duration
}

var qualifier = regexp.MustCompile(`\w+\.`)

// convertsToNewType reports whether an edit only gives a value that goes through any the type which the code now has there.
func (p *Package) convertsToNewType(e *Edit) bool {
	isNewType := func(n ast.Node) bool { return p.newTypes[qualifier.ReplaceAllString(e.New.At(n).Text(), "")] }
	if conversion, ok := e.New.Node.(*ast.CallExpr); ok && e.replaces() && literalKind(e.Old.Node) != token.ILLEGAL {
		return isNewType(conversion.Fun)
	}
	return e.replaces() && slices.ContainsFunc(e.New.Around, func(n ast.Node) bool {
		literal, ok := n.(*ast.CompositeLit)
		return ok && literal.Type != nil && e.New.At(literal.Type).Encloses(e.New.Source) && isNewType(literal.Type)
	})
}

// isPartOfOtherCall reports whether an edit is to the function or the arguments of a call that now has another function,
// and of which an argument was forced. Half of assert.Len(t, m, 2) to assert.Equal(t, 2, m.Size()) compiles, and means nothing.
func isPartOfOtherCall(e *Edit, forced []*Edit) bool {
	callOf := func(e *Edit) (call *ast.CallExpr, isCallee bool) {
		if method, ok := e.Old.Parent().(*ast.SelectorExpr); ok && method.Sel == e.Old.Node {
			call, _ = e.Old.Ancestor(2).(*ast.CallExpr)
			if call != nil && call.Fun == method {
				return call, true
			}
		}
		call, _ = e.Old.Parent().(*ast.CallExpr)
		return call, call != nil && call.Fun == e.Old.Node
	}
	call, _ := callOf(e)
	in := func(wantCallee bool) func(*Edit) bool {
		return func(other *Edit) bool {
			its, isCallee := callOf(other)
			return its == call && isCallee == wantCallee
		}
	}
	return call != nil && e.wraps == nil && slices.ContainsFunc(e.decl.unmade(), in(true)) && slices.ContainsFunc(forced, in(false))
}

// takesPlaceOf reports whether e adds to a list where another edit removes from it.
func (e *Edit) takesPlaceOf(other *Edit) bool {
	isBeside := !e.addsStatement() || e.Index == other.Index || e.Index == other.Index+1
	return other.New.Node == nil && other.Old.Parent() == e.Old.Parent() && isBeside
}

// declare adds the names of the variables and fields that only the new side of an edit declares.
func declare(names map[string]bool, e *Edit) {
	if e.New.Node == nil {
		return
	}
	old := mentions(e.decl.Node)
	// The edit may be only one of the names that the node around it declares.
	for _, n := range slices.AppendSeq([]ast.Node{e.New.Parent()}, ast.Preorder(e.New.Node)) {
		for _, id := range analyzer.Defines(n) {
			if !old[id.Name] && e.New.Encloses(e.New.At(id)) {
				names[id.Name] = true
			}
		}
	}
}

func mentionsAny(n ast.Node, names map[string]bool) bool {
	for name := range mentions(n) {
		if names[name] {
			return true
		}
	}
	return false
}
