package account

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
	around []ast.Node // outermost first
}

func (p Piece) parent() ast.Node { return p.ancestor(1) }

// ancestor returns the node that many levels above the piece, or nil.
func (p Piece) ancestor(levels int) ast.Node {
	if levels > len(p.around) {
		return nil
	}
	return p.around[len(p.around)-levels]
}

// path returns the piece and what is around it, innermost first.
func (p Piece) path() []ast.Node {
	path := slices.Clone(p.around)
	if p.Node != nil {
		path = append(path, p.Node)
	}
	slices.Reverse(path)
	return path
}

func (p Piece) source(n ast.Node) analyzer.Source { return analyzer.Source{File: p.File, Node: n} }

// An edit is a smallest piece of syntax that was replaced, added, removed or moved.
type edit struct {
	old, new Piece
	moved    bool // it is the same, at another place in its list
	isLast   bool // only additions follow it in its list
}

// A differ compares two syntax trees. It goes through the fields of each node by reflection,
// so that no kind of node can be forgotten, and it enters only what is written differently.
type differ struct {
	old, new Piece
	edits    []edit
}

// diff returns the edits between two pieces of source. Comments and layout are none.
func diff(old, current analyzer.Source) []edit {
	d := differ{old: Piece{Source: old}, new: Piece{Source: current}}
	d.compare(old.Node, current.Node)
	return d.edits
}

func (d *differ) add(old, current ast.Node) *edit {
	d.edits = append(d.edits, edit{old: Piece{d.old.source(old), slices.Clone(d.old.around)}, new: Piece{d.new.source(current), slices.Clone(d.new.around)}})
	return &d.edits[len(d.edits)-1]
}

func (d *differ) compare(old, current ast.Node) {
	switch {
	case old == nil && current == nil:
	case old == nil || current == nil:
		d.add(old, current)
	case bytes.Equal(d.old.source(old).Bytes(), d.new.source(current).Bytes()):
	case !sameForm(old, current):
		d.add(old, current)
	default:
		d.old.around, d.new.around = append(d.old.around, old), append(d.new.around, current)
		d.compareParts(reflect.ValueOf(old).Elem(), reflect.ValueOf(current).Elem())
		d.old.around, d.new.around = d.old.around[:len(d.old.around)-1], d.new.around[:len(d.new.around)-1]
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
	texts := func(p Piece, nodes []ast.Node) [][]byte {
		all := make([][]byte, len(nodes))
		for i, n := range nodes {
			all[i] = p.source(n).Bytes()
		}
		return all
	}
	links := align(texts(d.old, old), texts(d.new, current))
	last := -1 // of the head's nodes that the base had
	taken := make([]bool, len(current))
	for i, link := range links {
		switch {
		case link.to < 0:
			d.add(old[i], nil)
			continue
		case link.moved:
			d.add(old[i], current[link.to]).moved = true
		}
		d.compare(old[i], current[link.to])
		taken[link.to], last = true, max(last, link.to)
	}
	for j, n := range current {
		if !taken[j] {
			d.add(nil, n).isLast = j > last
		}
	}
}
