package affected

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
)

// sieve returns a quick test that passes every Go file which could use a
// changed one. The pre-commit hook has no time to parse them all.
func sieve(changed []string) func(name string, src []byte) bool {
	var words []string // a path to a changed file ends in its extension, or names one of its folders
	above := map[string]bool{}
	code, data := false, false
	for _, name := range changed {
		for dir := path.Dir(name); !above[dir]; dir = path.Dir(dir) {
			above[dir] = true
		}
		words = append(words, cmp.Or(path.Ext(name), path.Base(name)))
		if path.Ext(name) == ".go" && !inFolder(name, "testdata") {
			code = true
			continue
		}
		if data = true; path.Dir(name) != "." {
			words = append(words, strings.Split(path.Dir(name), "/")...)
		}
	}
	slices.Sort(words)
	words = slices.Compact(words)
	return func(name string, src []byte) bool {
		switch {
		case above[path.Dir(name)] && (containsAny(src, "go:embed") || isTestSide(name, src) && roams(src)):
			return true
		case !data && !isTestSide(name, src):
			return false
		case code && (containsAny(src, "os/exec", "go/packages", "go/build", "gexec") || containsAny(src, `"..`) && roams(src)):
			return true
		}
		return len(words) > 100 || slices.ContainsFunc(words, func(word string) bool { return inPath(src, word) }) ||
			inPath(src, "..") && roams(src) && containsAny(src, `.."`, `../"`, `../*`, `../%`)
	}
}

// inPath reports whether word ends a part of a path in a one-line string, other than a URL.
func inPath(src []byte, word string) bool {
	for at := 0; ; {
		i := bytes.Index(src[at:], []byte(word))
		if i < 0 {
			return false
		}
		start := at + i
		if at = start + len(word); at == len(src) || strings.IndexByte("\"`/\\", src[at]) < 0 {
			continue
		}
		opening := bytes.LastIndexAny(src[:start], "\"`\n")
		if opening >= 0 && src[opening] != '\n' && !containsAny(src[opening:start], "://") {
			return true
		}
	}
}

func containsAny(src []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(src, []byte(word)) })
}

func roams(src []byte) bool {
	return containsAny(src, "os/exec", ".Walk", "ReadDir(", "Glob(", "DirFS(", "ParseDir(")
}

func isTestSide(name string, src []byte) bool {
	return isTest(name) || containsAny([]byte(path.Dir(name)), "test", "e2e", "integration") || containsAny(src, `"testing"`)
}
