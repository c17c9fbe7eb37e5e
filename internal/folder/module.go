package folder

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// A module is what a go.mod says about patterns. The zero module stands for none.
type module struct {
	root, path string
	ignored    []*modfile.Ignore
}

// moduleAt returns the module whose root is dir.
func moduleAt(dir string) (module, error) {
	name := filepath.Join(dir, "go.mod")
	data, err := os.ReadFile(name)
	if err != nil {
		return module{}, err
	}
	file, err := modfile.ParseLax(name, data, nil)
	if err != nil {
		return module{}, err
	}
	return module{root: dir, path: modfile.ModulePath(data), ignored: file.Ignore}, nil
}

// moduleOf returns the innermost module that holds dir.
func moduleOf(dir string) (module, error) {
	for !isModuleRoot(dir) {
		if dir == filepath.Dir(dir) {
			return module{}, nil
		}
		dir = filepath.Dir(dir)
	}
	return moduleAt(dir)
}

func isModuleRoot(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, "go.mod"))
	return err == nil && !info.IsDir()
}

// ignores applies go.mod's ignore lines: "./x" is anchored at the root, "x" is at any depth.
func (m module) ignores(dir string) bool {
	return slices.ContainsFunc(m.ignored, func(line *modfile.Ignore) bool {
		path := "/" + Relative(m.root, dir) + "/"
		pattern, anchored := strings.CutPrefix(line.Path, "./")
		pattern = "/" + strings.Trim(pattern, "/") + "/"
		return strings.HasPrefix(path, pattern) || !anchored && strings.Contains(path, pattern)
	})
}
