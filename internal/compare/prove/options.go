package prove

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/correspond"
)

// This file compares the options of go-cmp that loosen two comparisons.

// alignOptions puts the base's options in place of those of the head that loosen no more than they do.
func (a *attempt) alignOptions(old, current []*term.Term) (aligned []*term.Term) {
	for _, option := range current {
		if option = a.withoutNewFields(option); option == nil {
			continue
		}
		loosensNoMore := func(had *term.Term) bool {
			isGain := func(d Difference) bool { return d.New != nil }
			return RefOf(had).Name == RefOf(option).Name && (ignoresNoMore(had, option) || !slices.ContainsFunc(a.differences(had, option), isGain))
		}
		if i := slices.IndexFunc(old, loosensNoMore); i >= 0 {
			option = old[i]
		}
		aligned = append(aligned, option)
	}
	return aligned
}

// ignoresNoMore reports whether an option that lists what to ignore has, in any order, only entries that the base's had.
func ignoresNoMore(had, option *term.Term) bool {
	isNew := func(entry *term.Term) bool {
		return !slices.ContainsFunc(had.Args, func(old *term.Term) bool { return old.Hash == entry.Hash })
	}
	return option.Op == term.Call && strings.HasPrefix(RefOf(option).Name, "Ignore") && !slices.ContainsFunc(option.Args, isNew)
}

// withoutNewFields returns an option without the entries that only ignore what the base's types did not have, or nil if that is all of them.
func (a *attempt) withoutNewFields(option *term.Term) *term.Term {
	var isNew func(entry *term.Term) bool
	first := 1 // of the entries
	switch pkg, name := option.Callee(); {
	case !strings.HasSuffix(pkg, "/cmpopts") || len(option.Args) < 2:
		return option
	case name == "IgnoreUnexported":
		isNew = func(typ *term.Term) bool {
			return a.lackedFields(typ, func(field string) bool { return !ast.IsExported(field) })
		}
	case name == "IgnoreFields":
		first, isNew = 2, func(entry *term.Term) bool {
			name, _ := entry.Text()
			return a.objects.Came(correspond.Ref{Name: name, Member: true}) && a.lackedFields(option.Args[1], func(field string) bool { return field == name })
		}
	default:
		return option
	}
	kept := slices.DeleteFunc(slices.Clone(option.Args[first:]), func(entry *term.Term) bool { return isNew(entry) && a.use(newField) })
	if len(kept) == 0 {
		return nil
	}
	return option.Rebuilt(slices.Concat(option.Args[:first], kept))
}

// lackedFields reports whether the type of a literal was a struct in the base, in which no field passed a test and none was embedded.
func (a *attempt) lackedFields(literal *term.Term, test func(field string) bool) bool {
	written, isLiteral := literal.At.Node.(*ast.CompositeLit)
	if !isLiteral {
		return false
	}
	typ := a.objects.Head.ObjectOf(analyzer.Source{File: literal.At.File, Node: written.Type})
	if typ != nil {
		typ = a.objects.Base.Find(typ.Dir, "", typ.Name)
	}
	if typ == nil {
		return false
	}
	spec, isType := typ.Node.(*ast.TypeSpec)
	if !isType {
		return false
	}
	layout, isStruct := spec.Type.(*ast.StructType)
	return isStruct && !slices.ContainsFunc(layout.Fields.List, func(field *ast.Field) bool {
		return field.Names == nil || slices.ContainsFunc(field.Names, func(id *ast.Ident) bool { return test(id.Name) })
	})
}
