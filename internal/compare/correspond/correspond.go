// Package correspond tells which object of the base is which object of the head.
//
// An object is a top-level declaration, a method or a field. It can leave, come
// or change its type only in a changed file, so no other is read. A rename is an
// object that left while another came: two that exist on both sides are never
// each other's rename, however alike their names are.
package correspond

import (
	"go/ast"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
)

// Objects answers for one change. It is safe for concurrent use.
type Objects struct {
	Base, Head *load.Side
	change     change.Change
	files      func() [2][]*load.File // the changed Go files of the base and of the head
	modules    func() []string        // see changedModules

	mu        sync.Mutex
	histories map[string]*history
	declared  map[*load.File]index
}

// New reads nothing yet.
func New(c change.Change, base, head *load.Side) *Objects {
	o := &Objects{Base: base, Head: head, change: c, histories: map[string]*history{}, declared: map[*load.File]index{}}
	o.files, o.modules = sync.OnceValue(o.readChanged), sync.OnceValue(o.changedModules)
	return o
}

// A Ref is a use of a name.
type Ref struct {
	Name   string
	Member bool   // it is a field or a method
	Pkg    string // otherwise its import path, or "" if it has no qualifier
	At     analyzer.Source
}

// RefOf returns the name that a term refers to. A call refers to what it calls.
func RefOf(t *term.Term) Ref {
	at := t.At
	if t.Op == term.Call {
		if call, ok := at.Node.(*ast.CallExpr); ok {
			at.Node = call.Fun
		}
		t = t.Args[0]
	}
	switch t.Op {
	case term.Select, term.Field:
		return Ref{Name: t.Name, Member: true, At: at}
	case term.Name:
		return Ref{Name: t.Name, Pkg: t.Pkg, At: at}
	case term.Struct, term.List, term.Map: // of a type whose package the term does not keep
		return Ref{Name: t.Name}
	}
	return Ref{}
}

// Left reports whether the head no longer has the object that the base refers to, in that place or another.
func (o *Objects) Left(r Ref) bool {
	h := o.historyOf(r.Name)
	old := r.among(h.left, o.Base)
	return old != nil && !slices.ContainsFunc(h.came, func(current *object) bool { return o.isMove(old, current) })
}

// Came reports whether the base did not have the object that the head refers to, in that place or another.
func (o *Objects) Came(r Ref) bool {
	h := o.historyOf(r.Name)
	current := r.among(h.came, o.Head)
	return current != nil && !slices.ContainsFunc(h.left, func(old *object) bool { return o.isMove(old, current) })
}

// isMove reports whether an object that left and one of its name that came are one: in another package, or with a type that was renamed.
func (o *Objects) isMove(old, current *object) bool {
	if old.owner == current.owner || old.owner == "" || current.owner == "" {
		return old.owner == current.owner
	}
	return len(o.historyOf(old.owner).left) > 0 && len(o.historyOf(current.owner).came) > 0
}

// Renamed reports whether the base's object left and the head's, of the same kind, came.
func (o *Objects) Renamed(old, current Ref) bool {
	if !o.Left(old) || !o.Came(current) {
		return false
	}
	was, is := old.among(o.historyOf(old.Name).left, o.Base), current.among(o.historyOf(current.Name).came, o.Head)
	return was.isFunc() == is.isFunc()
}

// Retyped reports whether the object that the base refers to holds or returns another type in the head.
func (o *Objects) Retyped(r Ref) bool {
	return o.isAltered(r, func(old, current *object) bool { return old.results() != current.results() })
}

// Resigned reports whether the function that the base refers to takes other parameters in the head.
func (o *Objects) Resigned(r Ref) bool {
	return o.isAltered(r, func(old, current *object) bool { return old.parameters() != current.parameters() })
}

// LostError reports whether the function that the base refers to returned an error, and no longer does.
func (o *Objects) LostError(r Ref) bool {
	return o.isAltered(r, func(old, current *object) bool { return old.returnsError() && !current.returnsError() })
}

func (o *Objects) isAltered(r Ref, differ func(old, current *object) bool) bool {
	var altered []*object
	for _, pair := range o.historyOf(r.Name).altered {
		if differ(pair[0], pair[1]) {
			altered = append(altered, pair[0])
		}
	}
	return r.among(altered, o.Base) != nil
}

// Same reports whether two top-level names that are spelled alike are one object, perhaps in another place.
func (o *Objects) Same(old, current Ref) bool {
	if old.Name != current.Name {
		return false
	}
	from, wasOurs := old.folders(o.Base)
	to, isOurs := current.folders(o.Head)
	switch h := o.historyOf(old.Name); {
	case unversioned(old.Pkg) == unversioned(current.Pkg):
		return true
	case wasOurs && isOurs && slices.ContainsFunc(from, func(dir string) bool { return slices.Contains(to, dir) }):
		return true // as seen from inside its package and from outside
	case wasOurs:
		return old.among(h.left, o.Base) != nil
	case isOurs && current.among(h.came, o.Head) != nil: // a library's code was taken in
		return true
	}
	return o.isReplaced(old.Pkg, current.Pkg)
}

// Owns reports whether the base's name is the repository's own.
func (o *Objects) Owns(r Ref) bool { _, ours := r.folders(o.Base); return ours }

// folders returns where in the repository a top-level name may be declared.
func (r Ref) folders(side *load.Side) (dirs []string, ours bool) {
	if r.At.File == nil {
		return nil, r.Pkg == ""
	}
	paths := []string{r.Pkg}
	if r.Pkg == "" {
		paths = append(paths, r.At.File.DotImports...)
	}
	for _, importPath := range paths {
		if dir, ok := side.Folder(r.At.File, importPath); ok {
			dirs = append(dirs, dir)
		}
	}
	return dirs, len(dirs) > 0
}

// ofKind returns the objects that are members if r is one, and else the others.
func (r Ref) ofKind(objects []*object) []*object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *object) bool { return (o.owner != "") != r.Member })
}

// among returns the one of the objects, which all have its name, that r refers to, or nil.
// Types are asked only here, so only once a name is known to be at stake.
func (r Ref) among(objects []*object, side *load.Side) *object {
	if objects = r.ofKind(objects); len(objects) == 0 {
		return nil
	}
	refersTo := func(*object) bool { return true } // where nothing tells them apart
	if found := Member(side, r); found != nil {
		refersTo = func(o *object) bool {
			return o.dir() == found.Dir && (found.Owner == "" || strings.HasPrefix(o.owner+".", found.Owner+"."))
		}
	} else if dirs, ours := r.folders(side); !r.Member && (dirs != nil || !ours) {
		refersTo = func(o *object) bool { return slices.Contains(dirs, o.dir()) }
	}
	if i := slices.IndexFunc(objects, refersTo); i >= 0 {
		return objects[i]
	}
	return nil
}

// Declaration returns what declares a name on one side, if the repository's production code does.
func Declaration(side *load.Side, r Ref) *analyzer.Decl {
	if r.At.File == nil || r.Name == "" {
		return nil
	}
	if !r.Member {
		return side.Library(r.At.File, r.Pkg, r.Name)
	}
	if found := Member(side, r); found != nil && found.Decl.Func() != nil && found.Decl.Open() == nil {
		return found.Decl
	}
	return nil
}

// Member returns the field or method that r refers to, if the repository declares it and types can tell.
func Member(side *load.Side, r Ref) *load.Object {
	if _, isSelector := r.At.Node.(*ast.SelectorExpr); isSelector && r.Member {
		if found := side.ObjectOf(r.At); found != nil && found.Name == r.Name {
			return found
		}
	}
	return nil
}

// Successor returns the head's version of a declaration of the base, or nil.
func (o *Objects) Successor(d *analyzer.Decl, name string) *analyzer.Decl {
	if found := o.Head.Find(path.Dir(d.File.Path), d.Recv, name); found != nil && found.Decl.Open() == nil {
		return found.Decl
	}
	return nil
}

// IsNewInProduction reports whether a method or field with that name came in a file that is no test.
func (o *Objects) IsNewInProduction(member string) bool {
	return slices.ContainsFunc(o.historyOf(member).came, (*object).isInProduction)
}

// IsGoneFromProduction reports whether one left such a file.
func (o *Objects) IsGoneFromProduction(member string) bool {
	return slices.ContainsFunc(o.historyOf(member).left, (*object).isInProduction)
}

// IsNewInTests reports whether every field with that name in the changed files came, and in a test file or a package for tests.
func (o *Objects) IsNewInTests(field string) bool {
	h := o.historyOf(field)
	isTheCodes := func(came *object) bool { return came.isInProduction() && !came.servesTests() }
	return len(h.came) > 0 && len(h.left)+len(h.stayed) == 0 && !slices.ContainsFunc(h.came, isTheCodes)
}

// IsInChangedFile reports whether a changed file of the head declares something with that name.
func (o *Objects) IsInChangedFile(name string) bool {
	h := o.historyOf(name)
	return len(h.came)+len(h.stayed) > 0
}

// NowGives reports whether the change has made the base's function or field give a value of just that named type.
func (o *Objects) NowGives(r Ref, typeName string) bool {
	return o.isAltered(r, func(old, current *object) bool { return old.firstType() != typeName && current.firstType() == typeName })
}
