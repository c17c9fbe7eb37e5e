package gotool

import (
	"path"
	"regexp"
	"slices"
	"strings"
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
	for ; !slices.Contains(dirs, name); name = path.Dir(name) {
		if name == path.Dir(name) {
			return ""
		}
	}
	return name
}
