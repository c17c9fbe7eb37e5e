package analyzer_test

import (
	"path/filepath"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/testguard/testguard/analyzer"
)

func TestInventory(t *testing.T) {
	list := &analysis.Analyzer{
		Name:     "list",
		Doc:      "report each test of the inventory",
		Requires: []*analysis.Analyzer{analyzer.Analyzer},
		Run: func(pass *analysis.Pass) (any, error) {
			for _, file := range pass.ResultOf[analyzer.Analyzer].(*analyzer.Inventory).Files {
				for _, test := range file.Tests {
					pass.Reportf(test.Node.Pos(), "%s %s", test.Kind, test.Name)
				}
			}
			return nil, nil
		},
	}
	testdata, err := filepath.Abs("../testdata")
	if err != nil {
		t.Fatal(err)
	}
	analysistest.Run(t, testdata, list, "inventory")
}

func parse(t *testing.T, name, src string) *analyzer.File {
	t.Helper()
	file, err := analyzer.Parse(name, []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestConstraint(t *testing.T) {
	for _, tt := range []struct{ name, header, want string }{
		{"x_windows_test.go", "", "windows"},
		{"x_linux_arm64_test.go", "//go:build slow\n", "slow && linux && arm64"},
		{"x_windows.pb_test.go", "", "windows"},
		{"windows_test.go", "", ""},
		{"x_unix_test.go", "", ""},
		{"x_windows_foo_test.go", "", ""},
		{"x_test.go", "// +build a,b\n\n", "a && b"},
		{"x_test.go", "//go:build a\n// +build b\n\n", "a"},
		{"x_test.go", "\ufeff//go:build a\r\n\r\n", "a"},
	} {
		if got := parse(t, tt.name, tt.header+"package p").Constraint.String(); got != tt.want {
			t.Errorf("%s with %q: constraint %q, want %q", tt.name, tt.header, got, tt.want)
		}
	}
}

func TestCovers(t *testing.T) {
	for _, tt := range []struct {
		wide, narrow string
		want         bool
	}{
		{"unix", "linux", true},
		{"linux", "unix", false},
		{"!windows", "darwin || linux", true},
		{"!windows && !plan9", "!windows", false},
		{"a || b", "a", true},
		{"a && !race", "a", false},
		{"a && go1.21", "a", true},
	} {
		wide := parse(t, "a_test.go", "//go:build "+tt.wide+"\npackage p").Constraint
		narrow := parse(t, "a_test.go", "//go:build "+tt.narrow+"\npackage p").Constraint
		if got := wide.Covers(narrow); got != tt.want {
			t.Errorf("(%s).Covers(%s) = %t", tt.wide, tt.narrow, got)
		}
	}
}

func TestIsTestFile(t *testing.T) {
	for path, want := range map[string]bool{
		"a/b_test.go": true, "vendor/b_test.go": true, "testdata2/b_test.go": true,
		"a/b_TEST.go": false, "a/_test.go": false, "a/.b_test.go": false, "_a/b_test.go": false,
		"a/testdata/b_test.go": false, "vendor/a/b_test.go": false,
	} {
		if got := analyzer.IsTestFile(path); got != want {
			t.Errorf("IsTestFile(%q) = %t", path, got)
		}
	}
}

func TestPackageDocumentationHasNoTests(t *testing.T) {
	if tests := parse(t, "a_test.go", "package documentation\nfunc TestA(t *testing.T) {}").Tests; len(tests) > 0 {
		t.Errorf("found %s", tests[0].Name)
	}
}
