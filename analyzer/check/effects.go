package check

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
)

// touchArguments marks the variables that a call may change through its arguments.
func (e *evaluator) touchArguments(s site, call *term.Term) {
	for i, arg := range s.Args {
		address, isAddress := arg.(*ast.UnaryExpr)
		if isAddress = isAddress && address.Op == token.AND; isAddress {
			arg = address.X
		}
		if conversion, ok := arg.(*ast.CallExpr); ok && len(conversion.Args) == 1 && call != nil && rearranges(call) {
			arg = conversion.Args[0] // sort.Sort(byName(x))
		}
		v := e.root(arg)
		_, whole := arg.(*ast.Ident)
		_, sliced := arg.(*ast.SliceExpr)
		switch {
		case v == nil:
		case i == 0 && whole && fillsWhole(call):
			e.set(v, call.Args[2])
		case call != nil && i == 0 && rearranges(call):
			inData := e.inData
			e.inData = true // the call is a step already
			e.store(arg, rearranged(e.expr(arg), call))
			e.inData = inData
		case call != nil && whole && (isAddress || i == 0 && v.value.Origin().Wanted && BuildsOn(call)):
			e.set(v, after(v.value, call))
		case sliced || whole && (v.value.Op == term.List || v.value.Op == term.Map || v.value.Op == term.Zero || sharesMemory(v.value)):
			e.set(v, after(v.value))
		case !whole && isPath(arg):
			if part := e.expr(arg); part.Op != term.After && (part.Op == term.List || part.Op == term.Map || part.Pointer && part.Op == term.Struct) && !part.Wanted {
				e.store(arg, after(part))
			}
		}
	}
}

// BuildsOn reports whether a call is a statement that gives constants, and nothing else, to its first argument.
func BuildsOn(call *term.Term) bool {
	isVariable := func(arg *term.Term) bool { return arg.Rank > term.Named }
	return call.Results == 0 && call.Args[0].Op == term.Name && len(call.Args) > 2 && !slices.ContainsFunc(call.Args[2:], isVariable)
}

// fillsWhole reports whether a call copies a slice into one that was just made with its length.
func fillsWhole(call *term.Term) bool {
	if call == nil {
		return false
	}
	if pkg, name := call.Callee(); pkg != "builtin" || name != "copy" || len(call.Args) != 3 {
		return false
	}
	_, maker := call.Args[1].Callee()
	return maker == "make" && len(call.Args[1].Args) == 3 && call.Args[1].Args[2].Hash == term.Len(call.Args[2]).Hash
}

// sharesMemory reports whether a copy of a struct, other than a row, still points to what the original does.
func sharesMemory(t *term.Term) bool {
	return t.Op == term.Struct && !t.IsRow && slices.ContainsFunc(t.Args, func(field *term.Term) bool {
		value := field.Args[0]
		return value.Pointer && value.IsComposite() || value.Op == term.Map || sharesMemory(value)
	})
}

// isPath reports whether x is a variable or a field of one, which can be read twice without effect.
func isPath(x ast.Expr) bool {
	if selector, ok := x.(*ast.SelectorExpr); ok {
		return isPath(selector.X)
	}
	_, ok := x.(*ast.Ident)
	return ok
}

// rearranges reports whether a call sorts or thins out its first argument in place.
func rearranges(call *term.Term) bool {
	pkg, name := call.Callee()
	return pkg == "sort" || strings.HasSuffix(pkg, "slices") && (strings.HasPrefix(name, "Sort") || name == "Reverse") ||
		pkg == "builtin" && name == "delete"
}

func rearranged(value, call *term.Term) *term.Term {
	if table := value.Origin(); table.Op == term.Map && !value.IsGathered() && len(call.Args) == 3 && term.Has(table, call.Args[2]).Is(true) {
		return table.Rebuilt(slices.DeleteFunc(slices.Clone(table.Args), func(pair *term.Term) bool { return pair.Args[1].Hash == call.Args[2].Hash }))
	}
	return after(value, call)
}

// copiesMap evaluates maps.Copy as the loop that it is, and reports whether the call is one.
func (e *evaluator) copiesMap(s site, fun *term.Term) bool {
	if path.Base(fun.Pkg) != "maps" || fun.Name != "Copy" || len(s.Args) != 2 || e.root(s.Args[0]) == nil {
		return false
	}
	target, source := e.expr(s.Args[0]), e.expr(s.Args[1])
	pairs := []*term.Term{term.New(term.Pair, "", each(source), term.New(term.Key, "", source))}
	if table := tableOf(source); table != nil {
		pairs = table.Args
	} else {
		target = term.Gather(target)
	}
	for _, pair := range pairs {
		if !target.IsComposite() {
			e.step(pair)
		}
		target = term.With(target, pair)
	}
	e.store(s.Args[0], target)
	return true
}
