// Package cancel finds the test code that may check something else than before. Most of a change ends here.
//
// Declarations with equal text cancel, and so do Ginkgo's specs, unless they refer to
// one that changed. A function's body is parsed only when it is left, and an unchanged
// file only when it has a name that matters.
package cancel

import (
	"go/ast"
	"sync"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
)

// A Change is a change, less the test code that is the same on both sides.
type Change struct {
	Base, Head *Side
	// Unreadable are the files of which a version could not be parsed. They are in neither side.
	Unreadable []Versions

	files      []change.File
	reading    sync.WaitGroup         // of files that are likely to be asked for
	alone      map[Key]bool           // the helpers that are compared by themselves
	equalSpecs map[*ast.CallExpr]bool // Ginkgo's containers and specs that cancel
	selections map[string]*selection  // by folder
}

// A Side is what is left of the base or the head.
type Side struct {
	*load.Side
	Files      []*analyzer.File // changed test files, and changed files of helpers
	Production []*load.File     // the head's other changed Go files
	Decls      []*analyzer.Decl // that differ, or refer to one that does

	followed map[string]*analyzer.Decl          // see followCounterparts
	byKey    map[Key]*analyzer.Decl             // the same, once needed
	standing map[analyzer.Source]bool           // see Stands
	versions map[*analyzer.Decl]analyzer.Source // see VersionOf
	squashes map[analyzer.Source][]byte         // of declarations

	otherLiterals map[*analyzer.Decl]func() map[uint64]bool // see isEditedLiteral
}

func newRemains(s *load.Side) *Side {
	return &Side{
		Side: s, followed: map[string]*analyzer.Decl{}, standing: map[analyzer.Source]bool{},
		squashes: map[analyzer.Source][]byte{}, versions: map[*analyzer.Decl]analyzer.Source{},
		otherLiterals: map[*analyzer.Decl]func() map[uint64]bool{},
	}
}

// Equal reads the changed test code, and cancels what is equal. The caller must call Close.
func Equal(ch change.Change) *Change {
	base, head := load.Sides(ch)
	c := &Change{
		Base: newRemains(base), Head: newRemains(head), files: ch.Files,
		alone: map[Key]bool{}, equalSpecs: map[*ast.CallExpr]bool{}, selections: map[string]*selection{},
	}
	c.readChanged()
	c.selectDecls()
	c.Base.followCounterparts(c.Head, nil)
	c.Head.followCounterparts(c.Base, c.deletedFiles())
	c.Base.noteOtherLiterals(c.Head)
	c.Head.noteOtherLiterals(c.Base)
	return c
}

// Close waits for the files that are being read ahead.
func (c *Change) Close() { c.reading.Wait() }

// Files returns all the changed files, by path.
func (c *Change) Files() []change.File { return c.files }

// ToExpand returns a declaration of one side, with what lets its expansion leave out the parts that cancel.
func (c *Change) ToExpand(s *Side, d *analyzer.Decl) check.Version {
	return check.Version{Decl: d, Linker: s.Side, Omitted: c.equalSpecs, Followed: s.followed, Identify: c.identify, IsEdited: s.isEditedLiteral}
}

// StandsAlone reports whether a helper is compared by itself, and not through its callers.
func (c *Change) StandsAlone(d *analyzer.Decl) bool { return c.alone[KeyOf(d)] }

// CountTests returns how many tests the side's changed files have.
func (s *Side) CountTests() (tests int) {
	for _, file := range s.Files {
		for _, test := range file.Tests {
			if test.Kind != analyzer.Benchmark {
				tests++
			}
		}
	}
	return tests
}
