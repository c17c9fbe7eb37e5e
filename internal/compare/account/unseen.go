package account

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/finding"
)

// unseenLoss fits an edit that is a loss on the face of it, although the model found none:
// an assertion that is gone, or an expected value that is another.
func (s *sheet) unseenLoss(e edit) outcome {
	if e.Old.Node == nil || e.Moved {
		return outcome{}
	}
	if check.IsComparisonOfCopy(s.Old) {
		return outcome{finding.Stop, finding.AssertionWeakened, "every assertion of this library rests on it, and it is not what it was"}
	}
	if was, is := decodedKey(e.Old), decodedKey(e.New); was != "" && is != "" && was != is {
		return outcome{finding.Stop, finding.ExpectationChanged, "it decodes another key of the result"}
	}
	if isLiteral(e.Old.Node) && isLiteral(e.New.Node) {
		if s.isExpected(e.Old) && s.staysExpected(e) && s.Base.at(e.Old.Source, Proved, OtherSetUp) == nil && !s.isAlsoAnInput(e) && !s.isInNewRow(e) {
			return outcome{finding.Stop, finding.ExpectationChanged, "it has another value for " + cmp.Or(s.expectedName(e.Old), "what it expects")}
		}
		return outcome{}
	}
	if s.expectsAnotherType(e) {
		return outcome{finding.Stop, finding.ExpectationChanged, "it has another type for " + cmp.Or(s.expectedName(e.Old), "what it expects")}
	}
	if statement, ok := e.Old.Node.(*ast.ExprStmt); ok && e.New.Node == nil && s.isUnseenAssertion(e.Old.At(statement.X)) && !s.standsInHead(e.Old.Source) {
		return outcome{finding.Stop, finding.AssertionRemoved, "an assertion is gone"}
	}
	return outcome{}
}

// decodedKey returns the JSON key in a piece that is a field's tag, where the struct is only there for a blank variable to be decoded into.
func decodedKey(p Piece) string {
	tag, isLiteral := p.Node.(*ast.BasicLit)
	if !isLiteral {
		return ""
	}
	field, isField := p.Parent().(*ast.Field)
	variable, isVariable := p.Ancestor(4).(*ast.ValueSpec)
	if !isField || field.Tag != tag || !isVariable || len(variable.Values) > 0 {
		return ""
	}
	text, _ := strconv.Unquote(tag.Value)
	key, _, _ := strings.Cut(reflect.StructTag(text).Get("json"), ",")
	return key
}

// expectsAnotherType reports whether an expected value is converted to another basic type, while it is
// compared through an interface. The model leaves such conversions out, but the comparison sees them.
func (s *sheet) expectsAnotherType(e edit) bool {
	old, current := convertedTo(e.Old), convertedTo(e.New)
	if old == nil || current == nil || types.Identical(old, current) {
		return false
	}
	if assertion, isOperand := e.New.Ancestor(2).(*ast.CallExpr); isOperand {
		return isStrictEquality(e.New.At(assertion)) && slices.ContainsFunc(assertion.Args[1:], func(operand ast.Expr) bool {
			typ := s.Objects.Head.TypeOf(e.New.At(operand))
			return typ != nil && types.IsInterface(typ)
		})
	}
	return s.Base.around(e.Old, Expected) != nil && s.Head.around(e.New, Expected) != nil && s.isAny(s.expectedName(e.Old))
}

// convertedTo returns the predeclared type that a piece names, if it stands for a conversion to that type, or nil.
func convertedTo(p Piece) types.Type {
	id, isName := p.Node.(*ast.Ident)
	if !isName {
		return nil
	}
	call, isCall := p.Parent().(*ast.CallExpr)
	if name, isType := types.Universe.Lookup(id.Name).(*types.TypeName); isType && isCall && call.Fun == p.Node {
		return name.Type()
	}
	return nil
}

func isStrictEquality(assertion analyzer.Source) bool {
	call := assertion.Node.(*ast.CallExpr)
	return check.IsAssertion(assertion.File, call) && slices.Contains([]string{"Equal", "Equalf", "Exactly"}, analyzer.TypeName(call.Fun))
}

// isAny reports whether the head's declaration has a field of that name with the type any.
func (s *sheet) isAny(name string) bool {
	for n := range ast.Preorder(s.New.Node) {
		if field, ok := n.(*ast.Field); ok && slices.ContainsFunc(field.Names, func(id *ast.Ident) bool { return id.Name == name }) {
			spelled := types.ExprString(field.Type)
			return spelled == "any" || spelled == "interface{}"
		}
	}
	return false
}

func isLiteral(n ast.Node) bool {
	id, _ := n.(*ast.Ident)
	_, isBasic := n.(*ast.BasicLit)
	return isBasic || id != nil && (id.Name == "true" || id.Name == "false")
}

// isExpected reports whether a literal is the value of something named like want, or an operand of an assertion that the model did not read.
func (s *sheet) isExpected(p Piece) bool {
	switch parent := p.Parent().(type) {
	case *ast.KeyValueExpr:
		if key, ok := parent.Key.(*ast.Ident); ok && check.SoundsExpected(key.Name) {
			return true
		}
	case *ast.CallExpr:
		if slices.Index(parent.Args, p.Node.(ast.Expr)) <= 2 && s.isUnseenAssertion(p.At(parent)) {
			return true
		}
	}
	isInFunction := func(n ast.Node) bool { _, ok := n.(*ast.FuncLit); return ok }
	column := s.Base.around(p, Expected)
	return column != nil && !slices.ContainsFunc(p.Around, func(n ast.Node) bool { return n.Pos() >= column.from && isInFunction(n) })
}

func (s *sheet) expectedName(p Piece) string {
	if column := s.Base.around(p, Expected); column != nil {
		return column.detail
	}
	if pair, isKeyed := p.Parent().(*ast.KeyValueExpr); isKeyed {
		return analyzer.TypeName(pair.Key)
	}
	return ""
}

// staysExpected is false where the column itself became another, as when wantErr turns from a flag into a text.
func (s *sheet) staysExpected(e edit) bool {
	_, wasFlag := e.Old.Node.(*ast.Ident)
	_, isFlag := e.New.Node.(*ast.Ident)
	was, is := s.Base.around(e.Old, Expected), s.Head.around(e.New, Expected)
	return wasFlag == isFlag && (was == nil || is != nil && is.detail == was.detail)
}

// isInNewRow reports whether the diff held an old expected column, which still stands, against one that a row which is new has.
func (s *sheet) isInNewRow(e edit) bool {
	gain := func(p Piece, marks *Marks) int {
		column := marks.around(p, Expected)
		if column == nil {
			return -1
		}
		text := p.File.Src[column.from-p.File.Syntax.FileStart : column.to-p.File.Syntax.FileStart]
		return bytes.Count(s.New.Bytes(), text) - bytes.Count(s.Old.Bytes(), text)
	}
	return gain(e.Old, s.Base) >= 0 && gain(e.New, s.Head) > 0
}

// isAlsoAnInput reports whether the same replacement is made in something that is not expected.
func (s *sheet) isAlsoAnInput(e edit) bool {
	return slices.ContainsFunc(s.edits, func(other edit) bool {
		if !isLiteral(other.Old.Node) || other.New.Node == nil {
			return false
		}
		return bytes.Equal(other.Old.Bytes(), e.Old.Bytes()) && bytes.Equal(other.New.Bytes(), e.New.Bytes()) && !s.isExpected(other.Old)
	})
}

// isUnseenAssertion reports whether a call is an assertion that the model never reached, or took to be always true without its plainly being so.
func (s *sheet) isUnseenAssertion(at analyzer.Source) bool {
	call, ok := at.Node.(*ast.CallExpr)
	if !ok || len(call.Args) < 2 || !check.IsAssertion(at.File, call) || s.Base.at(at, Check, NoErrorCheck, Incidental) != nil {
		return false
	}
	operands := call.Args[1:min(len(call.Args), 3)]
	textOf := func(n ast.Node) []byte { return analyzer.Source{File: at.File, Node: n}.Bytes() }
	isSelfComparison := len(operands) == 2 && bytes.Equal(textOf(operands[0]), textOf(operands[1]))
	return !isSelfComparison && slices.ContainsFunc(operands, func(x ast.Expr) bool { return !isLiteral(x) }) && !strings.HasPrefix(analyzer.TypeName(call.Fun), "NoError")
}

// standsInHead reports whether a statement that left its place is in the head's changed code as often as it was in the base's.
func (s *sheet) standsInHead(statement analyzer.Source) bool {
	balance := 0
	for _, pair := range s.pairs {
		if pair.Old != nil {
			balance -= bytes.Count(pair.Old.Bytes(), statement.Bytes())
		}
		if pair.New != nil {
			balance += bytes.Count(pair.New.Bytes(), statement.Bytes())
		}
	}
	return balance >= 0
}
