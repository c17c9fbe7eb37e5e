package cancel

import (
	"bytes"
	"cmp"
	"go/ast"
	"maps"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/lazy"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/parallel"
)

// selectDecls finds, folder by folder, the declarations that may check something else than before.
func (c *Change) selectDecls() {
	type folder struct{ base, head []*analyzer.File }
	folders := map[string]*folder{}
	for _, file := range slices.Concat(c.Base.Files, c.Head.Files) {
		folders[file.Dir()] = &folder{}
	}
	for _, file := range c.Base.Files {
		folders[file.Dir()].base = append(folders[file.Dir()].base, file)
	}
	for _, file := range c.Head.Files {
		folders[file.Dir()].head = append(folders[file.Dir()].head, file)
	}
	dirs := slices.Sorted(maps.Keys(folders))
	selections := make([]selection, len(dirs))
	parallel.For(len(dirs), func(i int) {
		f, s := folders[dirs[i]], &selections[i]
		s.contested = contestedImports(slices.Concat(f.base, f.head))
		s.cancel(f.base, f.head)
		s.drop(productionIn(slices.Concat(f.base, f.head)))
		c.followReferences(dirs[i], s, f.head)
		s.cancelSpecs()
		for _, d := range slices.Concat(s.base, s.head) {
			_ = d.Open() // an error here is in both versions
		}
	})
	for i, s := range selections {
		c.selections[dirs[i]] = &selections[i]
		c.Base.Decls, c.Head.Decls = append(c.Base.Decls, s.base...), append(c.Head.Decls, s.head...)
		for _, d := range s.alone {
			c.alone[KeyOf(d)] = true
		}
		for _, node := range s.specs {
			c.equalSpecs[node] = true
		}
	}
}

// A selection divides one folder's declarations.
type selection struct {
	base, head   []*analyzer.Decl
	alone        []*analyzer.Decl    // helpers that are compared by themselves, and not through their callers
	equal        [][2]*analyzer.Decl // in the base and in the head
	specs        []*ast.CallExpr     // that are equal, within declarations that are not
	contested    map[string]bool     // see contestedImports
	changedNames []string            // by which tests reach what changed
}

func (s *selection) cancel(base, head []*analyzer.File) {
	waiting := map[uint64][]*analyzer.Decl{}
	cancelled := map[*analyzer.Decl]bool{}
	for _, file := range head {
		identity := identifier(file, s.contested)
		for _, d := range file.Decls {
			id := identity(d.Bytes())
			waiting[id] = append(waiting[id], d)
		}
	}
	for _, file := range base {
		identity := identifier(file, s.contested)
		for _, d := range file.Decls {
			id := identity(d.Bytes())
			if same := waiting[id]; len(same) > 0 {
				s.equal, cancelled[same[0]], waiting[id] = append(s.equal, [2]*analyzer.Decl{d, same[0]}), true, same[1:]
			} else {
				s.base = append(s.base, d)
			}
		}
	}
	for _, file := range head {
		for _, d := range file.Decls {
			if !cancelled[d] {
				s.head = append(s.head, d)
			}
		}
	}
}

func (s *selection) drop(decls map[*analyzer.Decl]bool) {
	isDropped := func(d *analyzer.Decl) bool { return decls[d] }
	s.base, s.head = slices.DeleteFunc(s.base, isDropped), slices.DeleteFunc(s.head, isDropped)
	s.equal = slices.DeleteFunc(s.equal, func(pair [2]*analyzer.Decl) bool { return decls[pair[0]] })
}

// identify hashes a piece of test code with all that gives it its meaning, or returns 0 if it refers to something that changed.
func (c *Change) identify(source analyzer.Source) uint64 {
	s := cmp.Or(c.selections[source.File.Dir()], &selection{})
	if load.Mentions(source.Bytes(), s.changedNames...) {
		return 0
	}
	return identifier(source.File, s.contested)(source.Bytes())
}

var majorVersion = lazy.Regexp(`/v\d+\b`)

// contestedImports returns the names that do not stand for one package in all of the files.
func contestedImports(files []*analyzer.File) map[string]bool {
	first, contested := map[string]string{}, map[string]bool{}
	for _, file := range files {
		for name, importPath := range file.Imports {
			first[name] = cmp.Or(first[name], importPath)
			contested[name] = contested[name] || first[name] != importPath
		}
	}
	// A variable can take the place of an import.
	for name := range first {
		contested[name] = contested[name] || slices.ContainsFunc(files, func(file *analyzer.File) bool { return file.Lookup(name) != nil })
	}
	return contested
}

// identifier returns a hash for a file's text, which covers all that the file adds to its meaning.
func identifier(file *analyzer.File, contested map[string]bool) func(text []byte) uint64 {
	shared := term.HashString(file.Constraint.String())
	if file.IsTest() {
		shared++
	}
	for _, importPath := range file.DotImports {
		shared += term.HashString(majorVersion().ReplaceAllString(importPath, ""))
	}
	qualifiers, imports := [][]byte{}, []uint64{}
	for name, importPath := range file.Imports {
		if contested[name] {
			qualifiers = append(qualifiers, []byte(name+"."))
			imports = append(imports, term.HashString(name+" "+majorVersion().ReplaceAllString(importPath, "")))
		}
	}
	return func(text []byte) uint64 {
		if bytes.IndexByte(text, '\r') >= 0 {
			text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		}
		id := term.Mix(shared, term.HashBytes(text))
		for j, qualifier := range qualifiers {
			if bytes.Contains(text, qualifier) {
				id += imports[j]
			}
		}
		return id
	}
}
