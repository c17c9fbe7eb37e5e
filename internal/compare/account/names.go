package account

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/load"
)

// renamed fits a new name, or a new way to the same object.
func (s *sheet) renamed(e edit) outcome {
	if e.Old.Node == nil || e.New.Node == nil || e.Moved {
		return outcome{}
	}
	if s.isLocalRename(e) {
		return silent("a name of the test's own is changed throughout")
	}
	if old, current := e.Old.Text(), e.New.Text(); old == "interface{}" && current == "any" {
		return silent("any is interface{}")
	}
	old, current := refOfPiece(e.Old), refOfPiece(e.New)
	switch {
	case old.Name == "" || current.Name == "":
	case !old.Member && !current.Member && s.Objects.Same(old, current):
		return silent("moved: the name stands for the same object in another package")
	case s.Objects.Renamed(old, current):
		return silent("renamed: the old object is gone, and the new one came in this change")
	}
	return outcome{}
}

// refOfPiece returns the name that a piece is, or is the qualifier of.
func refOfPiece(p Piece) correspond.Ref {
	switch parent := p.Parent().(type) {
	case *ast.SelectorExpr:
		if r := refAt(p.File, parent); parent.Sel == p.Node || !r.Member {
			return r
		}
	case *ast.KeyValueExpr:
		if r := refAt(p.File, p.Node); parent.Key == p.Node && r.Pkg == "" {
			r.Member = true
			return r
		}
	case *ast.FuncDecl:
		return correspond.Ref{Name: parent.Name.Name, Member: parent.Recv != nil, At: p.Source}
	}
	if r := refAt(p.File, p.Node); !r.Member {
		return r
	}
	return correspond.Ref{}
}

// isLocalRename reports whether a name that the declaration itself declares gave way, everywhere in it, to one that it did not use.
func (s *sheet) isLocalRename(e edit) bool {
	old, wasName := e.Old.Node.(*ast.Ident)
	current, isName := e.New.Node.(*ast.Ident)
	if !wasName || !isName || s.uses(1, old.Name) || s.uses(0, current.Name) {
		return false
	}
	return slices.ContainsFunc(s.edits, func(other edit) bool {
		from, _ := other.Old.Node.(*ast.Ident)
		to, _ := other.New.Node.(*ast.Ident)
		return from != nil && to != nil && from.Name == old.Name && to.Name == current.Name && s.isOwnName(other.Old, from)
	})
}

// isOwnName reports whether an identifier declares something that no other code calls by its name, as it does a fake's method.
func (s *sheet) isOwnName(p Piece, id *ast.Ident) bool {
	if fn, ok := p.Parent().(*ast.FuncDecl); ok {
		return s.Old.Test != nil || fn.Recv == nil && id.Name != "init" && id.Name != "TestMain"
	}
	return slices.Contains(declaredBy(p.Parent()), id)
}

// declaredBy returns the names that a node declares, those of types among them.
func declaredBy(n ast.Node) (names []*ast.Ident) {
	switch n := n.(type) {
	case *ast.TypeSpec:
		return []*ast.Ident{n.Name}
	case *ast.DeclStmt:
		for _, spec := range n.Decl.(*ast.GenDecl).Specs {
			names = append(names, declaredBy(spec)...)
		}
		return names
	}
	return analyzer.Defines(n)
}

// uses reports whether the base's version (0) or the head's (1) has an identifier.
func (s *sheet) uses(version int, name string) bool {
	if s.names[version] == nil {
		s.names[version] = map[string]bool{}
		for n := range ast.Preorder([]*analyzer.Decl{s.Old, s.New}[version].Node) {
			if id, ok := n.(*ast.Ident); ok {
				s.names[version][id.Name] = true
			}
		}
	}
	return s.names[version][name]
}

// importEdits returns the first use of each name that stands for another package in the head, although it is written as before.
func importEdits(pair Pair) (edits []edit) {
	use := func(d *analyzer.Decl, qualifier, name string) Piece {
		for n := range ast.Preorder(d.Node) {
			selector, ok := n.(*ast.SelectorExpr)
			if ok && analyzer.TypeName(selector.X) == qualifier && (name == "" || selector.Sel.Name == name) {
				return Piece{Source: analyzer.Source{File: d.File, Node: selector}}
			}
		}
		return Piece{}
	}
	for qualifier, old := range pair.Old.File.Imports {
		if current := pair.New.File.Imports[qualifier]; current == "" || current == old || !load.Mentions(pair.Old.Bytes(), qualifier) {
			continue
		}
		if was := use(pair.Old, qualifier, ""); was.Node != nil {
			if is := use(pair.New, qualifier, analyzer.TypeName(was.Node.(ast.Expr))); is.Node != nil {
				edits = append(edits, edit{Old: was, New: is})
			}
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return int(a.Old.Node.Pos() - b.Old.Node.Pos()) })
	return edits
}

// runsUncalled reports whether a declaration acts on the tests without their naming it.
func runsUncalled(d *analyzer.Decl) bool {
	spec, isVariable := d.Node.(*ast.ValueSpec)
	isBlankCall := isVariable && d.Key() == "_" && spec.Type == nil && !check.IsRoot(d)
	return d.Key() == "init" || d.Key() == "TestMain" || check.IsHook(d) || isBlankCall || d.Recv == "" && types.Universe.Lookup(d.Key()) != nil
}

// newDeclaration is silent, unless old tests can reach it without an edit.
func (s *sheet) newDeclaration() outcome {
	d := s.New
	switch {
	case !d.File.IsTest() || d.Test != nil || s.Head.within(d.Source, Stopped) != nil:
	case d.Recv != "" && s.Objects.Base.TestCode(d.File, d.Recv) == nil && s.Objects.Base.Library(d.File, "", d.Recv) == nil: // of a new type
	case runsUncalled(d) && len(s.Objects.Base.TestFiles(d.File.Dir())) > 0:
		return setUpChanged("it is new, and acts on the old tests without a call")
	case d.Recv != "" && token.IsExported(d.Names[0]) && !s.Objects.IsNewInProduction(d.Names[0]):
		return setUpChanged("a type that the old tests use gained a method")
	}
	return outcome{}
}

func (s *sheet) lostDeclaration() outcome {
	d := s.Old
	if m := s.Base.within(d.Source, Stopped); m != nil {
		return outcome{Severity: finding.Stop, Reason: m.detail}
	}
	keepsType := d.Recv != "" && s.Objects.Head.TestCode(d.File, d.Recv) != nil
	switch {
	case len(s.Objects.Head.TestFiles(d.File.Dir())) == 0 && !check.IsRoot(d):
	case check.IsPlaceholder(d):
	case check.IsRoot(d) && s.Base.at(fileStart(d.File), Stopped) != nil:
		return outcome{Severity: finding.Stop, Reason: string(finding.TestFileDeleted)}
	case check.IsRoot(d):
		return setUpChanged("its checks are now made elsewhere, perhaps after another set-up")
	case runsUncalled(d) && (d.Recv == "" || keepsType):
		return setUpChanged("it is gone, and acted on the old tests without a call")
	case keepsType && token.IsExported(d.Names[0]) && !s.Objects.IsGoneFromProduction(d.Names[0]):
		return setUpChanged("a type that the old tests use lost a method")
	}
	return silent("it is gone, and each use of it is an edit of its own")
}

func fileStart(file *analyzer.File) analyzer.Source {
	return analyzer.Source{File: file, Node: file.Syntax.Name}
}
