package affected

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/settings"
)

var fixtureFolders = []string{"fixtures", "_fixtures", "test-fixtures"}

func hasExt(name, extensions string) bool {
	ext := strings.ToLower(path.Ext(name))
	for candidate := range strings.FieldsSeq(extensions) {
		if candidate == ext {
			return true
		}
	}
	return false
}

func inFolder(name string, folders ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(dir string) bool { return slices.Contains(folders, dir) })
}

// IsTestData reports whether name lies in a folder that is named for the inputs of tests.
func IsTestData(name string) bool {
	return inFolder(name, "testdata") || inFolder(name, fixtureFolders...)
}

// isDocument reports whether name is, by its path, of no use to a test.
func isDocument(name string) bool {
	base := strings.ToUpper(strings.TrimSuffix(path.Base(name), ".txt"))
	isMarkup := hasExt(name, ".md .mdx .markdown .rst .adoc")
	isInManual := inFolder(name, "doc", "docs") && hasExt(name, ".txt .html .pdf .png .jpg .jpeg .gif .svg .webp")
	isWellKnown := slices.Contains(strings.Fields("README LICENSE LICENCE COPYING NOTICE AUTHORS CONTRIBUTORS CHANGELOG CODEOWNERS"), base)
	isInput := IsTestData(name) || inFolder(name, "vendor")
	return name == settings.DepositsFile || !isInput && (isMarkup || isInManual || isWellKnown)
}

// isModuleFile reports whether name can change how every package is built or tested.
func isModuleFile(name string) bool {
	return name == settings.File || !inFolder(name, "testdata") &&
		(inFolder(name, "vendor") || slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum"}, path.Base(name)))
}

// nativeSources are the extensions of the C and assembly files that the go tool builds, or watches, in a package's folder.
const nativeSources = ".h .hh .hpp .hxx .c .cc .cpp .cxx .m .s .sx"

// IsSource reports whether the go tool builds such a file into the package of its folder.
func IsSource(name string) bool {
	return hasExt(name, ".go .syso .swig .swigcxx .f .for .f90 .inc") || hasExt(name, nativeSources)
}

// hiddenTail returns a folder or import path from its first part that ./... passes over, or "".
func hiddenTail(name string) string {
	parts := strings.Split(name, "/")
	i := slices.IndexFunc(parts, func(part string) bool { return part != "" && gotool.Skips(part) })
	if i < 0 {
		return ""
	}
	return strings.Join(parts[i:], "/")
}

func isCode(name string) bool { return path.Ext(name) == ".go" && !inFolder(name, "testdata") }

// Covers reports whether pattern matches name or a folder above it.
func Covers(pattern, name string) bool {
	return doublestar.MatchUnvalidated(path.Join(pattern, "**"), name) || doublestar.MatchUnvalidated(pattern, name)
}
