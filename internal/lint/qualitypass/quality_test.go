package qualitypass_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/quality"
	"github.com/testguard/testguard/internal/lint/qualitypass"
	"github.com/testguard/testguard/internal/load/folder"
)

// TestRules runs each rule alone on the fixtures named after it, all in one load of the standard library.
func TestRules(t *testing.T) {
	testdata, err := filepath.Abs("../../../testdata")
	if err != nil {
		t.Fatal(err)
	}
	byFixture := qualitypass.NewAnalyzer(nil)
	byFixture.Run = func(pass *analysis.Pass) (any, error) {
		name := strings.TrimSuffix(strings.Split(pass.Pkg.Path(), "/")[1], ".test")
		rules, err := qualitypass.Switches{Enable: []string{name}, Disable: []string{qualitypass.All}}.Rules()
		if err != nil {
			return nil, err
		}
		return qualitypass.NewAnalyzer(rules).Run(pass)
	}
	fired := map[string]bool{}
	for _, result := range analysistest.RunWithSuggestedFixes(t, testdata, byFixture, "quality/...") {
		for _, d := range result.Diagnostics {
			fired[d.Category] = true
		}
	}
	for _, rule := range quality.Rules {
		if !fired[rule.Name] {
			t.Errorf("%s fires on none of its fixtures", rule.Name)
		}
	}
}

func TestSwitches(t *testing.T) {
	type names = []string
	for _, tt := range []struct {
		switches qualitypass.Switches
		want     names
	}{
		{qualitypass.Switches{}, names{"never-runs", "cannot-fail", "asserts-fixture", "outside-files", "inline-shell"}},
		{qualitypass.Switches{Enable: names{"private-api"}, Disable: names{"all"}}, names{"private-api"}},
		{qualitypass.Switches{Enable: names{"private-api"}, Disable: names{"never-runs", "inline-shell"}}, names{"cannot-fail", "asserts-fixture", "outside-files", "private-api"}},
		{qualitypass.Switches{Enable: names{"all"}, Disable: names{"never-runs"}}, qualitypass.Names()[2:]},
	} {
		rules, err := tt.switches.Rules()
		if err != nil {
			t.Fatal(err)
		}
		var got names
		for _, rule := range rules {
			got = append(got, rule.Name)
		}
		if diff := cmp.Diff(tt.want, got); diff != "" {
			t.Errorf("%+v (-want +got):\n%s", tt.switches, diff)
		}
	}
}

// FuzzCheck gives the rules code that parses but need not compile, as guard does.
func FuzzCheck(f *testing.F) {
	seeds, err := filepath.Glob("../../../testdata/src/quality/*/a_test.go")
	if err != nil {
		f.Fatal(err)
	}
	for _, name := range append(seeds, "../../../testdata/src/quality/never-runs/functions/a_test.go") {
		src, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(src)
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		clean := bytes.ReplaceAll(src, []byte("\r"), nil)
		var found [2][]string
		for i, saved := range [][]byte{clean, append([]byte("\ufeff"), bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))...)} {
			file, err := analyzer.Parse("a_test.go", saved)
			if err != nil {
				return
			}
			for _, flaw := range quality.Check(quality.FolderOf(check.Run(folder.Folder{Dir: ".", Files: []string{"a_test.go"}}.Load(file))), file.Decls, quality.Rules) {
				found[i] = append(found[i], fmt.Sprint(flaw.At.Line(), " ", flaw.Rule.Name))
			}
		}
		if diff := cmp.Diff(found[0], found[1]); diff != "" {
			t.Errorf("a byte-order mark and CRLF change the findings:\n%s", diff)
		}
	})
}

func TestDeepShellScriptIsPassedOver(t *testing.T) {
	script := strings.Repeat("( ", 3_000_000) + "sed"
	file, err := analyzer.Parse("a_test.go", []byte(`package a; import ("os/exec"; "testing"); func TestA(t *testing.T) { exec.Command("sh", "-c", "`+script+`").Run() }`))
	if err != nil {
		t.Fatal(err)
	}
	if found := quality.Check(quality.FolderOf(check.Run(folder.Folder{Dir: ".", Files: []string{"a_test.go"}}.Load(file))), file.Decls, quality.Rules[:5]); len(found) > 0 {
		t.Errorf("got %d findings, the first of %s", len(found), found[0].Rule.Name)
	}
}
