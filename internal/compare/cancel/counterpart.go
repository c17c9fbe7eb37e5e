package cancel

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file finds, on one side, the version of what the other has.

// A Key names a declaration on either side.
type Key struct{ dir, pkg, key string }

// KeyOf returns the key of d.
func KeyOf(d *analyzer.Decl) Key { return Key{d.File.Dir(), d.File.Package, d.Key()} }

// Selected returns the first declaration with that key among those that are compared, or nil.
func (s *Side) Selected(key Key) *analyzer.Decl {
	if s.byKey == nil {
		s.byKey = map[Key]*analyzer.Decl{}
		for _, d := range slices.Backward(s.Decls) {
			s.byKey[KeyOf(d)] = d
		}
	}
	return s.byKey[key]
}

// IsEdited reports whether a declaration of the head is new, or written otherwise than in the base.
func (c *Change) IsEdited(d *analyzer.Decl) bool {
	return c.Head.Selected(KeyOf(d)) != nil && !c.InBase(d).ReadsAs(d.Source)
}

// InBase returns the base's version of a selected declaration, or the zero Source.
func (c *Change) InBase(d *analyzer.Decl) analyzer.Source {
	if old := c.Base.Selected(KeyOf(d)); old != nil {
		return old.Source
	}
	return analyzer.Source{}
}

// Stands reports whether a piece of the other side stands as often in this side's version of its declaration.
// It is asked once for each case that one cause affects, so it keeps its answers.
func (s *Side) Stands(piece analyzer.Source) bool {
	if piece.Node == nil {
		return false
	}
	if _, known := s.standing[piece]; !known {
		around := piece.NearestDecl()
		version := s.Selected(KeyOf(around))
		if version == nil {
			version = s.TestCode(piece.File, around.Key())
		}
		s.standing[piece] = version != nil && s.occurrences(version, piece) >= max(s.occurrences(around, piece), 1)
	}
	return s.standing[piece]
}

// occurrences returns how often a declaration has a piece of source, however it is spaced.
func (s *Side) occurrences(d *analyzer.Decl, piece analyzer.Source) int {
	if s.squashes[d.Source] == nil {
		s.squashes[d.Source] = d.Squashed()
	}
	return bytes.Count(s.squashes[d.Source], piece.Squashed())
}

// VersionOf returns this side's version of the other's declaration, or the zero Source.
func (s *Side) VersionOf(d *analyzer.Decl) analyzer.Source {
	if _, known := s.versions[d]; !known {
		s.versions[d] = s.findVersion(d)
	}
	return s.versions[d]
}

func (s *Side) findVersion(d *analyzer.Decl) analyzer.Source {
	var namesakes []*analyzer.Decl // Several may be called _ or init.
	for _, file := range s.Files {
		if file.Path == d.File.Path {
			namesakes = sets.Where(file.Decls, func(other *analyzer.Decl) bool {
				isItsVersion := func(own *analyzer.Decl) bool { return own != d && bytes.Equal(own.Bytes(), other.Bytes()) }
				return other.Key() == d.Key() && !slices.ContainsFunc(d.File.Decls, isItsVersion)
			})

		}
	}
	if len(namesakes) == 0 {
		if moved := cmp.Or(s.Selected(KeyOf(d)), s.TestCode(d.File, d.Key())); moved != nil && d.Key() != "_" && d.Key() != "init" {
			return moved.Source
		}
		return analyzer.Source{}
	}
	return slices.MaxFunc(namesakes, func(a, b *analyzer.Decl) int {
		return cmp.Compare(textdiff.Likeness(d.Text(), a.Text()), textdiff.Likeness(d.Text(), b.Text()))
	}).Source
}

// InHead returns the head's version of a changed file, or nil.
func (c *Change) InHead(file *analyzer.File) *analyzer.File {
	if i := slices.IndexFunc(c.Head.Files, func(f *analyzer.File) bool { return f.Path == file.Path }); i >= 0 {
		return c.Head.Files[i]
	}
	return nil
}

// IsOfBase reports whether a changed file is the base's version.
func (c *Change) IsOfBase(file *analyzer.File) bool {
	return slices.Contains(c.Base.Files, file) && !slices.Contains(c.Head.Files, file)
}

// IsNewOrEdited reports whether a declaration of the head has no version in the base, or another.
func (c *Change) IsNewOrEdited(d *analyzer.Decl) bool {
	return !c.Base.VersionOf(d).ReadsAs(d.Source)
}
