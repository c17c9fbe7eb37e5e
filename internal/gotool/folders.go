package gotool

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
)

// Modules returns the folders of the modules among files, which are
// slash-separated paths from the root.
func Modules(files []string) []string {
	var modules []string
	for _, name := range files {
		if path.Base(name) == "go.mod" && !Skips(path.Dir(name)) {
			modules = append(modules, path.Dir(name))
		}
	}
	slices.Sort(modules)
	return modules
}

// Skips reports whether the pattern ./... passes over the folder dir.
func Skips(dir string) bool {
	return dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
		return name == "testdata" || name == "vendor" || name[0] == '.' || name[0] == '_'
	})
}

// Within reports whether the slash-separated name is dir or lies below it.
func Within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// Local returns the pattern that names the package in dir from its module's folder.
func Local(module, dir string) string {
	if dir == module {
		return "."
	}
	return "./" + strings.TrimPrefix(dir, module+"/")
}

// Matches reports whether a package pattern, in which "..." is any text, names the import path or folder.
func Matches(pattern, name string) bool {
	expr := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\.\.\.`, ".*")
	if parent, ok := strings.CutSuffix(expr, "/.*"); ok {
		expr = parent + "(/.*)?"
	}
	matches, _ := regexp.MatchString("^"+expr+"$", name) // It fails only for a pattern that is not UTF-8.
	return matches
}

// Nearest returns the deepest of dirs that holds name, or "".
func Nearest(dirs []string, name string) string {
	return Upward(name, func(dir string) bool { return slices.Contains(dirs, dir) })
}

// Upward returns the first that fits of a slash-separated name and the folders above it, or "".
func Upward(name string, fits func(string) bool) string {
	for ; !fits(name); name = path.Dir(name) {
		if name == path.Dir(name) {
			return ""
		}
	}
	return name
}

// Holder returns the nearest folder on disk, at or above dir, that holds name, or "".
func Holder(dir, name string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return dir
		}
	}
	return ""
}

// IsTest reports whether a file is a test file by its name, even in a folder that ./... passes over.
func IsTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

// IsCode reports whether ./... takes a file for a package's source.
func IsCode(name string) bool { return path.Ext(name) == ".go" && analyzer.IsVisible(name) }

// HasCode reports whether a folder below Root has any Go file.
func (r Runner) HasCode(dir string) bool {
	entries, _ := os.ReadDir(filepath.Join(r.Root, filepath.FromSlash(dir))) // A missing folder has none.
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return path.Ext(e.Name()) == ".go" })
}

// Platform returns this machine's build, with some tags.
func Platform(tags []string) analyzer.Build {
	return analyzer.Build{OS: runtime.GOOS, Arch: runtime.GOARCH, Tags: tags}
}
