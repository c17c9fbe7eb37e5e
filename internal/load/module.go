package load

import (
	"path"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
)

// A Module is the innermost module around a folder. Its Root is "" when there is none.
type Module struct {
	analyzer.Module
	Root string
}

// Module returns the module that dir is in.
func (s *Side) Module(dir string) Module {
	return s.modules.get(dir, func() Module {
		name := path.Join(dir, "go.mod")
		blob, err := change.ReadFile(s.tree, name)
		s.note(err)
		if entry, _ := change.Find(s.tree, name); entry.Kind == change.Regular {
			// A go.mod that does not parse still marks a module, and fails the build by itself.
			module, _ := analyzer.ParseModule(name, blob.Data)
			return Module{module, dir}
		}
		if dir == "." {
			return Module{}
		}
		return s.Module(path.Dir(dir))
	})
}

// Hides reports whether the module's ignore lines keep dir out of ./...
func (m Module) Hides(dir string) bool { return m.Ignores(strings.TrimPrefix(dir, m.Root+"/")) }

// resolve finds an import path in the module around dir, or in one around that.
func (s *Side) resolve(dir, importPath string) (string, bool) {
	for {
		m := s.Module(dir)
		if rest, ok := strings.CutPrefix(importPath+"/", m.Path+"/"); ok && m.Path != "" {
			return path.Join(m.Root, rest), true
		}
		if m.Root == "" || m.Root == "." {
			return "", false
		}
		dir = path.Dir(m.Root)
	}
}

// Owns reports whether an import path, as seen from a file, is a package of the repository.
func (s *Side) Owns(from *analyzer.File, importPath string) bool {
	_, ok := s.resolve(path.Dir(from.Path), importPath)
	return ok || importPath == ""
}

// TestsBelow calls visit for each folder at or below dir that has test files, until it returns false.
func (s *Side) TestsBelow(dir string, visit func(dir string) bool) bool {
	visited := false
	for _, entry := range s.List(dir) {
		switch {
		case entry.Kind == change.Dir && analyzer.IsVisible(entry.Path+"/x"):
			if !s.TestsBelow(entry.Path, visit) {
				return false
			}
		case !visited && analyzer.IsTestFile(entry.Path):
			if visited = true; !visit(dir) {
				return false
			}
		}
	}
	return true
}
