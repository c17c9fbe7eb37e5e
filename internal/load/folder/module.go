package folder

import (
	"os"
	"path/filepath"

	"github.com/testguard/testguard/analyzer"
)

// A module is what a go.mod says about patterns. The zero module stands for none.
type module struct {
	analyzer.Module
	root string
}

// moduleAt returns the module whose root is dir.
func moduleAt(dir string) (module, error) {
	name := filepath.Join(dir, "go.mod")
	data, err := os.ReadFile(name)
	if err != nil {
		return module{}, err
	}
	parsed, err := analyzer.ParseModule(name, data)
	return module{parsed, dir}, err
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
