package quality

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
)

// surroundings answers the questions that span a folder, and keeps the answers.
type surroundings struct {
	folder   Folder
	examined map[string][]*analyzer.Decl // by name, and methods other than tests by their receiver's
	uses     map[*analyzer.File]map[string][]*analyzer.Decl
	runners  map[runner]bool
	refers   map[*analyzer.Decl][]*analyzer.Decl
	clues    map[clue]bool
}

// A clue says whether a declaration's own text has what a rule looks for.
type clue struct {
	rule *Rule
	in   *analyzer.Decl
}

func newSurroundings(folder Folder, examined []*analyzer.Decl) *surroundings {
	s := &surroundings{
		folder: folder, uses: map[*analyzer.File]map[string][]*analyzer.Decl{}, runners: map[runner]bool{},
		refers: map[*analyzer.Decl][]*analyzer.Decl{}, clues: map[clue]bool{}, examined: map[string][]*analyzer.Decl{},
	}
	for _, d := range examined {
		for _, name := range d.Names {
			switch {
			case d.Recv == "":
				s.examined[name] = append(s.examined[name], d)
			case d.Test == nil:
				s.examined[d.Recv] = append(s.examined[d.Recv], d)
			}
		}
	}
	return s
}

func (s *surroundings) unit(d *analyzer.Decl) *unit {
	return &unit{Decl: d, surroundings: s, expansion: s.folder.Expanded(d)}
}

// mains returns the folder's TestMain, of which each platform may have its own.
func (s *surroundings) mains() (mains []*analyzer.Decl) {
	for _, file := range s.folder.Mentioning("TestMain") {
		if d := file.Lookup("TestMain"); d != nil {
			mains = append(mains, d)
		}
	}
	return mains
}

// users returns the declarations, in from and in the test files, that may refer to a name of from's package.
func (s *surroundings) users(from *analyzer.File, name string) (users []*analyzer.Decl) {
	files := s.folder.Mentioning(name)
	if !slices.Contains(files, from) {
		files = append(files, from)
	}
	for _, file := range files {
		if file.Package == from.Package || token.IsExported(name) {
			users = append(users, s.usesIn(file)[name]...)
		}
	}
	return users
}

func (s *surroundings) usesIn(file *analyzer.File) map[string][]*analyzer.Decl {
	if s.uses[file] == nil {
		uses := map[string][]*analyzer.Decl{}
		for _, d := range file.Decls {
			for id := range nodes[*ast.Ident](d.Node) {
				users := uses[id.Name]
				isOwnName := d.Func() != nil && id == d.Func().Name
				if isListed := users != nil && users[len(users)-1] == d; !isOwnName && !isListed {
					uses[id.Name] = append(users, d)
				}
			}
		}
		s.uses[file] = uses
	}
	return s.uses[file]
}

// reaches reports whether a test, or any test code that it uses, may have a name
// or a string, with its quotes, that matches. Expanding costs ten times as much
// as parsing, and this spares it for most tests. A rule must always give the same match.
func (u *unit) reaches(match func(word string) bool) bool {
	if isRoot := check.IsRoot(u.Decl); !isRoot || u.expansion != nil { // nothing is left to spare
		return isRoot
	}
	seen := map[*analyzer.Decl]bool{}
	var visit func(*analyzer.Decl) bool
	visit = func(d *analyzer.Decl) bool {
		if seen[d] {
			return false
		}
		seen[d] = true
		found, known := u.clues[clue{u.rule, d}]
		if !known {
			ast.Inspect(d.Node, func(n ast.Node) bool {
				switch n := n.(type) {
				case *ast.Ident:
					found = found || match(n.Name)
				case *ast.BasicLit:
					found = found || n.Kind == token.STRING && match(n.Value)
				}
				return !found
			})
			u.clues[clue{u.rule, d}] = found
		}
		return found || slices.ContainsFunc(u.referredBy(d), visit)
	}
	return visit(u.Decl)
}

// referredBy returns the examined code that a declaration names. A type brings its methods, but for tests.
func (s *surroundings) referredBy(d *analyzer.Decl) []*analyzer.Decl {
	referred, known := s.refers[d]
	if known {
		return referred
	}
	seen := map[string]bool{"_": true}
	for id := range nodes[*ast.Ident](d.Node) {
		if !seen[id.Name] {
			seen[id.Name], referred = true, append(referred, s.examined[id.Name]...)
		}
	}
	s.refers[d] = referred
	return referred
}
