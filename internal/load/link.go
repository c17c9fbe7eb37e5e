package load

import (
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
)

// TestCode implements check.Linker.
func (s *Side) TestCode(from *analyzer.File, key string) *analyzer.Decl {
	return opened(choose(from, inPackage(from.Package, s.declaring(folderKey{from.Dir(), true}, key))))
}

// Exported implements check.Exporter.
func (s *Side) Exported(from *analyzer.File, importPath, name string) *analyzer.Decl {
	if dir, ok := s.Folder(from, importPath); !ok || dir != from.Dir() {
		return nil
	}
	return opened(choose(from, inPackage(strings.TrimSuffix(from.Package, "_test"), s.declaring(folderKey{from.Dir(), true}, name))))
}

// Inits implements check.Linker.
func (s *Side) Inits(from *analyzer.File) (inits []*analyzer.Decl) {
	for _, last := range inPackage(from.Package, s.declaring(folderKey{from.Dir(), true}, "init")) {
		for _, d := range last.File.Decls { // a file may have several
			if d.Key() == "init" && d.Open() == nil {
				inits = append(inits, d)
			}
		}
	}
	return inits
}

// Library implements check.Linker.
func (s *Side) Library(from *analyzer.File, importPath, key string) *analyzer.Decl {
	dir, ok := s.Folder(from, importPath)
	if !ok {
		return nil
	}
	return opened(choose(from, s.declaring(folderKey{dir, false}, key)))
}

// Methods returns the functions and methods with that name in a folder's files that are not tests.
func (s *Side) Methods(dir, name string) (decls []*analyzer.Decl) {
	index := s.index(folderKey{dir, false})
	files := slices.Concat(index[keyHash(name)], index[keyHash("."+name)])
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	for _, f := range slices.Compact(files) {
		if file, err := f.Outline(); err == nil {
			for _, d := range file.Decls {
				if d.Func() != nil && d.Names[0] == name && d.Open() == nil {
					decls = append(decls, d)
				}
			}
		}
	}
	return decls
}

// usual is the build that decides between declarations, so that every machine gives the same answer.
var usual = analyzer.Build{OS: "linux", Arch: "amd64"}

// choose takes, of several declarations, one for each build, the one that goes
// with from, or else the usual one. From may be nil.
func choose(from *analyzer.File, decls []*analyzer.Decl) *analyzer.Decl {
	if len(decls) == 0 {
		return nil
	}
	found := decls[0]
	for _, d := range decls {
		if len(decls) > 1 && from != nil && d.File.Constraint.Covers(from.Constraint) {
			return d
		}
		if !found.File.Constraint.Allows(usual) && d.File.Constraint.Allows(usual) {
			found = d
		}
	}
	return found
}

func inPackage(name string, decls []*analyzer.Decl) []*analyzer.Decl {
	return slices.DeleteFunc(decls, func(d *analyzer.Decl) bool { return d.File.Package != name })
}

func opened(d *analyzer.Decl) *analyzer.Decl {
	if d != nil {
		_ = d.Open() // a body that does not parse stays empty
	}
	return d
}

// declaring returns the declarations with that key in a folder, with their bodies not yet opened.
func (s *Side) declaring(folder folderKey, key string) (decls []*analyzer.Decl) {
	for _, f := range s.index(folder)[keyHash(key)] {
		if file, err := f.Outline(); err == nil && file.Peek(key) != nil {
			decls = append(decls, file.Peek(key))
		}
	}
	return decls
}

// index returns, by keyHash, the files of a folder that may declare it.
func (s *Side) index(folder folderKey) map[uint64][]*File {
	return s.indexes.get(folder, func() map[uint64][]*File {
		files, size := s.folder(folder), 0
		for _, f := range files {
			size += len(f.names())
		}
		index := make(map[uint64][]*File, size)
		for i, f := range files {
			for _, hash := range f.names() {
				switch known := index[hash]; {
				case known == nil:
					index[hash] = files[i : i+1 : i+1]
				case known[len(known)-1] != f:
					index[hash] = append(known, f)
				}
			}
		}
		return index
	})
}
