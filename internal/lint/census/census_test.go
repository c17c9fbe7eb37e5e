package census_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/lint/census"
	"github.com/testguard/testguard/internal/load/folder"
)

var packages = flag.String("packages", "flag context sort testing go/doc/... os/... encoding/json",
	`the packages of GOROOT to compare with the go tool; "std cmd" is all`)

type listedPackage struct {
	ImportPath, Dir                    string
	GoFiles, TestGoFiles, XTestGoFiles []string
}

func TestAgreesWithTheGoTool(t *testing.T) {
	patterns := strings.Fields(*packages)
	out, err := exec.Command("go", append([]string{"list", "-test", "-json=ImportPath,Dir,GoFiles,TestGoFiles,XTestGoFiles"}, patterns...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	built, want := map[string]bool{}, map[string][]string{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listedPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		for _, name := range slices.Concat(p.TestGoFiles, p.XTestGoFiles) {
			built[filepath.Join(p.Dir, name)] = true
		}
		if strings.HasSuffix(p.ImportPath, ".test") {
			if names := testsInMain(t, p.GoFiles[0]); len(names) > 0 {
				want[p.Dir] = names
			}
		}
	}

	dir := t.TempDir()
	folders, err := folder.Match(dir, patterns)
	if err != nil {
		t.Fatal(err)
	}
	taken, err := census.Take(dir, folders, false)
	if err != nil {
		t.Fatal(err)
	}
	got, total := map[string][]string{}, 0
	for _, file := range taken.Files {
		name := filepath.Join(dir, file.Path)
		if filepath.IsAbs(file.Path) { // on another drive
			name = filepath.Clean(file.Path)
		}
		for _, test := range file.Tests {
			if built[name] { // the go tool lists this platform's files only
				got[filepath.Dir(name)] = append(got[filepath.Dir(name)], string(test.Kind)+" "+test.Name)
				total++
			}
		}
	}
	for _, names := range got {
		slices.Sort(names)
	}
	if diff := cmp.Diff(want, got); diff != "" || total == 0 {
		t.Errorf("of %d tests (-go list +census):\n%s", total, diff)
	}
	t.Logf("compared %d tests in %d packages", total, len(want))
}

// testsInMain reads the lists in the main function that go test generates.
func testsInMain(t *testing.T, name string) (names []string) {
	src, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	kinds := map[string]analyzer.Kind{"tests": analyzer.Function, "benchmarks": analyzer.Benchmark, "fuzzTargets": analyzer.Fuzz, "examples": analyzer.Example}
	var kind analyzer.Kind
	for _, m := range regexp.MustCompile(`(?m)^var (\w+) = \[\]testing\.|^\t\{"(.+?)", _x?test\.`).FindAllStringSubmatch(string(src), -1) {
		if m[1] != "" {
			kind = kinds[m[1]]
		} else {
			names = append(names, string(kind)+" "+m[2])
		}
	}
	slices.Sort(names)
	return names
}
