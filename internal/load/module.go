package load

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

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
		if entry := s.Entry(path.Join(dir, "go.mod")); entry.Kind == change.Regular {
			return Module{s.Read(entry)[0].module(), dir}
		}
		if dir == path.Dir(dir) {
			return Module{}
		}
		return s.Module(path.Dir(dir))
	})
}

// GoVersion implements check.Versioner.
func (s *Side) GoVersion(of *analyzer.File) string { return s.Module(path.Dir(of.Path)).Go }

// IsBuilt reports whether ./... reaches a path, from the root or from a module in a folder such as .tools or _examples.
// A module under testdata or vendor is a fixture or a copy.
func (s *Side) IsBuilt(name string) bool {
	if analyzer.IsVisible(name) {
		return true
	}
	root := s.Module(path.Dir(name)).Root
	isOwn := !slices.ContainsFunc(strings.Split(root, "/"), func(part string) bool { return part == "testdata" || part == "vendor" })
	return isOwn && analyzer.IsVisible(strings.TrimPrefix(name, root+"/"))
}

// Hides reports whether the module's ignore lines keep dir out of ./...
func (m Module) Hides(dir string) bool { return m.Ignores(strings.TrimPrefix(dir, m.Root+"/")) }

// ImportPath returns the import path of the package in dir, or "" outside any module.
func (s *Side) ImportPath(dir string) string {
	switch m := s.Module(dir); m.Root {
	case "":
		return ""
	case ".":
		return path.Join(m.Path, dir)
	default:
		return m.Path + dir[len(m.Root):]
	}
}

// Folder returns the folder that an import path names, as seen from a file,
// if it is in the repository. The path "" names the file's own package.
func (s *Side) Folder(from *analyzer.File, importPath string) (dir string, ok bool) {
	if importPath == "" {
		return from.Dir(), true
	}
	roots := s.modulesSeenFrom(from.Dir())
	for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
		if root, ok := roots[module]; ok {
			return s.below(root, importPath[len(module):], importPath), true
		}
	}
	// Without a module's path to go by, an external test still imports its own package by name.
	module := s.Module(from.Dir()).Path
	if name, isExternal := strings.CutSuffix(from.Package, "_test"); isExternal && from.Imports[name] == importPath && (module == "" || module == "std") {
		return from.Dir(), true
	}
	return "", false
}

// below returns the folder rest of the module at root, unless a module on the
// way there has the package elsewhere, as one whose path ends in a version does.
func (s *Side) below(root, rest, importPath string) string {
	dir := path.Join(root, rest)
	if !strings.Contains(rest, "/v") {
		return dir
	}
	nested := s.Module(dir)
	if rest, ok := strings.CutPrefix(importPath+"/", nested.Path+"/"); ok {
		return path.Join(nested.Root, rest)
	}
	return dir
}

// modulesSeenFrom returns, by path, the roots of the modules around dir, of
// those that their replace lines name, and of those in a workspace around it.
func (s *Side) modulesSeenFrom(dir string) map[string]string {
	return s.roots.get(dir, func() map[string]string {
		roots := map[string]string{}
		if dir != path.Dir(dir) {
			maps.Copy(roots, s.modulesSeenFrom(path.Dir(dir)))
		}
		add := func(module, relative string) {
			if root := path.Join(dir, relative); !path.IsAbs(relative) && !strings.HasPrefix(root+"/", "../") {
				if module == "" {
					module = s.Module(root).Path
				}
				roots[module] = root
			}
		}
		if m := s.Module(dir); m.Root == dir {
			for module, relative := range m.Replaced {
				add(module, relative)
			}
			roots[m.Path] = dir
		}
		if entry := s.Entry(path.Join(dir, "go.work")); entry.Kind == change.Regular {
			addWorkspace(s.Blobs(entry)[0].Data, add)
		}
		return roots
	})
}

// addWorkspace adds the folders that a go.work names, with their modules' paths where it gives them.
func addWorkspace(data []byte, add func(module, relative string)) {
	work, err := modfile.ParseWork("go.work", data, nil)
	if err != nil {
		return // it fails the build by itself
	}
	for _, line := range work.Replace {
		if line.New.Version == "" {
			add(line.Old.Path, line.New.Path)
		}
	}
	for _, line := range work.Use {
		add("", line.Path)
	}
}

// Owns reports whether an import path, as seen from a file, is a package of the repository.
func (s *Side) Owns(from *analyzer.File, importPath string) bool {
	_, ok := s.Folder(from, importPath)
	return ok
}

// imports returns the folders of the repository's packages that a file imports by name.
func (s *Side) imports(file *analyzer.File) map[string]string {
	return s.imported.get(file, func() map[string]string {
		dirs := map[string]string{}
		for name, importPath := range file.Imports {
			if dir, ok := s.Folder(file, importPath); ok {
				dirs[name] = dir
			}
		}
		// File.Imports goes by convention. A package that the file never calls so has another name.
		used := map[string]bool{}
		for name, dir := range dirs {
			used[dir] = used[dir] || bytes.Contains(file.Src, []byte(name+"."))
		}
		for _, dir := range slices.Sorted(maps.Keys(used)) {
			if !used[dir] {
				dirs[s.packageName(dir)] = dir
			}
		}
		return dirs
	})
}

// packageName returns the name by which the package in dir is imported.
func (s *Side) packageName(dir string) string {
	for _, f := range s.folder(folderKey{dir, false}) {
		if file, err := f.Outline(); err == nil && file.Package != "main" {
			return file.Package
		}
	}
	return ""
}
