package analyzer

import "strings"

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
