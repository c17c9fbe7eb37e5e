package plan

import (
	"go/ast"
	"path"
	"slices"

	"github.com/testguard/testguard/internal/gotool"
)

// A folder is the test side of one package of the base: its tests and its helpers.
type folder struct {
	dir, importPath string
	pieces          []*piece
	declaring       map[string][]*piece // by declaration's key
	mentioning      map[string][]*piece
}

func (p *planner) folder(dir string) *folder {
	if f, ok := p.folders[dir]; ok {
		return f
	}
	f := &folder{dir: dir, importPath: p.base.ImportPath(dir), declaring: map[string][]*piece{}, mentioning: map[string][]*piece{}}
	p.folders[dir] = f
	for _, name := range p.base.code(dir) {
		// Helpers matter only as a way from a changed one to the tests, and they are costly to tell.
		if gotool.IsTest(name) || p.follows != nil && p.follows(name) {
			f.pieces = append(f.pieces, piecesOf(p.base.file(name))...)
		}
	}
	for _, piece := range f.pieces {
		if piece.parent == nil {
			for _, key := range piece.decl.Keys() {
				f.declaring[key] = append(f.declaring[key], piece)
			}
		}
		for name := range piece.mentions {
			f.mentioning[name] = append(f.mentioning[name], piece)
		}
	}
	f.findTests(p.base)
	return f
}

// users returns the pieces of f that may behave differently when p does.
func (f *folder) users(p *piece) []*piece {
	users := slices.Clone(p.children)
	switch d := p.decl; {
	case p.parent != nil:
	case p.registers():
		users = f.suitesOf(p)
	case d.Recv == "":
		for _, name := range d.Names {
			if name != "_" {
				users = slices.Concat(users, f.mentioning[name], f.mentioning[f.importPath+"."+name])
			}
		}
	case d.Test == nil && len(f.declaring[d.Recv]) > 0:
		// An interface or a suite runner can call it wherever its type goes.
		users = append(users, f.declaring[d.Recv]...)
	default:
		users = append(users, f.mentioning["."+d.Names[0]]...)
	}
	return users
}

// suitesOf returns the types that a piece mentions.
func (f *folder) suitesOf(p *piece) (types []*piece) {
	for name := range p.mentions {
		for _, declared := range f.declaring[name] {
			if _, ok := declared.Node.(*ast.TypeSpec); ok {
				types = append(types, declared)
			}
		}
	}
	return types
}

// users also looks in the packages that import a helper.
func (p *planner) users(of *piece) []*piece {
	f := p.folder(path.Dir(of.File.Path))
	users, runsFirst := f.users(of), of.runsFirst(f.pieces)
	if runsFirst {
		users = f.pieces
	}
	if of.File.IsTest() || of.parent != nil {
		return users
	}
	goesWithType := of.decl.Recv != "" && len(f.declaring[of.decl.Recv]) > 0 // A method is then followed through that.
	for _, name := range p.base.importers(f.dir) {
		for _, other := range p.folder(path.Dir(name)).pieces {
			uses := func(key string) bool {
				byName := other.mentions[f.importPath+"."+key] || other.mentions[key] && slices.Contains(other.File.DotImports, f.importPath)
				return byName || other.mentions["."+key] && !goesWithType
			}
			if other.File.Path == name && (runsFirst || slices.ContainsFunc(of.decl.Names, uses)) {
				users = append(slices.Clip(users), other)
			}
		}
	}
	return users
}

// reach returns the pieces from, their users, the users of those, and so on.
func reach(from []*piece, users func(*piece) []*piece) (reached []*piece) {
	seen := map[*piece]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if p := queue[0]; !seen[p] {
			seen[p] = true
			reached, queue = append(reached, p), append(queue, users(p)...)
		}
	}
	return reached
}
