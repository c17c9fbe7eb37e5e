package wiring

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/change"
	"github.com/testguard/testguard/internal/ci"
	"github.com/testguard/testguard/internal/finding"
)

// batchSize is how many files are read in one round trip, and held in memory at once.
const batchSize = 128

// An inventory lists one tree's tests, reading only the folders that it is asked about. It keeps the first error.
type inventory struct {
	tree    change.Tree
	folders map[string]*folder
	files   map[string][]*test
	byID    map[testID]*test
	tags    map[string]bool // see buildsDependOn
	err     error
}

type folder struct {
	path, importPath string
	module           string // the folder of its go.mod
	inWorkspace      bool
	entries          []change.Entry
}

// A testID names a test within a tree.
type testID struct{ path, name string }

type test struct {
	testID
	line       int
	folder     *folder
	constraint analyzer.Constraint
	inSuite    bool     // a method or spec, which go test does not know by name
	body       string   // a hash of the source after the name
	switches   []string // the variables and flags that its file reads, if the file can skip
}

func newInventory(tree change.Tree) *inventory {
	return &inventory{tree: tree, folders: map[string]*folder{}, files: map[string][]*test{}, byID: map[testID]*test{}}
}

func (v *inventory) folder(dir string) *folder {
	if f := v.folders[dir]; f != nil {
		return f
	}
	f := &folder{path: dir, importPath: dir, module: "."}
	if dir != "." {
		parent := v.folder(path.Dir(dir))
		f.importPath, f.module, f.inWorkspace = path.Join(parent.importPath, path.Base(dir)), parent.module, parent.inWorkspace
	}
	if v.err == nil {
		f.entries, v.err = v.tree.List(dir)
	}
	for _, e := range f.entries {
		switch path.Base(e.Path) {
		case "go.work":
			f.inWorkspace = true
		case "go.mod":
			v.read([]change.Entry{e}, func(_ change.Entry, data []byte) { f.module, f.importPath = dir, modfile.ModulePath(data) })
		}
	}
	v.folders[dir] = f
	return f
}

// read passes the content of each regular file to use.
func (v *inventory) read(entries []change.Entry, use func(change.Entry, []byte)) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e change.Entry) bool { return e.Kind != change.Regular })
	for batch := range slices.Chunk(entries, batchSize) {
		blobs, err := v.tree.Read(batch...)
		if v.err = cmp.Or(v.err, err); v.err != nil {
			return
		}
		for i, blob := range blobs {
			use(batch[i], blob.Data)
		}
	}
}

// walk returns the Go files in dir and, if deep, in the folders below it.
func (v *inventory) walk(dir string, deep bool) []change.Entry {
	var files []change.Entry
	for _, e := range v.folder(dir).entries {
		switch name := path.Base(e.Path); {
		case !analyzer.IsVisible(name):
		case e.Kind == change.Dir && deep && name != "vendor" && name != "node_modules":
			files = append(files, v.walk(e.Path, deep)...)
		case strings.HasSuffix(name, ".go"):
			files = append(files, e)
		}
	}
	return files
}

// filesIn returns the Go files of the folders that c may test.
func (v *inventory) filesIn(c ci.Command) []change.Entry {
	var files []change.Entry
	for _, p := range c.Flags.Packages {
		if p.IsImport {
			files = append(files, v.walk(".", true)...)
		} else if !path.IsAbs(p.Path) && !strings.HasPrefix(p.Path, "..") {
			files = append(files, v.walk(p.Path, p.Deep)...)
		}
	}
	slices.SortFunc(files, func(a, b change.Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(files)
}

// loadFoldersOf reads, in a few round trips, the files at the paths of another tree's tests.
func (v *inventory) loadFoldersOf(tests []*test) {
	var files []change.Entry
	for _, t := range slices.CompactFunc(slices.Clone(tests), func(a, b *test) bool { return a.folder == b.folder }) {
		files = append(files, v.walk(t.folder.path, false)...)
	}
	v.testsOf(files)
}

var switchName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:Getenv\(|LookupEnv\(|flag\.\w+\((?:&[\w.]+, )?)"([\w.-]+)"`)
})

func (v *inventory) testsOf(files []change.Entry) []*test {
	files = slices.DeleteFunc(slices.Clone(files), func(e change.Entry) bool { return !strings.HasSuffix(e.Path, "_test.go") })
	v.read(slices.DeleteFunc(slices.Clone(files), func(e change.Entry) bool { _, ok := v.files[e.Path]; return ok }), func(e change.Entry, data []byte) {
		v.files[e.Path] = v.parse(e.Path, data)
		for _, t := range slices.Backward(v.files[e.Path]) {
			v.byID[t.testID] = t
		}
	})
	var tests []*test
	for _, e := range files {
		tests = append(tests, v.files[e.Path]...)
	}
	return tests
}

// anyTestOf returns for each file a nameless test that stands for all of its
// own, or nil if that takes more than the text down to its package clause.
func (v *inventory) anyTestOf(files []change.Entry) []*test {
	var tests []*test
	v.read(files, func(e change.Entry, data []byte) {
		var t *test
		end := 0
		for line := range bytes.Lines(data) {
			if end += len(line); bytes.HasPrefix(line, []byte("package ")) {
				break
			}
		}
		if file, err := analyzer.Parse(path.Base(e.Path), data[:end]); err == nil {
			t = &test{testID: testID{path: e.Path}, folder: v.folder(path.Dir(e.Path)), constraint: file.Constraint}
		}
		tests = append(tests, t)
	})
	return tests
}

func (v *inventory) parse(name string, data []byte) []*test {
	file, err := analyzer.Parse(path.Base(name), data)
	if err != nil {
		return nil // the rule unreadable reports a file that stops parsing
	}
	var switches []string
	if bytes.Contains(data, []byte("Skip")) || bytes.Contains(data, []byte("TestMain")) {
		for _, match := range switchName().FindAllSubmatch(data, -1) {
			switches = append(switches, string(match[1]))
		}
	}
	var tests []*test
	for _, t := range file.Tests {
		if t.Kind != analyzer.Benchmark {
			_, body, _ := strings.Cut(t.Text(), "{")
			tests = append(tests, &test{
				testID: testID{name, t.Name}, line: t.Line(), folder: v.folder(path.Dir(name)), constraint: file.Constraint,
				inSuite: t.Kind == analyzer.Method || t.Kind == analyzer.Spec, body: finding.Fingerprint("", body), switches: switches,
			})
		}
	}
	return tests
}

// buildsDependOn reports whether a production file's build line names one of tags.
func (v *inventory) buildsDependOn(tags []string) bool {
	if len(tags) > 0 && v.tags == nil {
		v.tags = map[string]bool{}
		v.read(slices.DeleteFunc(v.walk(".", true), func(e change.Entry) bool { return strings.HasSuffix(e.Path, "_test.go") }), func(_ change.Entry, data []byte) {
			// Only a negation swaps code; a file that just needs the tag is a helper of the tagged tests.
			for _, word := range strings.FieldsFunc(buildLine(data), func(r rune) bool { return strings.ContainsRune(" ()&|", r) }) {
				v.tags[word] = true
			}
		})
	}
	return slices.ContainsFunc(tags, func(tag string) bool { return v.tags["!"+tag] })
}

func buildLine(source []byte) string {
	header, _, _ := bytes.Cut(source, []byte("\npackage "))
	_, rest, _ := bytes.Cut(header, []byte("//go:build "))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	return strings.TrimSpace(string(line))
}
