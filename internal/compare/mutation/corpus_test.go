package mutation

import (
	"cmp"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/testguard/testguard/internal/git/change"
)

// A folder is one package's Go files and its module's go.mod.
type folder struct {
	name  string
	tree  change.Memory
	tests []*file
}

// A file is a parsed test file.
type file struct {
	*ast.File
	folder    *folder
	path, src string
}

var loaded []*folder

func corpus(t *testing.T) []*folder {
	if loaded != nil {
		return loaded
	}
	if *trees != "" {
		for root := range strings.SplitSeq(*trees, ",") {
			load(t, root, os.DirFS(root), ".")
		}
		return loaded
	}
	archive, err := txtar.ParseFile("testdata/styles.txtar")
	must(t, err)
	fixtures, err := txtar.FS(archive)
	must(t, err)
	load(t, "styles.txtar", fixtures, ".")
	for _, dir := range []string{"container/heap", "encoding/csv", "unicode/utf16"} {
		load(t, "GOROOT/src", os.DirFS(filepath.Join(build.Default.GOROOT, "src")), dir)
	}
	return loaded
}

var unreached = regexp.MustCompile(`^(testdata|vendor|[_.].+)$`)

// load adds the folders that have tests, from start down.
func load(t *testing.T, name string, fsys fs.FS, start string) {
	must(t, fs.WalkDir(fsys, start, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if unreached.MatchString(entry.Name()) {
			return fs.SkipDir
		}
		paths, err := fs.Glob(fsys, path.Join(dir, "[^_.]*.go"))
		must(t, err)
		d := &folder{name: path.Join(name, dir), tree: change.Memory{}}
		for _, p := range append(paths, nearestModule(fsys, dir)) {
			data, err := fs.ReadFile(fsys, p)
			must(t, err)
			d.tree[p] = string(data)
			if strings.HasSuffix(p, "_test.go") && !strings.Contains(d.tree[p], "\n//go:build ignore") && !strings.HasPrefix(d.tree[p], "//go:build ignore") {
				syntax, err := parse(p, d.tree[p])
				must(t, err)
				d.tests = append(d.tests, &file{syntax, d, p, d.tree[p]})
			}
		}
		if len(d.tests) > 0 {
			loaded = append(loaded, d)
		}
		return nil
	}))
}

func nearestModule(fsys fs.FS, dir string) string {
	name := path.Join(dir, "go.mod")
	if _, err := fs.Stat(fsys, name); err == nil || dir == "." {
		return name
	}
	return nearestModule(fsys, path.Dir(dir))
}

// parse gives each file its own file set, so that a position is its offset plus one.
func parse(name, src string) (*ast.File, error) {
	return parser.ParseFile(token.NewFileSet(), name, src, 0)
}

func (f *file) text(n ast.Node) string { return f.src[n.Pos()-1 : n.End()-1] }

// A mutant is a list of edits within one folder that do not overlap.
type mutant []edit

type edit struct {
	file     *file
	from, to token.Pos
	text     string
}

func (f *file) replace(n ast.Node, text string) edit  { return edit{f, n.Pos(), n.End(), text} }
func (f *file) insert(at token.Pos, text string) edit { return edit{f, at, at, text} }
func (f *file) swap(a, b ast.Node) mutant {
	return mutant{f.replace(a, f.text(b)), f.replace(b, f.text(a))}
}

func (m mutant) apply() (change.Memory, error) {
	head := maps.Clone(m[0].file.folder.tree)
	byFile := map[*file][]edit{}
	for _, e := range slices.SortedStableFunc(slices.Values(m), func(a, b edit) int { return cmp.Compare(a.from, b.from) }) {
		byFile[e.file] = append(byFile[e.file], e)
	}
	for f, edits := range byFile {
		var b strings.Builder
		done := token.Pos(1)
		for _, e := range edits {
			b.WriteString(f.src[done-1:e.from-1] + e.text)
			done = e.to
		}
		head[f.path] = b.String() + f.src[done-1:]
		if _, err := parse(f.path, head[f.path]); err != nil {
			return nil, err
		}
	}
	return head, nil
}
