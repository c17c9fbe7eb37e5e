package prove

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/load"
)

// This file has the rewrites that only reach a value in another way.

// either applies a normal form to both terms, and returns nil if neither has another.
func either(old, current *term.Term, normal func(t *term.Term, inHead bool) *term.Term) (was, is *term.Term) {
	was, is = normal(old, false), normal(current, true)
	if was == nil && is == nil {
		return nil, nil
	}
	return cmp.Or(was, old), cmp.Or(is, current)
}

func (a *attempt) side(head bool) *load.Side {
	if head {
		return a.objects.Head
	}
	return a.objects.Base
}

func method(receiver *term.Term, name string) *term.Term {
	return term.New(term.Call, "", term.New(term.Select, name, receiver))
}

// standardForms reads a recorder's response from the recorder, a buffer as text, WriteString as Write, and an atomic as its value.
func (a *attempt) standardForms(old, current *term.Term) (was, is *term.Term) {
	recorderOf := func(t *term.Term) *term.Term {
		if t.Op != term.Select {
			return nil
		}
		if response := t.Args[0].Origin(); RefOf(response).Name == "Result" && IsStandard(response) {
			return receiverOf(response)
		}
		return nil
	}
	return either(old, current, func(t *term.Term, inHead bool) *term.Term {
		switch recorder, name := recorderOf(t), RefOf(t).Name; {
		case name == "WriteString" && receiverOf(t) != nil && IsStandard(t):
			return t.Rebuilt(append([]*term.Term{term.New(term.Select, "Write", receiverOf(t))}, t.Args[1:]...))
		case recorder != nil && name == "StatusCode":
			return term.New(term.Select, "Code", recorder)
		case recorder != nil && name == "Header":
			return method(recorder, "Header")
		case recorder != nil && name == "Body":
			return term.New(term.Select, "Body", recorder)
		case name == "ReadAll" && onlyReads(t) && len(t.Args) == 2:
			return method(t.Args[1], "String")
		case name == "Load" && len(t.Args) == 1 && receiverOf(t) != nil && a.isAtomicIn(inHead, receiverOf(t)):
			a.SetUpDiffers = true
			return receiverOf(t)
		case name == "Bytes" && receiverOf(t) != nil && (IsStandard(t) || receiverOf(t).Origin().Name == "Buffer"):
			return method(receiverOf(t), "String")
		}
		return nil
	})
}

// isAtomicIn reports whether a field is declared with a type of sync/atomic.
func (a *attempt) isAtomicIn(head bool, field *term.Term) bool {
	found := correspond.Member(a.side(head), RefOf(field))
	if found == nil {
		return false
	}
	declared, isField := found.Node.(*ast.Field)
	return isField && strings.HasPrefix(types.ExprString(declared.Type), "atomic.")
}

// dropCollecting reads a list that a loop appends each element of a sequence to as that sequence.
func (*attempt) dropCollecting(old, current *term.Term) (was, is *term.Term) {
	if a, b := old.Origin(), current.Origin(); a.IsGrown() && b.IsGrown() && isKey(a.Args[len(a.Args)-1]) != isKey(b.Args[len(b.Args)-1]) {
		return nil, nil // the one gathers keys, and the other values
	}
	return either(old, current, func(t *term.Term, _ bool) *term.Term {
		if source := mapSource(t); source != nil {
			return source
		}
		list := t.Origin()
		if !list.IsGrown() || len(tampering(t)) > 0 || list.Op == term.List && len(list.Args) != 1 || list.Op == term.Call && !list.Args[1].Origin().IsBlank() {
			return nil
		}
		switch element := list.Args[len(list.Args)-1]; {
		case element.Op == term.Key:
			return element.Args[0]
		case element.Op == term.Index && element.Args[1].Op == term.Key:
			return element.Args[0]
		}
		return nil
	})
}

// dropIterating compares the maps whose keys or values a loop of the base gathers, and the head has package maps give.
func (*attempt) dropIterating(old, current *term.Term) (was, is *term.Term) {
	pkg, collector := current.Callee()
	if from, _ := old.Callee(); from == "golang.org/x/exp/maps" && pkg == "slices" && collector == "Collect" && len(current.Args) == 2 {
		return old, current.Args[1] // whose Keys and Values gather by themselves
	}
	list := unsorted(old).Origin()
	if pkg != "slices" || len(current.Args) != 2 || !list.IsGrown() || list.Op != term.Call || !list.Args[1].Origin().IsBlank() {
		return nil, nil
	}
	pkg, part := current.Args[1].Callee()
	keepsOrder := collector == "Collect" || collector == "Sorted" && unsorted(old) != old
	if pkg != "maps" || !keepsOrder || len(tampering(unsorted(old))) > 0 {
		return nil, nil
	}
	switch element := list.Args[2]; {
	case part == "Keys" && isKey(element), part == "Values" && element.Op == term.Index && isKey(element.Args[1]):
		return element.Args[0], current.Args[1].Args[1]
	}
	return nil, nil
}

// recordsInField lets a variable that the test's own functions write become a field that came with the change.
func (a *attempt) recordsInField(old, current *term.Term) (was, is *term.Term) {
	if !isState(old) || current.Op != term.Select || !isState(current.Args[0]) || current.Args[0].Origin().Op != term.Struct {
		return nil, nil
	}
	initial := term.Member(current.Args[0].Origin(), current.Name)
	startsAlike := initial.Hash == old.Origin().Hash || old.Op == term.Operator && initial.IsZero()
	a.SetUpDiffers = true
	return settled(startsAlike && a.objects.Came(RefOf(current)) && !a.objects.IsNewInProduction(current.Name), old)
}

// mapSource returns the sequence whose pairs a new map is filled with, by maps.Collect or by a loop that does nothing else to it, or nil.
func mapSource(t *term.Term) *term.Term {
	if pkg, name := t.Callee(); pkg == "maps" && name == "Collect" && len(t.Args) == 2 {
		return t.Args[1]
	}
	effects := builders(t)
	if t.Origin().Op != term.Map || !t.Origin().IsBlank() || len(effects) != 1 || effects[0].Op != term.Pair {
		return nil
	}
	value, key := effects[0].Args[0], effects[0].Args[1]
	if key.Op != term.Key || value.Op != term.Index || value.Args[1] != key || value.Args[0] != key.Args[0] {
		return nil
	}
	return key.Args[0]
}

// generatedField returns x.F if t is x.GetF(), and that method is generated or comes from
// another module. Generators agree on what such a method does, and hand-written ones are unfolded.
func (a *attempt) generatedField(side *load.Side, t *term.Term) *term.Term {
	field, isGetter := strings.CutPrefix(RefOf(t).Name, "Get")
	if !isGetter || receiverOf(t) == nil || len(t.Args) != 1 {
		return nil
	}
	if d := declarationOf(side, t); d != nil && !ast.IsGenerated(d.File.Syntax) {
		return nil
	}
	return term.New(term.Select, field, receiverOf(t))
}

func (a *attempt) dropGetters(old, current *term.Term) (was, is *term.Term) {
	if old.Op == current.Op {
		return nil, nil
	}
	return either(old, current, func(t *term.Term, inHead bool) *term.Term {
		if field := a.generatedField(a.side(inHead), t); field != nil {
			return term.Member(field.Args[0], field.Name)
		}
		return nil
	})
}

// wellKnownEmbedded are the structs that Kubernetes' API conventions have every object embed.
var wellKnownEmbedded = []string{"ObjectMeta", "TypeMeta", "ListMeta"}

// dropEmbedded reads x.Embedded.F as x.F, where the two are one field.
func (a *attempt) dropEmbedded(old, current *term.Term) (was, is *term.Term) {
	if RefOf(old).Name != RefOf(current).Name || !RefOf(old).Member || !RefOf(current).Member {
		return nil, nil
	}
	return either(old, current, func(t *term.Term, inHead bool) *term.Term {
		selector := t
		if t.Op == term.Call {
			selector = t.Args[0]
		}
		if selector.Op != term.Select || selector.Args[0].Op != term.Select || !a.isPromoted(selector.Args[0], inHead, old, current) {
			return nil
		}
		short := selector.Rebuilt(selector.Args[0].Args)
		if t.Op == term.Call {
			return t.Rebuilt(append([]*term.Term{short}, t.Args[1:]...))
		}
		return short
	})
}

func (a *attempt) isPromoted(through *term.Term, inHead bool, old, current *term.Term) bool {
	if slices.Contains(wellKnownEmbedded, through.Name) {
		return true
	}
	if layout := through.Args[0].Origin().Layout; layout != nil { // of a type that the test declares
		isEmbedded := func(field *ast.Field) bool {
			return field.Names == nil && analyzer.TypeName(field.Type) == through.Name
		}
		isShadowed := term.Member(term.NewStruct(layout), RefOf(old).Name).Op != term.Select
		return slices.ContainsFunc(layout.Fields.List, isEmbedded) && !isShadowed && countEmbedded(layout) == 1
	}
	holder := correspond.Member(a.side(inHead), RefOf(through))
	if holder == nil {
		return false
	}
	field, isField := holder.Node.(*ast.Field)
	was, is := correspond.Member(a.objects.Base, RefOf(old)), correspond.Member(a.objects.Head, RefOf(current))
	isOneField := was == nil && is == nil || was != nil && is != nil && was.Owner == is.Owner
	return isField && field.Names == nil && isOneField
}

func countEmbedded(layout *ast.StructType) int {
	return len(slices.DeleteFunc(slices.Clone(layout.Fields.List), func(field *ast.Field) bool { return field.Names != nil }))
}

// asWritten reads a field of a struct that the test wrote, and has only handed over since, as what it wrote there.
func (a *attempt) asWritten(old, current *term.Term) (was, is *term.Term) {
	return either(old, current, func(t *term.Term, _ bool) *term.Term {
		if t.Op != term.Select || t.Args[0].Op != term.After || !t.Args[0].Origin().Sets(t.Name) || len(builders(t.Args[0])) > 0 {
			return nil
		}
		a.SetUpDiffers = true
		return term.Member(t.Args[0].Origin(), t.Name)
	})
}
