package aware

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/constant"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/load"
)

// A literal is a string or a number, without its sign.
type literal struct {
	value constant.Value
	// clues are texts of which a file that has the literal holds one. Most files are spared scanning.
	clues []string
}

// literalAt returns the value of an expression that is made of literals alone, such as 1 << 40.
func literalAt(at analyzer.Source) (literal, bool) {
	var value constant.Value
	switch n := at.Node.(type) {
	case *ast.BasicLit:
		if n.Kind != token.CHAR {
			value = constant.MakeFromLiteral(n.Value, n.Kind, 0)
		}
	case *ast.BinaryExpr:
		if !isConstant(n) {
			return literal{}, false
		}
		folded, _ := types.Eval(token.NewFileSet(), nil, token.NoPos, at.Text()) // what does not fold has no value
		value = folded.Value
	}
	switch {
	case value == nil:
		return literal{}, false
	case value.Kind() == constant.Int:
		digits := value.ExactString()
		grouped := digits
		for i := len(digits) - 3; i > 0; i -= 3 {
			grouped = grouped[:i] + "_" + grouped[i:]
		}
		hex := fmt.Sprintf("%x", constant.Val(value))
		return literal{value, []string{digits, grouped, "x" + hex, "x" + strings.ToUpper(hex), at.Text()}}, true
	case value.Kind() != constant.String:
		return literal{value, []string{value.String(), at.Text()}}, true
	}
	// However a string is quoted, what needs no escape is written as it is.
	plain := strings.FieldsFunc(constant.StringVal(value), func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune("\\\"`", r) })
	return literal{value, []string{slices.MaxFunc(append(plain, ""), func(a, b string) int { return len(a) - len(b) })}}, true
}

// isConstant reports whether x is made of literals alone.
func isConstant(x ast.Expr) bool {
	if binary, ok := ast.Unparen(x).(*ast.BinaryExpr); ok {
		return isConstant(binary.Y) && isConstant(binary.X)
	}
	_, ok := ast.Unparen(x).(*ast.BasicLit)
	return ok
}

func (l literal) isText() bool { return l.value.Kind() == constant.String }

// Below these sizes a literal is in two places by chance. The small numbers are lengths, characters and status codes.
const (
	minText   = 4
	minWord   = 8 // of letters in one case
	minNumber = 600
	minDigits = 3 // of a fraction, from the first that is not zero
)

func (l literal) isDistinctive() bool {
	if l.isText() {
		text := constant.StringVal(l.value)
		isWord := strings.TrimFunc(text, unicode.IsLower) == "" || strings.TrimFunc(text, unicode.IsUpper) == ""
		return len(text) >= minWord || len(text) >= minText && !isWord
	}
	if whole := constant.ToInt(l.value); whole.Kind() == constant.Int {
		return constant.Compare(whole, token.GEQ, constant.MakeInt64(minNumber))
	}
	return l.value.Kind() == constant.Float && len(strings.TrimLeft(strings.Replace(l.value.String(), ".", "", 1), "0")) >= minDigits
}

// literals are those of one file, counted by their exact values.
type literals struct {
	counts map[string]int
	texts  []string
}

func (c *comparison) literalsIn(f *load.File) *literals {
	if c.literals[f] != nil {
		return c.literals[f]
	}
	all := &literals{counts: map[string]int{}}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(f.Data)), f.Data, nil, 0)
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		if kind != token.STRING && kind != token.INT && kind != token.FLOAT {
			continue
		}
		value := constant.MakeFromLiteral(text, kind, 0)
		if all.counts[value.ExactString()]++; value.Kind() == constant.String {
			all.texts = append(all.texts, constant.StringVal(value))
		}
	}
	c.literals[f] = all
	return all
}

// firstWith returns the first of the files that has the literal or, if partial is set, a string that contains it.
func (c *comparison) firstWith(l literal, files []*load.File, partial bool) *load.File {
	for _, f := range files {
		if c.count(l, []*load.File{f}, partial) > 0 {
			return f
		}
	}
	return nil
}

// A search of a file's bytes spares most files a scan, which pays only after about this many.
const manySearches = 20

// count returns how often the files have a literal, or with partial a text that holds it.
func (c *comparison) count(l literal, files []*load.File, partial bool) (n int) {
	for _, f := range files {
		hasClue := func(clue string) bool { return bytes.Contains(f.Data, []byte(clue)) }
		switch c.searches[f]++; {
		case c.searches[f] < manySearches && !slices.ContainsFunc(l.clues, hasClue):
		case partial && l.isText():
			own := constant.StringVal(l.value)
			for _, text := range c.literalsIn(f).texts {
				if strings.Contains(text, own) {
					n++
				}
			}
		default:
			n += c.literalsIn(f).counts[l.value.ExactString()]
		}
	}
	return n
}

// wasPutTogether reports whether the changed production code had a text as a sum of literals and named ones.
func (c *comparison) wasPutTogether(text string) bool {
	for _, f := range c.old {
		if c.outline(f) == nil {
			continue
		}
		for _, d := range c.outline(f).Decls {
			if !bytes.Contains(d.Bytes(), []byte("+")) || d.Open() != nil {
				continue
			}
			for n := range ast.Preorder(d.Node) {
				if sum, ok := n.(*ast.BinaryExpr); ok && strings.Contains(c.oldText(d.File, sum, maxNames), text) {
					return true
				}
			}
		}
	}
	return false
}

// unknownText stands for a part of a string that only a run can tell.
const unknownText = "\x00\xff"

// oldText folds a string of the base, through at most so many top-level names.
func (c *comparison) oldText(file *analyzer.File, x ast.Expr, names int) string {
	switch x := ast.Unparen(x).(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(x.Value); err == nil {
			return text
		}
	case *ast.BinaryExpr:
		if x.Op == token.ADD {
			return c.oldText(file, x.X, names) + c.oldText(file, x.Y, names)
		}
	default:
		if o := c.base.ObjectOf(analyzer.Source{File: file, Node: x}); o != nil && names > 0 {
			if spec, ok := o.Node.(*ast.ValueSpec); ok && len(spec.Names) == 1 && len(spec.Values) == 1 {
				return c.oldText(o.Decl.File, spec.Values[0], names-1)
			}
		}
	}
	return unknownText
}
