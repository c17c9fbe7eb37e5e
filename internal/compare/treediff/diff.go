// Package treediff pairs the declarations of two versions of some Go files, and
// finds the edits between two syntax trees. It passes no judgement on them.
package treediff

import (
	"bytes"
	"go/ast"
	"go/token"
	"reflect"
	"slices"

	"github.com/testguard/testguard/analyzer"
)

// A Piece is one side of an edit. It has no Node if the edit adds or removes the other side's.
type Piece struct {
	analyzer.Source
	Around []ast.Node // outermost first
}

// Parent returns the node that holds the piece, or nil.
func (p Piece) Parent() ast.Node { return p.Ancestor(1) }

// Ancestor returns the node that many levels above the piece, or nil.
func (p Piece) Ancestor(levels int) ast.Node {
	if levels > len(p.Around) {
		return nil
	}
	return p.Around[len(p.Around)-levels]
}

// Path returns the piece and what is around it, innermost first.
func (p Piece) Path() []ast.Node {
	path := slices.Clone(p.Around)
	if p.Node != nil {
		path = append(path, p.Node)
	}
	slices.Reverse(path)
	return path
}

// At returns another node of the piece's file.
func (p Piece) At(n ast.Node) analyzer.Source { return analyzer.Source{File: p.File, Node: n} }

// An Edit is a smallest piece of syntax that was replaced, added, removed or moved.
type Edit struct {
	Old, New Piece
	Moved    bool // it is the same, at another place in its list
	IsLast   bool // only additions follow it in its list
	// List is the old list that gains, loses or moves the piece, and nil for any other edit.
	List []ast.Node
	// Index is the place in List that a piece leaves, or before which it is added or moved.
	Index int
}

// A differ compares two syntax trees. It goes through the fields of each node by reflection,
// so that no kind of node can be forgotten, and it enters only what is written differently.
type differ struct {
	old, new Piece
	label    Label
	edits    []Edit
}

// A Label names the place of a list's element, such as the parameter that an argument is for, or is "".
// Two elements with one label are compared with each other, however unlike they are.
type Label func(analyzer.Source) string

// Diff returns the edits between two pieces of source. Comments and layout are none. The label may be nil.
func Diff(old, current analyzer.Source, label Label) []Edit {
	d := differ{old: Piece{Source: old}, new: Piece{Source: current}, label: label}
	d.compare(old.Node, current.Node)
	return d.edits
}

func (d *differ) add(old, current ast.Node) *Edit {
	d.edits = append(d.edits, Edit{Old: Piece{d.old.At(old), slices.Clone(d.old.Around)}, New: Piece{d.new.At(current), slices.Clone(d.new.Around)}})
	return &d.edits[len(d.edits)-1]
}

func (d *differ) compare(old, current ast.Node) {
	switch {
	case old == nil && current == nil:
	case old == nil || current == nil:
		d.add(old, current)
	case bytes.Equal(d.old.At(old).Bytes(), d.new.At(current).Bytes()):
	case !sameForm(old, current):
		d.add(old, current)
	default:
		d.old.Around, d.new.Around = append(d.old.Around, old), append(d.new.Around, current)
		d.compareParts(reflect.ValueOf(old).Elem(), reflect.ValueOf(current).Elem())
		d.old.Around, d.new.Around = d.old.Around[:len(d.old.Around)-1], d.new.Around[:len(d.new.Around)-1]
	}
}

// meaningfulPlaces are the fields of type token.Pos that say something by being set.
var meaningfulPlaces = []string{"Ellipsis", "Assign"}

// sameForm reports whether two nodes differ in nothing but their children.
func sameForm(old, current ast.Node) bool {
	if a, isLiteral := old.(*ast.BasicLit); isLiteral { // a raw string is the same with CRLF
		b, isLiteral := current.(*ast.BasicLit)
		return isLiteral && a.Value == b.Value
	}
	a, b := reflect.ValueOf(old).Elem(), reflect.ValueOf(current).Elem()
	if a.Type() != b.Type() {
		return false
	}
	for i := range a.NumField() {
		switch x, y := a.Field(i), b.Field(i); {
		case x.Type() == reflect.TypeFor[token.Pos]():
			if x.IsZero() != y.IsZero() && slices.Contains(meaningfulPlaces, a.Type().Field(i).Name) {
				return false
			}
		case x.Kind() == reflect.Int, x.Kind() == reflect.String, x.Kind() == reflect.Bool:
			if !x.Equal(y) {
				return false
			}
		}
	}
	return true
}

func (d *differ) compareParts(a, b reflect.Value) {
	for i := range a.NumField() {
		switch x, y := a.Field(i), b.Field(i); x.Kind() {
		case reflect.Interface, reflect.Pointer:
			d.compare(nodeIn(x), nodeIn(y))
		case reflect.Slice:
			d.compareLists(nodesIn(x), nodesIn(y))
		}
	}
}

func nodeIn(v reflect.Value) ast.Node {
	if v.IsNil() || v.Type() == reflect.TypeFor[*ast.CommentGroup]() {
		return nil
	}
	n, _ := reflect.TypeAssert[ast.Node](v)
	return n
}

func nodesIn(list reflect.Value) []ast.Node {
	nodes := make([]ast.Node, list.Len())
	for i := range nodes {
		nodes[i] = nodeIn(list.Index(i))
	}
	return nodes
}

func (d *differ) compareLists(old, current []ast.Node) {
	links := align(d.texts(d.old, old, d.new, current), d.texts(d.new, current, d.old, old))
	inList := func(was, is ast.Node, index int) *Edit {
		e := d.add(was, is)
		e.List, e.Index = old, index
		return e
	}
	// For each of the head's nodes, how many of the base's precede it.
	preceding := make([]int, len(current)+1)
	for i, link := range links {
		if link.to >= 0 && !link.moved {
			preceding[link.to+1] = i + 1
		}
	}
	for j := range current {
		preceding[j+1] = max(preceding[j+1], preceding[j])
	}
	last := -1 // of the head's nodes that the base had
	taken := make([]bool, len(current))
	for i, link := range links {
		switch {
		case link.to < 0:
			inList(old[i], nil, i)
			continue
		case link.moved:
			inList(old[i], current[link.to], preceding[link.to]).Moved = true
		}
		d.compare(old[i], current[link.to])
		taken[link.to], last = true, max(last, link.to)
	}
	for j, n := range current {
		if !taken[j] {
			inList(nil, n, preceding[j]).IsLast = j > last
		}
	}
}

// texts returns what each of nodes is aligned by: its label if one of the others has that too, or else its source.
func (d *differ) texts(side Piece, nodes []ast.Node, otherSide Piece, others []ast.Node) [][]byte {
	labels := map[string]bool{}
	if d.label != nil {
		for _, n := range others {
			labels[d.label(otherSide.At(n))] = true
		}
		delete(labels, "")
	}
	all := make([][]byte, len(nodes))
	for i, n := range nodes {
		all[i] = side.At(n).Bytes()
		if len(labels) > 0 && labels[d.label(side.At(n))] {
			all[i] = []byte("#" + d.label(side.At(n)))
		}
	}
	return all
}
