package pair

import (
	"slices"

	"github.com/testguard/testguard/analyzer/term"
)

// features returns, sorted, what a case and those within it use: values, functions and fields. They only serve to pair cases.
func (u *Unit) features() []uint64 {
	if u.known != nil {
		return u.known
	}
	var roots []*term.Term
	for part := range u.All() {
		for _, i := range part.Items {
			roots = append(roots, i.Subject, i.Want)
		}
		roots = append(roots, part.Steps...)
	}
	u.known = []uint64{}
	term.Walk(func(t *term.Term) bool {
		_, isText := t.Text()
		switch {
		case t.Op == term.Literal:
			u.known = append(u.known, t.Hash)
		case t.Name != "" && (t.Op == term.Name || t.Op == term.Select || t.Op == term.Struct):
			u.known = append(u.known, term.HashString(t.Name))
		}
		return t.Op != term.Literal || isText
	}, roots...)
	slices.Sort(u.known)
	u.known = slices.Compact(u.known)
	return u.known
}
