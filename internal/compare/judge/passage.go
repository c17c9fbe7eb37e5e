package judge

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/textdiff"
)

// A passage is a case or a declaration in the base and in the head. Either side may be missing.
type passage struct{ old, current analyzer.Source }

// passageAround returns the smallest case that holds s and has a twin of its own, or else the declaration that does.
func (h *hunk) passageAround(s analyzer.Source) (at passage) {
	for _, p := range h.parts {
		if p.old.Node == nil && p.current.Encloses(s) || p.current.Node == nil && p.old.Encloses(s) {
			return p.passage
		}
	}
	for u := h.unit; u != nil; u = u.parent {
		if u.isEditedInPlace() && (u.At.Encloses(s) || u.twin.At.Encloses(s)) {
			return passage{u.At, u.twin.At}
		}
	}
	d := s.Decl()
	if d == nil {
		return passage{}
	}
	_, isChanged := h.changed(s.File.Path)
	switch {
	case !isChanged:
		return passage{d.Source, d.Source}
	case h.isOfBase(s.File):
		at = passage{d.Source, h.head.versionOf(d)}
	case slices.Contains(h.head.testCode, s.File):
		at = passage{h.base.versionOf(d), d.Source}
	}
	if h.unit != nil && h.unit.root().heir() != nil {
		test, heir := h.unit.root().Decl, h.unit.root().heir().Decl
		if isRenamed := h.head.versionOf(test).Node == nil && h.base.versionOf(heir).Node == nil; isRenamed && (d == test || d == heir) {
			return passage{test.Source, heir.Source}
		}
	}
	return at
}

// hasOwnTwin reports whether a case's twin can be shown as its new version: it is not another's, and no mere look-alike in another test.
func (u *unit) hasOwnTwin() bool {
	if u.twin == nil || u.twin.twin != nil && u.twin.twin != u {
		return false
	}
	if u.Kind == "" && u.Decl.Key() == "_" { // Its name says nothing.
		return u.Decl.File.Path == u.twin.Decl.File.Path
	}
	return u.root().twin == nil || u.root().twin.root() == u.twin.root()
}

// isEditedInPlace reports whether a case and its twin are of one shape, so that a diff of the two reads well.
func (u *unit) isEditedInPlace() bool {
	return u.hasOwnTwin() && (u.Row == nil) == (u.twin.Row == nil) && (u.parent == nil) == (u.twin.parent == nil)
}

// versionOf returns this side's version of the other's declaration, or the zero Source.
func (s *side) versionOf(d *analyzer.Decl) analyzer.Source {
	if _, known := s.versions[d]; !known {
		s.versions[d] = s.findVersion(d)
	}
	return s.versions[d]
}

func (s *side) findVersion(d *analyzer.Decl) analyzer.Source {
	var namesakes []*analyzer.Decl // Several may be called _ or init.
	for _, file := range s.testCode {
		if file.Path == d.File.Path {
			namesakes = only(file.Decls, func(other *analyzer.Decl) bool {
				isItsVersion := func(own *analyzer.Decl) bool { return own != d && bytes.Equal(own.Bytes(), other.Bytes()) }
				return other.Key() == d.Key() && !slices.ContainsFunc(d.File.Decls, isItsVersion)
			})
		}
	}
	if len(namesakes) == 0 {
		if moved := cmp.Or(s.selected(keyOf(d)), s.TestCode(d.File, d.Key())); moved != nil && d.Key() != "_" && d.Key() != "init" {
			return moved.Source
		}
		return analyzer.Source{}
	}
	return slices.MaxFunc(namesakes, func(a, b *analyzer.Decl) int {
		return cmp.Compare(textdiff.Likeness(d.Text(), a.Text()), textdiff.Likeness(d.Text(), b.Text()))
	}).Source
}
