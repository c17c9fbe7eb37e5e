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

// firstIn returns the first of the files that has the literal or, if partial is set, a string that contains it.
func (l literal) firstIn(files []*load.File, partial bool) *load.File {
	for i, f := range files {
		if l.countIn(files[i:i+1], partial) > 0 {
			return f
		}
	}
	return nil
}

func (l literal) countIn(files []*load.File, partial bool) (n int) {
	for _, f := range files {
		if !slices.ContainsFunc(l.clues, func(clue string) bool { return bytes.Contains(f.Data, []byte(clue)) }) {
			continue
		}
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(f.Data)), f.Data, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			if l.is(kind, text, partial) {
				n++
			}
		}
	}
	return n
}

func (l literal) is(kind token.Token, text string, partial bool) bool {
	if l.isText() && kind == token.STRING {
		other, own := constant.StringVal(constant.MakeFromLiteral(text, kind, 0)), constant.StringVal(l.value)
		return other == own || partial && strings.Contains(other, own)
	}
	isNumber := kind == token.INT || kind == token.FLOAT
	return !l.isText() && isNumber && constant.Compare(constant.MakeFromLiteral(text, kind, 0), token.EQL, l.value)
}
