package golden

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/testguard/testguard/internal/settings"
)

// A kind is what a file's path says about its part in the tests.
type kind uint8

const (
	unwatched   kind = iota
	fixture          // under testdata: a golden, unless it is clearly an input
	golden           // expected output
	script           // inputs and expectations in one file
	corpus           // one input of a fuzz target
	suite            // a regression suite
	suiteGolden      // a golden that a regression suite owns
)

func (k kind) String() string {
	return [...]string{"file", "test data file", "golden", "script", "fuzz corpus file", "regression suite", "regression golden"}[k]
}

var (
	snapshotFolders = []string{"__snapshots__", ".snapshots", "_snapshots", "__toolsnaps__", "__snaps__", "golden", "goldens", ".golden", "_golden"}
	testFolders     = []string{"test", "tests", "e2e", "fixtures", "_fixtures", "test-fixtures", "test_data", "test-data", "_testdata"}
	// expectedWords mark an expectation in the name of a file, variable or field.
	expectedWords = []string{"golden", "goldens", "want", "wants", "wanted", "expect", "expects", "expected", "exp", "approved", "snap", "snapshot", "snapshots", "baseline"}
	// outputWords mark one in a path only: in code they name what a test got.
	outputWords = []string{"out", "output", "outputs", "stdout", "stderr", "result", "results"}
	inputWords  = []string{"input", "inputs", "stdin"}
)

// Watches reports whether the file at name is test data, a golden, a script or a regression suite.
func Watches(s settings.Settings, name string) bool { return kindOf(s, name) != unwatched }

func kindOf(s settings.Settings, name string) kind {
	switch _, k := regressionKind(s, name); {
	case k != unwatched:
		return k
	case settings.Matches(s.Scripts, name), name == settings.DepositsFile:
		return script
	case settings.Matches(s.Goldens, name):
		return golden
	}
	folders, base := strings.Split(path.Dir(name), "/"), path.Base(name)
	ext := path.Ext(base)
	testdata := slices.Index(folders, "testdata")
	switch {
	case vendored(folders, testdata), ext == ".go" && testdata < 0:
		return unwatched
	case slices.Contains([]string{".golden", ".snap", ".snapshot"}, ext), strings.Contains(base, ".golden."),
		strings.Contains(base, ".approved."), strings.Contains(base, ".snap."):
		return golden
	case ext == ".txtar", testdata >= 0 && slices.Contains([]string{".test", ".slt"}, ext):
		return script
	case testdata >= 0 && isCorpusFolder(folders[testdata+1:]):
		return corpus
	case testdata >= 0:
		return fixture
	case housekeeping(base):
		return unwatched
	case containsAny(folders, snapshotFolders), containsAny(folders, testFolders) && namedExpected(name):
		return golden
	}
	return unwatched
}

// isCorpusFolder reports whether the folders below testdata are fuzz/FuzzX.
func isCorpusFolder(folders []string) bool {
	return len(folders) == 2 && folders[0] == "fuzz" && strings.HasPrefix(folders[1], "Fuzz")
}

// namedExpected leaves out "snapshot" and the like, which outside testdata
// are as often the subject of a test as its expectation.
func namedExpected(name string) bool {
	return containsAny(words(name), []string{"golden", "expected", "want"})
}

// vendored ignores a vendor folder that is itself test data, or a package with its own testdata.
func vendored(folders []string, testdata int) bool {
	if testdata > 0 {
		folders = folders[:testdata-1]
	}
	return testdata != 0 && containsAny(folders, []string{"vendor", "node_modules"})
}

// housekeeping reports whether a file is about its folder rather than part of it.
func housekeeping(name string) bool {
	base := path.Base(name)
	return slices.Contains([]string{"README", "LICENSE"}, strings.ToUpper(stem(base))) ||
		slices.Contains([]string{".gitignore", ".gitattributes", ".gitkeep", ".keep", ".editorconfig", "OWNERS", "BUILD.bazel"}, base)
}

func containsAny(list, wanted []string) bool {
	return slices.ContainsFunc(list, func(s string) bool { return slices.Contains(wanted, s) })
}

// stem returns a file's name without its folder and extensions.
func stem(name string) string {
	base := path.Base(name)
	if i := strings.Index(base[1:], "."); i >= 0 {
		return base[:i+1]
	}
	return base
}

// words splits a path or an identifier into lower-case words.
func words(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func isTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }
