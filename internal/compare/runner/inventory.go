package runner

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
)

// batchSize is how many files are read in one round trip, and held in memory at once.
const batchSize = 128

// An inventory lists one tree's tests, reading only the folders that it is asked about.
type inventory struct {
	*load.Side
	folders   map[string]*folder
	files     map[string][]*test
	byID      map[testID]*test
	skimmed   map[string]skim
	swapped   map[string]bool     // see buildsDependOn
	skipping  []skipper           // see skippers
	makefiles map[string]string   // by folder; see mayHaveTarget
	written   map[string]string   // see writtenBy
	surveys   map[*ci.Step]survey // by the first step
}

// A testID names a test within a tree.
type testID struct{ path, name string }

// A test is all that decides whether a command runs it.
type test struct {
	testID
	line       int
	heading    string // the source line that declares it
	buildLine  string // its file's go:build line
	folder     *folder
	constraint analyzer.Constraint
	inSuite    bool     // a method or spec, which go test does not know by name
	body       string   // a hash of the source after the name
	switches   []string // see switchesIn
}

// A skim is what a test file shows at a glance.
type skim struct {
	any   *test    // a nameless test that stands for all of the file's; nil if it does not parse
	names []string // of its test functions
}

func newInventory(side *load.Side) *inventory {
	return &inventory{
		Side: side, folders: map[string]*folder{}, files: map[string][]*test{}, byID: map[testID]*test{}, skimmed: map[string]skim{},
		written: map[string]string{}, surveys: map[*ci.Step]survey{}, makefiles: map[string]string{},
	}
}

func isRegular(e change.Entry) bool { return e.Kind == change.Regular }

// read passes the content of each regular file to use.
func (v *inventory) read(entries []change.Entry, use func(change.Entry, []byte)) {
	for batch := range slices.Chunk(only(entries, isRegular), batchSize) {
		for i, blob := range v.Blobs(batch...) {
			use(batch[i], blob.Data)
		}
	}
}

// holds reports whether the tree has e, with the same content.
func (v *inventory) holds(e change.Entry) bool { return v.Entry(e.Path) == e }

// outlines passes the summary of each file that has one to use. The rule unreadable reports one that stops parsing.
func (v *inventory) outlines(entries []change.Entry, use func(*analyzer.File)) {
	for _, f := range v.Read(only(entries, isRegular)...) {
		if file, err := f.Outline(); err == nil {
			use(file)
		}
	}
}

// skimsOf returns the skim of each test file.
func (v *inventory) skimsOf(files []change.Entry) []skim {
	v.outlines(only(files, func(e change.Entry) bool { return v.skimmed[e.Path].any == nil }), func(file *analyzer.File) {
		v.skimmed[file.Path] = skim{v.anyTest(file), functionsIn(file)}
	})
	skims := make([]skim, len(files))
	for i, e := range files {
		skims[i] = v.skimmed[e.Path]
	}
	return skims
}

// functionsIn returns the names by which go test knows a file's tests.
func functionsIn(file *analyzer.File) (names []string) {
	for _, t := range file.Tests {
		if t.Kind == analyzer.Function || t.Kind == analyzer.Fuzz || t.Kind == analyzer.Example {
			names = append(names, t.Name)
		}
	}
	return names
}

func (v *inventory) anyTest(file *analyzer.File) *test {
	return &test{testID: testID{path: file.Path}, folder: v.folder(path.Dir(file.Path)), constraint: file.Constraint, switches: switchesIn(file.Src)}
}

// testsOf returns the tests of some files.
func (v *inventory) testsOf(files []change.Entry) []*test {
	v.outlines(only(files, func(e change.Entry) bool { _, known := v.files[e.Path]; return !known }), func(file *analyzer.File) {
		v.files[file.Path] = v.testsIn(file)
		for _, t := range slices.Backward(v.files[file.Path]) {
			v.byID[t.testID] = t
		}
	})
	var tests []*test
	for _, e := range files {
		tests = append(tests, v.files[e.Path]...)
	}
	return tests
}

func (v *inventory) testsIn(file *analyzer.File) []*test {
	common := v.anyTest(file)
	if _, rest, ok := bytes.Cut(file.Src, []byte("//go:build")); ok {
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		common.buildLine = strings.TrimSpace("//go:build" + string(line))
	}
	var tests []*test
	for _, found := range file.Tests {
		if found.Kind != analyzer.Benchmark {
			_, body, _ := strings.Cut(found.Text(), "{")
			t := *common
			t.name, t.line, t.body = found.Name, found.Line(), finding.Fingerprint("", body)
			t.heading, _, _ = strings.Cut(strings.ReplaceAll(found.Text(), "\r", ""), "\n")
			t.inSuite = found.Kind == analyzer.Method || found.Kind == analyzer.Spec
			tests = append(tests, &t)
		}
	}
	return tests
}

// buildsDependOn reports whether one of tags takes a file of the production code out of the build.
// Only that swaps code: a file that just needs the tag is a helper of the tagged tests.
func (v *inventory) buildsDependOn(tags []string) bool {
	if len(tags) > 0 && v.swapped == nil {
		v.swapped = map[string]bool{}
		v.read(slices.DeleteFunc(v.walk(".", true), isTestFile), func(e change.Entry, data []byte) {
			if header, err := analyzer.ParseHeader(path.Base(e.Path), data); err == nil {
				for _, word := range ci.SplitAt(header.Constraint.String(), " ()&|") {
					v.swapped[word] = true
				}
			}
		})
	}
	return slices.ContainsFunc(tags, func(tag string) bool { return v.swapped["!"+tag] })
}
