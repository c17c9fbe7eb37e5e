package carry

import (
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/treediff"
)

// A pattern is where a replacement applies: to a name, or to the arguments or results of a call.
type pattern struct {
	name      string
	isResults bool
	length    int // of the old list; -1 for the name itself
}

// patternOf returns the pattern of a node, and the list that it is about.
func patternOf(n ast.Node) (_ pattern, list []ast.Node, ok bool) {
	var elements []ast.Expr
	var found pattern
	switch n := n.(type) {
	case *ast.Ident:
		return pattern{name: n.Name, length: -1}, nil, true
	case *ast.CallExpr:
		found.name, elements = analyzer.TypeName(n.Fun), n.Args
	case *ast.AssignStmt:
		if call, isCall := n.Rhs[0].(*ast.CallExpr); isCall && len(n.Rhs) == 1 {
			found.name, found.isResults, elements = analyzer.TypeName(call.Fun), true, n.Lhs
		}
	}
	list = []ast.Node{}
	for _, element := range elements {
		list = append(list, element)
	}
	found.length = len(list)
	return found, list, found.name != ""
}

// replacements returns, for each pattern, the forced edits at the first place that has it.
func (p *Package) replacements() map[pattern][]*Edit {
	known := map[pattern][]*Edit{}
	for e := range p.edits() {
		site, isFromChange := e.Old.Parent(), !e.learned && !e.leavesOut && e.within == nil
		switch {
		case !e.made || !isFromChange || e.Moved:
			continue
		case e.List == nil && e.fixed: // Only of an undefined name is it sure that the new one takes its place.
			site = e.Old.Node
		case e.List == nil:
			continue
		}
		found, _, ok := patternOf(site)
		first := known[found]
		isInSameList := first != nil && e.List != nil && first[0].Old.Parent() == site
		if ok && (first == nil || isInSameList) {
			known[found] = append(first, e)
		}
	}
	return known
}

// learn offers the forced replacements to the old code that had to go whole: deleted
// tests, rows and statements, and those that were rewritten. It reports whether any fits.
func (p *Package) learn() (fits bool) {
	known := p.replacements()
	for _, d := range p.decls {
		if slices.ContainsFunc(d.edits, func(e *Edit) bool { return e.learned }) {
			continue
		}
		for _, gone := range slices.Clone(d.edits) {
			_, isName := gone.Old.Node.(*ast.Ident)
			if stillStands := !gone.made && d.lost == ""; gone.Old.Node == nil || isName || stillStands {
				continue
			}
			ast.PreorderStack(gone.Old.Node, slices.Clone(gone.Old.Around), func(n ast.Node, stack []ast.Node) bool {
				found, list, _ := patternOf(n)
				for _, model := range known[found] {
					e := treediff.Edit{Old: treediff.Piece{Source: gone.Old.At(n), Around: slices.Clone(stack)}, New: model.New, List: list, Index: model.Index}
					if list != nil {
						e.Old.Node, e.Old.Around = nil, append(e.Old.Around, n)
						if model.Old.Node != nil {
							e.Old.Node = list[model.Index]
						}
					}
					d.add(e).learned, fits = true, true
					d.file.offerAllOf(model.New.File, p.build)
				}
				return true
			})
		}
	}
	if fits {
		p.decls = nil
		for _, f := range p.files {
			p.decls = slices.Concat(p.decls, f.offered, f.decls)
		}
	}
	return fits
}
