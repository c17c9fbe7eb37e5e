package analyzer_test

import (
	"bytes"
	"go/ast"
	"go/build"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testguard/testguard/analyzer"
)

type placed struct {
	Kind       reflect.Type
	Start, End int
	Line       int
}

func layout(f *analyzer.File) (nodes []placed) {
	add := func(n ast.Node) {
		nodes = append(nodes, placed{reflect.TypeOf(n), int(n.Pos() - f.Syntax.FileStart), int(n.End() - f.Syntax.FileStart), analyzer.Source{File: f, Node: n}.Line()})
	}
	for n := range ast.Preorder(f.Syntax) {
		add(n)
	}
	for _, group := range f.Syntax.Comments {
		add(group)
	}
	return nodes
}

// opensToTheSame requires an opened outline to be what Parse gives, errors included.
func opensToTheSame(t *testing.T, src []byte) {
	want, wantErr := analyzer.Parse("x_test.go", src)
	got, err := analyzer.Outline("x_test.go", src)
	if err == nil {
		err = got.Open()
	}
	if (err == nil) != (wantErr == nil) || err != nil && err.Error() != wantErr.Error() {
		t.Fatalf("error %v, want %v", err, wantErr)
	}
	if err == nil && !reflect.DeepEqual(layout(want), layout(got)) {
		t.Errorf("the trees differ (-Parse +Outline):\n%s", cmp.Diff(layout(want), layout(got), cmp.Comparer(func(a, b reflect.Type) bool { return a == b })))
	}
}

func TestOutlineOpensToWhatParseGives(t *testing.T) {
	names, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src/go/[ps]*/*.go"))
	if len(names) < 10 {
		t.Fatalf("only %d files to try", len(names))
	}
	for _, name := range names {
		src, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(name), func(t *testing.T) {
			opensToTheSame(t, src)
			opensToTheSame(t, append([]byte("\xef\xbb\xbf"), bytes.ReplaceAll(src, []byte("\n"), []byte("\r\n"))...))
		})
	}
}

var filler = strings.Repeat("\t_ = 1 // one\n", 20)

func TestOutlineLeavesBodiesClosed(t *testing.T) {
	f, err := analyzer.Outline("x_test.go", []byte("package p\nfunc TestA(t *testing.T) {\n"+filler+"}\n"))
	if err != nil {
		t.Fatal(err)
	}
	if len(f.Tests) != 1 || len(f.Decls[0].Func().Body.List) != 0 {
		t.Errorf("%d tests and %d statements before opening, want 1 and 0", len(f.Tests), len(f.Decls[0].Func().Body.List))
	}
	if n := len(f.Lookup("TestA").Func().Body.List); n != 20 {
		t.Errorf("Lookup gives %d statements, want 20", n)
	}
}

func FuzzOutline(f *testing.F) {
	for _, code := range []string{
		"func A() {\n#}",
		"func A() {\n#\t_ = `\n}\nfunc B() {\n`\n}\n",
		"func A() {\n#\t_, _, _ = '}', \"\\\"}\", '\\''\n/*\n}\n*/ // }\n}\n",
		"func A() interface {\n#}\n",
		"func A() {\n#}\nfunc B() struct {\n#}\n",
		"var a =\nfunc () {\n#}\n",
		"func A() {\n#\tif {\n}\n}\n",
		"func A() {\n#}\nimport \"late\"\n",
		"func A() {\n#}\n}\nfunc B() {\n#}\n",
		"func A() {\n#\t_ = \"open\n}\n",
	} {
		f.Add("package p\n" + strings.ReplaceAll(code, "#", filler))
	}
	f.Fuzz(func(t *testing.T, src string) { opensToTheSame(t, []byte(src)) })
}
