package sincebase

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/report"
)

func TestPlace(t *testing.T) {
	root := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{
		"a/a.go":          {Data: []byte("package a\n")},
		"a/a_test.go":     {Data: []byte("package a\n\n" + strings.Repeat("var _ int\n", 100))},
		"a/testdata/x.go": {Data: []byte("package x\n")},
		"a/off/a_test.go": {Data: []byte("//go:build ignore\n\npackage off\n")},
		"b/b.go":          {Data: []byte("package b\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	stop := func(path string, line int, also ...string) finding.Finding {
		return finding.Finding{Rule: finding.TestRemoved, Severity: finding.Stop, Path: path, Line: line, Message: "lost", Also: also}
	}
	var many []finding.Finding
	var folded []string
	for line := 3; line <= 62; line++ {
		many, folded = append(many, stop("a/a_test.go", line)), append(folded, fmt.Sprintf("test-removed: lost (a/a_test.go:%d)", line))
	}
	for name, tt := range map[string]struct {
		findings []finding.Finding
		want     map[string][]Diagnostic
	}{
		"equal texts are told apart": {many[:2], map[string][]Diagnostic{"a": {
			{"a_test.go", 3, "test-removed: lost. Ask."},
			{"a_test.go", 4, "test-removed: lost (a/a_test.go:4). Ask."},
		}}},
		"a crowd is folded": {many, map[string][]Diagnostic{"a": {{"a_test.go", 2, strings.Join(folded, "; ") + ". Ask."}}}},
		"folders that no driver visits go to the package above": {
			[]finding.Finding{stop("a/gone/a_test.go", 5), stop("a/off/a_test.go", 1), stop("a/testdata/x.go", 1), stop("gone/a_test.go", 1)},
			map[string][]Diagnostic{"a": {{"a_test.go", 2,
				"test-removed: lost (a/gone/a_test.go:5); test-removed: lost (a/off/a_test.go:1); test-removed: lost (a/testdata/x.go:1). Ask."}}},
		},
		"one edit to several goldens reaches each package": {[]finding.Finding{stop("a/x.golden", 1, "b/x.golden")}, map[string][]Diagnostic{
			"a": {{"a_test.go", 2, "test-removed: lost (a/x.golden:1). Ask."}},
			"b": {{"b.go", 1, "test-removed: lost (b/x.golden:1). Ask."}},
		}},
		"notes are left out": {[]finding.Finding{{Severity: finding.Note, Path: "a/a_test.go", Line: 3}}, map[string][]Diagnostic{}},
	} {
		got := map[string][]Diagnostic{}
		for dir, share := range place(root, report.Report{Findings: tt.findings, Advice: "Ask."}) {
			got[dir] = share.Diagnostics
		}
		if diff := cmp.Diff(tt.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
