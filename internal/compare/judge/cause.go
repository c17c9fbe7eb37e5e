package judge

import (
	"bytes"
	"go/token"
	"slices"
	"sort"

	"github.com/testguard/testguard/analyzer/check"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/load"
)

// isInBase reports whether a piece of the head stands as often in the base's version of its declaration.
func (c *comparison) isInBase(s analyzer.Source) bool {
	return s.Node != nil && stands(s, declAround(s), c.base)
}

// isInHead reports whether a piece of the base still stands as often in the head's version of its declaration.
func (c *comparison) isInHead(s analyzer.Source, u *unit) bool {
	return u.root().twin != nil && stands(s, declAround(s), c.head)
}

// stands is asked once for each case that one cause affects, so it keeps its answers.
func stands(s analyzer.Source, around *analyzer.Decl, other *side) bool {
	if _, known := other.standing[s]; !known {
		other.standing[s] = standsAsOften(s, around, other)
	}
	return other.standing[s]
}

func standsAsOften(s analyzer.Source, around *analyzer.Decl, other *side) bool {
	version := other.selected(keyOf(around))
	if version == nil {
		version = other.TestCode(s.File, around.Key())
	}
	return version != nil && other.occurrences(version, s) > 0 && other.occurrences(version, s) >= other.occurrences(around, s)
}

// occurrences returns how often a declaration has a piece of source, however it is spaced.
func (s *side) occurrences(d *analyzer.Decl, piece analyzer.Source) int {
	if s.squashes[d.Source] == nil {
		s.squashes[d.Source] = squash(d.Source)
	}
	return bytes.Count(s.squashes[d.Source], squash(piece))
}

// selected returns the first declaration with that key among those that are compared, or nil.
func (s *side) selected(key helperKey) *analyzer.Decl {
	if s.byKey == nil {
		s.byKey = map[helperKey]*analyzer.Decl{}
		for _, d := range slices.Backward(s.decls) {
			s.byKey[keyOf(d)] = d
		}
	}
	return s.byKey[key]
}

// showEdit makes a loss whose own text is unchanged show the edit that caused
// it: to its test, or else to the test code that the test uses.
func (c *comparison) showEdit(l *loss) {
	test := l.unit.root()
	if test.edit == nil {
		test.edit = &shownEdit{}
		if test.twin != nil && squashed(test.At) != squashed(test.twin.At) {
			test.edit = newShownEdit(test.At, test.twin.At)
		}
	}
	edit := test.edit
	if edit.at.Node == nil && test.twin != nil {
		edit = newShownEdit(c.editedSupport(test, l.at))
	}
	if edit.at.Node != nil {
		l.own, l.content = l.at, l.content+l.before+l.after
		l.at, l.old, l.before, l.after = edit.at, edit.old, edit.before, edit.after
	}
}

// A shownEdit is the edit to a whole declaration or test, which any number of losses may show.
type shownEdit struct {
	at, old       analyzer.Source
	before, after string
}

func newShownEdit(old, current analyzer.Source) *shownEdit {
	if current.Node == nil {
		return &shownEdit{}
	}
	return &shownEdit{firstDifference(old, current), old, old.Text(), current.Text()}
}

// editedSupport returns a changed declaration that is no test: the one around the loss, or else preferably one that the test names.
func (c *comparison) editedSupport(test *unit, at analyzer.Source) (old, current analyzer.Source) {
	if at.Node != nil && !test.Decl.Encloses(at) {
		if d := c.editedAround(at); d != nil {
			return c.inBase(d), d.Source
		}
	}
	if test.Kind == analyzer.Spec && test.twin != nil && squashed(test.Decl.Source) != squashed(test.twin.Decl.Source) {
		return test.Decl.Source, test.twin.Decl.Source // its hooks
	}
	if c.edited == nil {
		c.edited = slices.DeleteFunc(append([]*analyzer.Decl{}, c.head.decls...), func(d *analyzer.Decl) bool {
			return d.Test != nil || check.IsRoot(d) && !isStartup(d) || !c.isEdited(d)
		})
	}
	for _, d := range c.edited {
		if (dirOf(d.File) == test.dir || !d.File.IsTest()) && (current.Node == nil || load.Mentions(test.Decl.Bytes(), d.Names...)) {
			old, current = c.inBase(d), d.Source
		}
	}
	return old, current
}

// editedAround returns the head's version of the declaration around a place, if that is edited and no test.
func (c *comparison) editedAround(at analyzer.Source) *analyzer.Decl {
	if at.Node == nil || len(at.File.Decls) == 0 {
		return nil
	}
	if d := c.head.selected(keyOf(declAround(at))); d != nil && !check.IsRoot(d) && c.isEdited(d) {
		return d
	}
	return nil
}

// isEdited reports whether a declaration of the head is new, or written otherwise than in the base.
func (c *comparison) isEdited(d *analyzer.Decl) bool {
	return c.head.selected(keyOf(d)) != nil && squashed(c.inBase(d)) != squashed(d.Source)
}

// inBase returns the base's version of a selected declaration, or the zero Source.
func (c *comparison) inBase(d *analyzer.Decl) analyzer.Source {
	if old := c.base.selected(keyOf(d)); old != nil {
		return old.Source
	}
	return analyzer.Source{}
}

// point is a place in a file, as a node.
type point token.Pos

func (p point) Pos() token.Pos { return token.Pos(p) }
func (p point) End() token.Pos { return token.Pos(p) }

func firstDifference(old, current analyzer.Source) analyzer.Source {
	i := 0
	if old.Node != nil {
		for a, b := old.Bytes(), current.Bytes(); i < len(a) && i < len(b)-1 && a[i] == b[i]; {
			i++
		}
	}
	return analyzer.Source{File: current.File, Node: point(current.Node.Pos() + token.Pos(i))}
}

func declAround(s analyzer.Source) *analyzer.Decl {
	decls := s.File.Decls
	after := sort.Search(len(decls), func(i int) bool { return decls[i].Node.Pos() > s.Node.Pos() })
	return decls[max(after-1, 0)]
}
