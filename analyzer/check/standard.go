package check

//go:generate go run wellknown_gen.go

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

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
	case "builtin.min", "builtin.max":
		for _, next := range args[1:] {
			first = term.Extreme(fun.Name, first, next)
		}
		return first
	case "sync/atomic.LoadInt32", "sync/atomic.LoadInt64", "sync/atomic.LoadUint32", "sync/atomic.LoadUint64":
		return first
	case "strings.CutPrefix", "bytes.CutPrefix", "strings.CutSuffix", "bytes.CutSuffix":
		if end := strings.TrimPrefix(fun.Name, "Cut"); len(args) == 2 {
			return term.New(term.Tuple, "", standardCall(fun.Pkg, "Trim"+end, args...), comparison(term.NewName(fun.Pkg, "Has"+end), nil, args))
		}
	case "regexp.Compile":
		return term.New(term.Tuple, "", first, term.New(term.Result, "last", standardCall(fun.Pkg, fun.Name, args...)))
	case "builtin.new":
		if first.Op == term.Name {
			first = term.New(term.Struct, first.Name)
		}
		return pointerTo(first)
	case "builtin.append":
		if len(args) == 2 && args[1].Name == spread && first.IsBlank() && first.Op != term.Literal { // a copy
			return args[1].Args[0]
		}
		if (first.Op == term.List || first.Op == term.Nil) && !slices.ContainsFunc(args, func(t *term.Term) bool { return t.Name == spread }) {
			return term.Append(first, args[1:]...)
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
		if list := collect(first); list != first && (list.Op == term.List || fun.Name == "Collect" && first.Args[0].Pkg == "slices") {
			return list
		}
	case "strings.SplitSeq", "strings.FieldsSeq", "strings.SplitAfterSeq", "strings.FieldsFuncSeq",
		"bytes.SplitSeq", "bytes.FieldsSeq", "bytes.SplitAfterSeq", "bytes.FieldsFuncSeq":
		eager := strings.TrimSuffix(fun.Name, "Seq")
		return standardCall("slices", "Values", cmp.Or(foldText(eager, args), standardCall(fun.Pkg, eager, args...)))
	case "path.Join", "path/filepath.Join":
		return joinPath(fun, args)
	case "path/filepath.FromSlash": // Constant paths are all read with slashes.
		if _, isText := first.Text(); isText {
			return first
		}
	case "strings.Split", "strings.Fields", "strings.Trim", "strings.TrimSpace":
		return foldText(fun.Name, args)
	case "time.Since":
		return term.New(term.Call, "", term.New(term.Select, "Sub", standardCall("time", "Now")), first)
	case "time.Until":
		return term.New(term.Call, "", term.New(term.Select, "Sub", first), standardCall("time", "Now"))
	case "regexp.MustCompile":
		return first
	case "regexp.MatchString", "regexp.Match":
		if len(args) == 2 {
			return term.New(term.Tuple, "", term.Relate(term.Matches, args[1], first), term.New(term.Result, "1", standardCall(fun.Pkg, fun.Name, args...)))
		}
	case "regexp.QuoteMeta", "net/url.PathEscape", "net/url.QueryEscape":
		if text, ok := first.Text(); ok {
			return term.NewLiteral(constant.MakeString(escapers[fun.Name](text)), first)
		}
	case "strconv.Itoa", "strconv.FormatBool", "fmt.Sprint":
		return format(term.String("%v"), args)
	case "strconv.FormatInt", "strconv.FormatUint":
		if len(args) == 2 && args[1].Hash == term.Int(10).Hash {
			return format(term.String("%v"), args[:1])
		}
	case "encoding/hex.EncodeToString":
		return sprintf([]*term.Term{term.String("%x"), first})
	case "strings.Replace", "bytes.Replace":
		if len(args) == 4 && args[3].Hash == term.Int(-1).Hash {
			return standardCall(fun.Pkg, "ReplaceAll", args[:3]...)
		}
	case "reflect.TypeFor":
		return first
	case "strings.Cut", "bytes.Cut":
		if len(args) == 2 { // its parts are of use only where it finds something
			at, none := standardCall(fun.Pkg, "Index", args...), term.New(term.Nil, "")
			rest := term.Cut(first, term.Binary(token.ADD, at, term.Len(args[1])), none)
			return term.New(term.Tuple, "", term.Cut(first, none, at), rest, term.Relate(term.Contains, first, args[1]))
		}
	case "strings.IndexByte", "bytes.IndexByte":
		if mark, ok := args[len(args)-1].Integer(); ok && mark < utf8.RuneSelf {
			return standardCall(fun.Pkg, "Index", first, term.NewLiteral(constant.MakeString(string(rune(mark))), args[len(args)-1]))
		}
	case "reflect.TypeOf":
		if _, isText := first.Text(); first.Op == term.Literal && (first.Name != "" || isText) {
			return term.NewName("", cmp.Or(first.Name, "string"))
		}
		if literal, ok := first.At.Node.(*ast.CompositeLit); ok && literal.Type != nil && first.IsComposite() {
			return typeTerm(literal.Type)
		}
		if first.Origin().Rank < term.Observed {
			return typeNamed(first)
		}
	case "errors.AsType":
		return term.New(term.Tuple, "", term.Touch(term.New(term.Nil, "")), term.Relate(term.As, args[len(args)-1], first))
	case "fmt.Sprintf", "fmt.Appendf":
		if first.Op == term.Nil && len(args) > 1 {
			return format(args[1], args[2:])
		}
		return cmp.Or(format(first, args[1:]), formatConstants(args))
	case "strings.Repeat":
		text, isText := first.Text()
		if n, ok := args[len(args)-1].Integer(); isText && ok && 0 <= n && n < maxRepeated && n*len(text) < maxRepeated {
			return term.NewLiteral(constant.MakeString(strings.Repeat(text, n)), args...)
		}
	case "fmt.Errorf":
		return standardCall("errors", "New", sprintf(args))
	}
	return nil
}

// joinPath folds each run of constants in a call to Join, or returns nil if there is nothing to fold.
func joinPath(join *term.Term, args []*term.Term) *term.Term {
	parts := []*term.Term{args[0]}
	for _, arg := range args[1:] {
		last := parts[len(parts)-1]
		before, wasText := last.Text()
		if text, isText := arg.Text(); wasText && isText {
			joined := term.NewLiteral(constant.MakeString(path.Join(before, text)), last, arg)
			parts[len(parts)-1], joined.At = joined, arg.At
		} else {
			parts = append(parts, arg)
		}
	}
	switch text, isText := parts[0].Text(); {
	case len(parts) == 1 && isText:
		return term.NewLiteral(constant.MakeString(path.Join(text)), args...)
	case len(parts) < len(args):
		return standardCall(join.Pkg, join.Name, parts...)
	}
	return nil
}

var escapers = map[string]func(string) string{"QuoteMeta": regexp.QuoteMeta, "PathEscape": url.PathEscape, "QueryEscape": url.QueryEscape}

// foldText trims or splits a constant text, which is how a table that is held in one comes to have rows, or returns nil.
func foldText(function string, args []*term.Term) *term.Term {
	whole, isText := args[0].Text()
	mark, markIsText := args[len(args)-1].Text()
	if !isText || !markIsText {
		return nil
	}
	part := func(text string) *term.Term {
		t := term.String(text)
		t.At = args[0].At
		return t
	}
	var pieces []string
	switch function {
	case "Trim":
		return part(strings.Trim(whole, mark))
	case "TrimSpace":
		return part(strings.TrimSpace(whole))
	case "Fields":
		pieces = strings.Fields(whole)
	case "Split":
		pieces = strings.Split(whole, mark)
	default:
		return nil
	}
	list := make([]*term.Term, len(pieces))
	for i, piece := range pieces {
		list[i] = part(piece)
	}
	return term.New(term.List, "", list...)
}

func standardCall(pkg, name string, args ...*term.Term) *term.Term {
	return term.New(term.Call, "", append([]*term.Term{term.NewName(pkg, name)}, args...)...)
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

func sprintf(args []*term.Term) *term.Term {
	if text := cmp.Or(format(args[0], args[1:]), formatConstants(args)); text != nil {
		return text
	}
	return standardCall("fmt", "Sprintf", args...)
}

const maxRepeated = 1 << 12 // bytes

// formatConstants runs Sprintf on texts and whole numbers, or returns nil.
func formatConstants(args []*term.Term) *term.Term {
	var values []any
	for _, arg := range args {
		if text, ok := arg.Text(); ok {
			values = append(values, text)
		} else if n, ok := arg.Integer(); ok && arg.Value.Kind() == constant.Int && arg.Type == nil {
			values = append(values, n)
		} else {
			return nil
		}
	}
	layout, isText := values[0].(string)
	if !isText || wideVerb().MatchString(layout) {
		return nil
	}
	if text := fmt.Sprintf(layout, values[1:]...); !strings.Contains(text, "%!") {
		return term.NewLiteral(constant.MakeString(text), args...)
	}
	return nil
}

// wideVerb matches a verb that prints a type, which terms lack, or that can pad to any length.
var wideVerb = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[^a-zA-Z%]*(T|\*|#|\d{3})`) })

var plainVerbs = strings.NewReplacer("%s", "%v", "%d", "%v", "%t", "%v", "%w", "%v")

// format reads a format with only plain verbs as a concatenation, or returns nil.
func format(layout *term.Term, args []*term.Term) *term.Term {
	text, ok := layout.Text()
	if quoted := strings.Index(text, "%q"); quoted >= 0 { // of a constant, it is %s of another
		if i := strings.Count(text[:quoted], "%"); i < len(args) && args[i].Op == term.Literal {
			args = slices.Clone(args)
			args[i] = term.NewLiteral(constant.MakeString(args[i].String()), args[i])
			rest := term.String(strings.Replace(text, "%q", "%s", 1))
			rest.At = layout.At
			return format(rest, args)
		}
	}
	if !ok || strings.Count(text, "%") != len(args) {
		return nil
	}
	pieces := strings.Split(plainVerbs.Replace(text), "%v")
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
	if table := tableOf(t); table != nil && t.Op == term.After && table.Op == term.List && t.KeepsLength() {
		t = table // a callee cannot change the length of a slice
	}
	return term.Len(t)
}
