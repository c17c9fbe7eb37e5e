package check

//go:generate go run wellknown_gen.go

import (
	"go/constant"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
)

// foldStandard gives one form to the ways in which Go and its standard library
// spell a value, or returns nil.
func foldStandard(fun *term.Term, args []*term.Term) *term.Term {
	if len(args) == 0 {
		return nil
	}
	switch first := args[0]; fun.Pkg + "." + fun.Name {
	case "builtin.len":
		return length(first)
	case "builtin.new":
		if first.Op == term.Name {
			first = term.New(term.Struct, first.Name)
		}
		return pointerTo(first)
	case "builtin.append":
		if (first.Op == term.List || first.Op == term.Nil) && !slices.ContainsFunc(args, func(t *term.Term) bool { return t.Name == spread }) {
			return term.New(term.List, first.Name, slices.Concat(first.Args, args[1:])...)
		}
	case "slices.Concat":
		if !slices.ContainsFunc(args, func(t *term.Term) bool { return t.Op != term.List }) {
			var all []*term.Term
			for _, list := range args {
				all = append(all, list.Args...)
			}
			return term.New(term.List, "", all...)
		}
	case "slices.Clone", "maps.Clone", "bytes.Clone":
		return first
	case "slices.Collect", "slices.Sorted":
		if list := collect(first); list != first && list.Op == term.List {
			return list
		}
	case "regexp.MustCompile":
		return first
	case "regexp.QuoteMeta":
		if text, ok := first.Text(); ok {
			return term.NewLiteral(constant.MakeString(regexp.QuoteMeta(text)), first)
		}
	case "fmt.Sprintf":
		return format(first, args[1:])
	case "fmt.Errorf":
		if message := format(first, args[1:]); message != nil {
			return term.New(term.Call, "", term.NewName("errors", "New"), message)
		}
	}
	return nil
}

// collect returns the list that maps.Keys, maps.Values or slices.Values yields.
func collect(sequence *term.Term) *term.Term {
	_, name := sequence.Callee()
	if name != "Keys" && name != "Values" || len(sequence.Args) != 2 {
		return sequence
	}
	table := sequence.Args[1].Origin()
	if table.Op != term.Map {
		if name == "Values" {
			return sequence.Args[1]
		}
		return sequence
	}
	var list []*term.Term
	for _, pair := range table.Args {
		list = append(list, pair.Args[slices.Index([]string{"Values", "Keys"}, name)])
	}
	return term.New(term.List, "", list...)
}

var plainVerb = regexp.MustCompile(`%[sdv]`)

// format reads a format with only plain verbs as a concatenation, or returns nil.
func format(layout *term.Term, args []*term.Term) *term.Term {
	text, ok := layout.Text()
	if !ok || strings.Count(text, "%") != len(args) {
		return nil
	}
	pieces := plainVerb.Split(text, -1)
	if len(pieces) != len(args)+1 {
		return nil
	}
	var result *term.Term
	add := func(t *term.Term) {
		if t.IsNumber() || t.Is(true) || t.Is(false) {
			t = term.NewLiteral(constant.MakeString(t.String()), t)
		}
		if result != nil {
			t = term.Binary(token.ADD, result, t)
		}
		result = t
	}
	for i, piece := range pieces {
		if piece != "" || len(args) == 0 {
			literal := term.String(piece)
			literal.At = layout.At
			add(literal)
		}
		if i < len(args) {
			add(args[i])
		}
	}
	return result
}

func length(t *term.Term) *term.Term {
	if table := tableOf(t); table != nil && t.Op == term.After && table.Op == term.List {
		t = table // a callee cannot change the length of a slice
	}
	return term.Len(t)
}
