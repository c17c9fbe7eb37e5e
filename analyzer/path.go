package analyzer

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/mod/modfile"
)

// IsTestFile reports whether go test ./... takes the file at a slash-separated
// path below its module's root for a test file.
func IsTestFile(path string) bool { return strings.HasSuffix(path, "_test.go") && IsVisible(path) }

// IsVisible reports whether the pattern ./... reaches the file at a
// slash-separated path below its module's root.
func IsVisible(path string) bool {
	parts := strings.Split(path, "/")
	for i, part := range parts {
		// A package directly in a folder named vendor is still matched.
		vendored := part == "vendor" && i < len(parts)-2
		if vendored || part == "testdata" || strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".") {
			return false
		}
	}
	return true
}

// SaysTest reports whether a word of a name or path starts or ends with "test", as in testkit and storetest.
func SaysTest(name string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		says := strings.HasPrefix(word, "test") || slices.ContainsFunc(testEndings, func(end string) bool { return strings.HasSuffix(word, end) })
		if says && !slices.Contains(notAboutTests, word) {
			return true
		}
	}
	return false
}

var (
	testEndings   = strings.Fields("test tests testing testdata testutil testutils testhelper testhelpers")
	notAboutTests = strings.Fields("latest attest contest protest testnet testimonial testimonials")
)

// A Module is what a go.mod says about the packages below it.
type Module struct {
	Path string
	// Go is the version on its go line, such as "1.21", or "".
	Go string
	// Replaced holds, by module path, the folders that its replace lines name, as seen from its root.
	Replaced map[string]string

	ignored []*modfile.Ignore
}

// ParseModule reads a go.mod.
func ParseModule(name string, data []byte) (Module, error) {
	file, err := modfile.Parse(name, data, nil)
	if err != nil {
		// It may be written for a later Go. The lax parser gives no replace lines.
		if file, err = modfile.ParseLax(name, data, nil); err != nil {
			return Module{}, err
		}
	}
	m := Module{Path: modfile.ModulePath(data), Replaced: map[string]string{}, ignored: file.Ignore}
	if file.Go != nil {
		m.Go = file.Go.Version
	}
	for _, line := range file.Replace {
		if line.New.Version == "" {
			m.Replaced[line.Old.Path] = line.New.Path
		}
	}
	return m, nil
}

// Ignores applies the module's ignore lines to a slash-separated folder below
// its root: "./x" is anchored at the root, and "x" matches at any depth.
func (m Module) Ignores(dir string) bool {
	dir = "/" + dir + "/"
	return slices.ContainsFunc(m.ignored, func(line *modfile.Ignore) bool {
		pattern, anchored := strings.CutPrefix(line.Path, "./")
		pattern = "/" + strings.Trim(pattern, "/") + "/"
		return strings.HasPrefix(dir, pattern) || !anchored && strings.Contains(dir, pattern)
	})
}

// HasIgnores reports whether the module has any ignore line.
func (m Module) HasIgnores() bool { return len(m.ignored) > 0 }

// Repository returns an import path on GitHub from the repository's name on, which its forks share. Any other path is returned whole.
func Repository(importPath string) string {
	if owned, ok := strings.CutPrefix(importPath, "github.com/"); ok {
		_, importPath, _ = strings.Cut(owned, "/")
	}
	return importPath
}
