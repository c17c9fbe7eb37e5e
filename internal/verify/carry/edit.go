package carry

import (
	"cmp"
	"go/ast"
	"iter"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/treediff"
)

// An Edit is one of the change's edits to the tests, which is made or undone.
type Edit struct {
	treediff.Edit
	decl *decl
	made bool
	// fixed is set when it is known that the edit must stay made.
	fixed bool
	why   string // the error that called for it
	// learned is set for a replacement that the change makes only in other places.
	learned bool
	// leavesOut is set for the removal of a Ginkgo spec that has no version that compiles.
	leavesOut bool
	// wraps is set for an edit that puts a call around the old one, to the part of the new that stands for the old.
	wraps ast.Node
	// within is the forced edit that this one is part of. Undone, it puts an old value into that one's new text.
	within *Edit
	// LosesLiteral is set for a forced edit that replaces a literal which the old test gave to the project's code, if it cannot be put back.
	LosesLiteral bool
}

// In returns the path and the key of the declaration that is edited: the base's, unless it is new. An import has no key.
func (e *Edit) In() (name, key string) {
	if e.within != nil { // The old value may have come from another declaration.
		return e.Old.File.Path, e.Old.Decl().Key()
	}
	return e.decl.file.Path, e.decl.key
}

func (e *Edit) set(made bool) {
	if e.made != made {
		e.made, e.decl.file.rendered = made, nil
	}
}

// isWhole reports whether the edit adds or removes its declaration.
func (e *Edit) isWhole() bool { return cmp.Or(e.Old.Node, e.New.Node) == e.decl.Node && !e.replaces() }

// isOpen reports whether the edit is one of the change's own, and could still be made.
func (e *Edit) isOpen() bool { return !e.made && !e.learned && e.decl.lost == "" }

func (e *Edit) replaces() bool { return e.Old.Node != nil && e.New.Node != nil }

// isLocal reports whether no other declaration can tell that the edit was made.
func (e *Edit) isLocal() bool {
	around := e.Old.Around
	if e.within != nil {
		around = e.within.Old.Around
	}
	return slices.ContainsFunc(around, func(n ast.Node) bool {
		_, isBody := n.(*ast.BlockStmt)
		literal, isValue := n.(*ast.CompositeLit)
		return isBody || isValue && literal.Type == nil
	})
}

// statement returns the smallest statement or row of the base that holds the edit, or else the declaration.
func (e *Edit) statement() analyzer.Source {
	for _, n := range e.Old.Path() {
		row, isLiteral := n.(*ast.CompositeLit)
		if _, isStatement := n.(ast.Stmt); isStatement || isLiteral && row.Type == nil {
			return e.Old.At(n)
		}
	}
	return e.decl.Source
}

// addsStatement reports whether the edit adds a statement to a list of them.
func (e *Edit) addsStatement() bool {
	_, isStatement := e.New.Node.(ast.Stmt)
	return isStatement && e.Old.Node == nil
}

// A decl is a declaration or an import of the base, or one that the head adds.
type decl struct {
	analyzer.Source
	file   *file
	key    string
	names  []string        // by which other code needs it, on either side
	twin   analyzer.Source // the head's version
	isNew  bool
	isTest bool
	edits  []*Edit
	lost   string // why no version of it compiles
}

func (d *decl) isImport() bool {
	_, ok := d.Node.(*ast.ImportSpec)
	return ok
}

// isPresent reports whether the declaration is in the carried text.
func (d *decl) isPresent() bool {
	made := slices.ContainsFunc(d.edits, func(e *Edit) bool { return e.made && e.isWhole() })
	return d.lost == "" && made == d.isNew
}

func (d *decl) add(e treediff.Edit) *Edit {
	d.edits = append(d.edits, &Edit{Edit: e, decl: d})
	return d.edits[len(d.edits)-1]
}

func (p *Package) edits() iter.Seq[*Edit] {
	return func(yield func(*Edit) bool) {
		for _, d := range p.decls {
			for _, e := range d.edits {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// save returns a function that puts every edit and declaration back as it is now.
func (p *Package) save() func() {
	edits, decls := map[*Edit]Edit{}, map[*decl]decl{}
	for _, d := range p.decls {
		decls[d] = *d
		for _, e := range d.edits {
			edits[e] = *e
		}
	}
	return func() {
		for e, was := range edits {
			*e = was
		}
		for d, was := range decls {
			*d, d.file.rendered = was, nil
		}
	}
}

// reset undoes all but what is known to be forced.
func (p *Package) reset() {
	for _, d := range p.decls {
		d.lost, d.file.rendered = "", nil
		d.edits = slices.DeleteFunc(d.edits, func(e *Edit) bool { return e.leavesOut })
		for _, e := range d.edits {
			e.set(e.fixed)
		}
	}
}
