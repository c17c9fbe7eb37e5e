package plan

import (
	"cmp"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/change"
	"github.com/testguard/testguard/internal/gotest"
)

// A tree reads the Go code of one side on demand. Its methods leave errors in
// *err, so that the code that selects reads as a list of conditions.
type tree struct {
	change.Tree
	err     *error
	parsed  map[string]*analyzer.File // by path; nil for a file that does not parse
	sources []source                  // see all
	imports map[string][]string       // see importers
}

// A source is a Go file that the go tool can see.
type source struct {
	path string
	text []byte
}

func newTree(t change.Tree, err *error) *tree {
	return &tree{Tree: t, err: err, parsed: map[string]*analyzer.File{}}
}

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

func isCode(name string) bool { return path.Ext(name) == ".go" && analyzer.IsVisible(name) }

func (t *tree) list(dir string) []change.Entry {
	entries, err := t.List(dir)
	*t.err = cmp.Or(*t.err, err)
	return entries
}

func (t *tree) text(name string) []byte {
	blob, err := change.ReadFile(t, name)
	*t.err = cmp.Or(*t.err, err)
	return blob.Data
}

// code returns the paths of the Go files directly in dir.
func (t *tree) code(dir string) (names []string) {
	for _, e := range t.list(dir) {
		if e.Kind == change.Regular && isCode(e.Path) {
			names = append(names, e.Path)
		}
	}
	return names
}

func (t *tree) hasTests(dir string) bool { return slices.ContainsFunc(t.code(dir), isTest) }

// file returns nil for a file that is absent or does not parse.
func (t *tree) file(name string) *analyzer.File {
	f, ok := t.parsed[name]
	if !ok {
		f, _ = analyzer.Parse(name, t.text(name))
		t.parsed[name] = f
	}
	return f
}

// all reads every Go file. Only a change to helpers or data needs that.
func (t *tree) all() []source {
	if t.sources != nil {
		return t.sources
	}
	var files []change.Entry
	for dirs := []string{"."}; len(dirs) > 0; dirs = dirs[1:] {
		for _, e := range t.list(dirs[0]) {
			if e.Kind == change.Dir && !gotest.Skips(e.Path) {
				dirs = append(dirs, e.Path)
			} else if e.Kind == change.Regular && isCode(e.Path) {
				files = append(files, e)
			}
		}
	}
	blobs, err := t.Read(files...)
	*t.err = cmp.Or(*t.err, err)
	t.sources = make([]source, len(blobs))
	for i, blob := range blobs {
		t.sources[i] = source{files[i].Path, blob.Data}
	}
	return t.sources
}

// importPath returns the import path of the package in dir, or "" outside any module.
func (t *tree) importPath(dir string) string {
	for module := dir; ; module = path.Dir(module) {
		if text := t.text(path.Join(module, "go.mod")); text != nil {
			return path.Join(modfile.ModulePath(text), gotest.Local(module, dir))
		} else if module == "." {
			return ""
		}
	}
}

// importers returns the files outside dir that import its package.
func (t *tree) importers(dir string) []string {
	if t.imports == nil {
		t.imports = map[string][]string{}
		for _, s := range t.all() {
			// The imports before a syntax error are still imports.
			syntax, _ := parser.ParseFile(token.NewFileSet(), "", s.text, parser.ImportsOnly|parser.SkipObjectResolution)
			for _, spec := range syntax.Imports {
				imported, _ := strconv.Unquote(spec.Path.Value)
				t.imports[imported] = append(t.imports[imported], s.path)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(t.imports[t.importPath(dir)]), func(name string) bool { return path.Dir(name) == dir })
}
