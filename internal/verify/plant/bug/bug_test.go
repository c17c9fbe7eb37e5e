package bug_test

import (
	"bytes"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"

	"github.com/testguard/testguard/internal/verify/plant/bug"
)

var corpus = flag.String("corpus", "", "also check that all packages in this `folder` compile with their bugs")

func load(t *testing.T, dir, pattern string) []*packages.Package {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.LoadSyntax | packages.NeedModule}, pattern)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(loaded, func(p *packages.Package) bool { return len(p.Errors) > 0 })
}

func filesOf(t *testing.T, p *packages.Package) (files []*bug.File) {
	t.Helper()
	for i, syntax := range p.Syntax {
		source, err := os.ReadFile(p.CompiledGoFiles[i])
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, &bug.File{Path: p.CompiledGoFiles[i], Source: source, Syntax: syntax, Fset: p.Fset, Package: p.Types, Info: p.TypesInfo})
	}
	return files
}

type imports map[string]*types.Package

func (i imports) Import(path string) (*types.Package, error) { return i[path], nil }

// check type-checks p with other sources.
func check(p *packages.Package, toggle *types.Package, sources ...[]byte) error {
	known := imports{"m/" + bug.Folder: toggle, "unsafe": types.Unsafe}
	for path, imported := range p.Imports {
		known[path] = imported.Types
	}
	var files []*ast.File
	for i, source := range sources {
		file, err := parser.ParseFile(p.Fset, p.CompiledGoFiles[i], source, 0)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	_, err := (&types.Config{Importer: known}).Check(p.PkgPath, p.Fset, files, nil)
	return err
}

func TestAllBugsCompileTogether(t *testing.T) {
	toggle, subjects, count := load(t, ".", "./toggle")[0].Types, load(t, ".", "./testdata/hard"), 0
	if *corpus != "" {
		subjects = append(subjects, load(t, *corpus, "./...")...)
	}
	for _, p := range subjects {
		var sources [][]byte
		for _, f := range filesOf(t, p) {
			source := f.Source
			if bugs := f.Find(); len(bugs) > 0 {
				source, count = f.Rewrite("m", bugs), count+len(bugs)
			}
			if sources = append(sources, source); bytes.Count(source, []byte("\n")) != bytes.Count(f.Source, []byte("\n")) {
				t.Errorf("%s: lines have moved", f.Path)
			}
		}
		if err := check(p, toggle, sources...); err != nil {
			t.Error(err)
		}
	}
	if t.Logf("%d bugs and probes in %d packages", count, len(subjects)); count < 80 {
		t.Errorf("only %d bugs were found", count)
	}
}

func TestEachBugIsAnEditThatCompiles(t *testing.T) {
	p := load(t, ".", "./testdata/hard")[0]
	f := filesOf(t, p)[0]
	lines := strings.SplitAfter(string(f.Source), "\n")
	for _, b := range f.Find() {
		if b.Kind == bug.Probe {
			continue
		}
		above, rest := strings.Join(lines[:b.Line-1], ""), strings.Join(lines[b.Line-1:], "")
		if at := strings.Index(rest, b.Before); at < 0 || at >= len(lines[b.Line-1]) {
			t.Errorf("line %d does not hold %q", b.Line, b.Before)
		}
		if err := check(p, nil, []byte(above+strings.Replace(rest, b.Before, b.After, 1))); err != nil {
			t.Errorf("%q as %q: %v", b.Before, b.After, err)
		}
	}
}

func TestKinds(t *testing.T) {
	var got []string
	for _, f := range filesOf(t, load(t, ".", "./testdata/kinds")[0]) {
		for _, b := range f.Find() {
			if b.Kind != bug.Probe && !b.Incidental {
				got = append(got, fmt.Sprintf("%s: %s -> %s", b.Function, b.Before, b.After))
			}
		}
	}
	want := []string{
		"Sum: for _, n := range ns { sum += n } -> for _, n := range ns { sum += n; break }",
		"Sum: sum += n -> if false { sum += n }",
		"Sum: sum > limit && ns != nil -> false",
		"Sum: sum > limit && ns != nil -> true",
		"Sum: sum > limit -> true",
		"Sum: sum > limit -> sum >= limit",
		"Sum: ns != nil -> true",
		"Sum: return 0 -> return 1",
		`Save: os.Mkdir(name, 0) -> os.Mkdir(name + "x", 0)`,
		"Save: err != nil -> false",
		"Save: err != nil -> true",
		"Save: return err -> return nil",
		"Tidy: strings.ToLower(s) -> s",
		`Tidy: strings.ToLower(s) -> strings.ToLower(s + "x")`,
		"Tidy: strings.TrimSpace(t) -> t",
		`Tidy: strings.TrimSpace(t) -> strings.TrimSpace(t + "x")`,
		"Tidy: copy(to, from) -> ",
		"Tidy: copy(to, from) -> to = from",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
