// Package dependency answers go vet's calls about packages that are only
// dependencies, which are most of its calls.
//
// It does so while the program starts, and exits. Go initializes a package as
// soon as its imports are ready, so this one, with few, comes before the git,
// YAML and HTTP libraries, which take most of a start. Keep its imports few.
package dependency

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func init() {
	// Any error is met again, and reported, on the ordinary way.
	if last := os.Args[len(os.Args)-1]; len(os.Args) > 1 && filepath.Base(last) == "vet.cfg" {
		var u Unit
		if data, err := os.ReadFile(last); err == nil && json.Unmarshal(data, &u) == nil && u.VetxOnly && u.PassOver() == nil {
			os.Exit(0)
		}
	}
}

// A Unit is the part of vet.cfg that a dependency's answer needs.
type Unit struct {
	Dir           string
	GoFiles       []string
	ModuleVersion string
	VetxOnly      bool   // it is a dependency, visited for facts only
	VetxOutput    string // the file that takes them
}

// PassOver answers for a dependency. go vet replays a cached answer when the
// package is later a target, so it may keep only those that can have no findings.
func (u *Unit) PassOver() error {
	goroot := os.Getenv("GOROOT") // go vet sets it
	standard := goroot != "" && strings.HasPrefix(u.Dir, filepath.Join(goroot, "src")+string(filepath.Separator))
	foreign := standard || u.ModuleVersion != "" && strings.Contains(u.Dir, "@")
	mayBeExamined := func(name string) bool { return strings.Contains(strings.ToLower(filepath.Base(name)), "test") }
	if !foreign || slices.ContainsFunc(u.GoFiles, mayBeExamined) {
		return nil
	}
	if _, tracked := u.WorkTree(); tracked {
		return nil
	}
	return os.WriteFile(u.VetxOutput, nil, 0o666)
}

// WorkTree saves starting git for each package. It only groups them: git has the last word.
func (u *Unit) WorkTree() (top string, found bool) {
	dir := u.Dir
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for top = dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top, true
		}
	}
	return dir, false
}
