package account

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
)

// A Role is what the model, or the judge, made of a piece of source.
type Role uint8

// The roles.
const (
	Case         Role = iota + 1 // a test, a subtest, a spec or a row
	Label                        // a row's name
	FedLabel                     // a row that gives its name to the code
	Expected                     // a column that is named like want
	Check                        // an assertion, the head of a branch that fails, or a call to a helper that checks
	NoErrorCheck                 // one that only requires a call to succeed
	IdleCheck                    // one that the model takes to be always true
	Incidental                   // a stub's refusal or a wait, which no proof covers
	Proved                       // it changed, and the head's is proved to be as strong
	OtherSetUp                   // a check or an expected value that is kept, but after another set-up
	Noted                        // a note covers it
	Stopped                      // a stop covers it
)

type mark struct {
	from, to token.Pos
	role     Role
	detail   string
}

// Marks are the roles of the source of one side. The zero value has none.
type Marks struct {
	byFile   map[*analyzer.File][]mark
	discards []map[ast.Node]check.Discard
	indexed  map[ast.Node]check.Discard // set once the marks are sorted for use
}

// Add gives a piece of source a role. The zero Source is passed over.
func (m *Marks) Add(at analyzer.Source, role Role, detail string) {
	if at.Node == nil {
		return
	}
	if m.byFile == nil {
		m.byFile = map[*analyzer.File][]mark{}
	}
	m.byFile[at.File] = append(m.byFile[at.File], mark{at.Node.Pos(), at.Node.End(), role, detail})
}

// Discard takes in what an expansion left out on purpose.
func (m *Marks) Discard(nodes map[ast.Node]check.Discard) { m.discards = append(m.discards, nodes) }

// Merge takes in the marks of another expansion.
func (m *Marks) Merge(other Marks) {
	if m.byFile == nil {
		m.byFile = map[*analyzer.File][]mark{}
	}
	for file, marks := range other.byFile {
		m.byFile[file] = append(m.byFile[file], marks...)
	}
	m.discards = append(m.discards, other.discards...)
}

func (m *Marks) index() {
	if m.indexed != nil {
		return
	}
	m.indexed = map[ast.Node]check.Discard{}
	for _, nodes := range m.discards {
		for n, why := range nodes {
			m.indexed[n] = why
		}
	}
	for file, marks := range m.byFile {
		slices.SortFunc(marks, func(a, b mark) int {
			return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to), cmp.Compare(a.role, b.role), cmp.Compare(a.detail, b.detail))
		})
		m.byFile[file] = slices.Compact(marks)
	}
}

// find returns the first mark that starts between two positions and has one of the roles, or nil.
func (m *Marks) find(file *analyzer.File, from, to token.Pos, reaches token.Pos, roles []Role) *mark {
	m.index()
	marks := m.byFile[file]
	i, _ := slices.BinarySearchFunc(marks, from, func(m mark, pos token.Pos) int { return cmp.Compare(m.from, pos) })
	for ; i < len(marks) && marks[i].from <= to; i++ {
		if marks[i].to >= reaches && slices.Contains(roles, marks[i].role) {
			return &marks[i]
		}
	}
	return nil
}

// at returns a mark that starts where a piece of source does.
func (m *Marks) at(s analyzer.Source, roles ...Role) *mark {
	if s.Node == nil {
		return nil
	}
	return m.find(s.File, s.Node.Pos(), s.Node.Pos(), token.NoPos, roles)
}

// within returns a mark that starts inside a piece of source.
func (m *Marks) within(s analyzer.Source, roles ...Role) *mark {
	if s.Node == nil {
		return nil
	}
	return m.find(s.File, s.Node.Pos(), s.Node.End()-1, token.NoPos, roles)
}

// around returns the innermost mark that holds a piece, or the place where the other side has one.
func (m *Marks) around(p Piece, roles ...Role) *mark {
	path := p.Path()
	for _, n := range path {
		if found := m.find(p.File, n.Pos(), n.Pos(), path[0].End(), roles); found != nil {
			return found
		}
	}
	return nil
}

// discardOf returns why the model left out a piece, and the whole of what it left out.
func (m *Marks) discardOf(p Piece) (check.Discard, analyzer.Source) {
	m.index()
	path := p.Path()
	if statement, ok := p.Node.(*ast.ExprStmt); ok {
		path = append(path, statement.X)
	}
	for _, n := range path {
		if why := m.indexed[n]; why != 0 {
			return why, p.At(n)
		}
	}
	return 0, analyzer.Source{}
}
