package carry

import (
	"context"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/testguard/testguard/internal/compare/treediff"
)

const duration = "time.Duration"

// A value is a literal, an argument or a field's value, on one side of a forced edit.
type value struct {
	treediff.Piece
	edit *Edit
	role role // its own, or that of the value that it is in
	kind token.Token
	text string
}

func (v value) isLiteral() bool { return v.kind != token.ILLEGAL }

// literalKind returns ILLEGAL for what is no literal, and INT for any number.
func literalKind(n ast.Node) token.Token {
	switch n := n.(type) {
	case *ast.UnaryExpr:
		return literalKind(n.X)
	case *ast.Ident:
		if n.Name == "true" || n.Name == "false" {
			return token.IDENT
		}
	case *ast.BasicLit:
		if n.Kind == token.FLOAT {
			return token.INT
		}
		return n.Kind
	}
	return token.ILLEGAL
}

// values returns those in one side of an edit, the outer before the inner.
func (p *Package) values(e *Edit, side treediff.Piece) (found []value) {
	if side.Node == nil {
		return nil
	}
	ast.PreorderStack(side.Node, slices.Clone(side.Around), func(n ast.Node, stack []ast.Node) bool {
		v := value{Piece: treediff.Piece{Source: side.At(n), Around: slices.Clone(stack)}, edit: e, role: p.roles.of(side.At(n)), kind: literalKind(n)}
		if _, isPair := n.(*ast.KeyValueExpr); isPair || v.role.name == "" && !v.isLiteral() {
			return true
		}
		for i := len(stack) - 1; i >= 0 && v.role.name == ""; i-- {
			v.role = p.roles.of(side.At(stack[i]))
		}
		for _, w := range withoutStraySeparators(foreign(v.Bytes())) {
			v.text += w.text
		}
		found = append(found, v)
		return !v.isLiteral()
	})
	return found
}

// exchanged returns the values that the forced edits of a declaration take away, and those that they bring.
func (p *Package) exchanged(d *decl) (lost, gained []value) {
	for _, e := range d.showing() {
		if !e.learned && !e.leavesOut && e.wraps == nil {
			lost, gained = append(lost, p.values(e, e.Old)...), append(gained, p.values(e, e.New)...)
		}
	}
	if len(lost) > 0 { // A value may have gone into a new helper or variable.
		for _, used := range p.visible(d, mentions(d.twin.Node)) {
			if used.isNew && !used.isImport() && used.isPresent() {
				gained = append(gained, p.values(used.edits[0], used.edits[0].New)...)
			}
		}
	}
	// A value that stays is first looked for in its own statement and role.
	for _, isSame := range []func(was, is value) bool{
		func(was, is value) bool { return inOneStatement(was, is) && was.role.name == is.role.name },
		func(was, is value) bool {
			return !slices.ContainsFunc(gained, was.hasRoleOf) && inOneStatement(was, is)
		},
		func(was, _ value) bool { return !slices.ContainsFunc(gained, was.hasRoleOf) },
	} {
		lost = slices.DeleteFunc(lost, func(was value) bool {
			i := slices.IndexFunc(gained, func(is value) bool { return was.text == is.text && isSame(was, is) })
			if i >= 0 {
				gained = slices.Delete(gained, i, i+1)
			}
			return i >= 0
		})
	}
	return lost, gained
}

func inOneStatement(was, is value) bool { return was.edit.statement() == is.edit.statement() }

// hasRoleOf reports whether another value is of the same kind, and for the same parameter or field.
func (v value) hasRoleOf(other value) bool {
	return v.role.isNamesake(other.role) && v.kind == other.kind && v.text != other.text && inOneStatement(v, other)
}

// mayReplace reports whether a new value can be what became of an old one.
func (v value) mayReplace(was value) bool {
	sameRole := v.role.isNamesake(was.role)
	switch {
	case v.role.typ == duration && was.role.typ != duration: // The number has another unit now.
		return false
	case was.isLiteral() && v.isLiteral():
		return v.kind == was.kind && (sameRole || inOneStatement(was, v))
	case was.isLiteral():
		return sameRole && inOneStatement(was, v) && !strings.Contains(v.text, was.text)
	case v.isLiteral(): // A variable's value may have been written out.
		return sameRole && inOneStatement(was, v) && !strings.Contains(v.edit.New.Text(), was.Text())
	}
	return v.role == was.role && sameRole && inOneStatement(was, v)
}

// restoreValues puts back each value that a forced edit replaces without need, as in F(5000) to F(Order{Total: 5001}).
func (p *Package) restoreValues(ctx context.Context) {
	for _, d := range p.decls {
		if d.isNew || slices.ContainsFunc(d.edits, func(e *Edit) bool { return e.within != nil }) {
			continue
		}
		lost, gained := p.exchanged(d)
		var restored []*Edit
		for _, was := range lost {
			if ctx.Err() != nil || slices.ContainsFunc(restored, func(e *Edit) bool { return e.Old.Encloses(was.Source) }) {
				continue
			}
			candidates := slices.DeleteFunc(slices.Clone(gained), func(is value) bool {
				isTaken := func(e *Edit) bool { return e.within != nil && (e.New.Encloses(is.Source) || is.Encloses(e.New.Source)) }
				return !is.mayReplace(was) || slices.ContainsFunc(is.edit.decl.edits, isTaken)
			})
			if e := p.restore(was, candidates); e != nil {
				restored = append(restored, e)
			} else if was.isLiteral() && was.role.isOwn && was.edit.hasSuccessor() {
				was.edit.LosesLiteral = true
			}
		}
	}
}

// hasSuccessor is false for a mere removal, as of a parameter that is gone.
func (e *Edit) hasSuccessor() bool {
	return e.New.Node != nil || slices.ContainsFunc(e.decl.edits, func(other *Edit) bool {
		return other.made && other.Old.Node == nil && other.takesPlaceOf(e)
	})
}

// restore puts an old value in the place of the likeliest candidate where it compiles, or returns nil.
func (p *Package) restore(was value, candidates []value) *Edit {
	unlike := func(is value) []int {
		differs := func(same bool) int { return map[bool]int{false: 1}[same] }
		return []int{differs(is.role.name == was.role.name), differs(is.isLiteral() == was.isLiteral()), differs(inOneStatement(was, is)), levenshtein.ComputeDistance(was.text, is.text)}
	}
	slices.SortStableFunc(candidates, func(a, b value) int { return slices.Compare(unlike(a), unlike(b)) })
	for _, is := range candidates {
		d := is.edit.decl
		e := d.add(treediff.Edit{Old: was.Piece, New: is.Piece})
		if e.within, e.made = is.edit, true; p.undo(e) {
			return e
		}
		d.edits = d.edits[:len(d.edits)-1]
	}
	return nil
}
