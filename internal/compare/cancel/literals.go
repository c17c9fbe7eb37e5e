package cancel

import (
	"bytes"
	"go/ast"
	"sync"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// Subtests are function literals and rows are composite ones. One whose text the other side lacks cannot cancel.

// noteOtherLiterals prepares isEditedLiteral, for the declarations that the change edits.
func (s *Side) noteOtherLiterals(other *Side) {
	for _, d := range s.Decls {
		if version := other.Selected(KeyOf(d)); version != nil && !bytes.Equal(version.Bytes(), d.Bytes()) {
			s.otherLiterals[d] = sync.OnceValue(func() map[uint64]bool { return literalsIn(version) })
		}
	}
}

// isEditedLiteral reports whether a piece of source is a literal that the other version of its declaration does not have word for word.
func (s *Side) isEditedLiteral(at analyzer.Source) bool {
	if !isLiteral(at.Node) {
		return false
	}
	others := s.otherLiterals[at.Decl()]
	return others != nil && !others()[term.HashBytes(at.Bytes())]
}

func literalsIn(d *analyzer.Decl) map[uint64]bool {
	hashes := map[uint64]bool{}
	for n := range ast.Preorder(d.Node) {
		if isLiteral(n) {
			hashes[term.HashBytes(analyzer.Source{File: d.File, Node: n}.Bytes())] = true
		}
	}
	return hashes
}

func isLiteral(n ast.Node) bool {
	switch n.(type) {
	case *ast.FuncLit, *ast.CompositeLit:
		return true
	}
	return false
}
