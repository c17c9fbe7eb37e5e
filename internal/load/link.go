package load

import (
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// TestCode implements check.Linker.
func (s *Side) TestCode(from *analyzer.File, key string) *analyzer.Decl {
	var found *analyzer.Decl
	for _, d := range s.declaring(folderKey{path.Dir(from.Path), true}, key) {
		// Of several, one for each build, take the one that goes with from, or else the usual one.
		if d.File.Package == from.Package && d.File.Constraint.Covers(from.Constraint) {
			return d
		}
		if d.File.Package == from.Package && (found == nil || d.File.Constraint.Allows(analyzer.Build{OS: "linux", Arch: "amd64"})) {
			found = d
		}
	}
	return found
}

// Inits implements check.Linker.
func (s *Side) Inits(from *analyzer.File) []*analyzer.Decl {
	var files []*analyzer.File
	for _, d := range s.declaring(folderKey{path.Dir(from.Path), true}, "init") {
		files = append(files, d.File)
	}
	return check.Link(files).Inits(from)
}

// Library implements check.Linker.
func (s *Side) Library(from *analyzer.File, importPath, key string) *analyzer.Decl {
	dir, ok := path.Dir(from.Path), true
	if importPath != "" {
		dir, ok = s.resolve(dir, importPath)
	}
	if !ok {
		return nil
	}
	for _, d := range s.declaring(folderKey{dir, false}, key) {
		return d
	}
	return nil
}

// Methods returns the functions and methods with that name in a folder's files that are not tests.
func (s *Side) Methods(dir, name string) (decls []*analyzer.Decl) {
	for _, f := range s.mayDeclare(folderKey{dir, false}, name) {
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

type declKey struct {
	folderKey
	key string
}

func (s *Side) declaring(folder folderKey, key string) []*analyzer.Decl {
	return s.decls.get(declKey{folder, key}, func() (decls []*analyzer.Decl) {
		receiver, name, isMethod := strings.Cut(key, ".")
		for _, f := range s.mayDeclare(folder, receiver) {
			if isMethod && !slices.Contains(f.names(), term.HashString(name)) {
				continue
			}
			if file, err := f.Outline(); err == nil && file.Lookup(key) != nil {
				decls = append(decls, file.Lookup(key))
			}
		}
		return decls
	})
}

// mayDeclare returns the files of a folder that may declare a name.
func (s *Side) mayDeclare(folder folderKey, name string) (files []*File) {
	hash := term.HashString(name)
	for _, f := range s.folder(folder) {
		if slices.Contains(f.names(), hash) {
			files = append(files, f)
		}
	}
	return files
}
