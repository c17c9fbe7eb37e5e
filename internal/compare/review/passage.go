package review

import (
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/pair"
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
	for u := h.unit; u != nil; u = u.Parent {
		if h.isEditedInPlace(u) && (u.At.Encloses(s) || u.Twin.At.Encloses(s)) {
			return passage{u.At, u.Twin.At}
		}
	}
	d := s.Decl()
	if d == nil {
		return passage{}
	}
	_, isChanged := h.Changed(s.File.Path)
	switch {
	case !isChanged:
		return passage{d.Source, d.Source}
	case h.IsOfBase(s.File):
		at = passage{d.Source, h.Head.VersionOf(d)}
	case slices.Contains(h.Head.Files, s.File):
		at = passage{h.Base.VersionOf(d), d.Source}
	}
	if h.unit != nil && h.unit.Root().Heir() != nil && h.isVersion(h.unit.Root(), h.unit.Root().Heir().Root()) {
		test, heir := h.unit.Root().Decl, h.unit.Root().Heir().Decl
		if isRenamed := h.Head.VersionOf(test).Node == nil && h.Base.VersionOf(heir).Node == nil; isRenamed && (d == test || d == heir) {
			return passage{test.Source, heir.Source}
		}
	}
	return at
}

// isEditedInPlace reports whether a case and its twin are of one shape, so that a diff of the two reads well.
func (w *Writer) isEditedInPlace(u *pair.Unit) bool {
	return u.HasOwnTwin() && (u.Row == nil) == (u.Twin.Row == nil) && (u.Parent == nil) == (u.Twin.Parent == nil) && !w.hasStranger(u)
}
